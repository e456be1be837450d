package testchat

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"
	"unicode/utf16"

	fake "nod/internal/testkit/faketelegram"
)

// Telegram is the Platform of that name.
type Telegram struct {
	*fake.Server
	t testing.TB
}

func newTelegram(t testing.TB) Platform { return Telegram{fake.New(t), t} }

var telegramMethods = map[Op]string{Post: "sendMessage", Edit: "editMessageText"}

// TelegramID is a person's user id.
func TelegramID(who Person) int64 { return 1001 + int64(who) }

// Name implements Platform.
func (Telegram) Name() string { return "telegram" }

// Env implements Platform.
func (p Telegram) Env() map[string]string {
	return map[string]string{"TELEGRAM_BOT_TOKEN": p.Token, "NOD_TELEGRAM_API_URL": p.URL}
}

// Tokens implements Platform.
func (p Telegram) Tokens() []string { return []string{p.Token} }

// Account implements Platform.
func (Telegram) Account(who Person) string { return fmt.Sprint("telegram:", TelegramID(who)) }

// Mention implements Platform.
func (Telegram) Mention() string { return "@" + fake.BotName }

// Direct implements Platform.
func (p Telegram) Direct(who Person) Chat { return p.Open(p.Account(who)) }

// Thread implements Platform.
func (p Telegram) Thread() Chat { return p.Open("telegram:-100200:2493") }

// Open opens any chat, by nod's name for it.
func (p Telegram) Open(name string) Chat { return telegramChat{p, p.Chat(name), name} }

// Fail implements Platform.
func (p Telegram) Fail(op Op, times int, f Fault) {
	faults := map[Fault]fake.Failure{
		TooManyRequests: fake.TooManyRequests, BadGateway: fake.BadGateway, Blocked: fake.Blocked,
	}
	p.Server.Fail(telegramMethods[op], times, faults[f])
}

// Sent implements Platform.
func (p Telegram) Sent(op Op) []map[string]any {
	return convert(p.Requests(telegramMethods[op]), func(r fake.Request) map[string]any {
		return fromForm(r.Params, "entities", "reply_markup", "link_preview_options")
	})
}

type telegramChat struct {
	api  Telegram
	room *fake.Chat
	name string
}

func (c telegramChat) Name() string     { return c.name }
func (c telegramChat) WaitHandled()     { c.api.WaitHandled() }
func (c telegramChat) Delete(m Message) { c.room.Delete(m.Native.(fake.Message)) }

func (c telegramChat) Send(from Person, text string, options ...Option) Event {
	native := map[Option]fake.Option{Forwarded: fake.Forwarded(), FromBot: fake.FromBot(), Voice: fake.Voice()}
	chosen := convert(options, func(o Option) fake.Option { return native[o] })
	return c.event(c.room.Send(TelegramID(from), text, chosen...))
}

func (c telegramChat) Upload(from Person, caption, name string, content []byte) Event {
	return c.event(c.room.Send(TelegramID(from), caption, fake.Attach(name, anyFile, content)))
}

func (c telegramChat) Quote(from Person, quoted, text string) Event {
	quotation := []fake.Entity{{Type: "blockquote", Length: len(utf16.Encode([]rune(quoted)))}}
	return c.event(c.room.Send(TelegramID(from), quoted+"\n"+text, fake.With("entities", quotation)))
}

func (c telegramChat) Reply(from Person, to Message, text string) Event {
	return c.event(c.room.Send(TelegramID(from), text, fake.ReplyTo(to.Native.(fake.Message).ID)))
}

func (c telegramChat) event(u fake.Update) Event {
	return Event{
		ID:        strconv.Itoa(u.MessageID),
		Redeliver: func() { c.api.Redeliver(u) },
		Edit:      func(text string) { c.room.Edit(u, text) },
	}
}

func (c telegramChat) Press(from Person, on Message, label string) Click {
	m := on.Native.(fake.Message)
	data, ok := m.Button(label)
	if !ok {
		c.api.t.Fatalf("no button %q among %q on %q", label, on.Buttons, on.Text)
	}
	u := c.api.Press(TelegramID(from), m, data)
	return Click{
		Redeliver:        func() { c.api.Redeliver(u) },
		WaitAcknowledged: func() { c.api.Answer(u) },
		Seen:             func() string { return c.api.Answer(u) },
	}
}

func (c telegramChat) Messages() []Message {
	return convert(c.room.Messages(), func(m fake.Message) Message {
		return Message{
			ID: strconv.Itoa(m.ID), At: m.At, Text: m.Text, Quiet: m.Quiet, Pings: m.Pings(), Unfurls: m.Preview, Native: m,
			Buttons: convert(m.Buttons, func(b fake.Button) string { return b.Label }),
			Styles:  convert(m.Buttons, func(b fake.Button) string { return b.Style }),
		}
	})
}

func (c telegramChat) Replies(to Message) []Message {
	return slices.DeleteFunc(c.Messages(), func(m Message) bool {
		return strconv.Itoa(m.Native.(fake.Message).ReplyTo) != to.ID
	})
}

// Group implements Platform.
func (Telegram) Group() string { return "telegram:-100200" }

// SetMember implements Platform.
func (p Telegram) SetMember(who Person, member bool) {
	status := map[bool]string{true: "member", false: "left"}[member]
	p.Chat(p.Group()).SetMember(TelegramID(who), map[string]any{"status": status})
}

// Unheard implements Platform.
func (p Telegram) Unheard(meanwhile func()) {
	meanwhile()
	p.Advance(25 * time.Hour)
}
