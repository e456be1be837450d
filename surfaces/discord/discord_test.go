package discord

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/fakediscord"
	"nod/surfaces"
)

func TestNewChecksItsOptions(t *testing.T) {
	secret := "abc." + "s3cret"
	for _, o := range []Options{
		{}, {Token: secret + " x"}, {Token: secret, APIURL: "127.0.0.1:1"}, {Token: secret, APIURL: "http://127.0.0.1:1?x"},
	} {
		if _, err := New(o); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("New(%+v): %v", o, err)
		}
	}
	dc := fakediscord.New(t)
	dc.Chat(homeChat)
	s := sceneAt(t, "Bot "+dc.Token+"\n", dc.URL+"/")
	if err := surfaces.Typist(s.surface).Typing(t.Context(), homeChat); err != nil || len(dc.Requests(fakediscord.Typing)) != 1 {
		t.Errorf("Typing with a pasted token: %v", err)
	}
	if active, err := s.Active(t.Context(), homeChat); active || err != nil {
		t.Errorf("Active: %t, %v", active, err)
	}
}

func TestPostAndEditInEveryKindOfChat(t *testing.T) {
	s := newScene(t)
	s.dc.Thread("discord:3003")
	s.dc.Advance(time.Hour)
	for _, name := range []string{homeChat, roomChat, "discord:3003"} {
		card := approval("rm x")
		card.Quiet = name == roomChat
		posted, err := s.Post(t.Context(), name, card)
		if err != nil {
			t.Fatal(err)
		}
		chat := s.dc.Chat(name)
		m := chat.Wait("Allow shell?\nrm x")
		want := []fakediscord.Button{{Label: "Allow once", Data: "a:1", Style: 2}, {Label: "Deny", Data: "d:1", Style: 2}}
		if posted.ID != fmt.Sprint(m.ID) || !posted.At.Equal(m.At) || m.Quiet != card.Quiet || !slices.Equal(m.Buttons, want) {
			t.Errorf("%s: posted %+v as %+v", name, posted, m)
		}
		ended := note("Denied")
		ended.Quiet = card.Quiet
		if err := s.Edit(t.Context(), name, posted.ID, ended); err != nil {
			t.Fatal(err)
		}
		if m = chat.WaitEdit(m); m.Text != "Denied" || len(m.Buttons) != 0 || len(chat.Messages()) != 1 {
			t.Errorf("%s: edited to %+v", name, m)
		}
		chat.Delete(m)
		if err := s.Edit(t.Context(), name, posted.ID, ended); !errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("%s: edit of a deleted message: %v", name, err)
		}
	}
	s.wantRequests(fakediscord.GetChannel, 3)
	s.wantRequests(fakediscord.OpenDirect, 1)
}

func TestAChatThatWroteNeedsNoLookUp(t *testing.T) {
	s := newScene(t)
	s.start()
	s.home.Send(owner, "hi")
	s.wantTexts("hi")
	s.post(homeChat, note("hello"))
	s.wantRequests(fakediscord.GetChannel, 0)
}

func TestBadAddressesAreRefusedWithFewRequests(t *testing.T) {
	s := newScene(t)
	refused := func(chat string) {
		t.Helper()
		if _, err := s.Post(t.Context(), chat, note("x")); !errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("Post to %q: %v", chat, err)
		}
	}
	for _, chat := range []string{"", "1001", "telegram:1001", "discord:", "discord:me", "discord:1/../2", "discord:1:2"} {
		refused(chat)
	}
	if err := s.Edit(t.Context(), homeChat, "1/../2", note("x")); !errors.Is(err, surfaces.ErrPermanent) {
		t.Errorf("Edit: %v", err)
	}
	s.wantRequests("", 0)
	for range 5 {
		refused("discord:9")
	}
	s.wantRequests("", 2)
	refused("discord:" + s.home.ChannelID())

	s.dc.Channel("discord:9")
	s.slept.Add(int64(unknownLife))
	s.post("discord:9", note("the bot was added meanwhile"))
}

