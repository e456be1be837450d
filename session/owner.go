package session

import (
	"cmp"
	"slices"
	"time"

	"nod/auto"
	"nod/auto/origin"
	"nod/cards"
)

// Reach is how far a person's yes goes.
type Reach string

// The reaches.
const (
	Once       Reach = ""
	ForSession Reach = "session"
	Always     Reach = "always" // The grant outlives the session, so the caller keeps it.
)

// allow approves a pending call on a person's word, and reports whether it did. Beyond Once it
// also gives the grant that the card offered; if the card offered none, it does nothing.
func (t *Tx) allow(c *Call, by string, reach Reach) bool {
	if c.Status != Pending || c.Referral != nil || (reach != Once && c.Offer == nil) {
		return false
	}
	c.Allowed, c.Reach, c.By, c.Restored = true, reach, by, false
	t.clearUp(c.Card)
	t.noteDecision(c, origin.Approved)
	t.approve(c, reasonOwner)
	if reach == ForSession {
		t.Memory.Grant(*c.Offer, t.now.Add(t.Settings.GrantTTL))
	}
	if reach == Always {
		c.Ends = t.standing().Ends
	}
	if reach != Once && c.Offer.Work {
		t.Memory.ResumeWork(c.Profile)
	}
	if reach != Once {
		t.audit(Event{Type: "grant", Call: c.ID, By: by, Covers: cards.Covers(*c.Offer), Reason: string(reach)})
	}
	return true
}

// deny refuses a pending call on a person's word, and reports whether it did. It takes back that
// tool's grants and its unclaimed automatic approvals.
func (t *Tx) deny(c *Call, by, note string) bool {
	if c.Status != Pending {
		return false
	}
	c.By, c.Note, c.Restored = by, note, false
	t.clearUp(c.Card)
	t.noteDecision(c, origin.Denied)
	t.Memory.Deny(c.Profile, t.now)
	t.denied = append(t.denied, c.Profile)
	t.Epoch++
	t.refuse(c, reasonDenied)
	t.takeBack(cards.WhyDeniedSince, func(other *Call) bool {
		return c.Profile.TakesBack(other.Profile)
	})
	if note != "" {
		t.object()
	}
	return true
}

// GaveGrant reports whether a person gave a grant on this card.
func (t *Tx) GaveGrant(card string) bool {
	return slices.ContainsFunc(t.Card(card), func(c *Call) bool { return c.Reach != Once })
}

// regretWithin is how long after an approval's deadline words that are no reply may still be about its card.
const regretWithin = 5 * time.Minute

// DoubtGrant ends the grant that was given on a card, since words about that card which are no yes may regret it.
func (t *Tx) DoubtGrant(card string, m Message) []cards.Line {
	if m.Harmless || !t.People.Obeys(m.From) {
		return nil
	}
	for _, c := range t.Card(card) {
		isAboutIt := m.Post != "" || m.At.Before(c.Deadline.Add(regretWithin))
		if c.Reach != Once && c.Offer != nil && isAboutIt {
			t.endGrantOf(c)
			return cards.Reply(cards.GrantDoubted)
		}
	}
	return nil
}

// endGrantOf ends the grant that was given with a call's approval, under which the same call would run.
func (t *Tx) endGrantOf(c *Call) {
	if c.Reach == Once {
		return
	}
	t.Memory.Given = slices.DeleteFunc(slices.Clone(t.Memory.Given), c.Offer.Same)
	t.regretted = append(t.regretted, *c.Offer)
	t.Epoch++
	t.takeBack(cards.WhyRevoked, approvedFor("grant"))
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

// Mode is the mode in force.
func (t *Tx) Mode() auto.Mode {
	return cmp.Or(t.Unchecked, t.Checked, t.Settings.Mode)
}

// IsStricter reports whether a mode checks more than another.
func IsStricter(mode, other auto.Mode) bool {
	order := []auto.Mode{auto.ModeAuto, auto.ModeAsk}
	return slices.Index(order, mode) > slices.Index(order, other)
}

// setMode changes the mode and ends a pause. It settles no card. The modes off and shadow lapse
// like a grant; where the operator forbids them, it does nothing and returns false.
func (t *Tx) setMode(mode auto.Mode, by string) bool {
	switch {
	case mode == auto.ModeAuto || mode == auto.ModeAsk:
		t.Checked, t.Unchecked, t.UncheckedUntil = mode, "", time.Time{}
	case t.Settings.AllowUnchecked && (mode == auto.ModeOff || mode == auto.ModeShadow):
		t.Unchecked, t.UncheckedUntil = mode, t.now.Add(t.Settings.GrantTTL)
	default:
		return false
	}
	t.modeChanged(by)
	t.resume(by)
	return true
}

func (t *Tx) endUnchecked() {
	if t.Unchecked != "" {
		t.Unchecked, t.UncheckedUntil = "", time.Time{}
		t.modeChanged("")
	}
}

func (t *Tx) modeChanged(by string) {
	t.audit(Event{Type: "mode", Mode: t.Mode(), By: by})
	t.Epoch++
	if t.Mode() == auto.ModeAsk {
		t.takeBack(cards.WhyModeChanged, approvedFor("unchecked", "routine", "authorized"))
	} else if t.Mode() == auto.ModeAuto {
		t.takeBack(cards.WhyModeChanged, approvedFor("unchecked"))
	}
}
