// Package telegram is the surface for a Telegram bot. It polls, so it needs no public address.
//
// Telegram serves one poller for each token: call Run in one process at a time. Post and Edit work
// in any number of them, with or without Run.
package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/cards"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	prefix      = "telegram:"
	sendTimeout = 15 * time.Second
)

// Options configure the surface.
type Options struct {
	Token  string       // From BotFather. Required.
	APIURL string       // A base such as http://127.0.0.1:8081. Default: Telegram's own.
	Log    *slog.Logger // Default: slog.Default.
}

type surface struct {
	inbound.Hearing
	api   *client
	log   *slog.Logger
	sleep inbound.Sleeper
}

// New checks the options and makes no request, so Telegram need not be reachable yet.
// The surface is also a surfaces.History, a surfaces.Linker and a surfaces.Directory.
func New(o Options) (surfaces.Surface, error) {
	api, err := newClient(o.Token, o.APIURL)
	if err != nil {
		return nil, err
	}
	return &surface{api: api, log: cmp.Or(o.Log, slog.Default()), sleep: inbound.Sleep}, nil
}

// Active is always false: Telegram tells bots nothing about presence.
func (*surface) Active(context.Context, string) (bool, error) { return false, nil }

func (s *surface) Post(ctx context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	id, topic, err := parseChat(chat)
	if err != nil {
		return surfaces.Posted{}, err
	}
	params := tgbotapi.Params{"chat_id": id}
	params.AddNonEmpty("message_thread_id", topic)
	params.AddBool("disable_notification", c.Quiet)
	if parent, err := strconv.Atoi(c.ReplyTo); err == nil {
		params["reply_parameters"] = encode(map[string]any{"message_id": parent, "allow_sending_without_reply": true})
	}
	if len(c.Buttons) > 0 {
		params["reply_markup"] = keyboard(c.Buttons)
	}

	var sent message
	var movedTo string
	err = s.send(ctx, "sendMessage", params, c, &sent)
	if moved := refusalOf(err).MigrateToChatID; moved != 0 {
		params.AddNonZero64("chat_id", moved)
		delete(params, "reply_parameters")
		s.log.Warn("A Telegram group became a supergroup. "+
			"Set home to its new id, or typed replies will not find their cards", "old", chat, "new", account(moved))
		// The two chats number their messages apart, so the id has to say which one it counts in.
		movedTo = "@" + params["chat_id"]
		err = s.send(ctx, "sendMessage", params, c, &sent)
	}
	if err == nil && (sent.ID == 0 || sent.Date == 0) {
		err = errors.New("the answer names no message")
	}
	if err != nil {
		return surfaces.Posted{}, fmt.Errorf("post to %s: %w", chat, classify(err))
	}
	return surfaces.Posted{ID: sent.id() + movedTo, At: sent.time()}, nil
}

func (s *surface) Edit(ctx context.Context, chat, message string, c cards.Card) error {
	id, _, err := parseChat(chat)
	if err != nil {
		return err
	}
	message, movedTo, _ := strings.Cut(message, "@")
	params := tgbotapi.Params{"chat_id": cmp.Or(movedTo, id), "message_id": message}
	params["reply_markup"] = keyboard(c.Buttons)
	err = s.send(ctx, "editMessageText", params, c, nil)
	if err != nil && !isBadRequest(err, "message is not modified") {
		return fmt.Errorf("edit message %s in %s: %w", message, chat, classify(err))
	}
	return nil
}

// send adds the card's text to params and calls method, again without styles if they are rejected.
// The library's own requests have no topics, no styles for buttons and no link_preview_options.
func (s *surface) send(ctx context.Context, method string, params tgbotapi.Params, c cards.Card, result any) error {
	text, entities := styled(c)
	params["text"] = text
	params["link_preview_options"] = `{"is_disabled":true}`
	if len(entities) > 0 {
		params["entities"] = encode(entities)
	}
	attempt := func(bot *tgbotapi.BotAPI) error {
		answer, err := bot.MakeRequest(method, params)
		if err != nil || result == nil {
			return err
		}
		return json.Unmarshal(answer.Result, result)
	}
	err := s.api.use(ctx, sendTimeout, attempt)
	if len(entities) == 0 || !isBadRequest(err, "entit") {
		return err
	}
	s.log.Warn("Telegram rejected a card's styles, so it goes as plain text", "error", err)
	delete(params, "entities")
	params["text"] = plain(c)
	return s.api.use(ctx, sendTimeout, attempt)
}

// Link finds none outside supergroups.
func (*surface) Link(_ context.Context, chat, message string) (string, error) {
	id, topic, err := parseChat(chat)
	message, movedTo, _ := strings.Cut(message, "@")
	group, isSupergroup := strings.CutPrefix(cmp.Or(movedTo, id), "-100")
	if !isSupergroup || err != nil {
		return "", err
	}
	return "https://t.me/c/" + path.Join(group, topic, message), nil
}

func account(id int64) string { return prefix + strconv.FormatInt(id, 10) }

func parseChat(chat string) (id, topic string, err error) {
	rest, ours := strings.CutPrefix(chat, prefix)
	id, topic, hasTopic := strings.Cut(rest, ":")
	if _, err = strconv.ParseInt(id, 10, 64); err == nil && hasTopic {
		_, err = strconv.ParseUint(topic, 10, 31)
	}
	if !ours || err != nil {
		return "", "", fmt.Errorf("%w: %q is not of the form telegram:CHAT or telegram:CHAT:TOPIC",
			surfaces.ErrPermanent, chat)
	}
	return id, topic, nil
}
