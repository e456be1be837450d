package telegram

import (
	"context"
	"sync/atomic"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	// answerWait is how long a click's button may spin. A click takes only one answer, so one that
	// the inbox has not handled by then gets stillWorking, and goes on.
	answerWait   = 2 * time.Second
	stillWorking = "nod is slow right now. If the card does not change, try again."
)

// heldUpdate is one that Telegram would bring again after a crash.
type heldUpdate struct {
	update
	queued bool
	done   atomic.Bool
}

func isOpen(h *heldUpdate) bool { return !h.done.Load() }

// dispatch queues what is new. An update for which there is no room waits, and so do those after it.
func (p *poller) dispatch() {
	for _, h := range p.held {
		if h.queued = h.queued || p.enqueue(h); !h.queued {
			return
		}
	}
}

func (p *poller) enqueue(h *heldUpdate) bool {
	if m, ok := h.message(p.bot); ok {
		offer := func(ctx context.Context, m surfaces.Message) error {
			err := p.in.Message(ctx, m)
			if err == nil {
				p.finish(h)
			}
			return err
		}
		if m.From != "" {
			offer = inbound.WithFiles(h.Message.uploads(), p.api.download, offer)
		}
		return p.queue.Message(m.Chat, m, offer)
	}
	if h.Click == nil || !isPerson(h.Click.From) {
		p.finish(h)
		return true
	}
	queued := p.queue.Click(h.Click.Message.chat(), h.Click.click())
	p.queue.Go(func(work context.Context) {
		answered := false
		select {
		case <-queued.Done():
		case <-time.After(answerWait):
			answered = true
			p.answer(work, h.Click, stillWorking)
		}
		answer, taken := queued.Answer()
		if !taken && p.queue.Stopping().Err() != nil {
			return // Unconfirmed, it is left for the next Run.
		}
		if !answered {
			p.answer(work, h.Click, answer)
		}
		p.finish(h)
	})
	return true
}

func (p *poller) finish(h *heldUpdate) {
	h.done.Store(true)
	select {
	case p.progress <- struct{}{}:
	default:
	}
}

// answer may fail, as it does for a click from before a restart. The card's edit tells the outcome too.
func (p *poller) answer(ctx context.Context, c *callback, text string) {
	if err := p.api.request(ctx, quickTimeout, tgbotapi.NewCallback(c.ID, clipAnswer(text)), nil); err != nil {
		p.log.Debug("Could not answer a Telegram click", "error", err)
	}
}
