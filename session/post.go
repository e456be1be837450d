package session

import (
	"maps"
	"slices"
	"time"
)

// maxPosts bounds the record while a platform is down. Past it, the oldest edits of ended
// posts are given up; a click on such a post still mends it.
const maxPosts = 2 * maxLiveCalls

// PostKind says what a post shows.
type PostKind string

// The kinds of post.
const (
	CardPost     PostKind = "card"
	QuestionPost PostKind = "question"
	NoticePost   PostKind = "notice"
	DigestPost   PostKind = "digest"
	VotePost     PostKind = "vote"    // A card for approvers.
	WaitingPost  PostKind = "waiting" // Tells the requester whom a call waits for.
	TurnPost     PostKind = "turn"    // A Notice.
	LostPost     PostKind = "lost"    // Word that a Reply, or a no on a card, did not reach the agent.
)

// TakesInstruction reports whether a reply to a post of this kind is for the agent.
func (k PostKind) TakesInstruction() bool {
	return k == TurnPost || k == LostPost
}

// Threads reports whether a post of this kind stays together with its session's others.
func (k PostKind) Threads() bool {
	return k != VotePost
}

// Asks reports whether a bare yes or no could be meant for a post of this kind.
func (k PostKind) Asks() bool {
	return k == CardPost || k == QuestionPost
}

// Post is a message that the session owes, or keeps up to date, in one or more chats. It is
// committed before it is sent, and rendered from the state at the time of sending.
type Post struct {
	ID      string           `json:"id"` // For a card, its first call's ref; for a question, its ref.
	Kind    PostKind         `json:"kind"`
	Version int              `json:"version"` // Grows whenever what it shows changes.
	Copies  map[string]*Copy `json:"copies"`  // By chat.

	Calls    []string `json:"calls,omitempty"`     // By id.
	StandIns []string `json:"stand_ins,omitempty"` // Those of its chats that are delegates'.
	// GatherUntil is set while other calls may still join a card. It is not sent before it is sealed.
	GatherUntil time.Time `json:"gather_until,omitzero"`

	Notes int `json:"notes,omitempty"` // Counts the replies to a card that were neither yes nor no.

	Cause  string  `json:"cause,omitempty"`
	Digest *Digest `json:"digest,omitempty"`
	Lost   *Reply  `json:"lost,omitempty"`
}

