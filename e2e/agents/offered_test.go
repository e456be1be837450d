package agents

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"nod/internal/hook"
)

var known = []hook.Agent{hook.Claude, hook.Codex, hook.Gemini, hook.Opencode, hook.DeepAgents}

// toHook has the tools that reach the hook under another name, or that are no call of their own.
var toHook = map[string]string{
	"codex.exec_command": "Bash",
	// A script's calls come one by one, a search is the provider's, and what is typed into a program is a known limit.
	"codex.exec": "", "codex.wait": "", "codex.web_search": "", "codex.write_stdin": "",

	"deepagents.execute": "Bash", "deepagents.read_file": "Read", "deepagents.write_file": "Write",
	"deepagents.edit_file": "Edit", "deepagents.ls": "LS", "deepagents.glob": "Glob", "deepagents.grep": "Grep",
}

// offeredTool is a tool, or a group of them, in any model's protocol.
type offeredTool struct {
	Type, Name           string
	Function             *offeredTool
	Tools                []offeredTool
	FunctionDeclarations []offeredTool
	Input                []offeredTool // Of a request.
}

func (o offeredTool) names(namespace string) (names []string) {
	if o.Type == "namespace" && o.Name != "functions" {
		namespace = o.Name
	}
	switch inner := slices.Concat(o.Tools, o.FunctionDeclarations, o.Input); {
	case o.Function != nil:
		return o.Function.names(namespace)
	case len(inner) > 0:
		for _, tool := range inner {
			names = append(names, tool.names(namespace)...)
		}
	case o.Name != "":
		names = []string{namespace + o.Name}
	}
	return names
}

// offersOnlyKnownTools runs the agent with its default model, on which its tools may depend.
func (a realAgent) offersOnlyKnownTools(t *testing.T) {
	d := a.sit(t, true)
	d.serve()
	a.defaultModel(d)
	d.run("Look around").succeeds()
	d.knowsAllOffered()
}

func (d desk) knowsAllOffered() {
	d.t.Helper()
	var request offeredTool
	must(d.t, json.Unmarshal([]byte(d.model.lastHeard()), &request))
	names := request.names("")
	d.t.Logf("%s offers %s", d.name, strings.Join(names, " "))
	agent, _ := hook.Find(known, d.name)
	for _, name := range names {
		if other, renamed := toHook[d.name+"."+name]; renamed {
			name = other
		}
		if name != "" && !agent.Knows(name) {
			d.t.Errorf("the hook does not know %s", name)
		}
	}
	if len(names) < 5 {
		d.t.Errorf("only %q were found in the request", names)
	}
}

func (a realAgent) defaultModel(d desk) {
	switch a.name {
	case "claude":
		d.env = append(d.env, "ENABLE_TOOL_SEARCH=false") // Or it holds most of them back.
	case "codex":
		path := d.home + "/.codex/config.toml"
		d.write(path, strings.Replace(d.read(path), `model="scripted"`, "", 1))
	case "gemini":
		path := d.home + "/.gemini/settings.json"
		d.write(path, strings.Replace(d.read(path), "gemini-2.5-flash", "auto", 1))
	}
}
