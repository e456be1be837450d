// Package storetest is the conformance suite that every [store.Store] must pass.
package storetest

import (
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"nod/store"
)

// Run tests a backend. It calls open once for each case, to make new, empty storage; the
// function that open returns connects to that storage, and is called again after a Close.
// The suite closes the stores that it is given.
func Run(t *testing.T, open func(t *testing.T) (connect func() (store.Store, error))) {
	all := slices.Concat(recordCases, absenceCases, listCases, dueCases, wholeCases, concurrentCases, watchCases)
	for _, c := range all {
		t.Run(c.name, func(t *testing.T) {
			s := &scene{T: t, connect: open(t)}
			s.open()
			t.Cleanup(func() {
				if s.store != nil {
					s.close()
				}
			})
			c.run(s)
		})
	}
}

type testCase struct {
	name string
	run  func(*scene)
}

// epoch is the suite's "now". It is far from the real time, which a store must never consult.
var epoch = time.Date(2001, 2, 3, 4, 5, 6, 7e6, time.UTC)

// plenty is a limit that no case reaches.
const plenty = 1 << 20

// scene is one case's store, with helpers that end the case on a surprise.
type scene struct {
	*testing.T
	connect func() (store.Store, error)
	store   store.Store // Nil while closed.
}

func (s *scene) open() {
	s.Helper()
	opened, err := s.connect()
	s.must(err)
	s.store = opened
}

func (s *scene) close() {
	s.Helper()
	err := s.store.Close()
	s.store = nil
	s.must(err)
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// put commits c on top of whatever its key holds, and returns it as it was sent.
func (s *scene) put(c store.Commit) store.Commit {
	s.Helper()
	record, err := s.store.Load(s.Context(), c.Key)
	s.must(err)
	c.Expect, c.Revision = record.Revision, rand.Text()
	if c.Data == nil {
		c.Data = []byte("data of " + c.Revision)
	}
	s.must(s.store.Commit(s.Context(), c))
	return c
}

func (s *scene) wantConflict(c store.Commit) {
	s.Helper()
	if err := s.store.Commit(s.Context(), c); !errors.Is(err, store.ErrConflict) {
		s.Fatalf("Commit = %v, want ErrConflict", err)
	}
}

// wantRecord checks that c is the latest commit of its key.
func (s *scene) wantRecord(c store.Commit) {
	s.Helper()
	got, err := s.store.Load(s.Context(), c.Key)
	s.must(err)
	if got.Revision != c.Revision || string(got.Data) != string(c.Data) || len(got.Entries) != 0 {
		s.Fatalf("Load(%.80q) = %.80q, want revision %q, data %.80q and no entries", c.Key, got, c.Revision, c.Data)
	}
}

func (s *scene) wantEntries(key string, names []string, want map[string][]byte) {
	s.Helper()
	got, err := s.store.Load(s.Context(), key, names...)
	s.must(err)
	if !maps.EqualFunc(got.Entries, want, slices.Equal) {
		s.Fatalf("entries of %.80q = %.80q, want %.80q", key, got.Entries, want)
	}
}

func (s *scene) wantEvents(key string, after uint64, limit int, want ...string) {
	s.Helper()
	events, err := s.store.Events(s.Context(), key, after, limit)
	s.must(err)
	var got []string
	for i, event := range events {
		if seq := after + uint64(i) + 1; event.Seq != seq {
			s.Fatalf("event %d has Seq %d", seq, event.Seq)
		}
		got = append(got, string(event.Data))
	}
	if !slices.Equal(got, want) {
		s.Fatalf("Events(%.80q, %d, %d) = %.80q, want %.80q", key, after, limit, got, want)
	}
}

func (s *scene) wantKeys(prefix, after string, limit int, want ...string) {
	s.Helper()
	got, err := s.store.Keys(s.Context(), prefix, after, limit)
	s.must(err)
	if !slices.Equal(got, want) {
		s.Fatalf("Keys(%q, %q, %d) = %.80q, want %.80q", prefix, after, limit, got, want)
	}
}

// wantDue takes all that is due at now, with a hold of an hour. Their order is free.
func (s *scene) wantDue(now time.Time, want ...string) {
	s.Helper()
	got, err := s.store.Due(s.Context(), now, time.Hour, plenty)
	s.must(err)
	s.wantSet("due at "+now.String(), got, want)
}

func (s *scene) wantSet(what string, got, want []string) {
	s.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.Fatalf("%s: got %.80q, want %.80q", what, got, want)
	}
}

func events(texts ...string) [][]byte {
	var list [][]byte
	for _, text := range texts {
		list = append(list, []byte(text))
	}
	return list
}

// entries takes names and values in pairs.
func entries(pairs ...string) map[string][]byte {
	m := map[string][]byte{}
	for pair := range slices.Chunk(pairs, 2) {
		m[pair[0]] = []byte(pair[1])
	}
	return m
}
