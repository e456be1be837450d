package work

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// The waits of Retry double from the first of these to the second.
const (
	FirstRetry   = 250 * time.Millisecond
	LongestRetry = 30 * time.Second
)

// Forever sets no limit to the tries of Retry.
const Forever = 0

// NewBackOff returns the waits of Retry, up to longest.
func NewBackOff(longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: FirstRetry, Multiplier: 2, MaxInterval: longest}
}

// Retry is nod's one retry policy. It calls attempt until that succeeds, ctx ends or the tries are
// used up. An attempt ends it with backoff.Permanent, and sets the wait with a backoff.RetryAfterError.
func Retry(ctx context.Context, tries uint, attempt func() error) error {
	waits := NewBackOff(LongestRetry)
	operation := func() (struct{}, error) { return struct{}{}, attempt() }
	_, err := backoff.Retry(ctx, operation,
		backoff.WithBackOff(waits), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(0))
	return err
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// UntilEither returns a context that ends with either of two.
func UntilEither(a, b context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(a)
	release := context.AfterFunc(b, cancel)
	return ctx, func() {
		release()
		cancel()
	}
}

// Outlasting returns a context that ends a while after ctx does.
func Outlasting(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() {
		Sleep(later, by)
		cancel()
	})
	return later, func() {
		release()
		cancel()
	}
}
