package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"nod/internal/records"
	"nod/session"
)

// recordAnswer takes a host's word for what the owner picked or approved at the keyboard.
func (g *Gate) recordAnswer(ctx context.Context, c Caller, id string, e Event) error {
	if !c.Host {
		return refusal{ErrForbidden, "only a host token may post the owner's answer"}
	}
	if err := CheckAnswer(e); err != nil {
		return err
	}
	answer := session.Answered{
		Name:     cmp.Or(e.ID, rand.Text()),
		Question: g.masker.Mask(e.Question), Selected: g.masker.Mask(e.Text), Plan: g.masker.Mask(e.Plan),
	}
	var owner string
	err := g.update(ctx, c, records.SessionKey(id), func(s records.Session) error {
		if s.RecordAnswer(answer) {
			owner = s.People.Owner
		}
		return nil
	})
	if err == nil && owner != "" {
		g.team.NoteActivity(ctx, owner)
	}
	return err
}

// CheckAnswer finds what is wrong with an event of type answer.
func CheckAnswer(e Event) error {
	picks := strings.TrimSpace(e.Question) != "" && strings.TrimSpace(e.Text) != "" && e.Plan == ""
	approves := strings.TrimSpace(e.Plan) != "" && e.Question == "" && e.Text == ""
	if !picks && !approves || e.Tool != "" || len(e.Args) > 0 || e.Uncounted || e.Lost {
		return badRequest("an answer has question and text, or else plan")
	}
	return cmp.Or(
		checkSize("id", e.ID, maxIDBytes),
		checkSize("question", e.Question, maxQuestionBytes),
		checkSize("text", e.Text, maxQuestionBytes),
		checkSize("plan", e.Plan, maxWordsBytes),
	)
}

// SettleAtDesk is Withdraw for a call that was answered at the agent's own prompt.
func (g *Gate) SettleAtDesk(ctx context.Context, caller Caller, id, call string, yes bool) (Outcome, error) {
	switch {
	case !caller.Host:
		return Outcome{}, refusal{ErrForbidden, "only a host token may post the owner's answer"}
	case yes:
		return g.end(ctx, caller, id, call, (*session.Tx).RanAtDesk)
	}
	return g.end(ctx, caller, id, call, (*session.Tx).DenyAtDesk)
}

// WithdrawQuestion ends a question that is still open, and its card.
func (g *Gate) WithdrawQuestion(ctx context.Context, c Caller, id, question string) (answer Answer, err error) {
	err = g.update(ctx, c, records.SessionKey(id), func(s records.Session) error {
		q := s.Question(question)
		if q == nil {
			return refusal{ErrNotFound, "the session has no such question"}
		}
		s.WithdrawQuestion(q)
		answer = answerOf(q, q.Options)
		return nil
	})
	return answer, err
}
