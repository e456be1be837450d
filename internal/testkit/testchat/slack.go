package testchat

import (
	"fmt"
	"testing"

	fake "nod/internal/testkit/fakeslack"
)

// Slack is the Platform of that name.
type Slack struct{ *fake.Server }

func newSlack(t testing.TB) Platform { return Slack{fake.New(t)} }

var slackMethods = map[Op]string{Post: "chat.postMessage", Edit: "chat.update"}

// SlackID is a person's member id.
func SlackID(who Person) string { return fmt.Sprint("U", 1001+int(who)) }

// Name implements Platform.
func (Slack) Name() string { return "slack" }

// Env implements Platform.
func (p Slack) Env() map[string]string {
	return map[string]string{"SLACK_BOT_TOKEN": p.BotToken, "SLACK_APP_TOKEN": p.AppToken, "NOD_SLACK_API_URL": p.URL}
}

// Tokens implements Platform.
func (p Slack) Tokens() []string { return []string{p.BotToken, p.AppToken} }

// Account implements Platform.
func (Slack) Account(who Person) string { return "slack:" + SlackID(who) }

// Mention implements Platform.
func (Slack) Mention() string { return "@" + fake.BotName }

// Direct implements Platform.
func (p Slack) Direct(who Person) Chat { return p.Open(p.Account(who)) }

// Thread implements Platform.
func (p Slack) Thread() Chat { return p.Open("slack:C200:1700000000.000100") }

// Open opens any chat, by nod's name for it.
func (p Slack) Open(name string) Chat { return slackChat{p, p.Chat(name), name} }

// Fail implements Platform.
func (p Slack) Fail(op Op, times int, f Fault) {
	faults := map[Fault]fake.Failure{
		TooManyRequests: fake.TooManyRequests, BadGateway: fake.BadGateway, Blocked: fake.Blocked,
	}
	p.Server.Fail(slackMethods[op], times, faults[f])
}

// Sent implements Platform.
func (p Slack) Sent(op Op) []map[string]any {
	return convert(p.Requests(slackMethods[op]), func(r fake.Request) map[string]any {
		return fromForm(r.Params, "blocks")
	})
}

// Drop implements Platform.
func (p Slack) Drop() {
	p.WaitConnected()
	p.DropSocket()
}

// Revoke implements Platform.
func (p Slack) Revoke() { p.Server.Revoke(p.BotToken) }

type slackChat struct {
	api  Slack
	room *fake.Chat
	name string
}

func (c slackChat) Name() string     { return c.name }
func (c slackChat) WaitHandled()     { c.api.WaitHandled() }
func (c slackChat) Delete(m Message) { c.room.Delete(m.Native.(fake.Message)) }

func (c slackChat) Send(from Person, text string, options ...Option) Event {
	native := map[Option]fake.Option{Forwarded: fake.Forwarded(), FromBot: fake.FromBot(), Voice: fake.Voice()}
	chosen := convert(options, func(o Option) fake.Option { return native[o] })
	return c.event(c.room.Send(SlackID(from), text, chosen...))
}

func (c slackChat) Upload(from Person, caption, name string, content []byte) Event {
	return c.event(c.room.Send(SlackID(from), caption, fake.Attach(name, anyFile, content)))
}

func (c slackChat) Quote(from Person, quoted, text string) Event {
	return c.Send(from, "> "+quoted+"\n"+text)
}

func (c slackChat) Reply(from Person, to Message, text string) Event {
	return c.event(c.room.Send(SlackID(from), text, fake.ReplyTo(to.ID)))
}

func (c slackChat) event(u fake.Update) Event {
	return Event{
		ID:        u.MessageID,
		Redeliver: func() { c.api.Redeliver(u) },
		Edit:      func(text string) { c.room.Edit(u, text) },
		Unsend:    func() { c.room.Unsend(u) },
	}
}

func (c slackChat) Press(from Person, on Message, label string) Click {
	u := c.api.PressButton(SlackID(from), on.Native.(fake.Message), label)
	return Click{
		Redeliver:        func() { c.api.Redeliver(u) },
		WaitAcknowledged: func() { c.api.WaitAck(u) },
		Seen:             func() string { return c.api.Seen(u) },
	}
}

func (c slackChat) Messages() []Message {
	return convert(c.room.Messages(), func(m fake.Message) Message {
		return Message{
			ID: m.ID, At: m.At, Text: m.Text, Pings: m.Pings, Unfurls: len(m.Unfurls) > 0, Native: m,
			Buttons: convert(m.Buttons, func(b fake.Button) string { return b.Label }),
			Styles:  convert(m.Buttons, func(b fake.Button) string { return b.Style }),
		}
	})
}

func (c slackChat) Replies(to Message) []Message {
	return slackChat{c.api, c.room.Thread(to.ID), c.name}.Messages()
}

// Group implements Platform. Anyone who has written is in it too, until SetMember makes them a guest.
func (Slack) Group() string { return "slack:*" }

// SetMember implements Platform.
func (p Slack) SetMember(who Person, member bool) {
	p.SetUser(SlackID(who), map[string]any{"is_restricted": !member})
}
