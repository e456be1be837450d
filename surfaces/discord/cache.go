package discord

import (
	"sync"
	"time"
)

// maxCached bounds a cache, since strangers can open any number of direct chats.
const maxCached = 10_000

// forever is the expiry of what cannot change.
var forever = time.Unix(1<<40, 0)

// cache is a bounded map whose entries expire. What it lacks is the zero value.
type cache[V any] struct {
	mu      sync.Mutex
	entries map[string]cached[V]
}

type cached[V any] struct {
	value V
	until time.Time
}

func (c *cache[V]) put(key string, value V, until time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]cached[V]{}
	}
	for other := range c.entries {
		if len(c.entries) < maxCached {
			break
		}
		delete(c.entries, other)
	}
	c.entries[key] = cached[V]{value, until}
}

func (c *cache[V]) get(key string, now time.Time) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key].at(now)
}

// take is get for one caller only.
func (c *cache[V]) take(key string, now time.Time) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.entries, key)
	return c.entries[key].at(now)
}

func (e cached[V]) at(now time.Time) (value V) {
	if now.Before(e.until) {
		value = e.value
	}
	return value
}
