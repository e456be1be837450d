package records

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"nod/store"
)

const (
	// The sweep looks at the clock more often than this, unless the process does not run.
	longestGap = 5 * sweepEvery / 2

	probeKey = leasePrefix + "probe"
	// A full store may still find room for a small commit, so a probe is this much larger than what failed.
	probeSlackBytes = 64 << 10
)

// ErrUnwritable means that commits fail.
var ErrUnwritable = errors.New("nod cannot write to its store, so no call can run: " +
	"its disk or memory may be full, and nod's log has the cause")

// health is what this process knows of its own and the store's working.
type health struct {
	mu          sync.Mutex
	upSince     time.Time
	lastLook    time.Time
	failedBytes int // The size of the latest commit that failed, until a probe has succeeded.
}

// UpSince is since when this process has been running, and able to reach the store.
func (db *DB) UpSince() time.Time {
	h := &db.health
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now().Round(0) // The wall clock, which goes on while the machine sleeps.
	if now.Sub(h.lastLook) > longestGap {
		h.upSince = now
	}
	h.lastLook = now
	return h.upSince
}

// noteUnreachable is for a store that did not answer. Nobody can poll then, so that time does not
// count towards abandon_after.
func (db *DB) noteUnreachable(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	h := &db.health
	h.mu.Lock()
	defer h.mu.Unlock()
	h.upSince = time.Now()
}

func (h *health) setFailed(size int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failedBytes = size
}

func (h *health) failed() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failedBytes
}

func sizeOf(c store.Commit) int {
	size := len(c.Data)
	for _, entry := range c.Entries {
		size += len(entry)
	}
	for _, event := range c.Events {
		size += len(event)
	}
	return size
}

// Check reports whether the store answers. Once a commit has failed, it also tries one of its own.
func (db *DB) Check(ctx context.Context) error {
	return db.retryOnConflict(ctx, probeKey, func() error {
		stored, err := db.Store.Load(ctx, probeKey)
		size := db.health.failed()
		if err != nil || size == 0 {
			return err
		}
		probe := store.Commit{
			Key: probeKey, Expect: stored.Revision, Revision: NewRef(), Quiet: true,
			Data: bytes.Repeat([]byte{'0'}, size+probeSlackBytes),
		}
		if err := db.Store.Commit(ctx, probe); errors.Is(err, store.ErrConflict) {
			return err
		} else if err != nil {
			db.tasks.Warn("write to the store", err)
			return ErrUnwritable
		}
		db.health.setFailed(0)
		return db.Store.Delete(ctx, probeKey, probe.Revision)
	})
}
