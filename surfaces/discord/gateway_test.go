package discord

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"nod/internal/testkit/fakediscord"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

func TestADroppedSocketLosesNothing(t *testing.T) {
	s := newScene(t)
	s.start()
	card := s.post(homeChat, approval("ls"))
	s.home.Send(owner, "before")
	s.wantTexts("before")
	s.dc.Offline(func() {
		s.home.Send(owner, "meanwhile")
		s.dc.Press(owner, card, "d:1")
		s.dc.Advance(4 * time.Second) // Too late to acknowledge, and the click still counts.
	})
	s.home.Send(owner, "after")
	s.wantTexts("meanwhile", "after")
	if len(s.clicks) != 1 {
		t.Errorf("%d clicks", len(s.clicks))
	}
	s.wantRequests(fakediscord.Identify, 1)
}

func TestAPressAfterACloseFrameIsNotLost(t *testing.T) {
	s := newScene(t)
	s.start()
	card := s.post(homeChat, approval("ls"))
	s.dc.WaitReceived()
	s.dc.After(fakediscord.Failure{Code: 4000}, func() { s.dc.Press(owner, card, "d:1") })
	s.home.Send(owner, "after")
	if s.wantTexts("after"); len(s.clicks) != 1 {
		t.Errorf("%d clicks", len(s.clicks))
	}
	s.wantRequests(fakediscord.Identify, 1)
}

func TestAnInterruptionIsResumedOrCountsAsAGap(t *testing.T) {
	for name, c := range map[string]struct {
		failure fakediscord.Failure
		gap     bool
	}{
		"op 7":          {fakediscord.Reconnect, false},
		"op 9":          {fakediscord.InvalidSession, true},
		"unknown error": {fakediscord.Failure{Code: 4000}, false},
		"timed out":     {fakediscord.Failure{Code: 4009}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			s.start()
			s.dc.WaitReceived()
			before := s.HeardSince()
			s.slept.Add(int64(time.Second))
			s.dc.Interrupt(c.failure)
			s.home.Send(owner, "after")
			s.wantTexts("after")
			if since := s.HeardSince(); before.IsZero() || since.IsZero() || since.After(before) != c.gap {
				t.Errorf("heard since %v, and then since %v", before, since)
			}
		})
	}
}

func TestABadHandshakeIsTriedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		method  string
		failure fakediscord.Failure
	}{
		"no Hello":      {fakediscord.Connect, fakediscord.Silence},
		"no READY":      {fakediscord.Identify, fakediscord.Silence},
		"op 7 at once":  {fakediscord.Identify, fakediscord.Reconnect},
		"op 9 at once":  {fakediscord.Identify, fakediscord.InvalidSession},
		"no upgrade":    {fakediscord.Connect, fakediscord.BadGateway},
		"no such route": {fakediscord.GetGateway, fakediscord.Failure{Code: 404}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			if c.failure == fakediscord.Silence || c.failure == fakediscord.Reconnect {
				s.handshakeTimeout = 200 * time.Millisecond
			}
			s.dc.Fail(c.method, 1, c.failure)
			s.start()
			s.dc.WaitReceived()
			s.home.Send(owner, "hello")
			s.wantTexts("hello")
		})
	}
}

func TestALinkThatStopsAnsweringIsReplaced(t *testing.T) {
	s := newScene(t)
	s.maxSilence = 500 * time.Millisecond
	s.start()
	s.dc.WaitReceived()
	s.dc.Interrupt(fakediscord.Silence)
	s.home.Send(owner, "hello")
	s.wantTexts("hello")
	s.wantRequests(fakediscord.Identify, 1)
}

func TestACloseCodeIsExplainedAndOutlasted(t *testing.T) {
	for code, says := range map[int]string{
		4004: "token", 4010: "shard", 4011: "too many servers", 4012: "version", 4013: "intents", 4014: "intents",
	} {
		s := newScene(t)
		s.dc.Fail(fakediscord.Identify, 1, fakediscord.Failure{Code: code})
		s.start()
		s.home.Send(owner, "hello")
		if s.wantTexts("hello"); !strings.Contains(s.logs(), says) {
			t.Errorf("close code %d: %s", code, s.logs())
		}
	}
}

