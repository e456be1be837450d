package discord

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nod/internal/fakediscord"
	"nod/surfaces"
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

func TestClicksAreAcknowledgedWhileTheStoreIsSlow(t *testing.T) {
	s := newScene(t)
	entered, release := s.stall("a:1")
	s.start()
	card := s.post(homeChat, approval("ls"))
	first := s.dc.Press(owner, card, "a:1")
	next(t, entered)
	second := s.dc.Press(owner, card, "d:1")
	s.dc.WaitAcknowledged(first)
	s.dc.WaitAcknowledged(second)
	s.dc.Advance(10 * time.Second)
	release()
	if s.dc.Answer(first) != s.answer || s.dc.Answer(second) != s.answer || next(t, s.clicks).Data != "a:1" {
		t.Error("the clicks were not handled in order")
	}
}

func TestASlowChatKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	s := newScene(t)
	entered, release := s.stall("stop")
	s.start()
	card := s.post(homeChat, approval("ls"))
	s.home.Send(owner, "stop")
	next(t, entered)
	press := s.dc.Press(owner, card, "a:1")
	s.home.Send(owner, "later")
	s.room.Send(owner, fakediscord.Mention+" elsewhere")
	s.wantTexts("elsewhere")
	s.dc.WaitAcknowledged(press)
	if len(s.clicks) > 0 {
		t.Error("the click overtook the message")
	}
	release()
	s.wantTexts("stop", "later")
	next(t, s.clicks)
}

func TestAMessageIsHeldWhileTheStoreIsDown(t *testing.T) {
	s := newScene(t)
	var up atomic.Bool
	s.before = func(_ context.Context, what string) error {
		if what == "stop" && !up.Load() {
			return errStoreDown
		}
		return nil
	}
	s.start()
	card := s.post(homeChat, approval("ls"))
	s.home.Send(owner, "stop")
	s.home.Send(owner, "later")
	if got := s.dc.Click(owner, card, "Allow once"); got != tryAgain {
		t.Errorf("a click behind it was answered %q", got)
	}
	up.Store(true)
	s.wantTexts("stop", "later")
	s.home.Send(owner, "last")
	s.wantTexts("last")
	if len(s.clicks) > 0 {
		t.Error("the click counted after all")
	}
}

func TestAClickIsRetriedAndThenTurnedAway(t *testing.T) {
	s := newScene(t)
	var failures atomic.Int64
	s.before = func(context.Context, string) error {
		if failures.Add(-1) >= 0 {
			return errStoreDown
		}
		return nil
	}
	s.start()
	card := s.post(homeChat, approval("ls"))
	for n, want := range map[int64]string{maxTries - 1: s.answer, maxTries: tryAgain} {
		failures.Store(n)
		if got := s.dc.Click(owner, card, "Deny"); got != want {
			t.Errorf("after %d failures, answered %q", n, got)
		}
	}
}

func TestAClickThatWaitsTooLongNeverCounts(t *testing.T) {
	s := newScene(t)
	s.clickExpiry = 0
	s.start()
	got := s.dc.Click(owner, s.post(homeChat, approval("ls")), "Allow once")
	s.home.Send(owner, "later")
	s.wantTexts("later")
	if got != tryAgain || len(s.clicks) > 0 {
		t.Errorf("answered %q, and handled %d", got, len(s.clicks))
	}
}

func TestStoppingTurnsAwayAWaitingClick(t *testing.T) {
	s := newScene(t)
	entered, _ := s.stall("a:1")
	stop := s.start()
	press := s.dc.Press(owner, s.post(homeChat, approval("ls")), "a:1")
	next(t, entered)
	stop()
	if got := s.dc.Answer(press); got != tryAgain {
		t.Errorf("answered %q", got)
	}
}

func TestAFullQueueKeepsRoomForEdits(t *testing.T) {
	s := newScene(t)
	entered, release := s.stall("first")
	s.start()
	card := s.post(homeChat, approval("ls"))
	first := s.home.Send(owner, "first")
	next(t, entered)
	want := []string{"first"}
	for i := range maxChatEvents {
		want = append(want, fmt.Sprint(i))
		s.home.Send(owner, fmt.Sprint(i))
	}
	s.home.Send(owner, "dropped")
	s.home.Edit(first, "edited")
	if got := s.dc.Click(owner, card, "Deny"); got != tryAgain {
		t.Errorf("answered %q", got)
	}
	release()
	s.wantTexts(append(want, "edited")...)
	if n := strings.Count(s.logs(), "Too much is waiting"); n != 1 {
		t.Errorf("logged the overflow %d times", n)
	}
}

func TestRedeliveryKeepsIdsAndAnswersOnce(t *testing.T) {
	s := newScene(t)
	stop := s.start()
	s.dc.Redeliver(s.home.Send(owner, "yes"))
	if a, b := next(t, s.messages), next(t, s.messages); a != b {
		t.Errorf("%+v came again as %+v", a, b)
	}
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
