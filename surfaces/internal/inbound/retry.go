package inbound

import (
	"context"
	"errors"
	"log/slog"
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
	Hearing  *Hearing
	Log      *slog.Logger
	Sleep    Sleeper
	Now      func() time.Time
}

// Serve receives over one connection. It calls working once it does, and returns why it no longer does.
type Serve func(ctx context.Context, working func(about ...any)) error

// Keep calls serve again and again until ctx ends. Each new kind of trouble is logged once.
func (c Connection) Keep(ctx context.Context, serve Serve) {
	waits := NewWaits(c.Sleep, MaxWait)
	trouble := "not connected yet"
	for ctx.Err() == nil {
		var since time.Time
		slept, err := c.Hearing.whileAwake(ctx, func(awake context.Context) error {
			return serve(awake, func(about ...any) {
				if trouble != "" {
					c.Log.Info("Connected to "+c.Platform, about...)
				}
				since, trouble = c.Now(), ""
			})
		})
		if slept || ctx.Err() != nil {
			continue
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
}