// Copy is a post in one chat.
type Copy struct {
	Message string `json:"message,omitempty"` // Empty when the chat does not have it.
	Version int    `json:"version,omitempty"` // The last that was sent, or given up on.

	// A lease, which only saves a second process from sending the same.
	Sender string    `json:"sender,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// Post returns the post with this id, or nil once it has ended and been sent.
func (s *Session) Post(id string) *Post {
	if i := slices.IndexFunc(s.Posts, func(p *Post) bool { return p.ID == id }); i >= 0 {
		return s.Posts[i]
	}
	return nil
}

// Open reports whether a post can still be answered.
func (t *Tx) Open(p *Post) bool {
	if p.Kind == CardPost || p.Kind == VotePost {
		return slices.ContainsFunc(t.Calls, func(c *Call) bool { return c.Card == p.ID && c.Status == Pending })
	}
	return !t.final(p)
}

// final reports whether a post will never change again.
func (t *Tx) final(p *Post) bool {
	switch p.Kind {
	case WaitingPost:
		return !slices.ContainsFunc(t.Calls, func(c *Call) bool { return c.Referral != nil && c.Referral.Line == p.ID })
	case CardPost, VotePost:
		return !slices.ContainsFunc(t.Calls, func(c *Call) bool { return c.Card == p.ID })
	case QuestionPost:
		return !slices.ContainsFunc(t.Questions, func(q *Question) bool { return q.Ref == p.ID })
	case TurnPost:
		return t.Notice == nil || t.Notice.Ref != p.ID
	case LostPost:
		return p.sent()
	case NoticePost:
		return t.Outage == nil || t.Outage.Notice != p.ID
	default:
		return p.Digest.Closed
	}
}

// UnsentChats lists the chats that lack the latest version of some post.
func (t *Tx) UnsentChats() []string {
	chats := map[string]bool{}
	for _, p := range t.Posts {
		for chat := range p.Copies {
			if p.owes(chat) {
				chats[chat] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(chats))
}

// NextUnsent returns the oldest post to send or edit in chat, or nil. One that ended before the
// chat ever had it is passed over for good. While another sender has one, there is none.
func (t *Tx) NextUnsent(chat, sender string) *Post {
	for _, p := range t.Posts {
		if !p.owes(chat) {
			continue
		}
		if c := p.Copies[chat]; c.Sender != sender && !t.passed(c.Until) {
			return nil
		}
		if p.Copies[chat].Message != "" || t.Open(p) {
			return p
		}
		p.Copies[chat].Version = p.Version
	}
	return nil
}

// Lease leaves a post in one chat to one sender, until Sent or for at least this long.
func (t *Tx) Lease(p *Post, chat, sender string, hold time.Duration) {
	const spare = 500 * time.Millisecond // To lease again so soon needs no commit.
	if c := p.Copies[chat]; c.Sender != sender || c.Until.Before(t.now.Add(hold)) {
		c.Sender, c.Until = sender, t.now.Add(hold+spare)
	}
}

// Sent notes that sender made a message in chat show this version of a post. It reports false if
// the session will not edit that message: the post has ended, or the chat has it in another.
func (t *Tx) Sent(id, chat, sender string, sent Copy) bool {
	p := t.Post(id)
	if p == nil || p.Copies[chat] == nil {
		return false
	}
	c := p.Copies[chat]
	leased := c.Sender == sender
	if leased {
		c.Sender, c.Until = "", time.Time{}
	}
	switch {
	case c.Message != "" && c.Message != sent.Message:
		return false
	case leased:
		*c = sent
	case c.Message != sent.Message || c.Version != sent.Version:
		// A sender that lost its lease may have written over a later version.
		c.Message = sent.Message
		p.revise()
	}
	return true
}

// Move gives the open posts of one chat to another, and forgets the first.
func (t *Tx) Move(from, to string) {
	for _, p := range t.Posts {
		if p.Copies[from] != nil && p.Copies[to] == nil && t.Open(p) {
			p.Copies[to] = &Copy{}
		}
		delete(p.Copies, from)
	}
}

// Undeliverable notes that chat will never take this version of a post. A pending call whose
// card no chat can take is refused. A live card that only cannot be edited is posted anew.
func (t *Tx) Undeliverable(id, chat string, version int, fault string) {
	p := t.Post(id)
	if p == nil || p.Copies[chat] == nil {
		return
	}
	if p.Kind.Asks() && t.Open(p) && p.Copies[chat].Message != "" {
		*p.Copies[chat] = Copy{}
		return
	}
	if *p.Copies[chat] = (Copy{Version: version}); !t.Open(p) || p.seen() || !p.sent() {
		return
	}
	for _, c := range t.callsIn(Pending) {
		if c.Card == id {
			c.Fault = fault
			t.refuse(c, reasonUndeliverable)
		}
	}
	if p.Kind == QuestionPost {
		t.endQuestion(t.QuestionByRef(id))
	}
}

// Repost forgets that chat has the session's open posts, so that they are sent again.
func (t *Tx) Repost(chat string) {
	for _, p := range t.Posts {
		if t.Open(p) && p.Copies[chat] != nil {
			*p.Copies[chat] = Copy{}
		}
	}
}

func (t *Tx) addPost(p *Post) *Post {
	p.Version, p.Copies = 1, map[string]*Copy{}
	for _, chat := range t.People.Chats {
		p.Copies[chat] = &Copy{}
	}
	t.Posts = append(t.Posts, p)
	return p
}

func (t *Tx) dropSentPosts() {
	t.Posts = slices.DeleteFunc(t.Posts, func(p *Post) bool { return t.final(p) && p.sent() })
	excess := len(t.Posts) - maxPosts
	t.Posts = slices.DeleteFunc(t.Posts, func(p *Post) bool {
		if excess <= 0 || !t.final(p) {
			return false
		}
		excess--
		return true
	})
}

// revise notes that what the post shows has changed. A call with no card has a nil post.
func (p *Post) revise() {
	if p != nil {
		p.Version++
	}
}

func (p *Post) owes(chat string) bool {
	c := p.Copies[chat]
	return c != nil && c.Version < p.Version
}

func (p *Post) sent() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(p.Copies)), p.owes)
}

// seen reports whether any chat has the post.
func (p *Post) seen() bool {
	posted := func(c *Copy) bool { return c.Message != "" }
	return p != nil && slices.ContainsFunc(slices.Collect(maps.Values(p.Copies)), posted)
}
