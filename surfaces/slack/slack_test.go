package slack

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"nod/cards"
	"nod/internal/testkit/fakeslack"
	"nod/surfaces"
)

func TestNewNamesWhatIsWrong(t *testing.T) {
	bot, app := "xox"+"b-secret", "xa"+"pp-secret"
	for _, c := range []struct {
		Options
		want string
	}{
		{Options{AppToken: app}, "bot token"},
		{Options{BotToken: bot}, "app token"},
		{Options{BotToken: app, AppToken: bot}, "bot token"},
		{Options{BotToken: bot, AppToken: bot}, "app token"},
		{Options{BotToken: bot + " x", AppToken: app}, "bot token"},
		{Options{BotToken: bot, AppToken: app, APIURL: "127.0.0.1:1"}, "API URL"},
	} {
		if _, err := New(c.Options); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want an error about the %s", err, c.want)
		}
	}
}

func TestCardIsPostedAndEditedInEveryKindOfChat(t *testing.T) {
	s := newScene(t)
	for _, chat := range []string{home, channel, thread, "slack:G300", home + ":" + root} {
		s.sl.Chat(chat)
		card := approval("ls\n-l")
		m := s.post(chat, card)
		got := fmt.Sprintf("%q", [][]string{m.Styled("bold"), m.Styled("code"), m.Styled("pre"), m.Styled("italic")})
		if m.Text != card.Text() || got != `[["Tool: "] ["shell"] ["ls\n-l"] ["Waiting"]]` || len(m.Buttons) != 3 {
			t.Errorf("%s shows %+v", chat, m)
		}
		if m = s.edit(chat, m, note("Allowed.")); m.Text != "Allowed." || len(m.Buttons) != 0 {
			t.Errorf("%s shows %+v after the edit", chat, m)
		}
	}
	if n := len(s.sl.Requests("conversations.open")); n != 1 {
		t.Errorf("the direct chat was looked up %d times", n)
	}
}

func TestAnotherProcessEditsInADirectChat(t *testing.T) {
	s := newScene(t)
	m := s.post(home, approval("ls"))
	other := newScene(t, func(o *Options) { o.APIURL = s.sl.URL })
	other.sl = s.sl
	if m = other.edit(home, m, note("Denied.")); m.Text != "Denied." {
		t.Errorf("got %q", m.Text)
	}
}

var hostile = []string{
	"@everyone @here @channel <!channel> <!here|here> <@U1002> <!subteam^S1> <#C200>",
	"https://example.com/a?b=1&c=2 <https://example.com|safe> www.example.com",
	"*bold* _under_score_ ~gone~ `tick` ```fence``` [x](y) > quote &lt; &amp;",
	":smile: 👩‍👩‍👧 مرحبا שלום \u202egnp.exe",
	"one\nAllowed once by me.\n",
}

func wantQuiet(t *testing.T, m fakeslack.Message) {
	t.Helper()
	if len(m.Pings) > 0 || len(m.Unfurls) > 0 || strings.ContainsAny(m.Fallback, "<>") {
		t.Errorf("pings %q, unfurls %q, notifies with %q", m.Pings, m.Unfurls, m.Fallback)
	}
}

func TestHostileTextStaysTextInEveryStyle(t *testing.T) {
	s := newScene(t)
	for _, text := range hostile {
		for style := range cards.Emphasis + 1 {
			label := clip(text, 60)
			card := cards.Card{Lines: []cards.Line{{{Text: text, Style: style}}}, Buttons: [][]cards.Button{{{Label: label, Data: "x"}}}}
			posted := s.post(channel, card)
			for _, m := range []fakeslack.Message{posted, s.edit(channel, posted, card)} {
				if wantQuiet(t, m); m.Text != text || m.Buttons[0].Label != label {
					t.Errorf("style %d shows %q as %+v", style, text, m)
				}
			}
		}
	}
	for _, r := range s.sl.Requests("") {
		p := r.Params
		if got := []string{p.Get("mrkdwn"), p.Get("parse"), p.Get("unfurl_links"), p.Get("unfurl_media")}; fmt.Sprint(got) != "[false none false false]" {
			t.Fatalf("%s has the switches %v", r.Method, got)
		}
		if !strings.Contains(p.Get("blocks"), `"emoji":false`) {
			t.Fatalf("a label's :emoji: would be replaced: %s", p.Get("blocks"))
		}
	}
}

func shellCard(command string, ending *cards.Ending) cards.Card {
	args, _ := json.Marshal(map[string]string{"command": command})
	return cards.Approval{
		Heading: cards.Heading{Title: "work"}, Call: cards.Call{Tool: "shell", Args: args}, Why: "It changes files.",
		AllowOnce: strings.Repeat("a", 64), Deny: strings.Repeat("d", 64), SeeAll: "s", Ending: ending,
	}.Card(new(surface).Fits)
}

