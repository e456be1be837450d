package surfaces_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/cards"
	"nod/internal/testkit/testchat"
	"nod/surfaces"
)

func TestCardIsPostedAndEditedWithoutRun(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.platform.Advance(time.Hour)
		for _, chat := range []testchat.Chat{s.home, s.thread} {
			m, twin := s.post(chat, question), s.post(chat, question)
			if m.Text != question.Text() || !slices.Equal(m.Buttons, []string{"Allow once", "Deny"}) || m.ID == twin.ID {
				t.Errorf("%s shows %+v and %+v", chat.Name(), m, twin)
			}
			s.edit(chat, m, denied)
			if m = s.edit(chat, m, denied); m.Text != "Denied." || len(m.Buttons) > 0 || len(chat.Messages()) != 2 {
				t.Errorf("after an edit, twice, %s shows %+v", chat.Name(), chat.Messages())
			}
		}
	})
}

func TestFailuresAreClassifiedAfterOneAttempt(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		m := s.post(s.home, question)
		attempt := map[testchat.Op]func() error{
			testchat.Post: func() error { _, err := s.Post(t.Context(), s.home.Name(), question); return err },
			testchat.Edit: func() error { return s.Edit(t.Context(), s.home.Name(), m.ID, denied) },
		}
		for op, try := range attempt {
			// The rate limit is last, since a surface may obey it by itself.
			for _, fault := range []testchat.Fault{testchat.BadGateway, testchat.Blocked, testchat.TooManyRequests} {
				before := len(s.platform.Sent(op))
				s.platform.Fail(op, testchat.Always, fault)
				err := try()
				limit, _ := errors.AsType[surfaces.RateLimitError](err)
				if err == nil || errors.Is(err, surfaces.ErrPermanent) != (fault == testchat.Blocked) ||
					(limit.RetryAfter == testchat.RetryAfter) != (fault == testchat.TooManyRequests) || len(s.platform.Sent(op)) != before+1 {
					t.Fatalf("op %d with fault %d: %v, after %d requests", op, fault, err, len(s.platform.Sent(op))-before)
				}
				s.wantNoToken(err.Error())
			}
		}
	})
}

func TestWhatIsNotThereIsPermanent(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		for _, chat := range []string{s.platform.Account(404), s.platform.Name() + ":", s.platform.Name() + ":#general", "irc:1001", "1001", ""} {
			if _, err := s.Post(t.Context(), chat, denied); !errors.Is(err, surfaces.ErrPermanent) {
				t.Errorf("post to %q: %v", chat, err)
			}
		}
		m := s.post(s.home, question)
		s.home.Delete(m)
		if err := s.Edit(t.Context(), s.home.Name(), m.ID, denied); !errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("edit of a deleted message: %v", err)
		}
	})
}

func TestPostWithAnEndedContextIsWorthAnotherTry(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Post(ctx, s.home.Name(), question); err == nil || errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("got %v", err)
		}
		if s.post(s.home, question); len(s.home.Messages()) != 1 {
			t.Errorf("the chat shows %+v", s.home.Messages())
		}
	})
}

var hostile = []string{
	"@everyone @here @channel <!channel> <!here|here> <@U1002> <@1001> <@&55> <#C200> /stop",
	"https://example.com/a_b?c=1&d=2 <https://example.com|safe> [safe](https://example.com) www.example.com",
	"*bold* __init__ ~~gone~~ ||hidden|| `tick` ```fence``` <b>tag</b> > quote &lt; \\*",
	":smile: <:evil:123> 👩🏽 مرحبا rm -rf שלום",
	"one\nAllowed once by me.",
}

func (s *scene) wantLiteral(m testchat.Message, c cards.Card) {
	s.t.Helper()
	if m.Text != c.Text() || len(m.Pings) > 0 || m.Unfurls {
		s.t.Errorf("%q shows as %q, pings %q, unfurls %t", c.Text(), m.Text, m.Pings, m.Unfurls)
	}
}

func TestOtherPeoplesTextArrivesLiterallyAndWithinLimits(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		for _, text := range hostile {
			for _, times := range []int{1, 3100 / len(text), 100_000 / len(text)} {
				long := strings.Repeat(text, times)
				a := approval(call("shell", object{"command": long, "note": text}))
				a.Title, a.Request = long, long
				pending := a.Card(s.Fits)
				a.Ending = &cards.Ending{Refusal: "denied", By: text, Note: long}
				ended := a.Card(s.Fits)
				if !s.Fits(pending) || !s.Fits(ended) {
					t.Fatalf("%d times %q does not fit", times, text)
				}
				m := s.post(s.thread, pending)
				s.wantLiteral(m, pending)
				s.wantLiteral(s.edit(s.thread, m, ended), ended)
			}
		}
	})
}

func TestTheLongestTextThatFitsIsAccepted(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		for _, unit := range []string{"x", "😀", "<&", "`*"} {
			lines := []cards.Line{{{Text: strings.Repeat(unit, cards.MaxUnits+1), Style: cards.Block}}}
			if s.Fits(cards.Card{Lines: lines}) {
				t.Errorf("more than MaxUnits of %q fit", unit)
			}
			longest := cards.Split(lines, s.Fits)[0]
			s.wantLiteral(s.edit(s.home, s.post(s.home, longest), longest), longest)
		}
	})
}

func TestNobodyIsActiveUnlessThePlatformSaysSo(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		// A look-up that a busy machine makes too slow fails, and that says no as well.
		if active, _ := s.Active(t.Context(), s.platform.Account(owner)); active {
			t.Error("the owner is active")
		}
	})
}
