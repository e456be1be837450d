package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"nod/surfaces"
)

const (
	sendTimeout = 8 * time.Second
	// sendLease is how long other processes leave a post to the one that is sending it.
	sendLease = sendTimeout + time.Second
	// sendGrace is how long a send that is under way may go on once nod is stopping.
	sendGrace      = time.Second
	sendAttempts   = 5
	firstSendRetry = 250 * time.Millisecond
	maxRetryAfter  = 10 * time.Minute
	maxQueuedJobs  = 1024
)

// courier keeps a queue for each chat, so that a chat's messages keep their order and a slow
// chat holds up no other. The queues are only a plan: what must be sent is in the sessions.
type courier struct {
	mu     sync.Mutex
	queues map[string][]job // A chat has an item here, even an empty one, while its worker runs.
}

// job makes one attempt to send something.
type job struct {
	name string // If set, a queue holds one job of this name.
	send func(context.Context) error
	done chan error // If set, it has room for how the job ended.
}

func (j job) end(err error) {
	if j.done != nil {
		j.done <- err
	}
}

func (g *Gate) enqueue(chat string, j job) {
	c := &g.courier
	c.mu.Lock()
	defer c.mu.Unlock()
	queue, working := c.queues[chat]
	if len(queue) >= maxQueuedJobs {
		j.end(errors.New("too many messages are waiting for this chat"))
		return
	}
	if slices.ContainsFunc(queue, func(q job) bool { return j.name != "" && q.name == j.name }) {
		return
	}
	if c.queues == nil {
		c.queues = map[string][]job{}
	}
	c.queues[chat] = append(queue, j)
	g.cfg.Meter.Backlog(1)
	if !working {
		g.spawn(func(ctx context.Context) {
			for j, ok := c.next(chat); ok && ctx.Err() == nil; j, ok = c.next(chat) {
				err := persist(ctx, j)
				g.warn("send a message to "+chat, err)
				g.cfg.Meter.Backlog(-1)
				j.end(err)
			}
		})
	}
}

func (c *courier) next(chat string) (job, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	queue := c.queues[chat]
	if len(queue) == 0 {
		delete(c.queues, chat)
		return job{}, false
	}
	c.queues[chat] = queue[1:]
	return queue[0], true
}

// persist tries a job a few times, and waits as long as the platform asks.
func persist(ctx context.Context, j job) error {
	for attempt, backoff := 1, firstSendRetry; ; attempt, backoff = attempt+1, 2*backoff {
		err := j.send(ctx)
		if err == nil || errors.Is(err, surfaces.ErrPermanent) {
			return err
		}
		wait := backoff
		if limit, ok := errors.AsType[surfaces.RateLimitError](err); ok {
			wait = max(backoff, min(limit.RetryAfter, maxRetryAfter))
		}
		// Wait after the last attempt too: the next job goes to the same chat.
		if !sleep(ctx, wait) || attempt == sendAttempts {
			return err
		}
	}
}
