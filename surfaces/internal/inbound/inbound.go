// Package inbound hands what people write and click to the inbox: in order within a chat,
// independently between chats, and again while the inbox fails. It also has what else the
// platforms share in receiving: reconnecting, and reading files.
package inbound

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"nod/surfaces"
)

// How many items may wait in one lane, and in all. An edit takes back consent, so it is the last
// thing to lose: it has twice the room.
const (
	MaxLaneItems = 256
	maxItems     = 16_384
)

// MaxTries is how often a click is offered to the inbox, or waits for the message before it.
const MaxTries = 3

const (
	maxInboxWait = 2 * time.Second
	inboxTimeout = 30 * time.Second
	// stopGrace is how long a stopping queue works on what it has taken.
	stopGrace = 2 * time.Second
)

// Options configure a queue. All are required.
type Options struct {
	Inbox   surfaces.Inbox
	Hearing *Hearing
	Log     *slog.Logger
	Sleep   Sleeper
}

// Queue has a lane for each chat that has something waiting.
type Queue struct {
	options Options
	running context.Context // Ends when the queue is to stop.
	work    context.Context // Ends stopGrace later.
	stop    context.CancelFunc
	abandon context.CancelFunc
	tasks   sync.WaitGroup

	mu      sync.Mutex
	lanes   map[string]*lane // Each has a goroutine for as long as it is here.
	waiting int              // In all lanes.
}

type lane struct {
	items      []item
	overflowed bool
}

// item is a click, or else a message.
type item struct {
	click   *Click
	message surfaces.Message
	offer   Offer
	overdue bool // Hearing counts it.
}

// Offer makes one attempt to hand a message to the inbox. A surface does in it whatever must come
// just before, or only after a success.
type Offer func(context.Context, surfaces.Message) error

// Start returns a queue that works until Stop.
func Start(ctx context.Context, o Options) *Queue {
	q := &Queue{options: o, lanes: map[string]*lane{}}
	q.running, q.stop = context.WithCancel(ctx)
	q.work, q.abandon = context.WithCancel(context.WithoutCancel(ctx))
	return q
}

// Stop gives what is waiting a last chance, and returns once all of the queue's goroutines have.
func (q *Queue) Stop() {
	q.stop()
	grace := time.AfterFunc(stopGrace, q.abandon)
	q.tasks.Wait()
	grace.Stop()
	q.abandon()
}

// Stopping ends when the queue is to stop.
func (q *Queue) Stopping() context.Context { return q.running }

// Go runs a task that Stop waits for. Its context ends when Stop's patience does.
func (q *Queue) Go(task func(context.Context)) {
	q.tasks.Go(func() { task(q.work) })
}

// Message queues m, to be offered until that succeeds or the queue stops. It does not block, and
// reports whether there was room.
func (q *Queue) Message(lane string, m surfaces.Message, offer Offer) bool {
	return q.push(lane, item{message: m, offer: offer})
}

func (q *Queue) push(name string, it item) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lanes[name]
	if l == nil {
		l = &lane{}
		q.lanes[name] = l
		q.tasks.Go(func() { q.drain(name, l) })
	}
	room := 1
	if it.message.Edited {
		room = 2
	}
	if len(l.items) >= room*MaxLaneItems || q.waiting >= room*maxItems {
		if !l.overflowed {
			q.options.Log.Error("Too much is waiting in a chat; nod takes no more from it until it catches up", "chat", name)
		}
		l.overflowed = true
		return false
	}
	if it.click == nil && q.options.Hearing.connectedSince().IsZero() { // The platform kept it for nod.
		q.markOverdue(&it)
	}
	l.items = append(l.items, it)
	q.waiting++
	return true
}

func (q *Queue) markOverdue(it *item) {
	if !it.overdue {
		it.overdue = true
		q.options.Hearing.overdue.Add(1)
	}
}

func (q *Queue) pop(name string, l *lane) (it item, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(l.items) == 0 {
		delete(q.lanes, name)
		return it, false
	}
	it, l.items = l.items[0], l.items[1:]
	q.waiting--
	return it, true
}

func (q *Queue) drain(name string, l *lane) {
	// Once a message is given up, nothing may overtake it: the platform may bring both again.
	inOrder := true
	for it, ok := q.pop(name, l); ok; it, ok = q.pop(name, l) {
		switch {
		case it.click != nil && inOrder:
			q.handClick(it.click)
		case it.click != nil:
			it.click.turnAway()
		case !inOrder || !q.handMessage(l, &it):
			inOrder = false
			q.options.Log.Warn("Stopped before a message was recorded", "chat", name, "message", it.message.ID)
		}
		if it.overdue {
			q.options.Hearing.overdue.Add(-1)
		}
	}
}

// handMessage fails only when the queue is stopping.
func (q *Queue) handMessage(l *lane, it *item) bool {
	waits := NewWaits(q.options.Sleep, maxInboxWait)
	for tries := 1; q.work.Err() == nil; tries++ {
		ctx, cancel := context.WithTimeout(q.work, inboxTimeout)
		err := it.offer(ctx, it.message)
		cancel()
		if err == nil || q.running.Err() != nil {
			return err == nil
		}
		if tries == 1 {
			q.markOverdue(it)
			q.options.Log.Warn("A message is held until nod can record it", "chat", it.message.Chat, "error", err)
		}
		if tries >= MaxTries {
			q.turnAwayClicks(l)
		}
		waits.After(q.running, err)
	}
	return false
}

// turnAwayClicks ends the wait of the clicks behind a held message. They may not overtake it, since
// it could be "stop", nor take effect much later.
func (q *Queue) turnAwayClicks(l *lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l.items = slices.DeleteFunc(l.items, func(it item) bool {
		if it.click != nil {
			it.click.turnAway()
			q.waiting--
		}
		return it.click != nil
	})
}
