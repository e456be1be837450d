package session

import (
	"nod/auto/judge"
	"nod/auto/origin"
	"nod/cards"
)

// byKeyboard is who decided, when it was someone at the agent's own prompt.
const byKeyboard = "the keyboard"

// DeskMayAnswer reports whether the agent's own prompt may stand beside the call's card. A yes
// there runs the call without nod, so that is only for a call which its owner alone may allow.
func (c *Call) DeskMayAnswer() bool {
	return c.Desk && c.pending() && c.Referral == nil
}

// BesideDesk reports whether the agent's own prompt may be showing for a call that has had a card.
func (c *Call) BesideDesk() bool {
	return c.Desk && c.live() && c.Card != ""
}

// EndBesideDesk refuses such a call, since a rule now denies it or gives it to approvers. Only a
// refusal takes the prompt away.
func (t *Tx) EndBesideDesk(c *Call, denied bool) {
	c.Desk = false
	if denied {
		t.refuse(c, reasonRule)
	}
	t.Cancel(c)
}

// DenyAtDesk takes a no at the agent's own prompt for a denial. A yes on the card that the agent
// has not heard of comes too late.
func (t *Tx) DenyAtDesk(c *Call) {
	if c.Status == Approved && c.Allowed && c.Referral == nil {
		c.Status, c.Allowed, c.Reach = Pending, false, Once
	}
	if !t.deny(c, byKeyboard, "") {
		c.Desk = false
		t.Cancel(c)
	}
}

// RanAtDesk notes that a call has run on a yes at the agent's own prompt. That approves nothing, but
// later calls must know what it did, and so must an owner whose no on the card came too late.
func (t *Tx) RanAtDesk(c *Call) {
	if c.Status == Claimed || c.Card == "" || !t.Once("desk/"+c.Ref) {
		return
	}
	if c.Status == Refused && !c.Ending().AtDesk {
		t.addPost(&Post{ID: "d" + c.Ref, Kind: LostPost, Cause: c.Preview})
	}
	if c.HasOutline {
		t.noteRan(t.outline(c))
	}
	if c.live() {
		c.By = byKeyboard
		t.Cancel(c)
	}
}

// Answered is what the owner picked or approved at the agent's keyboard. Its texts are masked.
type Answered struct {
	Name               string // Tells it from every other report.
	Question, Selected string
	Plan               string // In place of those.
}

// RecordAnswer makes it the turn's receipt, and reports whether it is new.
func (t *Tx) RecordAnswer(a Answered) bool {
	if !t.Once("event/answer/" + a.Name) {
		return false
	}
	t.noteReport("answer")
	if a.Plan != "" {
		t.agree(a.Plan)
	} else {
		t.addReceipt(judge.Receipt{Question: a.Question, Selected: a.Selected})
	}
	t.audit(Event{Type: "question", Status: Approved, Reason: reasonOwner, By: byKeyboard, Note: a.Selected})
	return true
}

func (t *Tx) addReceipt(r judge.Receipt) {
	t.keepEvidence(Evidence{Type: origin.Pick, Question: r.Question, Text: r.Selected})
	t.Epoch++
	t.takeBack(cards.WhyAnsweredSince, approvedFor("authorized"))
}

func (t *Tx) agree(plan string) {
	t.keepEvidence(Evidence{Type: origin.PlanApproved, Text: plan})
	t.Memory.Objected = false
	t.Epoch++
}
