package session

import "nod/cards"

// RestsOnChat reports whether a call is about to run on consent that a message in the session's
// chats could have taken back: a grant, a mode or words that the owner wrote there.
func (t *Tx) RestsOnChat(c *Call) bool {
	byWords := approvedFor("routine", "authorized")(c) && t.takesRequestsInChat()
	byMode := c.Reason == "unchecked" && t.Unchecked != ""
	return c.Status == Approved && !c.Allowed && (c.Reason == "grant" || byWords || byMode)
}

// AskAfterGap turns such a call into a card, since nod has not read all that was written.
func (t *Tx) AskAfterGap(c *Call) {
	t.takeBack(cards.WhyNotCaughtUp, func(other *Call) bool { return other == c })
}

// OnMissed handles words that were written while nod was not listening. They may take consent
// back, and come too late to give any.
func OnMissed(t *Tx, _ Message) []cards.Line {
	if t.takesRequestsInChat() {
		t.distrust(cards.WhyMissed)
	}
	return nil
}

// OnLost handles a gap whose messages can never be read, and which may have held a revoke or a mode.
func OnLost(t *Tx, m Message) []cards.Line {
	OnMissed(t, m)
	t.endUnchecked()
	return OnRevoke(t, m)
}
