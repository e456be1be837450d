package records

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"nod/session"
)

const (
	sweepEvery = 500 * time.Millisecond
	sweepBatch = 100
	// A due key that commits nothing, or fails, comes back after this long.
	sweepHold = 5 * time.Second
)

// Sweep wakes the keys whose deadline has come, and the sessions that are watched, until ctx ends.
func (db *DB) Sweep(ctx context.Context, wake func(ctx context.Context, key string)) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		db.UpSince()                           // Each look at the clock shows that the process runs.
		hold := sweepHold - rand.N(sweepEvery) // Or it would always come back to the same replica.
		due, err := db.Store.Due(ctx, time.Now(), hold, sweepBatch)
		if err != nil && !failing {
			db.tasks.Warn("reach the store; calls get an error until it is back", err)
		} else if err == nil && failing {
			db.tasks.Log.Info("the store is back")
		}
		if failing = err != nil; failing {
			db.noteUnreachable(ctx)
		} else {
			for _, key := range slices.Concat(due, db.watchedKeys()) {
				if ctx.Err() == nil {
					wake(ctx, key)
				}
			}
		}
		if len(due) == sweepBatch {
			continue
		}
		select {
		case <-ticker.C:
		case <-db.sweepNow:
		case <-ctx.Done():
		}
	}
}

// WakeWatched has the sessions that wait for their owner swept ahead of time.
func (db *DB) WakeWatched() {
	if len(db.watchedKeys()) > 0 {
		nudge(db.sweepNow)
	}
}

func (db *DB) watch(s Session) {
	// No other replica can edit what this one's terminal shows.
	showsHere := func(p *session.Post) bool { return db.Replicated && p.Copies[db.Terminal] != nil }
	if s.Rechecking() || slices.ContainsFunc(s.Posts, showsHere) {
		db.watched.Store(s.Key, true)
	} else {
		db.watched.Delete(s.Key)
	}
}

func (db *DB) watchedKeys() (keys []string) {
	for key := range db.watched.Range {
		keys = append(keys, key.(string))
	}
	return keys
}
