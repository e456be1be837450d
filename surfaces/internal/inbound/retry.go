package inbound

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"nod/internal/work"
	"nod/surfaces"
)

// The waits between tries double from FirstWait to MaxWait.
const (
	FirstWait = work.FirstRetry
	MaxWait   = work.LongestRetry
)

// Sleeper waits, as Sleep does.
type Sleeper func(context.Context, time.Duration)

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) { work.Sleep(ctx, d) }

// Waits is nod's retry policy on a clock that tests can set.
type Waits struct {
	policy *backoff.ExponentialBackOff
	sleep  Sleeper
}

// NewWaits returns waits that grow up to longest.
func NewWaits(sleep Sleeper, longest time.Duration) *Waits {
	return &Waits{policy: work.NewBackOff(longest), sleep: sleep}
}

// After waits before the try that follows err, and longer if that is a rate limit which says so.
func (w *Waits) After(ctx context.Context, err error) {
	limit, _ := errors.AsType[surfaces.RateLimitError](err)
	w.sleep(ctx, max(w.policy.NextBackOff(), limit.RetryAfter))
}

// Reset makes the next wait the shortest.
func (w *Waits) Reset() { w.policy.Reset() }

// Try calls attempt up to MaxTries times, while its failure may pass within MaxWait.
func Try(ctx context.Context, sleep Sleeper, attempt func() error) error {
	waits := NewWaits(sleep, MaxWait)
	for tries := 1; ; tries++ {
		err := attempt()
		limit, _ := errors.AsType[surfaces.RateLimitError](err)
		hopeless := errors.Is(err, surfaces.ErrPermanent) || limit.RetryAfter > MaxWait
		if err == nil || hopeless || tries == MaxTries || ctx.Err() != nil {
			return err
		}
		if waits.After(ctx, err); ctx.Err() != nil {
			return err
		}
	}
}

// SteadyAfter is how long a connection must last for its end to be routine: platforms replace
// healthy ones every few hours.
const SteadyAfter = time.Minute

// ErrClosed is the end of a connection for no reason that the platform gave.
var ErrClosed = errors.New("the connection was closed")

// Connection is how a surface receives from its platform. All fields are required.
type Connection struct {
	Platform string
	Log      *slog.Logger
	Sleep    Sleeper
	Now      func() time.Time
}

// Keep calls serve again and again until ctx ends. serve calls working once it receives, and
// returns why it no longer does. Each new kind of trouble is logged once. Only an error from
// Misconfigured ends it sooner.
func (c Connection) Keep(ctx context.Context, serve func(working func(about ...any)) error) error {
	waits := NewWaits(c.Sleep, MaxWait)
	trouble := "not connected yet"
	for ctx.Err() == nil {
		var since time.Time
		err := serve(func(about ...any) {
			if trouble != "" {
				c.Log.Info("Connected to "+c.Platform, about...)
			}
			since, trouble = c.Now(), ""
		})
		if ctx.Err() != nil {
			break
		}
		if mistake, ok := errors.AsType[*backoff.PermanentError](err); ok {
			return mistake.Err
		}
		if !since.IsZero() && c.Now().Sub(since) >= SteadyAfter {
			waits.Reset()
			if errors.Is(err, ErrClosed) {
				continue
			}
		}
		if err.Error() != trouble {
			trouble = err.Error()
			c.Log.Warn("Cannot receive from "+c.Platform+"; trying again", "error", err)
		}
		waits.After(ctx, err)
	}
	return nil
}

// Misconfigured marks the rejection of a token that the platform has not accepted once since nod
// started. That is a mistake in the settings, which whoever starts nod should see at once.
func Misconfigured(err error) error { return backoff.Permanent(err) }

// Hearing is the half of surfaces.History that every platform shares.
type Hearing struct {
	since atomic.Pointer[time.Time]
}

// HeardSince returns what was last given to Hear.
func (h *Hearing) HeardSince() time.Time {
	if since := h.since.Load(); since != nil {
		return *since
	}
	return time.Time{}
}

// Hear says that all that is written from since on is received. Zero says that nothing is.
func (h *Hearing) Hear(since time.Time) { h.since.Store(&since) }
