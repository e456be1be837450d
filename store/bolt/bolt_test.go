package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.etcd.io/bbolt"
	"go.uber.org/goleak"

	"nod/store"
	"nod/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() (store.Store, error) {
		path := filepath.Join(t.TempDir(), "nod.db")
		return func() (store.Store, error) { return Open(path) }
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openTemp(t *testing.T) *Store {
	t.Helper()
	s, err := Open(filepath.Join(t.TempDir(), "new", "nod.db"))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// writes counts the transactions that have reached the file.
func writes(t *testing.T, s *Store) (count int) {
	t.Helper()
	must(t, s.db.View(func(tx *bbolt.Tx) error {
		count = tx.ID()
		return nil
	}))
	return count
}

func creation(key, revision string) store.Commit {
	return store.Commit{Key: key, Revision: revision, Data: []byte("data")}
}

func TestFileAndFolderArePrivate(t *testing.T) {
	path := openTemp(t).db.Path()
	for name, want := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(name)
		must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
}

func TestSecondOpenSaysWhatToDo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := openTemp(t).db.Path()
		_, err := Open(path)
		for _, want := range []string{path, "locked by another process", "REDIS_URL"} {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("error %q lacks %q", err, want)
			}
		}
	})
}

func TestForeignFileIsRefusedAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	notes := bytes.Repeat([]byte("not a store\n"), 2000)
	must(t, os.WriteFile(path, notes, 0o600))
	if _, err := Open(path); !strings.Contains(fmt.Sprint(err), path) {
		t.Errorf("Open = %v, want an error that names the file", err)
	}
	after, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Equal(after, notes) {
		t.Error("the file was changed")
	}
}

func TestTruncatedFileIsRefused(t *testing.T) {
	s := openTemp(t)
	c := creation("k", "r")
	c.Data = bytes.Repeat([]byte("x"), 1<<20)
	must(t, s.Commit(t.Context(), c))
	whole, err := os.ReadFile(s.db.Path())
	must(t, err)
	for size := 100; size < len(c.Data); size *= 3 {
		path := filepath.Join(t.TempDir(), "cut.db")
		must(t, os.WriteFile(path, whole[:size], 0o600))
		if _, err := Open(path); !strings.Contains(fmt.Sprint(err), path) {
			t.Errorf("Open of the first %d bytes = %v, want an error that names the file", size, err)
		}
	}
}

func TestNoChangeWritesNothing(t *testing.T) {
	s, now := openTemp(t), time.Now()
	c := creation("k", "r1")
	c.WakeAt = now.Add(time.Hour)
	must(t, s.Commit(t.Context(), c))
	before := writes(t, s)

	_, err := s.Due(t.Context(), now, time.Minute, 10)
	must(t, err)
	must(t, s.Commit(t.Context(), c))
	if err := s.Commit(t.Context(), creation("k", "r2")); !errors.Is(err, store.ErrConflict) {
		t.Fatalf("Commit = %v, want a conflict", err)
	}
	if got := writes(t, s) - before; got != 0 {
		t.Errorf("an idle Due, a resend and a conflict made %d writes", got)
	}
}

func TestWaitingCommitsShareOneWrite(t *testing.T) {
	s := openTemp(t)
	before := writes(t, s)
	busy, err := s.db.Begin(true)
	must(t, err)

	queued := func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.waiting == nil {
			return 0
		}
		return len(s.waiting.commits)
	}
	var results []chan error
	for i, c := range []store.Commit{creation("a", "r1"), creation("a", "rival"), creation("a", "r1"), creation("b", "r2")} {
		result := make(chan error, 1)
		results = append(results, result)
		go func() { result <- s.Commit(t.Context(), c) }()
		for queued() <= i {
			runtime.Gosched()
		}
	}
	must(t, busy.Rollback())

	for i, want := range []error{nil, store.ErrConflict, nil, nil} {
		if got := <-results[i]; !errors.Is(got, want) {
			t.Errorf("commit %d = %v, want %v", i, got, want)
		}
	}
	if got := writes(t, s) - before; got != 1 {
		t.Errorf("%d writes, want 1", got)
	}
}

func TestWorksOnAFakeClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := openTemp(t), time.Now()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var hints []string
		go func() { _ = s.Watch(ctx, func(key string) { hints = append(hints, key) }) }()
		synctest.Wait()

		keys := []string{"a", "b", "c", "d"}
		for _, key := range keys {
			go func() {
				if err := s.Commit(ctx, creation(key, "r")); err != nil {
					t.Error(err)
				}
			}()
		}
		synctest.Wait()
		if slices.Sort(hints); !slices.Equal(hints, keys) || time.Since(start) != 0 {
			t.Errorf("heard %q after %v, want %q at once", hints, time.Since(start), keys)
		}
	})
}

// Files written by earlier versions must open, so this listing may gain lines but never change one.
func TestStoredLayout(t *testing.T) {
	s := openTemp(t)
	must(t, s.Commit(t.Context(), store.Commit{
		Key: "k", Revision: "r", Data: []byte("d"), WakeAt: time.UnixMilli(258),
		Entries: map[string][]byte{"name": []byte("value")}, Events: [][]byte{[]byte("event")},
	}))
	var got []string
	var list func(path string, b *bbolt.Bucket) error
	list = func(path string, b *bbolt.Bucket) error {
		return b.ForEach(func(name, value []byte) error {
			if inner := b.Bucket(name); inner != nil {
				return list(path+"/"+string(name), inner)
			}
			got = append(got, fmt.Sprintf("%s/%s=%s", path, name, value))
			return nil
		})
	}
	must(t, s.db.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, b *bbolt.Bucket) error { return list(string(name), b) })
	}))
	want := []string{
		"due/\x80\x00\x00\x00\x00\x00\x01\x02k=",
		"records/k/data=d",
		"records/k/entries/name=value",
		"records/k/log/\x00\x00\x00\x00\x00\x00\x00\x01=event",
		"records/k/revision=r",
		"records/k/wake=\x80\x00\x00\x00\x00\x00\x01\x02",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the file holds\n%q\nwant\n%q", got, want)
	}
}
