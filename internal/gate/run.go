package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/internal/records"
	"nod/internal/work"
	"nod/surfaces"
)

const (
	// drainJudging is how long verdicts are waited for. The calls still being judged then get cards.
	drainJudging = 5 * time.Second
	// drainLimit leaves the API time to close within the ten seconds that container runtimes allow.
	drainLimit = 7500 * time.Millisecond
	drainPoll  = 10 * time.Millisecond
)

// Run serves the surfaces and keeps the deadlines until ctx ends.
func (g *Gate) Run(ctx context.Context) error {
	defer g.tasks.Stop()
	defer g.stopServing()
	group, ctx := errgroup.WithContext(ctx)
	serving, cancel := work.UntilEither(ctx, g.serving)
	defer cancel()
	background := func(job func()) {
		group.Go(func() error {
			job()
			return nil
		})
	}
	group.Go(func() error { return g.db.Watch(ctx) })
	background(func() { g.db.Sweep(serving, g.wake) })
	background(func() { g.retain(serving) })
	if g.cfg.Replicated {
		group.Go(func() error { return g.db.MarkServing(ctx) })
	}
	if g.cfg.Surfaces.HasTerminal() {
		background(func() { g.outbox.KeepTerminal(ctx) })
	}

	for name, surface := range g.cfg.Surfaces {
		if history, can := surface.(surfaces.History); can {
			background(func() { g.inbox.KeepHearing(ctx, name, history) })
		}
		if g.cfg.Replicated && slices.Contains(g.cfg.Exclusive, name) {
			group.Go(func() error { return g.receiveLeased(serving, name, surface) })
		} else {
			group.Go(func() error { return surface.Run(ctx, g.inbox) })
		}
	}
	return group.Wait()
}

// receiveLeased runs a surface whenever this process has its lease, until ctx ends.
func (g *Gate) receiveLeased(ctx context.Context, name string, surface surfaces.Surface) error {
	return g.db.WhileLeased(ctx, name, func(held context.Context) error {
		g.cfg.Log.Info("this replica now receives from " + name)
		g.cfg.Meter.Receiving(name, true)
		defer g.cfg.Meter.Receiving(name, false)
		err := surface.Run(held, g.inbox)
		if held.Err() != nil && ctx.Err() == nil {
			g.cfg.Log.Warn("this replica could not renew its lease, and has stopped receiving from " + name)
		}
		return err
	})
}

// wake visits a key that is due or watched.
func (g *Gate) wake(ctx context.Context, key string) {
	defer work.Recover(g.cfg.Log, nil)
	if strings.HasPrefix(key, records.AgentPrefix) {
		if g.cfg.Agent != nil {
			g.tasks.Warn("wake the agent", g.cfg.Agent.Wake(ctx, key))
		}
		return
	}
	var woken records.Session
	var probe bool
	err := g.sessions.Visit(ctx, key, func(s records.Session) { woken, probe = s, s.TakeProbe() })
	if g.tasks.Warn("wake a session", err); err != nil || woken.Tx == nil {
		return
	}
	g.outbox.SendUnsent(woken)
	if probe {
		g.tasks.Go(func(ctx context.Context) {
			if g.judge.answers(ctx) {
				g.tasks.Warn("bring Auto back", g.sessions.Visit(ctx, key, records.Session.Recover))
			}
		})
	}
}

// retain deletes what is past retention, until ctx ends.
func (g *Gate) retain(ctx context.Context) {
	grain := g.db.RetentionGrain()
	for again := g.cfg.Retention > 0; again; again = work.Sleep(ctx, grain) {
		// The terminal's session lasts while it is open.
		err := g.sessions.Visit(ctx, deref(g.console.Load()), func(s records.Session) { s.Touch(grain) })
		g.tasks.Warn("keep the terminal's session", err)
		g.tasks.Warn("delete what is past retention", work.Safely(ctx, g.cfg.Log, g.sessions.Retain))
	}
}

// Ready reports whether the store works and the gate takes new calls.
func (g *Gate) Ready(ctx context.Context) error {
	if g.draining() {
		return errStopping
	}
	return g.db.Check(ctx)
}

// Drain prepares for Run's end. Ready fails, new calls and questions get ErrStopping, and leases
// and deadlines are left to other replicas. It returns when no judging or sending is under way,
// or after a few seconds; whatever is left has a deadline in the store.
func (g *Gate) Drain(ctx context.Context) {
	g.stopServing()
	defer time.AfterFunc(drainJudging, g.judge.interrupt).Stop()
	ctx, cancel := context.WithTimeout(ctx, drainLimit)
	defer cancel()
	for g.tasks.Busy() {
		if !work.Sleep(ctx, drainPoll) {
			g.cfg.Log.Warn("stopping with cards unsent; another replica, or the next start, sends them")
			return
		}
	}
}

func (g *Gate) draining() bool {
	return g.serving.Err() != nil
}
