package gate

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"nod/store"
)

const (
	recordFormat  = 1
	commitTimeout = 5 * time.Second
	maxConflicts  = 64
)

// The kinds of key. Each is followed by the digest of an id.
const (
	sessionPrefix  = "session/"
	chatPrefix     = "chat/"
	presencePrefix = "presence/"
	recentPrefix   = "recent/"
	standingPrefix = "standing/"
	leasePrefix    = "lease/" // Followed by a surface's name instead.
	offsetPrefix   = "offset/"
)

// digest is a fixed-length stand-in for an id, short enough for a button to carry.
func digest(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// retryOnConflict runs attempt, one at a time for each key, until it meets no conflict.
func (g *Gate) retryOnConflict(ctx context.Context, key string, attempt func() error) error {
	return g.locks.with(ctx, key, func() error {
		err := attempt()
		for n := 1; n < maxConflicts && errors.Is(err, store.ErrConflict); n++ {
			err = attempt()
		}
		return err
	})
}

// commit does not give up when its caller does, which would leave the outcome unknown.
func (g *Gate) commit(ctx context.Context, c store.Commit) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	c.Revision = rand.Text()
	return g.cfg.Store.Commit(ctx, c)
}

// record is how everything but a session is stored.
type record[T any] struct {
	Format int `json:"format"`
	Value  T   `json:"value"`
}

// load reads a small record, or its zero value, and the entries named.
func load[T any](ctx context.Context, from store.Store, key string, entries ...string) (T, store.Record, error) {
	var r record[T]
	stored, err := from.Load(ctx, key, entries...)
	if err == nil && stored.Revision != "" {
		err = json.Unmarshal(stored.Data, &r)
	}
	if r.Format > recordFormat {
		err = fmt.Errorf("it has format %d and this nod knows %d: upgrade nod", r.Format, recordFormat)
	}
	if err != nil {
		return r.Value, stored, fmt.Errorf("load %s: %w", key, err)
	}
	return r.Value, stored, nil
}

// change edits a small record and returns its new value. edit may run more than once.
func change[T any](ctx context.Context, g *Gate, key string, edit func(*T)) (T, error) {
	return changeWith(ctx, g, key, nil, edit)
}

// changeWith is change that also writes entries.
func changeWith[T any](ctx context.Context, g *Gate, key string, entries map[string][]byte, edit func(*T)) (T, error) {
	var value T
	err := g.retryOnConflict(ctx, key, func() (err error) {
		var stored store.Record
		if value, stored, err = load[T](ctx, g.cfg.Store, key); err != nil {
			return err
		}
		edit(&value)
		data, err := json.Marshal(record[T]{recordFormat, value})
		if err != nil || (len(entries) == 0 && bytes.Equal(data, stored.Data)) {
			return err
		}
		awaited := strings.HasPrefix(key, leasePrefix)
		return g.commit(ctx, store.Commit{Key: key, Expect: stored.Revision, Data: data, Entries: entries, Quiet: !awaited})
	})
	return value, err
}
