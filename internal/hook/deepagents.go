package hook

import (
	"path/filepath"
	"sync"
	"time"

	"nod/auto/action"
)

// DeepAgents is Deep Agents Code.
var DeepAgents = Agent{
	Name: "deepagents", Title: "Deep Agents Code", Program: "dcode", Tested: "0.1.57",
	Settings: Settings{
		Variable: "DEEPAGENTS_HOME", Home: ".deepagents", Project: ".deepagents", File: "hooks.json",
		Todo:        "Restart Deep Agents Code.",
		ProjectTodo: "Check that this folder is the project's root, and trust its hooks when Deep Agents Code asks.",
		Limits:      []string{timeoutRuns, "It does not say who wrote a prompt."},
	},
	Events: commonEvents(
		Event{Name: "PostToolUseFailure", kind: returned},
		Event{Name: "Notification", kind: stuck},
		Event{Name: "Stop", kind: finished},
	),
	defaultTimeout: 10 * time.Minute, form: claudeForm, hidesSubagents: true,
	ownFolders: deepAgentsFolders,
	tools:      sync.OnceValue(deepAgentsTools),
}

func deepAgentsTools() tools {
	return toolTable(
		claudeBasics(),
		tools{
			"fetch_url":  {fixed: "fetch", args: "url=url", harmless: "timeout"},
			"web_search": {fixed: "websearch", args: "query=query", harmless: "max_results topic include_raw_content"},
			"ask_user":   {own: true, asks: &asking{questions: listedQuestions}},
			"task":       {fixed: "task", args: "prompt=description", harmless: "subagent_type", own: true},
		},
		each(ownState, "write_todos compact_conversation get_current_thread_id get_goal update_goal get_rubric"),
		each(judged, "delete"),
	)
}

func deepAgentsFolders(at site) action.AgentFolders {
	skills, _ := filepath.Glob(at.own("*/skills")) // One for each of its profiles.
	skills = append(skills, at.inHome(".agents/skills"), at.workspace+"/.deepagents/skills")
	return action.AgentFolders{Library: existing(skills...)}
}
