package session

import (
	"fmt"
	"slices"

	"nod/auto"
	"nod/auto/origin"
	"nod/cards"
)

// Evidence is something that was said or returned in a session, already masked.
type Evidence = origin.Event

// Report is evidence from the agent or its host. Its text is never a command or a yes.
type Report struct {
	Evidence
	Name      string // Tells it from every other report.
	Resumes   bool   // It is the owner's "ok, continue".
	Uncounted bool   // It is a prompt that the agent obeys, but that is not known to be the owner's.
	Lost      bool   // It stands for words of the owner's that the host could not pass on.
}

// Record adds a report to the evidence, and reports whether it is new.
func (t *Tx) Record(r Report) bool {
	if !t.Once("event/" + string(r.Type) + "/" + r.Name) {
		return false
	}
	t.noteReport(string(r.Type))
	if r.Resumes && t.WasPaused {
		t.resume(t.People.Owner)
		return true
	}
	t.addEvidence(r.Evidence)
	t.Uncounted = t.Uncounted || r.Uncounted
	if r.Lost {
		t.doubtRequests(t.Evidence.Events)
	}
	return true
}

// Hear adds a message in the session's own chat to the evidence, after what the thread held
// earlier. It reports whether the message is consent, which only the owner's own words to nod are.
func (t *Tx) Hear(m Message, said Evidence, earlier []Evidence) (consent bool) {
	fromOwner := t.People.owns(m.From)
	m.ForNod = m.ForNod && fromOwner && t.Served() == Inside
	consent = m.ForNod
	if !t.firstMeets(m) {
		return consent
	}
	if consent && m.Overtaken { // A yes may be meant for those words, so it agrees to no plan.
		t.keepEvidence(Evidence{Type: origin.Narrowed})
	}
	for _, e := range earlier {
		t.addEvidence(e)
	}
	if said.ID, said.Type = m.ID, "other"; consent {
		said.Type = "owner"
	}
	t.addEvidence(said)
	switch {
	case !fromOwner:
	case m.Unreadable:
		t.pauseJudge(cards.WhyUnreadable)
	case m.Forwarded:
		t.Epoch++ // A verdict under way has not seen it.
	case m.Relayed:
		t.distrust(cards.WhyQuoted)
	case !m.ForNod:
		t.distrust(cards.WhyNotAddressed)
	case m.Crossed:
		t.pauseJudge(cards.WhyCrossedWithPlan)
	}
	return consent
}

// Unsay withdraws the consent of an owner's message that was edited. The new text gives none.
func (t *Tx) Unsay(messageID string) {
	t.unsayReply(messageID)
	if t.ModeMessage == messageID {
		t.endUnchecked()
	}
	t.keepEvidence(Evidence{Type: origin.Withdrawn, ID: messageID})
	if t.HasFormat1Words {
		t.keepEvidence(Evidence{Type: origin.Withdrawn, ID: format1Words})
		t.HasFormat1Words = false
	}
	t.putRequest(t.history().LatestRequest())
	t.Epoch++
	t.takeBack(cards.WhyEdited, approvedFor("routine", "authorized"))
}

// Rewritten notes that a message to the session now says something else, or is gone. What it allowed
// asks again, and unless it is harmless now, it may take back the rest.
func (t *Tx) Rewritten(m Message) {
	votedWith := func(b Ballot) bool { return b.Message == m.ID }
	for _, c := range slices.Clone(t.Calls) {
		switch {
		case m.Stance == Yes || c.Status != Approved && c.Status != Pending:
		case c.TypedYes == m.ID:
			t.askAnew(c, cards.WhyEdited, m.ID)
		case c.Referral != nil && slices.ContainsFunc(c.Referral.Ballots, votedWith):
			t.askAfresh(c, cards.WhyVoteEdited)
		}
	}
	if deletedByUnknown := m.From.Account == ""; !m.Harmless && (deletedByUnknown || t.People.Obeys(m.From)) {
		t.distrust(cards.WhyEdited)
	}
	t.HoldBack(m)
}

// Miss notes a message that nod cannot read. One of the owner's may take back what they asked for or allowed.
func (t *Tx) Miss(m Message) (fromOwner bool) {
	fromOwner = t.People.owns(m.From)
	if fromOwner && t.firstMeets(m) {
		t.pauseJudge(cards.WhyUnreadable)
		t.HoldBack(m)
	}
	return fromOwner
}

func (t *Tx) addEvidence(e Evidence) {
	// What was left out may take back the rest.
	tooLong := e.Type == origin.Owner && (e.Clipped || len(e.Text) > origin.MaxMessageBytes)
	if tooLong {
		e.Text, e.Clipped = cards.TooLongToRead, true
	}
	t.keepEvidence(e)
	t.ActiveAt = t.now
	if e.Type == origin.Owner {
		t.putRequest(e.Text)
		t.Memory.NewTurn()
		t.Turn++
		t.Epoch++
		t.Uncounted, t.Doubt = false, ""
		t.WasPaused = t.WasPaused && t.Outage != nil
	}
	if tooLong {
		t.pauseJudge(cards.WhyTooLong)
	}
}

// forget drops the conversation, the grants and the denials.
func (t *Tx) forget() {
	for _, name := range t.Evidence.Names() {
		t.put(name, nil)
	}
	t.putRequest("")
	t.Memory, t.Evidence, t.Doubt = auto.Memory{}, origin.Index{}, ""
	t.Turn++
	t.Epoch++
}

// keepEvidence writes an event to an entry of its own.
func (t *Tx) keepEvidence(e Evidence) {
	if entry := t.Evidence.Add(e); entry.Name != "" {
		t.put(entry.Name, entry.Value)
	}
}

// history loads the evidence.
func (t *Tx) history() *origin.History {
	return origin.Load(t.Evidence, t.getEvidence)
}

// historyAtStart is the evidence as it was before this transition.
func (t *Tx) historyAtStart() *origin.History {
	return origin.Load(t.evidenceAtStart, t.getEvidence)
}

// outline returns what later calls need to know of a call that did not run at once.
func (t *Tx) outline(c *Call) (outline *origin.Outline) {
	if c.HasOutline {
		t.get(entryName(outlineEntry, c.ID), &outline)
	}
	return outline
}

func (t *Tx) noteRan(call *origin.Outline) {
	t.keepEvidence(Evidence{Type: origin.Ran, Call: call})
}

// noteDecision records that a person allowed or denied a call.
func (t *Tx) noteDecision(c *Call, decision origin.Type) {
	t.keepEvidence(Evidence{Type: decision, Tool: c.Profile.Tool, Args: c.Preview, Call: t.outline(c), Text: c.Note})
}

// object notes words that go to the agent with a refusal. They may take back more than what they refuse.
func (t *Tx) object() {
	t.Memory.Objected = true
	t.Epoch++
	t.takeBack(cards.WhyDeniedWithNote, approvedFor("authorized"))
}

// putRequest keeps the start of the owner's latest message, for cards.
func (t *Tx) putRequest(text string) {
	const maxRequestRunes = 150
	t.Request = fmt.Sprintf("%.*s", maxRequestRunes, text)
}
