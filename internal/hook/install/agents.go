package install

import (
	"fmt"
	"path/filepath"
	"strings"

	"nod/internal/hook"
)

// agent is how one coding agent loads hooks.
type agent struct {
	name, title string

	variable string // Replaces home when it is set.
	home     string // Under the user's home folder.
	folder   string // Under home.
	project  string // The folder in a project.
	file     string

	plugin    bool // It loads a script, and not a list of commands.
	onFailure bool // It can block a call whose hook failed.
	comments  bool // It is known to read JSON with comments.

	todo, projectTodo string
	limits            []string
}

const timeoutRuns = "If the hook freezes until the agent's timeout, the call goes on. nod's hook denies before that."

var agents = []agent{
	{
		name: "claude", title: "Claude Code", onFailure: true,
		variable: "CLAUDE_CONFIG_DIR", home: ".claude", project: ".claude", file: "settings.json",
		todo:        "Restart Claude Code, and check that /hooks lists nod.",
		projectTodo: "Start Claude Code in this folder, and trust the folder when it asks.",
		limits: []string{
			"Before version 2.1.295, a call goes on when its hook is killed or missing.",
			"Any settings file with disableAllHooks turns the hook off.",
		},
	},
	{
		name: "codex", title: "Codex", onFailure: true,
		variable: "CODEX_HOME", home: ".codex", project: ".codex", file: "hooks.json",
		todo:        "Restart Codex and trust nod's hooks with /hooks, now and after each change. Until then it skips them, and calls run unchecked.",
		projectTodo: "Trust this project in Codex.",
		limits: []string{
			"What it types into a running program, such as a shell that was allowed, never reaches a hook.",
			"In a version that ignores onFailure, a call goes on when its hook is killed or missing.",
		},
	},
	{
		name: "gemini", title: "Gemini CLI", comments: true,
		variable: "GEMINI_CLI_HOME", folder: ".gemini", project: ".gemini", file: "settings.json",
		todo:        "Restart Gemini CLI, and check that /hooks lists nod.",
		projectTodo: "Start Gemini CLI in this folder, and trust the folder: elsewhere it skips a project's hooks.",
		limits:      []string{timeoutRuns, "It does not say when a subagent makes a call."},
	},
	{
		name: "deepagents", title: "Deep Agents Code",
		variable: "DEEPAGENTS_HOME", home: ".deepagents", project: ".deepagents", file: "hooks.json",
		todo:        "Restart Deep Agents Code.",
		projectTodo: "Check that this folder is the project's root, and trust its hooks when Deep Agents Code asks.",
		limits:      []string{timeoutRuns, "It does not say who wrote a prompt."},
	},
	{
		name: "opencode", title: "opencode", plugin: true,
		variable: "XDG_CONFIG_HOME", home: ".config", folder: "opencode", project: ".opencode", file: "plugins/nod.js",
		todo:   "Restart opencode.",
		limits: []string{"If the plugin fails to load, opencode runs calls unchecked."},
	},
}

func findAgent(name string) (agent, error) {
	for _, a := range agents {
		if a.name == name {
			return a, nil
		}
	}
	return agent{}, fmt.Errorf("%q is not an agent that nod knows: use one of %s", name, strings.Join(hook.Agents(), ", "))
}

// settingsPath returns the agent's file for the project, or for the user.
func (s *Setup) settingsPath(a agent, project bool) (string, error) {
	if project {
		return filepath.Join(s.Dir, a.project, a.file), nil
	}
	base, err := s.folder(a.variable, a.home)
	return filepath.Join(base, a.folder, a.file), err
}
