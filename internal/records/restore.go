package records

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"nod/auto"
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
		if standing, err := decode[session.Standing](key, data); err == nil {
			r[key] = standing.Consent()
		}
	case strings.HasPrefix(key, SessionPrefix):
		if consent, err := session.ConsentIn(data); err == nil {
			r[key] = consent
		}
	case strings.HasPrefix(key, workspacesPrefix):
		if list, err := decode[workspaces](key, data); err == nil && list.Revoked {
			r[key] = session.Consent{RevokedAll: true}
		}
	case strings.HasPrefix(key, modePrefix):
		sessionKey := SessionPrefix + strings.TrimPrefix(key, modePrefix)
		mode, err := decode[auto.Mode](key, data)
		if _, lives := r[sessionKey]; !lives && err == nil {
			r[sessionKey] = session.Consent{Mode: mode}
		}
	}
}

// Narrow returns the data of a backup's key, without the consent that may have been withdrawn since.
func (r Replaced) Narrow(key string, data []byte) ([]byte, error) {
	later, known := r[key]
	if !known {
		return data, nil
	}
	if strings.HasPrefix(key, SessionPrefix) {
		return later.Narrow(data)
	}
	if later.RevokedAll { // KeepTakeBacks sees to it.
		return data, nil
	}
	standing, err := decode[session.Standing](key, data)
	if err != nil || standing.Consent() == later {
		return data, err
	}
	standing.Grants = nil
	return json.Marshal(record[session.Standing]{recordFormat, standing})
}

// KeepTakeBacks has a mode and "revoke all" hold, whatever the backup has for them.
func (r Replaced) KeepTakeBacks(ctx context.Context, s store.Store) error {
	for key, consent := range r {
		var err error
		switch {
		case consent.Mode != "":
			err = putOver(ctx, s, modeKey(key), func(mode *auto.Mode) {
				if session.IsStricter(consent.Mode, *mode) {
					*mode = consent.Mode
				}
			})
		case consent.RevokedAll:
			err = putOver(ctx, s, key, func(list *workspaces) { list.Revoked = true })
		}
		if err != nil {
			return fmt.Errorf("keep what was taken back in %s: %w", key, err)
		}
	}
	return nil
}

// putOver edits a record in a store that nothing else is using.
func putOver[T any](ctx context.Context, s store.Store, key string, edit func(*T)) error {
	value, stored, err := loadWith[T](ctx, s, key)
	if err != nil {
		return err
	}
	edit(&value)
	data, _ := json.Marshal(record[T]{recordFormat, value}) // Both sorts always encode.
	return s.Commit(ctx, store.Commit{Key: key, Expect: stored.Revision, Revision: rand.Text(), Data: data})
}
