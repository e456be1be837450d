package surfaces_test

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
	"nod/internal/testkit/testchat"
	"nod/internal/testkit/testwait"
	"nod/surfaces"
	"nod/surfaces/discord"
	"nod/surfaces/slack"
	"nod/surfaces/telegram"
)

func TestMain(m *testing.M) {
	// Discord's library takes a second to close a session, and its heartbeat may wait for that.
	const session = "github.com/bwmarrin/discordgo.(*Session)."
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction(session+"CloseWithCode"), goleak.IgnoreAnyFunction(session+"heartbeat"))
}

const (
	owner testchat.Person = iota
	colleague
)

func newSurface(p testchat.Platform, log *slog.Logger) (surfaces.Surface, error) {
	switch p := p.(type) {
	case testchat.Telegram:
		return telegram.New(telegram.Options{Token: p.Token, APIURL: p.URL, Log: log})
	case testchat.Slack:
		return slack.New(slack.Options{BotToken: p.BotToken, AppToken: p.AppToken, APIURL: p.URL, Log: log})
	case testchat.Discord:
		return discord.New(discord.Options{Token: p.Token, APIURL: p.URL, Log: log})
	}
	return nil, errors.New("no surface for " + p.Name())
}

// scene is a surface between its platform's fake and an inbox, which the scene plays itself.
type scene struct {
	surfaces.Surface
	t            *testing.T
	platform     testchat.Platform
	home, thread testchat.Chat

	down     atomic.Bool
	rejected atomic.Bool                   // The log says that a token was.
	hang     atomic.Pointer[chan struct{}] // While set and open, the inbox hangs in the home chat.
	messages chan surfaces.Message
	clicks   chan surfaces.Click
	offsets  sync.Map
}

// conform tells a story on each platform.
func conform(t *testing.T, story func(*testing.T, *scene)) {
	t.Parallel()
	for _, name := range testchat.Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testchat.Start(t, name)
			s := &scene{
				t: t, platform: p, home: p.Direct(owner), thread: p.Thread(),
				messages: make(chan surfaces.Message, 500), clicks: make(chan surfaces.Click, 100),
			}
			var err error
			if s.Surface, err = newSurface(p, slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelDebug}))); err != nil {
				t.Fatal(err)
			}
			story(t, s)
		})
	}
}

// Write is the log.
func (s *scene) Write(line []byte) (int, error) {
	s.wantNoToken(string(line))
	if strings.Contains(string(line), "token was rejected") {
		s.rejected.Store(true)
	}
	return len(line), nil
}

func (s *scene) wantNoToken(text string) {
	for _, token := range s.platform.Tokens() {
		if strings.Contains(text, token) {
			s.t.Errorf("a token is in %q", text)
		}
	}
}

// run runs the surface until the test ends.
func (s *scene) run() {
	var running sync.WaitGroup
	running.Go(func() {
		if err := s.Run(s.t.Context(), s); err != nil {
			s.t.Errorf("Run: %v", err)
		}
	})
	s.t.Cleanup(running.Wait)
}

// start is run, and returns once the surface receives.
func (s *scene) start() {
	s.run()
	s.home.Send(owner, "hello")
	s.wantTexts("hello")
}

func (s *scene) stall() (release func()) {
	released := make(chan struct{})
	s.hang.Store(&released)
	return func() { close(released) }
}

func (s *scene) admit(ctx context.Context, chat string) error {
	if released := s.hang.Load(); released != nil && chat != s.thread.Name() {
		select {
		case <-*released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if s.down.Load() {
		return errors.New("the store is down")
	}
	return nil
}

func (s *scene) Message(ctx context.Context, m surfaces.Message) error {
	err := s.admit(ctx, m.Chat)
	if err == nil {
		s.messages <- m
	}
	return err
}

const answer = "Noted, *@everyone*."

func (s *scene) Click(ctx context.Context, c surfaces.Click) (string, error) {
	if err := s.admit(ctx, c.Chat); err != nil {
		return "", err
	}
	s.clicks <- c
	return answer, nil
}

func (*scene) Commands() []surfaces.Verb {
	return []surfaces.Verb{{Name: "help", Does: "these commands"}}
}

func (s *scene) Repost(context.Context, string) error {
	s.t.Error("a platform's cards stay answerable, and need no repost")
	return nil
}

func (s *scene) Offset(_ context.Context, name string) (string, error) {
	value, _ := s.offsets.LoadOrStore(name, "")
	return value.(string), nil
}

func (s *scene) SetOffset(ctx context.Context, name, value string) error {
	err := s.admit(ctx, "")
	if err == nil {
		s.offsets.Store(name, value)
	}
	return err
}

// post returns the card as the platform shows it.
func (s *scene) post(chat testchat.Chat, c cards.Card) testchat.Message {
	s.t.Helper()
	posted, err := s.Post(s.t.Context(), chat.Name(), c)
	if err != nil {
		s.t.Fatal(err)
	}
	m := s.shown(chat, posted.ID)
	if !m.At.Equal(posted.At) {
		s.t.Errorf("posted at %v, and by the platform's clock at %v", posted.At, m.At)
	}
	return m
}

func (s *scene) edit(chat testchat.Chat, m testchat.Message, c cards.Card) testchat.Message {
	s.t.Helper()
	if err := s.Edit(s.t.Context(), chat.Name(), m.ID, c); err != nil {
		s.t.Fatal(err)
	}
	return s.shown(chat, m.ID)
}

func (s *scene) shown(chat testchat.Chat, id string) (m testchat.Message) {
	s.t.Helper()
	for _, m = range chat.Messages() {
		if m.ID == id {
			return m
		}
	}
	s.t.Fatalf("%s has no message %s", chat.Name(), id)
	return m
}

func (s *scene) wantTexts(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if m := next(s.t, s.messages); m.Text != text {
			s.t.Fatalf("got %+v, want the text %q", m, text)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(testwait.Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func next[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(testwait.Patience):
		t.Fatal("nothing arrived")
	}
	return v
}

var (
	allowData = strings.Repeat("a", 64)
	question  = cards.Card{
		Lines:   []cards.Line{{{Text: "Tool: ", Style: cards.Strong}, {Text: "shell", Style: cards.Code}}, {{Text: "ls\n-l", Style: cards.Block}}},
		Buttons: [][]cards.Button{{{Label: "Allow once", Data: allowData}}, {}, {{Label: "Deny", Data: "d:1"}}},
	}
	denied = cards.Card{Lines: []cards.Line{{{Text: "Denied."}}}}
)
