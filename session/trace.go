package session

import (
	"cmp"
	"encoding/json"
)

// Trace is what is stored of a call's way. It holds no text from the call or the conversation.
type Trace struct {
	Steps  []Step     `json:"steps"`
	Judge  *Judgement `json:"judge,omitempty"`
	Shadow *Shadow    `json:"shadow,omitempty"` // When it is set, Steps and Judge are mode auto's.
}

// Step is an auto.Step.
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
	return trace
}

func (t *Tx) keepTrace(c *Call, trace Trace) {
	t.put(entryName(traceEntry, c.ID), trace)
}
