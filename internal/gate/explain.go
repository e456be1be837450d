package gate

import (
	"cmp"
	"context"
	"time"

	"nod/auto/judge"
	"nod/internal/records"
	"nod/session"
)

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
	session.Trace
	// Input is what the judge saw, if this process asked it and still remembers.
	Input *Input `json:"input,omitempty"`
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
	key := records.SessionKey(id)
	if id == "" {
		if key = deref(g.latest.Load()); key == "" {
			return Explanation{}, refusal{ErrNotFound, "nod has had no call since it started: name a session"}
		}
	}
	var e Explanation
	err := g.db.Await(ctx, key, wait, func() (time.Duration, error) {
		err := g.update(ctx, caller, key, func(s records.Session) error {
			c := s.Call(cmp.Or(call, s.LastCall))
			if c == nil {
				return errNoCall
			}
			e = Explanation{
				Session: s.ID, Call: c.ID, Tool: c.Profile.Tool, Preview: c.Preview,
				Status: c.Status, Reason: c.Reason, Why: c.Why, By: c.By,
				Trace: s.Trace(c), Input: g.judge.inputFor(c.Ref),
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
	return e, nil
}

func inputOf(c judge.Case) *Input {
	in := &Input{Requests: c.Requests()}
	for _, r := range in.Requests { // The last one sees everything.
		in.Evidence, in.Questions = r.Evidence, append(in.Questions, r.Questions...)
	}
	return in
}
