package bolt

import (
	"bytes"
	"context"
	"errors"
	"maps"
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

// A page of a dump ends at either of these.
const (
	pageItems = 256
	pageBytes = 256 << 10
)

var _ store.Pager = (*Store)(nil)

// Dump implements [store.Store].
func (s *Store) Dump(ctx context.Context, key string) (store.Commit, error) {
	whole := store.Commit{Key: key, Entries: map[string][]byte{}}
	err := s.DumpPages(ctx, key, func(page store.Commit) error {
		if whole.Revision == "" {
			whole = page
			return nil
		}
		maps.Copy(whole.Entries, page.Entries)
		whole.Events = append(whole.Events, page.Events...)
		return nil
	})
	return whole, err
}

// DumpPages implements [store.Pager]. A commit that grows the file waits until it returns.
func (s *Store) DumpPages(ctx context.Context, key string, use func(store.Commit) error) error {
	if err := ctx.Err(); err != nil {
		return failed("dump a record", err)
	}
	tx, err := s.db.Begin(false)
	if err != nil {
		return failed("dump a record", err)
	}
	defer func() { _ = tx.Rollback() }()
	b := bucketOf(tx, key)
	if b == nil {
		return nil
	}
	p := &pager{tx: tx, use: use, page: firstPage(key, b)}
	err = b.Bucket(entriesBucket).ForEach(func(name, value []byte) error {
		p.page.Entries[string(name)] = bytes.Clone(value)
		return p.added(value)
	})
	if err != nil {
		return err
	}
	err = b.Bucket(logBucket).ForEach(func(_, event []byte) error {
		p.page.Events = append(p.page.Events, bytes.Clone(event))
		return p.added(event)
	})
	if err != nil {
		return err
	}
	return p.turn()
}

func firstPage(key string, b *bbolt.Bucket) store.Commit {
	log := b.Bucket(logBucket)
	c := store.Commit{
		Key: key, Revision: string(b.Get(revisionField)), Data: bytes.Clone(b.Get(dataField)),
		Entries: map[string][]byte{}, Trim: log.Sequence(),
	}
	if oldest, _ := log.Cursor().First(); oldest != nil {
		c.Trim = decodeSeq(oldest) - 1
	}
	if wake := b.Get(wakeField); wake != nil {
		c.WakeAt = decodeTime(wake)
	}
	return c
}

// pager hands on each page of a dump once it is full.
type pager struct {
	tx   *bbolt.Tx
	use  func(store.Commit) error
	page store.Commit
	size int
}

func (p *pager) added(item []byte) error {
	if p.size += len(item); p.size < pageBytes && len(p.page.Entries)+len(p.page.Events) < pageItems {
		return nil
	}
	return p.turn()
}

func (p *pager) turn() error {
	full := p.page
	p.page, p.size = store.Commit{Key: full.Key, Entries: map[string][]byte{}}, 0
	release(p.tx)
	return p.use(full)
}
