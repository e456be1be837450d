package discord

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"nod/cards"
	"nod/internal/testkit/fakediscord"
	"nod/surfaces"
)

func TestMain(m *testing.M) {
	// Discord's library never finishes closing a session after op 7 in the handshake.
	goleak.VerifyTestMain(lingering{m}, goleak.IgnoreAnyFunction("github.com/bwmarrin/discordgo.(*Session).CloseWithCode"))
}

// lingering waits out the second for which the library locks a closing session, and its heartbeat with it.
type lingering struct{ *testing.M }

func (m lingering) Run() int {
	defer time.Sleep(time.Second)
	return m.M.Run()
}

const (
	owner    = 1001
	homeChat = "discord:1001"
	roomChat = "discord:2002"
)

type object = map[string]any

// scene is a surface between a fake Discord and an inbox, which the scene plays itself.
// The surface never sleeps: its clock jumps.
type scene struct {
	*surface
	surfaces.Inbox // Discord needs no offsets and no reposts, so those would panic.

	t          *testing.T
	dc         *fakediscord.Server
	home, room *fakediscord.Chat

	// before, if set, runs first in the inbox, with the text or data. It may block or fail.
	before   func(ctx context.Context, what string) error
	answer   string
	messages chan surfaces.Message
	clicks   chan surfaces.Click
	waits    chan time.Duration
	slept    atomic.Int64

	mu     sync.Mutex
	logged strings.Builder
}

func newScene(t *testing.T) *scene {
	dc := fakediscord.New(t)
	s := sceneAt(t, dc.Token, dc.URL)
	s.dc, s.home, s.room = dc, dc.Chat(homeChat), dc.Channel(roomChat)
	return s
}

func sceneAt(t *testing.T, token, url string) *scene {
	s := &scene{
		t: t, answer: "Allowed.", waits: make(chan time.Duration, 100),
		messages: make(chan surfaces.Message, 1000), clicks: make(chan surfaces.Click, 100),
		before: func(context.Context, string) error { return nil },
	}
	made, err := New(Options{Token: token, APIURL: url, Log: slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	if err != nil {
		t.Fatal(err)
	}
	s.surface = made.(*surface)
	began := time.Now()
	s.now = func() time.Time { return began.Add(time.Duration(s.slept.Load())) }
	s.sleep = func(_ context.Context, d time.Duration) {
		s.slept.Add(int64(d))
		select {
		case s.waits <- d:
		default:
		}
	}
	return s
}

// run runs the surface until the test ends or stop is called.
func (s *scene) run() (ended <-chan error, stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	done := make(chan error, 1)
	var running sync.WaitGroup
	running.Go(func() { done <- s.Run(ctx, s) })
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return done, stop
}

// start is run for a surface that must not fail.
func (s *scene) start() (stop func()) {
	ended, cancel := s.run()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			s.t.Errorf("Run: %v", err)
		}
	})
	s.t.Cleanup(stop)
	return stop
}

// post returns the message as Discord holds it.
func (s *scene) post(chat string, c cards.Card) fakediscord.Message {
	s.t.Helper()
	if _, err := s.Post(s.t.Context(), chat, c); err != nil {
		s.t.Fatal(err)
	}
	all := s.dc.Chat(chat).Messages()
	return all[len(all)-1]
}

// wantTexts takes the next messages from the inbox.
func (s *scene) wantTexts(texts ...string) {
	s.t.Helper()
	for _, want := range texts {
		if got := next(s.t, s.messages); got.Text != want {
			s.t.Fatalf("the inbox got %+v, want %q", got, want)
		}
	}
}

func (s *scene) wantRequests(method string, n int) {
	s.t.Helper()
	if got := s.dc.Requests(method); len(got) != n {
		s.t.Errorf("%d calls of %s, want %d", len(got), method, n)
	}
}

func (s *scene) Message(ctx context.Context, m surfaces.Message) error {
	if err := s.before(ctx, m.Text); err != nil {
		return err
	}
	s.messages <- m
	return nil
}

func (s *scene) Click(ctx context.Context, c surfaces.Click) (string, error) {
	if err := s.before(ctx, c.Data); err != nil {
		return "", err
	}
	s.clicks <- c
	return s.answer, nil
}

// stall makes the inbox hang on this text or data.
func (s *scene) stall(on string) (entered <-chan bool) {
	in := make(chan bool, 10)
	s.before = func(ctx context.Context, what string) error {
		if what == on {
			in <- true
			<-ctx.Done()
		}
		return ctx.Err()
	}
	return in
}

func (s *scene) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logged.Write(p)
}

func (s *scene) logs() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logged.String()
}

func next[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(30 * time.Second):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func approval(command string) cards.Card {
	return cards.Card{
		Lines: []cards.Line{
			{{Text: "Allow ", Style: cards.Strong}, {Text: "shell", Style: cards.Code}, {Text: "", Style: cards.Code}, {Text: "?"}},
			{{Text: command, Style: cards.Block}},
		},
		Buttons: [][]cards.Button{{{Label: "Allow once", Data: "a:1"}}, {}, {{Label: "Deny", Data: "d:1", WithNote: "Deny with a note"}}},
	}
}

func note(text string) cards.Card { return cards.Card{Lines: []cards.Line{{{Text: text}}}} }

func retryAfter(err error) time.Duration {
	limit, _ := errors.AsType[surfaces.RateLimitError](err)
	return limit.RetryAfter
}
