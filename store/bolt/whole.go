package bolt

import (
	"bytes"
	"context"
	"errors"
	"time"

	"go.etcd.io/bbolt"

	"nod/store"
)

// Delete implements [store.Store]. The file reuses the space, and does not shrink.
func (s *Store) Delete(ctx context.Context, key, expect string) error {
	err := ctx.Err()
	if err == nil {
		err = s.db.Update(func(tx *bbolt.Tx) error {
			b := bucketOf(tx, key)
			if b == nil {
				return nil
			}
			if string(b.Get(revisionField)) != expect {
				return store.ErrConflict
			}
			return errors.Join(setWake(tx, key, time.Time{}), tx.Bucket(recordsBucket).DeleteBucket([]byte(key)))
		})
	}
	return failed("delete a record", err)
}

// Dump implements [store.Store].
func (s *Store) Dump(ctx context.Context, key string) (store.Commit, error) {
	c := store.Commit{Key: key, Entries: map[string][]byte{}}
	err := s.view(ctx, "dump a record", func(tx *bbolt.Tx) {
		b := bucketOf(tx, key)
		if b == nil {
			return
		}
		c.Revision, c.Data = string(b.Get(revisionField)), bytes.Clone(b.Get(dataField))
		if wake := b.Get(wakeField); wake != nil {
			c.WakeAt = decodeTime(wake)
		}
		entries, log := b.Bucket(entriesBucket).Cursor(), b.Bucket(logBucket).Cursor()
		for name, value := entries.First(); name != nil; name, value = entries.Next() {
			c.Entries[string(name)] = bytes.Clone(value)
		}
		for seq, event := log.First(); seq != nil; seq, event = log.Next() {
			c.Events = append(c.Events, bytes.Clone(event))
		}
		c.Trim = log.Bucket().Sequence() - uint64(len(c.Events))
	})
	return c, err
}
