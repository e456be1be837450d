package slack

import (
	"context"
	"slices"
	"sync"
	"time"

	"nod/surfaces"
)

const (
	maxChatItems = 100
	maxItems     = 5000
	inboxTimeout = 30 * time.Second
	maxHeldWait  = 2 * time.Second // Clicks behind a held message wait this long for an answer.
)

// item is a click or, failing that, a message.
type item struct {
	click   *click
	message surfaces.Message
}

// queue holds what was acknowledged and is not yet handled. A chat is in it while it has a worker.
type queue struct {
	mu    sync.Mutex
	chats map[string][]item
	size  int
}

// push reports whether there was room, and whether the chat now needs a worker.
func (q *queue) push(chat string, it item) (ok, first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	items, working := q.chats[chat]
	if len(items) >= maxChatItems || q.size >= maxItems {
		return false, false
	}
	if q.chats == nil {
		q.chats = map[string][]item{}
	}
	q.chats[chat] = append(items, it)
	q.size++
	return true, !working
}

// pop takes the chat's oldest item. When there is none, the worker must end.
func (q *queue) pop(chat string) (item, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	items := q.chats[chat]
	if len(items) == 0 {
		delete(q.chats, chat)
		return item{}, false
	}
	q.chats[chat] = items[1:]
	q.size--
	return items[0], true
}

func (q *queue) takeClicks(chat string) (clicks []*click) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.chats[chat] = slices.DeleteFunc(q.chats[chat], func(it item) bool {
		if it.click != nil {
			clicks = append(clicks, it.click)
		}
		return it.click != nil
	})
	q.size -= len(clicks)
	return clicks
}

func (r *receiver) enqueue(chat string, it item) bool {
	ok, first := r.queue.push(chat, it)
	if first {
		r.tasks.Go(func() {
			for it, ok := r.queue.pop(chat); ok; it, ok = r.queue.pop(chat) {
				if it.click != nil {
					r.handleClick(it.click)
				} else {
					r.handleMessage(it.message)
				}
			}
		})
	}
	return ok
}

// handleMessage tries until the inbox takes the message, or Run stops.
func (r *receiver) handleMessage(m surfaces.Message) {
	for wait := firstWait; ; wait = min(2*wait, maxHeldWait) {
		ctx, cancel := context.WithTimeout(r.work, inboxTimeout)
		err := ctx.Err()
		if err == nil {
			err = r.in.Message(ctx, m)
		}
		cancel()
		if err == nil {
			return
		}
		// A click may not overtake the message, which could be "stop", nor take effect much later.
		for _, c := range r.queue.takeClicks(m.Chat) {
			r.turnDown(c)
		}
		if r.running.Err() != nil {
			r.log.Warn("Stopped before a Slack message could be recorded", "chat", m.Chat, "message", m.ID, "error", err)
			return
		}
		if wait == firstWait {
			r.log.Warn("A Slack message is held until nod can record it", "chat", m.Chat, "error", err)
		}
		r.sleep(r.running, wait)
	}
}
