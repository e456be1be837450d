package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"nod/auto"
	"nod/internal/gate"
	"nod/internal/secrets"
	"nod/internal/team"
	"nod/surfaces"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

const (
	owner    = "telegram:1"
	delegate = "telegram:2"
	rival    = "telegram:3" // Another owner.
	stranger = "telegram:9"
	home     = "telegram:-100"
)

var (
	host    = gate.Caller{Host: true}
	scanner = sync.OnceValues(func() (*secrets.Scanner, error) { return secrets.NewScanner() })
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world is a gate on a fake clock, with the session "s" open. Each step waits for all that it starts.
type world struct {
	t     tester
	cfg   gate.Config
	store *memStore
	chat  *memSurface
	judge *memJudge

	gate     *gate.Gate
	conn     *connection
	replicas []*world
	kill     func()
	ids      int
	calls    map[string]auto.Call
}

func story(t *testing.T, tell func(*world), options ...func(*gate.Config)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, options...)
		defer func() {
			for _, process := range append(w.replicas, w) {
				process.kill()
			}
		}()
		tell(w)
	})
}

func newWorld(t tester, options ...func(*gate.Config)) *world {
	w := &world{
		t: t, store: &memStore{records: map[string]*memRecord{}}, chat: &memSurface{}, judge: &memJudge{},
		calls: map[string]auto.Call{},
	}
	scan, err := scanner()
	w.must(err)
	w.cfg = gate.Config{
		Surfaces: map[string]surfaces.Surface{"telegram": w.chat}, Scanner: scan, Log: slog.New(slog.DiscardHandler),
		Policy: auto.Settings{YesAt: 0.8, NoAt: 0.2}, Judge: w.judge, JudgeName: "scripted", JudgeTimeout: 10 * time.Second,
		Owners: []team.Owner{
			{Name: "dev", Accounts: []string{owner}, Home: home, Delegates: []string{delegate}},
			{Name: "ops", Accounts: []string{rival}},
		},
		Mode: auto.ModeAuto, AllowUnchecked: true, AllowAlways: true, OnAway: "reject", OnDown: "pause",
		PresenceWindow: 10 * time.Minute, PresenceRecheck: 15 * time.Second,
		CardTTL: 2 * time.Minute, ApprovalTTL: time.Minute, GrantTTL: time.Hour,
	}
	for _, option := range options {
		option(&w.cfg)
	}
	w.start()
	w.open("s", gate.SessionOptions{})
	w.names(everyTarget)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("unexpected error: %v", err)
	}
	synctest.Wait()
}

func (w *world) start() {
	conn := &connection{memStore: w.store}
	w.cfg.Store, w.conn = conn, conn
	ctx, cancel := context.WithCancel(context.Background())
	g, err := gate.New(ctx, w.cfg)
	w.must(err)
	done := make(chan error, 1)
	go func() { done <- g.Run(ctx) }()
	w.gate, w.kill = g, sync.OnceFunc(func() {
		conn.dead.Store(true)
		cancel()
		w.must(<-done)
	})
	synctest.Wait()
}

func (w *world) restart() {
	w.kill()
	w.start()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) nextID() string {
	w.ids++
	return fmt.Sprint("id", w.ids)
}

func (w *world) open(id string, o gate.SessionOptions) {
	w.t.Helper()
	o.Owner, o.Workspace = new("dev"), new("/work/shop")
	_, err := w.gate.Open(context.Background(), host, id, o)
	w.must(err)
}

// tell posts the owner's words through the API.
func (w *world) tell(text string) {
	w.t.Helper()
	w.must(w.gate.Record(context.Background(), host, "s", gate.Event{Type: "owner", Text: text}))
}

// gathering is how long a card waits for other calls to join it.
const gathering = 300 * time.Millisecond

// submit posts a call, waits for its card if it gets one, and does not poll it.
func (w *world) submit(tool, target string) string {
	w.t.Helper()
	defer w.pass(gathering)
	return w.submitNow(tool, target)
}

