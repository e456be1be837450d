package session

import "nod/cards"

// distrust is pauseJudge, and even after the owner's next message what they asked for so far runs only
// if they ask for it again.
func (t *Tx) distrust(why string) {
	t.Evidence.Doubt()
	t.pauseJudge(why)
}

// pauseJudge stops the judge from running calls until the owner's next message, and takes back
// what it has approved. why is the sentence for their cards.
func (t *Tx) pauseJudge(why string) {
	t.Doubt, t.DoubtUntil = why, ""
	t.Epoch++
	t.takeBack(why, approvedFor("routine", "authorized"))
}

// doubtRequests is for words of the owner's that nod will never get, and that may have taken back what they asked
// for up to an event. What the judge has approved on their word asks again.
func (t *Tx) doubtRequests(lastEvent int) {
	t.Evidence.DoubtUpTo(lastEvent)
	t.Epoch++
	t.takeBack(cards.WhyMaybeTakenBack, approvedFor("authorized"))
}

// Unheeded notes words about the session that decided nothing, and that neither the agent nor the
// judge will get. Unless they are harmless, they may take back what was asked for.
func (t *Tx) Unheeded(m Message) {
	p := t.Post(m.Post)
	switch {
	case !t.People.Obeys(m.From) || m.Harmless:
	case p == nil || !p.Kind.Asks() || !t.Open(p):
		t.distrust(cards.WhyUnheeded)
	default:
		if m.Stance != No || m.Note != "" { // A plain no is about that post alone.
			t.Evidence.Doubt()
		}
		if t.Doubt == "" {
			t.pauseJudge(cards.WhyUnclearReply)
			t.DoubtUntil = p.ID
		}
	}
}

// Overhear notes words that reached no agent, and that may be about any call. A plain no that names no post is
// taken to be about one that waits in its chat, so answering that clears it up.
func (t *Tx) Overhear(m Message) {
	for _, p := range t.Posts {
		if p.Kind.Asks() && t.Open(p) && p.Copies[m.Chat] != nil && m.Post == "" && m.Stance == No && m.Note == "" {
			m.Post = p.ID
		}
	}
	t.Unheeded(m)
	t.HoldBack(m)
}

// OverhearStop is Overhear for a stop that addresses another session.
func (t *Tx) OverhearStop(m Message) {
	t.Overhear(m)
	if t.People.Obeys(m.From) {
		t.Memory.SuspendWork()
	}
}

// HoldBack asks again about the allowed calls that have not run, if a message may regret them.
func (t *Tx) HoldBack(m Message) {
	t.holdBack(t.callsIn(Approved), m)
}

// takesRequestsInChat reports whether the owner tells this session's agent what to do in a chat.
func (t *Tx) takesRequestsInChat() bool {
	return t.Chat != "" || t.ReplyCursor != 0
}

// clearUp ends the doubt that an unclear reply to a card or question raised, once that is answered.
func (t *Tx) clearUp(post string) {
	if t.DoubtUntil == post {
		t.Doubt, t.DoubtUntil = "", ""
	}
}
