package slack

import (
	"reflect"
	"testing"
	"time"

	"nod/internal/testkit/fakeslack"
	"nod/surfaces"
)

type object = map[string]any

// unknownBlock is one that the library cannot decode.
var unknownBlock = object{"type": "actions", "elements": []object{{"type": "not_invented_yet"}}}

func TestWhereAMessageBelongs(t *testing.T) {
	s := newScene(t)
	s.start()
	dm, ch := s.sl.Chat(home), s.sl.Chat(channel)
	inHome, inChannel, inThread := s.post(home, note("card")), s.post(channel, note("card")), s.post(thread, note("card"))
	want := func(u fakeslack.Update, want surfaces.Message) {
		t.Helper()
		want.ID, want.At, want.From, want.Text = u.MessageID, timeOf(u.MessageID), home, "yes"
		if got := next(t, s.messages); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
	mine := dm.Send(owner, "yes")
	want(mine, surfaces.Message{Chat: home, Direct: true, Addressed: true})
	want(dm.Send(owner, "yes", fakeslack.ReplyTo(inHome.ID)), surfaces.Message{Chat: home, ReplyTo: inHome.ID, UnderRoot: true, Direct: true, Addressed: true})
	want(dm.Thread(mine.MessageID).Send(owner, "yes"), surfaces.Message{Chat: home + ":" + mine.MessageID, Direct: true, Addressed: true})
	want(ch.Send(owner, "yes", fakeslack.At(time.Unix(1800000000, 5000))), surfaces.Message{Chat: channel, Thread: channel + ":1800000000.000005"})
	top := ch.Send(owner, "@nod yes")
	want(top, surfaces.Message{Chat: channel, Thread: channel + ":" + top.MessageID, Addressed: true})
	want(ch.Send(owner, "yes", fakeslack.ReplyTo(inChannel.ID)), surfaces.Message{Chat: channel, ReplyTo: inChannel.ID, UnderRoot: true, Addressed: true})
	want(ch.Send(owner, "yes", fakeslack.ReplyTo(inThread.ID)), surfaces.Message{Chat: thread})
	want(ch.Thread(root).Send(owner, "yes @nod"), surfaces.Message{Chat: thread, Addressed: true})
	broadcast := s.sl.Inject("events_api", object{"type": "event_callback", "event": object{
		"type": "message", "subtype": "thread_broadcast", "channel": "C200", "user": owner, "text": "yes",
		"ts": "1800000001.000000", "thread_ts": inChannel.ID, "root": object{"user": fakeslack.BotID},
	}})
	broadcast.MessageID = "1800000001.000000"
	want(broadcast, surfaces.Message{Chat: channel, ReplyTo: inChannel.ID, UnderRoot: true, Addressed: true})
	if got := timeOf("1800000000.000005"); !got.Equal(time.Unix(1800000000, 5000)) {
		t.Errorf("the time is %v", got)
	}
}

func TestTextIsWhatWasTyped(t *testing.T) {
	s := newScene(t)
	s.start()
	dm := s.sl.Chat(home)
	for _, typed := range []string{"a < b && c &lt; <@U0NODBOT2>x", "see https://example.com/?a=1&b=2", "yes @U1002", "@here go", "👍", "✅ :+1:"} {
		dm.Send(owner, typed)
		s.wantTexts(typed)
	}
	for markup, want := range map[string]string{
		"<@U0NODBOT>: allow":                          "allow",
		"please <@U0NODBOT|nod> stop":                 "please stop",
		"&lt;@U0NODBOT&gt;":                           "<@U0NODBOT>",
		"delete <http://run.sh|run.sh>":               "delete run.sh",
		"<mailto:a@example.com|a@example.com>":        "a@example.com",
		"<https://example.com/x|the docs>":            "the docs (https://example.com/x)",
		"<#C200|ops> <#C201|> <!subteam^S1|@on-call>": "#ops #C201 @on-call",
		"<!date^1^{date}|May 1> <tel:555|(5) 55>":     "May 1 (5) 55",
	} {
		dm.Send(owner, "", fakeslack.With("text", markup))
		s.wantTexts(want)
	}
	dm.Send(owner, ":+1::skin-tone-2:", fakeslack.With("blocks", []object{{"type": "rich_text", "elements": []object{{
		"type": "rich_text_section", "elements": []object{{"type": "emoji", "name": "+1", "unicode": "1f44d-1f3fb", "skin_tone": 2}},
	}}}}))
	s.wantTexts("👍🏻")
}

func TestOtherPeoplesWordsAreRelayed(t *testing.T) {
	s := newScene(t)
	s.start()
	dm := s.sl.Chat(home)
	for name, c := range map[string]struct {
		text    string
		option  fakeslack.Option
		relayed bool
	}{
		"shared":           {"yes", fakeslack.Forwarded(), true},
		"quoted in markup": {"look\n> yes", fakeslack.With("blocks", nil), true},
		"quoted in blocks": {"> yes", fakeslack.With("text", "yes"), true},
		"through an app":   {"yes", fakeslack.With("app_id", "A1"), true},
		"a link's preview": {"a > b", fakeslack.With("attachments", []object{{"text": "yes"}}), false},
		"with a file":      {"yes", fakeslack.With("subtype", "file_share"), false},
	} {
		dm.Send(owner, c.text, c.option)
		if m := next(t, s.messages); m.Relayed != c.relayed || (!c.relayed && m.Text != c.text) {
			t.Errorf("%s: got %+v", name, m)
		}
	}
}

func TestEditsAndDeletionsArriveAsEdits(t *testing.T) {
	s := newScene(t)
	s.start()
	ch := s.sl.Chat(channel)
	want := func(original surfaces.Message, text string) {
		t.Helper()
		if m := next(t, s.messages); !m.Edited || m.Text != text || m.ID != original.ID || m.Chat != original.Chat || m.Thread != original.Thread || m.From != home {
			t.Errorf("got %+v as the edit of %+v", m, original)
		}
	}
	top := ch.Send(owner, "delete a")
	first := next(t, s.messages)
	reply := ch.Thread(top.MessageID).Send(owner, "and b")
	second := next(t, s.messages)
	ch.Edit(top, "delete a") // As when a link unfurls.
	ch.Edit(top, "keep a")
	want(first, "keep a")
	ch.Unsend(top)
	want(first, "")
	ch.Edit(reply, "@nod")
	want(second, "")
	ch.Unsend(reply)
	want(second, "")
}

func TestWhatNoPersonWroteIsAcknowledgedAndDropped(t *testing.T) {
	s := newScene(t)
	s.start()
	s.sl.WaitConnected()
	dm := s.sl.Chat(home)
	s.edit(home, s.post(home, note("yes")), note("no"))
	dm.Edit(dm.Send(owner, "yes", fakeslack.FromBot()), "no")
	dm.Send("USLACKBOT", "yes")
	dm.Send(owner, "yes", fakeslack.With("user", nil))
	dm.Send(owner, "yes", fakeslack.With("subtype", "channel_topic"))
	dm.Send(owner, "yes", fakeslack.With("type", "app_mention"))
	dm.Send(owner, "yes", fakeslack.With("type", "not_invented_yet"))
	dm.Send(owner, "yes", fakeslack.With("attachments", "malformed"))
	s.sl.Inject("not_invented_yet", object{})
	s.sl.Inject("interactive", []int{1})
	s.sl.Inject("interactive", object{"type": "block_actions", "user": object{"id": owner}})
	dm.Send(owner, "readable all the same", fakeslack.With("blocks", []object{unknownBlock}))
	s.sl.WaitHandled()
	s.wantTexts("readable all the same")
	if len(s.messages)+len(s.clicks) > 0 {
		t.Error("something else reached the inbox")
	}
}