// submitNow posts a call of tool on a target. The target is its id too, unless that is taken.
func (w *world) submitNow(tool, target string) string {
	w.t.Helper()
	id := target
	if _, taken := w.calls[id]; taken {
		id = w.nextID()
	}
	w.calls[id] = auto.Call{Tool: tool, Args: json.RawMessage(`{"name":"` + target + `"}`)}
	w.post(gate.Submission{ID: id, Claim: "mine"})
	return id
}

func (w *world) try(s gate.Submission) (gate.Outcome, error) {
	s.Call = w.calls[s.ID]
	return w.gate.Submit(context.Background(), host, "s", s)
}

func (w *world) post(s gate.Submission) gate.Outcome {
	w.t.Helper()
	outcome, err := w.try(s)
	w.must(err)
	return outcome
}

// want polls a call and checks its status and reason, such as "allowed owner" or "pending".
func (w *world) want(id, want string) gate.Outcome {
	w.t.Helper()
	o := w.post(gate.Submission{ID: id, Claim: "mine"})
	w.is(o, want)
	return o
}

func (w *world) is(o gate.Outcome, want string) {
	w.t.Helper()
	if got := strings.TrimSpace(o.Status + " " + o.Reason); got != want {
		w.t.Fatalf("call %s is %q (%s), want %q", o.ID, got, o.Message, want)
	}
}

// shown returns nod's messages that hold text.
func (w *world) shown(text string) []message {
	var found []message
	for _, m := range w.chat.all() {
		if strings.Contains(m.Text(), text) {
			found = append(found, m)
		}
	}
	return found
}

// sees returns the one message that holds text.
func (w *world) sees(text string) message {
	w.t.Helper()
	w.count(text, 1)
	return w.shown(text)[0]
}

func (w *world) count(text string, want int) {
	w.t.Helper()
	if got := len(w.shown(text)); got != want {
		var all []string
		for _, m := range w.chat.all() {
			all = append(all, m.Text())
		}
		w.t.Fatalf("%d messages hold %q, want %d:\n%s", got, text, want, strings.Join(all, "\n---\n"))
	}
}

// asks submits a call and returns its card.
func (w *world) asks(tool, target string) message {
	w.t.Helper()
	before := len(w.chat.all())
	w.want(w.submit(tool, target), "pending")
	all := w.chat.all()
	if len(all) != before+1 {
		w.t.Fatalf("the call made %d messages, want one card", len(all)-before)
	}
	return all[before]
}

// data is what a button of the message carries, or once did.
func (m message) data(label string) string {
	for _, row := range append(m.Buttons, m.posted.Buttons...) {
		for _, b := range row {
			if b.Label == label {
				return b.Data
			}
		}
	}
	return ""
}

func (w *world) tryClick(from string, m message, data string) (string, error) {
	return w.chat.inbox.Click(context.Background(), surfaces.Click{ID: w.nextID(), Chat: m.chat, Message: m.id, From: from, Data: data})
}

func (w *world) click(from string, m message, label string) string {
	w.t.Helper()
	if m.data(label) == "" {
		w.t.Fatalf("no button %q on:\n%s", label, m.Text())
	}
	answer, err := w.tryClick(from, m, m.data(label))
	w.must(err)
	return answer
}

// typed is a message from the owner in the home chat, to be sent.
func (w *world) typed(text string) surfaces.Message {
	return surfaces.Message{ID: w.nextID(), Chat: home, From: owner, Text: text, At: time.Now(), Addressed: true}
}

func (w *world) send(m surfaces.Message) {
	w.t.Helper()
	w.must(w.chat.inbox.Message(context.Background(), m))
}

func (w *world) say(text string) {
	w.t.Helper()
	w.send(w.typed(text))
}

func (w *world) reply(to message, text string) {
	w.t.Helper()
	m := w.typed(text)
	m.ReplyTo = to.id
	w.send(m)
}

// audit returns the session's log, one JSON object a line.
func (w *world) audit() string {
	page, err := w.gate.Audit(context.Background(), host, "s", "", 10_000)
	w.must(err)
	var b strings.Builder
	for _, line := range page.Items {
		b.WriteString(string(line) + "\n")
	}
	return b.String()
}

func (w *world) check(ok bool, format string, args ...any) {
	w.t.Helper()
	if !ok {
		w.t.Fatalf(format, args...)
	}
}
