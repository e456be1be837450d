// Package slack is the surface for a Slack app. It uses Socket Mode, so it needs no public address.
//
// An account and its direct chat are both "slack:U0123", a channel is "slack:C0123", and a thread
// is its parent chat and the timestamp of its root, "slack:C0123:1700000000.000100".
// Post and Edit work with or without Run.
package slack

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/slack-go/slack"

	"nod/cards"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

// Options configure the surface.
type Options struct {
	BotToken string       // The bot user's OAuth token. Required.
	AppToken string       // An app-level token with the scope connections:write. Required.
	APIURL   string       // What precedes a method's name. Default: https://slack.com/api.
	Log      *slog.Logger // Default: slog.Default.
}

type surface struct {
	inbound.Hearing
	api      *client
	log      *slog.Logger
	presence presenceCache
	edits    editWatch

	now               func() time.Time
	sleep             inbound.Sleeper
	editWait, ackWait time.Duration
}

// New checks the options and makes no request, so Slack need not be reachable yet.
// The surface is also a surfaces.Archive, a surfaces.History, a surfaces.Linker and a
// surfaces.Directory.
func New(o Options) (surfaces.Surface, error) {
	api, err := newClient(o)
	if err != nil {
		return nil, err
	}
	return &surface{
		api: api, log: cmp.Or(o.Log, slog.Default()),
		now: time.Now, sleep: inbound.Sleep, editWait: editWait, ackWait: ackWait,
	}, nil
}

// Post ignores Card.Quiet: Slack has no silent messages.
func (s *surface) Post(ctx context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	to, err := s.locate(ctx, chat)
	var ts string
	if err == nil {
		ts, err = s.send(ctx, "chat.postMessage", to.Channel, c, to.under(c))
	}
	if err != nil {
		return surfaces.Posted{}, fmt.Errorf("post to %s: %w", chat, classify(err))
	}
	return surfaces.Posted{ID: ts, At: timeOf(ts)}, nil
}

func (s *surface) Edit(ctx context.Context, chat, message string, c cards.Card) error {
	to, err := s.locate(ctx, chat)
	if err == nil {
		_, err = s.send(ctx, "chat.update", to.Channel, c, slack.MsgOptionUpdate(message))
	}
	if err != nil {
		return fmt.Errorf("edit message %s in %s: %w", message, chat, classify(err))
	}
	s.edits.announce(chat, message, c)
	return nil
}

func (s *surface) Link(ctx context.Context, chat, message string) (link string, err error) {
	to, err := s.locate(ctx, chat)
	if err == nil {
		err = s.api.call(ctx, "chat.getPermalink", func(ctx context.Context) (err error) {
			link, err = s.api.web.GetPermalinkContext(ctx, &slack.PermalinkParameters{Channel: to.Channel, Ts: message})
			return err
		})
	}
	if err != nil {
		return "", fmt.Errorf("link to message %s in %s: %w", message, chat, classify(err))
	}
	return link, nil
}

// send calls a chat method with the card, again without styles if they are rejected.
func (s *surface) send(
	ctx context.Context, method, channel string, c cards.Card, how ...slack.MsgOption,
) (ts string, err error) {
	attempt := func(body slack.MsgOption) error {
		return s.api.call(ctx, method, func(ctx context.Context) (err error) {
			_, ts, _, err = s.api.web.SendMessageContext(ctx, channel, slack.MsgOptionCompose(how...), body)
			if err == nil && timeOf(ts).IsZero() {
				return errEmptyAnswer
			}
			return err
		})
	}
	err = attempt(content(c, styled(c)))
	if failureOf(err).is("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long") {
		s.log.Warn("Slack rejected a card's styles, so it goes as plain text", "error", err)
		err = attempt(content(c, plain(c)))
	}
	// A message that is all rich text can give way only to more of it, or to no blocks.
	if failureOf(err).is("block_mismatch") {
		var body []slack.Block
		if len(c.Buttons) > 0 {
			body = styled(note(flat(c)))
		}
		err = attempt(content(c, body))
	}
	return ts, err
}
