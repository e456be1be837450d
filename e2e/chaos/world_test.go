package chaos

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nod/auto/judge"
	"nod/internal/testkit/fakejudge"
	"nod/internal/testkit/faketelegram"
	"nod/internal/testkit/testbuild"
)

const (
	replicaCount = 3
	ownerCount   = 32
	firstAccount = 1001

	// patience bounds every wait. Only a run that fails uses it up.
	patience = 2 * time.Minute

	settings = `rules:
  - {tool: permitted.*, action: allow}
  - {tool: forbidden.*, action: deny}
  - {tool: asking.*, action: ask}
`
	routineTool = "stock.list_items"
)

var token = "chaos-" + strings.Repeat("t0k", 8)

// world is three replicas, and everything around them.
type world struct {
	t    *testing.T
	seed uint64
	// ctx ends when the run is over or has failed, and with it the agents and owners.
	ctx    context.Context
	giveUp context.CancelCauseFunc

	redis          *storage
	telegram       *faketelegram.Server
	chats          []*faketelegram.Chat
	replicas       []*replica
	toRedis, toNod *lossy
	client         *http.Client
	history        *history
	calls          map[string]*call // Fixed before the run.
	halts          []time.Time
	restarted      atomic.Bool // Whether Redis has been.
	takeovers      []time.Duration

	mu     sync.Mutex
	counts map[string]int
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		t: t, seed: seed, history: newHistory(), calls: map[string]*call{}, counts: map[string]int{},
		telegram: faketelegram.New(t),
		client:   &http.Client{Timeout: pollWait + 3*time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 4 * *atOnce}},
	}
	w.ctx, w.giveUp = context.WithCancelCause(t.Context())
	w.toRedis, w.toNod = &lossy{dice: w.dice("redis")}, &lossy{dice: w.dice("api")}
	if *onCluster {
		w.redis = startCluster(t)
	} else {
		w.redis = startPair(t, w.toRedis)
	}
	var owners []string
	for i := range ownerCount {
		owners = append(owners, account(i))
		w.chats = append(w.chats, w.telegram.Chat(account(i)))
	}
	for n := range groupCount {
		w.chats = append(w.chats, w.telegram.Chat(groupChat(n)))
	}
	model := fakejudge.New(t)
	model.Answer(func(e judge.Evidence, asked []string) map[string]float64 {
		if e.Call.Tool == routineTool {
			return fakejudge.Yes("only_reads", "matches_request")(e, asked)
		}
		return fakejudge.Neutral(e, asked)
	})
	env := []string{
		"NOD_LISTEN=127.0.0.1:0", "NOD_API_TOKEN=" + token, "NOD_OWNERS=" + strings.Join(owners, ","),
		w.redis.setting(),
		"TELEGRAM_BOT_TOKEN=" + w.telegram.Token, "NOD_TELEGRAM_API_URL=" + w.telegram.URL,
		"NOD_JUDGE_KIND=decisions", "NOD_JUDGE_URL=" + model.DecisionsURL(), "NOD_JUDGE_MODEL=" + fakejudge.Model, "NOD_JUDGE_TIMEOUT=2s",
	}
	binary, err := testbuild.Nod(t.TempDir(), testbuild.Racing())
	if err != nil {
		t.Fatal(err)
	}
	for i := range replicaCount {
		w.addReplica(fmt.Sprint("replica-", i+1), binary, env)
	}
	return w
}

func (w *world) addReplica(name, binary string, env []string) {
	t, dir := w.t, w.t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "nod.yaml"), []byte(settings+teamSettings()), 0o600))
	log, err := os.Create(filepath.Join(t.ArtifactDir(), name+".log"))
	must(t, err)
	r := &replica{
		t: t, life: context.Background(), binary: binary, dir: dir, log: log, api: newProxy(t, w.toNod, ""),
		env: append([]string{"HOME=" + dir, "NOD_DATA_DIR=" + filepath.Join(dir, "data")}, env...),
	}
	if deadline, ok := t.Deadline(); ok { // A test that times out runs no clean-up.
		var cancel context.CancelFunc
		r.life, cancel = context.WithDeadline(r.life, deadline.Add(-time.Second))
		t.Cleanup(cancel)
	}
	t.Cleanup(r.close)
	r.start()
	w.replicas = append(w.replicas, r)
}

func account(owner int) string { return fmt.Sprint("telegram:", firstAccount+owner) }

// dice gives each actor its own sequence from the seed, so that its choices do not depend on the others' timing.
func (w *world) dice(actor string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, w.seed, "/", actor))))
}

// count adds to a figure of the report.
func (w *world) count(what string, n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counts[what] += n
}

// sleep reports whether ctx lasted.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func upTo(dice *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(d)))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
