package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"nod/auto"
	"nod/auto/judge"
	"nod/cards"
	"nod/internal/agent/model"
	"nod/internal/agent/seal"
	"nod/internal/agent/toolbox"
	"nod/internal/gate"
	"nod/internal/records"
	"nod/internal/secrets"
	"nod/internal/team"
	"nod/internal/work"
	"nod/store"
	"nod/store/bolt"
	"nod/surfaces"
)

const (
	ownerAccount = "chat:1"
	sessionID    = "chat:" + ownerAccount
)

var (
	knownSecret = "s3cr3t" + "_9f8e7d6c5b4a"
	scanner     = sync.OnceValues(func() (*secrets.Scanner, error) { return secrets.NewScanner(knownSecret) })
)

// scene is a chat, a model, a judge and tools around any number of nods that share a store. Its
// clock is fake. Calls of files.ask get a card, and the judge allows whatever else it is shown.
type scene struct {
	t     *testing.T
	store store.Store
	nod   *replica // The one that the owner's messages reach.

	sealKey string // For the replicas that start from now on.

	mu        sync.Mutex
	moreTools []toolbox.Tool
	notes     map[string]string
	sent      []string // The arguments of each call that ran.
	script    []step
	requests  []model.Request
	judged    []judge.Evidence
	judgeDown bool
	posts     []cards.Card
	refusing  bool // The chat takes no post.
	typings   int
	ran       []string
	links     map[string]string
	lastID    int
}

// step is one answer of the model's.
type step func(context.Context) (model.Reply, error)

func replying(m model.Message) step {
	return func(context.Context) (model.Reply, error) { return model.Reply{Message: m}, nil }
}

func says(text string) step { return replying(model.Message{Text: text}) }

// calls takes each call as "name args".
func calls(all ...string) step {
	var m model.Message
	for _, c := range all {
		name, args, _ := strings.Cut(c, " ")
		m.Calls = append(m.Calls, model.Call{Name: name, Args: args})
	}
	return replying(m)
}

func failing(err error) step {
	return func(context.Context) (model.Reply, error) { return model.Reply{}, err }
}

// slowly takes a step after a while, whatever becomes of its context.
func slowly(d time.Duration, next step) step {
	return func(ctx context.Context) (model.Reply, error) {
		time.Sleep(d)
		return next(ctx)
	}
}

func inScene(t *testing.T, story func(*testing.T, *scene)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		state, err := bolt.Open(filepath.Join(t.TempDir(), "nod.db"))
		must(t, err)
		t.Cleanup(func() { must(t, state.Close()) })
		s := &scene{t: t, store: state}
		s.nod = s.start()
		story(t, s)
	})
}

// replica is one nod, and its connection to the store.
type replica struct {
	store.Store
	agent *Agent
	inbox surfaces.Inbox
	stop  func()

	cutOff     atomic.Bool // It reaches the store no more.
	losesReply atomic.Bool // Every other commit of the agent's is applied, but reported as failed.
	commits    atomic.Int64
}

var errCutOff = errors.New("the store is out of reach")

func (r *replica) Load(ctx context.Context, key string, entries ...string) (store.Record, error) {
	if r.cutOff.Load() {
		return store.Record{}, errCutOff
	}
	return r.Store.Load(ctx, key, entries...)
}

func (r *replica) Due(ctx context.Context, now time.Time, hold time.Duration, limit int) ([]string, error) {
	if r.cutOff.Load() {
		return nil, errCutOff
	}
	return r.Store.Due(ctx, now, hold, limit)
}

func (r *replica) Commit(ctx context.Context, c store.Commit) error {
	if r.cutOff.Load() {
		return errCutOff
	}
	err := r.Store.Commit(ctx, c)
	if err == nil && r.losesReply.Load() && strings.HasPrefix(c.Key, records.AgentPrefix) && r.commits.Add(1)%2 == 1 {
		return store.ErrConflict // As when a resend meets a later commit.
	}
	return err
}

// window is the chat as one replica's surface.
type window struct {
	*scene
	to *replica
}

func (w window) Run(ctx context.Context, in surfaces.Inbox) error {
	w.to.inbox = in
	<-ctx.Done()
	return nil
}

func (s *scene) start() *replica {
	r := &replica{Store: s.store}
	log := slog.New(slog.DiscardHandler)
	rules, err := scanner()
	must(s.t, err)
	sealer, err := seal.New(rules, cmp.Or(s.sealKey, "the first key"))
	must(s.t, err)
	r.agent = New(Config{Store: r, Sealer: sealer, Model: s, Log: log, MaxSteps: 6, ContextTokens: 4000})
	ctx, cancel := context.WithCancel(context.Background())
	g, err := gate.New(ctx, gate.Config{
		Store: r, Surfaces: map[string]surfaces.Surface{"chat": window{s, r}}, Scanner: rules, Log: log, Agent: r.agent,
		Policy: auto.Settings{Rules: []auto.Rule{{Tool: "files.ask", Action: "ask"}, {Tool: "files.slow", Action: "allow"}}},
		Judge:  s, JudgeTimeout: time.Second, Owners: []team.Owner{{Name: "me", Accounts: []string{ownerAccount}}},
		Mode: auto.ModeAuto, AllowUnchecked: true, OnAway: "wait", OnDown: "pause",
		PresenceWindow: time.Hour, CardTTL: time.Hour, ApprovalTTL: time.Minute, GrantTTL: time.Hour,
	})
	must(s.t, err)
	r.agent.Attach(g, s)
	var running sync.WaitGroup
	running.Go(func() { _ = g.Run(ctx) })
	running.Go(func() { _ = r.agent.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(r.stop)
	synctest.Wait()
	return r
}

func locked[T any](s *scene, read func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}

func (s *scene) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *scene) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	return locked(s, func() step {
		if s.requests = append(s.requests, r); len(s.script) == 0 {
			s.t.Errorf("the script has no answer to %+v", r.Messages[len(r.Messages)-1])
			return failing(errors.New("no script"))
		}
		next := s.script[0]
		s.script = s.script[1:]
		return next
	})(ctx)
}

