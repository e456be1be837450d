package records

import (
	"bytes"
	"container/list"
	"sync"
	"sync/atomic"
	"time"

	"nod/session"
	"nod/store"
)

const (
	maxCacheBytes = 256 << 20
	cacheFor      = 10 * time.Minute
	// maxCallEntryBytes bounds what is kept of a session's entries, its evidence aside.
	maxCallEntryBytes = 1 << 20
	// A copy that was found stale is not committed from until this many loads in a row have found it current.
	distrustLoads = 3
)

// cached is what a key held when this process last loaded or committed it. Another may have changed
// it since, so only a commit or a load can vouch for it. It belongs to whoever has the key's turn.
type cached struct {
	key                string
	revision, life     string
	data               []byte
	distrust           int
	entries            map[string][]byte // Nil for one that is known not to exist.
	callEntries        []string          // Those that are not evidence.
	entryBytes, ofCall int

	record   *session.Session // data, decoded. It is nil while a transition has it.
	evidence session.Decoded
	glimpse  atomic.Pointer[session.Glimpse] // Anyone may use this and the next.
	listedAt atomic.Int64                    // When it was last noted as recent, in Unix seconds.

	// These belong to the cache.
	place  *list.Element
	size   int
	usedAt time.Time
}

// likelyCurrent reports whether a commit from the copy is worth trying.
func (c *cached) likelyCurrent() bool {
	return c.revision != "" && c.distrust == 0
}

// refresh takes in a load, and reports whether the record is as it was.
func (c *cached) refresh(stored store.Record) (current bool) {
	if stored.Revision == c.revision && stored.Life == c.life && bytes.Equal(stored.Data, c.data) {
		c.distrust = max(0, c.distrust-1)
		return true
	}
	if c.revision != "" {
		c.distrust = distrustLoads
	}
	c.forget()
	c.revision, c.life, c.data = stored.Revision, stored.Life, stored.Data
	return false
}

func (c *cached) forget() {
	c.revision, c.data, c.record = "", nil, nil
	c.entries, c.callEntries, c.entryBytes, c.ofCall = nil, nil, 0, 0
}

func (c *cached) setEntry(name string, data []byte) {
	old, known := c.entries[name]
	grown := len(data) - len(old)
	if !known {
		grown += 2 * len(name)
	}
	if c.entries == nil {
		c.entries = map[string][]byte{}
	}
	c.entries[name] = data
	c.entryBytes += grown
	if session.IsEvidence(name) {
		return
	}
	if c.ofCall += grown; !known {
		c.callEntries = append(c.callEntries, name)
	}
}

func (c *cached) dropCallEntries() {
	for _, name := range c.callEntries {
		delete(c.entries, name)
	}
	c.callEntries, c.entryBytes, c.ofCall = c.callEntries[:0], c.entryBytes-c.ofCall, 0
}

// bytes is about what the copy takes in memory.
func (c *cached) bytes() int {
	const fixed = 1 << 10
	return fixed + 3*len(c.data) + c.entryBytes + c.evidence.Bytes()
}

// cache holds the copies that were used last.
type cache struct {
	mu     sync.Mutex
	copies map[string]*cached
	byUse  list.List // Latest first.
	size   int
}

// get returns a key's copy, which may be empty.
func (c *cache) get(key string) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.copies[key]; found != nil {
		return found
	}
	return &cached{key: key}
}

func (c *cache) put(used *cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.copies == nil {
		c.copies = map[string]*cached{}
	}
	if used.place == nil {
		c.copies[used.key], used.place = used, c.byUse.PushFront(used)
	}
	c.byUse.MoveToFront(used.place)
	c.size += used.bytes() - used.size
	used.size, used.usedAt = used.bytes(), time.Now()
	if used.revision == "" {
		c.remove(used)
	}
	for c.byUse.Len() > 0 {
		oldest := c.byUse.Back().Value.(*cached)
		if c.size <= maxCacheBytes && used.usedAt.Sub(oldest.usedAt) < cacheFor {
			return
		}
		c.remove(oldest)
	}
}

func (c *cache) remove(old *cached) {
	c.byUse.Remove(old.place)
	delete(c.copies, old.key)
	c.size -= old.size
	old.place, old.size = nil, 0
}
