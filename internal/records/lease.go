package records

import (
	"context"
	"time"

	"nod/internal/work"
)

// A lease lasts for the first of these, and its holder renews it after the second.
const (
	LeaseTTL   = 6 * time.Second
	LeaseRenew = 3 * time.Second
)

// leaseRetry is how soon a lease is tried again when the store fails.
const leaseRetry = 500 * time.Millisecond

// lease gives a job, such as a surface, to one replica. It only saves duplicate work: a message
// or click that reaches two replicas is still handled once.
type lease struct {
	Holder string    `json:"holder,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// WhileLeased starts job each time that this process gets its lease, with a context that ends when
// it loses it. It returns when ctx ends, or job ends by itself.
func (db *DB) WhileLeased(ctx context.Context, name string, job func(held context.Context) error) error {
	key := leasePrefix + name
	defer db.releaseLease(ctx, key)
	for {
		until, ok := db.awaitLease(ctx, key)
		if !ok {
			return nil
		}
		held, lose := context.WithCancel(ctx)
		kept := make(chan struct{})
		go func() {
			defer close(kept)
			db.keepLease(held, key, until, lose)
		}()
		err := job(held)
		lost := held.Err() != nil
		lose()
		<-kept
		if !lost || ctx.Err() != nil {
			return err
		}
	}
}

// awaitLease returns when this process has the lease, and when that ends by its own clock.
func (db *DB) awaitLease(ctx context.Context, key string) (until time.Time, ok bool) {
	var seen lease
	var seenAt time.Time
	// A lease that nobody renews is over, even if its holder's clock was far ahead.
	free := func(l lease) bool {
		if l.Holder != seen.Holder || !l.Until.Equal(seen.Until) {
			seen, seenAt = l, time.Now()
		}
		return !time.Now().Before(l.Until) || time.Since(seenAt) >= LeaseTTL
	}
	w := db.hints.subscribe(key)
	defer w.leave()
	for ctx.Err() == nil {
		// The sweep reports a store that is down.
		until, mine, err := db.takeLease(ctx, key, free)
		if err == nil && mine {
			return until, true
		}
		wait := leaseRetry
		if err == nil { // A hint tells of a lease that is given up.
			wait = max(min(time.Until(seen.Until), LeaseTTL-time.Since(seenAt)), leaseRetry)
		}
		select {
		case <-w.changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return time.Time{}, false
}

// keepLease renews the lease until ctx ends. It calls lose when the lease runs out or is another's.
func (db *DB) keepLease(ctx context.Context, key string, until time.Time, lose func()) {
	expiry := time.AfterFunc(time.Until(until), lose)
	defer expiry.Stop()
	for wait := LeaseRenew; work.Sleep(ctx, wait); {
		until, mine, err := db.takeLease(ctx, key, func(lease) bool { return false })
		switch {
		case err != nil:
			wait = leaseRetry
		case mine:
			expiry.Reset(time.Until(until))
			wait = LeaseRenew
		default:
			lose()
		}
	}
}

func (db *DB) takeLease(ctx context.Context, key string, free func(lease) bool) (time.Time, bool, error) {
	until := time.Now().Add(LeaseTTL)
	l, err := Change(ctx, db, key, func(l *lease) {
		if l.Holder == db.Process || free(*l) {
			*l = lease{db.Process, until.UTC()}
		}
	})
	return until, l.Holder == db.Process, err
}

// releaseLease lets another replica take over at once. If that fails, the lease runs out.
func (db *DB) releaseLease(ctx context.Context, key string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = Change(ctx, db, key, func(l *lease) {
		if l.Holder == db.Process {
			*l = lease{}
		}
	})
}
