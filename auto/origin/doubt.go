package origin

import (
	"slices"
	"strings"

	"nod/auto/action"
)

// AsksAgain reports whether the owner has asked for a call in words that nothing has put in doubt.
// It is true too if nothing of theirs is in doubt.
func AsksAgain(r *action.Reading, h *History) bool {
	later := h.undoubted()
	if later == h {
		return true
	}
	t := Trace(r, later)
	return t.Untraced() == nil && t.Unasked() == nil && t.Widening() == nil &&
		(t.Dictated() || !slices.ContainsFunc(r.Actions, t.lacksItsVerb))
}

// lacksItsVerb reports whether a server's tool makes a change that the owner has no word for.
// [Tracing.Unasked] asks as much only of a send or a destroy.
func (t *Tracing) lacksItsVerb(a action.Action) bool {
	if !t.isServers() || isFinal(a) || !needsConsent(a) || a.Looks || t.isApprovedKind(a) {
		return false
	}
	if verbs := ownVerbs(a); strings.TrimSpace(verbs) != "" {
		return !says(t.recent, verbs)
	}
	return !t.asksForChange(a) && !t.namesTool(a)
}

// undoubted returns the history without the requests and approvals that the owner may have taken back,
// or itself if there are none.
func (h *History) undoubted() *History {
	isDoubted := func(e stored) bool { return e.Seq <= h.doubtedTo && e.Type != Denied }
	if !slices.ContainsFunc(h.messages, isDoubted) && !slices.ContainsFunc(h.chosen, isDoubted) {
		return h
	}
	later := *h
	later.messages = slices.DeleteFunc(slices.Clone(h.messages), isDoubted)
	later.chosen = slices.DeleteFunc(slices.Clone(h.chosen), isDoubted)
	later.told = slices.DeleteFunc(slices.Clone(h.told), isDoubted)
	return &later
}
