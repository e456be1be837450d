package records

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"time"

	"nod/session"
	"nod/store"
)

// RestoringKey exists while a backup is being restored. No gate starts on such a store.
const RestoringKey = "restoring"

// servingLease is held by one of the replicas for as long as any runs.
const servingLease = "serving"

// CheckRestored fails if the store holds only part of a backup.
func CheckRestored(ctx context.Context, s store.Store) error {
	mark, err := s.Load(ctx, RestoringKey)
	if err == nil && mark.Revision != "" {
		return errors.New("the store holds a restore that has not finished: wait for it, or run nod restore --force again")
	}
	return err
}

// Serving reports whether a replica is running on the store.
func Serving(ctx context.Context, s store.Store) (bool, error) {
	l, _, err := loadWith[lease](ctx, s, leasePrefix+servingLease)
	return time.Now().Before(l.Until), err
}

// MarkServing makes Serving true until ctx ends.
func (db *DB) MarkServing(ctx context.Context) error {
	return db.WhileLeased(ctx, servingLease, func(held context.Context) error {
		<-held.Done()
		return nil
	})
}

// Transient reports whether a key is about running processes, and so has no place in a backup.
func Transient(key string) bool {
	return key == RestoringKey || strings.HasPrefix(key, leasePrefix)
}

// Restorable readies a key from a backup for the store.
func Restorable(c store.Commit) (store.Commit, error) {
	if !strings.HasPrefix(c.Key, SessionPrefix) {
		return c, nil
	}
	data, live, err := session.MarkRestored(c.Data)
	if c.Data = data; live {
		c.WakeAt = time.Now()
	}
	return c, err
}

// Offsets returns how far each surface that keeps count has read.
func Offsets(ctx context.Context, s store.Store) (map[string]string, error) {
	keys, err := s.Keys(ctx, OffsetPrefix, "", keysPage)
	offsets := map[string]string{}
	for _, key := range keys {
		if err == nil {
			offsets[key], _, err = loadWith[string](ctx, s, key)
		}
	}
	return offsets, err
}

// NoteRewound is for a restored store whose surfaces had read further before the restore. What people
// wrote since the backup will not come again, and may hold a revoke, so that time becomes a gap.
func NoteRewound(ctx context.Context, s store.Store, before map[string]string, backedUpAt time.Time) error {
	restored, err := Offsets(ctx, s)
	if err != nil || len(before) == 0 || maps.Equal(before, restored) {
		return err
	}
	keys, err := s.Keys(ctx, hearingPrefix, "", keysPage)
	for _, key := range keys {
		h, stored, err := loadWith[Hearing](ctx, s, key)
		if err != nil {
			return err
		}
		h.Gaps = append(h.Gaps, Gap{From: backedUpAt, To: time.Now().UTC()})
		data, _ := json.Marshal(record[Hearing]{Format: recordFormat, Value: h}) // It always encodes.
		noted := store.Commit{Key: key, Expect: stored.Revision, Revision: rand.Text(), Data: data}
		if err := s.Commit(ctx, noted); err != nil {
			return err
		}
	}
	return err
}
