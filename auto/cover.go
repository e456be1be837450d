package auto

import (
	"slices"

	"nod/auto/action"
	"nod/auto/origin"
)

// openCall is a call that the settings have not settled, in its session.
type openCall struct {
	State
	policy  *Policy
	reading *Reading // As it is in this session.
	allows  []rule

	// open is the reading with only the actions that no rule, grant or proof covers. The guards see this.
	open    *action.Reading
	vetoes  []Veto
	tracing *origin.Tracing
}

func (p *Policy) newCase(r *Reading, s State, rules memberRulings) *openCall {
	if s.History != nil && r.DependsOnFiles() {
		known := *r
		known.Reading = r.Knowing(s.History.Knows)
		r = &known
	}
	return &openCall{State: s, policy: p, reading: r, allows: rules.allows}
}

// cover runs the call if each of its actions is allowed by a rule, granted, or a provable read.
func (c *openCall) cover() (Verdict, bool) {
	open, steps := *c.reading.Reading, map[Step]bool{}
	open.Actions = nil
	for _, a := range c.reading.Actions {
		if step, covered := c.coverOf(a); covered {
			steps[step] = true
		} else {
			open.Actions = append(open.Actions, a)
		}
	}
	c.open = &open
	switch {
	case len(open.Actions) > 0:
		return run(StepGrant, ReasonGrant), c.Memory.retries(c.reading.Profile, c.Now)
	case steps[StepGrant]:
		return run(StepGrant, ReasonGrant), true
	case steps[StepAllowRule]:
		return run(StepAllowRule, ReasonRule), true
	}
	return run(StepRead, ReasonRead), true
}

func (c *openCall) coverOf(a action.Action) (Step, bool) {
	switch {
	case slices.ContainsFunc(c.allows, func(r rule) bool { return r.allows(c.reading.Reading, a) }):
		return StepAllowRule, true
	case c.policy.isRead(c.reading, a):
		return StepRead, true
	case c.Memory.Avoid.meets(c.reading.Profile.Aim):
		return "", false
	case c.policy.RunSteps && c.isWork(a) && c.speaksForOwner():
		return StepAllowRule, true
	}
	return StepGrant, c.isGranted(a)
}

// speaksForOwner reports whether what covers the agent's calls covers this one.
func (c *openCall) speaksForOwner() bool { return !c.reading.Call.Subagent || c.policy.AssessSubagents }

// isWork reports whether the action is a step that would run now, if work is allowed.
func (c *openCall) isWork(a action.Action) bool {
	forgiven := func(key string) bool { return slices.Contains(c.Memory.Forgiven, key) }
	return a.Effect == action.Step && c.Mode == ModeAuto && !c.Memory.WorkSuspended &&
		!c.Memory.denies(c.reading.deniables(a), forgiven)
}

func (c *openCall) isGranted(a action.Action) bool {
	grants := slices.Concat(c.Memory.Grants(c.Now), c.Standing)
	allowsWork := func(g Grant) bool { return g.Work && (g.Subagents || c.speaksForOwner()) }
	if len(grants) == 0 {
		return false
	}
	if slices.ContainsFunc(grants, allowsWork) && c.isWork(a) {
		return true
	}
	need := c.reading.grantFor(a)
	if need == nil {
		return false
	}
	kinds := c.reading.deniables(a)
	return slices.ContainsFunc(grants, func(g Grant) bool {
		// A grant for edit gets past the denial of the path on its own card, and of no other.
		passed := func(key string) bool {
			return g.Passes != "" && overlap(g.Passes, key) || key == "" && !g.Until.IsZero()
		}
		return g.covers(a, need) && !c.Memory.denies(kinds, passed) && c.isFreeOfContent(a)
	})
}

// isFreeOfContent reports whether no target that a grant leaves open comes from what the agent read.
// Until the history is loaded, that is not known.
func (c *openCall) isFreeOfContent(a action.Action) bool {
	isOpen := func(t action.Target) bool {
		_, pinned := c.reading.pin(a, t)
		return !pinned || t.Role == action.URL
	}
	if a.Effect == action.Reads || a.Effect == action.Step || !slices.ContainsFunc(a.Targets, isOpen) {
		return true
	}
	if c.History == nil {
		return false
	}
	alone := *c.reading.Reading
	alone.Actions = []action.Action{a}
	tracing := origin.Trace(&alone, c.History)
	return tracing.Fetches() == nil && !tracing.HasContent(isOpen)
}
