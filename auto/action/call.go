package action

import (
	"encoding/json"
	"reflect"
	"slices"
)

// The tools with fixed names, whose arguments nod knows.
const (
	ToolShell     = "shell"
	ToolRead      = "read"
	ToolSearch    = "search"
	ToolEdit      = "edit"
	ToolWrite     = "write"
	ToolFetch     = "fetch"
	ToolWebSearch = "websearch"
	ToolTask      = "task"
	ToolSkill     = "skill"
)

// Call is a tool call as the agent made it, with nothing masked.
type Call struct {
	Tool        string
	Args        json.RawMessage
	Description string
	Destructive bool              // The tool's hint, from any source.
	Subagent    bool              // A subagent makes the call.
	Cwd         string            // Default: the workspace.
	Links       map[string]string // From a symbolic link that the call uses to its real path.
	// Unchecked says that the client gave up looking for the call's links, so no path of it is known to stay inside.
	Unchecked bool

	// The rest can let a call run. Set it only when its source is trusted.
	ReadOnly bool // The tool's hint.
	// OwnState says that the tool touches only the agent's own state, as a to-do list does, or starts
	// a subagent whose calls are gated.
	OwnState bool
	Absent   []string // Those of the call's paths that do not exist. Any other may.
	Branch   string   // Git's current branch in the call's folder.
}

// Places are the folders that a session works in, as its host reports them.
type Places struct {
	Workspace string
	Folders   []string // Further ones: added directories, the repository's worktrees.
	Agent     AgentFolders
}

// Equal reports whether a call reads the same in both.
func (p Places) Equal(q Places) bool {
	return p.Workspace == q.Workspace && slices.Equal(p.Folders, q.Folders) && reflect.DeepEqual(p.Agent, q.Agent)
}

// AgentFolders are where an agent keeps files of its own, most of them beside its settings.
type AgentFolders struct {
	Scratch []string `json:"scratch,omitempty"`
	Plans   []string `json:"plans,omitempty"`
	Memory  []string `json:"memory,omitempty"`
	Library []string `json:"library,omitempty"` // Skills and saved results, which it may only read.
}
