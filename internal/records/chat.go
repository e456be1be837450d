package records

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"nod/session"
)

const (
	maxOpenPosts = 512
	maxFollowed  = 4
)

// Chat is what nod remembers of a chat, to tell what a typed reply is about. It is a hint: only
// a session's commit decides.
type Chat struct {
	Open   []PostRef `json:"open,omitempty"`
	Latest *PostRef  `json:"latest,omitempty"` // nod's latest message there, if that is a post.
	// WrittenAfter is the id of the latest post that someone's message has followed.
	WrittenAfter string `json:"written_after,omitempty"`
	// Unremarked is the latest post, while only commands, yeses, thank-yous and nod's answers have followed it.
	Unremarked  *PostRef `json:"unremarked,omitempty"`
	LastSession string   `json:"last_session,omitempty"` // The key of the session that last posted.
	// AgentAt is when the agent's latest words arrived, by the platform's clock.
	AgentAt time.Time `json:"agent_at,omitzero"`
	Own     string    `json:"own,omitempty"`  // The key of the chat's own session.
	Said    uint64    `json:"said,omitempty"` // Counts the messages of a shared thread.
	// ReadTo is the end of the latest gap whose messages have been read.
	ReadTo time.Time `json:"read_to,omitzero"`

	// Followed are the latest cards that have been the last word, for a message that nod reads late.
	Followed []followedCard `json:"followed,omitempty"`

	Sending map[string]sending `json:"sending,omitempty"` // By replica.
	UsedAt  time.Time          `json:"used_at,omitzero"`  // Roughly, for retention.
}

// followedCard is a card, and when nod learnt of the next message.
type followedCard struct {
	Session string    `json:"session"`
	Post    string    `json:"post"`
	From    time.Time `json:"from"`
	Until   time.Time `json:"until"`
}

// sending is a replica's message on its way to a chat.
type sending struct {
	Until time.Time `json:"until"`
	// Crossed is true once another replica has sent at the same time. Nobody knows which message
	// came last, so neither is the chat's latest.
	Crossed bool `json:"crossed,omitempty"`
}

// PostRef ties a message to the post that it shows.
type PostRef struct {
	Session string           `json:"session"`
	Post    string           `json:"post"`
	Kind    session.PostKind `json:"kind"`
	Message string           `json:"message"`
	Under   string           `json:"under,omitempty"` // The message that it was sent as a reply to.
	At      time.Time        `json:"at"`              // By the platform's clock.
}

// SamePost reports whether two messages show one post.
func (r PostRef) SamePost(other PostRef) bool {
	return r.Session == other.Session && r.Post == other.Post
}

// LastWord returns nod's latest post if nobody has written since, and else nil.
func (c Chat) LastWord() *PostRef {
	if c.Latest == nil || c.Latest.Message == c.WrittenAfter {
		return nil
	}
	return c.Latest
}

// LastWordAt returns the post that was the last word at some time, as far as nod has heard, or nil.
func (c Chat) LastWordAt(at time.Time) *PostRef {
	if last := c.LastWord(); last != nil && !at.Before(last.At) {
		return last
	}
	for _, card := range slices.Backward(c.Followed) {
		if !at.Before(card.From) && at.Before(card.Until) {
			return &PostRef{Session: card.Session, Post: card.Post, At: card.From}
		}
	}
	return nil
}

// noteFollowed is given the last word from before an edit.
func (c *Chat) noteFollowed(last *PostRef) {
	if now := c.LastWord(); last == nil || last.Kind != session.CardPost || now != nil && now.Message == last.Message {
		return
	}
	card := followedCard{Session: last.Session, Post: last.Post, From: last.At, Until: time.Now().UTC()}
	c.Followed = append(c.Followed[max(0, len(c.Followed)+1-maxFollowed):], card)
}

// Sessions lists the keys of the sessions that have an open post here: of one of these kinds, or of any.
func (c Chat) Sessions(kinds ...session.PostKind) []string {
	var keys []string
	for _, ref := range c.Open {
		if (len(kinds) == 0 || slices.Contains(kinds, ref.Kind)) && !slices.Contains(keys, ref.Session) {
			keys = append(keys, ref.Session)
		}
	}
	return keys
}

