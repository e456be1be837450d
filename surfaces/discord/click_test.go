package discord

import (
	"fmt"
	"testing"

	"nod/internal/testkit/fakediscord"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

func TestAClickIsAnsweredInPrivateAndLiterally(t *testing.T) {
	s := newScene(t)
	s.answer = "Denied by *me* @everyone https://example.com"
	s.start()
	for _, chat := range []string{homeChat, roomChat} {
		card := s.post(chat, approval("ls"))
		press := s.dc.Press(owner, card, "d:1")
		if got := s.dc.Answers(press)[0]; got.Text != s.answer || len(got.Entities) > 0 || len(got.Pings) > 0 || got.Preview {
			t.Errorf("answered %+v", got)
		}
		want := surfaces.Click{ID: fmt.Sprint(press.ID), Chat: chat, Message: fmt.Sprint(card.ID), From: homeChat, Data: "d:1"}
		if got := next(t, s.clicks); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestStoppingTurnsAwayAWaitingClick(t *testing.T) {
	s := newScene(t)
	entered := s.stall("a:1")
	stop := s.start()
	press := s.dc.Press(owner, s.post(homeChat, approval("ls")), "a:1")
	next(t, entered)
	stop()
	if got := s.dc.Answer(press); got != inbound.TryAgain {
		t.Errorf("answered %q", got)
	}
}

func TestARedeliveredClickIsAnsweredOnce(t *testing.T) {
	s := newScene(t)
	stop := s.start()
	press := s.dc.Press(owner, s.post(homeChat, approval("ls")), "a:1")
	s.dc.Answer(press)
	s.dc.Redeliver(press)
	if a, b := next(t, s.clicks), next(t, s.clicks); a != b {
		t.Errorf("%+v came again as %+v", a, b)
	}
	stop()
	s.wantRequests(fakediscord.FollowUp, 1)
}

func TestAClickIsAnsweredThroughBriefFailures(t *testing.T) {
	s := newScene(t)
	s.start()
	card := s.post(homeChat, approval("ls"))
	for _, f := range []fakediscord.Failure{fakediscord.BadGateway, fakediscord.LostReply, fakediscord.TooManyRequests} {
		s.dc.Fail(fakediscord.Acknowledge, 1, f)
		s.dc.Fail(fakediscord.FollowUp, 1, f)
		before := len(s.dc.Requests(fakediscord.FollowUp))
		if got := s.dc.Click(owner, card, "Deny"); got != s.answer {
			t.Errorf("after %+v, answered %q", f, got)
		}
		s.dc.WaitRequests(fakediscord.FollowUp, before+2)
	}
}
