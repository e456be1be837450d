package telegram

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
	"nod/internal/testkit/faketelegram"
	"nod/surfaces"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const owner = 1001

var errStoreDown = errors.New("the store is down")

// scene is a surface between a fake Telegram and an inbox, which the scene plays itself.
type scene struct {
	*surface
	t    *testing.T
	tg   *faketelegram.Server
	home *faketelegram.Chat

	down     atomic.Bool
	failIn   atomic.Value // The chat whose messages fail.
	answer   string
	messages chan surfaces.Message
	clicks   chan surfaces.Click
	waits    chan time.Duration
	offsets  sync.Map

	mu     sync.Mutex
	logged strings.Builder
}

func newScene(t *testing.T) *scene {
	tg := faketelegram.New(t)
	s := sceneAt(t, tg.Token, tg.URL)
	s.tg, s.home = tg, tg.Chat("telegram:1001")
	return s
}

func sceneAt(t *testing.T, token, url string) *scene {
	s := &scene{
		t: t, answer: "Allowed.", waits: make(chan time.Duration, 100),
		messages: make(chan surfaces.Message, 100), clicks: make(chan surfaces.Click, 100),
	}
	made, err := New(Options{Token: token, APIURL: url, Log: slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	if err != nil {
		t.Fatal(err)
	}
	s.surface = made.(*surface)
	s.sleep = func(_ context.Context, d time.Duration) {
		select {
		case s.waits <- d:
		default:
		}
	}
	return s
}

// start runs the surface until the test ends or stop is called.
func (s *scene) start() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	done := make(chan error)
	go func() { done <- s.Run(ctx, s) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			s.t.Errorf("Run: %v", err)
		}
	})
	s.t.Cleanup(stop)
	return stop
}

func (s *scene) post(chat string, c cards.Card) surfaces.Posted {
	s.t.Helper()
	posted, err := s.Post(s.t.Context(), chat, c)
	if err != nil {
		s.t.Fatal(err)
	}
	return posted
}

func (s *scene) edit(chat, id string, c cards.Card) {
	s.t.Helper()
	if err := s.Edit(s.t.Context(), chat, id, c); err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) Message(_ context.Context, m surfaces.Message) error {
	if s.down.Load() || s.failIn.Load() == m.Chat {
		return errStoreDown
	}
	s.messages <- m
	return nil
}

func (s *scene) Click(_ context.Context, c surfaces.Click) (string, error) {
	if s.down.Load() {
		return "", errStoreDown
	}
	s.clicks <- c
	return s.answer, nil
}

func (*scene) Commands() []surfaces.Verb {
	return []surfaces.Verb{{Name: "help", Does: "these commands"}}
}

func (s *scene) Repost(context.Context, string) error {
	s.t.Error("Telegram's cards stay answerable, and need no repost")
	return nil
}

func (s *scene) Offset(_ context.Context, name string) (string, error) {
	if s.down.Load() {
		return "", errStoreDown
	}
	value, _ := s.offsets.LoadOrStore(name, "")
	return value.(string), nil
}

func (s *scene) SetOffset(_ context.Context, name, value string) error {
	if s.down.Load() {
		return errStoreDown
	}
	s.offsets.Store(name, value)
	return nil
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
			{{Text: "🔔 Allow ", Style: cards.Strong}, {Text: "shell", Style: cards.Code}, {Text: "", Style: cards.Code}, {Text: "?"}},
			{{Text: command, Style: cards.Block}},
		},
		Buttons: [][]cards.Button{{{Label: "Allow once", Data: "a:1"}}, {}, {{Label: "Deny", Data: "d:1"}}},
	}
}

func note(text string) cards.Card { return cards.Card{Lines: []cards.Line{{{Text: text}}}} }
