package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nod/session"
	"nod/store"
)

const (
	retentionKey = "retention"
	keysPage     = 256
	trimPage     = 1000
)

// retentionGrain is how closely retention is kept.
func (g *Gate) retentionGrain() time.Duration {
	if g.cfg.Retention == 0 {
		return time.Hour
	}
	return min(max(g.cfg.Retention/10, time.Second), time.Hour)
}

// retainUntilDone deletes what is past retention. Of all replicas, one makes each pass.
func (g *Gate) retainUntilDone(ctx context.Context) {
	grain := g.retentionGrain()
	for again := g.cfg.Retention > 0; again; again = sleep(ctx, grain) {
		if key := g.console.Load(); key != nil { // The terminal's session lasts while it is open.
			g.warn("keep the terminal's session", g.updateIfAny(ctx, *key, func(s scene) error { s.Touch(grain); return nil }))
		}
		now := time.Now().UTC()
		last, err := change(ctx, g, retentionKey, func(last *time.Time) {
			if now.Sub(*last).Abs() >= grain/2 {
				*last = now
			}
		})
		if cutoff := now.Add(-g.cfg.Retention); err == nil && last.Equal(now) {
			err = errors.Join(g.retainEach(ctx, sessionPrefix, cutoff, g.retainSession), g.retainEach(ctx, chatPrefix, cutoff, g.retainChat))
		}
		g.warn("delete what is past retention", err)
	}
}

// retainEach visits every key with a prefix. One that fails does not hold up the rest.
func (g *Gate) retainEach(ctx context.Context, prefix string, cutoff time.Time, retain func(context.Context, string, time.Time) error) (failure error) {
	for after := ""; ; {
		keys, err := g.cfg.Store.Keys(ctx, prefix, after, keysPage)
		if err != nil || len(keys) == 0 {
			return errors.Join(failure, err)
		}
		for _, after = range keys {
			// A conflict means that it is in use again.
			if err := retain(ctx, after, cutoff); err != nil && !errors.Is(err, store.ErrConflict) {
				failure = err
			}
		}
	}
}

func (g *Gate) retainSession(ctx context.Context, key string, cutoff time.Time) error {
	// The conversation is read first, so that a message which comes meanwhile saves it either way.
	agentKey := AgentPrefix + strings.TrimPrefix(key, sessionPrefix)
	conversation, err := g.cfg.Store.Load(ctx, agentKey)
	if err != nil {
		return err
	}
	stored, err := g.cfg.Store.Load(ctx, key)
	if err != nil || stored.Revision == "" {
		return err
	}
	s, err := session.Decode(stored.Data)
	if err != nil {
		return err
	}
	if !s.IdleSince(cutoff) {
		return g.trimAudit(ctx, key, cutoff)
	}
	if conversation.Revision != "" {
		if err := g.cfg.Store.Delete(ctx, agentKey, conversation.Revision); err != nil {
			return err
		}
	}
	return g.cfg.Store.Delete(ctx, key, stored.Revision)
}

// trimAudit drops the events from before cutoff, a page to a commit.
func (g *Gate) trimAudit(ctx context.Context, key string, cutoff time.Time) error {
	for {
		if through, err := g.oldEvents(ctx, key, cutoff, 1); err != nil || through == 0 {
			return err
		}
		err := g.updateIfAny(ctx, key, func(s scene) (err error) {
			*s.trim, err = g.oldEvents(ctx, key, cutoff, trimPage)
			return err
		})
		if err != nil {
			return err
		}
	}
}

// oldEvents returns the Seq of the last of a log's first events that is from before cutoff, or 0.
func (g *Gate) oldEvents(ctx context.Context, key string, cutoff time.Time, limit int) (through uint64, err error) {
	events, err := g.cfg.Store.Events(ctx, key, 0, limit)
	for _, stored := range events {
		var e session.Event
		if err := json.Unmarshal(stored.Data, &e); err != nil {
			return 0, fmt.Errorf("decode audit event: %w", err)
		}
		if !e.Time.Before(cutoff) {
			break
		}
		through = stored.Seq
	}
	return through, err
}

// retainChat deletes the record of a chat that is idle and whose sessions are gone.
func (g *Gate) retainChat(ctx context.Context, key string, cutoff time.Time) error {
	c, stored, err := load[chat](ctx, g.cfg.Store, key)
	if err != nil || stored.Revision == "" || !c.UsedAt.Before(cutoff) {
		return err
	}
	for _, session := range slices.Concat(c.sessionsWith(postKinds...), []string{c.Own}) {
		if lives, err := g.exists(ctx, session); err != nil || lives {
			return err
		}
	}
	return g.cfg.Store.Delete(ctx, key, stored.Revision)
}

func (g *Gate) exists(ctx context.Context, key string) (bool, error) {
	if key == "" {
		return false, nil
	}
	stored, err := g.cfg.Store.Load(ctx, key)
	return stored.Revision != "", err
}
