package telegram

import (
	"context"
	"slices"
	"time"
)

const (
	// offsetLife outlasts the 24 hours that Telegram keeps an update. After a silent week ids
	// start again at random, and an old offset could confirm updates that nobody has seen.
	offsetLife = 48 * time.Hour
	// maxBatch is how many unconfirmed updates getUpdates shows.
	maxBatch    = 100
	saveTimeout = 2 * time.Second
)

// offset is the id of the first update that is not yet confirmed, and when that was learned.
type offset struct {
	Next int64 `json:"next"`
	Unix int64 `json:"unix"`
}

// advance moves the offset up to the first update that is not done, so that a crash loses none.
// When one stuck chat has let the others fill the batch, it moves past that chat's updates too,
// which then wait only in memory.
func (p *poller) advance() {
	open := 0
	for _, h := range p.held {
		if isOpen(h) {
			open++
		}
	}
	stays := isOpen
	if len(p.held) >= maxBatch && open <= maxBatch/2 {
		stays = func(h *heldUpdate) bool { return !h.queued }
	}
	n := slices.IndexFunc(p.held, stays)
	if n < 0 {
		n = len(p.held)
	}
	if n > 0 {
		p.held, p.offset = p.held[n:], offset{Next: p.held[n-1].ID + 1, Unix: time.Now().Unix()}
	}
	if p.offset != (offset{}) {
		select {
		case <-p.unsaved:
		default:
		}
		p.unsaved <- p.offset
	}
}

// keepSaving tries after every poll until it works. Polling goes on meanwhile, so that clicks are
// answered while the store is slow; the next poll confirms the same offset to Telegram.
func (p *poller) keepSaving(ctx context.Context) {
	for latest := range p.unsaved {
		if latest == p.saved {
			continue
		}
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
		if err := p.in.SetOffset(saving, account(p.bot.ID), encode(latest)); err != nil {
			p.log.Debug("Could not save the Telegram poll offset", "error", err)
		} else {
			p.saved = latest
		}
		cancel()
	}
}
