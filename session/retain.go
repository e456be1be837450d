package session

import (
	"slices"
	"time"

	"nod/auto"
)

// Touch notes activity that leaves no other trace, unless some was noted within grain.
func (t *Tx) Touch(grain time.Duration) {
	if t.passed(t.ActiveAt.Add(grain)) {
		t.ActiveAt = t.now
	}
}

// IdleSince reports whether nothing in the session is live, and nothing has happened since then.
func (s *Session) IdleSince(then time.Time) bool {
	return len(s.Calls) == 0 && len(s.Questions) == 0 && s.ActiveAt.Before(then)
}

// EndApprovals is for a record that is put back from a copy: what could be used once may have
// been used since. Retry grants go, and unclaimed approvals expire at the next transition.
func (s *Session) EndApprovals() {
	for _, c := range s.Calls {
		if c.Status == Approved {
			c.Deadline = time.Time{}
		}
	}
	s.History.Given = slices.DeleteFunc(slices.Clone(s.History.Given), func(g auto.Grant) bool { return g.Retry })
}