func TestAFailedLookUpIsNotTakenForAnAnswer(t *testing.T) {
	s := newScene(t)
	s.dc.Fail(fakediscord.GetChannel, 1, fakediscord.BadGateway)
	s.dc.Fail(fakediscord.OpenDirect, 1, fakediscord.Failure{Code: 400, ErrorCode: 40003, Description: "You are opening direct messages too fast"})
	for range 2 {
		if _, err := s.Post(t.Context(), homeChat, note("x")); err == nil || errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("Post: %v", err)
		}
	}
	s.post(homeChat, note("x"))
}

func TestFailuresAreClassifiedAfterOneAttempt(t *testing.T) {
	var global bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&global)
	for name, c := range map[string]struct {
		failure   fakediscord.Failure
		permanent bool
		wait      time.Duration
		says      string
	}{
		"429":          {failure: fakediscord.Failure{Code: 429, Description: "slow", RetryAfter: 90.5}, wait: 90500 * time.Millisecond},
		"proxy's 429":  {failure: fakediscord.Failure{Code: 429, RetryAfter: 7}, wait: 7 * time.Second},
		"bare 429":     {failure: fakediscord.Failure{Code: 429}, wait: time.Second},
		"502":          {failure: fakediscord.BadGateway, says: "502"},
		"blocked":      {failure: fakediscord.Blocked, permanent: true, says: "Cannot send messages to this user"},
		"unauthorized": {failure: fakediscord.Unauthorized, permanent: true, says: "token was rejected"},
	} {
		s := newScene(t)
		s.dc.Fail(fakediscord.PostMessage, fakediscord.Always, c.failure)
		_, err := s.Post(t.Context(), homeChat, note("x"))
		if err == nil || errors.Is(err, surfaces.ErrPermanent) != c.permanent || retryAfter(err) != c.wait || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
		s.wantRequests(fakediscord.PostMessage, 1)
	}
	if global.Len() > 0 {
		t.Errorf("the library logged %q", &global)
	}
}

func TestARetryAfterALostReplyPostsOnce(t *testing.T) {
	s := newScene(t)
	s.dc.Fail(fakediscord.PostMessage, 2, fakediscord.LostReply)
	for range 2 {
		if _, err := s.Post(t.Context(), homeChat, approval("ls")); err == nil {
			t.Fatal("Post worked")
		}
	}
	first := s.post(homeChat, approval("ls"))
	if again := s.post(homeChat, approval("ls")); again.ID == first.ID || len(s.home.Messages()) != 2 {
		t.Errorf("got %+v, want one card for the retries and one for the new post", s.home.Messages())
	}
}

func TestASpentBucketHoldsUpOnlyItsOwnChat(t *testing.T) {
	s := newScene(t)
	s.dc.Limit(2, time.Hour)
	s.post(homeChat, note("1"))
	s.post(homeChat, note("2"))
	_, err := s.Post(t.Context(), homeChat, note("3"))
	if retryAfter(err) == 0 {
		t.Fatalf("Post: %v", err)
	}
	s.wantRequests(fakediscord.PostMessage, 2)
	s.post(roomChat, note("elsewhere"))
	s.slept.Add(int64(retryAfter(err)))
	s.dc.Advance(time.Hour)
	s.post(homeChat, note("3"))
}

func TestAGlobalLimitHoldsPostsButNotClicks(t *testing.T) {
	s := newScene(t)
	s.start()
	card := s.post(homeChat, approval("ls"))
	s.dc.WaitReceived()
	s.dc.Fail(fakediscord.PostMessage, 1, fakediscord.Failure{Code: 429, Description: "slow", RetryAfter: 60, Global: true})
	for _, chat := range []string{homeChat, roomChat} {
		if _, err := s.Post(t.Context(), chat, note("x")); retryAfter(err) != time.Minute {
			t.Errorf("Post to %s: %v", chat, err)
		}
	}
	s.wantRequests(fakediscord.PostMessage, 2)
	if got := s.dc.Click(owner, card, "Deny"); got != s.answer {
		t.Errorf("answered %q", got)
	}
}

