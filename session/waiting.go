package session

import (
	"maps"
	"slices"

	"nod/cards"
)

// Waiting is a card or a question that waits for someone, and the messages that show it.
type Waiting struct {
	cards.Waiting
	Messages map[string]string // By chat.
}

// WaitingFor lists what someone can answer now.
func (t *Tx) WaitingFor(who Person) (all []Waiting) {
	for _, c := range t.callsIn(Pending) {
		if t.awaits(c, who) {
			all = append(all, t.waitingIn(c.Card, c.Profile.Tool))
		}
	}
	for _, q := range t.Questions {
		if t.People.Obeys(who) {
			all = append(all, t.waitingIn(q.Ref, ""))
		}
	}
	return all
}

func (t *Tx) awaits(c *Call, who Person) bool {
	if c.Referral == nil {
		return t.People.Obeys(who)
	}
	_, refusal := t.ballotOf(who, c.Referral)
	return refusal == "" && !t.hasVoted(who.Account, c.Referral)
}

func (t *Tx) waitingIn(post, tool string) Waiting {
	w := Waiting{cards.Waiting{Tool: tool, Requester: t.People.Owner}, map[string]string{}}
	if p := t.Post(post); p != nil {
		for chat, c := range p.Copies {
			w.Messages[chat] = c.Message
		}
	}
	maps.DeleteFunc(w.Messages, func(_, message string) bool { return message == "" })
	return w
}

// MayForward reports whether a card has just been made that a delegate could answer.
func (t *Tx) MayForward() bool {
	isNew := func(c *Call) bool {
		return c.pending() && c.Referral == nil && !slices.Contains(t.waiting, c.Wait())
	}
	return len(t.People.Delegates) > 0 && slices.ContainsFunc(t.Calls, isNew)
}

// Forward sends the open cards to these chats too. A card of several calls that has been sent stays
// where it is: only there is it known to show them whole.
func (t *Tx) Forward(chats []string) {
	for _, p := range t.Posts {
		if p.Kind != CardPost || !t.Open(p) || len(p.Calls) > 1 {
			continue
		}
		for _, chat := range chats {
			if p.Copies[chat] == nil {
				p.Copies[chat], p.StandIns = &Copy{}, append(p.StandIns, chat)
			}
		}
	}
}

// Linked notes the address of a message that shows a card.
func (t *Tx) Linked(post, link string) {
	for _, c := range t.Card(post) {
		if c.Link == "" && c.Card == post {
			c.Link = link
		}
		t.audit(Event{Type: "card", Call: c.ID, Tool: c.Profile.Tool, Link: link})
	}
}

// WantsResults reports whether the audit log says how calls went. That is for teams.
func (t *Tx) WantsResults() bool {
	return t.People.Team != nil
}

// Returned notes, once, whether a call that was released has worked.
func (t *Tx) Returned(id string, failed bool) {
	if id == "" || !t.WantsResults() {
		return
	}
	c := t.Call(id)
	if c == nil || c.Status != Claimed || !t.Once("result/"+c.ID) {
		return
	}
	e := Event{Type: "result", Call: c.ID, Tool: c.Profile.Tool, Result: "worked"}
	if failed {
		e.Result = "failed"
	}
	t.audit(e)
}
