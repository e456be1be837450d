package session

import (
	"cmp"
	"encoding/json"
	"slices"

	"nod/auto"
	"nod/cards"
)

// Trace is what is stored of a call's way. Of its steps, only those that fired are stored.
type Trace struct {
	Steps   []Step        `json:"steps"`
	Targets []auto.Traced `json:"targets,omitempty"`
	Judge   *Judgement    `json:"judge,omitempty"`
	Shadow  *Shadow       `json:"shadow,omitempty"` // When it is set, Steps and Judge are mode auto's.
}

// Step is one thing that was checked on the way of a call.
type Step struct {
	Name    string `json:"name"`
	Guard   bool   `json:"guard,omitempty"`
	Fired   bool   `json:"fired,omitempty"`
	Settles bool   `json:"settles,omitempty"`
	Why     string `json:"why,omitempty"`
}

// Judgement is the judge's reply or its failure, and the thresholds of that time.
type Judgement struct {
	Model   string             `json:"model,omitempty"`
	Answers map[string]float64 `json:"answers,omitempty"`
	Failure string             `json:"failure,omitempty"`
	YesAt   float64            `json:"yes_at"`
	NoAt    float64            `json:"no_at"`
}

// Shadow is what mode auto would have done with a call that ran unchecked.
type Shadow struct {
	Runs   bool   `json:"runs"`
	Reason string `json:"reason,omitempty"`
	Why    string `json:"why,omitempty"`
}

// Trace returns the way that a call took.
func (t *Tx) Trace(c *Call) Trace {
	trace := Trace{Steps: []Step{}}
	if !t.get(entryName(traceEntry, c.ID), &trace) && c.Trace != nil {
		t.err = cmp.Or(t.err, json.Unmarshal(c.Trace, &trace))
	}
	trace.Steps = withPassedSteps(trace.Steps)
	return trace
}

// steps returns those that fired.
func (v verdict) steps() (fired []Step) {
	for _, veto := range v.Vetoes {
		fired = append(fired, Step{Name: veto.Guard, Guard: true, Fired: true, Why: cards.Why(veto.Finding)})
	}
	if i := slices.IndexFunc(fired, func(s Step) bool { return s.Why == v.why }); i >= 0 && v.Step == auto.StepGuards {
		fired[i].Settles = true
		return fired
	}
	settling := Step{Name: string(v.Step), Fired: true, Settles: true, Why: v.why}
	if v.doubted {
		settling.Name = string(auto.StepNoJudge)
	}
	return append(fired, settling)
}

// withPassedSteps adds the steps and guards that a call passed on its way.
func withPassedSteps(fired []Step) (all []Step) {
	if len(fired) == 0 || fired[0].Name == string(auto.StepDenyRule) { // Format 1 has them all.
		return fired
	}
	find := func(name string, guard bool) Step {
		i := slices.IndexFunc(fired, func(s Step) bool { return s.Name == name && s.Guard == guard })
		if i < 0 {
			return Step{Name: name, Guard: guard}
		}
		return fired[i]
	}
	for _, name := range auto.Steps {
		if name == auto.StepGuards {
			for _, guard := range auto.Guards() {
				all = append(all, find(guard, true))
			}
		}
		if slices.ContainsFunc(all, func(s Step) bool { return s.Settles }) {
			return all
		}
		step := find(string(name), false)
		if step.Settles {
			step.Why = cmp.Or(step.Why, cards.Settled(name))
			return append(all, step)
		}
		all = append(all, step)
	}
	return all
}

func (t *Tx) keepTrace(c *Call, trace Trace) {
	t.put(entryName(traceEntry, c.ID), trace)
}
