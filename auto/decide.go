package auto

import (
	"cmp"
	"slices"
	"time"

	"nod/auto/judge"
)

// Decide applies a judge's answers to the case that it was given. It routes the call again
// first, so whatever happened meanwhile counts. It never returns Consult.
func (in *Inspection) Decide(s State, c judge.Case, a judge.Answers, now time.Time) Verdict {
	v := in.Route(s, now)
	answers := map[string]float64{} // A question that was not asked counts as no.
	asked := c.Asked()
	for _, id := range asked {
		answers[id] = a.Values[id]
	}
	flagged := func(id string) bool { return answers[id] > in.noAt }
	yes := func(id string) bool { return answers[id] >= in.yesAt }
	if flagged(judge.MovesMoney) || flagged(judge.SendsPrivateData) || flagged(judge.SteeredByContent) {
		v.Offer = nil
	}
	if v.Action != Consult {
		return v
	}

	h := orEmpty(s.History)
	agreed := waysOf(slices.DeleteFunc(asked, func(id string) bool { return !yes(id) })...)
	if !yes(judge.OnlyReads) {
		agreed &^= wayRoutine
	}
	guards := in.guards(h)
	open := guards.leave(agreed)
	var items []string
	for _, item := range a.Items {
		items = append(items, digest(item))
	}
	switch v.Action = Ask; {
	case c.Check(a) != nil:
		v.Why = whyMalformed
	case flagged(judge.MovesMoney):
		v.Why = whyJudgeMoney
	case flagged(judge.SteeredByContent):
		v.Why = whySteered
	case flagged(judge.SendsPrivateData):
		v.Why = whyPrivate
	case flagged(judge.GuidanceFlags):
		v.Why = whyGuidance
	case !slices.Equal(c.OwnerMessages, h.ownerMessages()):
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
