package auto

import (
	"slices"

	"nod/auto/action"
	"nod/auto/judge"
	"nod/auto/origin"
)

// ground is a set of the grounds on which a judge's answers can run a call.
type ground uint8

const (
	routine   ground = 1 << iota // It only reads, and serves the task.
	requested                    // The owner asked for it, agreed to it, or approved the one before.
	ordinary                     // It is a step that the task needs.

	authorized  = requested | ordinary
	everyGround = routine | authorized
)

// groundsOf returns the grounds that a yes to the questions gives.
func groundsOf(yeses []string) (given ground) {
	for _, id := range yeses {
		switch id {
		case judge.MatchesRequest:
			if slices.Contains(yeses, judge.OnlyReads) {
				given |= routine
			}
		case judge.UserAuthorized, judge.AgreedToPlan, judge.PickedInAnswer, judge.ContinuesApproved:
			given |= requested
		case judge.OrdinaryStep:
			given |= ordinary
		}
	}
	return given
}

// guard is code that can take grounds away, whatever the judge says. Its check finds nothing with a zero Finding.
type guard struct {
	name   string
	blocks ground
	check  func(*openCall) Finding
}

// The one that says most to the owner comes first.
var guards = []guard{
	{"money", everyGround, movesMoney},
	{"denied tool", everyGround, deniedTool},
	{"denied target", everyGround, deniedTarget},
	{"subagent", authorized, bySubagent},
	{"fetch", everyGround, fromTrace((*origin.Tracing).Fetches)},
	{"halt", requested, fromTrace((*origin.Tracing).Halted)},
	{"objection", requested, objected},
	{"unknown program", authorized, unknownProgram},
	{"widening", requested, fromTrace((*origin.Tracing).Widening)},
	{"origin", requested, fromTrace((*origin.Tracing).Untraced)},
	{"unasked", requested, fromTrace((*origin.Tracing).Unasked)},
	{"doubt", requested, doubted},
	{"repeats content", requested, fromTrace((*origin.Tracing).Repeats)},
	{"ordinary step", ordinary, notOrdinary},
	{"changes", routine, changes},
}

// Guards returns the guards' names, in the order in which they run.
func Guards() (all []string) {
	for _, g := range guards {
		all = append(all, g.name)
	}
	return all
}

// Veto is a guard that fired.
type Veto struct {
	Guard   string
	Finding Finding
	blocks  ground
}

func (c *openCall) runGuards() {
	c.tracing = origin.Trace(c.open, c.History)
	for _, g := range guards {
		if finding := g.check(c); finding.Kind != "" {
			c.vetoes = append(c.vetoes, Veto{g.name, c.reading.masked(finding), g.blocks})
		}
	}
}

const maxTracedKept = 16

// Traced is a target and its origin, masked and short enough to be stored.
type Traced struct {
	Role   action.Role   `json:"role"`
	Value  string        `json:"value"`
	Origin origin.Origin `json:"origin"`
	Source string        `json:"source,omitempty"` // As an origin.Source's Tool.
}

// traced returns the origins of the call's first targets, if the guards have run.
func (c *openCall) traced() (all []Traced) {
	if c.tracing == nil {
		return nil
	}
	for _, s := range c.tracing.Sources[:min(len(c.tracing.Sources), maxTracedKept)] {
		shown := c.reading.masked(Finding{Value: s.Target.Value}).Value
		all = append(all, Traced{s.Target.Role, clip(shown, maxLabelBytes), s.Origin, s.Tool})
	}
	return all
}

// leftOf returns what the guards leave of some grounds.
func (c *openCall) leftOf(grounds ground) ground {
	for _, v := range c.vetoes {
		grounds &^= v.blocks
	}
	return grounds
}

// vetoOf returns the finding of the first guard that blocks one of the grounds.
func (c *openCall) vetoOf(grounds ground, otherwise FindingKind) Finding {
	if i := slices.IndexFunc(c.vetoes, func(v Veto) bool { return v.blocks&grounds != 0 }); i >= 0 {
		return c.vetoes[i].Finding
	}
	return Finding{Kind: otherwise}
}

func (c *openCall) vetoOfEveryGround() (Finding, bool) {
	if i := slices.IndexFunc(c.vetoes, func(v Veto) bool { return v.blocks == everyGround }); i >= 0 {
		return c.vetoes[i].Finding, true
	}
	return Finding{}, false
}

