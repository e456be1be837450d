package session

import (
	"slices"
	"time"
)

const (
	gatherFor     = 300 * time.Millisecond
	maxBatchCalls = 10
)

// Card returns the calls on the card with this id, in the order that it shows them.
func (t *Tx) Card(id string) []*Call {
	var ids []string
	if p := t.Post(id); p != nil {
		ids = p.Calls
	} else if !t.get(entryName(cardEntry, id), &ids) {
		if c := t.ByRef(id); c != nil && c.Card == id {
			return []*Call{c}
		}
	}
	var calls []*Call
	for _, callID := range ids {
		if c := t.Call(callID); c != nil && c.Card == id {
			calls = append(calls, c)
		}
	}
	return calls
}

// Seal fixes the list of a card that is about to be sent: its own call, and as many of those
// that became pending with it as whole accepts. If others may still join, it returns false and how
// long to wait; zero means until a call of its batch has been judged.
func (t *Tx) Seal(p *Post, whole func([]*Call) bool) (sealed bool, wait time.Duration) {
	if p.GatherUntil.IsZero() {
		return true, 0
	}
	if !t.passed(p.GatherUntil) {
		return false, p.GatherUntil.Sub(t.now)
	}
	calls := t.Card(p.ID)
	if len(calls) == 0 {
		return false, 0 // Its entry is not loaded yet.
	}
	first := calls[0]
	ofBatch := func(c *Call) bool { return first.Batch != "" && c.Batch == first.Batch }
	if slices.ContainsFunc(t.callsIn(Judging), ofBatch) {
		return false, 0
	}
	for _, c := range t.callsIn(Pending) {
		own := t.Post(c.Card)
		if own == p || own.GatherUntil.IsZero() || len(calls) == maxBatchCalls {
			continue
		}
		together := ofBatch(c) || (c.Profile.Tool == first.Profile.Tool && own.GatherUntil.Sub(p.GatherUntil) < gatherFor)
		if together && whole(append(slices.Clip(calls), c)) {
			calls, p.Calls, c.Card = append(calls, c), append(p.Calls, c.ID), p.ID
			t.Posts = slices.DeleteFunc(t.Posts, func(other *Post) bool { return other == own })
		}
	}
	if p.GatherUntil = (time.Time{}); len(calls) > 1 {
		t.put(entryName(cardEntry, p.ID), p.Calls)
	}
	return true, 0
}
