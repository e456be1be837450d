package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nod/auto"
	"nod/auto/judge/literal"
	"nod/internal/config"
	"nod/internal/gate"
	"nod/internal/secrets"
	"nod/internal/team"
	"nod/store"
	"nod/store/bolt"
	"nod/surfaces"
	"nod/surfaces/console"
)

var scanner = sync.OnceValues(func() (*secrets.Scanner, error) { return secrets.NewScanner() })

// hookedStore runs a hook before each load.
type hookedStore struct {
	store.Store
	hook atomic.Pointer[func(context.Context) error]
}

func (h *hookedStore) Load(ctx context.Context, key string, entries ...string) (store.Record, error) {
	if hook := h.hook.Load(); hook != nil {
		if err := (*hook)(ctx); err != nil {
			return store.Record{}, err
		}
	}
	return h.Store.Load(ctx, key, entries...)
}

// screen is what the owner's terminal has shown.
type screen struct {
	mu      sync.Mutex
	text    string
	changed chan struct{}
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += string(p)
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return len(p), nil
}

// see waits until the terminal has shown part, and returns all that it has shown.
func (s *scene) see(part string) string {
	s.t.Helper()
	for giveUp := time.After(time.Minute); ; {
		s.screen.mu.Lock()
		text := s.screen.text
		s.screen.mu.Unlock()
		if strings.Contains(text, part) {
			return text
		}
		select {
		case <-s.screen.changed:
		case <-giveUp:
			s.t.Fatalf("no %q on the screen:\n%s", part, text)
		}
	}
}

// press waits for the first card's button with this label, and presses it.
func (s *scene) press(label string) {
	s.t.Helper()
	s.see("1a ")
	code := regexp.MustCompile(`\b(1[a-z]) ` + label).FindStringSubmatch(s.see(label))[1]
	_, err := io.WriteString(s.typing, code+"\n")
	must(s.t, err)
}

// scene is the API over a real gate, with the session "s" open. Each token's value is its scope,
// but for "tied", an admin token of the second owner.
type scene struct {
	t        *testing.T
	server   *Server
	store    *hookedStore
	logPath  string
	typing   io.Writer // The owner's keyboard.
	screen   *screen
	answered map[string]bool // Each method, route and status so far.
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newScene(t *testing.T) *scene {
	dir := t.TempDir()
	db, err := bolt.Open(filepath.Join(dir, "nod.db"))
	must(t, err)
	logs, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	rules, err := scanner()
	must(t, err)
	keyboard, typing := io.Pipe()
	s := &scene{
		t: t, answered: map[string]bool{}, store: &hookedStore{Store: db}, logPath: logs.Name(),
		typing: typing, screen: &screen{changed: make(chan struct{}, 1)},
	}
	metrics, log := NewMetrics(), slog.New(slog.NewTextHandler(logs, nil))
	g, err := gate.New(t.Context(), gate.Config{
		Store: s.store, Scanner: rules, Log: log, Judge: literal.Judge{}, JudgeTimeout: time.Minute, Meter: metrics,
		Surfaces: map[string]surfaces.Surface{surfaces.Console: console.New(console.Options{In: keyboard, Out: s.screen})},
		Policy: auto.Settings{YesAt: 0.8, NoAt: 0.2, Rules: []auto.Rule{
			{Tool: "allowed", Action: "allow"}, {Tool: "asked", Action: "ask"}, {Tool: "denied", Action: "deny"},
		}},
		Owners: []team.Owner{{Name: "first", Accounts: []string{"telegram:1"}}, {Name: "second", Accounts: []string{"telegram:2"}}},
		Mode:   auto.ModeAuto, OnAway: "reject", OnDown: "pause",
		PresenceWindow: time.Hour, PresenceRecheck: time.Hour, CardTTL: time.Hour, ApprovalTTL: time.Hour, GrantTTL: time.Hour,
	})
	must(t, err)
	ran := make(chan error)
	go func() { ran <- g.Run(t.Context()) }()
	t.Cleanup(func() { must(t, errors.Join(<-ran, typing.Close(), db.Close(), logs.Close())) })
	s.server = New(g, []config.Token{
		{Value: "agent", Scope: config.ScopeAgent}, {Value: "host", Scope: config.ScopeHost},
		{Value: "admin", Scope: config.ScopeAdmin}, {Value: "tied", Scope: config.ScopeAdmin, Owner: "second"},
	}, metrics, log)
	s.send("host", "PUT /v1/sessions/s", `{"owner": "first", "workspace": "/work"}`).want(200)
	return s
}

type reply struct {
	t *testing.T
	*httptest.ResponseRecorder
}

func (s *scene) send(token, line, body string) reply {
	method, target, _ := strings.Cut(line, " ")
	return s.serve(token, httptest.NewRequest(method, target, strings.NewReader(body)))
}

func (s *scene) serve(token string, r *http.Request) reply {
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	w := httptest.NewRecorder()
	var read bytes.Buffer
	r.Body = io.NopCloser(io.TeeReader(r.Body, &read))
	s.server.ServeHTTP(w, r)
	if r.Body = http.NoBody; read.Len() > 0 {
		r.Header.Set("Content-Type", "application/json")
		r.Body = io.NopCloser(bytes.NewReader(bytes.TrimPrefix(read.Bytes(), []byte("\ufeff"))))
	}
	s.conform(r, w)
	return reply{s.t, w}
}

func (s *scene) log() string {
	data, err := os.ReadFile(s.logPath)
	must(s.t, err)
	return string(data)
}

var codes = map[int]string{
	400: "bad_request", 401: "unauthorized", 403: "forbidden", 404: "not_found", 405: "bad_request",
	409: "conflict", 413: "too_large", 429: "busy", 503: "unavailable",
}

// want checks the status, and that each part is in the body or, for an error, in its message.
func (r reply) want(status int, parts ...string) reply {
	r.t.Helper()
	text := r.Body.String()
	if r.Code != status {
		r.t.Errorf("got %d %s, want %d", r.Code, text, status)
		return r
	}
	if status != http.StatusOK {
		var failed struct {
			Error struct{ Code, Message string }
		}
		if err := json.Unmarshal(r.Body.Bytes(), &failed); err != nil || failed.Error.Code != codes[status] {
			r.t.Errorf("status %d came with %s", status, text)
		}
		text = failed.Error.Message
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("no %q in %s", part, text)
		}
	}
	return r
}
