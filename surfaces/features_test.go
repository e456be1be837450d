package surfaces_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/cards"
	"nod/internal/testkit/testchat"
	"nod/surfaces"
)

func as[T any](s *scene) T {
	s.t.Helper()
	able, ok := s.Surface.(T)
	if !ok {
		s.t.Fatalf("the surface is no %s", reflect.TypeFor[T]())
	}
	return able
}

func TestAMessageWithNoTextArrivesAsUnreadable(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		sent := s.home.Send(owner, "", testchat.Voice)
		s.home.Send(owner, "after")
		if m := next(t, s.messages); !m.Unreadable || m.ID != sent.ID || !m.Addressed || m.Text != "" {
			t.Errorf("a voice note arrived as %+v", m)
		}
	})
}

func TestUploadsAreContentAndACaptionIsText(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		largest := bytes.Repeat([]byte("x"), surfaces.MaxFileBytes)
		for _, c := range []struct{ content, text, unread string }{
			{"héllo\n", "héllo\n", ""},
			{"\xef\xbb\xbfhi", "hi", ""},
			{"\xff\xfeh\x00i\x00", "hi", ""},
			{string(largest), string(largest), ""},
			{string(largest) + "x", "", "it is larger than 100 kB"},
			{"\x89PNG\r\n", "", "it is not text"},
			{"a\x00b", "", "it is not text"},
			{"", "", "it is empty"},
		} {
			s.home.Upload(owner, "read this", "notes", []byte(c.content))
			m, want := next(t, s.messages), []surfaces.File{{Name: "notes", Text: c.text, Unread: c.unread}}
			if m.Text != "read this" || m.Relayed || m.Unreadable || !slices.Equal(m.Files, want) {
				t.Errorf("%.20q arrived as %.60v", c.content, m)
			}
		}
		s.home.Upload(owner, "", "yes.txt", []byte("yes"))
		if m := next(t, s.messages); !m.Unreadable || m.Text != "" || m.Files[0].Text != "yes" {
			t.Errorf("a file with no caption arrived as %+v", m)
		}
	})
}

func TestButtonsHaveTheirStyles(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		m := s.post(s.home, cards.Card{Lines: question.Lines, Buttons: [][]cards.Button{{
			{Label: "Yes", Data: "y", Style: cards.Primary},
			{Label: "Allow more", Data: "m"},
			{Label: "No", Data: "n", Style: cards.Danger},
		}}})
		if !slices.Equal(m.Styles, []string{"primary", "", "danger"}) {
			t.Errorf("the styles are %q", m.Styles)
		}
	})
}

func TestNoStylePings(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		for _, style := range []cards.Style{cards.Plain, cards.Strong, cards.Emphasis, cards.Code, cards.Block} {
			c := cards.Card{Lines: []cards.Line{{{Text: hostile[0] + " @ana_b", Style: style}}}}
			s.wantLiteral(s.post(s.thread, c), c)
		}
	})
}

func TestACardUnderAnotherStillBelongsToItsChat(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.start()
		root, under := s.post(s.home, denied), question
		under.ReplyTo = root.ID
		posted, err := s.Post(t.Context(), s.home.Name(), under)
		replies := s.home.Replies(root)
		if err != nil || len(replies) != 1 || replies[0].ID != posted.ID {
			t.Fatalf("posted %+v, %v; the replies are %+v", posted, err, replies)
		}
		s.home.Press(owner, replies[0], "Deny")
		if c := next(t, s.clicks); c.Chat != s.home.Name() || c.Message != posted.ID {
			t.Errorf("the click is %+v", c)
		}
		s.home.Reply(owner, replies[0], "yes")
		m := next(t, s.messages)
		if named := map[bool]string{false: posted.ID, true: root.ID}; m.Chat != s.home.Name() || m.ReplyTo != named[m.UnderRoot] {
			t.Errorf("the reply is %+v", m)
		}
		if err := s.Edit(t.Context(), s.home.Name(), posted.ID, under); err != nil {
			t.Error(err)
		}
	})
}

func TestACardIsPostedEvenIfWhatItRepliesToIsGone(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		for _, chat := range []testchat.Chat{s.home, s.thread} {
			root, under := s.post(chat, denied), question
			under.ReplyTo = root.ID
			chat.Delete(root)
			s.post(chat, under)
		}
	})
}

