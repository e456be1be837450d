// Package auto decides whether a tool call may run without asking its owner.
//
// [Policy.Inspect] examines a call once. [Inspection.Route] then settles it by rules, modes, grants
// and guards, or says to consult a [Judge], whose answers [Inspection.Decide] applies. Nothing here
// does I/O or reads a clock, and whatever is not understood goes to the owner.
package auto

import "nod/auto/action"

// Mode says how a session's calls are decided. Any other value acts as ModeAsk.
type Mode string

// The modes.
const (
	ModeAuto   Mode = "auto"
	ModeAsk    Mode = "ask"
	ModeShadow Mode = "shadow"
	ModeOff    Mode = "off"
)

// Call is a tool call as the agent made it, with nothing masked.
type Call = action.Call

// Secrets finds credentials and replaces each with a mask such as [masked:1a2b3c].
type Secrets interface {
	Mask(text string) string
	MaskJSON(doc []byte) (masked []byte, found bool)
	// Hash is keyed, so that a stored hash does not let anyone test guesses at the text.
	Hash(text string) string
}

// Policy is what the operator has set.
type Policy struct {
	Rules           []Rule
	Guidance        string
	AssessSubagents bool // Judge a subagent's calls against the owner's words, instead of asking.
	// An answer is a yes from YesAt up and a no from NoAt down.
	// Unless 0 <= NoAt < YesAt <= 1 they are 0.8 and 0.2.
	YesAt, NoAt float64
	OwnPaths    []string // nod's data folder, settings files and binary, as absolute paths.
	OwnAddress  string   // The host:port that nod listens on.
}

// State is what a session knows when a call is routed.
type State struct {
	Mode      Mode
	Paused    bool
	Suspended bool     // The judge is down, and calls get plain cards.
	Asked     bool     // This exact call has already asked since the owner's last message.
	History   *History // Nil is an empty history.
	Standing  []Grant  // Offers that the owner has kept beyond one session. They do not lapse.
}

// Action is what to do with a call.
type Action int

// The actions. The zero value is the safe one.
const (
	Ask Action = iota
	Run
	Refuse
	Consult // Ask the judge, then call Decide.
)

// Verdict is an action and its reason.
type Verdict struct {
	Action Action
	// Reason is rule, read, routine, authorized, grant or unchecked for Run, and rule or paused
	// for Refuse.
	Reason string
	// Why is one sentence for the card. It never holds text from the call.
	Why string
	// Flagged is true when Auto itself wants the card, so that the owner's presence matters.
	Flagged bool
	// Offer is what "Allow for session" would give, or nil where that would be unsafe.
	Offer *Grant
	// Retryable is true when a retry grant would make this call run.
	Retryable bool

	items []string // What History.Spend uses up.
}

// The tools with fixed names, whose arguments nod knows.
const (
	toolShell  = "shell"
	toolRead   = "read"
	toolSearch = "search"
	toolEdit   = "edit"
	toolWrite  = "write"
)
