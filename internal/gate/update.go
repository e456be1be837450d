package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"nod/presence"
	"nod/session"
	"nod/store"
)

var errNoSession = refusal{ErrNotFound, "there is no such session: create it with PUT /v1/sessions/{id}"}

// scene is a session in one transition, with today's owners.
type scene struct {
	*session.Tx
	key    string
	owners roster
	kept   map[string][]byte // Entries of the gate's own, which commit with the session's.
	trim   *uint64           // If set above zero, the audit events up to that one go.
}

// owner is the session's owner as the settings have them today. If they are gone, it has a name
// and nothing else, so that nobody can decide for them.
func (s scene) owner() Owner {
	if o, ok := s.owners.find(s.Owner); ok {
		return o
	}
	return Owner{Name: s.Owner}
}

// transition is one change to a session.
type transition struct {
	key     string
	entries []string                               // Those that apply is known to read.
	create  func(roster) (*session.Session, error) // If set, makes the session when there is none.
	// apply may run more than once, each time on a fresh load. If it fails, nothing commits.
	apply func(scene) error
}

func sessionKey(id string) string {
	return sessionPrefix + digest(id)
}

// update is run for the usual transition.
func (g *Gate) update(ctx context.Context, key string, apply func(scene) error) error {
	return g.run(ctx, transition{key: key, apply: apply})
}

// run loads a session, applies the transition, commits what changed, and then sends what the
// session owes.
func (g *Gate) run(ctx context.Context, tr transition) error {
	conflicted := false
	return g.retryOnConflict(ctx, tr.key, func() error {
		s, stored, err := g.applyFresh(ctx, &tr)
		if err != nil {
			return err
		}
		c, err := s.End()
		if err != nil {
			return err
		}
		maps.Copy(c.Entries, s.kept)
		if s.Rechecking() || g.showsHere(s) {
			g.watched.Store(tr.key, true)
		} else {
			g.watched.Delete(tr.key)
		}
		if len(c.Entries) == 0 && *s.trim == 0 && bytes.Equal(c.Data, stored.Data) {
			if conflicted { // With its own commit, perhaps, whose reply was lost.
				g.sendUnsent(s)
			}
			return nil
		}
		commit := store.Commit{
			Key: tr.key, Expect: stored.Revision, Data: c.Data, Entries: c.Entries, WakeAt: c.WakeAt, Trim: *s.trim, Quiet: !c.News,
		}
		for _, e := range c.Events {
			line, err := json.Marshal(e)
			if err != nil {
				return fmt.Errorf("encode audit event: %w", err)
			}
			commit.Events = append(commit.Events, line)
		}
		if err := g.endStanding(ctx, s, c); err != nil {
			return err
		}
		if err := g.commit(ctx, commit); err != nil {
			conflicted = true
			return fmt.Errorf("commit session: %w", err)
		}
		if c.News {
			g.hints.notify(tr.key)
		}
		g.sendUnsent(s)
		g.count(c)
		g.resumeAgent(s, c.Events)
		return nil
	})
}

// applyFresh applies tr to the stored session, loading again until it has every entry that tr reads.
func (g *Gate) applyFresh(ctx context.Context, tr *transition) (scene, store.Record, error) {
	owners, err := g.roster(ctx)
	if err != nil {
		return scene{}, store.Record{}, err
	}
	for {
		stored, err := g.cfg.Store.Load(ctx, tr.key, tr.entries...)
		if err != nil {
			return scene{}, stored, fmt.Errorf("load session: %w", err)
		}
		s, err := g.begin(tr, stored, owners)
		if err != nil {
			return s, stored, err
		}
		err = tr.apply(s)
		if len(s.Missing()) == 0 && err == nil && s.Rechecking() {
			where := g.whereIs(ctx, s.owner(), owners)
			s.Recheck(where == presence.Idle, where == presence.Away)
		}
		if len(s.Missing()) == 0 {
			return s, stored, err
		}
		tr.entries = slices.Concat(tr.entries, s.Missing())
	}
}

func (g *Gate) begin(tr *transition, stored store.Record, owners roster) (scene, error) {
	var record *session.Session
	err := error(errNoSession)
	switch {
	case stored.Revision != "":
		record, err = session.Decode(stored.Data)
	case tr.create != nil:
		if record, err = tr.create(owners); err == nil {
			record.ActiveAt = time.Now().UTC()
		}
	default:
		g.watched.Delete(tr.key)
	}
	if err != nil {
		return scene{}, err
	}
	entries := make(map[string][]byte, len(tr.entries))
	for _, name := range tr.entries {
		entries[name] = stored.Entries[name]
	}
	owner, _ := owners.find(record.Owner)
	tx := record.Begin(entries, session.Settings{
		Mode: g.cfg.Mode, AllowUnchecked: g.cfg.AllowUnchecked, OnAway: g.cfg.OnAway, OnDown: g.cfg.OnDown,
		JudgeTTL: 2*g.cfg.JudgeTimeout + judgeSlack, Recheck: g.cfg.PresenceRecheck,
		CardTTL: g.cfg.CardTTL, ApprovalTTL: g.cfg.ApprovalTTL, GrantTTL: g.cfg.GrantTTL,
		Chats: g.chatsFor(owner, record.Chat), UpSince: *g.upSince.Load(),
	}, time.Now())
	return scene{tx, tr.key, owners, map[string][]byte{}, new(uint64)}, nil
}

// updateIfAny is update for a key from a hint, whose session may not exist.
func (g *Gate) updateIfAny(ctx context.Context, key string, apply func(scene) error) error {
	if err := g.update(ctx, key, apply); !errors.Is(err, errNoSession) {
		return err
	}
	return nil
}