func (s *scene) Judge(_ context.Context, r judge.Request) (judge.Answers, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.judgeDown {
		return judge.Answers{}, errors.New("it is down")
	}
	s.judged = append(s.judged, r.Evidence)
	values := map[string]float64{}
	for _, q := range r.Questions {
		if values[q.ID] = 0; q.ID == "only_reads" || q.ID == "matches_request" {
			values[q.ID] = 1
		}
	}
	return judge.Answers{Values: values}, nil
}

func (s *scene) Instructions() map[string]string {
	return locked(s, func() map[string]string { return s.notes })
}

func (s *scene) List(context.Context) (tools []toolbox.Tool, missing []string) {
	for _, name := range []string{"list", "ask", "slow", "task"} {
		tools = append(tools, toolbox.Tool{Server: "files", Name: name})
	}
	return append(tools, locked(s, func() []toolbox.Tool { return s.moreTools })...), nil
}

func (s *scene) Links(toolbox.Tool, json.RawMessage) map[string]string {
	return locked(s, func() map[string]string { return maps.Clone(s.links) })
}

func (s *scene) Call(ctx context.Context, t toolbox.Tool, args json.RawMessage) (toolbox.Result, error) {
	s.set(func() { s.ran, s.sent = append(s.ran, t.Name), append(s.sent, string(args)) })
	if t.Name == "slow" && !work.Sleep(ctx, 30*time.Second) {
		return toolbox.Result{}, ctx.Err()
	}
	var a struct{ Bytes int }
	err := json.Unmarshal(args, &a)
	return toolbox.Result{Text: "listed" + strings.Repeat(".", a.Bytes)}, err
}

func (s *scene) Post(_ context.Context, _ string, c cards.Card) (surfaces.Posted, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusing {
		return surfaces.Posted{}, surfaces.ErrPermanent
	}
	s.posts = append(s.posts, c)
	return surfaces.Posted{ID: fmt.Sprint(len(s.posts)), At: time.Now()}, nil
}

func (*scene) Edit(context.Context, string, string, cards.Card) error { return nil }
func (*scene) Fits(cards.Card) bool                                   { return true }
func (*scene) Active(context.Context, string) (bool, error)           { return false, nil }

func (s *scene) Typing(context.Context, string) error {
	s.set(func() { s.typings++ })
	return nil
}

func (s *scene) nextID() string {
	return locked(s, func() string { s.lastID++; return fmt.Sprint("m", s.lastID) })
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// writes sends the owner's message, with what the model will answer, and lets a second pass.
func (s *scene) writes(text string, steps ...step) {
	s.t.Helper()
	s.set(func() { s.script = append(s.script, steps...) })
	m := surfaces.Message{ID: s.nextID(), Chat: ownerAccount, From: ownerAccount, Text: text, At: time.Now(), Direct: true, Addressed: true}
	must(s.t, s.nod.inbox.Message(s.t.Context(), m))
	pass(time.Second)
}

// presses presses a button on the newest card that has it.
func (s *scene) presses(label string) {
	s.t.Helper()
	for _, card := range slices.Backward(s.shown()) {
		for _, b := range slices.Concat(card.Buttons...) {
			if b.Label == label {
				_, err := s.nod.inbox.Click(s.t.Context(), surfaces.Click{ID: s.nextID(), From: ownerAccount, Data: b.Data})
				must(s.t, err)
				pass(2 * time.Second)
				return
			}
		}
	}
	s.t.Fatalf("no card has %s:\n%s", label, s.chat())
}

func (s *scene) shown() []cards.Card {
	return locked(s, func() []cards.Card { return slices.Clone(s.posts) })
}

func (s *scene) chat() (text string) {
	for _, card := range s.shown() {
		text += card.Text() + "\n"
	}
	return text
}

// told is the conversation as the model last saw it.
func (s *scene) told() (text string) {
	for _, m := range locked(s, func() model.Request { return s.requests[len(s.requests)-1] }).Messages[1:] {
		text += m.Text + "\n"
	}
	return text
}

func (s *scene) verdicts() []judge.Evidence {
	return locked(s, func() []judge.Evidence { return slices.Clone(s.judged) })
}

func (s *scene) wantRan(tools string) {
	s.t.Helper()
	equal(s.t, locked(s, func() string { return strings.Join(s.ran, " ") }), tools)
}

// wantRest checks that the script is used up and that the record is due no more.
func (s *scene) wantRest() {
	s.t.Helper()
	equal(s.t, locked(s, func() int { return len(s.script) }), 0)
	if r := s.record(); r.Turn != nil || r.Lease != "" || !r.WakeAt.IsZero() {
		s.t.Errorf("the agent is not at rest: %s", r.encode())
	}
}

func (s *scene) record() *record {
	s.t.Helper()
	r, _, err := s.nod.agent.load(s.t.Context(), keyOf(sessionID))
	must(s.t, err)
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func has(t *testing.T, text, part string, times int) {
	t.Helper()
	if n := strings.Count(text, part); n != times {
		t.Errorf("%q occurs %d times, not %d, in:\n%s", part, n, times, text)
	}
}
