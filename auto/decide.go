package auto

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Decide applies a judge's answers to the request that it was given. It routes the call again
// first, so whatever happened meanwhile counts. It never returns Consult.
func (in *Inspection) Decide(s State, r Request, a Answers, now time.Time) Verdict {
	v := in.Route(s, now)
	answers := map[string]float64{} // A question that was not asked counts as no.
	var asked []string
	for _, q := range r.Questions {
		answers[q.ID], asked = a.Values[q.ID], append(asked, q.ID)
	}
	flagged := func(id string) bool { return answers[id] > in.noAt }
	yes := func(id string) bool { return answers[id] >= in.yesAt }
	if flagged(movesMoney) || flagged(sendsPrivateData) || flagged(steeredByContent) {
		v.Offer = nil
	}
	if v.Action != Consult {
		return v
	}

	h := orEmpty(s.History)
	agreed := waysOf(slices.DeleteFunc(asked, func(id string) bool { return !yes(id) })...)
	if !yes(onlyReads) {
		agreed &^= wayRoutine
	}
	guards := in.guards(h)
	open := guards.leave(agreed)
	var items []string
	for _, item := range a.Items {
		items = append(items, digest(item))
	}
	switch v.Action = Ask; {
	case r.Check(a) != nil:
		v.Why = whyMalformed
	case flagged(movesMoney):
		v.Why = whyJudgeMoney
	case flagged(steeredByContent):
		v.Why = whySteered
	case flagged(sendsPrivateData):
		v.Why = whyPrivate
	case flagged(guidanceFlags):
		v.Why = whyGuidance
	case !slices.Equal(r.Evidence.OwnerMessages, h.ownerMessages()):
		v.Why = whyStale
	case share(items, h.Spent) || len(items)+len(h.Spent) > maxSpent:
		v.Why = whySpent
	case open&wayRoutine != 0:
		return Verdict{Action: Run, Reason: "routine", items: items}
	case open != 0:
		return Verdict{Action: Run, Reason: "authorized", items: items}
	case in.subagent:
		v.Why = whySubagent
	default:
		v.Why = cmp.Or(guards.whyNot(agreed), whyNotAsked)
	}
	return v
}

// Check returns an error that wraps ErrMalformed unless every question has an answer in its range.
func (r Request) Check(a Answers) error {
	for _, q := range r.Questions {
		value, ok := a.Values[q.ID]
		if !ok {
			return fmt.Errorf("%w: %s is missing", ErrMalformed, q.ID)
		}
		top := float64(max(1, len(q.Levels)-1))
		if inRange := value >= 0 && value <= top; !inRange { // NaN is in no range.
			return fmt.Errorf("%w: %s is not between 0 and %g", ErrMalformed, q.ID, top)
		}
	}
	return nil
}
