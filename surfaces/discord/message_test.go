package discord

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/fakediscord"
	"nod/surfaces"
)

func TestMessagesAreRead(t *testing.T) {
	const bot = fakediscord.Mention
	type options = []fakediscord.Option
	s := newScene(t)
	s.start()
	card := s.post(roomChat, approval("ls"))
	colleague := s.room.Send(7, "withheld")
	next(t, s.messages)
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

	for name, c := range map[string]struct {
		chat, text string
		options    options
		want       surfaces.Message
	}{
		"direct":          {homeChat, "yes", nil, surfaces.Message{Text: "yes", Direct: true}},
		"mention first":   {roomChat, bot + ", allow", nil, surfaces.Message{Text: "allow"}},
		"mention last":    {roomChat, "allow <@!4242>", nil, surfaces.Message{Text: "allow"}},
		"other mentions":  {roomChat, bot + " ask <@7>, <@&55> @here", nil, surfaces.Message{Text: "ask @user7, <@&55> @here"}},
		"reply to a card": {roomChat, "no", options{fakediscord.ReplyTo(card.ID)}, surfaces.Message{Text: "no", ReplyTo: fmt.Sprint(card.ID)}},
		"reply to others": {
			roomChat, bot + " yes", options{fakediscord.ReplyTo(colleague.MessageID)},
			surfaces.Message{Text: "yes", ReplyTo: fmt.Sprint(colleague.MessageID)},
		},
		"forward":         {homeChat, "yes", options{fakediscord.Forwarded()}, surfaces.Message{Text: "yes", Direct: true, Relayed: true, Forwarded: true}},
		"quote":           {homeChat, "see\n> yes", nil, surfaces.Message{Text: "see\n> yes", Direct: true, Relayed: true}},
		"quote of all":    {roomChat, bot + " >>> yes", nil, surfaces.Message{Text: ">>> yes", Relayed: true}},
		"no quote":        {homeChat, "run a > b", nil, surfaces.Message{Text: "run a > b", Direct: true}},
		"newer component": {homeChat, "ok", options{fakediscord.With("components", []object{{"type": 17}})}, surfaces.Message{Text: "ok", Direct: true}},
	} {
		sent := s.dc.Chat(c.chat).Send(owner, c.text, append(c.options, fakediscord.At(at))...)
		c.want.ID, c.want.Chat, c.want.From, c.want.At, c.want.Addressed = fmt.Sprint(sent.MessageID), c.chat, homeChat, at, true
		if got := next(t, s.messages); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

// Should Discord ever send text that pings nobody, it is not for nod unless it is a command.
func TestChatterIsNotAddressed(t *testing.T) {
	s := newScene(t)
	s.start()
	for text, want := range map[string]bool{"yes": false, "/etc/hosts": false, "/status": true} {
		s.dc.Dispatch("MESSAGE_CREATE", object{"id": "5", "channel_id": "2002", "guild_id": "77", "author": object{"id": "1001"}, "content": text})
		if got := next(t, s.messages); got.Addressed != want || got.Direct {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWhatIsNoAnswerIsDropped(t *testing.T) {
	const yes = fakediscord.Mention + " yes"
	s := newScene(t)
	s.start()
	s.dc.WaitReceived()
	card := s.post(roomChat, approval("ls"))
	s.room.Send(owner, "yes")
	s.room.Send(owner, "yes", fakediscord.SilentReplyTo(card.ID))
	s.room.Send(owner, fakediscord.Mention, fakediscord.ReplyTo(card.ID))
	for range 3 {
		if m := next(t, s.messages); !m.Unreadable {
			t.Errorf("text that is withheld or absent arrived as %+v", m)
		}
	}
	s.room.Send(owner, yes, fakediscord.FromBot())
	s.room.Send(owner, yes, fakediscord.With("webhook_id", "9"))
	s.room.Send(owner, yes, fakediscord.With("author", nil))
	for range 3 {
		if m := next(t, s.messages); !reflect.DeepEqual(m, m.Interjection()) {
			t.Errorf("what no person wrote arrived as %+v", m)
		}
	}
	s.room.Send(owner, yes, fakediscord.With("type", 18))
	s.room.Send(owner, yes, fakediscord.With("message_snapshots", "malformed"))
	s.dc.Dispatch("MESSAGE_CREATE", nil)
	s.dc.Dispatch("INTERACTION_CREATE", object{"id": "5", "type": 2, "channel_id": "2002", "user": object{"id": "1001"}})
	s.dc.Dispatch("SOMETHING_NEW", []int{1})
	s.room.Unfurl(s.room.Send(owner, fakediscord.Mention+" first"))
	s.room.Send(owner, fakediscord.Mention+" second")
	s.wantTexts("first", "second")
	if len(s.clicks) > 0 || !strings.Contains(s.logs(), "malformed Discord event") {
		t.Errorf("%d clicks, and logged %s", len(s.clicks), s.logs())
	}
}

func TestEditsAndDeletionsWithdraw(t *testing.T) {
	s := newScene(t)
	s.start()
	for _, chat := range []string{homeChat, roomChat} {
		sent := s.dc.Chat(chat).Send(owner, fakediscord.Mention+" delete it")
		first := next(t, s.messages)
		s.dc.Advance(time.Hour)
		s.dc.Chat(chat).Edit(sent, "keep it") // With the mention gone, a channel withholds it.
		want := map[string]string{homeChat: "keep it"}[chat]
		if got := next(t, s.messages); !got.Edited || got.ID != first.ID || got.Chat != chat || got.Text != want || got.At.Sub(first.At) < time.Hour {
			t.Errorf("edit in %s: %+v", chat, got)
		}
		s.dc.Chat(chat).Unsend(sent)
		if got := next(t, s.messages); !got.Edited || got.ID != first.ID || got.Chat != chat || got.Text != "" {
			t.Errorf("deletion in %s: %+v", chat, got)
		}
	}

	s.dc.Dispatch("MESSAGE_DELETE_BULK", object{"ids": []string{"5", "6"}, "channel_id": "2002", "guild_id": "77"})
	if a, b := next(t, s.messages), next(t, s.messages); a.ID != "5" || b.ID != "6" || !b.Edited || b.Chat != roomChat {
		t.Errorf("bulk deletion: %+v, %+v", a, b)
	}

	s.dc.Fail(fakediscord.GetChannel, 1, fakediscord.BadGateway)
	s.dc.Dispatch("MESSAGE_DELETE", object{"id": "5", "channel_id": s.dc.Chat("discord:7").ChannelID()})
	if got := next(t, s.messages); !got.Edited || got.Chat != "discord:7" || got.From != "discord:7" {
		t.Errorf("deletion in a direct chat from before a restart: %+v", got)
	}
}
