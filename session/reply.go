package session

import (
	"slices"
	"strconv"
	"time"

	"nod/auto/origin"
	"nod/cards"
)

const (
	// ListenFor is how long after a poll for replies the agent counts as listening.
	ListenFor = 45 * time.Second
	// confirmWithin is how long a reply waits to be collected, and then to be confirmed.
	confirmWithin = time.Minute
	maxReplies    = 8
	maxReplyBytes = 16 << 10
)

// Reply is the owner's answer to a notice, from when it is written until the host confirms it.
type Reply struct {
	// Cursor is a time, so that a cursor from before a restore confirms nothing that came after it.
	Cursor   int64     `json:"cursor"`
	Notice   string    `json:"notice"` // Its ref.
	Message  string    `json:"message"`
	Text     string    `json:"text"` // Masked.
	By       string    `json:"by"`
	Deadline time.Time `json:"deadline"`

	Collected bool `json:"collected,omitempty"` // From then on it is an owner's message.
	Crossed   bool `json:"crossed,omitempty"`   // It was meant for an earlier notice.
	Resumes   bool `json:"resumes,omitempty"`   // It is "ok, continue".
}

// ID names the reply for the host.
func (r *Reply) ID() string {
	return strconv.FormatInt(r.Cursor, 10)
}

// Listening reports whether the host has lately asked for replies.
func (t *Tx) Listening() bool {
	return !t.ListenUntil.IsZero()
}

func (t *Tx) stopListening() {
	if t.Listening() && t.Notice != nil {
		t.Post(t.Notice.Ref).revise()
	}
	t.ListenUntil = time.Time{}
}

// OnTurnReply keeps a reply to a notice for the host to collect.
func OnTurnReply(t *Tx, m Message) []cards.Line {
	if !t.People.owns(m.From) {
		return cards.Reply(cards.ReplyNotOwners, t.People.Owner)
	}
	if refusal := t.refuseReply(m); refusal != nil {
		t.distrust(cards.WhyReplyLost)
		return refusal
	}
	t.ReplyCursor = max(t.ReplyCursor+1, t.now.UnixMilli())
	r := &Reply{
		Cursor: t.ReplyCursor, Notice: t.Notice.Ref, Message: m.ID, Text: t.Settings.Mask(m.Text), By: m.From.Shown,
		Deadline: t.now.Add(confirmWithin), Crossed: m.Post != t.Notice.Ref, Resumes: m.Resumes,
	}
	t.Replies, t.ActiveAt = append(t.Replies, r), t.now
	if !m.Resumes {
		t.pauseJudge(cards.WhyReplyWaits)
	}
	switch {
	case !t.Listening():
		return cards.Reply(cards.ReplyUnheard, t.Name())
	case r.Text != m.Text:
		return cards.Reply(cards.ReplyMasked)
	}
	return nil // The notice's edit is the answer.
}

func (t *Tx) refuseReply(m Message) []cards.Line {
	switch {
	case t.Notice == nil || !t.Notice.DueAt.IsZero():
		return cards.Reply(cards.ReplyTooLate, t.Name())
	case m.HasFiles:
		return cards.Reply(cards.ReplyHasFiles)
	case len(m.Text) > maxReplyBytes:
		return cards.Reply(cards.ReplyTooLong)
	case len(t.Replies) >= maxReplies:
		return cards.Reply(cards.ReplyMustWait, t.Name())
	}
	return nil
}

// Confirm notes that the agent has got the replies up to a cursor.
func (t *Tx) Confirm(cursor int64) {
	for _, r := range slices.Clone(t.Replies) {
		if !r.Collected || r.Cursor > cursor {
			continue
		}
		t.dropReply(r)
		if t.Notice != nil && t.Notice.Ref == r.Notice {
			t.Notice.RepliedBy = r.By
			t.Post(r.Notice).revise()
		}
	}
}

// Collect returns the replies that the host has not confirmed, and notes that it listens. Each becomes an
// owner's message the first time, and said makes that of its text.
func (t *Tx) Collect(said func(text string) Evidence) []*Reply {
	if !t.Listening() && t.Notice != nil {
		t.Post(t.Notice.Ref).revise()
	}
	if t.ListenUntil.Before(t.now.Add(ListenFor)) { // Set a third late, so that most polls change nothing.
		t.ListenUntil = t.now.Add(ListenFor + ListenFor/3)
	}
	for _, r := range t.Replies {
		if !r.Collected {
			t.collect(r, said(r.Text))
		}
	}
	return slices.Clone(t.Replies)
}

// collect takes the reply for an answer to what the notice showed, and to nothing else that the agent said.
func (t *Tx) collect(r *Reply, said Evidence) {
	r.Collected, r.Deadline = true, t.now.Add(confirmWithin)
	t.audit(Event{Type: "reply", Call: r.ID(), By: r.By})
	if r.Resumes && t.WasPaused { // It is about the pause, and no consent.
		t.resume(r.By)
		return
	}
	shown := ""
	if t.Notice.Seen && !t.Notice.Outdated && !r.Crossed {
		shown = t.Text(r.Notice)
	}
	t.keepEvidence(Evidence{Type: origin.Narrowed, Text: shown})
	t.Notice.Outdated = true // A second reply answers no plan.
	said.ID, said.Type = r.Message, "owner"
	t.addEvidence(said)
}

func (t *Tx) dropReply(r *Reply) {
	t.Replies = slices.DeleteFunc(t.Replies, func(other *Reply) bool { return other == r })
}

// loseReply tells the owner in a new message, since an edit makes no sound.
func (t *Tx) loseReply(r *Reply) {
	const quotedUnits = 200
	t.dropReply(r)
	lost := Reply{Text: cards.Clip(r.Text, quotedUnits).Head, Collected: r.Collected}
	t.addPost(&Post{ID: r.ID(), Kind: LostPost, Lost: &lost})
	t.audit(Event{Type: "reply", Call: r.ID(), By: r.By, Status: Refused, Reason: reasonUndeliverable})
	t.distrust(cards.WhyReplyLost)
}

func (t *Tx) loseUncollected() {
	for _, r := range slices.Clone(t.Replies) {
		if !r.Collected {
			t.loseReply(r)
		}
	}
}

// unsayReply gives up a reply that was edited before the agent got it.
func (t *Tx) unsayReply(messageID string) {
	for _, r := range slices.Clone(t.Replies) {
		if r.Message == messageID && !r.Collected {
			t.loseReply(r)
		}
	}
}

// Nobody can poll while nod is down, so that time does not count.
func (t *Tx) expireReplies() {
	if t.Listening() && t.passed(t.ListenUntil) {
		t.ListenUntil = t.given.UpSince.Add(ListenFor).UTC()
		if t.passed(t.ListenUntil) {
			t.stopListening()
		}
	}
	for _, r := range slices.Clone(t.Replies) {
		if t.passed(r.Deadline) {
			if r.Deadline = t.given.UpSince.Add(confirmWithin).UTC(); t.passed(r.Deadline) {
				t.loseReply(r)
			}
		}
	}
}
