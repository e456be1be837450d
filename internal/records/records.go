// Package records loads, changes and commits what nod stores, and wakes those who wait for it.
// Sessions is the one loop through which every change to a session goes.
package records

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"nod/internal/work"
	"nod/store"
	"nod/surfaces"
)

// CommitTimeout bounds a commit, which goes on after its caller has given up.
const CommitTimeout = 5 * time.Second

const (
	recordFormat = 1
	maxConflicts = 64
	refChars     = 16 // 80 bits
)

// The kinds of key. Each is followed by the digest of an id.
const (
	SessionPrefix  = "session/"
	AgentPrefix    = "agent/" // The chat agent's conversation in a session.
	PresencePrefix = "presence/"
	OffsetPrefix   = "offset/"
	chatPrefix     = "chat/"
	recentPrefix   = "recent/"
	grantedPrefix  = "granted/"
	standingPrefix = "standing/"
	modePrefix     = "mode/"  // The stricter mode of a session that retention or a restore has deleted.
	leasePrefix    = "lease/" // Followed by a job's name instead.

	workspacesPrefix = "workspaces/"
)

// DB is one process's use of the store.
type DB struct {
	Store      store.Store
	Process    string // Tells this process from other replicas.
	Replicated bool   // Other processes may share the store.
	Terminal   string // The chat that is this process's terminal.

	tasks     *work.Group
	retention time.Duration
	absence   store.AbsenceChecker // The store, if it is one.
	locks     locks
	queues    queues
	cache     cache
	hints     hints
	health    health

	// watched holds the keys of the sessions that each sweep visits: a call in them waits for its
	// owner, or this replica's terminal shows one of their posts.
	watched  sync.Map
	sweepNow chan struct{}
}

// Open refuses a store that holds only part of a backup. A retention of zero keeps everything.
func Open(
	ctx context.Context, s store.Store, replicated bool, retention time.Duration, tasks *work.Group,
) (*DB, error) {
	db := &DB{
		Store: s, Process: NewRef(), Replicated: replicated, Terminal: surfaces.Console,
		tasks: tasks, retention: retention, sweepNow: make(chan struct{}, 1),
	}
	db.absence, _ = s.(store.AbsenceChecker)
	if replicated {
		db.Terminal += ":" + db.Process
	}
	return db, CheckRestored(ctx, s)
}

// Local turns the name of any terminal into that of this process's.
func (db *DB) Local(chat string) string {
	if surfaces.IsTerminal(chat) {
		return db.Terminal
	}
	return chat
}

// NewRef returns a random name, short enough for a button to carry.
func NewRef() string {
	return rand.Text()[:refChars]
}

// Exists reports whether the store has a key. It has none that is empty.
func (db *DB) Exists(ctx context.Context, key string) (bool, error) {
	if key == "" {
		return false, nil
	}
	stored, err := db.Store.Load(ctx, key)
	return stored.Revision != "", err
}

// retryOnConflict runs attempt, one at a time for each key, until it meets no conflict.
func (db *DB) retryOnConflict(ctx context.Context, key string, attempt func() error) error {
	return db.locks.with(ctx, key, func() error {
		err := attempt()
		for n := 1; n < maxConflicts && errors.Is(err, store.ErrConflict); n++ {
			err = attempt()
		}
		return err
	})
}

// commit does not give up when its caller does, which would leave the outcome unknown.
// The commit holds only if none of the absent entries exists.
func (db *DB) commit(ctx context.Context, from *cached, c store.Commit, absent []string) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CommitTimeout)
	defer cancel()
	c.Revision = rand.Text()
	if len(absent) > 0 {
		err = db.absence.CommitIfAbsent(ctx, c, absent)
	} else {
		err = db.Store.Commit(ctx, c)
	}
	if err == nil {
		from.revision, from.data = c.Revision, c.Data
	} else if !errors.Is(err, store.ErrConflict) {
		db.health.setFailed(sizeOf(c))
		from.forget()
	}
	return err
}

// record is how everything but a session is stored.
type record[T any] struct {
	Format int `json:"format"`
	Value  T   `json:"value"`
}

// Load reads a small record, or its zero value.
func Load[T any](ctx context.Context, db *DB, key string) (T, error) {
	value, _, err := loadWith[T](ctx, db.Store, key)
	return value, err
}

// loadWith is Load that also reads entries.
func loadWith[T any](
	ctx context.Context, from store.Store, key string, entries ...string,
) (value T, stored store.Record, err error) {
	if stored, err = from.Load(ctx, key, entries...); err != nil {
		return value, stored, fmt.Errorf("load %s: %w", key, err)
	}
	value, err = decode[T](key, stored.Data)
	return value, stored, err
}

func decode[T any](key string, data []byte) (value T, err error) {
	var r record[T]
	if len(data) > 0 {
		err = json.Unmarshal(data, &r)
	}
	if r.Format > recordFormat {
		err = fmt.Errorf("it has format %d and this nod knows %d: upgrade nod", r.Format, recordFormat)
	}
	if err != nil {
		return r.Value, fmt.Errorf("load %s: %w", key, err)
	}
	return r.Value, nil
}

// Change edits a small record and returns its new value. edit may run more than once, and at first
// on a value that is out of date.
func Change[T any](ctx context.Context, db *DB, key string, edit func(*T)) (T, error) {
	return changeWith(ctx, db, key, nil, edit)
}

// changeWith is Change that also writes entries.
func changeWith[T any](ctx context.Context, db *DB, key string, entries map[string][]byte, edit func(*T)) (T, error) {
	var value T
	mustLoad := false
	err := db.retryOnConflict(ctx, key, func() error {
		kept := db.cache.get(key)
		defer db.cache.put(kept)
		apply := func() (changed bool, err error) {
			if value, err = decode[T](key, kept.data); err != nil {
				return false, err
			}
			edit(&value)
			data, err := json.Marshal(record[T]{recordFormat, value})
			if err != nil || (len(entries) == 0 && bytes.Equal(data, kept.data)) {
				return false, err
			}
			l, isLease := any(value).(lease)
			awaited := isLease && l.Holder == ""
			c := store.Commit{Key: key, Expect: kept.revision, Data: data, Entries: entries, Quiet: !awaited}
			return true, db.commit(ctx, kept, c, nil)
		}
		if !mustLoad && kept.likelyCurrent() && ctx.Err() == nil {
			mustLoad = true
			if changed, err := apply(); changed {
				return err
			}
		}
		stored, err := db.Store.Load(ctx, key)
		if err != nil {
			return fmt.Errorf("load %s: %w", key, err)
		}
		kept.refresh(stored)
		_, err = apply()
		return err
	})
	return value, err
}
