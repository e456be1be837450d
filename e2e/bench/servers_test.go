package bench

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/auto/judge"
	"nod/auto/judge/literal"
	"nod/cards"
	"nod/internal/api"
	"nod/internal/cli/serve"
	"nod/internal/config"
	"nod/internal/gate"
	"nod/internal/secrets"
	"nod/internal/team"
	"nod/store/redis"
	"nod/surfaces"
)

func listenAndServe(handler http.Handler) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("http://" + listener.Addr().String())
	return http.Serve(listener, handler)
}

// serveBare is the baseline: it stores each request's body with one script, and parses nothing.
func serveBare() error {
	options, err := goredis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		return err
	}
	db := goredis.NewClient(options)
	script := goredis.NewScript(`return redis.call('HSET', KEYS[1], 'body', ARGV[1])`)
	return listenAndServe(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = script.Run(r.Context(), db, []string{r.URL.Path}, body).Err()
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, `{"status":"allowed"}`)
	}))
}

const owners = 64

func ownerName(n int) string { return fmt.Sprint("instant:", n%owners) }

// serveGate is nod's gate, store and API as nod serve wires them, on a platform that takes no time.
func serveGate() error {
	ctx := context.Background()
	cfg, err := config.Load(config.Source{Dir: os.Getenv("HOME"), Environ: []string{"HOME=" + os.Getenv("HOME")}})
	if err != nil {
		return err
	}
	state, err := redis.Open(ctx, redis.Options{URL: os.Getenv("REDIS_URL")})
	if err != nil {
		return err
	}
	platform, metrics := &instant{ready: make(chan struct{})}, api.NewMetrics()
	parts := serve.GateConfig(cfg, cfg.Listen)
	parts.Store, parts.Replicated, parts.Meter, parts.Judge = state, true, metrics, editsAreOrdinary{}
	parts.Surfaces["instant"], parts.Log = platform, slog.New(slog.NewTextHandler(os.Stderr, nil))
	parts.Exclusive = []string{"instant"} // As Telegram is.
	for n := range owners {
		parts.Owners = append(parts.Owners, team.Owner{Name: ownerName(n), Accounts: []string{ownerName(n)}})
	}
	if parts.Scanner, err = secrets.NewScanner(token); err != nil {
		return err
	}
	g, err := gate.New(ctx, parts)
	if err != nil {
		return err
	}
	go serve.PaceCollector(ctx)
	failed := make(chan error, 2)
	go func() { failed <- g.Run(ctx) }()
	select {
	case <-platform.ready:
	case <-time.After(time.Second): // Another replica receives.
	}
	mux := http.NewServeMux()
	mux.Handle("/", api.New(g, []config.Token{{Value: token, Scope: config.ScopeAdmin}}, metrics, parts.Log))
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("POST /cards", platform.handOver)
	mux.HandleFunc("POST /click", platform.takeClick)
	go func() { failed <- listenAndServe(mux) }()
	return <-failed
}

// editsAreOrdinary is a judge that takes no time. Of any call but an edit it is the built-in one.
type editsAreOrdinary struct{}

func (editsAreOrdinary) Judge(ctx context.Context, r judge.Request) (judge.Answers, error) {
	answers, err := literal.Judge{}.Judge(ctx, r)
	for id := range answers.Values {
		if r.Evidence.Call.Tool == "edit" && judge.Permits(id) {
			answers.Values[id] = 1
		}
	}
	return answers, err
}

// clickAtOnce, in a card, has the instant platform's owner allow it as soon as it is posted.
const clickAtOnce = "jobs.allowed_at_once"

// instant is a platform with no network and no rate limit.
type instant struct {
	in    surfaces.Inbox
	ready chan struct{}
	begin sync.Once

	mu     sync.Mutex
	posted []surfaces.Click // What would allow each card that has not been handed over.
}

func (p *instant) Run(ctx context.Context, in surfaces.Inbox) error {
	p.begin.Do(func() { // It runs again if it loses its lease.
		p.in = in
		close(p.ready)
	})
	<-ctx.Done()
	return nil
}

func (p *instant) Post(_ context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	click := surfaces.Click{ID: rand.Text(), Chat: chat, From: chat, Message: rand.Text(), Data: c.Buttons[0][0].Data}
	if strings.Contains(c.Text(), clickAtOnce) {
		// No sooner than a person could: a click that overtakes its post costs nod extra edits.
		time.AfterFunc(100*time.Millisecond, func() { _, _ = p.in.Click(context.Background(), click) })
	} else {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.posted = append(p.posted, click)
	}
	return surfaces.Posted{ID: click.Message, At: time.Now()}, nil
}

func (*instant) Edit(context.Context, string, string, cards.Card) error { return nil }
func (*instant) Fits(c cards.Card) bool                                 { return c.Units() <= cards.MaxUnits }
func (*instant) Active(context.Context, string) (bool, error)           { return true, nil }

func (p *instant) handOver(w http.ResponseWriter, _ *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = json.NewEncoder(w).Encode(p.posted)
	p.posted = nil
}

func (p *instant) takeClick(w http.ResponseWriter, r *http.Request) {
	var click surfaces.Click
	err := json.NewDecoder(r.Body).Decode(&click)
	if err == nil {
		_, err = p.in.Click(r.Context(), click)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	}
}
