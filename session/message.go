package session

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/cards"
)

// Stance is what a message says about a card, taken as a whole.
type Stance int

// The stances.
const (
	Unclear Stance = iota
	Yes
	No
	Asking // It asks something, and so decides nothing.
)

// Message is something that a person wrote in a chat.
type Message struct {
	ID, Chat string
	From     Person
	At       time.Time // By the platform's clock.
	Text     string    // As it was written.
	Stance   Stance
	Note     string // What goes with a denial. Masked.
	Arg      string // What follows a command's word.

	// The post that it is about, if any.
	Post     string
	PostKind PostKind

	Resumes    bool // It is "ok, continue".
	HasFiles   bool
	Unreadable bool // It has no text that nod can read.
	Relayed    bool // Some of it is not the writer's own.
	Forwarded  bool // None of it is.
	Harmless   bool // It takes nothing back: a yes, a thank-you or a forward.
	ForNod     bool // It is the writer's own words, and for nobody else.
	Crossed    bool // It was written before the agent's latest words arrived.
	Overtaken  bool // The agent's latest words in the chat were for someone else.
}

// Answer is what nod says to a message.
type Answer struct {
	Lines []cards.Line
	// OnlyOnce is true for what a writer is told once in a chat, and only if they address nod.
	OnlyOnce bool
	// Repeat is true when the session had met the message before, and did nothing.
	Repeat bool
	// Clarify, if set, has the answer ask what a reply to a card meant.
	Clarify *Clarification
}

// Clarification offers to allow a card's calls, or to deny them with a reply as the note.
type Clarification struct {
	Post  string
	Note  int
	Calls int // How many still wait.
}

// Handler applies a message from someone who may decide, and returns what to say.
type Handler func(t *Tx, m Message) []cards.Line

// Handle applies a message once, if its writer may decide in the session.
func (t *Tx) Handle(m Message, apply Handler) Answer {
	if !t.People.Obeys(m.From) {
		return t.NotYours()
	}
	if !t.firstMeets(m) {
		return Answer{Repeat: true}
	}
	lines := apply(t, m)
	return Answer{Lines: lines, Clarify: t.clarify}
}

// NotYours tells a writer whose session this is.
func (t *Tx) NotYours() Answer {
	return Answer{Lines: cards.Reply(cards.NotYourThread, t.People.Owner), OnlyOnce: true}
}

func (t *Tx) firstMeets(m Message) bool {
	return t.Once("message/" + m.Chat + "/" + m.ID)
}

// OnReply handles a message that is about one card, question, notice or digest, and nothing else.
func OnReply(t *Tx, m Message) []cards.Line {
	switch {
	case m.PostKind.TakesInstruction():
		return OnTurnReply(t, m)
	case m.PostKind == QuestionPost:
		return t.replyToQuestion(m)
	case m.PostKind == WaitingPost && m.Stance == No:
		return t.cancelReferred(m)
	case m.PostKind == NoticePost && t.Paused():
		t.Unheeded(m)
		return cards.Reply(cards.StillPaused, t.Name())
	}
	return t.replyToCard(m)
}

// cancelReferred takes a requester's no to the line that says whom their call waits for.
func (t *Tx) cancelReferred(m Message) []cards.Line {
	for _, c := range t.Calls {
		if c.Referral != nil && c.Referral.Line == m.Post {
			c.By, c.Note = m.From.Shown, m.Note
			t.Cancel(c)
			return nil // The line's edit is the answer.
		}
	}
	t.Unheeded(m)
	return cards.Reply(cards.TakesNoReply)
}

