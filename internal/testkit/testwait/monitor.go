// Package testwait is what the fake platforms share: a lock that a test can wait on, the log of
// requests, injected failures, and waiting for the bot's messages.
//
// Whatever waits fails the test in the end, so call it from the test's goroutine.
package testwait

import (
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait, and is only ever used up by a test that fails.
const Patience = 30 * time.Second

// Monitor guards a fake's state.
type Monitor struct {
	sync.Mutex
	t          testing.TB
	platform   string
	transcript func() string
	changed    chan struct{}
}

// Changed is closed at the next UnlockChanged. The lock must be held.
func (m *Monitor) Changed() <-chan struct{} { return m.changed }

// UnlockChanged unlocks, and wakes whoever waits.
func (m *Monitor) UnlockChanged() {
	close(m.changed)
	m.changed = make(chan struct{})
	m.Unlock()
}

// Wait calls done, with the lock held, after every change until it is true.
func (m *Monitor) Wait(what string, done func() bool) {
	m.t.Helper()
	m.LockWhen(what, done)
	m.Unlock()
}

// LockWhen is Wait, but keeps the lock.
func (m *Monitor) LockWhen(what string, done func() bool) {
	m.t.Helper()
	deadline := time.After(Patience)
	for m.Lock(); !done(); m.Lock() {
		changed := m.changed
		m.Unlock()
		select {
		case <-changed:
		case <-deadline:
			m.t.Fatalf("%s waited in vain for %s. The bot did this:\n%s", m.platform, what, m.transcript())
		}
	}
}
