package backup

import (
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/internal/agent"
	"nod/internal/records"
	"nod/store"
)

const (
	// A commit holds about this many entries and events, or bytes, so that none keeps Redis busy for long.
	maxCommitItems = 2000
	maxCommitBytes = 8 << 20
	// The embedded store gives commits that come together one fsync.
	writers = 32
)

var errNotABackup = errors.New("this is not a file that nod backup wrote")

// Summary describes a backup.
type Summary struct {
	Keys   int
	MadeAt time.Time
}

// Restore makes a store hold what a backup does. It reads the whole backup before it changes
// anything. A store that is not empty needs force, and loses all that it held.
func Restore(ctx context.Context, from io.ReadSeeker, to store.Store, force bool) (Summary, error) {
	if _, err := read(from, func(store.Commit) error { return nil }); err != nil {
		return Summary{}, fmt.Errorf("%w; the store is unchanged", err)
	}
	if err := checkFree(ctx, to, force); err != nil {
		return Summary{}, err
	}
	summary, err := replace(ctx, from, to)
	if err != nil {
		return Summary{}, fmt.Errorf("%w; nod will not start on this store until nod restore --force has finished", err)
	}
	return summary, nil
}

func checkFree(ctx context.Context, s store.Store, force bool) error {
	if serving, err := records.Serving(ctx, s); err != nil {
		return err
	} else if serving {
		return errors.New(
			"nod is running on this store: stop every replica first, and wait a few seconds for any that was killed")
	}
	held, err := s.Keys(ctx, "", "", 1)
	if err == nil && len(held) > 0 && !force {
		return errors.New(
			"the store is not empty: keep what it holds with nod backup, then replace it with nod restore --force")
	}
	return err
}

func replace(ctx context.Context, from io.ReadSeeker, to store.Store) (Summary, error) {
	replaced, markRevision, err := markRestoring(ctx, to)
	if err != nil {
		return Summary{}, err
	}
	err = eachRecord(ctx, to, func(key string, held store.Record) error { return to.Delete(ctx, key, held.Revision) })
	if err != nil {
		return Summary{}, fmt.Errorf("empty the store: %w", err)
	}
	group, writing := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	summary, err := read(from, func(c store.Commit) (err error) {
		if c.Data, err = replaced.Narrow(c.Key, c.Data); err != nil {
			return err
		}
		group.Go(func() error { return create(writing, to, c) })
		return writing.Err()
	})
	if err = cmp.Or(group.Wait(), err); err != nil {
		return Summary{}, err
	}
	if err := replaced.KeepTakeBacks(ctx, to); err != nil {
		return Summary{}, err
	}
	return summary, to.Delete(ctx, records.RestoringKey, markRevision)
}

// markRestoring keeps gates off the store. The mark holds what the store knew of consent, so that a
// restore which is interrupted still knows that when it is run again.
func markRestoring(ctx context.Context, s store.Store) (replaced records.Replaced, revision string, err error) {
	unfinished, err := s.Load(ctx, records.RestoringKey)
	if err != nil {
		return nil, "", err
	}
	revision = unfinished.Revision
	if json.Unmarshal(unfinished.Data, &replaced) == nil && replaced != nil {
		return replaced, revision, nil
	}
	mark := func(known records.Replaced) error {
		data, _ := json.Marshal(known) // It always encodes.
		c := store.Commit{Key: records.RestoringKey, Expect: revision, Revision: rand.Text(), Data: data}
		revision = c.Revision
		return s.Commit(ctx, c)
	}
	if err := mark(nil); err != nil {
		return nil, "", err
	}
	replaced = records.Replaced{}
	err = eachRecord(ctx, s, func(key string, held store.Record) error {
		replaced.Note(key, held.Data)
		return nil
	})
	if err == nil {
		err = mark(replaced)
	}
	return replaced, revision, err
}

