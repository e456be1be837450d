package records

import (
	"context"
	"errors"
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

// Replaced is what a store that a backup replaces knew of the owners' consent, by key. It may be newer.
type Replaced map[string]session.Consent

// Note remembers a key of that store. One that cannot be read tells nothing.
func (r Replaced) Note(key string, data []byte) {
	switch {
	case strings.HasPrefix(key, standingPrefix):
		r[key] = session.Consent{Grants: session.HashID(string(data))}
	case strings.HasPrefix(key, SessionPrefix):
		if consent, err := session.ConsentIn(data); err == nil {
			r[key] = consent
		}
	}
}

// Narrow takes from a backup's key the consent that may have been withdrawn since. With keep false,
// nothing is left of the key.
func (r Replaced) Narrow(c store.Commit) (_ store.Commit, keep bool, err error) {
	later, known := r[c.Key]
	switch {
	case !known:
		return c, true, nil
	case strings.HasPrefix(c.Key, standingPrefix):
		return c, later.Grants == session.HashID(string(c.Data)), nil
	}
	c.Data, err = later.Narrow(c.Data)
	return c, true, err
}
