package testchat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"testing"

	fake "nod/internal/testkit/fakediscord"
)

// Discord is the Platform of that name.
type Discord struct {
	*fake.Server
	t testing.TB
}

func newDiscord(t testing.TB) Platform { return Discord{fake.New(t), t} }

var discordMethods = map[Op]string{Post: fake.PostMessage, Edit: fake.EditMessage}

var discordStyles = map[int]string{1: "primary", 4: "danger"}

func discordID(who Person) int64 { return 1001 + int64(who) }

// Name implements Platform.
func (Discord) Name() string { return "discord" }

// Env implements Platform.
func (p Discord) Env() map[string]string {
	return map[string]string{"DISCORD_BOT_TOKEN": p.Token, "NOD_DISCORD_API_URL": p.URL}
}

// Tokens implements Platform.
func (p Discord) Tokens() []string { return []string{p.Token} }

// Account implements Platform.
func (Discord) Account(who Person) string { return fmt.Sprint("discord:", discordID(who)) }

// Mention implements Platform.
func (Discord) Mention() string { return fake.Mention }

// Direct implements Platform.
func (p Discord) Direct(who Person) Chat {
	return discordChat{p, p.Chat(p.Account(who)), p.Account(who), who}
}

// Thread implements Platform.
func (p Discord) Thread() Chat {
	const name = "discord:9009"
	return discordChat{p, p.Server.Thread(name), name, 0}
}

// Fail implements Platform.
func (p Discord) Fail(op Op, times int, f Fault) {
	faults := map[Fault]fake.Failure{
		TooManyRequests: fake.TooManyRequests, BadGateway: fake.BadGateway, Blocked: fake.Blocked,
	}
	p.Server.Fail(discordMethods[op], times, faults[f])
}

// Sent implements Platform.
func (p Discord) Sent(op Op) []map[string]any {
	return convert(p.Requests(discordMethods[op]), func(r fake.Request) (body map[string]any) {
		if err := json.Unmarshal(r.Body, &body); err != nil {
			p.t.Errorf("the body of %s: %v", r.Method, err)
		}
		return body
	})
}

// Drop implements Platform.
func (p Discord) Drop() { p.Offline(func() {}) }

type discordChat struct {
	api  Discord
	room *fake.Chat
	name string
	with Person // Someone who is in it.
}

func (c discordChat) Name() string     { return c.name }
func (c discordChat) Delete(m Message) { c.room.Delete(m.Native.(fake.Message)) }

// WaitHandled clicks a button that does not exist, which waits its turn in the chat and changes
// nothing. Discord itself never learns whether a message was handled.
func (c discordChat) WaitHandled() { c.api.Answer(c.room.Press(discordID(c.with), "no such button")) }

func (c discordChat) Send(from Person, text string, options ...Option) Event {
	native := map[Option]fake.Option{Forwarded: fake.Forwarded(), FromBot: fake.FromBot(), Voice: fake.Voice()}
	chosen := convert(options, func(o Option) fake.Option { return native[o] })
	return c.event(c.room.Send(discordID(from), text, chosen...))
}

func (c discordChat) Upload(from Person, caption, name string, content []byte) Event {
	return c.event(c.room.Send(discordID(from), caption, fake.Attach(name, anyFile, content)))
}

func (c discordChat) Quote(from Person, quoted, text string) Event {
	return c.Send(from, "> "+quoted+"\n"+text)
}

func (c discordChat) Reply(from Person, to Message, text string) Event {
	return c.event(c.room.Send(discordID(from), text, fake.ReplyTo(to.Native.(fake.Message).ID)))
}

func (c discordChat) event(u fake.Update) Event {
	return Event{
		ID:        strconv.Itoa(u.MessageID),
		Redeliver: func() { c.api.Redeliver(u) },
		Edit:      func(text string) { c.room.Edit(u, text) },
		Unsend:    func() { c.room.Unsend(u) },
	}
}

func (c discordChat) Press(from Person, on Message, label string) Click {
	m := on.Native.(fake.Message)
	data, ok := m.Button(label)
	if !ok {
		c.api.t.Fatalf("no button %q among %q on %q", label, on.Buttons, on.Text)
	}
	u := c.api.Press(discordID(from), m, data)
	return Click{
		Redeliver:        func() { c.api.Redeliver(u) },
		WaitAcknowledged: func() { c.api.WaitAcknowledged(u) },
		Seen:             func() string { return c.api.Answer(u) },
	}
}

func (c discordChat) Messages() []Message {
	return convert(c.room.Messages(), func(m fake.Message) Message {
		return Message{
			ID: strconv.Itoa(m.ID), At: m.At, Text: m.Text, Quiet: m.Quiet, Pings: m.Pings, Unfurls: m.Preview, Native: m,
			Buttons: convert(m.Buttons, func(b fake.Button) string { return b.Label }),
			Styles:  convert(m.Buttons, func(b fake.Button) string { return discordStyles[b.Style] }),
		}
	})
}

func (c discordChat) Replies(to Message) []Message {
	return slices.DeleteFunc(c.Messages(), func(m Message) bool {
		return strconv.Itoa(m.Native.(fake.Message).ReplyTo) != to.ID
	})
}

// Group implements Platform.
func (Discord) Group() string { return "discord:" + fake.GuildID + ":" + fake.RoleID }

// SetMember implements Platform.
func (p Discord) SetMember(who Person, member bool) {
	if member {
		p.SetRoles(discordID(who), fake.RoleID)
	} else {
		p.SetRoles(discordID(who))
	}
}
