package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nod/internal/records"
	"nod/session"
)

const (
	minOptions       = 2
	maxOptions       = 10
	maxQuestionBytes = 4000
	maxOptionBytes   = 1000
)

// Ask posts a question or polls it, and waits up to q.Wait for the answer. The gate, never the
// caller, records the receipt.
func (g *Gate) Ask(ctx context.Context, c Caller, id string, q Question) (Answer, error) {
	if err := checkQuestion(q); err != nil {
		return Answer{}, err
	}
	fresh := session.Question{
		ID: q.ID, Ref: records.NewRef(), Text: g.masker.Mask(q.Text),
		Hash: g.masker.Hash(fmt.Sprintf("%q %q", q.Text, q.Options)),
	}
	for _, option := range q.Options {
		fresh.Options = append(fresh.Options, g.masker.Mask(option))
	}
	place := slot{of: g.waiters}
	defer g.dismissWaiter(&place)
	var answer Answer
	key := records.SessionKey(id)
	err := g.db.Await(ctx, key, q.Wait, func() (time.Duration, error) {
		var asked *session.Question
		err := g.update(ctx, c, key, func(s records.Session) (err error) {
			if asked, err = g.findOrAsk(s, fresh); err == nil && !asked.Ended {
				err = g.admitWaiter(&place, q.Wait)
			}
			return err
		})
		switch {
		case err != nil:
			return 0, err
		case !asked.Ended:
			answer = Answer{Status: Pending}
			return g.pollEvery(), nil
		case asked.Selected > 0:
			answer = Answer{Status: "answered", Selected: q.Options[asked.Selected-1]}
		default:
			answer = Answer{Status: "expired"}
		}
		return 0, nil
	})
	return answer, err
}

func checkQuestion(q Question) error {
	if strings.TrimSpace(q.Text) == "" {
		return badRequest("question is missing")
	}
	if len(q.Options) < minOptions || len(q.Options) > maxOptions {
		return badRequest("options must have %d to %d items", minOptions, maxOptions)
	}
	for i, option := range q.Options {
		if strings.TrimSpace(option) == "" {
			return badRequest("an option is missing")
		}
		if err := checkName("an option", option, maxOptionBytes); err != nil {
			return err
		}
		if slices.Index(q.Options, option) < i {
			return badRequest("options has the same item twice")
		}
	}
	return cmp.Or(checkName("id", q.ID, maxIDBytes), checkSize("question", q.Text, maxQuestionBytes))
}

func (g *Gate) findOrAsk(s records.Session, fresh session.Question) (*session.Question, error) {
	if q := s.Question(fresh.ID); q != nil {
		if q.Hash != fresh.Hash {
			return nil, refusal{ErrConflict, "this id belongs to another question"}
		}
		return q, nil
	}
	if g.draining() {
		return nil, errStopping
	}
	if err := s.Ask(&fresh); err != nil {
		return nil, refusal{ErrBusy, err.Error()}
	}
	if !g.outbox.ShowsWhole(s, &fresh) {
		return nil, badRequest("the question and its options are too long to show whole on one card")
	}
	return &fresh, nil
}
