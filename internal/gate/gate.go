// Package gate runs a call's way from the API to its outcome. It joins Auto, sessions, presence
// and cards to whatever store, judge and surfaces it is given.
package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/internal/secrets"
	"nod/surfaces"
)

// Gate is one process's view of the gate. All lasting state is in the store.
type Gate struct {
	cfg      Config
	id       string // Tells this process from other replicas.
	terminal string // The chat that is this process's terminal.
	masker   *secrets.Masker
	terms    atomic.Pointer[terms] // In place of cfg.Policy and cfg.Owners.

	locks   locks
	hints   hints
	courier courier
	health  judgeHealth
	inputs  inputs

	judges, shadows, waiters slots

	// watched holds the keys of the sessions that each sweep visits: a call in them waits for its
	// owner, or this replica's terminal shows one of their posts.
	watched  sync.Map
	sweepNow chan struct{} // Asks for a sweep ahead of time.
	upSince  atomic.Pointer[time.Time]
	paired   atomic.Pointer[string]
	console  atomic.Pointer[string] // The key of the terminal's own session.
	latest   atomic.Pointer[string] // The key of the session that had the latest call.

	life                           context.Context // Ends when Run does.
	serving                        context.Context // Ends when draining begins.
	judging                        context.Context // Ends when draining waits for no more verdicts.
	stop, stopServing, stopJudging context.CancelFunc

	busy     atomic.Int64 // Counts the work that draining waits for.
	spawning sync.Mutex
	children sync.WaitGroup
}

// New prepares a gate. Run must follow.
func New(ctx context.Context, cfg Config) (*Gate, error) {
	if cfg.Meter == nil {
		cfg.Meter = noMeter{}
	}
	g := &Gate{
		cfg: cfg, id: rand.Text()[:refChars], terminal: surfaces.Console, sweepNow: make(chan struct{}, 1),
		judges: newSlots(cfg.JudgeRequests), shadows: newSlots(maxShadows), waiters: newSlots(cfg.WaitingCalls),
	}
	if cfg.Replicated {
		g.terminal += ":" + g.id
	}
	if err := CheckRestored(ctx, cfg.Store); err != nil {
		return nil, err
	}
	g.markUp()
	g.terms.Store(&terms{cfg.Policy, cfg.Owners})
	// Replicas and later runs must hash alike, so the key is kept with the state.
	key, err := change(ctx, g, "hash-key", func(key *string) {
		if *key == "" {
			*key = rand.Text()
		}
	})
	if err != nil {
		return nil, fmt.Errorf("load the hash key: %w", err)
	}
	g.masker = cfg.Scanner.Keyed([]byte(key))
	if err := g.offerPairing(ctx); err != nil {
		return nil, fmt.Errorf("prepare pairing: %w", err)
	}
	if _, err := g.noteTerminal(ctx, time.Now().Add(leaseTTL)); err != nil {
		return nil, fmt.Errorf("announce the terminal: %w", err)
	}
	g.life, g.stop = context.WithCancel(context.WithoutCancel(ctx))
	g.serving, g.stopServing = context.WithCancel(g.life)
	g.judging, g.stopJudging = context.WithCancel(g.life)
	return g, nil
}

// Run serves the surfaces and keeps the deadlines until ctx ends or no surface is left.
func (g *Gate) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	serving, cancel := both(ctx, g.serving)
	defer cancel()
	group.Go(func() error { return g.cfg.Store.Watch(ctx, g.hints.notify) })
	group.Go(func() error { g.sweepUntilDone(serving); return nil })
	group.Go(func() error { g.retainUntilDone(serving); return nil })
	if g.cfg.Replicated {
		group.Go(func() error { g.markServing(ctx); return nil })
	}
	if g.hasConsole() {
		group.Go(func() error { g.keepTerminal(ctx); return nil })
	}

	var running atomic.Int64
	running.Add(int64(len(g.cfg.Surfaces)))
	for name, surface := range g.cfg.Surfaces {
		group.Go(func() (err error) {
			if g.cfg.Replicated && slices.Contains(g.cfg.Exclusive, name) {
				err = g.runLeased(serving, name, surface)
			} else {
				err = surface.Run(ctx, inbox{g})
			}
			if err != nil && running.Add(-1) > 0 {
				g.cfg.Log.Error("a surface stopped; the others go on", "surface", name, "error", err)
				return nil
			}
			return err
		})
	}
	err := group.Wait()

	g.spawning.Lock()
	g.stop()
	g.spawning.Unlock()
	g.children.Wait()
	return err
}

// Ready reports whether the store answers and the gate takes new calls.
func (g *Gate) Ready(ctx context.Context) error {
	if g.draining() {
		return errStopping
	}
	_, err := g.cfg.Store.Load(ctx, "hash-key")
	return err
}

// spawn runs work under Run's care, or drops it once Run is ending. Whatever must happen has a
// deadline in the store as well.
func (g *Gate) spawn(work func(context.Context)) {
	g.spawning.Lock()
	defer g.spawning.Unlock()
	if g.life.Err() == nil {
		g.busy.Add(1)
		g.children.Go(func() { defer g.busy.Add(-1); work(g.life) })
	}
}

// warn logs a failure of background work, unless it only means that nod is stopping.
func (g *Gate) warn(action string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		g.cfg.Log.Warn("could not "+action, "error", err)
	}
}

func (g *Gate) markUp() {
	g.upSince.Store(new(time.Now()))
}

// sleep waits for d, and reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
