package inbound

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"nod/internal/work"
)

// A process whose clock jumps by more than longestStall has slept, as on a closed laptop. Its
// connection is then probably dead, which a socket takes up to minutes to show.
const (
	longestStall = 5 * time.Second
	stallPoll    = time.Second
)

// Hearing is the half of surfaces.History that every platform shares.
type Hearing struct {
	since   atomic.Pointer[time.Time]
	awakeAt atomic.Int64 // In Unix nanoseconds: unlike the monotonic clock, those go on during sleep.
	overdue atomic.Int64 // Counts the messages that came late or were refused, and still wait for the inbox.
}

// HeardSince returns what was last given to Hear, or zero while the surface is behind.
func (h *Hearing) HeardSince() time.Time {
	since := h.connectedSince()
	if h.overdue.Load() > 0 {
		return time.Time{}
	}
	return since
}

func (h *Hearing) connectedSince() time.Time {
	if h.slept() {
		return time.Time{}
	}
	if since := h.since.Load(); since != nil {
		return *since
	}
	return time.Time{}
}

// Hear says that all that is written from since on is received. Zero says that nothing is.
func (h *Hearing) Hear(since time.Time) { h.since.Store(&since) }

func (h *Hearing) slept() bool {
	return time.Since(time.Unix(0, h.awakeAt.Load())) > longestStall
}

// whileAwake runs listen with a context that ends if the process sleeps. Afterwards nothing is heard.
func (h *Hearing) whileAwake(ctx context.Context, listen func(context.Context) error) (slept bool, err error) {
	awake, end := context.WithCancel(ctx)
	h.awakeAt.Store(time.Now().UnixNano())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer end()
		for work.Sleep(awake, stallPoll) && !h.slept() {
			h.awakeAt.Store(time.Now().UnixNano())
		}
	})
	err = listen(awake)
	h.Hear(time.Time{})
	end()
	watcher.Wait()
	return h.slept(), err
}
