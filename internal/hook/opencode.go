package hook

import (
	"cmp"
	"context"
	_ "embed" // For the plugin's source.
	"strings"
	"sync"

	"nod/auto/action"
	"nod/internal/client"
	"nod/internal/gate"
)

//go:embed opencode.js
var opencodePlugin string

// Opencode is opencode.
var Opencode = Agent{
	Name: "opencode", Title: "opencode", Program: "opencode", Tested: "1.19.5",
	Settings: Settings{
		Variable: "XDG_CONFIG_HOME", Home: ".config", Folder: "opencode", Project: ".opencode", File: "plugins/nod.js",
		Plugin: opencodePlugin,
		Todo:   "Restart opencode.",
		Limits: []string{"If the plugin fails to load, opencode runs calls unchecked."},
	},
	Events: []Event{
		{Name: "chat.message", kind: prompted},
		{Name: "tool.execute.before", kind: called},
		{Name: "tool.execute.after", kind: returned},
		{Name: "experimental.text.complete", kind: spoke},
		{Name: "question.asked", kind: questioned},
		{Name: "permission.asked", kind: stuck},
		{Name: "session.idle", kind: finished},
	},
	defaultTimeout: gateTimeout, reportsTasks: true,
	// The plugin takes silence for a failure.
	form:  form{deny: plainForm.deny, allow: plainForm.allow, silence: object{"decision": "none"}},
	adapt: fromPlugin, ownFolders: opencodeFolders, relay: opencodeRelay,
	tools: sync.OnceValue(opencodeTools),
}

func opencodeTools() tools {
	return toolTable(
		tools{
			"bash":  {fixed: "shell", args: "command=command", folder: "workdir", harmless: "description timeout"},
			"read":  {fixed: "read", args: "path=filePath", harmless: "offset limit"},
			"write": {fixed: "write", args: "path=filePath content=content"},
			"edit": {
				fixed: "edit", args: "path=filePath old=oldString new=newString replace_all=replaceAll", switches: "replaceAll",
			},
			"apply_patch": {fixed: "edit", args: "patch=patchText", shape: patchPaths},
			"glob":        {fixed: "search", args: "pattern=pattern path=path", shape: searchNames},
			"grep":        {fixed: "search", args: "pattern=pattern path=path", shape: searchOnly("include")},
			"webfetch":    {fixed: "fetch", args: "url=url", harmless: "format timeout"},
			"websearch":   {fixed: "websearch", args: "query=query", harmless: "numResults livecrawl type contextMaxCharacters"},
			"question":    {own: true, asks: opencodeQuestion},
			"skill":       {fixed: "skill", args: "name=name"},
			"task": {
				fixed: "task", args: "prompt=prompt", harmless: "description subagent_type task_id command background", own: true,
			},
		},
		each(ownState, "todowrite todoread plan_enter plan_exit invalid"),
	)
}

// fromPlugin reads the two arguments of opencode's own hook, which the plugin passes on.
func fromPlugin(p *payload) {
	p.SessionID, p.ToolName = p.RootSessionID, p.Input.Tool
	if p.Input.SessionID != p.RootSessionID {
		p.AgentID = cmp.Or(p.Input.SessionID, "unknown")
	}
	if p.ToolInput = p.Output.Args; p.ToolInput == nil {
		p.ToolInput = p.Input.Args
	}
	p.Response, p.LastMessage = []any{p.Output.Output, p.Output.Content}, p.Output.Text
	if p.ToolName == "question" {
		p.Response = object{"answers": p.Output.Metadata.Answers}
	}
	var typed, added []string
	for _, part := range p.Output.Parts {
		if part.Type == "text" && part.Synthetic {
			added = append(added, part.Text)
		} else if part.Type == "text" {
			typed = append(typed, part.Text)
		}
	}
	p.Prompt, p.attached = strings.Join(typed, "\n"), strings.Join(added, "\n")
}

func opencodeFolders(at site) action.AgentFolders {
	data := realFolder(cmp.Or(at.getenv("XDG_DATA_HOME"), at.inHome(".local/share")) + "/opencode")
	return action.AgentFolders{
		Plans: []string{at.workspace + "/.opencode/plans", data + "/plans"},
		Library: existing(
			data+"/tool-output", at.own("skills"), at.inHome(".agents/skills"), at.workspace+"/.opencode/skills",
		),
	}
}

// opencodeRelay leaves it to the plugin, which listens only where it can go on.
var opencodeRelay = relay{
	ready: func(exchange) bool { return true },
	send: func(_ context.Context, _ exchange, prompt string) (response, error) {
		return response{body: object{"prompt": prompt}}, nil
	},
}

var opencodeQuestion = &asking{
	questions: listedQuestions,
	receipts: func(e event, asked []question) []client.Event {
		var result struct{ Answers [][]string }
		if convert(e.response, &result); len(result.Answers) != len(asked) {
			return nil
		}
		return picks(asked, func(i int, _ question) string { return strings.Join(result.Answers[i], ", ") })
	},
	answer: func(_ event, asked []question, answers []gate.Answer) object {
		var picked [][]string
		for i, q := range asked {
			picked = append(picked, []string{q.chosen(answers[i])})
		}
		return object{"answers": picked}
	},
}
