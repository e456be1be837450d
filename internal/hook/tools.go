package hook

import (
	"maps"
	"strings"
)

// tool says how one of an agent's built-in tools becomes a call. An argument that is not listed
// is passed on as it is, and unless nod knows it to be an ordinary one, it then keeps the call from
// passing as a read or by a narrow rule. The zero tool is judged.
type tool struct {
	fixed    string // The name that nod knows it by. Empty for AGENT.tool.
	args     string // "ours=theirs ...", for the fixed tool's arguments.
	harmless string // Arguments that change neither what the call does nor what it touches.
	switches string // Arguments that are left out while they are false.
	folder   string // The argument that says where it runs.
	// own is true when the tool touches only the agent's own state, or starts a subagent whose
	// calls come here too.
	own bool
	// ownIf is own for a tool of which that holds only at times.
	ownIf func(event, state) bool
	asks  *asking // Set for a question or a plan.
	// shape finishes a call whose arguments are not just the fixed tool's under other names.
	shape func(*call)
}

type tools = map[string]tool

// toolTable joins an agent's rows.
func toolTable(parts ...tools) tools {
	all := tools{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// each gives several tools the same row.
func each(t tool, names string) tools {
	all := tools{}
	for name := range strings.FieldsSeq(names) {
		all[name] = t
	}
	return all
}

var (
	ownState = tool{own: true}
	judged   = tool{}
)
