package session

import (
	"time"

	"nod/cards"
)

// The entries of notices.
const (
	noticeEntry = "notice" // By ref: a notice that has ended. By id: its ref.
	textEntry   = "text"   // By the ref of a notice or a plan: its masked text.
)

// Notice tells the owner that the agent has finished, or waits. A session has at most one that is live.
type Notice struct {
	Ref   string `json:"ref"` // Random, like a call's.
	Stuck bool   `json:"stuck,omitempty"`

	DueAt    time.Time `json:"due_at,omitzero"` // Zero once it has been posted.
	Deadline time.Time `json:"deadline"`

	Seen      bool   `json:"seen,omitempty"`     // The owner has been shown all of its text.
	Outdated  bool   `json:"outdated,omitempty"` // The agent has said more since.
	RepliedBy string `json:"replied_by,omitempty"`
	Ended     bool   `json:"ended,omitempty"`
}

// Notify makes a notice the session's live one, unless the session has had its id. It is posted
// once the owner has not typed at the agent's keyboard for quiet.
func (t *Tx) Notify(id string, n Notice, text string, quiet time.Duration) {
	if t.get(entryName(noticeEntry, "id/"+id), new(string)) {
		return
	}
	t.endNotice()
	t.put(entryName(noticeEntry, "id/"+id), n.Ref)
	t.put(entryName(textEntry, n.Ref), text)
	n.DueAt, n.Deadline = t.TypedAt.Add(quiet), t.now.Add(quiet+t.Settings.CardTTL)
	t.Notice, t.ActiveAt = &n, t.now
	if quiet == 0 || t.passed(n.DueAt) {
		t.postNotice()
	}
}

func (t *Tx) postNotice() {
	t.Notice.DueAt = time.Time{}
	t.addPost(&Post{ID: t.Notice.Ref, Kind: TurnPost})
	t.audit(Event{Type: "notice"})
}

// NoticeByID returns the notice with this id, live or ended, or nil.
func (t *Tx) NoticeByID(id string) *Notice {
	var ref string
	if !t.get(entryName(noticeEntry, "id/"+id), &ref) {
		return nil
	}
	return t.NoticeByRef(ref)
}

// NoticeByRef is NoticeByID for the ref on a button.
func (t *Tx) NoticeByRef(ref string) *Notice {
	if t.Notice != nil && t.Notice.Ref == ref {
		return t.Notice
	}
	var ended Notice
	if t.get(entryName(noticeEntry, "ref/"+ref), &ended) {
		return &ended
	}
	return nil
}

// Text returns what the notice or the plan with this ref says.
func (t *Tx) Text(ref string) (text string) {
	t.get(entryName(textEntry, ref), &text)
	return text
}

// WithdrawNotice says that nobody waits for replies to a notice any more.
func (t *Tx) WithdrawNotice(n *Notice) {
	if n == t.Notice {
		t.endNotice()
	}
	// The poller of a notice may outlive it for a moment, and a notice that the agent is stuck has none of its own.
	if t.Notice == nil || t.Notice.Stuck {
		t.stopListening()
	}
}

// endNotice also gives up the replies that were never collected: they answered something that is past.
func (t *Tx) endNotice() {
	n := t.Notice
	if n == nil {
		return
	}
	t.Notice, n.Ended = nil, true
	t.put(entryName(noticeEntry, "ref/"+n.Ref), n)
	t.Post(n.Ref).revise()
	t.loseUncollected()
}

// noteReport follows what the host says has happened at the keyboard.
func (t *Tx) noteReport(kind string) {
	switch {
	case kind == "owner" || kind == "answer":
		t.TypedAt = t.now
		t.endNotice()
	case kind == "agent" && t.Notice != nil:
		t.Notice.Outdated = true
	}
}

func (t *Tx) expireNotice() {
	t.expireReplies()
	switch n := t.Notice; {
	case n == nil:
	case t.passed(n.Deadline):
		t.endNotice()
	case !n.DueAt.IsZero() && t.passed(n.DueAt):
		t.postNotice()
	}
}

func (t *Tx) noticeDeadlines() (deadlines []time.Time) {
	if n := t.Notice; n != nil {
		deadlines = append(deadlines, n.DueAt, n.Deadline, t.ListenUntil)
	}
	for _, r := range t.Replies {
		deadlines = append(deadlines, r.Deadline)
	}
	return deadlines
}

func (t *Tx) dismiss(v Vote) Voted {
	n := t.NoticeByRef(v.Ref)
	if n == nil {
		return Voted{Answer: cards.UnknownButton}
	}
	voted := Voted{Answer: cards.NoticeDismissed}
	if !n.Ended {
		t.endNotice()
	} else if v.Message != "" {
		voted.Stale = &Post{ID: n.Ref, Kind: TurnPost}
	}
	return voted
}

// seeText handles "See all" on a notice or a plan.
func (t *Tx) seeText(v Vote) Voted {
	text := t.Text(v.Ref)
	if v.Chat == "" || v.Number < 0 || v.Number >= cards.Portions(text) {
		return Voted{Answer: cards.UnknownButton}
	}
	if v.Number == cards.Portions(text)-1 && t.People.owns(v.By) {
		if t.Notice != nil && t.Notice.Ref == v.Ref {
			t.Notice.Seen = true
		}
		for _, q := range t.Questions {
			q.Seen = q.Seen || q.Ref == v.Ref
		}
	}
	return Voted{Answer: cards.WholeTextFollows, Text: text}
}
