// Package backup copies all that a store holds to a file, and back into a store of either kind.
package backup

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nod/internal/lazy"
	"nod/internal/records"
	"nod/store"
)

// A backup is gzipped JSON lines: a header, and an item for each key. In format 2, items with the same key and
// no data may follow, with more of its entries and events. gzip's checksum finds a file that was damaged or cut short.
const (
	format   = 2
	keysPage = 256
)

type header struct {
	Format int       `json:"nod_backup"`
	MadeAt time.Time `json:"made_at"`
}

type item struct {
	Key     string            `json:"key"`
	Data    []byte            `json:"data,omitempty"`
	Entries map[string][]byte `json:"entries,omitempty"`
	Trimmed uint64            `json:"trimmed,omitempty"` // The Seq before the first of Events.
	Events  [][]byte          `json:"events,omitempty"`
	WakeAt  time.Time         `json:"wake_at,omitzero"`
}

// Write writes a backup, and returns how many keys it holds. Each is as of one instant.
func Write(ctx context.Context, from store.Store, to io.Writer) (n int, err error) {
	if err := records.CheckRestored(ctx, from); err != nil {
		return 0, err
	}
	zipped := gzip.NewWriter(to)
	lines := json.NewEncoder(zipped)
	if err := lines.Encode(header{format, time.Now().UTC()}); err != nil {
		return 0, fmt.Errorf("write the backup: %w", err)
	}
	for key, err := range keys(ctx, from) {
		if err != nil {
			return 0, err
		}
		if records.Transient(key) {
			continue
		}
		found, err := writeKey(ctx, from, key, lines)
		if err != nil {
			return 0, err
		}
		if found { // Or else it was deleted since it was listed.
			n++
		}
	}
	// Only a whole backup gets gzip's ending.
	if err := zipped.Close(); err != nil {
		return 0, fmt.Errorf("write the backup: %w", err)
	}
	return n, nil
}

// writeKey holds only a page of the key in memory, if the store allows.
func writeKey(ctx context.Context, from store.Store, key string, lines *json.Encoder) (found bool, err error) {
	write := func(page store.Commit) error {
		it := item{key, page.Data, page.Entries, page.Trim, page.Events, page.WakeAt.UTC()}
		if err := checkPage(page); err != nil {
			return fmt.Errorf("%q %w (%w)", key, ErrUnreadable, err)
		}
		found = true
		if err := lines.Encode(it); err != nil {
			return fmt.Errorf("write the backup: %w", err)
		}
		return nil
	}
	if pager, ok := from.(store.Pager); ok {
		err = pager.DumpPages(ctx, key, write)
		return found, err
	}
	whole, err := from.Dump(ctx, key)
	if err != nil || whole.Revision == "" {
		return false, err
	}
	return true, write(whole)
}

// ErrUnreadable marks a key that is damaged, or that a later version wrote.
var ErrUnreadable = errors.New("cannot be read")

// checkPage finds harm inside a value, which a store with no checksums cannot.
func checkPage(page store.Commit) error {
	if len(page.Data) > 0 {
		if _, err := restorable(item{Key: page.Key, Data: page.Data}); err != nil {
			return err
		}
	}
	for _, value := range slices.AppendSeq(slices.Clone(page.Events), maps.Values(page.Entries)) {
		if startsAsJSON().Match(value) && !json.Valid(value) {
			return errors.New("an entry or event is garbled")
		}
	}
	return nil
}

var startsAsJSON = lazy.Regexp(`^\[?\{"\w+":`)

// Save has write fill a file of mode 0600, which appears only once it is whole and on disk.
func Save(path string, write func(io.Writer) (int, error)) (n int, err error) {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return 0, fmt.Errorf("create the backup: %w", err)
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }() // Neither does anything after a success.
	if n, err = write(file); err != nil {
		return 0, err
	}
	for _, step := range []func() error{file.Sync, file.Close, func() error { return os.Rename(file.Name(), path) }} {
		if err := step(); err != nil {
			return 0, fmt.Errorf("write the backup: %w", err)
		}
	}
	return n, nil
}

// keys yields every key of a store, or an error and no more.
func keys(ctx context.Context, s store.Store) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for after := ""; ; {
			page, err := s.Keys(ctx, "", after, keysPage)
			if err != nil {
				yield("", err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, after = range page {
				if !yield(after, nil) {
					return
				}
			}
		}
	}
}
