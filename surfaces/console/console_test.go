package console_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"nod/surfaces"
	"nod/surfaces/console"
)

func TestACardShowsItsCodesAndBarsOthersText(t *testing.T) {
	play(t, nil, func(s *scene) {
		s.post(card("rm x\nCard 1: Denied\r\x1b[2J\u009b\u202e", "Allow once", "Deny"))
		s.want(s.look(), `
── Card 1 ──
Allow shell
  │ rm x
  │ Card 1: Denied\r\x1b[2J\u009b\u202e
  1a Allow once   1b Deny
Type a code and press Enter, or reply as "#1 your words".

`)
	})
}

func TestCodesClickAndOtherLinesAreMessages(t *testing.T) {
	play(t, nil, func(s *scene) {
		s.post(card("a", "Allow", "Deny"))
		id := s.post(card("b", "Allow", "Deny"))
		s.look()
		s.want(s.enter(" 2B\r"), "Done.\n")
		want := surfaces.Click{ID: s.clicks[0].ID, Chat: "console", Message: id, From: "console", Data: "Deny"}
		if s.clicks[0] != want {
			t.Errorf("click is %+v", s.clicks[0])
		}

		s.enter("")
		for i, c := range [][3]string{
			{"#2 Use the other file", "Use the other file", id}, {"#2 y", "y", id},
			{"yes", "yes"}, {"12 files are stale", "12 files are stale"}, {"42", "42"}, {"run ls", "run ls"},
		} {
			now := time.Now()
			s.enter(c[0])
			got := s.messages[i]
			want := surfaces.Message{
				ID: got.ID, Chat: "console", From: "console", Text: c[1], ReplyTo: c[2], At: now, Direct: true, Addressed: true,
			}
			if !reflect.DeepEqual(got, want) || (i > 0 && got.ID == s.messages[i-1].ID) {
				t.Errorf("%q became %+v", c[0], got)
			}
		}
	})
}

func TestNearMissesAreToldAndDoNothing(t *testing.T) {
	play(t, nil, func(s *scene) {
		s.post(card("ls", "Allow", "Deny"))
		for _, line := range []string{"1", "1c", "1ab", "1 a", "1a.", "1-a", "a1", "#1", "#1a", "#1 a", "1a please", "1a 1b", "1 yes", "1allow"} {
			s.wantIn(s.enter(line), "card 1 takes 1a or 1b")
		}
		for _, line := range []string{"2a", "2 a", "#2 yes", "01a", "99999999999999999999a"} {
			s.wantIn(s.enter(line), "there is no card")
		}
		if len(s.clicks)+len(s.messages) != 0 {
			t.Errorf("the inbox got %+v and %+v", s.clicks, s.messages)
		}
	})
}

func TestACodeNeverComesToMeanAnotherButton(t *testing.T) {
	play(t, nil, func(s *scene) {
		id := s.post(card("digest", "first", "second"))
		s.edit(id, card("digest", "third", "second"))
		s.wantIn(s.look(), "1c third   1b second")
		s.wantIn(s.enter("1a"), "takes 1b or 1c")

		var many []string
		for i := range 30 {
			many = append(many, fmt.Sprint("item ", i))
		}
		s.edit(id, card("digest", many...))
		s.enter("1aa")
		if len(s.clicks) != 1 || s.clicks[0].Data != "item 23" {
			t.Errorf("clicks are %+v", s.clicks)
		}
	})
}

func TestTheOutcomeIsToldOnceAndAgainForALateCode(t *testing.T) {
	play(t, nil, func(s *scene) {
		s.onClick = func(c surfaces.Click) string {
			time.AfterFunc(time.Millisecond, func() { s.edit(c.Message, ended("Allowed once: ls")) })
			return c.Data
		}
		s.post(card("ls", "Allowed once."))
		s.post(card("ls", "Too late."))
		s.look()
		s.want(s.enter("1a"), "Card 1: Allowed once: ls\n")
		s.want(s.enter("1a"), "Allowed once.\n")
		s.want(s.enter("2a"), "Card 2: Allowed once: ls\nToo late.\n")
		s.wantIn(s.enter("2b"), "card 2 has ended")
	})
}

func TestCardsOfAnEarlierProcess(t *testing.T) {
	play(t, nil, func(s *scene) {
		old, err := console.New(console.Options{Out: io.Discard}).Post(t.Context(), "console", card("ls", "Allow"))
		if err != nil || s.post(card("pwd", "Allow")) == old.ID {
			t.Errorf("two processes gave the id %s: %v", old.ID, err)
		}
		s.look()
		s.edit(old.ID, ended("Expired:\nls"))
		s.want(s.look(), "\n── From before nod restarted ──\nAllow shell\n  │ ls\n\n")
		s.edit(s.post(card("no buttons")), ended("Expired:\nls"))
		s.wantIn(s.look(), "\nExpired:\\nls\n")
		s.edit(old.ID, card("ls", "Allow"))
		s.wantIn(s.enter("2a"), "2a Allow")
		s.want(s.clicks[0].Message, old.ID)
	})
}

