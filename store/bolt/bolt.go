// Package bolt is the embedded store: one file, used by one process at a time.
package bolt

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"sync"

	"go.etcd.io/bbolt"

	"nod/store"
)

// Store is a [store.Store] in a bbolt file. It runs no goroutines or timers of its own.
type Store struct {
	db *bbolt.DB

	mu       sync.Mutex
	waiting  *group                   // The commits that wait for the next transaction, or nil.
	watchers map[chan string]struct{} // One for each running Watch.
}

var _ store.Store = (*Store)(nil)

// Close implements [store.Store].
func (s *Store) Close() error {
	return s.db.Close()
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string, entries ...string) (store.Record, error) {
	record := store.Record{Entries: map[string][]byte{}}
	err := s.view(ctx, "load a record", func(tx *bbolt.Tx) {
		b := bucketOf(tx, key)
		if b == nil {
			return
		}
		record.Revision = string(b.Get(revisionField))
		record.Data = bytes.Clone(b.Get(dataField))
		stored := b.Bucket(entriesBucket)
		for _, name := range entries {
			if value := stored.Get([]byte(name)); value != nil {
				record.Entries[name] = bytes.Clone(value)
			}
		}
	})
	return record, err
}

// Events implements [store.Store].
func (s *Store) Events(ctx context.Context, key string, after uint64, limit int) ([]store.Event, error) {
	var events []store.Event
	err := s.view(ctx, "read events", func(tx *bbolt.Tx) {
		b := bucketOf(tx, key)
		if b == nil || after == math.MaxUint64 {
			return
		}
		c := b.Bucket(logBucket).Cursor()
		for seq, data := c.Seek(encodeSeq(after + 1)); seq != nil && len(events) < limit; seq, data = c.Next() {
			events = append(events, store.Event{Seq: decodeSeq(seq), Data: bytes.Clone(data)})
		}
	})
	return events, err
}

// Keys implements [store.Store].
func (s *Store) Keys(ctx context.Context, prefix, after string, limit int) ([]string, error) {
	var keys []string
	err := s.view(ctx, "list keys", func(tx *bbolt.Tx) {
		c := tx.Bucket(recordsBucket).Cursor()
		key, _ := c.Seek([]byte(max(prefix, after+"\x00")))
		for ; key != nil && bytes.HasPrefix(key, []byte(prefix)) && len(keys) < limit; key, _ = c.Next() {
			keys = append(keys, string(key))
		}
	})
	return keys, err
}

// view runs read on one snapshot. What read keeps it must copy: the bytes are the file's.
func (s *Store) view(ctx context.Context, action string, read func(*bbolt.Tx)) error {
	if err := ctx.Err(); err != nil {
		return failed(action, err)
	}
	return failed(action, s.db.View(func(tx *bbolt.Tx) error {
		read(tx)
		return nil
	}))
}

func failed(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s in the embedded store: %w", action, err)
}
