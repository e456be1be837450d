package session

import (
	"cmp"
	"slices"
	"time"

	"nod/auto"
)

// Hear adds something that was said or returned to the evidence.
func (t *Tx) Hear(e auto.Event) {
	t.History.Add(e)
	t.ActiveAt = t.now
	if e.Type == "owner" {
		t.Turn++
		t.Epoch++
		t.Uncounted, t.Doubt = false, ""
		t.WasPaused = t.WasPaused && t.Outage != nil
	}
}

// Distrust stops the judge from running calls until the owner's next message, and takes back
// what it has approved. why is the sentence for their cards.
func (t *Tx) Distrust(why string) {
	t.Doubt = why
	t.takeBack(why, approvedFor("routine", "authorized"))
}

// Unsay withdraws the consent of an owner's message that was edited.
func (t *Tx) Unsay(messageID string) {
	if t.History.Withdraw(messageID) {
		t.Epoch++
		t.takeBack("You edited a message that this call may have rested on.", approvedFor("routine", "authorized"))
	}
}

// Reach is how far a person's yes goes.
type Reach string

// The reaches.
const (
	Once       Reach = ""
	ForSession Reach = "session"
	Always     Reach = "always" // The grant outlives the session, so the caller keeps it.
)

// Allow approves a pending call on a person's word, and reports whether it did. Beyond Once it
// also gives the grant that the card offered; if the card offered none, it does nothing.
func (t *Tx) Allow(c *Call, by string, reach Reach) bool {
	if c.Status != Pending || (reach != Once && c.Offer == nil) {
		return false
	}
	c.Allowed, c.Reach, c.By = true, reach, by
	t.History.Approve(c.Profile, c.Preview, t.now)
	t.approve(c, reasonOwner)
	if reach == ForSession {
		t.History.Grant(*c.Offer, t.now.Add(t.settings.GrantTTL))
	}
	if reach != Once {
		t.audit(Event{Type: "grant", Call: c.ID, By: by, Covers: c.Offer.Covers, Reason: string(reach)})
	}
	return true
}

// Deny refuses a pending call on a person's word, and reports whether it did. It takes back that
// tool's grants and its unclaimed automatic approvals.
func (t *Tx) Deny(c *Call, by, note string) bool {
	if c.Status != Pending {
		return false
	}
	c.By, c.Note = by, note
	t.History.Deny(c.Profile, c.Preview, t.now)
	t.denied = append(t.denied, c.Profile)
	t.Epoch++
	t.refuse(c, reasonDenied)
	t.takeBack("You denied a call like this one before it could run.", func(other *Call) bool {
		return c.Profile.TakesBack(other.Profile)
	})
	return true
}

// takeBack gives a card to each matching call that was approved by anything but a person.
func (t *Tx) takeBack(why string, matches func(*Call) bool) {
	for _, c := range t.callsIn(Approved) {
		if !c.Allowed && matches(c) {
			c.Offer = nil
			t.ask(c, why)
		}
	}
}

func approvedFor(reasons ...string) func(*Call) bool {
	return func(c *Call) bool { return slices.Contains(reasons, c.Reason) }
}

// Revoke ends every grant, and takes back the approvals that they gave.
func (t *Tx) Revoke(by string) {
	t.History.Revoke()
	t.revoked = true
	t.audit(Event{Type: "revoke", By: by})
	t.takeBack("You revoked the grant that had allowed this call.", approvedFor("grant"))
}

// Stop cancels every question and every unclaimed call, and returns the number of calls.
func (t *Tx) Stop() int {
	for _, q := range slices.Clone(t.Questions) {
		t.endQuestion(q)
	}
	calls := slices.Clone(t.Calls)
	for _, c := range calls {
		t.Cancel(c)
	}
	t.Distrust("You said stop, and have asked for nothing since.")
	return len(calls)
}

// Renew stops the session and forgets its conversation, grants and denials. Call ids stay used.
func (t *Tx) Renew(by string) {
	t.Stop()
	t.closeDigest()
	t.History, t.Doubt = auto.History{}, ""
	t.Turn++
	t.Epoch++
	t.audit(Event{Type: "new", By: by})
}

// Mode is the mode in force.
func (t *Tx) Mode() auto.Mode {
	return cmp.Or(t.Unchecked, t.Checked, t.settings.Mode)
}

// SetMode changes the mode and ends a pause. It settles no card. The modes off and shadow lapse
// like a grant; where the operator forbids them, it does nothing and returns false.
func (t *Tx) SetMode(mode auto.Mode, by string) bool {
	switch {
	case mode == auto.ModeAuto || mode == auto.ModeAsk:
		t.Checked, t.Unchecked, t.UncheckedUntil = mode, "", time.Time{}
	case t.settings.AllowUnchecked && (mode == auto.ModeOff || mode == auto.ModeShadow):
		t.Unchecked, t.UncheckedUntil = mode, t.now.Add(t.settings.GrantTTL)
	default:
		return false
	}
	t.modeChanged(by)
	t.Resume(by)
	return true
}

func (t *Tx) modeChanged(by string) {
	const why = "The mode changed before this call could run."
	t.audit(Event{Type: "mode", Mode: t.Mode(), By: by})
	if t.Mode() == auto.ModeAsk {
		t.takeBack(why, approvedFor("unchecked", "routine", "authorized"))
	} else if t.Mode() == auto.ModeAuto {
		t.takeBack(why, approvedFor("unchecked"))
	}
}
