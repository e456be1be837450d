package discord

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/fakediscord"
	"nod/surfaces"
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

func TestInterruptionsResumeOrStartAfresh(t *testing.T) {
	for name, c := range map[string]struct {
		failure             fakediscord.Failure
		resumes, identifies int
	}{
		"op 7":          {fakediscord.Reconnect, 2, 1},
		"unknown error": {fakediscord.Failure{Code: 4000}, 2, 1},
		"going away":    {fakediscord.Failure{Code: 1001}, 2, 1},
		"op 9":          {fakediscord.InvalidSession, 0, 3},
		"bad sequence":  {fakediscord.Failure{Code: 4007}, 0, 3},
		"timed out":     {fakediscord.Failure{Code: 4009}, 0, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.start()
			for range 2 {
				s.dc.Interrupt(c.failure)
				s.home.Send(owner, "after")
				s.wantTexts("after")
			}
			s.wantRequests(fakediscord.Resume, c.resumes)
			s.wantRequests(fakediscord.Identify, c.identifies)
			for _, r := range s.dc.Requests(fakediscord.Resume) {
				if r.URL != "/resume" || r.Error != "" {
					t.Errorf("resumed with %+v", r)
				}
			}
			if wait := next(t, s.waits); c.failure == fakediscord.InvalidSession && wait < time.Second {
				t.Errorf("waited only %s", wait)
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
			if c.failure == fakediscord.Silence {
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
	s.dc.Heartbeat(50 * time.Millisecond)
	s.start()
	s.dc.WaitReceived()
	s.dc.Heartbeat(time.Hour)
	s.dc.Interrupt(fakediscord.Silence)
	s.home.Send(owner, "hello")
	s.wantTexts("hello")
	s.wantRequests(fakediscord.Identify, 1)
}

func TestFatalCloseCodesEndRun(t *testing.T) {
	for code, says := range map[int]string{4004: "token", 4010: "shard", 4011: "too many servers", 4012: "version", 4013: "intents", 4014: "intents"} {
		s := newScene(t)
		ended, _ := s.run()
		s.dc.Interrupt(fakediscord.Failure{Code: code})
		if err := next(t, ended); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("close code %d: %v", code, err)
		}
		s.wantRequests(fakediscord.Connect, 1)
	}
}

func TestARevokedTokenEndsRun(t *testing.T) {
	s := newScene(t)
	wantRejected := func(ended <-chan error) {
		t.Helper()
		if err := next(t, ended); !errors.Is(err, errBadToken) || strings.Contains(err.Error()+s.logs(), s.dc.Token) {
			t.Errorf("Run: %v", err)
		}
	}
	ended, _ := s.run()
	s.dc.WaitReceived()
	s.dc.Fail(fakediscord.PostMessage, 1, fakediscord.Unauthorized)
	if _, err := s.Post(t.Context(), homeChat, note("x")); !errors.Is(err, surfaces.ErrPermanent) {
		t.Errorf("Post: %v", err)
	}
	wantRejected(ended)

	ended, _ = s.run()
	s.dc.WaitRequests(fakediscord.Identify, 2)
	s.dc.Revoke()
	wantRejected(ended)

	ended, _ = s.run()
	wantRejected(ended)
	s.wantRequests(fakediscord.Connect, 2)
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
		if got, want := next(t, s.waits), min(firstWait<<i, maxWait); got != want {
			t.Errorf("wait %d was %s, want %s", i, got, want)
		}
	}
	if n := strings.Count(s.logs(), "Cannot receive from Discord"); n != 1 {
		t.Errorf("warned %d times", n)
	}
	s.slept.Add(int64(steadyTime))
	s.dc.Drop()
	if got := next(t, s.waits); got != firstWait {
		t.Errorf("after a steady connection, waited %s", got)
	}
}

func TestIdentifiesStayWithinTheDailyQuota(t *testing.T) {
	const refusals = 100
	s := newScene(t)
	s.dc.Fail(fakediscord.Identify, refusals, fakediscord.InvalidSession)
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
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("connected") }))
	defer server.Close()
	host := strings.TrimPrefix(server.URL, "http://")
	g := gateway{surface: sceneAt(t, "token", "https://"+host).surface}
	if _, err := g.dial(t.Context(), "ws://"+host); err == nil {
		t.Error("no error")
	}
}
