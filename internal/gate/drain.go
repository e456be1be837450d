package gate

import (
	"context"
	"time"
)

const (
	// drainJudging is how long verdicts are waited for. The calls still being judged then get cards.
	drainJudging = 5 * time.Second
	// drainLimit leaves the API time to close within the ten seconds that container runtimes allow.
	drainLimit = 7500 * time.Millisecond
	drainPoll  = 10 * time.Millisecond
)

// Drain prepares for Run's end. Ready fails, new calls and questions get ErrStopping, and leases
// and deadlines are left to other replicas. It returns when no judging or sending is under way,
// or after a few seconds; whatever is left has a deadline in the store.
func (g *Gate) Drain(ctx context.Context) {
	g.stopServing()
	defer time.AfterFunc(drainJudging, g.stopJudging).Stop()
	ctx, cancel := context.WithTimeout(ctx, drainLimit)
	defer cancel()
	for g.busy.Load() > 0 {
		if !sleep(ctx, drainPoll) {
			g.cfg.Log.Warn("stopping with cards unsent; another replica, or the next start, sends them")
			return
		}
	}
}

func (g *Gate) draining() bool {
	return g.serving.Err() != nil
}

// both returns a context that ends with either of two.
func both(a, b context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(a)
	release := context.AfterFunc(b, cancel)
	return ctx, func() { release(); cancel() }
}

// outlasting returns a context that ends a while after ctx does.
func outlasting(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() { sleep(later, by); cancel() })
	return later, func() { release(); cancel() }
}
