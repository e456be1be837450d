package session

import "time"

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
