// Package discord is the surface for a Discord bot. It listens on the gateway, so it needs no
// public address, and it asks for no privileged intent.
//
// An account and its direct chat are both "discord:USERID"; a channel or a thread is
// "discord:CHANNELID". Post and Edit work with or without Run. Run may be called again once it has
// returned; Discord keeps nothing for the time between.
package discord

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/cards"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	maxNonceRunes = 25
	nonceLife     = 5 * time.Minute // Discord remembers one for "a few minutes".
)

// Options configure the surface.
type Options struct {
	Token  string       // From the Bot page of the developer portal. Required.
	APIURL string       // A base such as http://127.0.0.1:8081. Default: Discord's own.
	Log    *slog.Logger // Default: slog.Default.
}

type surface struct {
	inbound.Hearing
	api *client
	log *slog.Logger

	now              func() time.Time
	sleep            inbound.Sleeper
	handshakeTimeout time.Duration
	maxSilence       time.Duration

	bot      atomic.Pointer[user] // Once it is known.
	channels cache[destination]   // By chat.
	directs  cache[string]        // The chat, by the id of a direct channel.
	nonces   cache[string]        // Of posts that failed and may have arrived all the same.
	quota    quota
}

// New checks the options and makes no request, so Discord need not be reachable yet.
// The surface is also a [surfaces.Typist], a [surfaces.Archive], a [surfaces.History], a
// [surfaces.Linker] and a [surfaces.Directory].
func New(o Options) (surfaces.Surface, error) {
	s := &surface{
		log: cmp.Or(o.Log, slog.Default()), now: time.Now, sleep: inbound.Sleep,
		handshakeTimeout: handshakeTimeout, maxSilence: maxSilence,
	}
	var err error
	if s.api, err = newClient(o.Token, o.APIURL, func() time.Time { return s.now() }); err != nil {
		return nil, err
	}
	return s, nil
}

// Active is always false: presence needs a privileged intent.
func (*surface) Active(context.Context, string) (bool, error) { return false, nil }

func (s *surface) Post(ctx context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	sent, err := s.post(ctx, chat, c)
	if err != nil {
		return surfaces.Posted{}, fmt.Errorf("post to %s: %w", chat, err)
	}
	return surfaces.Posted{ID: sent.ID, At: sent.Timestamp}, nil
}

func (s *surface) post(ctx context.Context, chat string, c cards.Card) (sent message, err error) {
	body, err := render(c)
	if err != nil {
		return sent, err
	}
	channel, err := s.channelOf(ctx, chat)
	if err != nil {
		return sent, err
	}
	if c.Quiet {
		body.Flags |= discordgo.MessageFlagsSuppressNotifications
	}
	if snowflake().MatchString(c.ReplyTo) {
		body.Reference = &reference{Message: c.ReplyTo}
	}

	// A retry has the nonce of the try that failed, so a lost reply makes no second card.
	// After a success the same text is a new message.
	encoded, _ := json.Marshal(body) // It holds only strings and numbers.
	key := fmt.Sprintf("%s/%x", channel, sha256.Sum256(encoded))
	body.Nonce, body.EnforceNonce = cmp.Or(s.nonces.take(key, s.now()), rand.Text()[:maxNonceRunes]), true

	post := raw(http.MethodPost, discordgo.EndpointChannelMessages(channel), &body, &sent)
	err = s.api.call(ctx, "post/"+channel, post)
	if refusalOf(err).code == codeCannotReply {
		body.Reference = nil
		err = s.api.call(ctx, "post/"+channel, post)
	}
	if err == nil && (sent.ID == "" || sent.Timestamp.IsZero()) {
		err = errors.New("the answer names no message")
	}
	if err != nil {
		s.nonces.put(key, body.Nonce, s.now().Add(nonceLife))
	}
	return sent, err
}

func (s *surface) Edit(ctx context.Context, chat, message string, c cards.Card) error {
	if err := s.edit(ctx, chat, message, c); err != nil {
		return fmt.Errorf("edit message %s in %s: %w", message, chat, err)
	}
	return nil
}

func (s *surface) edit(ctx context.Context, chat, message string, c cards.Card) error {
	if !snowflake().MatchString(message) {
		return errNoMessageID
	}
	body, err := render(c)
	if err != nil {
		return err
	}
	channel, err := s.channelOf(ctx, chat)
	if err != nil {
		return err
	}
	edit := raw(http.MethodPatch, discordgo.EndpointChannelMessage(channel, message), body, nil)
	return s.api.call(ctx, "edit/"+channel, edit)
}

func (s *surface) Typing(ctx context.Context, chat string) error {
	channel, err := s.channelOf(ctx, chat)
	if err == nil {
		err = s.api.call(ctx, "typing/"+channel, func(d *discordgo.Session) error { return d.ChannelTyping(channel) })
	}
	if err != nil {
		return fmt.Errorf("show typing in %s: %w", chat, err)
	}
	return nil
}

func (s *surface) Link(ctx context.Context, chat, message string) (string, error) {
	c, err := s.describe(ctx, chat)
	if err != nil {
		return "", fmt.Errorf("link to message %s in %s: %w", message, chat, err)
	}
	return "https://discord.com/channels/" + cmp.Or(c.GuildID, "@me") + "/" + c.ID + "/" + message, nil
}
