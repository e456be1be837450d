package hook

import "time"

const (
	claude     = "claude"
	codex      = "codex"
	gemini     = "gemini"
	opencode   = "opencode"
	deepagents = "deepagents"
)

// agent is what sets one coding agent apart.
type agent struct {
	name, title    string
	defaultTimeout time.Duration
	events         map[string]kind
	tools          map[string]tool
	// projectVariable, if set, names the folder that the session began in.
	projectVariable string
	// asksAgain is true when a PermissionRequest may follow a call that the hook let pass.
	asksAgain bool
	// hidesSubagents is true when nothing in a subagent's call says that it is one.
	hidesSubagents bool
}

// toolOf returns the zero tool for a tool server's, even if it has the name of a built-in one.
func (a agent) toolOf(e event) tool {
	if e.serverTool != "" {
		return tool{}
	}
	return a.tools[e.tool]
}

func agentNamed(name string) agent {
	a := agent{name: name, title: name, defaultTimeout: 10 * time.Minute, asksAgain: true, events: map[string]kind{
		"UserPromptSubmit": prompted, "PreToolUse": called, "PermissionRequest": askedAgain,
		"PostToolUse": returned, "PostToolUseFailure": returned, "Stop": spoke,
	}}
	switch name {
	case claude:
		a.title, a.tools, a.projectVariable = "Claude Code", claudeTools(), "CLAUDE_PROJECT_DIR"
	case codex:
		a.title, a.tools = "Codex", codexTools()
	case deepagents:
		a.tools, a.hidesSubagents = deepagentsTools(), true
	case gemini:
		a.title, a.tools, a.defaultTimeout = "Gemini CLI", geminiTools(), time.Minute
		a.asksAgain, a.hidesSubagents = false, true
		a.events = map[string]kind{"BeforeAgent": prompted, "BeforeTool": called, "AfterTool": returned, "AfterAgent": spoke}
	case opencode:
		a.tools, a.defaultTimeout, a.asksAgain = opencodeTools(), gateTimeout, false
		a.events = map[string]kind{
			"chat.message": prompted, "tool.execute.before": called, "tool.execute.after": returned, "experimental.text.complete": spoke,
		}
	}
	return a
}
