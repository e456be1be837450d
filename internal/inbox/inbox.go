// Package inbox is the people's side of nod. It finds the session that a message or a click is
// about, applies it there, and answers.
package inbox

import (
	"context"
	"sync"
	"time"

	"nod/cards"
	"nod/internal/outbox"
	"nod/internal/records"
	"nod/internal/secrets"
	"nod/internal/team"
	"nod/internal/work"
	"nod/session"
	"nod/surfaces"
)

// ChatSessionPrefix starts the id of a chat's own session, which only that chat can create.
const ChatSessionPrefix = "chat:"

// Inbox is nod as its surfaces see it.
type Inbox struct {
	DB       *records.DB
	Sessions *records.Sessions
	Team     *team.Directory
	Outbox   *outbox.Sender
	Tasks    *work.Group
	Masker   *secrets.Masker
	Agent    Agent // Nil when the chat agent is off.

	JudgeHealth func() cards.JudgeHealth
	// Evidence masks and bounds a text, as an event of some type.
	Evidence func(kind, text string) session.Evidence

	readMarks   sync.Map // By chat.
	unreachable sync.Map // The names of the surfaces that a call has waited for in vain.
}

// Agent is the chat agent. It works in the sessions that are a chat's own.
// Its methods return quickly; after an error the same thing is handed over again.
type Agent interface {
	// Hear takes a message that nod did not consume. Auto has it already.
	Hear(ctx context.Context, sessionID string, m Heard) error
	// Stop ends the session's turn. With forget, the conversation goes too.
	Stop(ctx context.Context, sessionID string, forget bool) error
	// Resume says that the session's pause has ended.
	Resume(ctx context.Context, sessionID string) error
	// Wake says that one of the agent's keys is due.
	Wake(ctx context.Context, key string) error
}

// Heard is a message for the agent. Its text is not masked.
type Heard struct {
	ID   string
	From string // An account.
	Text string
	// Owner is true for the owner's own words to the agent, which start a turn. All else is content.
	Owner bool
	// Earlier is what the thread held before nod was called into it, oldest first. It is content.
	Earlier []Heard
	// Files are content. FromOwner says that the session's owner sent them to nod, with or without words.
	Files     []surfaces.File
	FromOwner bool
}

// Repost sends a chat's open posts again.
func (in *Inbox) Repost(ctx context.Context, chat string) error {
	chat = in.DB.Local(chat)
	return in.DB.InChat(ctx, chat, func() error {
		var keys []string
		err := in.DB.ChangeChat(ctx, chat, nil, func(c *records.Chat) { c.Latest, keys = nil, c.Sessions() })
		for _, key := range keys {
			if err == nil {
				err = in.Sessions.Visit(ctx, key, func(s records.Session) { s.Repost(chat) })
			}
		}
		return err
	})
}

// Offset returns what SetOffset saved.
func (in *Inbox) Offset(ctx context.Context, name string) (string, error) {
	return records.Load[string](ctx, in.DB, records.OffsetPrefix+session.HashID(name))
}

// SetOffset saves how far a surface has read.
func (in *Inbox) SetOffset(ctx context.Context, name, value string) error {
	_, err := records.Change(ctx, in.DB, records.OffsetPrefix+session.HashID(name), func(saved *string) { *saved = value })
	return err
}

// inTurn reads a chat while nod is not sending there. It does not wait long for a send that hangs, which
// would hold up the surface's other chats. That is safe: while nod sends, the chat has no latest post.
func (in *Inbox) inTurn(ctx context.Context, chat string, read func() error) error {
	const maxWaitForSend = time.Second
	patience, cancel := context.WithTimeout(ctx, maxWaitForSend)
	defer cancel()
	hadTurn := false
	err := in.DB.InChat(patience, chat, func() error {
		hadTurn = true
		return read()
	})
	if !hadTurn && ctx.Err() == nil {
		return read()
	}
	return err
}

// note masks and bounds what someone wrote with a denial.
func (in *Inbox) note(text string) string {
	const noteEndRunes = 1000
	head, tail, omitted := in.Masker.Ends(text, noteEndRunes)
	return cards.Excerpt{Head: head, Tail: tail, Omitted: omitted}.String()
}
