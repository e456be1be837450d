// Package testchat gives the fakes of Slack, Discord and Telegram one face, so that one test can
// run on all three.
//
//	for _, name := range testchat.Names {
//		p := testchat.Start(t, name) // give p.Env() to nod
//		home := p.Direct(0)
//		home.Send(0, "status")
//	}
//
// Methods that wait, or that are misused, fail the test, so call them from its goroutine.
package testchat

import (
	"slices"
	"testing"
	"time"
)

// Names lists the platforms.
var Names = []string{"telegram", "slack", "discord"}

// Start starts a platform's fake, which stops when the test ends.
func Start(t testing.TB, name string) Platform {
	return map[string]func(testing.TB) Platform{"telegram": newTelegram, "slack": newSlack, "discord": newDiscord}[name](t)
}

// Person is someone with an account on every platform. Any number from 0 is one.
type Person int

// Platform is one bot's view of a platform.
type Platform interface {
	Name() string
	// Env is the settings that point nod here.
	Env() map[string]string
	// Tokens lists what must never be shown.
	Tokens() []string
	Account(Person) string
	// Mention is how people address the bot.
	Mention() string

	Direct(Person) Chat
	// Thread is a thread or topic that everybody can write in.
	Thread() Chat

	// Group is nod's name for a group of people whom the platform knows. At first it has nobody.
	Group() string
	// SetMember puts a person in Group, or takes them out.
	SetMember(who Person, member bool)

	// Unheard runs meanwhile, for a test whose nod is stopped, and sees to it that the platform
	// never delivers what people write in it. On Telegram, over a day goes by.
	Unheard(meanwhile func())
	// Advance moves the platform's clock forward.
	Advance(time.Duration)
	// Fail refuses the bot's next posts or edits. Zero times mends it, and Always does not end.
	Fail(op Op, times int, f Fault)
	// Sent lists what the bot asked for in its posts or edits so far, refused ones too.
	Sent(Op) []map[string]any
	// Drop cuts the connection over which the bot receives, with no warning.
	Drop()
	// Revoke ends the bot's token.
	Revoke()
}

// Chat is one conversation, as the people in it see it.
type Chat interface {
	// Name is how nod writes the chat.
	Name() string
	Send(from Person, text string, options ...Option) Event
	// Upload sends a file, with a caption unless that is empty.
	Upload(from Person, caption, name string, content []byte) Event
	// Quote sends a quotation, and the writer's own text below it.
	Quote(from Person, quoted, text string) Event
	// Reply answers one of the bot's messages. A Slack thread has no such thing.
	Reply(from Person, to Message, text string) Event
	// Press clicks a button as the message showed it, even if it has since gone.
	Press(from Person, on Message, label string) Click
	// WaitHandled waits until the bot has dealt with every message here so far.
	WaitHandled()
	// Messages lists the bot's messages as they are now, oldest first.
	Messages() []Message
	// Replies lists the bot's messages that are in the thread of one of its own, or reply to it.
	Replies(to Message) []Message
	Delete(Message)
}

// Option changes a message that a person sends.
type Option int

// The options.
const (
	Forwarded Option = iota
	FromBot
	Voice // A voice note in place of the text.
)

// Op is something that the bot asks of a platform.
type Op int

// The ops.
const (
	Post Op = iota
	Edit
)

// Fault is a way to refuse an Op.
type Fault int

// The faults.
const (
	TooManyRequests Fault = iota // Asks for a wait of RetryAfter.
	BadGateway
	Blocked
)

// RetryAfter is the wait that TooManyRequests asks for.
const RetryAfter = time.Second

// Always makes Fail last until the next Fail of that Op.
const Always = -1

// Event is a message that a person sent.
type Event struct {
	ID        string
	Redeliver func() // Hands it to the bot again.
	Edit      func(text string)
	Unsend    func() // Deletes it. It is nil on Telegram, which tells bots nothing of that.
}

// Click is a press of a button.
type Click struct {
	Redeliver func()
	// WaitAcknowledged waits until the person's client stops showing that the bot is busy.
	WaitAcknowledged func()
	// Seen waits for the bot's answer. On Slack that may be the edited message, and more may follow.
	Seen func() string
}

// Message is one of the bot's messages, as it was when it was read.
type Message struct {
	ID      string
	At      time.Time
	Text    string   // As a person sees it.
	Buttons []string // Their labels.
	Styles  []string // Of the buttons: "primary", "danger" or "".
	Quiet   bool
	Pings   []string // Whatever in it would notify a person or a group.
	Unfurls bool     // A link in it would get a preview.
	Native  any      // The fake's own form.
}

// Has reports whether the message has a button with this label.
func (m Message) Has(label string) bool { return slices.Contains(m.Buttons, label) }

const anyFile = "application/octet-stream"

func convert[From, To any](list []From, to func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, to(item))
	}
	return converted
}
