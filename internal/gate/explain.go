package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"nod/auto"
	"nod/auto/judge"
	"nod/session"
)

// maxInputs is how many of the judge's inputs a process remembers.
const maxInputs = 64

// Explanation is the way that one call took. All of it is masked.
type Explanation struct {
	Session string         `json:"session"`
	Call    string         `json:"call"`
	Tool    string         `json:"tool"`
	Preview string         `json:"preview"`
	Status  session.Status `json:"status"`
	Reason  string         `json:"reason,omitempty"`
	Why     string         `json:"why,omitempty"`
	By      string         `json:"by,omitempty"`
	Trace
	// Input is what the judge saw, if this process asked it and still remembers.
	Input *Input `json:"input,omitempty"`
}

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

// Input is all that the judge saw of a call, and all that it was asked.
type Input struct {
	Evidence  judge.Evidence   `json:"evidence"`
	Questions []judge.Question `json:"questions"`
	Requests  []judge.Request  `json:"requests"` // The same, as it was sent.
}

// Explain tells the way of a call, and waits up to wait while it is being judged. With no id it
// takes the session of this process's latest call, and with no call that session's latest.
func (g *Gate) Explain(ctx context.Context, caller Caller, id, call string, wait time.Duration) (Explanation, error) {
	key := sessionKey(id)
	if id == "" {
		if key = deref(g.latest.Load()); key == "" {
			return Explanation{}, refusal{ErrNotFound, "nod has had no call since it started: name a session"}
		}
	}
	var e Explanation
	var ref string
	err := g.await(ctx, key, wait, func() (time.Duration, error) {
		err := g.update(ctx, key, func(s scene) error {
			if err := s.admits(caller); err != nil {
				return err
			}
			c := s.Call(cmp.Or(call, s.LastCall))
			if c == nil {
				return refusal{ErrNotFound, "the session has no such call"}
			}
			ref, e = c.Ref, Explanation{
				Session: s.ID, Call: c.ID, Tool: c.Profile.Tool, Preview: c.Preview, Status: c.Status, Reason: c.Reason, Why: c.Why, By: c.By,
			}
			return nil
		})
		if e.Status == session.Judging {
			return slowPoll, err
		}
		return 0, err
	})
	if err != nil {
		return Explanation{}, err
	}
	e.Steps, e.Input = []Step{}, g.inputs.find(ref)
	stored, err := g.cfg.Store.Load(ctx, key, traceEntry(e.Call))
	if data := stored.Entries[traceEntry(e.Call)]; err == nil && data != nil {
		err = json.Unmarshal(data, &e.Trace)
	}
	if err != nil {
		return Explanation{}, fmt.Errorf("load the call's steps: %w", err)
	}
	return e, nil
}

func traceEntry(call string) string {
	return "trace/" + digest(call)
}

// trace commits a call's way with the transition, in place of any earlier one.
func (s scene) trace(call string, t Trace) error {
	data, err := json.Marshal(t)
	if err != nil {
		return fmt.Errorf("encode the call's steps: %w", err)
	}
	s.kept[traceEntry(call)] = data
	return nil
}

// stepsOf lists the steps up to the one that settles a call. If the guards had a say, it lists
// the rest of them too.
func stepsOf(in *auto.Inspection, state auto.State) (steps []Step) {
	settled := false
	for step := range in.Explain(state, time.Now()) {
		if settled && !step.Guard {
			break
		}
		if steps, settled = append(steps, Step(step)), settled || step.Settles; settled && !step.Guard {
			break
		}
	}
	return steps
}

func (g *Gate) judgement(answers judge.Answers, failure error) *Judgement {
	h := &Judgement{Model: answers.Model, Answers: answers.Values, YesAt: g.cfg.Policy.YesAt, NoAt: g.cfg.Policy.NoAt}
	if failure != nil {
		h.Failure = failure.Error()
	}
	return h
}

// inputs holds the latest requests to the judge. They are never stored.
type inputs struct {
	mu     sync.Mutex
	recent []input // Oldest first.
}

type input struct {
	ref     string // The call's.
	request judge.Case
}

func (m *inputs) keep(ref string, r judge.Case) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recent = append(slices.Delete(m.recent, 0, max(0, len(m.recent)+1-maxInputs)), input{ref, r})
}

func (m *inputs) find(ref string) *Input {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, kept := range slices.Backward(m.recent) {
		if kept.ref == ref {
			found := &Input{Requests: kept.request.Requests()}
			for _, r := range found.Requests { // The last one sees everything.
				found.Evidence, found.Questions = r.Evidence, append(found.Questions, r.Questions...)
			}
			return found
		}
	}
	return nil
}
