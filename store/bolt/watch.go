package bolt

import "context"

// maxQueuedHints is how far a watcher may fall behind before it loses hints.
const maxQueuedHints = 4096

// Watch implements [store.Store]. It calls changed from its caller's goroutine.
func (s *Store) Watch(ctx context.Context, changed func(key string)) error {
	hints := make(chan string, maxQueuedHints)
	s.mu.Lock()
	s.watchers[hints] = struct{}{}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		delete(s.watchers, hints)
		s.mu.Unlock()
	}()
	for {
		select {
		case key := <-hints:
			changed(key)
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Store) hint(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for hints := range s.watchers {
		select {
		case hints <- key:
		default:
		}
	}
}