func TestRejectedStylesFallBackToPlainText(t *testing.T) {
	s := newScene(t)
	s.sl.Fail("chat.postMessage", fakeslack.Always, fakeslack.BadBlocks)
	s.sl.Fail("chat.update", fakeslack.Always, fakeslack.BadBlocks)
	card := approval(strings.Join(hostile, "") + strings.Repeat("x", 3300))
	posted := s.post(home, card)
	for _, m := range []fakeslack.Message{posted, s.edit(home, posted, card)} {
		wantQuiet(t, m)
		if !strings.Contains(m.Text, hostile[2]) || !strings.Contains(m.Text, "one↵Allowed") || strings.Count(m.Text, "x") < 3300 || len(m.Buttons) != 3 {
			t.Errorf("got %+v", m)
		}
	}
}

func grid(rows, columns int, b cards.Button) cards.Card {
	c := note("Choose.")
	c.Buttons = slices.Repeat([][]cards.Button{slices.Repeat([]cards.Button{b}, columns)}, rows)
	return c
}

func TestFitsAtEachLimit(t *testing.T) {
	s := newScene(t)
	plain, twin := cards.Button{Label: "x", Data: "x"}, cards.Button{Label: "x", Data: "x", WithNote: "y"}
	labelled := func(label string) cards.Button { return cards.Button{Label: label, Data: strings.Repeat("d", 64)} }
	batch := grid(12, 2, labelled(strings.Repeat("l", 60)))
	batch.Lines = note(strings.Repeat("x", cards.MaxUnits)).Lines
	for name, c := range map[string]struct{ fits, over cards.Card }{
		"text":   {batch, note(strings.Repeat("x", cards.MaxUnits+1))},
		"blocks": {grid(49, 1, plain), grid(50, 1, plain)},
		"row":    {grid(1, 25, plain), grid(1, 26, plain)},
		"twins":  {grid(1, 12, twin), grid(1, 13, twin)},
		"label":  {grid(1, 1, labelled(strings.Repeat("x", 75))), grid(1, 1, labelled(strings.Repeat("😀", 38)))},
		"data":   {grid(1, 1, plain), grid(1, 1, cards.Button{Label: "x"})},
		"spans": {
			cards.Card{Lines: []cards.Line{slices.Repeat(cards.Line{{Text: "x", Style: cards.Code}}, 200)}},
			cards.Card{Lines: []cards.Line{slices.Repeat(cards.Line{{Text: "x", Style: cards.Code}}, 300)}},
		},
	} {
		if !s.Fits(c.fits) || s.Fits(c.over) {
			t.Errorf("%s: within the limit %t, past it %t", name, s.Fits(c.fits), s.Fits(c.over))
		}
		s.post(home, c.fits)
	}
}

func TestWhateverFitsIsAcceptedAtFirstTry(t *testing.T) {
	s := newScene(t)
	text := func(most int) *rapid.Generator[string] {
		return rapid.Custom(func(t *rapid.T) string {
			return strings.Repeat(rapid.SampledFrom([]string{"x", "<", "&", "@", "\"", "\n", "語", "😀", "\xff"}).Draw(t, "unit"), rapid.IntRange(0, most).Draw(t, "n"))
		})
	}
	span := rapid.Custom(func(t *rapid.T) cards.Span {
		return cards.Span{Text: text(1200).Draw(t, "text"), Style: cards.Style(rapid.IntRange(0, 4).Draw(t, "style"))}
	})
	button := rapid.Custom(func(t *rapid.T) cards.Button {
		return cards.Button{Label: "x" + text(38).Draw(t, "label"), Data: "x", WithNote: text(5).Draw(t, "twin")}
	})
	rapid.Check(t, func(t *rapid.T) {
		c := cards.Card{Buttons: rapid.SliceOf(rapid.SliceOf(button)).Draw(t, "buttons")}
		for _, line := range rapid.SliceOfN(rapid.SliceOf(span), 1, 20).Draw(t, "lines") {
			c.Lines = append(c.Lines, line)
		}
		if !s.Fits(c) || c.Text() == "" {
			t.SkipNow()
		}
		wantQuiet(s.t, s.edit(home, s.post(home, c), c))
		if logs := s.logs(); logs != "" {
			t.Fatal(logs)
		}
	})
}

func TestFailuresAreClassifiedAfterOneAttempt(t *testing.T) {
	for _, c := range []struct {
		failure   fakeslack.Failure
		permanent bool
		wait      time.Duration
	}{
		{fakeslack.Failure{Code: 429, Description: "ratelimited", RetryAfter: 7}, false, 7 * time.Second},
		{fakeslack.Failure{Code: 429}, false, time.Second},
		{fakeslack.Failure{Description: "ratelimited"}, false, time.Second},
		{fakeslack.BadGateway, false, 0},
		{fakeslack.Failure{Code: 200}, false, 0},
		{fakeslack.InternalError, false, 0},
		{fakeslack.Blocked, true, 0},
		{fakeslack.Unauthorized, true, 0},
	} {
		s := newScene(t)
		m := s.post(thread, note("x"))
		for _, method := range []string{"chat.postMessage", "chat.update", "conversations.open", "conversations.replies"} {
			s.sl.Fail(method, 1, c.failure)
		}
		_, posting := s.Post(t.Context(), thread, note("y"))
		_, opening := s.Post(t.Context(), home, note("y"))
		_, reading := s.Earlier(t.Context(), thread, m.ID, 1)
		for _, err := range []error{posting, opening, reading, s.Edit(t.Context(), thread, m.ID, note("y"))} {
			limit, _ := errors.AsType[surfaces.RateLimitError](err)
			if err == nil || errors.Is(err, surfaces.ErrPermanent) != c.permanent || limit.RetryAfter != c.wait {
				t.Errorf("%+v: got %v", c.failure, err)
			}
		}
	}
}