func (t *Tx) replyToCard(m Message) []cards.Line {
	calls := t.Card(m.Post)
	if len(calls) == 0 {
		t.Unheeded(m)
		return cards.Reply(cards.TakesNoReply)
	}
	waiting := slices.DeleteFunc(slices.Clone(calls), func(c *Call) bool { return !c.pending() })
	if len(waiting) == 0 {
		return t.replyToEndedCard(m, calls)
	}
	t.holdBack(calls, m) // Part of a batch may be allowed.
	switch {
	case anyRestored(waiting):
		t.Unheeded(m)
		return cards.Reply(cards.RestoredCard)
	case m.Stance == Yes && waiting[0].MaybeAnswered:
		return cards.Reply(cards.StoreRestarted)
	case m.Stance == Asking:
		t.Unheeded(m) // "Can you leave the others?"
		return append(fates(calls), cards.Say(cards.StillWaiting))
	case m.Stance == Unclear:
		return t.askWhatWasMeant(m, waiting)
	}
	for _, c := range waiting {
		if m.Stance != Yes {
			t.deny(c, m.From.Shown, m.Note)
		} else if t.allow(c, m.From.Shown, Once) {
			c.TypedYes = m.ID
		}
	}
	return nil // The card's edit is the answer.
}

func (t *Tx) replyToEndedCard(m Message, calls []*Call) []cards.Line {
	var revoked []cards.Line
	if m.Stance == No && t.GaveGrant(m.Post) {
		revoked = OnRevoke(t, m) // The card's yes lives on in its grant.
	} else if m.Stance != Asking {
		revoked = t.DoubtGrant(m.Post, m)
	}
	if m.Note != "" || slices.ContainsFunc(calls, func(c *Call) bool { return c.Allowed }) {
		t.Unheeded(m) // A plain no to what was never allowed says nothing new.
	}
	if t.holdBack(calls, m) {
		return revoked // The new card says the rest.
	}
	return append([]cards.Line{slices.Concat(cards.Say(cards.ThatCardEnded), endings(calls))}, revoked...)
}

// holdBack asks again about those calls that are allowed and have not run, if a message may regret
// that. It reports whether there were any.
func (t *Tx) holdBack(calls []*Call, m Message) (held bool) {
	if m.Harmless || !t.People.Obeys(m.From) {
		return false
	}
	for _, c := range calls {
		if c.Status == Approved && c.Allowed && c.Referral == nil {
			t.endGrantOf(c)
			t.askAnew(c, cards.WhyRegretted, m.ID)
			held = true
		}
	}
	return held
}

// askWhatWasMeant keeps a reply that is neither yes nor no, in case it is meant as a denial's note.
func (t *Tx) askWhatWasMeant(m Message, waiting []*Call) []cards.Line {
	p := t.Post(m.Post)
	t.Unheeded(m)
	p.Notes++
	t.put(noteName(p.ID, p.Notes), m.Note)
	t.clarify = &Clarification{Post: p.ID, Note: p.Notes, Calls: len(waiting)}
	lines := cards.Reply(cards.NeitherYesNorNo, m.Note)
	for _, c := range waiting {
		lines = append(lines, cards.Say("%s %s", c.Profile.Tool, c.Preview))
	}
	return lines
}

func noteName(post string, number int) string {
	return entryName(noteEntry, post+"/"+strconv.Itoa(number))
}

func (t *Tx) replyToQuestion(m Message) []cards.Line {
	q := t.QuestionByRef(m.Post)
	refusal := cards.PickAnOption
	switch {
	case q == nil || q.Ended:
		refusal = cards.ThatQuestionEnded
	case q.Restored:
		refusal = cards.RestoredCard
	case t.answer(q, q.Named(m.Text), m.From.Shown), t.answerInWords(q, m):
		return nil
	}
	if q == nil || q.Named(m.Text) != q.Selected || q.Selected == 0 { // Or else it repeats the pick.
		t.Unheeded(m)
	}
	return cards.Reply(refusal)
}

// Named returns the number of the one option that a text names, by its number or its very words, or 0.
func (q *Question) Named(text string) (number int) {
	text = strings.TrimSpace(text)
	for i, option := range q.Options {
		if strings.EqualFold(text, strings.TrimSpace(option)) || text == strconv.Itoa(i+1) {
			if number != 0 {
				return 0
			}
			number = i + 1
		}
	}
	return number
}

// Continue handles "ok, continue". It returns nothing unless it has ended a pause.
func (t *Tx) Continue(m Message) cards.Line {
	if !t.People.Obeys(m.From) || !t.Paused() || !t.firstMeets(m) {
		return nil
	}
	t.resume(m.From.Shown)
	return cards.Say(cards.ResumedSession, t.Name())
}
