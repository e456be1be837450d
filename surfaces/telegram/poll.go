package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/surfaces"
)

const (
	longPoll     = 25 * time.Second
	quickTimeout = 5 * time.Second // For whatever keeps a click's spinner turning.
	inboxTimeout = 30 * time.Second
	firstWait    = 250 * time.Millisecond // Also the least time between two empty polls.
	maxWait      = 15 * time.Second
	maxHeldWait  = 2 * time.Second // Clicks behind a held message wait this long for an answer.

	// offsetLife outlasts the 24 hours that Telegram keeps an update. After a silent week ids
	// start again at random, and an old offset could confirm updates that nobody has seen.
	offsetLife = 48 * time.Hour

	tryAgain = "nod could not take that click. Please try again in a moment."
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
	in  surfaces.Inbox
	bot tgbotapi.User

	offset, saved offset
	held          []update // Fetched and not yet handled, in order.
}

// offset is the id of the first update that is not yet handled, and when that was learned.
type offset struct {
	Next int64 `json:"next"`
	Unix int64 `json:"unix"`
}

func (s *surface) Run(ctx context.Context, in surfaces.Inbox) error {
	p := &poller{surface: s, in: in}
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
				s.log.Info("Telegram works again")
			}
			step, connected, wait, trouble = p.poll, true, 0, ""
			continue
		}
		if err.Error() != trouble {
			trouble = err.Error()
			s.log.Warn(explain(err), "error", err)
		}
		wait = min(max(2*wait, firstWait), maxWait)
		if errors.Is(err, errHeld) {
			wait = min(wait, maxHeldWait)
		}
		s.sleep(ctx, max(wait, time.Duration(refusalOf(err).RetryAfter)*time.Second))
	}
}

var errHeld = errors.New("a message is held until nod can record it")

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
	if err := p.fetch(ctx); err != nil {
		return err
	}
	if len(p.held) == 0 { // Not every server holds a poll open.
		p.sleep(ctx, firstWait-time.Since(began))
	}
	err := p.handleHeld(ctx)
	p.save(ctx)
	return err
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
		if !slices.ContainsFunc(p.held, func(h update) bool { return h.ID == u.ID }) {
			p.held = append(p.held, u)
		}
	}
	return nil
}

// handleHeld hands over the updates in order, and stops at a message that the inbox cannot take.
func (p *poller) handleHeld(ctx context.Context) error {
	for len(p.held) > 0 && ctx.Err() == nil {
		u := p.held[0]
		if err := p.handle(ctx, u); err != nil {
			// A click may not overtake the message, which could be "stop", nor take effect much later.
			for i, later := range p.held {
				if later.Click != nil && ctx.Err() == nil {
					p.answer(ctx, later.Click, tryAgain)
					p.held[i].Click = nil
				}
			}
			return fmt.Errorf("%w: %w", errHeld, err)
		}
		p.held, p.offset = p.held[1:], offset{Next: u.ID + 1, Unix: time.Now().Unix()}
	}
	return nil
}

func (p *poller) handle(ctx context.Context, u update) error {
	if m, ok := u.message(p.bot); ok {
		ctx, cancel := context.WithTimeout(ctx, inboxTimeout)
		defer cancel()
		return p.in.Message(ctx, m)
	}
	if u.Click == nil || !isPerson(u.Click.From) {
		return nil
	}
	quick, cancel := context.WithTimeout(ctx, quickTimeout)
	defer cancel()
	answer, err := p.in.Click(quick, u.Click.click())
	if err != nil {
		if ctx.Err() != nil {
			return err // Unanswered and unconfirmed, it is left for the next Run.
		}
		p.log.Warn("Could not record a Telegram click; asked for another", "error", err)
		answer = tryAgain
	}
	p.answer(ctx, u.Click, answer)
	return nil
}

// answer may fail, as it does for a click from before a restart. The card's edit tells the outcome too.
func (p *poller) answer(ctx context.Context, c *callback, text string) {
	params := tgbotapi.Params{"callback_query_id": c.ID}
	params.AddNonEmpty("text", clipAnswer(text))
	if err := p.api.call(ctx, quickTimeout, "answerCallbackQuery", params, nil); err != nil {
		p.log.Debug("Could not answer a Telegram click", "error", err)
	}
}

// save is tried after every poll until it works. Polling goes on meanwhile, so that clicks are
// answered while the store is down; the next poll confirms the same offset to Telegram.
func (p *poller) save(ctx context.Context) {
	if p.offset == p.saved {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), quickTimeout)
	defer cancel()
	if err := p.in.SetOffset(ctx, account(p.bot.ID), encode(p.offset)); err != nil {
		p.log.Debug("Could not save the Telegram poll offset", "error", err)
		return
	}
	p.saved = p.offset
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
