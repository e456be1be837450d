package bolt

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"go.etcd.io/bbolt"
)

// Due implements [store.Store]. It writes nothing when nothing is due.
func (s *Store) Due(ctx context.Context, now time.Time, hold time.Duration, limit int) ([]string, error) {
	const action = "take due keys"
	var keys []string
	err := s.view(ctx, action, func(tx *bbolt.Tx) { keys = dueKeys(tx, now, limit) })
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	err = s.db.Update(func(tx *bbolt.Tx) error {
		keys = dueKeys(tx, now, limit) // Another writer may have come between.
		for _, key := range keys {
			if err := setWake(tx, key, now.Add(hold)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, failed(action, err)
	}
	return keys, nil
}

func dueKeys(tx *bbolt.Tx, now time.Time, limit int) []string {
	var keys []string
	latest := encodeTime(now)
	c := tx.Bucket(dueBucket).Cursor()
	for item, _ := c.First(); item != nil && len(keys) < limit; item, _ = c.Next() {
		if bytes.Compare(item[:timeBytes], latest) > 0 {
			break
		}
		keys = append(keys, string(item[timeBytes:]))
	}
	return keys
}

// setWake replaces the wake time of a key that exists. The zero time means never.
func setWake(tx *bbolt.Tx, key string, at time.Time) error {
	b, due := bucketOf(tx, key), tx.Bucket(dueBucket)
	if old := b.Get(wakeField); old != nil {
		if err := due.Delete(slices.Concat(old, []byte(key))); err != nil {
			return err
		}
	}
	if at.IsZero() {
		return b.Delete(wakeField)
	}
	wake := encodeTime(at)
	return errors.Join(b.Put(wakeField, wake), due.Put(slices.Concat(wake, []byte(key)), nil))
}
