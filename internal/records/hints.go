package records

import (
	"context"
	"sync"
	"time"
)

// Watch passes the commits of other processes on to those who wait, until ctx ends.
func (db *DB) Watch(ctx context.Context) error {
	return db.Store.Watch(ctx, db.hints.notify)
}

// Await calls poll whenever key changes, and when the time that poll returned has passed, until
// it returns zero or fails. When wait is over or ctx ends, the last poll stands.
func (db *DB) Await(ctx context.Context, key string, wait time.Duration, poll func() (time.Duration, error)) error {
	// Subscribe before loading: a verdict landing between the two would otherwise wait for the next poll.
	changed, unsubscribe := db.hints.subscribe(key)
	defer unsubscribe()
	timeout := time.After(wait)
	again, err := poll()
	for err == nil && again > 0 && wait > 0 {
		select {
		case <-changed:
		case <-time.After(again):
		case <-timeout:
			return nil
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil // Nobody would hear of a claim made now.
		}
		if again, err = poll(); ctx.Err() != nil {
			return nil
		}
	}
	return err
}

// hints wakes those who wait for a key to change. A hint may be lost, so they also poll.
type hints struct {
	mu      sync.Mutex
	waiting map[string]map[chan struct{}]bool
}

func (h *hints) subscribe(key string) (changed <-chan struct{}, cancel func()) {
	ch := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiting == nil {
		h.waiting = map[string]map[chan struct{}]bool{}
	}
	if h.waiting[key] == nil {
		h.waiting[key] = map[chan struct{}]bool{}
	}
	h.waiting[key][ch] = true
	return ch, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.waiting[key], ch); len(h.waiting[key]) == 0 {
			delete(h.waiting, key)
		}
	}
}

func (h *hints) notify(key string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for ch := range h.waiting[key] {
		nudge(ch)
	}
}

func nudge(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
