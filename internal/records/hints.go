package records

import (
	"context"
	"slices"
	"sync"
	"time"

	"nod/session"
)

// Watch passes the commits of other processes on to those who wait, until ctx ends.
func (db *DB) Watch(ctx context.Context) error {
	return db.Store.Watch(ctx, db.hints.notify)
}

// Next says when to poll a session again.
type Next struct {
	After time.Duration // Without a hint. Zero ends the wait.
	// Call, if set, is all that matters. Then a look at the session by anyone in this process
	// stands for a poll, unless it finds that the call has moved or Own has passed.
	Call session.Wait
	Own  time.Duration // Zero for never.
	// Claim, if set, ends a transition of this process that moves Call, and commits with it.
	// Like a brief Apply, it may run on a session that is never committed.
	Claim func(Session)
}

// Await is Follow for one who waits for any news of a key.
func (db *DB) Await(ctx context.Context, key string, wait time.Duration, poll func() (time.Duration, error)) error {
	return db.Follow(ctx, key, wait, func() (Next, error) {
		after, err := poll()
		return Next{After: after}, err
	})
}

// Follow calls poll as that asks, until it ends the wait or fails. When wait is over or ctx ends,
// the last poll stands.
func (db *DB) Follow(ctx context.Context, key string, wait time.Duration, poll func() (Next, error)) error {
	if wait <= 0 {
		_, err := poll()
		return err
	}
	// Subscribe before loading: a verdict landing between the two would otherwise wait for the next poll.
	w := db.hints.subscribe(key)
	defer w.leave()
	giveUp := time.Now().Add(wait)
	next, err := poll()
	for err == nil && next.After > 0 && w.sleep(ctx, next, giveUp) {
		if next, err = poll(); ctx.Err() != nil {
			return nil
		}
	}
	return err
}

// hints wakes those who wait for a key to change. A hint may be lost, so they also poll.
type hints struct {
	mu    sync.Mutex
	rooms map[string]*room
}

// room is those who wait for one key.
type room struct {
	waiters  map[*waiter]bool
	latest   *session.Glimpse // What the store last vouched for.
	lookedAt time.Time
	echoes   int // The hints still to come of this process's own commits.
}

type waiter struct {
	hints   *hints
	key     string
	room    *room
	changed chan struct{}
	call    session.Wait // Zero for any news.
	claim   func(Session)
	claimed bool // A transition has taken claim.
}

func (h *hints) subscribe(key string) *waiter {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.rooms == nil {
		h.rooms = map[string]*room{}
	}
	if h.rooms[key] == nil {
		h.rooms[key] = &room{waiters: map[*waiter]bool{}}
	}
	w := &waiter{hints: h, key: key, room: h.rooms[key], changed: make(chan struct{}, 1)}
	w.room.waiters[w] = true
	return w
}

func (w *waiter) leave() {
	w.hints.mu.Lock()
	defer w.hints.mu.Unlock()
	if delete(w.room.waiters, w); len(w.room.waiters) == 0 {
		delete(w.hints.rooms, w.key)
	} else if len(w.changed) > 0 { // It may have been asked to look for all.
		w.room.sendLookout()
	}
}

// sleep reports whether it is time to poll, rather than to give up.
func (w *waiter) sleep(ctx context.Context, next Next, giveUp time.Time) bool {
	w.waitFor(next)
	polledAt := time.Now()
	for rest := next.After; rest > 0; rest = w.restLeft(next, polledAt) {
		select {
		case <-w.changed:
			return ctx.Err() == nil // Nobody would hear of a claim made later.
		case <-time.After(min(rest, time.Until(giveUp))):
		case <-ctx.Done():
		}
		if ctx.Err() != nil || !time.Now().Before(giveUp) {
			return w.endClaim() && ctx.Err() == nil
		}
	}
	return true
}

// endClaim lets no further transition claim for the waiter. It reports whether one may have, which a poll will tell.
func (w *waiter) endClaim() (claimed bool) {
	w.hints.mu.Lock()
	defer w.hints.mu.Unlock()
	claimed = w.claimed
	w.claim, w.claimed = nil, false
	return claimed
}

func (w *waiter) waitFor(next Next) {
	w.hints.mu.Lock()
	defer w.hints.mu.Unlock()
	w.call, w.claim = next.Call, next.Claim
	if w.hasMoved() {
		nudge(w.changed)
	}
}

func (w *waiter) followsCall() bool { return w.call != session.Wait{} }

func (w *waiter) hasMoved() bool {
	return w.followsCall() && w.room.latest != nil && !w.room.latest.Waits[w.call]
}

// restLeft is how much longer others' looks have spared this waiter a poll.
func (w *waiter) restLeft(next Next, polledAt time.Time) time.Duration {
	w.hints.mu.Lock()
	defer w.hints.mu.Unlock()
	rest := next.After - time.Since(w.room.lookedAt)
	if next.Own > 0 {
		rest = min(rest, next.Own-time.Since(polledAt))
	}
	if rest > 0 && w.followsCall() {
		return rest
	}
	w.room.lookedAt = time.Now()
	return 0
}

// sendLookout wakes one of those who follow a call. What its poll finds wakes any other whose call has moved.
func (r *room) sendLookout() {
	for w := range r.waiters {
		if w.followsCall() {
			nudge(w.changed)
			return
		}
	}
}

func (r *room) wakeOthers() {
	for w := range r.waiters {
		if !w.followsCall() {
			nudge(w.changed)
		}
	}
}

func (h *hints) inRoom(key string, do func(*room)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r := h.rooms[key]; r != nil {
		do(r)
	}
}

// notify takes a hint from the store. If it mistakes another's for an echo, the echo follows in its place.
func (h *hints) notify(key string) {
	h.inRoom(key, func(r *room) {
		if r.echoes > 0 {
			r.echoes--
			return
		}
		r.wakeOthers()
		r.sendLookout()
	})
}

func (h *hints) expectEcho(key string)   { h.inRoom(key, func(r *room) { r.echoes++ }) }
func (h *hints) forgetEchoes(key string) { h.inRoom(key, func(r *room) { r.echoes = 0 }) }

// claimsOf returns the Claim of each waiter whose call has moved in a transition.
func (h *hints) claimsOf(s Session) (claims []func(Session)) {
	moved := s.Moved()
	if len(moved) == 0 {
		return nil
	}
	h.inRoom(s.Key, func(r *room) {
		for w := range r.waiters {
			if w.claim != nil && slices.Contains(moved, w.call) {
				claims, w.claimed = append(claims, w.claim), true
			}
		}
	})
	return claims
}

// settle tells of a session as the store has it now.
func (h *hints) settle(key string, now *session.Glimpse, isNews bool) {
	h.inRoom(key, func(r *room) {
		r.latest, r.lookedAt = now, time.Now()
		for w := range r.waiters {
			if w.hasMoved() {
				nudge(w.changed)
			}
		}
		if isNews {
			r.wakeOthers()
		}
	})
}

func nudge(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
