package mcp

import (
	"crypto/sha256"
	"errors"
	"slices"
	"sync"
	"time"
)

// repeatTTL is how long a client has to get the input that a tool asked for.
const repeatTTL = 15 * time.Minute

// repeats lets one approval span several requests. In MCP 2026 a tool that needs more input says
// so in its result, and the client repeats the call with that input and the result's state.
type repeats struct {
	mu       sync.Mutex
	expected []repeat
}

type repeat struct {
	hash          [sha256.Size]byte
	state, gateID string
	until         time.Time
}

func (r *repeats) expect(c *toolCall, state string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.expected = slices.DeleteFunc(r.expected, func(old repeat) bool { return time.Now().After(old.until) })
	r.expected = append(r.expected, repeat{c.hash, state, c.gateID, time.Now().Add(repeatTTL)})
}

// take returns the gate's id of the call that c continues, once. Any other repeat is refused, since
// no card could show what its state makes the server do.
func (r *repeats) take(c *toolCall) (gateID string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, e := range r.expected {
		if e.hash == c.hash && e.state == c.state && time.Now().Before(e.until) {
			r.expected = slices.Delete(r.expected, i, i+1)
			return e.gateID, nil
		}
	}
	return "", errors.New("it continues no call that waits for input: make the call again from its start")
}
