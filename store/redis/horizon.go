package redis

import (
	"math"
	"sync"
	"time"
)

// lookAnywayAfter is how late a key can be handed out when the word of its wake time is lost.
const lookAnywayAfter = 30 * time.Second

// horizon knows how long each shard has nothing due, so that an idle store sends next to nothing.
// A commit that sets a shard's earliest wake time says so on the channel. So this holds only while
// the store listens there.
type horizon struct {
	mu         sync.Mutex
	listeners  int
	quietUntil [shardCount]int64 // In Unix milliseconds.
	lookedAt   [shardCount]time.Time
}

// listening counts a subscription in or out. Either way, word may have been missed.
func (h *horizon) listening(delta int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners += delta
	h.quietUntil = [shardCount]int64{}
}

// toLookAt numbers the shards that may have a key due. The caller must tell expect of each one's earliest key.
func (h *horizon) toLookAt(now time.Time) (shards []int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range shardCount {
		if h.listeners == 0 || h.quietUntil[i] <= now.UnixMilli() || time.Since(h.lookedAt[i]) >= lookAnywayAfter {
			shards = append(shards, i)
			h.quietUntil[i], h.lookedAt[i] = math.MaxInt64, time.Now()
		}
	}
	return shards
}

// expect notes that a shard may have a key due at this time. Zero is for any time.
func (h *horizon) expect(shard int, atMillis int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.quietUntil[shard] = min(h.quietUntil[shard], atMillis)
}