// eachRecord visits every key but the mark of the restore.
func eachRecord(ctx context.Context, s store.Store, visit func(key string, held store.Record) error) error {
	for key, err := range keys(ctx, s) {
		if err != nil {
			return err
		}
		if key == records.RestoringKey {
			continue
		}
		held, err := s.Load(ctx, key)
		if err == nil {
			err = visit(key, held)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// create writes a key, in several commits if it is large.
func create(ctx context.Context, s store.Store, whole store.Commit) error {
	part := store.Commit{Key: whole.Key, Data: whole.Data, WakeAt: whole.WakeAt, Trim: whole.Trim}
	for {
		part.Expect, part.Revision, part.Entries, part.Events = part.Revision, rand.Text(), map[string][]byte{}, nil
		size := 0
		full := func() bool { return len(part.Entries)+len(part.Events) >= maxCommitItems || size >= maxCommitBytes }
		for name, value := range whole.Entries {
			if full() {
				break
			}
			part.Entries[name], size = value, size+len(value)
			delete(whole.Entries, name)
		}
		for ; len(whole.Events) > 0 && !full(); whole.Events = whole.Events[1:] {
			part.Events, size = append(part.Events, whole.Events[0]), size+len(whole.Events[0])
		}
		if err := s.Commit(ctx, part); err != nil {
			return fmt.Errorf("restore %s: %w", whole.Key, err)
		}
		if len(whole.Entries)+len(whole.Events) == 0 {
			return nil
		}
	}
}

// read hands each key of a backup to use, as it is to be restored.
func read(from io.ReadSeeker, use func(store.Commit) error) (Summary, error) {
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return Summary{}, fmt.Errorf("read the backup: %w", err)
	}
	unzipped, err := gzip.NewReader(from)
	if err != nil {
		return Summary{}, errNotABackup
	}
	lines := json.NewDecoder(unzipped)
	var h header
	if err := lines.Decode(&h); err != nil || h.Format < 1 {
		return Summary{}, errNotABackup
	} else if h.Format > format {
		return Summary{}, fmt.Errorf("the backup has format %d and this nod knows %d: upgrade nod", h.Format, format)
	}
	summary := Summary{MadeAt: h.MadeAt}
	for it, err := range wholeItems(lines) {
		if err != nil {
			return summary, fmt.Errorf("the backup is damaged or cut short after %d keys: %w", summary.Keys, err)
		}
		c, err := restorable(it)
		if err != nil {
			return summary, fmt.Errorf("read %q in the backup: %w", it.Key, err)
		}
		if err := use(c); err != nil {
			return summary, err
		}
		summary.Keys++
	}
	return summary, nil
}

// wholeItems yields each key's item with all its pages, or an error and no more.
func wholeItems(lines *json.Decoder) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		var whole item
		for {
			next := item{Entries: map[string][]byte{}}
			err := lines.Decode(&next)
			ended := errors.Is(err, io.EOF)
			switch {
			case ended:
			case err != nil:
				yield(item{}, err)
				return
			case whole.continuesIn(next):
				maps.Copy(whole.Entries, next.Entries)
				whole.Events = append(whole.Events, next.Events...)
				continue
			case !whole.precedes(next):
				yield(item{}, errors.New("an item is empty or out of place"))
				return
			}
			if whole.Key != "" && !yield(whole, nil) || ended {
				return
			}
			whole = next
		}
	}
}

func (it item) continuesIn(next item) bool {
	return it.Entries != nil && next.Key == it.Key && len(next.Data) == 0
}

func (it item) precedes(next item) bool {
	return next.Key > it.Key && len(next.Data) > 0 && !records.Transient(next.Key)
}

func restorable(it item) (store.Commit, error) {
	c := store.Commit{
		Key: it.Key, Data: it.Data, Entries: it.Entries,
		Trim: it.Trimmed, Events: it.Events, WakeAt: it.WakeAt,
	}
	if strings.HasPrefix(c.Key, records.AgentPrefix) {
		return agent.Restorable(c)
	}
	return records.Restorable(c)
}
