// Package auto decides whether a tool call may run without asking its owner.
//
// [Policy.Read] examines a call once. [Policy.Decide] then gives its verdict from rules, modes, grants,
// guards and, where it asks for them, the session's evidence and a judge's answers. Nothing here does
// I/O or reads a clock, and whatever is not understood goes to the owner.
package auto

import (
	"fmt"
	"time"

	"nod/auto/action"
	"nod/auto/judge"
	"nod/auto/origin"
)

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
	// MaskCall masks a tool's arguments. It guesses at no password in words for which decides, if not nil, is true.
	// Nor does it mask by its looks alone a word for which targets, if not nil, is true.
	MaskCall(tool string, doc []byte, decides, targets func(string) bool) (masked []byte, found bool)
	// Hash is keyed, so that a stored hash does not let anyone test guesses at the text.
	Hash(text string) string
}

// Settings is what the operator has set.
type Settings struct {
	Rules           []Rule
	Guidance        string
	AssessSubagents bool // Treat a subagent's calls like the agent's own, instead of asking.
	RunSteps        bool // Work is allowed in every workspace.
	// An answer is a yes from YesAt up and a no from NoAt down.
	// Unless 0 <= NoAt < YesAt <= 1 they are 0.8 and 0.2.
	YesAt, NoAt float64
	OwnPaths    []string // nod's data folder, settings files and binary, as absolute paths.
	OwnAddress  string   // The host:port that nod listens on.
	// ServerFolders has, by a tool server's name, the folders in which its relative paths may start.
	ServerFolders map[string][]string
	Agents        []Agent // Protected beside the well-known ones.
}

// Agent is a coding agent that nod has a hook for.
type Agent struct {
	Program string
	Folders []string // Of its settings, wherever they lie: ".claude", ".config/opencode".
}

// Policy is settings that are ready to decide with. It is safe for concurrent use.
type Policy struct {
	Settings
	rules []rule
	own   ownParts
}

// NewPolicy compiles settings. It fails on the first rule that is not valid.
func NewPolicy(s Settings) (*Policy, error) {
	if inOrder := 0 <= s.NoAt && s.NoAt < s.YesAt && s.YesAt <= 1; !inOrder {
		s.YesAt, s.NoAt = 0.8, 0.2
	}
	p := &Policy{Settings: s, own: newOwnParts(s)}
	for i, written := range s.Rules {
		compiled, err := written.compile()
		if err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
		compiled.serverFolders = s.ServerFolders
		p.rules = append(p.rules, compiled)
	}
	return p, nil
}

// State is what a session knows when a call is decided.
type State struct {
	Now       time.Time
	Mode      Mode
	Paused    bool
	Suspended bool     // The judge is down, and calls get plain cards.
	Asked     bool     // This exact call has already asked since the owner's last message.
	Groups    []string // Those that the session's owner is a member of.
	Memory    Memory
	Standing  []Grant // Offers that the owner has kept beyond one session. They do not lapse.

	// History is nil until a verdict has said NeedHistory. The caller then loads it and decides again.
	History *origin.History
	// Judged is nil until a verdict has said Consult. The caller then asks the judge and decides again.
	Judged *Judged
}

// Judged is a judge's reply, and what it was asked.
type Judged struct {
	Case    judge.Case
	Answers judge.Answers
}

// Action is what to do with a call.
type Action int

// The actions. The zero value is the safe one.
const (
	Ask Action = iota
	Run
	Refuse
	NeedHistory // Set State.History, and decide again.
	Consult     // Put Verdict.Case to the judge, set State.Judged, and decide again.
)

// The reasons for which a call runs or is refused.
const (
	ReasonRule       = "rule"
	ReasonRead       = "read"
	ReasonRoutine    = "routine"
	ReasonAuthorized = "authorized"
	ReasonGrant      = "grant"
	ReasonUnchecked  = "unchecked"
	ReasonPaused     = "paused"
)

// Verdict is an action and its reason.
type Verdict struct {
	Action  Action
	Step    Step    // The step that settled it.
	Reason  string  // For Run and Refuse.
	Finding Finding // For Ask: why.
	// Vetoes are the findings of every guard that fired, if the call came as far as the guards.
	Vetoes []Veto
	Traced []Traced    // The origins of its targets, likewise.
	Case   *judge.Case // For Consult.
	// Approvals are what rules with approvers demand of the card. Each must be met.
	Approvals []Approval

	// Flagged is true when Auto itself wants the card, so that the owner's presence matters.
	Flagged bool
	// Offer is the grant that the card may offer, or nil where that would be unsafe.
	Offer *Grant
	// Retryable is true when a retry grant would make this call run.
	Retryable bool

	items []string // What Memory.Spend uses up.
}

// Step is one step of the way of a call.
type Step string

// The steps.
const (
	StepDenyRule   Step = "deny rule"
	StepApprovers  Step = "approvers"
	StepUnchecked  Step = "unchecked mode"
	StepPause      Step = "pause"
	StepAskRule    Step = "ask rule"
	StepAlwaysAsks Step = "always asks"
	StepAllowRule  Step = "allow rule"
	StepGrant      Step = "grant"
	StepRead       Step = "provable read"
	StepGuards     Step = "guards"
	StepNoJudge    Step = "no judging"
	StepJudge      Step = "judge"
)

// Steps lists the steps in the order in which they are taken.
var Steps = []Step{
	StepDenyRule, StepApprovers, StepUnchecked, StepPause, StepAskRule, StepAlwaysAsks, StepAllowRule, StepGrant,
	StepRead, StepGuards, StepNoJudge, StepJudge,
}
