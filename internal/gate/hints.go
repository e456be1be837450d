package gate

import "sync"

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
