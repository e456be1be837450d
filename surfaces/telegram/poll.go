package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	longPoll     = 25 * time.Second
	quickTimeout = 5 * time.Second
	inboxTimeout = 30 * time.Second
	emptyPoll    = 250 * time.Millisecond // The least time between two empty polls.
	// messageLife is how long Telegram keeps a message that no poll has confirmed.
	messageLife = 24 * time.Hour
	// heldPoll is the time between polls while an update is unconfirmed, since those return at once.
	heldPoll = 500 * time.Millisecond
)

// poller is the state of one Run. The library's own loop would confirm updates before they are handled.
type poller struct {
	*surface
	in    surfaces.Inbox
	queue *inbound.Queue
	bot   tgbotapi.User

	offset   offset
	held     []*heldUpdate // Fetched and not yet confirmed, in order.
	progress chan struct{} // Says that one of them is done.
	unsaved  chan offset   // Holds the latest offset, for the saver.
	saved    offset        // Once connected, only the saver touches it.
}

func (s *surface) Run(ctx context.Context, in surfaces.Inbox) error {
	p := &poller{surface: s, in: in, progress: make(chan struct{}, 1), unsaved: make(chan offset, 1)}
	p.queue = inbound.Start(ctx, inbound.Options{Inbox: in, Hearing: &s.Hearing, Log: s.log, Sleep: s.sleep})
	var saver sync.WaitGroup
	saver.Go(func() { p.keepSaving(ctx) })

	connection := inbound.Connection{Platform: "Telegram", Hearing: &s.Hearing, Log: s.log, Sleep: s.sleep, Now: time.Now}
	connection.Keep(ctx, func(ctx context.Context, working func(...any)) error { return explain(p.receive(ctx, working)) })
	p.queue.Stop()
	p.advance()
	close(p.unsaved)
	saver.Wait()
	return nil
}

// receive polls until that fails.
func (p *poller) receive(ctx context.Context, working func(...any)) error {
	if p.bot.ID == 0 {
		if err := p.connect(ctx); err != nil {
			return err
		}
	}
	for first := true; ; first = false {
		asked := time.Now()
		if err := p.poll(ctx); err != nil {
			return err
		}
		if first {
			working("bot", "@"+p.bot.UserName)
		}
		caughtUp := len(p.held) < maxBatch && !slices.ContainsFunc(p.held, isOpen)
		if caughtUp && p.HeardSince().IsZero() {
			p.Hear(asked.Add(-messageLife))
		}
	}
}

// Missed always fails: a bot cannot read a chat's history.
func (*surface) Missed(context.Context, string, time.Time) ([]surfaces.Message, error) {
	return nil, fmt.Errorf("%w: Telegram keeps messages for a bot for only 24 hours", surfaces.ErrPermanent)
}

func (p *poller) connect(ctx context.Context) error {
	bot, err := p.api.me(ctx)
	if err != nil {
		return err
	}
	loading, cancel := context.WithTimeout(ctx, inboxTimeout)
	defer cancel()
	saved, err := p.in.Offset(loading, account(bot.ID))
	if err != nil {
		return fmt.Errorf("load the poll offset: %w", err)
	}
	if json.Unmarshal([]byte(saved), &p.saved) == nil { // With none, Telegram repeats what is unconfirmed.
		p.offset = p.saved
	}
	var menu []tgbotapi.BotCommand
	for _, c := range p.in.Commands() {
		menu = append(menu, tgbotapi.BotCommand{Command: c.Name, Description: c.Does})
	}
	if len(menu) > 0 {
		if err := p.api.request(ctx, quickTimeout, tgbotapi.NewSetMyCommands(menu...), nil); err != nil {
			p.log.Debug("Could not set the Telegram bot's command menu", "error", err)
		}
	}
	p.bot = bot
	return nil
}

func (p *poller) poll(ctx context.Context) error {
	began := time.Now()
	p.advance()
	if err := p.fetch(ctx); err != nil {
		return err
	}
	if len(p.held) == 0 && !p.HeardSince().IsZero() { // Not every server holds a poll open.
		p.sleep(ctx, emptyPoll-time.Since(began))
	}
	p.dispatch()
	for again := time.After(heldPoll); slices.ContainsFunc(p.held, isOpen); {
		select {
		case <-p.progress:
		case <-again:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// fetch confirms what was handled, and adds what is new to held.
func (p *poller) fetch(ctx context.Context) error {
	// The list outlives the request, so another program's would hold unless ours is always sent.
	request := tgbotapi.UpdateConfig{AllowedUpdates: []string{"message", "edited_message", "callback_query"}}
	if time.Since(time.Unix(p.offset.Unix, 0)) < offsetLife {
		request.Offset = int(p.offset.Next)
	}
	// A poll that waits would not say that nothing is left from before.
	if len(p.held) == 0 && !p.HeardSince().IsZero() {
		request.Timeout = int(longPoll / time.Second)
	}
	var batch []json.RawMessage
	if err := p.api.request(ctx, longPoll+sendTimeout, request, &batch); err != nil {
		return err
	}
	for _, raw := range batch {
		var u update
		if err := json.Unmarshal(raw, &u); err != nil {
			if u.ID == 0 {
				return fmt.Errorf("getUpdates: %w", err)
			}
			// What did decode might lack the very field that marks a forward.
			p.log.Warn("Skipped a malformed Telegram update", "update", u.ID, "error", err)
			u = update{ID: u.ID}
		}
		if !slices.ContainsFunc(p.held, func(h *heldUpdate) bool { return h.ID == u.ID }) {
			p.held = append(p.held, &heldUpdate{update: u})
		}
	}
	return nil
}
