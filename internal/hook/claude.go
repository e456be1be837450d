package hook

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"nod/auto/action"
)

// Claude is Claude Code.
var Claude = Agent{
	Name: "claude", Title: "Claude Code", Program: "claude", Tested: "2.1.358",
	Settings: Settings{
		Variable: "CLAUDE_CONFIG_DIR", Home: ".claude", Project: ".claude", File: "settings.json", OnFailure: true,
		Todo:        "Restart Claude Code, and check that /hooks lists nod.",
		ProjectTodo: "Start Claude Code in this folder, and trust the folder when it asks.",
		Limits: []string{
			"Before version 2.1.295, a call goes on when its hook is killed or missing.",
			"Any settings file with disableAllHooks turns the hook off.",
		},
	},
	Events: commonEvents(
		Event{Name: "PostToolUseFailure", kind: returned},
		Event{Name: "DirectoryAdded", kind: folderAdded},
		Event{Name: "Notification", kind: stuck},
		Event{Name: "StopFailure", kind: stuck},
		Event{Name: "Stop", kind: finished, Background: &Background{
			AsyncRewake: true, RewakeMessage: "From nod:", RewakeSummary: "Your reply from the chat",
		}},
	),
	defaultTimeout: 10 * time.Minute, form: claudeForm, projectVariable: "CLAUDE_PROJECT_DIR",
	settle: settle, saidInTurn: saidInTurn,
	relay: claudeRelay, desk: claudeDesk, attended: typedLately,
	ownFolders: claudeFolders, addedFolders: claudeAddedFolders,
	tools: sync.OnceValue(claudeTools),
}

func claudeTools() tools {
	return toolTable(
		claudeBasics(),
		tools{
			"NotebookEdit":    {fixed: "edit", args: "path=notebook_path new=new_source"},
			"LSP":             {fixed: "read", args: "path=filePath", harmless: "operation line character query"},
			"WebFetch":        {fixed: "fetch", args: "url=url", harmless: "prompt offset"},
			"WebSearch":       {fixed: "websearch", args: "query=query", harmless: "allowed_domains blocked_domains"},
			"Skill":           {fixed: "skill", args: "name=skill"},
			"Monitor":         {fixed: "shell", args: "command=command", harmless: "description", shape: inBackground},
			"AskUserQuestion": {own: true, asks: claudeQuestion},
			"ExitPlanMode":    {own: true, asks: claudePlan},
			"SendMessage":     {ownIf: staysInSession},
			"ExitWorktree":    {ownIf: func(e event, _ state) bool { return e.input["action"] == "keep" }},
		},
		each(tool{
			fixed: "task", args: "prompt=prompt", own: true,
			harmless: "description subagent_type model effort name run_in_background",
		}, "Agent Task"),
		each(ownState, `TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop McpTaskCheck
			EnterPlanMode ToolSearch CronList ReadNotifications ReportFindings
			StructuredOutput SubagentHandback ListAgents`),
		each(judged, "CronCreate CronDelete ScheduleWakeup EnterWorktree Workflow"),
	)
}

// claudeBasics are the tools that Deep Agents Code presents as Claude Code does.
func claudeBasics() tools {
	return tools{
		"Bash": {
			fixed: "shell", args: "command=command", harmless: "description timeout",
			switches: "run_in_background dangerouslyDisableSandbox",
		},
		"Read":  {fixed: "read", args: "path=file_path", harmless: "offset limit pages allow_large"},
		"LS":    {fixed: "read", args: "path=path", harmless: "ignore"},
		"Write": {fixed: "write", args: "path=file_path content=content"},
		"Edit":  {fixed: "edit", args: "path=file_path old=old_string new=new_string", switches: "replace_all"},
		"Glob":  {fixed: "search", args: "pattern=pattern path=path", shape: searchNames},
		"Grep": {
			fixed: "search", args: "pattern=pattern path=path", shape: searchOnly("glob"),
			harmless: "output_mode -A -B -C -n -i -o context type head_limit offset multiline",
		},
	}
}

func inBackground(c *call) { c.Args["run_in_background"] = true }

// staysInSession is for a tool that also reaches other sessions and machines.
func staysInSession(e event, s state) bool {
	to, _ := e.input["to"].(string)
	if recipient, also := e.input["recipient"]; also && recipient != to {
		return false
	}
	return to == "main" && e.subagent != "" || slices.Contains(s.Launched, digest(to))
}

func claudeFolders(at site) action.AgentFolders {
	folders := action.AgentFolders{
		Plans:  []string{at.own("plans")},
		Memory: existing(at.own("agent-memory"), at.workspace+"/.claude/agent-memory"),
		Library: existing(
			at.own("skills"), at.own("plugins/cache"), at.own("plugins/marketplaces"), at.workspace+"/.claude/skills",
		),
	}
	project := filepath.Base(filepath.Dir(at.transcript))
	if !isName(project) || !isName(at.session) {
		return folders
	}
	tempRoot := cmp.Or(at.getenv("CLAUDE_CODE_TMPDIR"), at.getenv("TMPDIR"), "/tmp")
	temp := realFolder(fmt.Sprintf("%s/claude-%d/%s/%s", tempRoot, os.Getuid(), project, at.session))
	folders.Scratch = existing(temp + "/scratchpad")
	folders.Memory = append(folders.Memory, at.own("projects", project, "memory"))
	results := existing(at.own("projects", project, at.session, "tool-results"), temp+"/tasks")
	folders.Library = append(folders.Library, results...)
	return folders
}
