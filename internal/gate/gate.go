// Package gate is the agent's side of nod: submit, judge, claim. New also assembles the other parts
// around whatever store, judge and surfaces it is given.
package gate

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"

	"nod/auto"
	"nod/internal/inbox"
	"nod/internal/outbox"
	"nod/internal/records"
	"nod/internal/secrets"
	"nod/internal/team"
	"nod/internal/work"
	"nod/session"
)

const hashKeyKey = "hash-key"

// Gate is one process's view of the gate. All lasting state is in the store.
type Gate struct {
	cfg    Config
	policy atomic.Pointer[auto.Policy] // In place of cfg.Policy.
	masker *secrets.Masker

	tasks    *work.Group
	db       *records.DB
	sessions *records.Sessions
	team     *team.Directory
	inbox    *inbox.Inbox
	outbox   *outbox.Sender
	judge    *judgeClient
	waiters  slots
	large    slots
	unread   sync.Map // By chat, when tryForeign last failed there.

	console atomic.Pointer[string] // The key of the terminal's own session.
	latest  atomic.Pointer[string] // The key of the session that had the latest call.

	serving     context.Context // Ends when draining begins.
	stopServing context.CancelFunc
}

// New prepares a gate. Run must follow.
func New(ctx context.Context, cfg Config) (*Gate, error) {
	if cfg.Meter == nil {
		cfg.Meter = noMeter{}
	}
	g := &Gate{cfg: cfg, tasks: work.NewGroup(cfg.Log), waiters: newSlots(cfg.WaitingCalls), large: newSlots(1)}
	policy, err := auto.NewPolicy(cfg.Policy)
	if err != nil {
		return nil, err
	}
	g.policy.Store(policy)
	g.serving, g.stopServing = context.WithCancel(context.WithoutCancel(ctx))
	if g.db, err = records.Open(ctx, cfg.Store, cfg.Replicated, cfg.Retention, g.tasks); err != nil {
		return nil, err
	}
	// Replicas and later runs must hash alike, so the key is kept with the state.
	hashKey, err := records.Change(ctx, g.db, hashKeyKey, func(key *string) {
		if *key == "" {
			*key = rand.Text()
		}
	})
	if err != nil {
		return nil, fmt.Errorf("load the hash key: %w", err)
	}
	g.masker = cfg.Scanner.Keyed([]byte(hashKey))
	g.assemble()
	if err := g.team.Set(ctx, cfg.Owners, cfg.Team, cfg.Policy.Rules); err != nil {
		return nil, fmt.Errorf("prepare pairing: %w", err)
	}
	if err := g.outbox.AnnounceTerminal(ctx); err != nil {
		return nil, fmt.Errorf("announce the terminal: %w", err)
	}
	return g, nil
}

func (g *Gate) assemble() {
	cfg := g.cfg
	g.judge = newJudgeClient(cfg, g.tasks, g.masker)
	g.team = &team.Directory{DB: g.db, Surfaces: cfg.Surfaces, Tasks: g.tasks, PresenceWindow: cfg.PresenceWindow}
	g.sessions = &records.Sessions{
		DB: g.db, Directory: g.team, Committed: g.committed,
		Settings: session.Settings{
			Mode: cfg.Mode, AllowUnchecked: cfg.AllowUnchecked, AllowAlways: cfg.AllowAlways,
			OnAway: cfg.OnAway, OnDown: cfg.OnDown,
			JudgeTTL: judgeTries*cfg.JudgeTimeout + judgeSlack, Recheck: cfg.PresenceRecheck,
			CardTTL: cfg.CardTTL, ApprovalTTL: cfg.ApprovalTTL, GrantTTL: cfg.GrantTTL,
			YesAt: cfg.Policy.YesAt, NoAt: cfg.Policy.NoAt, Mask: g.masker.Mask,
		},
	}
	g.outbox = &outbox.Sender{
		DB: g.db, Sessions: g.sessions, Surfaces: cfg.Surfaces, Tasks: g.tasks,
		Mask: g.masker.Mask, Backlog: cfg.Meter.Backlog,
	}
	g.inbox = &inbox.Inbox{
		DB: g.db, Sessions: g.sessions, Team: g.team, Outbox: g.outbox, Tasks: g.tasks, Masker: g.masker,
		Agent: cfg.Agent, JudgeHealth: g.judge.health, Evidence: g.said,
	}
}

// committed does what follows from a change to a session.
func (g *Gate) committed(s records.Session, change session.Change) {
	g.outbox.SendUnsent(s)
	count(g.cfg.Meter, change)
	for _, e := range change.Events {
		if id := s.ID; e.Type == "resume" && s.Chat != "" && g.cfg.Agent != nil {
			g.tasks.Go(func(ctx context.Context) { g.tasks.Warn("resume the agent", g.cfg.Agent.Resume(ctx, id)) })
		}
	}
}

// Reload puts new rules, guidance and people in force. A call that was already submitted keeps its
// way, but meets the new deny rules and approvers when it is claimed.
func (g *Gate) Reload(
	ctx context.Context, rules []auto.Rule, guidance string, owners []team.Owner, people team.Settings,
) error {
	settings := g.cfg.Policy
	settings.Rules, settings.Guidance = rules, guidance
	policy, err := auto.NewPolicy(settings)
	if err != nil {
		return err
	}
	err = g.team.Set(ctx, owners, people, rules) // First, so that no rule names a group that is missing.
	g.policy.Store(policy)
	return err
}
