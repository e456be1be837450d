// Package store is the contract between nod and whatever keeps its state.
// A store keeps bytes and never looks inside them.
package store

import (
	"context"
	"errors"
	"time"
)

// ErrConflict means that the record changed after it was loaded: load it and try again.
var ErrConflict = errors.New("record changed since it was loaded")

// ErrLocked means that a store for one process cannot be opened now.
var ErrLocked = errors.New("locked by another process")

// Record is what a key holds at one instant.
type Record struct {
	Revision string            // Empty when the key does not exist.
	Data     []byte            // Never empty when the key exists.
	Entries  map[string][]byte // The requested entries that exist.
	// Life names the run of the server that answered. It is another after a restart or a failover,
	// either of which may have lost commits. It is empty in a store that loses none.
	Life string
}

// Commit replaces a record. All of it is applied, or none.
type Commit struct {
	Key      string
	Expect   string            // The revision that was loaded; empty to create the key.
	Revision string            // A fresh random token from the writer.
	Data     []byte            // The new record.
	Entries  map[string][]byte // Written beside the record. Entries not named here stay.
	Events   [][]byte          // Appended to the key's log, in order.
	WakeAt   time.Time         // When the key is next due, to the millisecond; zero for never.
	// Trim drops the events up to this Seq before Events are appended. None of those numbers is
	// used again, even if the log had not come so far.
	Trim uint64
	// Quiet says that nobody waits for this commit, so Watch does not tell of it.
	Quiet bool
	// Life, if set, is that of the record that was loaded. In another life the commit is a conflict.
	Life string
}

// Event is one item of a key's log.
type Event struct {
	Seq  uint64 // Counts from 1, with no gaps. Trimming does not change it.
	Data []byte
}

// Store keeps records, their entries and their logs. It is safe for concurrent use.
type Store interface {
	// Load reads a record and the named entries as of one instant. A missing key is no error.
	Load(ctx context.Context, key string, entries ...string) (Record, error)

	// Commit applies c if the stored revision is c.Expect, and otherwise returns ErrConflict.
	// If the stored revision is already c.Revision, the commit is a resend: it succeeds and
	// changes nothing. After any other error the commit may or may not have been applied.
	Commit(ctx context.Context, c Commit) error

	// Events returns up to limit events whose Seq is greater than after, oldest first.
	Events(ctx context.Context, key string, after uint64, limit int) ([]Event, error)

	// Due hands out up to limit keys whose wake time is not after now, and moves their wake
	// time to now+hold, so that a key comes back unless its taker commits.
	Due(ctx context.Context, now time.Time, hold time.Duration, limit int) ([]string, error)

	// Watch calls changed with the key of each commit that is not quiet, by any process, until ctx
	// ends; then it returns nil. Hints may be lost. changed must not block.
	Watch(ctx context.Context, changed func(key string)) error

	// Keys returns, in byte order, up to limit keys that start with prefix and sort after after.
	Keys(ctx context.Context, prefix, after string, limit int) ([]string, error)

	// Dump reads all that a key holds, as of one instant, as the commit that would create it
	// again. For a missing key, its Revision is empty.
	Dump(ctx context.Context, key string) (Commit, error)

	// Delete removes a key with its entries, log and wake time if the stored revision is expect,
	// and otherwise returns ErrConflict. A missing key is no error.
	Delete(ctx context.Context, key, expect string) error

	// Close releases the store's files and connections.
	Close() error
}

// AbsenceChecker is a Store whose commit can stand in for a load, so that a new call takes one round trip.
type AbsenceChecker interface {
	// CommitIfAbsent is Commit, but it also returns ErrConflict if any of the named entries exists.
	CommitIfAbsent(ctx context.Context, c Commit, entries []string) error
}

// Pager is a Store that can dump a large key without holding all of it in memory.
type Pager interface {
	// DumpPages hands use all that Dump would return, as of one instant. The first page has the
	// record, and later ones only Key, Entries and Events. A missing key has no page.
	// use must not call the store.
	DumpPages(ctx context.Context, key string, use func(Commit) error) error
}
