package console_test

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"nod/cards"
	"nod/surfaces"
	"nod/surfaces/console"
)

// scene is a running console on a fake clock, and plays its inbox and its screen.
type scene struct {
	surfaces.Inbox // Nil: a console keeps no offset.
	*console.Console
	t        *testing.T
	keyboard *io.PipeWriter

	mu       sync.Mutex
	screen   strings.Builder
	err      error
	onClick  func(surfaces.Click) string
	messages []surfaces.Message
	clicks   []surfaces.Click
	reposts  []bool // Whether the console was active at each.
}

func play(t *testing.T, run func(context.Context, string, io.Writer), story func(*scene)) {
	synctest.Test(t, func(t *testing.T) {
		in, keyboard := io.Pipe()
		s := &scene{t: t, keyboard: keyboard, onClick: func(surfaces.Click) string { return "Done." }}
		s.Console = console.New(console.Options{In: in, Out: s, Run: run})
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() { done <- s.Run(ctx, s) }()
		synctest.Wait()
		story(s)
		if len(done) > 0 {
			t.Error("Run returned before its context ended")
		}
		cancel()
		if err := <-done; err != nil { // The read is still blocked.
			t.Error(err)
		}
		_ = keyboard.Close()
	})
}

// enter types a line and returns what was printed since the last look.
func (s *scene) enter(line string) string {
	if _, err := io.WriteString(s.keyboard, line+"\n"); err != nil {
		s.t.Fatal(err)
	}
	return s.look()
}

func (s *scene) look() string {
	time.Sleep(time.Second)
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.screen.Reset()
	return s.screen.String()
}

func (s *scene) post(c cards.Card) string {
	posted, err := s.Post(s.t.Context(), surfaces.Console, c)
	if err != nil {
		s.t.Fatal(err)
	}
	return posted.ID
}

func (s *scene) edit(id string, c cards.Card) {
	if err := s.Edit(s.t.Context(), surfaces.Console, id, c); err != nil {
		s.t.Error(err)
	}
}

func (s *scene) want(got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func (s *scene) wantIn(got, part string) {
	s.t.Helper()
	if !strings.Contains(got, part) {
		s.t.Errorf("%q is not in:\n%s", part, got)
	}
}

func (s *scene) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
}

func (s *scene) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.Write(p)
}

func (s *scene) Message(_ context.Context, m surfaces.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = append(s.messages, m)
	return s.err
}

func (s *scene) Click(_ context.Context, c surfaces.Click) (string, error) {
	s.mu.Lock()
	s.clicks = append(s.clicks, c)
	err := s.err
	s.mu.Unlock()
	return s.onClick(c), err
}

func (s *scene) Repost(ctx context.Context, chat string) error {
	active, _ := s.Active(ctx, chat)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reposts = append(s.reposts, active)
	return s.err
}

// card has a button for each label, with the label as its data.
func card(block string, labels ...string) cards.Card {
	c := cards.Card{Lines: []cards.Line{
		{{Text: "Allow ", Style: cards.Strong}, {Text: "shell", Style: cards.Code}},
		{{Text: block, Style: cards.Block}},
	}, Buttons: [][]cards.Button{nil}}
	for _, label := range labels {
		c.Buttons[0] = append(c.Buttons[0], cards.Button{Label: label, Data: label})
	}
	return c
}

func ended(summary string) cards.Card {
	c := card("ls")
	c.Summary = summary
	return c
}
