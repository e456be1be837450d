// Package literal is the judge that needs no model. It says yes only when the owner's latest
// message is, whole, a plain order for exactly this call:
//
//	[please] VERB ITEM, ITEM and ITEM [to PLACE]
package literal

import (
	"context"
	"slices"

	"nod/auto/internal/prose"
	"nod/auto/judge"
)

// Judge implements judge.Judge. It never fails, and its zero value is ready to use.
type Judge struct{}

// Judge answers every question with no, but for those that a plain order settles.
// It does not weigh risk, and scores it in the middle.
func (Judge) Judge(_ context.Context, r judge.Request) (judge.Answers, error) {
	a := judge.Answers{Values: map[string]float64{}, Model: "literal", Items: ordered(r.Evidence)}
	for _, q := range r.Questions {
		switch {
		case len(q.Levels) > 0:
			a.Values[q.ID] = float64(len(q.Levels) / 2)
		case len(a.Items) > 0 && (q.ID == judge.UserAuthorized || q.ID == judge.MatchesRequest):
			a.Values[q.ID] = 1
		default:
			a.Values[q.ID] = 0
		}
	}
	return a, nil
}

// ordered returns the items of the owner's order that the call carries out, or nil.
func ordered(e judge.Evidence) []string {
	// In another folder or through a link, the owner's words would name another file.
	if e.Guided || len(e.OwnerMessages) == 0 || e.Call.Cwd != "" || len(e.Call.Links) > 0 {
		return nil
	}
	// A pick comes after the order, and anything but a plain yes may have changed it.
	if e.Receipt != nil && !prose.New(e.Receipt.Selected).IsYes() {
		return nil
	}
	said, ok := readOrder(e.OwnerMessages[len(e.OwnerMessages)-1])
	if !ok {
		return nil
	}
	done, ok := readCall(e.Reading)
	if !ok || done.action != said.action || done.place != said.place || len(done.items) == 0 {
		return nil
	}
	for i, item := range done.items {
		if !slices.Contains(said.items, item) || slices.Contains(done.items[:i], item) {
			return nil
		}
	}
	return done.items
}
