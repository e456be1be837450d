package eval

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"nod/store"
)

// scratch is the throwaway store of one case. A case has one gate at a time and waits for no
// deadline, so it keeps records and entries only: no log, no wake times, no hints.
type scratch struct {
	mu      sync.Mutex
	records map[string]store.Record // Replaced, never changed, so that copies can share them.
}

func newScratch() *scratch {
	return &scratch{records: map[string]store.Record{}}
}

func (s *scratch) copy() *scratch {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &scratch{records: maps.Clone(s.records)}
}

func (s *scratch) Load(_ context.Context, key string, entries ...string) (store.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, found := s.records[key], map[string][]byte{}
	for _, name := range entries {
		if data, ok := r.Entries[name]; ok {
			found[name] = data
		}
	}
	r.Entries = found
	return r, nil
}

func (s *scratch) Commit(_ context.Context, c store.Commit) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.records[c.Key]
	if old.Revision != c.Expect {
		return store.ErrConflict
	}
	entries := map[string][]byte{}
	maps.Copy(entries, old.Entries)
	maps.Copy(entries, c.Entries)
	s.records[c.Key] = store.Record{Revision: c.Revision, Data: c.Data, Entries: entries}
	return nil
}

func (*scratch) Events(context.Context, string, uint64, int) ([]store.Event, error) {
	return nil, errors.ErrUnsupported
}

func (*scratch) Keys(context.Context, string, string, int) ([]string, error) {
	return nil, errors.ErrUnsupported
}

func (*scratch) Dump(context.Context, string) (store.Commit, error) {
	return store.Commit{}, errors.ErrUnsupported
}

func (*scratch) Delete(context.Context, string, string) error {
	return errors.ErrUnsupported
}

func (*scratch) Due(context.Context, time.Time, time.Duration, int) ([]string, error) {
	return nil, nil
}

func (*scratch) Watch(ctx context.Context, _ func(string)) error {
	<-ctx.Done()
	return nil
}

func (*scratch) Close() error { return nil }
