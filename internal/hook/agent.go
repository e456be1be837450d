package hook

import (
	"context"
	"slices"
	"strings"
	"time"

	"nod/auto/action"
	"nod/internal/client"
	"nod/internal/gate"
)

const (
	maxCardTTL = 8 * time.Hour
	// gateTimeout leaves the longest card time to expire, and the hook time to say so.
	gateTimeout = maxCardTTL + 5*time.Minute
	// reportTimeout is for events that are only passed on. The hook gives up on those well before.
	reportTimeout = 30 * time.Second
)

// Status is for an agent to show while an event that gates is running.
const Status = "Asking nod. If this stays, a card is waiting in your chat with nod, or at nod's terminal"

// Agent is all that nod knows of one coding agent. Any of its functions may be nil.
type Agent struct {
	Name, Title string
	Program     string // The command that starts it.
	Tested      string // The latest version that `make test-agents` runs.
	Settings    Settings
	Events      []Event

	defaultTimeout time.Duration
	tools          func() tools // Made when first used, since a run of the hook needs only one agent's.
	harmless       string       // Arguments that every tool has, as in a tool's row.
	form           form
	// projectVariable, if set, names the folder that the session began in.
	projectVariable string
	// hidesSubagents is true when nothing in a subagent's call says that it is one.
	hidesSubagents bool
	// reportsTasks is true when a subagent's prompt comes as an event of its own.
	reportsTasks bool

	// adapt moves the agent's own fields of a payload to where Claude Code has them.
	adapt func(*payload)
	// complete returns a call's whole input, or an error if the agent would not do what that says.
	complete func(context.Context, event) (object, error)
	// widen changes a call that has passed, and reports true, if the agent now wants more for it.
	widen func(event, *call, gate.Outcome) bool

	// settle, if set, has the last word on who wrote a prompt. It returns the prompt's events.
	settle func(ctx context.Context, transcript string, p prompt) []client.Event
	// saidInTurn returns all that the agent said in a turn, where its event has only the end.
	saidInTurn func(transcript, turn, final string) []client.Event

	relay relay
	desk  desk
	// attended reports whether a person, and no program, answers the agent's questions.
	attended func(exchange) bool

	ownFolders func(site) action.AgentFolders
	// addedFolders reads a line of the transcript that lists all the folders added to the session.
	addedFolders func(line []byte) (folders []string, lists bool)
}

// Settings is how an agent loads hooks.
type Settings struct {
	Variable string // Replaces Home when it is set.
	Home     string // Under the user's home folder.
	Folder   string // Under Home.
	Project  string // The folder in a project.
	File     string

	// Plugin is the source of a script that it loads in place of a list of commands.
	Plugin string
	// OnFailure is true when it can block a call whose hook failed.
	OnFailure    bool
	Comments     bool // It is known to read JSON with comments.
	Milliseconds bool // The unit of a timeout, in place of seconds.
	ShowsName    bool // It shows a running hook's name, and takes no status.

	Todo, ProjectTodo string   // What is left to do after installing.
	Limits            []string // What it cannot enforce.
}

const timeoutRuns = "If the hook freezes until the agent's timeout, the call goes on. nod's hook denies before that."

// Event is one of an agent's events that the hook must be registered for, with no matcher.
type Event struct {
	Name string
	kind kind
	// Background, if set, has what makes the agent go on while the hook waits for the owner's reply.
	Background *Background
}

// Background is the part of an agent's settings that runs a hook beside it.
type Background struct {
	Async         bool   `json:"async,omitempty"`
	AsyncRewake   bool   `json:"asyncRewake,omitempty"`
	RewakeMessage string `json:"rewakeMessage,omitempty"`
	RewakeSummary string `json:"rewakeSummary,omitempty"`
}

// Gates reports whether the event decides if a call runs. Only such an event may be set to block
// when the hook fails: any other would block prompts.
func (e Event) Gates() bool { return e.kind.gates() }

// Timeout is for the agent's settings.
func (e Event) Timeout() time.Duration {
	if e.Gates() || e.Background != nil {
		return gateTimeout
	}
	return reportTimeout
}

// commonEvents returns the events of Claude Code that others have adopted, and then more.
func commonEvents(more ...Event) []Event {
	return append([]Event{
		{Name: "UserPromptSubmit", kind: prompted},
		{Name: "PreToolUse", kind: called},
		{Name: "PermissionRequest", kind: askedAgain},
		{Name: "PostToolUse", kind: returned},
	}, more...)
}

// Args returns the words to put after nod's path. They tell the hook the timeout of the events
// that gate; without it, the hook denies before the agent's default one.
func (a Agent) Args() []string {
	return []string{"hook", a.Name, "--timeout=" + strings.TrimSuffix(gateTimeout.String(), "0s")}
}

// Args returns what follows the agent's Args for this event.
func (e Event) Args() []string {
	if e.Background != nil {
		return []string{"--listen"}
	}
	return nil
}

// Find returns the agent with a name.
func Find(agents []Agent, name string) (Agent, bool) {
	i := slices.IndexFunc(agents, func(a Agent) bool { return a.Name == name })
	if i < 0 {
		return Agent{}, false
	}
	return agents[i], true
}

// asksAgain reports whether the agent's own permission check may follow a call that the hook let pass.
func (a Agent) asksAgain() bool { return a.has(askedAgain) }

func (a Agent) has(k kind) bool {
	return slices.ContainsFunc(a.Events, func(e Event) bool { return e.kind == k })
}

// toolOf returns the zero tool for a tool server's, even if it has the name of a built-in one.
func (a Agent) toolOf(e event) tool {
	if e.serverTool != "" {
		return tool{}
	}
	return a.tools()[e.tool]
}

// Knows reports whether the hook has a row for a built-in tool. Any other tool is judged.
func (a Agent) Knows(tool string) bool {
	_, ok := a.tools()[tool]
	return ok
}
