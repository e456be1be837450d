// Package work is how background work is owned, takes turns and is tried again.
package work

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
)

// Group owns short-lived goroutines. Whatever must happen has a deadline in the store as well.
type Group struct {
	Log *slog.Logger

	life context.Context
	stop context.CancelFunc

	busy     atomic.Int64
	starting sync.Mutex
	children sync.WaitGroup
}

// NewGroup returns a group that lives until Stop.
func NewGroup(log *slog.Logger) *Group {
	life, stop := context.WithCancel(context.Background())
	return &Group{Log: log, life: life, stop: stop}
}

// Go runs task, or drops it once the group has stopped.
func (g *Group) Go(task func(context.Context)) {
	g.starting.Lock()
	defer g.starting.Unlock()
	if g.life.Err() != nil {
		return
	}
	release := g.Hold()
	g.children.Go(func() {
		defer release()
		defer Recover(g.Log, nil)
		task(g.life)
	})
}

// Hold keeps the group busy until release is called.
func (g *Group) Hold() (release func()) {
	g.busy.Add(1)
	return func() { g.busy.Add(-1) }
}

// Busy reports whether a task runs, or someone holds the group.
func (g *Group) Busy() bool {
	return g.busy.Load() > 0
}

// Stop ends the tasks' context, and waits for them.
func (g *Group) Stop() {
	g.starting.Lock()
	g.stop()
	g.starting.Unlock()
	g.children.Wait()
}

// Warn logs a failure, unless it only means that nod is stopping.
func (g *Group) Warn(action string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		g.Log.Warn("could not "+action, "error", err)
	}
}