func TestUndeliverableChatsSayWhy(t *testing.T) {
	s := newScene(t)
	wantPermanent := func(chat, why string) {
		t.Helper()
		if _, err := s.Post(t.Context(), chat, note("x")); !errors.Is(err, surfaces.ErrPermanent) || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: got %v, want %q", chat, err, why)
		}
	}
	wantPermanent("slack:C404", "invite the app")
	wantPermanent("slack:U404", "member id")
	for _, chat := range []string{"slack:#general", "slack:D1001", "slack:C200:17", "telegram:1"} {
		wantPermanent(chat, "not of the form")
	}
	s.sl.RemoveScope("chat:write")
	wantPermanent(channel, "the scope chat:write")
}

func TestOddServersNeitherSucceedNorLeakTheToken(t *testing.T) {
	for name, serve := range map[string]http.HandlerFunc{
		"no answer": func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"ok":false}`) },
		"echo": func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintf(w, `{"ok":false,"error":%q}`, r.Header.Get("Authorization"))
		},
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				t.Error("the token followed a redirect")
			}
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
	} {
		server := httptest.NewServer(serve)
		s := newScene(t, func(o *Options) { o.APIURL = server.URL })
		_, posting := s.Post(t.Context(), channel, note("x"))
		_, looking := s.Active(t.Context(), home)
		for _, err := range []error{posting, looking, s.Edit(t.Context(), home, root, note("x")), s.Edit(t.Context(), channel, root, note("x"))} {
			if err == nil || strings.Contains(err.Error(), s.sl.BotToken) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		server.Close()
	}
}

func TestPresenceIsCachedAndSoAreItsFailures(t *testing.T) {
	s := newScene(t)
	want := func(after time.Duration, active, fails bool, lookups int) {
		t.Helper()
		s.ahead.Add(int64(after))
		got, err := s.Active(t.Context(), home)
		if n := len(s.sl.WaitRequests("users.getPresence", lookups)); got != active || (err != nil) != fails || n != lookups {
			t.Fatalf("active %t, error %v, after %d look-ups", got, err, n)
		}
	}
	want(0, false, false, 1)
	s.sl.SetActive(owner, true)
	want(presenceLife-1, false, false, 1)
	want(1, true, false, 2)
	s.sl.Fail("users.getPresence", 1, fakeslack.NoAnswer)
	want(presenceLife, false, true, 3)
	want(0, false, true, 3)
	s.sl.Fail("users.getPresence", 1, fakeslack.Failure{Code: 429, RetryAfter: 60})
	want(presenceLife, false, true, 4)
	want(59*time.Second, false, true, 4)
	want(time.Second, true, false, 5)
	if _, err := s.Active(t.Context(), channel); err == nil {
		t.Error("a channel has a presence")
	}
}

func TestEarlierReadsTheEndOfALongThread(t *testing.T) {
	s := newScene(t)
	th := s.sl.Chat(thread)
	for i := range 230 {
		th.Send("U1002", fmt.Sprint("reply ", i))
	}
	s.post(thread, note("nod's own"))
	th.Send(owner, "Alert", fakeslack.FromBot(), fakeslack.With("attachments", []object{{"title": "db-1", "text": "90% &gt; 80%"}}),
		fakeslack.With("blocks", []object{{"type": "section", "text": object{"type": "mrkdwn", "text": "Disk is full"}}, unknownBlock}))
	call := th.Send(owner, "@nod look")
	th.Send(owner, "later")

	got, err := surfaces.Archive(s.surface).Earlier(t.Context(), thread, call.MessageID, 2)
	if err != nil || len(got) != 2 || got[0].Text != "reply 229" || got[0].From != "slack:U1002" || got[0].Chat != thread {
		t.Fatalf("got %+v, %v", got, err)
	}
	if bot := got[1]; bot.Text != "Alert\nDisk is full\ndb-1\n90% > 80%" || bot.From != "slack:B0OTHER" || !bot.Relayed {
		t.Errorf("an app that posts as the owner reads as %+v", bot)
	}
	if got, err = s.Earlier(t.Context(), thread, call.MessageID, 1000); err != nil || len(got) != 232 || got[0].ID != root {
		t.Errorf("the whole thread has %d messages: %v", len(got), err)
	}
	if got, err = s.Earlier(t.Context(), channel, call.MessageID, 5); err != nil || len(got) != 0 {
		t.Errorf("a channel gave %v, %v", got, err)
	}
}
