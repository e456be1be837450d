package storetest

import (
	"context"
	"time"

	"nod/store"
)

// patience only keeps a broken store from hanging the suite.
const patience = 30 * time.Second

var watchCases = []testCase{
	{"every watcher hears of each commit and of nothing else", func(s *scene) {
		watchers := []*watcher{s.watch(), s.watch()}
		const odd = "{odd}\x00\xff key"
		c := s.put(store.Commit{Key: "k", WakeAt: epoch})
		s.must(s.store.Commit(s.Context(), c))
		s.wantConflict(store.Commit{Key: "k", Revision: "lost", Data: []byte("lost")})
		s.wantDue(epoch, "k")
		s.put(store.Commit{Key: "k"})
		s.put(store.Commit{Key: "quiet", Quiet: true})
		s.put(store.Commit{Key: odd})
		for _, w := range watchers {
			s.wantSet("hints", []string{s.nextHint(w), s.nextHint(w), s.nextHint(w)}, []string{"k", "k", odd})
		}
	}},
	{"a watcher ends with its context and leaves the others", func(s *scene) {
		leaving, staying := s.watch(), s.watch()
		leaving.stop()
		s.put(store.Commit{Key: "k"})
		s.wantSet("hints", []string{s.nextHint(staying)}, []string{"k"})
		for len(leaving.hints) > 0 {
			if key := <-leaving.hints; key != probeKey {
				s.Fatalf("heard of %q after Watch returned", key)
			}
		}
	}},
	{"watching with an ended context returns nil", func(s *scene) {
		ctx, cancel := context.WithCancel(s.Context())
		cancel()
		s.must(s.store.Watch(ctx, func(string) {}))
	}},
}

const probeKey = "probe"

type watcher struct {
	hints chan string
	stop  func() // Returns once Watch has.
}

// watch returns a watcher that is known to be listening, because it has heard a probe.
func (s *scene) watch() *watcher {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	w := &watcher{hints: make(chan string, 10000)}
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		if err := s.store.Watch(ctx, func(key string) { w.hints <- key }); err != nil || ctx.Err() == nil {
			s.Errorf("Watch returned %v with its context at %v", err, ctx.Err())
		}
	}()
	w.stop = func() {
		cancel()
		select {
		case <-returned:
		case <-time.After(patience):
			s.Error("Watch outlived its context")
		}
	}
	s.Cleanup(w.stop)

	for giveUp := time.After(patience); ; {
		s.put(store.Commit{Key: probeKey})
		select {
		case <-w.hints:
			return w
		case <-time.After(10 * time.Millisecond):
		case <-giveUp:
			s.Fatal("the watcher hears nothing")
		}
	}
}

func (s *scene) nextHint(w *watcher) string {
	s.Helper()
	for giveUp := time.After(patience); ; {
		select {
		case key := <-w.hints:
			if key != probeKey {
				return key
			}
		case <-giveUp:
			s.Fatal("a hint is missing")
		}
	}
}
