package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// maxTickets bounds what a client that keeps cancelling can leave behind. The gate holds fewer live calls.
const maxTickets = 1024

var errTakenOver = errors.New("the same call was made again, and that one now waits for the owner")

// ticket is one request's hold on a call or question at the gate.
type ticket struct {
	key       string // Equal for the same call.
	id, claim string
	withdraw  withdrawal
	joined    bool        // An earlier request posted it.
	waited    atomic.Bool // This request has been told to wait.

	polling context.Context // Ends once its request no longer waits for it.
	leave   context.CancelCauseFunc
}

// noting notes that the ticket waits whenever tell is called.
func (t *ticket) noting(tell func(string)) func(string) {
	return func(message string) {
		t.waited.Store(true)
		tell(message)
	}
}

// tickets are those that are in use, and those that were left with no outcome.
type tickets struct {
	mu  sync.Mutex
	all []*ticket
}

// take joins the same call's card if there is one, even while its request still waits: some clients
// time out without a word, and a card for each of their tries would run the call as often.
func (ts *tickets) take(ctx context.Context, key string, withdraw withdrawal) *ticket {
	t := &ticket{key: key, id: "mcp-" + rand.Text(), claim: rand.Text(), withdraw: withdraw}
	t.polling, t.leave = context.WithCancelCause(ctx)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	i := slices.IndexFunc(ts.all, func(old *ticket) bool {
		return old.key == key && (old.polling.Err() != nil || old.waited.Load())
	})
	if i >= 0 {
		old := ts.all[i]
		old.leave(errTakenOver)
		t.id, t.claim, t.joined = old.id, old.claim, true
		ts.all = slices.Delete(ts.all, i, i+1)
	}
	ts.all = append(ts.all[max(0, len(ts.all)-maxTickets):], t)
	return t
}

// redeem lets a request act on its ticket's outcome, unless it has ended or was taken over. Of all
// the requests that share a claim, only one gets past it.
func (ts *tickets) redeem(t *ticket) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if err := context.Cause(t.polling); err != nil {
		return err
	}
	ts.all = slices.DeleteFunc(ts.all, func(other *ticket) bool { return other == t })
	return nil
}

func (ts *tickets) drain() []*ticket {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	all := ts.all
	ts.all = nil
	return all
}
