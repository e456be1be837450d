package gate

import (
	"context"
	"time"
)

// judgeQueueFor is how long a new call may wait for its turn at the judge.
const judgeQueueFor = 2 * time.Second

var (
	errJudgeBusy = refusal{ErrBusy, "the judge has as many requests as limits.judge_requests allows" + sendAgain}
	errTooMany   = refusal{ErrBusy, "as many calls are waiting as limits.waiting_calls allows" + sendAgain}
	errTooLarge  = refusal{ErrBusy, "too many large calls are being read" + sendAgain}
	errStopping  = refusal{ErrStopping, "nod is stopping" + sendAgain}
)

const sendAgain = ": send the same request again"

// A waiter polls in case a hint was lost: every second, or less often when many wait.
const (
	slowPoll     = time.Second
	slowestPoll  = 10 * time.Second
	pollsASecond = 200
)

func (g *Gate) pollEvery() time.Duration {
	return min(max(slowPoll, time.Duration(len(g.waiters))*time.Second/pollsASecond), slowestPoll)
}

// Decoded, arguments can take thirty times their size, so large ones are read one at a time.
const (
	largeArgsBytes = 256 << 10
	largeQueueFor  = 10 * time.Second
)

// admitLarge returns when it is the turn of these arguments to be decoded.
func (g *Gate) admitLarge(ctx context.Context, args []byte) (done func(), err error) {
	if len(args) <= largeArgsBytes {
		return func() {}, nil
	}
	turn := &slot{of: g.large}
	if !turn.await(ctx, largeQueueFor) {
		return nil, errTooLarge
	}
	return turn.release, nil
}

// slots bounds how much of something goes on at once. Nil sets no bound.
type slots chan struct{}

func newSlots(n int) slots {
	if n <= 0 {
		return nil
	}
	return make(slots, n)
}

// slot is at most one of some slots. It belongs to one goroutine at a time.
type slot struct {
	of   slots
	held bool
}

// try reports whether the slot is held, taking it if one is free.
func (s *slot) try() bool {
	if !s.held {
		select {
		case s.of <- struct{}{}:
			s.held = true
		default:
			s.held = s.of == nil
		}
	}
	return s.held
}

// await is try with patience. Those that wait are served in order.
func (s *slot) await(ctx context.Context, patience time.Duration) bool {
	if !s.try() {
		select {
		case s.of <- struct{}{}:
			s.held = true
		case <-time.After(patience):
		case <-ctx.Done():
		}
	}
	return s.held
}

func (s *slot) release() {
	if s.held && s.of != nil {
		<-s.of
	}
	s.held = false
}

// admitWaiter takes a place for a request that is about to wait. Call it within the transition, so
// that nothing is stored for a request that is turned away.
func (g *Gate) admitWaiter(place *slot, wait time.Duration) error {
	switch {
	case wait == 0 || place.held:
		return nil
	case !place.try():
		return errTooMany
	}
	g.cfg.Meter.Waiting(1)
	return nil
}

func (g *Gate) dismissWaiter(place *slot) {
	if place.held {
		place.release()
		g.cfg.Meter.Waiting(-1)
	}
}
