// Package surfaces is the contract between nod and the places where people answer it, and the
// reading of typed text that they all share.
//
// Accounts and chats are strings that start with their surface's name: the account
// "telegram:1001", its direct chat "telegram:1001", a group "telegram:-100200", a topic in it
// "telegram:-100200:2493". The terminal is both the account and the chat "console".
package surfaces

import (
	"context"
	"errors"
	"fmt"
	"time"

	"nod/cards"
	"nod/internal/lazy"
)

// Console names the terminal: its surface, its one account and its one chat.
const Console = "console"

// Surface translates between nod and one platform. Post and Edit make one attempt and classify
// the failure: ErrPermanent, a RateLimitError, or else something worth another try.
// No error holds a token.
type Surface interface {
	// Run hands messages and clicks to in until ctx ends; then it returns nil. Those of one chat
	// keep their order, and other chats' may be handled at the same time.
	// When the platform fails, even by rejecting the token, it logs the cause and tries again.
	Run(ctx context.Context, in Inbox) error
	Post(ctx context.Context, chat string, c cards.Card) (Posted, error)
	Edit(ctx context.Context, chat, message string, c cards.Card) error
	// Fits reports whether the card, once rendered, is within the platform's limits on text and
	// buttons. nod shortens or splits a card until it is. It does no I/O.
	Fits(c cards.Card) bool
	// Active reports whether the platform sees this account as active. One that cannot tell says no.
	Active(ctx context.Context, account string) (bool, error)
}

// Typist is a Surface that can show, for a few seconds, that nod is working on an answer.
type Typist interface {
	Typing(ctx context.Context, chat string) error
}

// Archive is a Surface that can read what was written in a thread before nod was called into it.
type Archive interface {
	// Earlier returns up to limit messages from just before the one with this id, oldest first.
	// It includes what other bots wrote, and leaves out nod's own.
	Earlier(ctx context.Context, chat, before string, limit int) ([]Message, error)
}

// History is a Surface that can miss what people write: while nod is stopped, or cut off.
type History interface {
	// HeardSince returns the time from which Run has received all that was written. It is zero
	// while Run is not connected, or is behind. It does no I/O.
	HeardSince() time.Time
	// Missed returns what people wrote or edited in chat from since on, oldest first, as Run would
	// have handed it over but without the text of files. It returns all of that or an error, which
	// is ErrPermanent when the platform will never tell.
	Missed(ctx context.Context, chat string, since time.Time) ([]Message, error)
}

// Linker is a Surface whose messages have addresses.
type Linker interface {
	// Link returns the URL of a posted message, or "" in a chat whose messages have none.
	Link(ctx context.Context, chat, message string) (string, error)
}

// Directory is a Surface that can ask its platform who belongs to a group. It caches no answer.
//
// "slack:*" is every full member of the bot's workspace, "discord:GUILD:ROLE" is everyone with
// that role, and "telegram:-100200" is everyone in that group. Bots belong to none.
type Directory interface {
	// IsMember is false with every error, and for an account of another platform.
	IsMember(ctx context.Context, group, account string) (bool, error)
	// CheckGroup says what to do if IsMember cannot work for this group, such as a scope to add.
	CheckGroup(ctx context.Context, group string) error
	// CheckChat says what to do if nod cannot post in chat. It posts nothing.
	CheckChat(ctx context.Context, chat string) error
}

var groupForm = lazy.Regexp(`^(?:slack:\*|discord:[1-9]\d*:[1-9]\d*|telegram:-[1-9]\d*)$`)

// IsGroup reports whether name is a group of a Directory, and so no account.
func IsGroup(name string) bool { return groupForm().MatchString(name) }

// Inbox is nod as a surface sees it. After an error from Message or Click, nothing is lost if the
// surface hands over the same item again: each is handled once, by its id.
type Inbox interface {
	Message(ctx context.Context, m Message) error
	// Click returns one short sentence, of at most 200 characters, for whoever clicked.
	Click(ctx context.Context, c Click) (string, error)
	// Repost says that what was posted in chat can no longer be answered there, so that its open
	// cards and notices are posted again, or found undeliverable.
	Repost(ctx context.Context, chat string) error
	// Commands lists the commands, for a platform that has a menu of them.
	Commands() []Verb
	// Offset returns what SetOffset last saved under name, or "".
	Offset(ctx context.Context, name string) (string, error)
	SetOffset(ctx context.Context, name, value string) error
}

// Posted identifies a message that nod sent.
type Posted struct {
	ID string    // Unique within its chat, for ever.
	At time.Time // By the platform's clock.
}

// Message is something that a person wrote. Of what another bot or an anonymous sender writes in a
// group, or what is meant for another bot, surfaces tell only where it is: see Interjection.
type Message struct {
	ID      string // Unique within its chat, for ever. An edit has the id of what it edits.
	Chat    string
	From    string    // The writer's account.
	Text    string    // Without mentions of the bot.
	At      time.Time // By the platform's clock.
	ReplyTo string    // The id of the message that this one replies to, if any.
	// UnderRoot is true when ReplyTo names only the first message of a thread, as on Slack. The
	// writer may mean that one, or any card that was posted with it as its ReplyTo.
	UnderRoot bool
	// Thread is the chat in which to carry on a conversation that this message starts, when that
	// is not Chat: on Slack, the thread under a message in a channel.
	Thread string
	Direct bool // The chat holds only the writer and the bot.
	// Addressed is true in a direct chat, and for a mention of the bot, a slash command or a
	// reply to one of the bot's messages.
	Addressed bool
	Edited    bool
	// Relayed is true when any of Text is not the writer's own: a forward, a quotation, or text
	// sent through another bot.
	Relayed bool
	// Forwarded is true when all of it is a forward, with no words of the writer's own.
	Forwarded bool
	// Unreadable is true when there is no Text: a voice note, a sticker, a photo or a file with no
	// caption, or words that the platform withholds. It is never set on an edit.
	Unreadable bool
	// Files are what came with the message: uploads and previews of links. They are content, never
	// the writer's words, and do not make the message Relayed.
	Files []File
}

// Interjection is what nod is told of a message that is no person's word to it: no From and no Text.
// A yes that follows may be meant for that message.
func (m Message) Interjection() Message {
	return Message{ID: m.ID, Chat: m.Chat, At: m.At, ReplyTo: m.ReplyTo, UnderRoot: m.UnderRoot}
}

// How much of a message's uploads is read.
const (
	MaxFileBytes = 100_000 // Of each. A larger one is not read at all.
	MaxFilesRead = 5
)

// File is an upload or a preview. Its Name and Text are other people's text, and are not masked.
type File struct {
	Name   string
	Text   string
	Unread string // Why there is no Text, in nod's words, such as "it is not text".
}

// Click is a press of a button.
type Click struct {
	ID      string // Unique within its surface, for ever.
	Chat    string // Empty, like Message, when the platform does not say.
	Message string
	From    string // The clicker's account.
	Data    string
	Note    string // What they typed, for a button that takes a note.
}

// ErrPermanent marks a failure that another try would not mend, such as a chat that is gone.
var ErrPermanent = errors.New("cannot be delivered")

// RateLimitError asks for a wait before the next message to that chat.
type RateLimitError struct {
	RetryAfter time.Duration
}

func (e RateLimitError) Error() string {
	return fmt.Sprintf("rate limited for %s", e.RetryAfter)
}
