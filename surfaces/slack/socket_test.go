package slack

import (
	"context"
	"fmt"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/fakeslack"
	"nod/surfaces/internal/inbound"
)

const open = "apps.connections.open"

func TestMessageIsAcknowledgedOnlyOnceItIsHandled(t *testing.T) {
	s := newScene(t)
	s.ackWait = time.Hour
	arrived, release := s.stall()
	s.start()
	sent := s.sl.Chat(home).Send(owner, "stop")
	next(t, arrived)
	if s.sl.WaitAck(s.sl.Chat(channel).Send(owner, "elsewhere")); s.sl.Acked(sent) {
		t.Error("a crash would now lose the message")
	}
	release()
	s.sl.WaitAck(sent)
}

func TestFullQueueLeavesMessagesToSlackAndTurnsClicksDown(t *testing.T) {
	s := newScene(t)
	s.ackWait = 0
	arrived, release := s.stall()
	s.start()
	dm, m := s.sl.Chat(home), s.post(home, approval("ls"))
	var texts []string
	for i := range inbound.MaxLaneItems + 1 {
		texts = append(texts, fmt.Sprint(i))
		if dm.Send(owner, texts[i]); i == 0 {
			next(t, arrived)
		}
	}
	extra := dm.Send(owner, "extra")
	press := s.sl.Press(owner, m, "a:1")
	if s.sl.WaitAck(press); s.sl.Answer(press) != inbound.TryAgain || s.sl.Acked(extra) {
		t.Fatal("a full queue took more")
	}
	release()
	s.wantTexts(texts...)
	s.sl.Redeliver(extra)
	s.wantTexts("extra")
}

func TestStoppingFinishesWhatWasAcknowledged(t *testing.T) {
	s := newScene(t)
	s.ackWait = 0
	_, release := s.stall()
	ctx, cancel := context.WithCancel(t.Context())
	done := s.run(ctx)
	s.sl.Chat(home).Send(owner, "one")
	s.sl.WaitAck(s.sl.Chat(home).Send(owner, "two"))
	cancel()
	release()
	if err := next(t, done); err != nil || len(s.messages) != 2 {
		t.Errorf("Run returned %v after %d messages", err, len(s.messages))
	}
}

func TestLostSocketLosesNothing(t *testing.T) {
	s := newScene(t)
	s.start()
	dm := s.sl.Chat(home)
	for i, lose := range []func(){s.sl.DropSocket, func() { s.sl.Disconnect("refresh_requested") }, func() { s.sl.Disconnect("warning") }} {
		s.sl.WaitConnected()
		lose()
		sent := dm.Send(owner, "meanwhile")
		first := next(t, s.messages)
		s.sl.WaitAck(s.sl.Redeliver(sent))
		s.sl.WaitHandled()
		if again := next(t, s.messages); first.ID != sent.MessageID || !reflect.DeepEqual(again, first) {
			t.Errorf("got %+v, then %+v", first, again)
		}
		if wait, opens := next(t, s.waits), len(s.sl.Requests(open)); wait != inbound.FirstWait<<i || opens != i+2 {
			t.Errorf("after %d short connections: waited %v, opened %d", i+1, wait, opens)
		}
	}
	s.ahead.Add(int64(inbound.SteadyAfter))
	s.sl.Disconnect("refresh_requested")
	if s.sl.WaitConnected(); len(s.waits) > 0 {
		t.Error("a steady connection was not replaced at once")
	}
}

func TestConnectingBacksOffAndObeysRetryAfter(t *testing.T) {
	s := newScene(t)
	s.sl.Fail("auth.test", 2, fakeslack.BadGateway)
	s.sl.Fail(open, 1, fakeslack.Failure{Code: 429, RetryAfter: 45})
	s.start()
	s.sl.WaitConnected()
	if got := fmt.Sprint(next(t, s.waits), next(t, s.waits), next(t, s.waits)); got != "250ms 500ms 45s" {
		t.Errorf("waited %s", got)
	}
	s.sl.Fail(open, 1, fakeslack.Failure{Code: 404}) // The library gives up on this one.
	s.sl.DropSocket()
	s.sl.Chat(home).Send(owner, "back")
	s.wantTexts("back")
}

func TestUnreachableAPIIsRetriedAndLoggedOnce(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	s := newScene(t, func(o *Options) { o.APIURL = gone.URL })
	stop := s.start()
	var wait time.Duration
	for range 10 {
		wait = next(t, s.waits)
	}
	if stop(); wait != inbound.MaxWait || strings.Count(s.logs(), "Cannot receive from Slack") != 1 {
		t.Errorf("waited %v, and logged:\n%s", wait, s.logs())
	}
}

func TestRejectedTokenIsExplainedAndTriedAgain(t *testing.T) {
	revokeBot, revokeApp := func(s *scene) { s.sl.Revoke(s.sl.BotToken) }, func(s *scene) { s.sl.Revoke(s.sl.AppToken) }
	for name, c := range map[string]struct {
		before, after func(*scene)
		want          string
	}{
		"app, at the start": {revokeApp, nil, "app token was rejected"},
		"bot, later":        {nil, revokeBot, "bot token was rejected"},
		"app, later":        {nil, revokeApp, "app token was rejected"},
		"app, with no scope": {
			func(s *scene) { s.sl.Fail(open, 1, fakeslack.Failure{Description: "missing_scope"}) }, nil, "connections:write",
		},
		"bot, seen by a post": {nil, func(s *scene) {
			s.sl.Fail("auth.test", 1, fakeslack.Unauthorized)
			s.sl.Fail("chat.postMessage", 1, fakeslack.Unauthorized)
			_, _ = s.Post(t.Context(), channel, note("x"))
		}, "bot token was rejected"},
	} {
		s := newScene(t)
		if c.before != nil {
			c.before(s)
		}
		stop := s.start()
		if c.after != nil {
			s.sl.WaitConnected()
			c.after(s)
		}
		next(t, s.waits)
		for tries := 0; tries < 2 && !strings.Contains(s.logs(), c.want); tries++ {
			next(t, s.waits)
		}
		if stop(); !strings.Contains(s.logs(), c.want) {
			t.Errorf("%s: logged %s", name, s.logs())
		}
	}
}

func TestRevocationOfAnotherTokenChangesNothing(t *testing.T) {
	s := newScene(t)
	s.start()
	s.sl.Revoke("someone else's")
	s.sl.WaitRequests("auth.test", 2)
	s.sl.Chat(home).Send(owner, "still here")
	s.wantTexts("still here")
}
