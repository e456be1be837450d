package storetest

import (
	"fmt"
	"math"
	"slices"
	"time"

	"nod/store"
)

var listCases = []testCase{
	{"each key's events count from 1, in order, and come in pages", func(s *scene) {
		s.put(store.Commit{Key: "k", Events: events("a", "b")})
		s.put(store.Commit{Key: "k2", Events: events("other")})
		s.put(store.Commit{Key: "k"})
		s.put(store.Commit{Key: "k", Events: events("b", "c", "d")})

		s.wantEvents("k2", 0, plenty, "other")
		s.wantEvents("k", 0, plenty, "a", "b", "b", "c", "d")
		s.wantEvents("k", 0, 1, "a")
		s.wantEvents("k", 2, 2, "b", "c")
		s.wantEvents("k", 3, math.MaxInt, "c", "d")
		for _, past := range []uint64{5, 6, math.MaxInt64, math.MaxUint64 - 1, math.MaxUint64} {
			s.wantEvents("k", past, plenty)
		}
	}},
	{"keys are listed in byte order, by prefix and after a key", func(s *scene) {
		sorted := []string{"B", "a", "a\x00", "a*", "a/10", "a/2", "a\xff", "a\xff\xff", "b", "é"}
		for _, key := range slices.Backward(sorted) {
			s.put(store.Commit{Key: key})
			s.put(store.Commit{Key: key, Entries: entries("no key", "x")})
		}
		s.wantKeys("", "", math.MaxInt, sorted...)
		s.wantKeys("a", "", plenty, sorted[1:8]...)
		s.wantKeys("a", "B", 2, "a", "a\x00")
		s.wantKeys("a", "a", 2, "a\x00", "a*")
		s.wantKeys("a/", "a/15", plenty, "a/2")
		s.wantKeys("a*", "", plenty, "a*")
		s.wantKeys("a\xff", "", plenty, "a\xff", "a\xff\xff")
		s.wantKeys("a", "b", plenty)
		s.wantKeys("c", "", plenty)
	}},
	{"pages of keys miss none", func(s *scene) {
		after := ""
		for page := range slices.Chunk(s.putMany(60, time.Time{}), 7) {
			s.wantKeys("key-", after, 7, page...)
			after = page[len(page)-1]
		}
		s.wantKeys("key-", after, 7)
	}},
	{"a limit below one gives nothing", func(s *scene) {
		s.put(store.Commit{Key: "k", Events: events("a", "b"), WakeAt: epoch})
		for _, limit := range []int{0, -1} {
			s.wantEvents("k", 0, limit)
			s.wantKeys("", "", limit)
			keys, err := s.store.Due(s.Context(), epoch, time.Hour, limit)
			s.must(err)
			s.wantSet("due", keys, nil)
		}
		s.wantDue(epoch, "k")
	}},
}

var dueCases = []testCase{
	{"a key is due from its wake time, to the millisecond", func(s *scene) {
		s.put(store.Commit{Key: "k", WakeAt: epoch.Add(500 * time.Microsecond)})
		s.put(store.Commit{Key: "later", WakeAt: epoch.Add(time.Millisecond)})
		s.put(store.Commit{Key: "never"})
		s.wantDue(epoch.Add(-time.Millisecond))
		s.wantDue(epoch, "k")
		s.wantDue(epoch.Add(time.Millisecond), "later")
		s.wantDue(epoch.AddDate(1000, 0, 0), "k", "later")
	}},
	{"only the zero time means never", func(s *scene) {
		s.put(store.Commit{Key: "1969", WakeAt: time.Unix(-1, 0)})
		s.put(store.Commit{Key: "1970", WakeAt: time.Unix(0, 0)})
		s.wantDue(epoch, "1969", "1970")
	}},
	{"a taken key is unchanged and comes back after the hold", func(s *scene) {
		c := s.put(store.Commit{Key: "k", WakeAt: epoch.Add(-time.Minute)})
		for hours := range 3 {
			now := epoch.Add(time.Duration(hours) * time.Hour)
			s.wantDue(now, "k")
			s.wantDue(now.Add(time.Hour - time.Millisecond))
		}
		s.wantRecord(c)
	}},
	{"a commit replaces the wake time and the hold", func(s *scene) {
		for _, key := range []string{"sooner", "later", "never"} {
			s.put(store.Commit{Key: key, WakeAt: epoch})
		}
		s.wantDue(epoch, "sooner", "later", "never")
		s.put(store.Commit{Key: "sooner", WakeAt: epoch.Add(time.Minute)})
		s.put(store.Commit{Key: "later", WakeAt: epoch.Add(48 * time.Hour)})
		s.put(store.Commit{Key: "never"})
		s.wantDue(epoch.Add(time.Minute), "sooner")
		s.wantDue(epoch.Add(24*time.Hour), "sooner")
		s.wantDue(epoch.Add(48*time.Hour), "sooner", "later")
	}},
	{"a limit takes the longest due and leaves the rest due", func(s *scene) {
		for want := range slices.Chunk(s.putMany(40, epoch), 7) {
			got, err := s.store.Due(s.Context(), epoch.Add(time.Minute), time.Hour, 7)
			s.must(err)
			s.wantSet("due", got, want)
		}
		s.wantDue(epoch.Add(time.Minute))
	}},
}

// putMany creates keys in byte order. Unless firstWake is zero, they wake a millisecond apart.
func (s *scene) putMany(count int, firstWake time.Time) []string {
	s.Helper()
	var keys []string
	for i := range count {
		c := store.Commit{Key: fmt.Sprintf("key-%03d", i)}
		if !firstWake.IsZero() {
			c.WakeAt = firstWake.Add(time.Duration(i) * time.Millisecond)
		}
		keys = append(keys, s.put(c).Key)
	}
	return keys
}
