package session

import (
	"slices"
	"strconv"

	"nod/auto/action"
)

// Wait is a live call or question, or the next reply, as a client that waits for it knows it.
type Wait struct {
	ref    string
	status Status
}

// Wait changes when the call moves on.
func (c *Call) Wait() Wait {
	return Wait{c.Ref, c.Status}
}

func (s *Session) waits() []Wait {
	all := make([]Wait, 0, len(s.Calls)+len(s.Questions)+1)
	for _, c := range s.Calls {
		all = append(all, c.Wait())
	}
	for _, q := range s.Questions {
		all = append(all, Wait{q.Ref, Pending})
	}
	return append(all, Wait{ref: strconv.FormatInt(s.ReplyCursor, 10)})
}

// Moved returns what was waited for at the last commit, and has moved on since.
func (t *Tx) Moved() (moved []Wait) {
	still := t.waits()
	for _, w := range t.committedWaits {
		if i := slices.Index(still, w); i < 0 {
			moved = append(moved, w)
		} else {
			still = still[i+1:] // They keep their order.
		}
	}
	return moved
}

// Glimpse is what can be known of a session outside its turn. It never changes.
type Glimpse struct {
	Places action.Places
	Waits  map[Wait]bool // Of the live calls.
	calls  []string
}

// Glimpse returns the session as it is now.
func (s *Session) Glimpse() *Glimpse {
	g := &Glimpse{Places: s.Places()}
	if len(s.Calls) > 0 {
		g.Waits, g.calls = make(map[Wait]bool, len(s.Calls)), make([]string, len(s.Calls))
	}
	for i, c := range s.Calls {
		g.Waits[c.Wait()], g.calls[i] = true, c.ID
	}
	return g
}

// IsLive reports whether the call with this id has come and not ended.
func (g *Glimpse) IsLive(id string) bool {
	return slices.ContainsFunc(g.calls, func(live string) bool { return sameID(live, id) })
}

// IsAtRest reports whether there is a record, and it has no live call, question or post.
func (s *Session) IsAtRest() bool {
	return s != nil && len(s.Calls)+len(s.Questions)+len(s.Posts) == 0
}