func TestAHistoryThatIsWithheldIsNotTakenForAnEmptyOne(t *testing.T) {
	s := newScene(t)
	root, under := s.post(roomChat, note("Started.")), approval("ls")
	s.room.Deny(fakediscord.ReadHistory)
	if missed, err := s.Missed(t.Context(), roomChat, time.Time{}); !errors.Is(err, surfaces.ErrPermanent) {
		t.Errorf("got %+v, %v", missed, err)
	}
	under.ReplyTo = strconv.Itoa(root.ID)
	s.post(roomChat, under) // Discord refuses a reply too, and the card matters more.
}

func TestAnOldButtonWorksInANewRun(t *testing.T) {
	s := newScene(t)
	card := s.post(homeChat, approval("ls"))
	for run := range 2 {
		stop := s.start()
		s.dc.WaitRequests(fakediscord.Identify, run+1)
		if got := s.dc.Click(owner, card, "Allow once"); got != s.answer {
			t.Errorf("answered %q", got)
		}
		stop()
	}
}

func TestAnUnreachableAPIIsRetriedWithBackoff(t *testing.T) {
	s := newScene(t)
	s.dc.Fail(fakediscord.GetGateway, 10, fakediscord.BadGateway)
	s.start()
	s.dc.WaitReceived()
	for i := range 10 {
		if got, want := next(t, s.waits), min(inbound.FirstWait<<i, inbound.MaxWait); got != want {
			t.Errorf("wait %d was %s, want %s", i, got, want)
		}
	}
	if n := strings.Count(s.logs(), "Cannot receive from Discord"); n != 1 {
		t.Errorf("warned %d times", n)
	}
	s.slept.Add(int64(inbound.SteadyAfter))
	s.dc.Drop()
	if s.dc.WaitRequests(fakediscord.Resume, 1); len(s.waits) > 0 {
		t.Error("a steady connection was not replaced at once")
	}
}

func TestIdentifiesStayWithinTheDailyQuota(t *testing.T) {
	const refusals = 100
	s := newScene(t)
	s.dc.Fail(fakediscord.Identify, refusals, fakediscord.Failure{Code: 4000})
	s.start()
	s.dc.WaitReceived()
	if perDay := refusals * 24 * time.Hour / time.Duration(s.slept.Load()); perDay > 600 {
		t.Errorf("that pace makes %d a day", perDay)
	}
}

func TestAQuotaThatOthersUsedUpIsWaitedOut(t *testing.T) {
	s := newScene(t)
	s.dc.SetIdentifies(1000 - spareIdentifies)
	s.sleep = func(ctx context.Context, d time.Duration) {
		s.waits <- d
		<-ctx.Done()
	}
	stop := s.start()
	if got := next(t, s.waits); got != time.Hour {
		t.Errorf("waited %s, want until the quota is reset", got)
	}
	stop()
	s.wantRequests(fakediscord.Connect, 0)
}

func TestTheTokenNeverStepsDownToPlainText(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("connected") }))
	defer plain.Close()
	host := strings.TrimPrefix(plain.URL, "http://")
	g := gateway{receiver: &receiver{surface: sceneAt(t, "token", "https://"+host).surface}}
	dialer := websocket.Dialer{Proxy: g.proxy}
	if _, _, err := dialer.DialContext(t.Context(), "ws://"+host, nil); err == nil { //nolint:bodyclose // It has none.
		t.Error("no error")
	}
}

func TestAGatewayThatRefusesEverySessionIsHungUpOn(t *testing.T) {
	near, far := net.Pipe()
	defer func() { _ = near.Close() }()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	c := &connection{}
	c.open, c.hangUp = context.WithCancelCause(t.Context())
	s := &socket{Conn: near, of: c}
	for i := range maxHandshakeWrites + 1 {
		if _, err := s.Write([]byte("identify")); (err != nil) != (i == maxHandshakeWrites) {
			t.Fatalf("write %d: %v", i, err)
		}
	}
	if c.open.Err() == nil {
		t.Error("the connection is open")
	}
}
