// Package agent is the chat agent: a model with tools, whose every call goes through the gate.
//
// A session's conversation and the state of its turn are one record in the store, committed before
// each effect. One process at a time holds a lease on the record and runs the turn. Any process
// may add a message, stop the turn, or take over a lease that has lapsed.
package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	"nod/internal/agent/model"
	"nod/internal/agent/seal"
	"nod/internal/agent/toolbox"
	"nod/internal/gate"
	"nod/internal/inbox"
	"nod/store"
)

// A Resume can be lost with its process, so a paused agent also looks for itself.
const pauseCheckEvery = time.Minute

// Model writes the agent's next message. An error's text is fit for the owner.
type Model interface {
	Complete(ctx context.Context, r model.Request) (model.Reply, error)
}

// Tools is what the agent can do beyond its built-in tools. See toolbox.Toolbox.
type Tools interface {
	List(ctx context.Context) (tools []toolbox.Tool, missing []string)
	Instructions() map[string]string
	Links(t toolbox.Tool, args json.RawMessage) map[string]string
	Call(ctx context.Context, t toolbox.Tool, args json.RawMessage) (toolbox.Result, error)
}

// Config is all that an agent needs but its gate. It has no defaults.
type Config struct {
	Store  store.Store
	Model  Model
	Sealer *seal.Sealer
	Log    *slog.Logger

	Instructions  string
	MaxSteps      int
	ContextTokens int

	// Rested, if set, is called whenever this process is left with no session to work in. It must not block.
	Rested func()
}

// Agent is a inbox.Agent.
type Agent struct {
	cfg   Config
	gate  *gate.Gate
	tools Tools

	life    context.Context // Ends when Run does.
	end     context.CancelFunc
	runners sync.WaitGroup

	mu     sync.Mutex
	leases map[string]context.CancelFunc // What stops each of this process's runners, by its lease.
}

var _ inbox.Agent = (*Agent)(nil)

// New prepares an agent for gate.Config. Attach and Run must follow.
func New(cfg Config) *Agent {
	a := &Agent{cfg: cfg, leases: map[string]context.CancelFunc{}}
	a.life, a.end = context.WithCancel(context.Background())
	return a
}

// Attach gives the agent its gate and its tools, before that gate runs.
func (a *Agent) Attach(g *gate.Gate, tools Tools) {
	a.gate, a.tools = g, tools
}

// Run returns when ctx has ended and this process's turns are left for another to take over.
func (a *Agent) Run(ctx context.Context) error {
	if err := a.sealOld(ctx); err != nil && ctx.Err() == nil {
		a.cfg.Log.Warn("could not seal the stored conversations; nod tries again at its next start", "error", err)
	}
	a.logLeftOut(ctx)
	<-ctx.Done()
	a.mu.Lock()
	a.end()
	a.mu.Unlock()
	a.runners.Wait()
	return nil
}

// Hear keeps a message for the agent's next step. The owner's starts a turn if none is running.
func (a *Agent) Hear(ctx context.Context, sessionID string, m inbox.Heard) error {
	return a.update(ctx, keyOf(sessionID), func(r *record) {
		if slices.Contains(r.Heard, m.ID) {
			return
		}
		r.Session, r.Heard = sessionID, lastOf(append(r.Heard, m.ID), maxHeardIDs)
		room := a.inboxBytes()
		for _, earlier := range m.Earlier {
			r.Root.overhear(earlier, room)
		}
		a.readFiles(r, m, (room-min(room, len(m.Text)))*3/4)
		if !m.Owner {
			if m.Text != "" {
				r.Root.overhear(m, room)
			}
			return
		}
		if !r.Root.receive(m.Text, room) {
			r.tell(notReceived(room))
			if len(m.Text) > room {
				return
			}
		}
		for _, c := range r.Root.Batch {
			if c.Sub != nil {
				c.Sub.receive(ownerWroteMeanwhile+m.Text, room)
			}
		}
		if r.Turn == nil {
			r.Unknown = nil
		}
		r.begin()
	})
}

// Stop ends the turn. Whichever process runs it can commit nothing more, so it runs no more calls.
func (a *Agent) Stop(ctx context.Context, sessionID string, forget bool) error {
	var revoked string
	err := a.update(ctx, keyOf(sessionID), func(r *record) {
		revoked = r.Lease
		if r.stop(); forget {
			r.Root = thread{}
		}
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	if cancel := a.leases[revoked]; cancel != nil {
		cancel()
	}
	return err
}

// Resume goes on with a turn that a pause ended.
func (a *Agent) Resume(ctx context.Context, sessionID string) error {
	return a.update(ctx, keyOf(sessionID), (*record).resume)
}

// Wake takes over a turn whose lease has lapsed, and goes on with one whose pause has ended.
func (a *Agent) Wake(ctx context.Context, key string) error {
	seen, _, err := a.load(ctx, key)
	if err != nil {
		return err
	}
	resumed := false
	if seen.Paused && seen.Lease == "" {
		session, err := a.gate.Session(ctx, host, seen.Session)
		if err != nil {
			return err
		}
		resumed = !session.Paused
	}
	return a.update(ctx, key, func(r *record) {
		if resumed {
			r.resume()
		} else if r.Paused && r.Lease == "" {
			r.WakeAt = after(pauseCheckEvery)
		}
	})
}

// update edits a record, and starts a runner if it then has work that nobody is doing.
func (a *Agent) update(ctx context.Context, key string, edit func(*record)) error {
	lease := rand.Text()
	r, err := a.change(ctx, key, rand.Text(), func(r *record) {
		edit(r)
		lapsed := !time.Now().Before(r.WakeAt) && !a.holds(r.Lease)
		if r.Lease != "" && !lapsed {
			return
		}
		if r.Turn != nil || len(r.Outbox) > 0 {
			r.takeOver(lease)
		} else if r.Lease != "" {
			r.release()
		}
	})
	if err == nil && r.Lease == lease {
		a.spawn(&runner{Agent: a, key: key, session: r.Session, lease: lease, began: make(chan struct{}, 1)})
	}
	return err
}

func (a *Agent) holds(lease string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.leases[lease] != nil
}

// spawn starts a runner, unless nod is stopping: then the lease lapses.
func (a *Agent) spawn(r *runner) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.life.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(a.life)
	a.leases[r.lease] = cancel
	a.runners.Go(func() {
		defer cancel()
		r.run(ctx)
		a.mu.Lock()
		defer a.mu.Unlock()
		if delete(a.leases, r.lease); len(a.leases) == 0 && a.cfg.Rested != nil {
			a.cfg.Rested()
		}
	})
}
