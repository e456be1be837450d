package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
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
	firstWait    = 250 * time.Millisecond // Also the least time between two empty polls.
	maxWait      = 15 * time.Second
	// heldPoll is the time between polls while an update is unconfirmed, since those return at once.
	heldPoll = 500 * time.Millisecond
)

var menu = []tgbotapi.BotCommand{
	{Command: "status", Description: "Show your sessions and what is waiting"},
	{Command: "mode", Description: "Show or set the mode: auto, ask, shadow or off"},
	{Command: "away", Description: "Say that you are away"},
	{Command: "back", Description: "Say that you are back"},
	{Command: "why", Description: "Explain the last decision"},
	{Command: "grants", Description: "List this session's grants and denials"},
	{Command: "revoke", Description: "Take back this session's grants"},
	{Command: "stop", Description: "Cancel every call that has not run"},
	{Command: "new", Description: "Start this session afresh"},
	{Command: "help", Description: "List the commands"},
}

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
	p.queue = inbound.Start(ctx, inbound.Options{Inbox: in, Log: s.log, Sleep: s.sleep})
	var saver sync.WaitGroup
	saver.Go(func() { p.keepSaving(ctx) })

	err := p.receive(ctx)
	p.queue.Stop()
	p.advance()
	close(p.unsaved)
	saver.Wait()
	return err
}

// receive returns when ctx ends or the token is rejected.
func (p *poller) receive(ctx context.Context) error {
	step := p.connect
	var wait time.Duration
	var trouble string
	for connected := false; ; {
		err := step(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case isBadToken(err):
			return fmt.Errorf("the bot token was rejected by Telegram; get the current one from BotFather: %w", err)
		case err == nil:
			if trouble != "" && connected {
				p.log.Info("Telegram works again")
			}
			step, connected, wait, trouble = p.poll, true, 0, ""
			continue
		}
		if err.Error() != trouble {
			trouble = err.Error()
			p.log.Warn(explain(err), "error", err)
		}
		wait = min(max(2*wait, firstWait), maxWait)
		p.sleep(ctx, max(wait, time.Duration(refusalOf(err).RetryAfter)*time.Second))
	}
}

func explain(err error) string {
	if refusalOf(err).Code == http.StatusConflict {
		return "Another program polls with this Telegram token, or the bot has a webhook. " +
			"Stop the program, delete the webhook, or give nod a bot of its own; trying again"
	}
	return "Cannot receive from Telegram; trying again"
}

func (p *poller) connect(ctx context.Context) error {
	if err := p.api.call(ctx, sendTimeout, "getMe", nil, &p.bot); err != nil {
		return err
	}
	if p.bot.ID == 0 {
		return errors.New("getMe: the answer names no bot")
	}
	loading, cancel := context.WithTimeout(ctx, inboxTimeout)
	defer cancel()
	saved, err := p.in.Offset(loading, account(p.bot.ID))
	if err != nil {
		return fmt.Errorf("load the poll offset: %w", err)
	}
	if json.Unmarshal([]byte(saved), &p.saved) == nil { // With none, Telegram repeats what is unconfirmed.
		p.offset = p.saved
	}
	if err := p.api.call(ctx, quickTimeout, "setMyCommands", tgbotapi.Params{"commands": encode(menu)}, nil); err != nil {
		p.log.Debug("Could not set the Telegram bot's command menu", "error", err)
	}
	p.log.Info("Connected to Telegram", "bot", "@"+p.bot.UserName)
	return nil
}

func (p *poller) poll(ctx context.Context) error {
	began := time.Now()
	p.advance()
	if err := p.fetch(ctx); err != nil {
		return err
	}
	if len(p.held) == 0 { // Not every server holds a poll open.
		p.sleep(ctx, firstWait-time.Since(began))
	}
	p.dispatch(ctx)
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
	params := tgbotapi.Params{"allowed_updates": `["message","edited_message","callback_query"]`}
	if time.Since(time.Unix(p.offset.Unix, 0)) < offsetLife {
		params.AddNonZero64("offset", p.offset.Next)
	}
	if len(p.held) == 0 {
		params.AddNonZero("timeout", int(longPoll/time.Second))
	}
	var batch []json.RawMessage
	if err := p.api.call(ctx, longPoll+sendTimeout, "getUpdates", params, &batch); err != nil {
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
