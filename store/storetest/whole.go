package storetest

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"

	"nod/store"
)

var wholeCases = []testCase{
	{"a dump's pages add up to it", func(s *scene) {
		pager, ok := s.store.(store.Pager)
		if !ok {
			s.Skip("the store is no Pager")
		}
		large := store.Commit{Key: "large", Entries: map[string][]byte{}, Trim: 7, WakeAt: epoch}
		for i := range 700 {
			large.Entries[strconv.Itoa(i)] = []byte{0xff, byte(i)}
			large.Events = append(large.Events, []byte(strconv.Itoa(i)))
		}
		s.put(large)
		s.put(store.Commit{Key: "no log", Entries: large.Entries})
		s.put(store.Commit{Key: "small", Entries: entries("a", "1"), Events: events("1")})
		for _, key := range []string{"large", "no log", "small", "missing"} {
			sum := store.Commit{Key: key, Entries: map[string][]byte{}}
			s.must(pager.DumpPages(s.Context(), key, func(page store.Commit) error {
				if sum.Revision == "" {
					sum.Revision, sum.Data, sum.Trim, sum.WakeAt = page.Revision, page.Data, page.Trim, page.WakeAt
				}
				if len(page.Events) == len(large.Events) {
					s.Error("the whole log came in one page")
				}
				maps.Copy(sum.Entries, page.Entries)
				sum.Events = append(sum.Events, page.Events...)
				return nil
			}))
			s.wantDump(sum)
		}
	}},
	{"a delete takes the record, its entries, its log and its wake time", func(s *scene) {
		s.put(store.Commit{Key: "k", Entries: entries("a", "1"), Events: events("1", "2")})
		last := s.put(store.Commit{Key: "k", Trim: 1, WakeAt: epoch})
		other := s.put(store.Commit{Key: "k2", WakeAt: epoch})
		for range 2 { // The second is a resend.
			s.must(s.store.Delete(s.Context(), "k", last.Revision))
		}
		s.wantDump(store.Commit{Key: "k"})
		s.wantKeys("", "", plenty, "k2")
		s.wantDue(epoch, "k2")
		s.wantRecord(other)
		s.wantConflict(store.Commit{Key: "k", Expect: last.Revision, Revision: "late", Data: []byte("late")})

		s.wantDump(s.put(store.Commit{Key: "k", Events: events("anew")}))
		s.wantEvents("k", 0, plenty, "anew")
	}},
	{"a delete of another revision takes nothing", func(s *scene) {
		stale := s.put(store.Commit{Key: "k"})
		latest := s.put(store.Commit{Key: "k", Entries: entries("a", "1"), Events: events("1"), WakeAt: epoch})
		for _, revision := range []string{stale.Revision, ""} {
			if err := s.store.Delete(s.Context(), "k", revision); !errors.Is(err, store.ErrConflict) {
				s.Fatalf("Delete = %v, want ErrConflict", err)
			}
		}
		s.wantDump(latest)
	}},
	{"trimmed events go, and the rest keep their numbers", func(s *scene) {
		s.put(store.Commit{Key: "k", Events: events("a", "b", "c", "d")})
		s.put(store.Commit{Key: "k", Trim: 2, Events: events("e")})
		s.put(store.Commit{Key: "k", Trim: 1})
		s.wantEvents("k", 2, plenty, "c", "d", "e")
		s.wantEvents("k", 3, 1, "d")
		got, err := s.store.Events(s.Context(), "k", 0, 1)
		if s.must(err); len(got) != 1 || got[0].Seq != 3 || string(got[0].Data) != "c" {
			s.Fatalf("the oldest event is %v, want number 3", got)
		}
		s.put(store.Commit{Key: "k", Trim: 5})
		s.wantEvents("k", 0, plenty)
		s.put(store.Commit{Key: "k", Events: events("f")})
		s.wantEvents("k", 5, plenty, "f")
		s.put(store.Commit{Key: "k", Trim: 1 << 40, Events: events("g")})
		s.wantEvents("k", 1<<40, plenty, "g")
		tooFar := store.Commit{Key: "new", Revision: "r", Data: []byte("x"), Trim: math.MaxUint64}
		if err := s.store.Commit(s.Context(), tooFar); err == nil {
			s.Fatal("a trim past every number was accepted")
		}
	}},
	{"a dump is the commit that makes the key again", func(s *scene) {
		s.put(store.Commit{Key: "k", Entries: entries("data", "1", "\xff", ""), Events: events("a", "b")})
		want := s.put(store.Commit{
			Key: "k", Entries: entries("trimmed", "2"), Events: events("", "d"), Trim: 1, WakeAt: epoch,
		})
		want.Entries, want.Events = entries("data", "1", "\xff", "", "trimmed", "2"), events("b", "", "d")
		dump := s.wantDump(want)
		dump.Key, want.Key = "copy", "copy"
		s.must(s.store.Commit(s.Context(), dump))
		s.wantDump(want)
		s.wantEvents("copy", 3, plenty, "d")
	}},
	{"a dump is of one instant", dumpIsOfOneInstant},
}

func dumpIsOfOneInstant(s *scene) {
	const commits = 50
	done := make(chan error, 1)
	go func() {
		var err error
		for n, expect := 1, ""; n <= commits && err == nil; n++ {
			name := strconv.Itoa(n)
			err = s.store.Commit(s.Context(), store.Commit{
				Key: "k", Expect: expect, Revision: name, Data: []byte(name), Entries: entries(name, ""), Events: events(name),
			})
			expect = name
		}
		done <- err
	}()
	for len(done) == 0 {
		c, err := s.store.Dump(s.Context(), "k")
		if n, _ := strconv.Atoi(string(c.Data)); err != nil || len(c.Entries) != n || len(c.Events) != n {
			s.Errorf("commit %d was dumped with %d entries and %d events: %v", n, len(c.Entries), len(c.Events), err)
			break
		}
	}
	s.must(<-done)
}

func (s *scene) wantDump(want store.Commit) store.Commit {
	s.Helper()
	got, err := s.store.Dump(s.Context(), want.Key)
	s.must(err)
	if got.Key != want.Key || got.Expect != "" || got.Revision != want.Revision || string(got.Data) != string(want.Data) ||
		!maps.EqualFunc(got.Entries, want.Entries, slices.Equal) ||
		!slices.EqualFunc(got.Events, want.Events, slices.Equal) ||
		got.Trim != want.Trim || !got.WakeAt.Equal(want.WakeAt) {
		s.Fatalf("Dump = %+v, want %+v", got, want)
	}
	return got
}
