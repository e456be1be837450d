package bolt

import (
	"context"
	"errors"
	"slices"

	"go.etcd.io/bbolt"

	"nod/store"
	"nod/store/internal/check"
)

// group is the commits that arrived while an earlier transaction was being written. They share
// the next one, and its fsync. A lone commit is a group of one and waits for nothing.
type group struct {
	commits  []commit
	done     chan struct{} // Closed once the fields below are final.
	outcomes []outcome     // One for each commit, when err is nil.
	err      error
}

type commit struct {
	store.Commit
	absent []string // Entries that must not exist.
}

type outcome int

const (
	conflict outcome = iota
	resent
	applied
)

// Commit implements [store.Store]. It returns once the commit is on disk.
func (s *Store) Commit(ctx context.Context, c store.Commit) error {
	return s.CommitIfAbsent(ctx, c, nil)
}

// CommitIfAbsent implements [store.AbsenceChecker].
func (s *Store) CommitIfAbsent(ctx context.Context, c store.Commit, entries []string) error {
	if err := errors.Join(ctx.Err(), check.Commit(c)); err != nil {
		return failed("commit", err)
	}
	g, place := s.join(commit{c, entries})
	if place == 0 {
		s.lead(g)
	}
	<-g.done
	switch {
	case g.err != nil:
		return failed("commit", g.err)
	case g.outcomes[place] == conflict:
		return store.ErrConflict
	case g.outcomes[place] == applied && !c.Quiet:
		s.hint(c.Key)
	}
	return nil
}

func (s *Store) join(c commit) (g *group, place int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = &group{done: make(chan struct{})}
	}
	s.waiting.commits = append(s.waiting.commits, c)
	return s.waiting, len(s.waiting.commits) - 1
}

// lead writes g for all its members. Others join it while Begin waits for the file.
func (s *Store) lead(g *group) {
	defer close(g.done)
	g.err = errors.New("the write was cut short") // Stands if bbolt panics on a damaged file.
	tx, err := s.db.Begin(true)
	s.mu.Lock()
	s.waiting = nil
	s.mu.Unlock()
	if err != nil {
		g.err = err
		return
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after tx.Commit.
	g.err = g.write(tx)
}

func (g *group) write(tx *bbolt.Tx) error {
	changed := false
	for _, c := range g.commits {
		result := compare(tx, c)
		g.outcomes = append(g.outcomes, result)
		if result != applied {
			continue
		}
		changed = true
		if err := apply(tx, c.Commit); err != nil {
			return err
		}
	}
	if !changed {
		return nil
	}
	return tx.Commit()
}

func compare(tx *bbolt.Tx, c commit) outcome {
	stored, b := "", bucketOf(tx, c.Key)
	if b != nil {
		stored = string(b.Get(revisionField))
	}
	exists := func(entry string) bool { return b != nil && b.Bucket(entriesBucket).Get([]byte(entry)) != nil }
	switch {
	case stored == c.Revision:
		return resent
	case stored == c.Expect && !slices.ContainsFunc(c.absent, exists):
		return applied
	default:
		return conflict
	}
}

func apply(tx *bbolt.Tx, c store.Commit) (err error) {
	b := bucketOf(tx, c.Key)
	if b == nil {
		if b, err = createBucketOf(tx, c.Key); err != nil {
			return err
		}
	}
	if err := errors.Join(b.Put(revisionField, []byte(c.Revision)), b.Put(dataField, c.Data)); err != nil {
		return err
	}
	for name, value := range c.Entries {
		if err := b.Bucket(entriesBucket).Put([]byte(name), value); err != nil {
			return err
		}
	}
	log := b.Bucket(logBucket)
	log.FillPercent = 1 // It only grows at the end, so its pages need no room for inserts.
	if err := trim(log, c.Trim); err != nil {
		return err
	}
	for _, event := range c.Events {
		seq, err := log.NextSequence()
		if err != nil {
			return err
		}
		if err := log.Put(encodeSeq(seq), event); err != nil {
			return err
		}
	}
	return setWake(tx, c.Key, c.WakeAt)
}

func trim(log *bbolt.Bucket, through uint64) error {
	if through == 0 {
		return nil
	}
	if first, _ := log.Cursor().First(); first != nil {
		for seq := decodeSeq(first); seq <= min(through, log.Sequence()); seq++ {
			if err := log.Delete(encodeSeq(seq)); err != nil {
				return err
			}
		}
	}
	return log.SetSequence(max(through, log.Sequence()))
}
