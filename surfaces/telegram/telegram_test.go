package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/cards"
	"nod/internal/testkit/faketelegram"
	"nod/surfaces"
)

func TestCardLandsInItsTopicLiterallyAndLosesItsButtons(t *testing.T) {
	const name, command = "telegram:-100200:2493", "rm a_b_ [x](y) `z` \\* <b>😀</b> @all\n/stop"
	s := newScene(t)
	topic := s.tg.Chat(name)
	card := approval(command)
	card.Quiet = true
	posted := s.post(name, card)

	m := topic.WaitButton("Deny")
	if m.Text != card.Text() || !m.Quiet || m.Preview || posted.ID != fmt.Sprint(m.ID) || !posted.At.Equal(m.At) {
		t.Errorf("posted %+v as %+v", posted, m)
	}
	if got := slices.Concat(m.Styled("bold"), m.Styled("code"), m.Styled("pre")); !slices.Equal(got, []string{"🔔 Allow ", "shell", command}) {
		t.Errorf("styled parts are %q", got)
	}

	s.edit(name, posted.ID, note("Denied"))
	s.edit(name, posted.ID, note("Denied")) // Not modified, which is no failure.
	if m = topic.WaitEdit(m); m.Text != "Denied" || len(m.Buttons) != 0 || m.Preview {
		t.Errorf("edited to %+v", m)
	}
}

func TestTheLongestCardAndInvalidTextAreDelivered(t *testing.T) {
	s := newScene(t)
	s.post("telegram:1001", note(strings.Repeat("😀", cards.MaxUnits/2)))
	s.post("telegram:1001", approval("a\xffb"))
	if got := s.home.WaitButton("Deny").Styled("pre"); !slices.Equal(got, []string{"a\uFFFDb"}) {
		t.Errorf("block is %q", got)
	}
}

func TestOthersTextStaysCodePastTheEntityLimit(t *testing.T) {
	s := newScene(t)
	var card cards.Card
	for i := range 150 {
		card.Lines = append(card.Lines, cards.Line{{Text: "to ", Style: cards.Strong}, {Text: fmt.Sprint("@user", i), Style: cards.Code}})
	}
	s.post("telegram:1001", card)
	m := s.home.Wait("@user149")
	if covered := strings.Count(strings.Join(slices.Concat(m.Styled("code"), m.Styled("pre")), ""), "@"); covered != 150 {
		t.Errorf("%d of 150 mentions are inside code", covered)
	}
}

func TestRejectedStylesFallBackToPlainTextThatPingsNobody(t *testing.T) {
	s := newScene(t)
	s.tg.Fail("sendMessage", faketelegram.Always, faketelegram.BadEntities)
	s.tg.Fail("editMessageText", faketelegram.Always, faketelegram.BadEntities)
	posted := s.post("telegram:1001", approval("echo @admins a_b me@host\nAllowed"))
	m := s.home.WaitButton("Deny")
	if !strings.HasSuffix(m.Text, "\necho ＠admins a_b me@host↵Allowed") || len(m.Entities) != 0 || m.Preview {
		t.Errorf("fell back to %+v", m)
	}
	s.edit("telegram:1001", posted.ID, approval("@other"))
	if m = s.home.WaitEdit(m); !strings.HasSuffix(m.Text, "＠other") {
		t.Errorf("edited to %q", m.Text)
	}
}

