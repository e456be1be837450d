package gate

import (
	"context"
	"encoding/json"
	"fmt"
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
}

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

func (g *Gate) openInChat(ctx context.Context, id string, ref postRef) error {
	entry, err := json.Marshal(ref)
	if err != nil {
		return fmt.Errorf("encode a chat's post: %w", err)
	}
	_, err = changeWith(ctx, g, chatKey(id), map[string][]byte{postEntry(ref.Message): entry}, func(c *chat) {
		c.Open = append(slices.DeleteFunc(c.Open, ref.samePost), ref)
		c.Open = c.Open[max(0, len(c.Open)-maxOpenPosts):]
		c.Latest, c.LastSession = &ref, ref.Session
	})
	return err
}

func (g *Gate) closeInChat(ctx context.Context, id string, ref postRef) error {
	_, err := change(ctx, g, chatKey(id), func(c *chat) { c.Open = slices.DeleteFunc(c.Open, ref.samePost) })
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