func TestOddServersLeakNoTokenAndPassForNoSuccess(t *testing.T) {
	token, interaction := "bot-"+"s3cret", "click-"+"s3cret"
	for name, handle := range map[string]http.HandlerFunc{
		"echo": func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"message": %q}`, r.URL.Path+r.Header.Get("Authorization"))
		},
		"hang-up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"page":    func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/elsewhere") {
				t.Error("followed a redirect")
			}
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
	} {
		server := httptest.NewServer(handle)
		s := sceneAt(t, token, server.URL)
		_, err := s.api.try(t.Context(), interaction, raw("POST", server.URL+"/"+interaction, nil, new(object)))
		if err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", name, err)
		}
		server.Close()
	}
}

func TestPostObeysItsContextAndIgnoresBrokenHeaders(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("hang")) {
			cancel()
			<-r.Context().Done()
			return
		}
		w.Header().Set("X-RateLimit-Reset-After", "soon")
		_, _ = io.WriteString(w, `{"id": "5", "timestamp": "2026-01-02T03:04:05.678000+00:00", "components": [{"type": 17}]}`)
	}))
	defer server.Close()
	s := sceneAt(t, "token", server.URL)
	if posted, err := s.Post(ctx, roomChat, note("x")); err != nil || posted.ID != "5" {
		t.Errorf("Post: %+v, %v", posted, err)
	}
	if _, err := s.Post(ctx, roomChat, note("hang")); !errors.Is(err, context.Canceled) {
		t.Errorf("Post: %v", err)
	}
}

func TestEarlier(t *testing.T) {
	s := newScene(t)
	stop := s.start()
	s.home.Send(owner, "oldest")
	s.home.Send(owner, "", fakediscord.With("type", 21), fakediscord.With("referenced_message", object{"id": "7", "author": object{"id": "8"}, "content": "starter"}))
	for range pageMessages {
		s.post(homeChat, note("nod's own"))
	}
	s.home.Send(8, "", fakediscord.FromBot(), fakediscord.With("embeds", []object{{"title": "Alert", "description": "disk full"}}))
	s.home.Send(owner, "a thread's name", fakediscord.With("type", 18))
	s.home.Send(owner, "passed on", fakediscord.Forwarded())
	last := s.home.Send(owner, "not before itself")
	s.room.Send(owner, "withheld")
	s.room.Send(owner, fakediscord.Mention+" seen")
	lastInRoom := s.room.Send(owner, "x")
	stop()

	var archive surfaces.Archive = sceneAt(t, s.dc.Token, s.dc.URL).surface // One that never ran.
	for _, c := range []struct {
		chat          string
		before, limit int
		want          []string
	}{
		{homeChat, last.MessageID, 10, []string{"oldest", "starter", "Alert\ndisk full", "passed on"}},
		{homeChat, last.MessageID, 1, []string{"passed on"}},
		{homeChat, last.MessageID, 0, nil},
		{roomChat, lastInRoom.MessageID, 10, []string{"seen"}},
	} {
		found, err := archive.Earlier(t.Context(), c.chat, fmt.Sprint(c.before), c.limit)
		if err != nil || !slices.EqualFunc(found, c.want, func(m surfaces.Message, want string) bool {
			return m.Text == want && m.Chat == c.chat && m.Direct == (c.chat == homeChat) && m.Relayed == (want == "passed on")
		}) {
			t.Errorf("got %+v, %v; want %q", found, err, c.want)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	var c cache[int]
	for i := range maxCached + 10 {
		c.put(fmt.Sprint(i), i, forever)
	}
	if last := maxCached + 9; len(c.entries) != maxCached || c.get(fmt.Sprint(last), time.Now()) != last {
		t.Errorf("%d entries, or the newest is gone", len(c.entries))
	}
}
