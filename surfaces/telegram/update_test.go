package telegram

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/faketelegram"
	"nod/surfaces"
)

type (
	object  = map[string]any
	options = []faketelegram.Option
)

func TestMessagesAsTheInboxSeesThem(t *testing.T) {
	const direct, group, topic, bot = "telegram:1001", "telegram:-100200", "telegram:-100200:2493", "@" + faketelegram.BotName
	type seen = surfaces.Message
	with := func(field string, value any) options { return options{faketelegram.With(field, value)} }
	rich := func(blocks string) options { return with("rich_message", json.RawMessage(`{"blocks":[`+blocks+`]}`)) }
	s := newScene(t)
	s.tg.Chat(group)
	s.post(group, approval("ls"))
	s.tg.Chat(topic)
	s.post(topic, approval("ls"))
	s.start()

	relayed, forwarded := &seen{Text: "yes", Relayed: true}, &seen{Text: "yes", Relayed: true, Forwarded: true}
	interjection := &seen{}
	for _, c := range []struct {
		name, chat, text string
		options          options
		want             *seen // Nil for what is dropped.
	}{
		{"direct", direct, " hi ", nil, &seen{Text: "hi", Direct: true, Addressed: true}},
		{"group talk", group, "hi @someone", nil, &seen{Text: "hi @someone"}},
		{"leading mention", group, strings.ToUpper(bot) + ", allow", nil, &seen{Text: "allow", Addressed: true}},
		{"inner mention", group, "😀 " + bot + " allow " + bot, nil, &seen{Text: "😀 allow", Addressed: true}},
		{"longer name", group, bot + "2 allow", nil, &seen{Text: bot + "2 allow"}},
		{"mention by id", group, "nod yes", with("entities", []object{
			{"type": "text_mention", "offset": 0, "length": 3, "user": object{"id": faketelegram.BotID}},
			{"type": "mention", "offset": 5, "length": 99},
		}), &seen{Text: "yes", Addressed: true}},
		{"command", group, "/status", nil, &seen{Text: "/status", Addressed: true}},
		{"our command", group, "/mode" + bot + " ask", nil, &seen{Text: "/mode ask", Addressed: true}},
		{"another bot's command", group, "/stop@other_bot", nil, interjection},
		{"the same with a tail", group, "/stop@other_bot!…", nil, interjection},
		{"path", group, "/etc/hosts", nil, &seen{Text: "/etc/hosts"}},
		{"reply to the bot", group, "yes", options{faketelegram.ReplyTo(1)}, &seen{Text: "yes", ReplyTo: "1", Addressed: true}},
		{"reply to a person", group, "yes", options{faketelegram.ReplyTo(2495)}, &seen{Text: "yes", ReplyTo: "2495"}},
		{"topic", topic, "yes", nil, &seen{Text: "yes"}},
		{"reply in a topic", topic, "yes", options{faketelegram.ReplyTo(2494)}, &seen{Text: "yes", ReplyTo: "2494", Addressed: true}},
		{"caption", group, "", with("caption", "look"), &seen{Text: "look"}},
		{"sticker", direct, "", with("sticker", object{}), &seen{Unreadable: true, Direct: true, Addressed: true}},
		{"a kind that is new", group, "", with("hologram", object{}), &seen{Unreadable: true}},
		{"notice", group, "", with("pinned_message", object{}), nil},
		{"list", group, "", rich(`{"type":"paragraph","text":[{"type":"mention","text":"` + bot + `"}," Delete ",
	{"type":"bold","text":"these"}]},{"type":"list","items":[
	{"label":"1.","blocks":[{"type":"paragraph","text":"a.txt"}]},
	{"label":"2.","has_checkbox":true,"blocks":[{"type":"paragraph","text":"b.txt"}]}]}`),
			&seen{Text: "Delete these\n1. a.txt\n2. [ ] b.txt", Addressed: true}},
		{"table", group, "", rich(`{"type":"table","cells":[[{"text":"a"},{"text":"b"}],[{"text":"c"},{}]]}`),
			&seen{Text: "a | b\nc |"}},
		{"rich quotation", group, "", rich(`{"type":"blockquote","blocks":[{"text":"yes"}]}`), relayed},
		{"pull quotation", group, "", rich(`{"type":"pullquote","text":"yes"}`), relayed},
		{"bot", group, "yes", options{faketelegram.FromBot()}, interjection},
		{"no sender", group, "yes", with("from", nil), interjection},
		{"anonymous admin", group, "yes", with("sender_chat", object{"id": -100200}), interjection},
		{"malformed", group, "yes", with("entities", "blockquote"), &seen{Unreadable: true}},
		{"forward", group, "yes", options{faketelegram.Forwarded()}, forwarded},
		{"old-style forward", group, "yes", with("forward_date", 1), forwarded},
		{"through a bot", group, "yes", with("via_bot", object{"id": 5}), relayed},
		{"quote", group, "yes", with("quote", object{"text": "pay"}), relayed},
		{"reply to another chat", group, "yes", with("external_reply", object{}), relayed},
		{"blockquote", group, "yes", with("entities", []object{{"type": "expandable_blockquote", "length": 3}}), relayed},
	} {
		at := time.Unix(1_800_000_000, 0)
		sent := s.tg.Chat(c.chat).Send(owner, c.text, append(c.options, faketelegram.At(at))...)
		s.tg.WaitHandled()
		var got, want seen
		if len(s.messages) > 0 {
			got = <-s.messages
		}
		if c.want != nil {
			want = *c.want
			want.ID, want.Chat, want.From, want.At = fmt.Sprint(sent.MessageID), c.chat, direct, at
		}
		if c.want == interjection {
			want = want.Interjection()
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", c.name, got, want)
		}
	}
}

func TestEveryEditArrivesUnderTheIDOfWhatItEdits(t *testing.T) {
	s := newScene(t)
	s.start()
	sent := s.home.Send(owner, "delete a.txt")
	first := next(t, s.messages)
	for _, text := range []string{"yes", "/stop@other_bot", ""} {
		s.home.Edit(sent, text)
		if m := next(t, s.messages); !m.Edited || m.ID != first.ID || first.Edited {
			t.Errorf("edit to %q arrived as %+v", text, m)
		}
	}
}

func TestClicks(t *testing.T) {
	const name = "telegram:-100200:2493"
	s := newScene(t)
	s.answer = strings.Repeat("😀", 200)
	topic := s.tg.Chat(name)
	posted := s.post(name, approval("ls"))
	card := topic.WaitButton("Deny")
	s.start()

	press := s.tg.Press(7, card, "d:1")
	if answer := s.tg.Answer(press); answer != strings.Repeat("😀", 99)+"…" {
		t.Errorf("answer is %q", answer)
	}
	first := next(t, s.clicks)
	if first.ID == "" || first != (surfaces.Click{ID: first.ID, Chat: name, Message: posted.ID, From: "telegram:7", Data: "d:1"}) {
		t.Errorf("click is %+v", first)
	}

	s.tg.Redeliver(press) // Its second answer is rejected, which stops nothing.
	if again := next(t, s.clicks); again != first {
		t.Errorf("redelivered as %+v", again)
	}

	topic.Delete(card)
	s.tg.Click(owner, card, "Allow once")
	if c := next(t, s.clicks); c.Chat != "" || c.Message != "" || c.Data != "a:1" || c.ID == first.ID {
		t.Errorf("click on an inaccessible message is %+v", c)
	}
}