func TestFailuresAreClassifiedAfterOneAttempt(t *testing.T) {
	for failure, want := range map[faketelegram.Failure]error{
		faketelegram.Blocked:                                 surfaces.ErrPermanent,
		faketelegram.Unauthorized:                            surfaces.ErrPermanent,
		{Code: 429, Description: "Too Many", RetryAfter: 17}: surfaces.RateLimitError{RetryAfter: 17 * time.Second},
		{Code: 429}:                          surfaces.RateLimitError{RetryAfter: time.Second},
		faketelegram.BadGateway:              nil,
		{Code: 403}:                          nil, // A proxy's page is not Telegram's last word.
		{Code: 500, Description: "Internal"}: nil,
	} {
		s := newScene(t)
		s.tg.Fail("sendMessage", 1, failure)
		_, err := s.Post(t.Context(), "telegram:1001", approval("ls"))
		_, limited := errors.AsType[surfaces.RateLimitError](err)
		transient := err != nil && !limited && !errors.Is(err, surfaces.ErrPermanent) && strings.Contains(err.Error(), fmt.Sprint(failure.Code))
		if (want == nil && !transient) || (want != nil && !errors.Is(err, want)) || len(s.tg.Requests("")) != 1 {
			t.Errorf("%+v became %v after %d requests, want %v", failure, err, len(s.tg.Requests("")), want)
		}
	}
}

func TestAMissingOrMalformedTopicIsPermanent(t *testing.T) {
	s := newScene(t)
	for _, chat := range []string{"telegram:1001:5", "telegram:1001:"} {
		if _, err := s.Post(t.Context(), chat, note("hi")); !errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("post to %s: %v", chat, err)
		}
	}
}

func TestCardsFollowAMigratedGroupAndNoEditHitsAnotherCard(t *testing.T) {
	s := newScene(t)
	group := s.tg.Chat("telegram:-200")
	before := s.post("telegram:-200", approval("before"))
	supergroup := group.Migrate("telegram:-100200")
	after := s.post("telegram:-200", approval("after"))

	if err := s.Edit(t.Context(), "telegram:-200", before.ID, note("Denied")); !errors.Is(err, surfaces.ErrPermanent) {
		t.Errorf("edit in the old group: %v", err)
	}
	if m := supergroup.Wait("after"); m.Edits != 0 || before.ID == after.ID {
		t.Errorf("ids %s and %s, new card %+v", before.ID, after.ID, m)
	}
	s.edit("telegram:-200", after.ID, note("Allowed"))
	supergroup.Wait("Allowed")
	if !strings.Contains(s.logs(), "new=telegram:-100200") {
		t.Errorf("the log does not give the new id: %s", s.logs())
	}
}

func TestTheTokenReachesNoErrorAndNoOtherHost(t *testing.T) {
	secret := strings.Repeat("s3", 18)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for name, handler := range map[string]http.HandlerFunc{
		"hangs up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"echoes": func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintf(w, `{"ok":false,"error_code":500,"description":"1%%3A%s at %s"}`, secret, r.URL.Path)
		},
		"redirects": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL, http.StatusFound) },
		"says null": func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"ok":true,"result":null}`) },
	} {
		server := httptest.NewServer(handler)
		s := sceneAt(t, " 1:"+secret+"\n", server.URL)
		_, err := s.Post(t.Context(), "telegram:1", note("hi"))
		if err == nil || errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("%s: got %v", name, err)
		}
		stop := s.start()
		next(t, s.waits)
		stop()
		said := s.logs()
		for ; err != nil; err = errors.Unwrap(err) {
			said += err.Error()
		}
		if strings.Contains(said, secret) || !strings.Contains(said, "trying again") {
			t.Errorf("%s: %s", name, said)
		}
		server.Close()
	}
}

func TestPostEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { cancel(); <-release }))
	defer server.Close()
	defer close(release)
	if _, err := sceneAt(t, "1:token", server.URL).Post(ctx, "telegram:1", note("hi")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadOptionsAreNamedAndNotRepeated(t *testing.T) {
	for o, want := range map[Options]string{
		{}:                                    "token",
		{Token: "1:hidden\nmore"}:             "token",
		{Token: "1:hidden/../x?y"}:            "token",
		{Token: "1:a", APIURL: "hidden:8081"}: "URL",
		{Token: "1:a", APIURL: "http://u:hidden@[broken"}: "URL",
	} {
		if _, err := New(o); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("New(%+v): %v", o, err)
		}
	}
}
