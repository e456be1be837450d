// Package outbox posts and edits what sessions owe to their chats, and what nod answers there.
// What must be sent is committed first, so the queues here are only a plan.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"nod/cards"
	"nod/internal/records"
	"nod/internal/work"
	"nod/surfaces"
)

const (
	sendTimeout = 8 * time.Second
	// sendLease is how long other processes leave a post to the one that is sending it.
	sendLease = sendTimeout + 500*time.Millisecond
	// sendGrace is how long a send that is under way may go on once nod is stopping.
	sendGrace = time.Second
	sendTries = 5
	// restAfterFailure is how long a chat is left alone once a job has used up its tries.
	restAfterFailure = 4 * time.Second
	maxRetryAfter    = 10 * time.Minute
	maxQueuedJobs    = 1024
)

// Sender keeps a queue for each chat, so that a chat's messages keep their order and a slow
// chat holds up no other.
type Sender struct {
	DB       *records.DB
	Sessions *records.Sessions
	Surfaces surfaces.Set
	Tasks    *work.Group
	Mask     func(string) string
	Backlog  func(delta int) // Is told of the jobs that are queued or being sent.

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

func (o *Sender) enqueue(chat string, j job) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue, working := o.queues[chat]
	if len(queue) >= maxQueuedJobs {
		j.end(errors.New("too many messages are waiting for this chat"))
		return
	}
	if j.name != "" && slices.ContainsFunc(queue, func(queued job) bool { return queued.name == j.name }) {
		return
	}
	if o.queues == nil {
		o.queues = map[string][]job{}
	}
	o.queues[chat] = append(queue, j)
	o.Backlog(1)
	if !working {
		o.Tasks.Go(func(ctx context.Context) { o.empty(ctx, chat) })
	}
}

// empty sends all that is queued for a chat.
func (o *Sender) empty(ctx context.Context, chat string) {
	for j, ok := o.next(chat); ok && ctx.Err() == nil; j, ok = o.next(chat) {
		err := work.Safely(ctx, o.Tasks.Log, func(ctx context.Context) error { return persist(ctx, j.send) })
		o.Tasks.Warn("send a message to "+chat, err)
		o.Backlog(-1)
		j.end(err)
	}
}

func (o *Sender) next(chat string) (job, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue := o.queues[chat]
	if len(queue) == 0 {
		delete(o.queues, chat)
		return job{}, false
	}
	o.queues[chat] = queue[1:]
	return queue[0], true
}

// persist tries a few times, and waits as long as the platform asks.
func persist(ctx context.Context, send func(context.Context) error) error {
	var failure error
	err := work.Retry(ctx, sendTries, func() error {
		failure = send(ctx)
		if errors.Is(failure, surfaces.ErrPermanent) {
			return backoff.Permanent(failure)
		}
		if wait := askedWait(failure); wait > 0 {
			return &backoff.RetryAfterError{Duration: wait}
		}
		return failure
	})
	if err != nil && !errors.Is(failure, surfaces.ErrPermanent) {
		work.Sleep(ctx, max(restAfterFailure, askedWait(failure))) // The next job goes to the same chat.
	}
	return failure
}

// askedWait is how long a rate limit asks to wait, or zero.
func askedWait(err error) time.Duration {
	if limit, ok := errors.AsType[surfaces.RateLimitError](err); ok {
		return min(max(limit.RetryAfter, work.FirstRetry), maxRetryAfter)
	}
	return 0
}

// Reply queues an answer to a message.
func (o *Sender) Reply(chat string, lines []cards.Line) {
	o.ReplyUnder(chat, "", lines)
}

// ReplyUnder is Reply in the thread of one of nod's messages, if root names one.
func (o *Sender) ReplyUnder(chat, root string, lines []cards.Line) {
	for _, card := range cards.Split(lines, o.Surfaces.Fits(chat)) {
		card.ReplyTo = root
		o.Send(chat, []cards.Card{card})
	}
}

// Send queues messages that no session keeps, so a restart may lose them.
func (o *Sender) Send(chat string, messages []cards.Card) {
	for _, card := range messages {
		o.enqueue(chat, o.postJob(chat, card, false))
	}
}

// Say posts the agent's lines, split to fit, and returns once they are there.
func (o *Sender) Say(ctx context.Context, chat string, lines []cards.Line, quiet bool) error {
	for _, card := range cards.Split(lines, o.Surfaces.Fits(chat)) {
		card.Quiet = quiet
		j := o.postJob(chat, card, !quiet)
		j.done = make(chan error, 1)
		o.enqueue(chat, j)
		var err error
		select {
		case err = <-j.done:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("post the agent's message: %w", err)
		}
	}
	return nil
}

// postJob posts a message that no session keeps. plan says that it may hold a plan of the agent's.
func (o *Sender) postJob(chat string, card cards.Card, plan bool) job {
	return job{send: func(ctx context.Context) error {
		return o.DB.InChat(ctx, chat, func() error {
			posted, err := o.post(ctx, chat, card)
			if err != nil {
				return err
			}
			if o.DB.Replicated {
				o.Tasks.Warn("note a message", o.DB.EndSend(ctx, chat, nil, nil))
			}
			if plan {
				spoke := func(c *records.Chat) { c.AgentAt = posted.At }
				o.Tasks.Warn("note when the agent spoke", o.DB.ChangeChat(ctx, chat, nil, spoke))
			}
			return nil
		})
	}}
}

// Call calls the surface of a chat, with a time limit.
func (o *Sender) Call(ctx context.Context, chat string, call func(context.Context, surfaces.Surface) error) error {
	surface := o.Surfaces.Of(chat)
	if surface == nil {
		return fmt.Errorf("%s is not one of nod's surfaces: %w", surfaces.NameOf(chat), surfaces.ErrPermanent)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return call(ctx, surface)
}

func (o *Sender) edit(ctx context.Context, chat, message string, card cards.Card) error {
	return o.Call(ctx, chat, func(ctx context.Context, s surfaces.Surface) error {
		return s.Edit(ctx, chat, message, card)
	})
}

// post sends a message. EndSend must follow once it has arrived.
func (o *Sender) post(ctx context.Context, chat string, card cards.Card) (posted surfaces.Posted, err error) {
	ctx, cancel := context.WithTimeout(ctx, sendLease)
	defer cancel()
	if err := o.DB.BeginSend(ctx, chat, sendLease); err != nil {
		return posted, err
	}
	err = o.Call(ctx, chat, func(ctx context.Context, s surfaces.Surface) (err error) {
		posted, err = s.Post(ctx, chat, card)
		return err
	})
	return posted, err
}
