package records

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"nod/auto"
	"nod/session"
	"nod/store"
)

const (
	retentionKey = "retention"
	keysPage     = 256
	trimPage     = 1000
)

// RetentionGrain is how closely retention is kept.
func (db *DB) RetentionGrain() time.Duration {
	if db.retention == 0 {
		return time.Hour
	}
	return min(max(db.retention/10, time.Second), time.Hour)
}

// Retain deletes what is past retention, unless another replica has just done so.
func (ss *Sessions) Retain(ctx context.Context) error {
	db, now := ss.DB, time.Now().UTC()
	last, err := Change(ctx, db, retentionKey, func(last *time.Time) {
		if now.Sub(*last).Abs() >= db.RetentionGrain()/2 {
			*last = now
		}
	})
	if err != nil || !last.Equal(now) {
		return err
	}
	cutoff := now.Add(-db.retention)
	return errors.Join(
		db.eachKey(ctx, SessionPrefix, func(key string) error { return ss.retainSession(ctx, key, cutoff) }),
		db.eachKey(ctx, chatPrefix, func(key string) error { return db.retainChat(ctx, key, cutoff) }),
	)
}

// eachKey visits every key with a prefix. One that fails does not hold up the rest.
func (db *DB) eachKey(ctx context.Context, prefix string, visit func(key string) error) (failure error) {
	for after := ""; ; {
		keys, err := db.Store.Keys(ctx, prefix, after, keysPage)
		if err != nil || len(keys) == 0 {
			return errors.Join(failure, err)
		}
		for _, after = range keys {
			// A conflict means that it is in use again.
			if err := visit(after); err != nil && !errors.Is(err, store.ErrConflict) {
				failure = err
			}
		}
	}
}

func (ss *Sessions) retainSession(ctx context.Context, key string, cutoff time.Time) error {
	db := ss.DB
	// The conversation is read first, so that a message which comes meanwhile saves it either way.
	agentKey := AgentPrefix + strings.TrimPrefix(key, SessionPrefix)
	conversation, err := db.Store.Load(ctx, agentKey)
	if err != nil {
		return err
	}
	stored, err := db.Store.Load(ctx, key)
	if err != nil || stored.Revision == "" {
		return err
	}
	s, err := session.Decode(stored.Data)
	if err != nil {
		return err
	}
	if !s.IdleSince(cutoff) {
		return ss.trimAudit(ctx, key, cutoff)
	}
	if s.Checked != auto.ModeAsk && !session.IsStricter(s.Checked, ss.Settings.Mode) {
		s.Checked = ""
	}
	if err := db.keepMode(ctx, key, s.Checked); err != nil {
		return err
	}
	if conversation.Revision != "" {
		if err := db.Store.Delete(ctx, agentKey, conversation.Revision); err != nil {
			return err
		}
	}
	return db.Store.Delete(ctx, key, stored.Revision)
}

// keepMode has a mode that the owner set outlast a session, for when its id is used again.
func (db *DB) keepMode(ctx context.Context, sessionKey string, mode auto.Mode) error {
	key := modeKey(sessionKey)
	if mode != "" {
		_, err := Change(ctx, db, key, func(kept *auto.Mode) { *kept = mode })
		return err
	}
	stored, err := db.Store.Load(ctx, key)
	if err != nil || stored.Revision == "" {
		return err
	}
	return db.Store.Delete(ctx, key, stored.Revision)
}

// keptMode returns the mode that an earlier session of the same key has left, unless the settings now check more.
func (ss *Sessions) keptMode(ctx context.Context, sessionKey string) (auto.Mode, error) {
	mode, err := Load[auto.Mode](ctx, ss.DB, modeKey(sessionKey))
	if session.IsStricter(ss.Settings.Mode, mode) {
		return "", err
	}
	return mode, err
}

func modeKey(sessionKey string) string {
	return modePrefix + strings.TrimPrefix(sessionKey, SessionPrefix)
}

// trimAudit drops the events from before cutoff, a page to a commit.
func (ss *Sessions) trimAudit(ctx context.Context, key string, cutoff time.Time) error {
	for {
		if through, err := ss.DB.lastEventBefore(ctx, key, cutoff, 1); err != nil || through == 0 {
			return err
		}
		trim := Transition{Key: key, Apply: func(Session) error { return nil }, trimBefore: cutoff}
		if err := ss.Run(ctx, trim); err != nil {
			return err
		}
	}
}

// lastEventBefore returns the Seq of the last of a log's first events that is from before cutoff, or 0.
func (db *DB) lastEventBefore(ctx context.Context, key string, cutoff time.Time, limit int) (uint64, error) {
	if cutoff.IsZero() {
		return 0, nil
	}
	events, err := db.Store.Events(ctx, key, 0, limit)
	var through uint64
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
func (db *DB) retainChat(ctx context.Context, key string, cutoff time.Time) error {
	c, stored, err := loadWith[Chat](ctx, db.Store, key)
	if err != nil || stored.Revision == "" || !c.UsedAt.Before(cutoff) {
		return err
	}
	for _, session := range append(c.Sessions(), c.Own) {
		if lives, err := db.Exists(ctx, session); err != nil || lives {
			return err
		}
	}
	return db.Store.Delete(ctx, key, stored.Revision)
}
