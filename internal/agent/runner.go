package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/internal/gate"
	"nod/internal/work"
)

const (
	leaseTTL    = 8 * time.Second
	renewEvery  = 2 * time.Second
	retryEvery  = time.Second
	typingEvery = 4 * time.Second // Telegram shows the sign for five.
)

var (
	host = gate.Caller{Host: true}

	errNotMine = errors.New("the lease was given up, or the turn was stopped or taken over")
)

// runner works on one record for as long as it holds the lease. All its state is in the record.
type runner struct {
	*Agent
	key, session, lease string

	editing  sync.Mutex // Keeps this runner's commits from conflicting with each other.
	speaking sync.Mutex
	busy     atomic.Int32  // How many requests to the model and tool calls are under way.
	began    chan struct{} // Says that one has begun.
}

func (r *runner) run(ctx context.Context) {
	group, working := errgroup.WithContext(ctx)
	group.Go(func() error { return work.Safely(working, r.cfg.Log, r.work) })
	group.Go(func() error { return r.renew(working) })
	group.Go(func() error { r.showTyping(working); return nil })
	err := group.Wait()
	switch {
	case r.life.Err() != nil:
		r.handOver(ctx)
	case ctx.Err() == nil && !errors.Is(err, errNotMine):
		r.cfg.Log.Warn("the agent's turn was interrupted; it goes on when its lease lapses", "error", err)
	}
}

// handOver lets the next process take the turn at once. If that fails, the lease lapses.
func (r *runner) handOver(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryEvery)
	defer cancel()
	_, _ = r.edit(ctx, func(rec *record) { rec.WakeAt = after(0) })
}

// work ends with errNotMine when all is done.
func (r *runner) work(ctx context.Context) error {
	for {
		if err := r.converse(ctx, ""); err != nil {
			return err
		}
		// A message may have come since the turn ended.
		_, err := r.edit(ctx, func(rec *record) {
			if rec.Turn == nil && len(rec.Outbox) == 0 {
				rec.release()
			}
		})
		if err != nil {
			return err
		}
	}
}

// converse takes the root's thread, or a task's, to its end.
func (r *runner) converse(ctx context.Context, task string) error {
	for {
		rec, err := r.speak(ctx)
		if err != nil {
			return err
		}
		switch t := rec.thread(task); {
		case t == nil:
			return nil
		case len(t.Batch) > 0:
			err = r.runBatch(ctx, task, t.Batch)
		default:
			err = r.think(ctx, task, t)
		}
		if err != nil {
			return err
		}
	}
}

// renew keeps the lease, and is how a runner that waits learns that it has lost it.
func (r *runner) renew(ctx context.Context) error {
	for work.Sleep(ctx, renewEvery) {
		if _, err := r.edit(ctx, func(*record) {}); err != nil {
			return err
		}
	}
	return nil
}

// edit commits a change and renews the lease, or else returns errNotMine.
func (r *runner) edit(ctx context.Context, apply func(*record)) (rec *record, err error) {
	r.editing.Lock()
	defer r.editing.Unlock()
	id := rand.Text()[:12]
	err = r.persist(ctx, func() (err error) {
		rec, err = r.change(ctx, r.key, id, func(rec *record) {
			if rec.Lease == r.lease {
				rec.WakeAt = after(leaseTTL)
				apply(rec)
			}
		})
		return err
	})
	return r.mine(rec, err)
}

// look loads the record, or else returns errNotMine.
func (r *runner) look(ctx context.Context) (rec *record, err error) {
	err = r.persist(ctx, func() (err error) {
		rec, _, err = r.load(ctx, r.key)
		return err
	})
	return r.mine(rec, err)
}

func (r *runner) mine(rec *record, err error) (*record, error) {
	if err == nil && rec.Lease != r.lease {
		err = errNotMine
	}
	return rec, err
}

// persist tries again for as long as the store is what fails. The gate logs such an outage.
func (r *runner) persist(ctx context.Context, attempt func() error) error {
	for ctx.Err() == nil {
		if err := attempt(); err == nil || isRefusal(err) || errors.Is(err, errUnreadable) {
			return err
		}
		work.Sleep(ctx, retryEvery)
	}
	return ctx.Err()
}

// isRefusal reports whether the gate found fault with a request, in words fit for the model.
func isRefusal(err error) bool {
	return errors.Is(err, gate.ErrBadRequest) || errors.Is(err, gate.ErrConflict) ||
		errors.Is(err, gate.ErrForbidden) || errors.Is(err, gate.ErrNotFound)
}

// evidence gives Auto something that the agent said or read.
func (r *runner) evidence(ctx context.Context, e gate.Event) error {
	err := r.persist(ctx, func() error { return r.gate.Record(ctx, host, r.session, e) })
	if isRefusal(err) {
		r.cfg.Log.Warn("could not record what the agent said or read", "error", err)
		return nil
	}
	return err
}

// working shows the typing sign until done is called.
func (r *runner) working() (done func()) {
	r.busy.Add(1)
	select {
	case r.began <- struct{}{}:
	default:
	}
	return func() { r.busy.Add(-1) }
}

func (r *runner) showTyping(ctx context.Context) {
	for {
		select {
		case <-r.began:
		case <-ctx.Done():
			return
		}
		for again := true; again && r.busy.Load() > 0; again = work.Sleep(ctx, typingEvery) {
			_ = r.gate.Typing(ctx, r.session) // The sign is a courtesy.
		}
	}
}
