package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"nod/store"
)

const workers = 8

var concurrentCases = []testCase{
	{"of racing commits exactly one wins", func(s *scene) {
		var latest store.Commit
		var log []string
		for range 10 {
			won := make(chan store.Commit, workers)
			s.together(func(int) error {
				revision := rand.Text()
				c := store.Commit{
					Key: "k", Expect: latest.Revision, Revision: revision, Data: []byte(revision), Events: events(revision),
				}
				err := s.store.Commit(s.Context(), c)
				if err == nil {
					won <- c
				}
				return unlessConflict(err)
			})
			if len(won) != 1 {
				s.Fatalf("%d commits won", len(won))
			}
			latest = <-won
			log = append(log, latest.Revision)
			s.wantRecord(latest)
		}
		s.wantEvents("k", 0, plenty, log...)
	}},
	{"racing resends all succeed and apply once", func(s *scene) {
		c := store.Commit{Key: "k", Revision: "r", Data: []byte("d"), Events: events("once")}
		s.together(func(int) error { return s.store.Commit(s.Context(), c) })
		s.wantEvents("k", 0, plenty, "once")
	}},
	{"racing writers lose no update and never see half a commit", func(s *scene) {
		const keys, rounds = 2, 15
		s.together(func(worker int) error {
			for done := 0; done < rounds; {
				err := increment(s.Context(), s.store, strconv.Itoa(worker%keys))
				if unlessConflict(err) != nil {
					return err
				}
				if err == nil {
					done++
				}
			}
			return nil
		})
		var log []string
		for n := range workers / keys * rounds {
			log = append(log, strconv.Itoa(n+1))
		}
		for key := range keys {
			s.wantEvents(strconv.Itoa(key), 0, plenty, log...)
		}
	}},
	{"racing takers never get the same key", func(s *scene) {
		const limit = 3
		want := s.putMany(60, epoch)
		var taken [workers][]string
		s.together(func(worker int) error {
			for range want {
				keys, err := s.store.Due(s.Context(), epoch.Add(time.Minute), time.Hour, limit)
				if len(keys) > limit {
					return fmt.Errorf("got %d keys with a limit of %d", len(keys), limit)
				}
				if len(keys) == 0 {
					return err
				}
				taken[worker] = append(taken[worker], keys...)
			}
			return errors.New("the due keys never ran out")
		})
		s.wantSet("taken", slices.Concat(taken[:]...), want)
	}},
}

// together runs work on every worker at once, and waits for them.
func (s *scene) together(work func(worker int) error) {
	s.Helper()
	var errs [workers]error
	var wg sync.WaitGroup
	start := make(chan struct{})
	for worker := range workers {
		wg.Go(func() {
			<-start
			errs[worker] = work(worker)
		})
	}
	close(start)
	wg.Wait()
	s.must(errors.Join(errs[:]...))
}

// increment adds one to a count that is kept in the record, in an entry and in the log.
func increment(ctx context.Context, s store.Store, key string) error {
	record, err := s.Load(ctx, key, "copy")
	if err != nil {
		return err
	}
	if !slices.Equal(record.Data, record.Entries["copy"]) {
		return fmt.Errorf("a load mixes two commits: %q", record)
	}
	count, _ := strconv.Atoi(string(record.Data)) // A new key counts as zero.
	next := strconv.Itoa(count + 1)
	return s.Commit(ctx, store.Commit{
		Key: key, Expect: record.Revision, Revision: rand.Text(),
		Data: []byte(next), Entries: entries("copy", next), Events: events(next),
	})
}

func unlessConflict(err error) error {
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	return err
}
