package storetest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/store"
)

var recordCases = []testCase{
	{"a missing key is no error", func(s *scene) {
		s.wantRecord(store.Commit{Key: "k"})
		s.wantRecord(store.Commit{Key: ""})
		s.wantEntries("k", []string{"a", ""}, nil)
		s.wantEvents("k", 0, plenty)
		s.wantKeys("", "", plenty)
	}},
	{"a commit creates and then replaces a record", func(s *scene) {
		s.wantRecord(s.put(store.Commit{Key: "k", Data: []byte("a long first record")}))
		s.wantRecord(s.put(store.Commit{Key: "k", Data: []byte("short")}))
	}},
	{"entries stay unless named, and only those requested are loaded", func(s *scene) {
		s.put(store.Commit{Key: "k", Entries: entries("a", "1", "b", "2", "c", "3")})
		s.wantRecord(s.put(store.Commit{Key: "k", Entries: entries("b", "new", "d", "4")}))
		s.put(store.Commit{Key: "other", Entries: entries("e", "5")})
		s.wantEntries("k", []string{"a", "b", "d", "e", "a"}, entries("a", "1", "b", "new", "d", "4"))
	}},
	{"an empty entry or event exists", func(s *scene) {
		s.put(store.Commit{Key: "k", Entries: map[string][]byte{"nil": nil, "empty": {}}, Events: [][]byte{nil, {}}})
		s.wantEntries("k", []string{"nil", "empty", "missing"}, entries("nil", "", "empty", ""))
		s.wantEvents("k", 0, plenty, "", "")
	}},
	{"a conflict applies nothing", conflictAppliesNothing},
	{"a resend succeeds and changes nothing", resendChangesNothing},
	{"a resend that another commit overtook is a conflict", func(s *scene) {
		first := s.put(store.Commit{Key: "k", Events: events("1")})
		second := s.put(store.Commit{Key: "k"})
		s.wantConflict(first)
		s.wantRecord(second)
		s.wantEvents("k", 0, plenty, "1")
	}},
	{"a malformed commit is refused whole", malformedCommitIsRefused},
	{"any bytes are kept as they are", anyBytesAreKept},
	{"a large commit is kept whole", largeCommitIsKept},
	{"the store shares no memory with its caller", sharesNoMemory},
	{"an ended context fails every operation", func(s *scene) {
		ctx, cancel := context.WithCancel(s.Context())
		cancel()
		for name, err := range tryAll(ctx, s.store) {
			if !errors.Is(err, context.Canceled) {
				s.Errorf("%s = %v, want context.Canceled", name, err)
			}
		}
	}},
	{"a closed store fails every operation", func(s *scene) {
		closed := s.store
		s.close()
		for name, err := range tryAll(s.Context(), closed) {
			if err == nil || errors.Is(err, store.ErrConflict) {
				s.Errorf("%s = %v, want a failure", name, err)
			}
		}
	}},
	{"everything survives reopening", survivesReopening},
}

func conflictAppliesNothing(s *scene) {
	stale := s.put(store.Commit{Key: "k"})
	latest := s.put(store.Commit{
		Key: "k", Entries: entries("a", "1"), Events: events("1"), WakeAt: epoch.Add(time.Minute),
	})
	for _, c := range []store.Commit{
		{Key: "k", Expect: stale.Revision},
		{Key: "k", Expect: ""},
		{Key: "missing", Expect: latest.Revision},
	} {
		c.Revision, c.Data = "lost", []byte("lost")
		c.Entries, c.Events, c.WakeAt = entries("a", "lost", "b", "lost"), events("lost"), epoch
		s.wantConflict(c)
	}
	s.wantRecord(latest)
	s.wantRecord(store.Commit{Key: "missing"})
	s.wantEntries("k", []string{"a", "b"}, entries("a", "1"))
	s.wantEvents("k", 0, plenty, "1")
	s.wantEvents("missing", 0, plenty)
	s.wantKeys("", "", plenty, "k")
	s.wantDue(epoch)
	s.wantDue(epoch.Add(time.Minute), "k")
}

func resendChangesNothing(s *scene) {
	var log []string
	for _, step := range []string{"create", "replace"} {
		c := s.put(store.Commit{Key: "k", Entries: entries("a", step), Events: events(step), WakeAt: epoch})
		log = append(log, step)
		s.wantDue(epoch, "k")

		s.must(s.store.Commit(s.Context(), c))
		altered := c
		altered.Data, altered.Entries = []byte("altered"), entries("a", "altered")
		s.must(s.store.Commit(s.Context(), altered))

		s.wantRecord(c)
		s.wantEntries("k", []string{"a"}, c.Entries)
		s.wantEvents("k", 0, plenty, log...)
		s.wantDue(epoch) // Still held.
	}
}

