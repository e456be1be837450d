package gate

import (
	"context"
	"time"

	"nod/surfaces"
)

const (
	leaseTTL   = 6 * time.Second
	leaseRenew = 2 * time.Second
	// leasePoll is how often a replica looks at another's lease. A hint tells it sooner.
	leasePoll = 500 * time.Millisecond
)

// lease gives a job, such as a surface, to one replica. It only saves duplicate work: a message
// or click that reaches two replicas is still handled once.
type lease struct {
	Holder string    `json:"holder,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// runLeased runs a surface whenever this process has its lease, until ctx ends or it fails.
func (g *Gate) runLeased(ctx context.Context, name string, surface surfaces.Surface) error {
	return g.whileLeased(ctx, leasePrefix+name, func(held context.Context) error {
		g.cfg.Log.Info("this replica now receives from " + name)
		g.cfg.Meter.Receiving(name, true)
		defer g.cfg.Meter.Receiving(name, false)
		err := surface.Run(held, inbox{g})
		if held.Err() != nil && ctx.Err() == nil {
			g.cfg.Log.Warn("this replica could not renew its lease, and has stopped receiving from " + name)
		}
		return err
	})
}

// whileLeased starts work each time that this process gets a lease, with a context that ends when
// it loses it. It returns when ctx ends, or work ends by itself.
func (g *Gate) whileLeased(ctx context.Context, key string, work func(held context.Context) error) error {
	defer g.releaseLease(ctx, key)
	for {
		until, ok := g.awaitLease(ctx, key)
		if !ok {
			return nil
		}
		held, lose := context.WithCancel(ctx)
		kept := make(chan struct{})
		go func() { defer close(kept); g.keepLease(held, key, until, lose) }()
		err := work(held)
		lost := held.Err() != nil
		lose()
		<-kept
		if !lost || ctx.Err() != nil {
			return err
		}
	}
}

// awaitLease returns when this process has the lease, and when that ends by its own clock.
func (g *Gate) awaitLease(ctx context.Context, key string) (until time.Time, ok bool) {
	var seen lease
	var seenAt time.Time
	// A lease that nobody renews is over, even if its holder's clock was far ahead.
	free := func(l lease) bool {
		if l.Holder != seen.Holder || !l.Until.Equal(seen.Until) {
			seen, seenAt = l, time.Now()
		}
		return !time.Now().Before(l.Until) || time.Since(seenAt) >= leaseTTL
	}
	changed, unsubscribe := g.hints.subscribe(key)
	defer unsubscribe()
	for ctx.Err() == nil {
		// The sweep reports a store that is down.
		if until, mine, err := g.takeLease(ctx, key, free); err == nil && mine {
			return until, true
		}
		select {
		case <-changed:
		case <-time.After(leasePoll):
		case <-ctx.Done():
		}
	}
	return time.Time{}, false
}

// keepLease renews the lease until ctx ends. It calls lose when the lease runs out or is another's.
func (g *Gate) keepLease(ctx context.Context, key string, until time.Time, lose func()) {
	expiry := time.AfterFunc(time.Until(until), lose)
	defer expiry.Stop()
	for wait := leaseRenew; sleep(ctx, wait); {
		until, mine, err := g.takeLease(ctx, key, func(lease) bool { return false })
		switch {
		case err != nil:
			wait = leasePoll
		case mine:
			expiry.Reset(time.Until(until))
			wait = leaseRenew
		default:
			lose()
		}
	}
}

func (g *Gate) takeLease(ctx context.Context, key string, free func(lease) bool) (until time.Time, mine bool, err error) {
	until = time.Now().Add(leaseTTL)
	l, err := change(ctx, g, key, func(l *lease) {
		if l.Holder == g.id || free(*l) {
			*l = lease{g.id, until.UTC()}
		}
	})
	return until, l.Holder == g.id, err
}

// releaseLease lets another replica take over at once. If that fails, the lease runs out.
func (g *Gate) releaseLease(ctx context.Context, key string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = change(ctx, g, key, func(l *lease) {
		if l.Holder == g.id {
			*l = lease{}
		}
	})
}
