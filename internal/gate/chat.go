package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"nod/session"
)

const (
	maxOpenPosts   = 512
	maxWaitForSend = time.Second
)

// chat is what nod remembers of a chat, to tell what a typed reply is about. It is a hint: only
// a session's commit decides.
type chat struct {
	Open        []postRef `json:"open,omitempty"`
	Latest      *postRef  `json:"latest,omitempty"`       // nod's latest message there, if that is a post.
	LastSession string    `json:"last_session,omitempty"` // The key of the session that last posted.
	// AgentAt is when the agent's latest words arrived, by the platform's clock.
	AgentAt time.Time `json:"agent_at,omitzero"`
	Own     string    `json:"own,omitempty"` // The key of the chat's own session.

	Sending map[string]send `json:"sending,omitempty"` // By replica.
	UsedAt  time.Time       `json:"used_at,omitzero"`  // Roughly, for retention.
}

// send is a replica's message on its way to a chat.
type send struct {
	Until time.Time `json:"until"`
	// Crossed is true once another replica has sent at the same time. Nobody knows which message
	// came last, so neither is the chat's latest.
	Crossed bool `json:"crossed,omitempty"`
}

var postKinds = []session.PostKind{session.CardPost, session.QuestionPost, session.NoticePost, session.DigestPost}

// postRef ties a message to the post that it shows.
type postRef struct {
	Session string           `json:"session"`
	Post    string           `json:"post"`
	Kind    session.PostKind `json:"kind"`
	Message string           `json:"message"`
	At      time.Time        `json:"at"` // By the platform's clock.
}

func (r postRef) samePost(other postRef) bool {
	return r.Session == other.Session && r.Post == other.Post
}

func chatKey(id string) string {
	return chatPrefix + digest(id)
}

// The entries of a chat.
func postEntry(message string) string { return "post/" + digest(message) }
func seenEntry(message string) string { return "seen/" + digest(message) }
func toldEntry(account string) string { return "told/" + digest(account) }

// inChat keeps sending and reading in one chat apart, so that a quick reply finds its card on record.
func (g *Gate) inChat(ctx context.Context, id string, work func() error) error {
	return g.locks.with(ctx, "talk/"+id, work)
}

// hearing is inChat for reading. It does not wait long for a send that hangs, which would hold up
// the surface's other chats. That is safe: while nod sends, the chat has no latest post.
func (g *Gate) hearing(ctx context.Context, id string, work func() error) error {
	patience, cancel := context.WithTimeout(ctx, maxWaitForSend)
	defer cancel()
	worked := false
	err := g.inChat(patience, id, func() error { worked = true; return work() })
	if !worked && ctx.Err() == nil {
		return work()
	}
	return err
}

func (g *Gate) changeChat(ctx context.Context, id string, entries map[string][]byte, edit func(*chat)) (chat, error) {
	return changeWith(ctx, g, chatKey(id), entries, func(c *chat) {
		if edit(c); time.Since(c.UsedAt) >= g.retentionGrain() {
			c.UsedAt = time.Now().UTC()
		}
	})
}

// beginSend notes that a message is on its way to the chat. If nod dies after sending it, a bare
// "yes" to it must not reach the card before it.
func (g *Gate) beginSend(ctx context.Context, id string) error {
	_, err := g.changeChat(ctx, id, nil, func(c *chat) {
		if c.Latest = nil; !g.cfg.Replicated {
			return
		}
		maps.DeleteFunc(c.Sending, func(_ string, s send) bool { return time.Now().After(s.Until) })
		delete(c.Sending, g.id)
		mine := send{Until: time.Now().Add(sendLease).UTC(), Crossed: len(c.Sending) > 0}
		sending := map[string]send{g.id: mine}
		for sender, s := range c.Sending {
			sending[sender] = send{s.Until, true}
		}
		c.Sending = sending
	})
	return err
}

// endSend notes that the message has arrived. ref is nil for one that shows no post.
func (g *Gate) endSend(ctx context.Context, id string, ref *postRef) error {
	entries := map[string][]byte{}
	if ref != nil {
		entry, err := json.Marshal(ref)
		if err != nil {
			return fmt.Errorf("encode a chat's post: %w", err)
		}
		entries[postEntry(ref.Message)] = entry
	}
	_, err := g.changeChat(ctx, id, entries, func(c *chat) {
		mine, known := c.Sending[g.id]
		delete(c.Sending, g.id)
		for sender, s := range c.Sending {
			c.Sending[sender] = send{s.Until, true}
		}
		if ref == nil {
			c.Latest = nil
			return
		}
		c.Open = append(slices.DeleteFunc(c.Open, ref.samePost), *ref)
		c.Open, c.LastSession = c.Open[max(0, len(c.Open)-maxOpenPosts):], ref.Session
		switch {
		case !g.cfg.Replicated || (known && !mine.Crossed):
			c.Latest = ref
		case c.Latest != nil && c.Latest.Message != ref.Message:
			c.Latest = nil
		}
	})
	return err
}

func (g *Gate) closeInChat(ctx context.Context, id string, ref postRef) error {
	_, err := g.changeChat(ctx, id, nil, func(c *chat) { c.Open = slices.DeleteFunc(c.Open, ref.samePost) })
	return err
}

// sessionsWith lists the keys of the sessions that have an open post of one of these kinds here.
func (c chat) sessionsWith(kinds ...session.PostKind) []string {
	var keys []string
	for _, ref := range c.Open {
		if slices.Contains(kinds, ref.Kind) && !slices.Contains(keys, ref.Session) {
			keys = append(keys, ref.Session)
		}
	}
	return keys
}