func malformedCommitIsRefused(s *scene) {
	latest := s.put(store.Commit{Key: "k"})
	tooLong := strings.Repeat("n", 16<<10+1)
	for name, spoil := range map[string]func(*store.Commit){
		"no key":            func(c *store.Commit) { c.Key, c.Expect = "", "" },
		"a huge key":        func(c *store.Commit) { c.Key, c.Expect = tooLong, "" },
		"no revision":       func(c *store.Commit) { c.Revision = "" },
		"the old revision":  func(c *store.Commit) { c.Revision = c.Expect },
		"no data":           func(c *store.Commit) { c.Data = nil },
		"a nameless entry":  func(c *store.Commit) { c.Entries[""] = []byte("x") },
		"a huge entry name": func(c *store.Commit) { c.Entries[tooLong] = []byte("x") },
	} {
		c := store.Commit{
			Key: "k", Expect: latest.Revision, Revision: "new", Data: []byte("new"),
			Entries: entries("a", "1"), Events: events("1"),
		}
		spoil(&c)
		if err := s.store.Commit(s.Context(), c); err == nil || errors.Is(err, store.ErrConflict) {
			s.Fatalf("Commit with %s = %v, want a refusal", name, err)
		}
	}
	s.wantRecord(latest)
	s.wantEntries("k", []string{"a"}, nil)
	s.wantEvents("k", 0, plenty)
	s.wantKeys("", "", plenty, "k")
}

func anyBytesAreKept(s *scene) {
	var everyByte []byte
	for b := range 256 {
		everyByte = append(everyByte, byte(b))
	}
	texts := []string{
		string(everyByte), "\x00", "\xff\xfe", "a\r\nb", "{tag}", "}{", "*", "日本語", strings.Repeat("n", 16<<10),
		`{"list": [], "n": 12345678901234567890.10}`, // A pass through Lua's JSON would change both.
		"revision", "data", "entry:data", "log", "due", "keys", // Names that a backend may use itself.
	}
	all := map[string][]byte{}
	for _, text := range texts {
		all[text] = []byte(text)
	}
	var commits []store.Commit
	for _, text := range texts {
		commits = append(commits, s.put(store.Commit{
			Key: text, Data: []byte(text), Entries: all, Events: events(text), WakeAt: epoch,
		}))
	}
	for _, c := range commits {
		s.wantRecord(c)
		s.wantEntries(c.Key, texts, all)
		s.wantEvents(c.Key, 0, plenty, c.Key)
	}
	s.wantKeys("", "", plenty, slices.Sorted(slices.Values(texts))...)
	s.wantDue(epoch, texts...)
}

func largeCommitIsKept(s *scene) {
	const count = 8200 // More values than Lua's unpack can take.
	big := strings.Repeat("0123456789abcdef", 4<<20/16)
	c := store.Commit{Key: "k", Data: []byte(big), Entries: entries("big", big)}
	var log []string
	for i := range count {
		log = append(log, strconv.Itoa(i))
	}
	for _, name := range log[:200] {
		c.Entries[name] = []byte(name)
	}
	c.Events = events(log...)
	s.wantRecord(s.put(c))
	s.wantEntries("k", slices.Collect(maps.Keys(c.Entries)), c.Entries)
	s.wantEvents("k", 0, plenty, log...)
}

func sharesNoMemory(s *scene) {
	text := strings.Repeat("kept", 2000) // Long enough to be read straight from a mapped file.
	c := s.put(store.Commit{Key: "k", Data: []byte(text), Entries: entries("a", text), Events: events(text)})
	record, err := s.store.Load(s.Context(), "k", "a")
	s.must(err)
	log, err := s.store.Events(s.Context(), "k", 0, 1)
	s.must(err)
	for _, b := range [][]byte{c.Data, c.Entries["a"], c.Events[0], record.Data, record.Entries["a"], log[0].Data} {
		clear(b)
	}
	s.wantRecord(store.Commit{Key: "k", Revision: c.Revision, Data: []byte(text)})
	s.wantEntries("k", []string{"a"}, entries("a", text))
	s.wantEvents("k", 0, plenty, text)
}

func survivesReopening(s *scene) {
	s.put(store.Commit{Key: "held", WakeAt: epoch})
	s.wantDue(epoch, "held")
	c := s.put(store.Commit{Key: "k", Entries: entries("a", "1"), Events: events("1", "2"), WakeAt: epoch})

	s.close()
	s.open()

	s.must(s.store.Commit(s.Context(), c)) // Still known as a resend.
	s.wantRecord(c)
	s.wantEntries("k", []string{"a"}, c.Entries)
	s.wantKeys("", "", plenty, "held", "k")
	s.wantDue(epoch, "k")
	s.put(store.Commit{Key: "k", Events: events("3")})
	s.wantEvents("k", 0, plenty, "1", "2", "3")
	s.wantDue(epoch.Add(time.Hour), "held")
}

// tryAll makes one valid request of each kind.
func tryAll(ctx context.Context, s store.Store) map[string]error {
	errs := map[string]error{"Commit": s.Commit(ctx, store.Commit{Key: "k", Revision: "r", Data: []byte("d")})}
	_, errs["Load"] = s.Load(ctx, "k")
	_, errs["Events"] = s.Events(ctx, "k", 0, 1)
	_, errs["Due"] = s.Due(ctx, epoch, time.Hour, 1)
	_, errs["Keys"] = s.Keys(ctx, "", "", 1)
	_, errs["Dump"] = s.Dump(ctx, "k")
	errs["Delete"] = s.Delete(ctx, "k", "r")
	return errs
}