func TestALinkNamesItsMessage(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		m := s.post(s.thread, denied)
		want := map[string]string{
			"telegram": "https://t.me/c/200/2493/" + m.ID,
			"slack":    "https://test.slack.com/archives/C200/p" + strings.Replace(m.ID, ".", "", 1),
			"discord":  "https://discord.com/channels/77/9009/" + m.ID,
		}[s.platform.Name()]
		if got, err := as[surfaces.Linker](s).Link(t.Context(), s.thread.Name(), m.ID); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestMembershipIsAskedEachTimeAndFailsClosed(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		directory, group := as[surfaces.Directory](s), s.platform.Group()
		want := func(group, account string, member, fails bool) {
			t.Helper()
			if got, err := directory.IsMember(t.Context(), group, account); got != member || (err != nil) != fails {
				t.Errorf("%s in %s: %t, %v", account, group, got, err)
			}
		}
		account := s.platform.Account(colleague)
		want(group, account, false, false)
		s.platform.SetMember(colleague, true)
		want(group, account, true, false)
		want(group, "irc:1002", false, false)
		want(account, account, false, true)
		s.platform.SetMember(colleague, false)
		want(group, account, false, false)

		if !surfaces.IsGroup(group) || surfaces.IsGroup(account) || directory.CheckGroup(t.Context(), group) != nil {
			t.Errorf("%s is no group, or %s is", group, account)
		}
		s.platform.SetMember(colleague, true)
		s.platform.Revoke()
		want(group, account, false, true)
		if directory.CheckGroup(t.Context(), group) == nil {
			t.Error("the check passes with no token")
		}
	})
}

func TestAChatIsCheckedWithoutAPost(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		for chat, works := range map[string]bool{s.home.Name(): true, s.thread.Name(): true, s.platform.Account(404): false} {
			if err := as[surfaces.Directory](s).CheckChat(t.Context(), chat); (err == nil) != works {
				t.Errorf("%s: %v", chat, err)
			}
		}
		if len(s.platform.Sent(testchat.Post)) > 0 {
			t.Error("the check posted")
		}
	})
}

func TestWhatWasMissedIsReadOrSaidToBeLost(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		history, card := as[surfaces.History](s), s.post(s.home, question)
		since := time.Now().Add(time.Hour)
		var old testchat.Event
		s.platform.Unheard(func() {
			old = s.home.Send(owner, "delete a.txt")
			s.platform.Advance(2 * time.Hour)
			old.Edit("keep a.txt")
			s.home.Reply(owner, card, "revoke")
			for range 150 {
				s.home.Send(owner, "noise", testchat.FromBot)
			}
			s.home.Send(owner, "", testchat.Voice)
		})
		missed, err := history.Missed(t.Context(), s.home.Name(), since)
		if s.platform.Name() == "telegram" {
			if !errors.Is(err, surfaces.ErrPermanent) {
				t.Errorf("got %+v, %v", missed, err)
			}
			return
		}
		if err != nil || len(missed) != 3 {
			t.Fatalf("got %+v, %v", missed, err)
		}
		edit, reply, voice := missed[0], missed[1], missed[2]
		if !edit.Edited || edit.ID != old.ID || reply.Text != "revoke" || reply.ReplyTo != card.ID ||
			reply.Chat != s.home.Name() || reply.From != s.platform.Account(owner) || !reply.Direct || !voice.Unreadable {
			t.Errorf("got %+v", missed)
		}
	})
}

func TestARejectedTokenIsLoggedAndTriedAgain(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		history := as[surfaces.History](s)
		if !history.HeardSince().IsZero() {
			t.Error("it hears before it runs")
		}
		s.start()
		eventually(t, "it to hear", func() bool { return !history.HeardSince().IsZero() })
		s.platform.Revoke()
		eventually(t, "the cause in the log", s.rejected.Load)
		if !history.HeardSince().IsZero() {
			t.Error("it hears with no token")
		}
		if _, err := s.Post(t.Context(), s.home.Name(), question); !errors.Is(err, surfaces.ErrPermanent) {
			t.Errorf("Post: %v", err)
		}
	})
}

func TestATokenThatWasNeverAcceptedIsNamed(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		s.platform.Revoke()
		s.run()
		eventually(t, "the cause in the log", s.rejected.Load)
	})
}
