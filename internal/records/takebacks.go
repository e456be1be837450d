package records

import (
	"sync"

	"nod/session"
)

// takeBacksKept is the least number of keys that takeBacks remembers.
const takeBacksKept = 10_000

// takeBacks remembers how far this process has seen consent taken back, by key, since a store that
// restarts or fails over may lose its last commits.
type takeBacks struct {
	mu            sync.RWMutex
	latest, older map[string]session.TakenBack
}

func (t *takeBacks) of(key string) session.TakenBack {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if seen, found := t.latest[key]; found {
		return seen
	}
	return t.older[key]
}

func (t *takeBacks) note(key string, seen session.TakenBack) {
	if t.of(key) == seen {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest == nil || len(t.latest) >= takeBacksKept {
		t.older, t.latest = t.latest, map[string]session.TakenBack{}
	}
	t.latest[key] = seen
}
