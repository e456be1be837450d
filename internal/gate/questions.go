package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nod/cards"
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
	if q.Plan {
		q.Options = []string{cards.ApprovePlan, cards.KeepPlanning}
	}
	fresh := session.Question{
		ID: q.ID, Ref: records.NewRef(), Text: g.masker.Mask(q.Text),
		Hash:     g.masker.Hash(fmt.Sprintf("%q %q", q.Text, q.Options)),
		FreeText: q.FreeText, Multiple: q.Multiple, Plan: q.Plan, AbandonAfter: q.AbandonAfter,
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
				s.PollQuestion(asked)
				err = g.admitWaiter(&place, q.Wait)
			}
			return err
		})
		if err != nil {
			return 0, err
		}
		if answer = answerOf(asked, q.Options); asked.Ended {
			return 0, nil
		}
		return min(g.pollEvery(), cmp.Or(q.AbandonAfter, maxAbandonAfter)/4), nil
	})
	return answer, err
}

func answerOf(q *session.Question, options []string) Answer {
	switch {
	case !q.Ended:
		return Answer{Status: Pending}
	case q.Selected > 0:
		return Answer{Status: "answered", Selected: options[q.Selected-1], Text: q.Typed}
	case q.Typed != "":
		return Answer{Status: "answered", Text: q.Typed}
	}
	return Answer{Status: "expired"}
}

func checkQuestion(q Question) error {
	if strings.TrimSpace(q.Text) == "" {
		return badRequest("question is missing")
	}
	if err := cmp.Or(checkName("id", q.ID, maxIDBytes), checkAbandonAfter(q.AbandonAfter)); err != nil {
		return err
	}
	if q.Plan && len(q.Options) > 0 {
		return badRequest("a plan takes no options")
	}
	if q.Plan {
		return checkSize("question", q.Text, maxWordsBytes)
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
	return checkSize("question", q.Text, maxQuestionBytes)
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
	ask := s.Ask
	if fresh.Plan {
		ask = s.AskPlan
	}
	if err := ask(&fresh); err != nil {
		return nil, refusal{ErrBusy, err.Error()}
	}
	if fresh.Plan {
		fresh.Seen = g.outbox.ShowsWholePlan(s, &fresh)
	} else if !g.outbox.ShowsWhole(s, &fresh) {
		return nil, badRequest("the question and its options are too long to show whole on one card")
	}
	return &fresh, nil
}
