package surfaces_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"nod/internal/testkit/testchat"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

func TestMessagesSayWhoWroteThemWhereAndWhen(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		s.platform.Advance(time.Hour)
		card := s.post(s.home, question)
		want := func(sent testchat.Event, m surfaces.Message) {
			t.Helper()
			got := next(t, s.messages)
			if m.ID, m.At, m.Addressed = sent.ID, got.At, true; !reflect.DeepEqual(got, m) || got.At.Before(card.At) {
				t.Errorf("got %+v, want %+v, dated after %v", got, m, card.At)
			}
		}
		home, me := s.home.Name(), s.platform.Account(owner)
		want(s.home.Send(owner, "a <b> & c"), surfaces.Message{Chat: home, From: me, Text: "a <b> & c", Direct: true})
		want(s.home.Reply(owner, card, "yes"), surfaces.Message{Chat: home, From: me, Text: "yes", Direct: true,
			ReplyTo: card.ID, UnderRoot: s.platform.Name() == "slack"})
		want(s.home.Send(owner, "yes", testchat.Forwarded), surfaces.Message{Chat: home, From: me, Text: "yes", Direct: true, Relayed: true, Forwarded: true})
		for _, text := range []string{s.platform.Mention() + " allow", "allow " + s.platform.Mention()} {
			want(s.thread.Send(colleague, text), surfaces.Message{Chat: s.thread.Name(), From: s.platform.Account(colleague), Text: "allow"})
		}
	})
}

func TestBotsAreDroppedAndEditsAreMarked(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		s.home.Send(owner, "yes", testchat.FromBot)
		sent := s.home.Send(owner, "delete a.txt")
		s.wantTexts("delete a.txt")
		sent.Edit("yes")
		if m := next(t, s.messages); !m.Edited || m.ID != sent.ID || m.Chat != s.home.Name() {
			t.Errorf("the edit arrived as %+v", m)
		}
	})
}

func TestClickNamesItsCardAndIsAnsweredLiterally(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		ids := map[string]bool{}
		for _, chat := range []testchat.Chat{s.home, s.thread} {
			card := s.post(chat, question)
			seen := chat.Press(owner, card, "Allow once").Seen()
			got := next(t, s.clicks)
			want := surfaces.Click{ID: got.ID, Chat: chat.Name(), Message: card.ID, From: s.platform.Account(owner), Data: allowData}
			if got != want || got.ID == "" || ids[got.ID] || seen != answer {
				t.Errorf("got %+v, answered %q; want %+v with a new id", got, seen, want)
			}
			ids[got.ID] = true
		}
	})
}

func TestRedeliveryKeepsIDs(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		s.home.Send(owner, "yes").Redeliver()
		if first, again := next(t, s.messages), next(t, s.messages); !reflect.DeepEqual(first, again) {
			t.Errorf("%+v came again as %+v", first, again)
		}
		s.home.Press(owner, s.post(s.home, question), "Deny").Redeliver()
		if first, again := next(t, s.clicks), next(t, s.clicks); first != again {
			t.Errorf("%+v came again as %+v", first, again)
		}
	})
}

func TestDroppedConnectionLosesNothing(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		card := s.post(s.home, question)
		s.platform.Drop()
		s.home.Send(owner, "meanwhile")
		s.home.Press(owner, card, "Deny")
		m := next(t, s.messages)
		if m.Text == "hello" { // Its acknowledgement went down with the connection.
			m = next(t, s.messages)
		}
		if m.Text != "meanwhile" || next(t, s.clicks).Data != "d:1" {
			t.Errorf("got %+v, or another click", m)
		}
	})
}

func TestClickIsAcknowledgedWhileTheInboxHangsAndStillCounts(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		card, release := s.post(s.home, question), s.stall()
		first, second := s.home.Press(owner, card, "Allow once"), s.home.Press(owner, card, "Deny")
		first.WaitAcknowledged()
		second.WaitAcknowledged()
		release()
		if next(t, s.clicks).Data != allowData || next(t, s.clicks).Data != "d:1" {
			t.Error("the clicks are out of order")
		}
	})
}

func TestStuckChatKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		card, elsewhere, release := s.post(s.home, question), s.post(s.thread, question), s.stall()
		s.home.Send(owner, "stop")
		behind := s.home.Press(owner, card, "Allow once")
		s.home.Send(owner, "later")

		// More than a platform shows at a time.
		var texts []string
		for i := range 150 {
			texts = append(texts, fmt.Sprint("elsewhere ", i))
			s.thread.Send(owner, s.platform.Mention()+" "+texts[i])
		}
		s.wantTexts(texts...)
		if seen := s.thread.Press(owner, elsewhere, "Deny").Seen(); seen != answer || next(t, s.clicks).Data != "d:1" {
			t.Errorf("a click elsewhere was answered %q", seen)
		}

		if behind.WaitAcknowledged(); len(s.clicks) > 0 {
			t.Error("the click overtook the message")
		}
		release()
		if s.wantTexts("stop", "later"); next(t, s.clicks).Data != allowData {
			t.Error("the click is not the one that waited")
		}
	})
}

func TestMessagesOutlastAnOutageButClicksAreTurnedAway(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		card := s.post(s.home, question)
		s.down.Store(true)
		alone := s.home.Press(owner, card, "Allow once").Seen()
		s.home.Send(owner, "stop")
		behind := s.home.Press(owner, card, "Allow once").Seen()
		s.home.Send(owner, "status")
		if alone != inbound.TryAgain || behind != inbound.TryAgain {
			t.Errorf("the answers are %q and %q", alone, behind)
		}
		s.down.Store(false)
		if s.wantTexts("stop", "status"); len(s.clicks) > 0 {
			t.Errorf("a click that was turned away counted: %+v", <-s.clicks)
		}
	})
}
