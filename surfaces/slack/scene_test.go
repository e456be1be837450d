package slack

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
	"nod/internal/testkit/fakeslack"
	"nod/surfaces"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	owner   = "U1001"
	home    = "slack:U1001"
	channel = "slack:C200"
	root    = "1700000000.000100"
	thread  = channel + ":" + root
)

var errStoreDown = errors.New("the store is down")

// scene is a surface between a fake Slack and an inbox, which the scene plays itself.
type scene struct {
	surfaces.Inbox // Slack has no offsets, and its cards need no repost.
	*surface
	t  *testing.T
	sl *fakeslack.Server

	before   func(ctx context.Context, chat string) error // What the inbox does first.
	answer   func(surfaces.Click) string
	messages chan surfaces.Message
	clicks   chan surfaces.Click
	waits    chan time.Duration
	ahead    atomic.Int64

	mu     sync.Mutex
	logged strings.Builder
}

func newScene(t *testing.T, change ...func(*Options)) *scene {
	s := &scene{
		t: t, sl: fakeslack.New(t), waits: make(chan time.Duration, 100),
		before:   func(context.Context, string) error { return nil },
		answer:   func(surfaces.Click) string { return "Noted." },
		messages: make(chan surfaces.Message, 500), clicks: make(chan surfaces.Click, 100),
	}
	for _, chat := range []string{home, channel, thread} {
		s.sl.Chat(chat)
	}
	o := Options{BotToken: s.sl.BotToken + "\n", AppToken: s.sl.AppToken, APIURL: s.sl.URL, Log: slog.New(slog.NewTextHandler(s, nil))}
	for _, f := range change {
		f(&o)
	}
	made, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	s.surface = made.(*surface)
	s.editWait = 0
	s.now = func() time.Time { return time.Unix(0, s.ahead.Load()) }
	s.sleep = func(_ context.Context, d time.Duration) {
		select {
		case s.waits <- d:
		default:
		}
	}
	t.Cleanup(func() {
		s.api.http.CloseIdleConnections()
		if logs := s.logs(); strings.Contains(logs, s.sl.BotToken) || strings.Contains(logs, s.sl.AppToken) {
			t.Errorf("a token is in the log:\n%s", logs)
		}
	})
	return s
}

// run returns what Run returns, once it does.
func (s *scene) run(ctx context.Context) <-chan error {
	done := make(chan error, 1)
	go func() { done <- s.Run(ctx, s) }()
	return done
}

// start runs the surface until the test ends or stop is called.
func (s *scene) start() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	done := s.run(ctx)
	stop = sync.OnceFunc(func() {
		cancel()
		if err := next(s.t, done); err != nil {
			s.t.Errorf("Run: %v", err)
		}
	})
	s.t.Cleanup(stop)
	return stop
}

// stall makes the inbox hang in the home chat until release is called. Each arrival is signalled.
func (s *scene) stall() (arrived <-chan struct{}, release func()) {
	arrivals, released := make(chan struct{}, 500), make(chan struct{})
	s.before = func(ctx context.Context, chat string) error {
		if chat == home {
			arrivals <- struct{}{}
			select {
			case <-released:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	return arrivals, func() { close(released) }
}

// post returns the card as Slack shows it.
func (s *scene) post(chat string, c cards.Card) fakeslack.Message {
	s.t.Helper()
	posted, err := s.Post(s.t.Context(), chat, c)
	if err != nil {
		s.t.Fatal(err, s.sl.Requests("chat.postMessage"))
	}
	return s.sl.Chat(chat).WaitFor("the post", func(m fakeslack.Message) bool { return m.ID == posted.ID && m.At.Equal(posted.At) })
}

func (s *scene) edit(chat string, m fakeslack.Message, c cards.Card) fakeslack.Message {
	s.t.Helper()
	if err := s.Edit(s.t.Context(), chat, m.ID, c); err != nil {
		s.t.Fatal(err)
	}
	return s.sl.Chat(chat).WaitEdit(m)
}

func (s *scene) wantTexts(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if m := next(s.t, s.messages); m.Text != text {
			s.t.Fatalf("got %+v, want the text %q", m, text)
		}
	}
}

func (s *scene) Message(ctx context.Context, m surfaces.Message) error {
	err := s.before(ctx, m.Chat)
	if err == nil {
		s.messages <- m
	}
	return err
}

func (s *scene) Click(ctx context.Context, c surfaces.Click) (string, error) {
	if err := s.before(ctx, c.Chat); err != nil {
		return "", err
	}
	s.clicks <- c
	return s.answer(c), nil
}

func (s *scene) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logged.Write(line)
}

func (s *scene) logs() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logged.String()
}

func next[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(30 * time.Second):
		t.Fatal("nothing arrived")
	}
	return v
}

func approval(command string) cards.Card {
	return cards.Card{
		Lines: []cards.Line{
			{{Text: "Tool: ", Style: cards.Strong}, {Text: "shell", Style: cards.Code}, {Text: "", Style: cards.Code}},
			{{Text: command, Style: cards.Block}},
			{{Text: "Waiting", Style: cards.Emphasis}}, {}, {{Text: "for you."}},
		},
		Buttons: [][]cards.Button{{{Label: "Allow once", Data: "a:1"}}, {}, {{Label: "Deny", Data: "d:1", WithNote: "Deny with a note"}}},
	}
}