func chatKey(id string) string {
	return chatPrefix + session.HashID(id)
}

// PostEntry names the entry of a chat that holds a message's PostRef.
func PostEntry(message string) string {
	return "post/" + session.HashID(message)
}

// InChat keeps sending and reading in one chat apart, so that a quick reply finds its card on record.
func (db *DB) InChat(ctx context.Context, id string, job func() error) error {
	return db.locks.with(ctx, "talk/"+id, job)
}

// LoadChat reads a chat's record, and those of the named entries that exist.
func (db *DB) LoadChat(ctx context.Context, id string, entries ...string) (Chat, map[string][]byte, error) {
	c, stored, err := loadWith[Chat](ctx, db.Store, chatKey(id), entries...)
	return c, stored.Entries, err
}

// ChangeChat edits a chat's record, and writes entries beside it.
func (db *DB) ChangeChat(ctx context.Context, id string, entries map[string][]byte, edit func(*Chat)) error {
	_, err := changeWith(ctx, db, chatKey(id), entries, func(c *Chat) {
		c.ReadTo = cmp.Or(c.ReadTo, c.UsedAt, time.Now().UTC())
		last := c.LastWord()
		edit(c)
		c.noteFollowed(last)
		if time.Since(c.UsedAt) >= db.RetentionGrain() {
			c.UsedAt = time.Now().UTC()
		}
	})
	return err
}

// BeginSend notes that a message is on its way to the chat. If nod dies after sending it, a bare
// "yes" to it must not reach the card before it.
func (db *DB) BeginSend(ctx context.Context, id string, takesAtMost time.Duration) error {
	return db.ChangeChat(ctx, id, nil, func(c *Chat) {
		c.Latest = nil
		if !db.Replicated {
			return
		}
		maps.DeleteFunc(c.Sending, func(_ string, s sending) bool { return time.Now().After(s.Until) })
		c.crossOthers(db.Process)
		all := map[string]sending{db.Process: {Until: time.Now().Add(takesAtMost).UTC(), Crossed: len(c.Sending) > 0}}
		maps.Copy(all, c.Sending)
		c.Sending = all
	})
}

// crossOthers forgets what one replica is sending, and marks what the others are.
func (c *Chat) crossOthers(process string) {
	delete(c.Sending, process)
	for other, s := range c.Sending {
		c.Sending[other] = sending{Until: s.Until, Crossed: true}
	}
}

// EndSend notes that the message has arrived. ref is nil for one that shows no post, and thread
// for one that stands alone.
func (db *DB) EndSend(ctx context.Context, id string, ref *PostRef, thread *Thread) (err error) {
	var entries map[string][]byte
	if ref != nil {
		if entries, err = postEntries(*ref, thread); err != nil {
			return err
		}
	}
	return db.ChangeChat(ctx, id, entries, func(c *Chat) {
		mine, known := c.Sending[db.Process]
		c.crossOthers(db.Process)
		if ref == nil {
			c.Latest = nil
			return
		}
		c.Open = append(slices.DeleteFunc(c.Open, ref.SamePost), *ref)
		c.Open = c.Open[max(0, len(c.Open)-maxOpenPosts):]
		if ref.Kind != session.VotePost { // Its session is not the approvers' to command.
			c.LastSession, c.Unremarked = ref.Session, ref
		}
		switch {
		case !db.Replicated || (known && !mine.Crossed):
			c.Latest = ref
		case c.Latest != nil && c.Latest.Message != ref.Message:
			c.Latest = nil
		}
	})
}

// ClosePost notes that a post can no longer be answered in the chat.
func (db *DB) ClosePost(ctx context.Context, id string, ref PostRef) error {
	return db.ChangeChat(ctx, id, nil, func(c *Chat) { c.Open = slices.DeleteFunc(c.Open, ref.SamePost) })
}
