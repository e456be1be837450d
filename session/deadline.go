package session

import (
	"slices"
	"time"

	"nod/cards"
)

// resendAfter is when another process, or this one restarted, picks up an unsent post.
const resendAfter = 5 * time.Second

// lookAgainAfter is when other processes may join in watching for an owner's return.
const lookAgainAfter = time.Second

func (t *Tx) expire() {
	if t.passed(t.UncheckedUntil) || !t.Settings.AllowUnchecked {
		t.endUnchecked()
	}
	t.expireNotice()
	t.abandonQuestions()
	for _, q := range slices.Clone(t.Questions) {
		if t.passed(q.Deadline) {
			t.endQuestion(q)
		}
	}
	for _, c := range slices.Clone(t.Calls) {
		if c.AbandonAfter > 0 && t.passed(c.AbandonAt) {
			// Nobody can poll while nod is down, so that time does not count.
			c.AbandonAt = t.given.UpSince.Add(c.AbandonAfter).UTC()
			if t.passed(c.AbandonAt) {
				t.refuse(c, reasonCancelled)
			}
		}
		if !c.live() || !t.passed(c.Deadline) {
			continue
		}
		switch {
		case c.Status == Judging:
			t.ask(c, cards.WhyInterrupted)
		case c.Status == Pending && !t.Post(c.Card).seen():
			c.Fault = "the platform did not take it before it expired"
			t.refuse(c, reasonUndeliverable)
		case c.Status == Pending, c.Status == Approved:
			t.refuse(c, reasonExpired)
		}
	}
	t.escalate()
}

func (t *Tx) passed(deadline time.Time) bool {
	return !t.now.Before(deadline)
}

// wakeAt is the session's next deadline, or zero.
func (t *Tx) wakeAt() time.Time {
	deadlines := append(t.noticeDeadlines(), t.UncheckedUntil)
	deadlines = append(deadlines, t.escalationDeadlines()...)
	for _, c := range t.Calls {
		deadlines = append(deadlines, c.Deadline, c.AbandonAt)
	}
	for _, q := range t.Questions {
		deadlines = append(deadlines, q.Deadline, q.AbandonAt)
	}
	if t.Outage != nil {
		deadlines = append(deadlines, t.Outage.ProbeAt)
	}
	if t.Rechecking() {
		deadlines = append(deadlines, t.now.Add(lookAgainAfter))
	}
	if len(t.UnsentChats()) > 0 {
		deadlines = append(deadlines, t.now.Add(resendAfter))
	}
	if deadlines = slices.DeleteFunc(deadlines, time.Time.IsZero); len(deadlines) == 0 {
		return time.Time{}
	}
	// Stores keep milliseconds: round up, or the session could wake just before its deadline.
	return slices.MinFunc(deadlines, time.Time.Compare).Add(time.Millisecond - 1).Truncate(time.Millisecond)
}