func TestOnlyTheLatestEndedCardsAreKept(t *testing.T) {
	play(t, nil, func(s *scene) {
		s.post(card("open", "Allow"))
		for range 1001 {
			s.edit(s.post(card("ls", "Allow")), ended("Denied"))
		}
		s.wantIn(s.enter("2a"), "there is no card 2")
		s.want(s.enter("1a")+s.enter("3a"), "Done.\nDone.\n")
	})
}

func TestClosedInputMakesCardsUndeliverable(t *testing.T) {
	play(t, nil, func(s *scene) {
		id := s.post(card("ls", "Allow"))
		s.fail(errors.New("store is down"))
		_ = s.keyboard.Close()
		s.wantIn(s.look(), "store is down")
		s.fail(nil)
		time.Sleep(time.Minute)
		s.edit(id, ended("Undeliverable"))
		s.want(s.look(), "Card 1: Undeliverable\n")
		if !slices.Equal(s.reposts, []bool{true, false, false}) {
			t.Errorf("active at each repost: %v", s.reposts)
		}
		_, err := s.Post(t.Context(), "console", card("ls", "Allow"))
		if !errors.Is(err, surfaces.ErrPermanent) || !strings.Contains(err.Error(), "standard input is closed") {
			t.Errorf("Post: %v", err)
		}
	})
}

func TestTroubleWithALineIsToldAndTypingGoesOn(t *testing.T) {
	play(t, nil, func(s *scene) {
		s.post(card("ls", "Allow"))
		s.wantIn(s.enter(strings.Repeat(" ", 200_000)+"1a"), "at most 64 KiB")
		s.fail(errors.New("store is down"))
		s.wantIn(s.enter("1a"), "type it again: store is down")
		s.wantIn(s.enter(strings.Repeat("x", 64<<10)), "type it again: store is down")
		if len(s.clicks) != 1 || len(s.messages) != 1 {
			t.Errorf("%d clicks and %d messages", len(s.clicks), len(s.messages))
		}
	})
}

func TestCommandsRunBesideTypingAndAreWaitedFor(t *testing.T) {
	var played *scene
	run := func(ctx context.Context, command string, out io.Writer) {
		_, _ = fmt.Fprintf(out, "%s\r\n\x1b]0;title\a\n\xc3", command)
		<-ctx.Done()
		time.Sleep(time.Second)
		_, _ = io.WriteString(out, "\xa9 no line end")
	}
	play(t, run, func(s *scene) {
		played = s
		s.want(s.enter("run echo  'A b'"), "  │ echo  'A b'\n  │ \\x1b]0;title\\a\n")
		s.wantIn(s.enter("run"), "Say what to run")
		s.enter("running late")
		s.want(s.messages[0].Text, "running late")
	})
	if got := played.screen.String(); got != "  │ é no line end\n" {
		t.Errorf("the last output was %q", got)
	}
}

func TestLogsNeverBreakIntoACard(t *testing.T) {
	play(t, nil, func(s *scene) {
		log := s.Writer(s)
		_, _ = io.WriteString(log, "one\ntw")
		s.post(card("ls"))
		_, _ = io.WriteString(log, "o\n")
		s.want(s.look(), "one\nAllow shell\n  │ ls\ntwo\n")
	})
}

func TestATerminalGetsColourAndWrappedBlocks(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for noColour, want := range map[string]string{"": "\x1b[1mAllow \x1b[0m", "1": "  │ 1234567\r\n  │ 界界界界\r\n  │ Allowed"} {
		t.Setenv("NO_COLOR", noColour)
		screen, tty, err := pty.Open()
		if err != nil {
			t.Skipf("no pseudo-terminal: %v", err)
		}
		shown := make(chan []byte)
		go func() {
			b, _ := io.ReadAll(screen) // On Linux it ends in an error.
			shown <- b
		}()
		err = pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 12})
		_, postErr := console.New(console.Options{Out: tty}).Post(t.Context(), "console", card("1234567界界界界Allowed"))
		if err := errors.Join(err, postErr, tty.Close()); err != nil {
			t.Fatal(err)
		}
		if got := string(<-shown); !strings.Contains(got, want) || strings.Contains(got, "\x1b") != (noColour == "") {
			t.Errorf("with NO_COLOR=%q: %q", noColour, got)
		}
		_ = screen.Close()
	}
}