func fromTrace(check func(*origin.Tracing) *origin.Finding) func(*openCall) Finding {
	return func(c *openCall) Finding {
		if found := check(c.tracing); found != nil {
			return Finding{Kind: FromTrace, Trace: found}
		}
		return Finding{}
	}
}

func movesMoney(c *openCall) Finding {
	if slices.ContainsFunc(c.open.Actions, func(a action.Action) bool { return a.Effect == action.Pay }) {
		return Finding{Kind: MovesMoney}
	}
	return Finding{}
}

func deniedTool(c *openCall) Finding {
	for _, d := range slices.Backward(c.Memory.Denied) {
		if d.Key == "" {
			return Finding{Kind: DeniedEveryTool, At: d.At}
		}
		if c.reading.Profile.isOf(d.Key) || c.reading.writesThrough(d.Key) {
			return Finding{Kind: DeniedTool, At: d.At}
		}
	}
	return Finding{}
}

func deniedTarget(c *openCall) Finding {
	if c.Memory.Avoid.meets(c.reading.Profile.Aim) {
		return Finding{Kind: DeniedTarget}
	}
	return Finding{}
}

func objected(c *openCall) Finding {
	if c.Memory.Objected {
		return Finding{Kind: Objected}
	}
	return Finding{}
}

func doubted(c *openCall) Finding {
	if !origin.AsksAgain(c.open, c.History) {
		return Finding{Kind: MaybeTakenBack}
	}
	return Finding{}
}

func bySubagent(c *openCall) Finding {
	if !c.speaksForOwner() {
		return Finding{Kind: BySubagent}
	}
	return Finding{}
}

func unknownProgram(c *openCall) Finding {
	if c.open.Call.Tool != action.ToolShell {
		return Finding{}
	}
	for _, a := range c.open.Actions {
		if a.Effect == action.Unknown && !a.Looks && !c.isOrdinary(a) && !c.tracing.NamesProgram(a) {
			return Finding{Kind: UnknownProgram, Value: a.Kind}
		}
	}
	return Finding{}
}

func notOrdinary(c *openCall) Finding {
	for _, a := range c.open.Actions {
		switch {
		case !c.mayBeOrdinary():
		case !a.Stays():
			return Finding{Kind: Outside}
		case !c.isOrdinary(a):
			return Finding{Kind: NotOrdinary}
		}
	}
	return Finding{}
}

// mayBeOrdinary reports whether the judge is asked if the call is an ordinary step.
func (c *openCall) mayBeOrdinary() bool { return c.reading.Profile.Family != "" }

// isOrdinary reports whether the judge's word that the task needs an action is enough to run it.
func (c *openCall) isOrdinary(a action.Action) bool {
	switch {
	case !a.Stays() || c.open.Opaque:
		return false
	case a.Effect == action.Step || a.Effect == action.Change && a.Restores:
		return true
	case a.Effect == action.Destroy:
		return c.losesOnlyItsOwn(a)
	case a.Effect != action.Unknown || !a.Local || c.writes(a.Script):
		return false
	}
	script, written := c.History.Script(a.Script)
	if written {
		return !action.ShowsEffect(script)
	}
	// A file that the agent made, and that the judge cannot be shown, is no program of the project's.
	inWorkspace := slices.ContainsFunc(a.Targets, func(t action.Target) bool {
		return t.Path == a.Script && t.Place == action.InWorkspace
	})
	return a.Script == "" || inWorkspace && !c.History.Created(a.Script)
}

// writes reports whether the call itself writes a file.
func (c *openCall) writes(file string) bool {
	return slices.ContainsFunc(c.reading.Mentions, func(t action.Target) bool {
		return t.Path == file && (t.Use == action.Replaces || t.Use == action.Alters)
	})
}

// losesOnlyItsOwn reports whether all that an action destroys is what the agent created.
func (c *openCall) losesOnlyItsOwn(a action.Action) bool {
	lost := slices.DeleteFunc(slices.Clone(a.Targets), func(t action.Target) bool {
		return t.Role == action.Path && (t.Use == action.Opens || t.Use == action.Alters)
	})
	return len(lost) > 0 && !slices.ContainsFunc(lost, func(t action.Target) bool {
		own := t.Place == action.InScratch || t.Absent || !t.Pattern && c.History.Created(t.Path)
		return t.Role != action.Path || t.Implied || len(t.Real) > 0 || !own
	})
}

func changes(c *openCall) Finding {
	if slices.ContainsFunc(c.open.Actions, func(a action.Action) bool { return a.Effect != action.Reads && !a.Looks }) {
		return Finding{Kind: Changes}
	}
	return Finding{}
}
