package storetest

import (
	"errors"

	"nod/store"
)

var absenceCases = []testCase{
	{"an entry that must be absent makes a conflict", func(s *scene) {
		checker, ok := s.store.(store.AbsenceChecker)
		if !ok {
			s.Skip("the store is no AbsenceChecker")
		}
		first := s.put(store.Commit{Key: "k", Entries: entries("old", "1")})
		next := store.Commit{
			Key: "k", Expect: first.Revision, Revision: "next", Data: []byte("next"),
			Entries: entries("new", "2"), Events: events("once"),
		}
		if err := checker.CommitIfAbsent(s.Context(), next, []string{"new", "old"}); !errors.Is(err, store.ErrConflict) {
			s.Fatalf("CommitIfAbsent = %v, want ErrConflict", err)
		}
		s.wantRecord(first)
		s.wantEvents("k", 0, plenty)

		for range 2 { // The second is a resend, though the entry exists by then.
			s.must(checker.CommitIfAbsent(s.Context(), next, []string{"new", "other"}))
		}
		s.wantRecord(next)
		s.wantEntries("k", []string{"old", "new"}, entries("old", "1", "new", "2"))
		s.wantEvents("k", 0, plenty, "once")
	}},
}
