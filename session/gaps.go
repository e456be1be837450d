package session

import (
	"slices"
	"time"

	"nod/auto"
	"nod/cards"
)

// RestsOnChat reports whether a call is about to run on consent that a message in the session's
// chats could have taken back: a grant, a mode or words that the owner wrote there.
func (t *Tx) RestsOnChat(c *Call) bool {
	byWords := approvedFor("routine", "authorized")(c) && t.takesRequestsInChat()
	byMode := c.Reason == "unchecked" && t.Unchecked != ""
	return c.Status == Approved && !c.Allowed && (c.Reason == "grant" || byWords || byMode)
}

// Stoppable reports whether a call is about to run that a stop, or a change of mode, would hold back.
func (c *Call) Stoppable() bool {
	return c.Status == Approved && c.Reason != auto.ReasonRead
}

// AskAfterGap turns a call that RestsOnChat into a card, since nod has not read all that was written.
func (t *Tx) AskAfterGap(c *Call) {
	t.takeBack(cards.WhyNotCaughtUp, func(other *Call) bool { return other == c && t.RestsOnChat(c) })
}

// OnMissed handles words that were written while nod was not listening. They may take consent
// back, and come too late to give any.
func OnMissed(t *Tx, m Message) []cards.Line {
	if m.Harmless {
		return nil
	}
	if t.typedSince(m) {
		t.doubtEarlierTurns()
		return nil
	}
	t.distrust(cards.WhyMissed)
	allowedSince := func(c *Call) bool { return surelyAfter(c.Deadline.Add(-t.Settings.ApprovalTTL), m) }
	if m.ForNod {
		t.holdBack(slices.DeleteFunc(t.callsIn(Approved), allowedSince), m)
	}
	return nil
}

// OnMissedStop is OnStop, unless the owner has given the agent new work since.
func OnMissedStop(t *Tx, m Message) []cards.Line {
	if t.typedSince(m) {
		t.doubtEarlierTurns()
		return nil
	}
	return OnStop(t, m)
}

// doubtEarlierTurns is for missed words that the owner's latest prompt has followed.
func (t *Tx) doubtEarlierTurns() { t.doubtRequests(t.history().Turn - 1) }

// OnMissedAuto is the half of "mode auto" that checks more: it leaves the mode ask as it is.
func OnMissedAuto(t *Tx, _ Message) []cards.Line {
	if t.Unchecked == "" {
		return nil
	}
	t.endUnchecked()
	return cards.Mode(string(t.Mode()), t.UncheckedUntil)
}

// typedSince reports whether the owner has surely been at the agent's keyboard since a message.
func (t *Tx) typedSince(m Message) bool {
	return surelyAfter(t.TypedAt, m)
}

func surelyAfter(moment time.Time, m Message) bool {
	const clocksMayDiffer = time.Minute
	return moment.After(m.At.Add(clocksMayDiffer))
}

// OnLost handles a gap whose messages can never be read, and which may have held a revoke or a mode.
// It reports whether that has ended anything.
func OnLost(t *Tx) (ended bool) {
	ended = t.Unchecked != "" || len(t.Memory.Grants(t.now))+len(t.standing().Grants) > 0
	if t.takesRequestsInChat() {
		t.distrust(cards.WhyMissed)
	}
	t.endUnchecked()
	if ended {
		OnRevoke(t, Message{From: Person{Shown: "nod"}})
	}
	return ended
}
