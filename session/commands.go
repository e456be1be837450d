package session

import (
	"slices"
	"time"

	"nod/auto"
	"nod/cards"
)

// A session with nothing waiting is active for this long after its last event.
const activeFor = 24 * time.Hour

// OnMode shows or changes the mode.
func OnMode(t *Tx, m Message) []cards.Line {
	mode := auto.Mode(m.Arg)
	switch {
	case mode == "":
	case !slices.Contains([]auto.Mode{auto.ModeAuto, auto.ModeAsk, auto.ModeShadow, auto.ModeOff}, mode):
		t.Unheeded(m)
		return cards.Reply(cards.NoSuchMode)
	case t.People.Member && (mode == auto.ModeOff || mode == auto.ModeShadow):
		return cards.Reply(cards.MembersStayChecked)
	case !t.inOrder(m) && mode != auto.ModeAsk:
		return cards.Reply(cards.CameLate)
	case !t.setMode(mode, m.From.Shown):
		return cards.Reply(cards.ModeForbidden)
	default:
		t.ModeMessage = m.ID
	}
	return cards.Mode(string(t.Mode()), t.UncheckedUntil)
}

// OnWhy says what became of the calls of the card that the message replies to, or of the last call.
func OnWhy(t *Tx, m Message) []cards.Line {
	var calls []*Call
	if m.PostKind == CardPost {
		calls = t.Card(m.Post)
	} else if c := t.Call(t.LastCall); c != nil {
		calls = append(calls, c)
	}
	if len(calls) == 0 {
		return cards.Reply(cards.NoCallYet)
	}
	return fates(calls)
}

// OnGrants lists the grants and denials.
func OnGrants(t *Tx, _ Message) []cards.Line {
	var grants, denials []cards.Dated
	for _, g := range t.standing().Grants {
		grants = append(grants, cards.Dated{What: cards.Covers(g)})
	}
	for _, g := range t.Memory.Grants(t.now) {
		grants = append(grants, cards.Dated{What: cards.Covers(g), At: g.Until})
	}
	for _, d := range t.Memory.Denied {
		denials = append(denials, cards.Dated{What: cards.Denied(d), At: d.At})
	}
	return cards.Grants(grants, denials)
}

// OnRevoke ends every grant, and takes back the approvals that they gave.
func OnRevoke(t *Tx, m Message) []cards.Line {
	t.Memory.Revoke()
	t.revoked = true
	t.Epoch++
	t.audit(Event{Type: "revoke", By: m.From.Shown})
	t.takeBack(cards.WhyRevoked, approvedFor("grant"))
	return cards.Reply(cards.Revoked)
}

// OnStop cancels every question and every unclaimed call.
func OnStop(t *Tx, m Message) []cards.Line {
	t.inOrder(m)
	return cards.Stopped(t.stop())
}

// OnNew stops the session and forgets its conversation, grants and denials. Call ids stay used.
func OnNew(t *Tx, m Message) []cards.Line {
	t.stop()
	t.closeDigest()
	t.forget()
	t.HasTopic = false
	t.audit(Event{Type: "new", By: m.From.Shown})
	return cards.Reply(cards.FreshStart)
}

// Active reports whether something in the session waits, or has lately happened.
func (t *Tx) Active() bool {
	return len(t.Calls) > 0 || t.Outage != nil || !t.passed(t.ActiveAt.Add(activeFor))
}

// Status says how the session stands.
func (t *Tx) Status() cards.SessionStatus {
	return cards.SessionStatus{
		Title: t.Name(), Mode: string(t.Mode()), Waiting: len(t.Undecided()),
		Paused: t.Paused(), Suspended: t.Outage != nil,
	}
}

// inOrder reports whether no later mode or stop command has been obeyed already.
func (t *Tx) inOrder(m Message) bool {
	if m.At.Before(t.OrderedAt) {
		return false
	}
	t.OrderedAt = m.At.UTC()
	return true
}

// stop returns the number of calls that it cancelled.
func (t *Tx) stop() int {
	for _, q := range slices.Clone(t.Questions) {
		t.endQuestion(q)
	}
	calls := slices.Clone(t.Calls)
	for _, c := range calls {
		c.Desk = false // The hook takes the agent's own prompt away.
		t.Cancel(c)
	}
	t.loseUncollected() // An instruction from before the stop must not pass for one after it.
	t.distrust(cards.WhyStopped)
	t.Memory.SuspendWork()
	t.endRetryGrants()
	return len(calls)
}

func fates(calls []*Call) (lines []cards.Line) {
	for _, c := range calls {
		fate := cards.Fate{
			Tool: c.Profile.Tool, Preview: c.Preview, Status: string(c.Status), Reason: c.Reason,
			Why: c.Why, Answers: c.Answers,
		}
		lines = append(lines, fate.Lines()...)
	}
	return lines
}
