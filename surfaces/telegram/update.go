package telegram

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

// The library's own types for these predate topics, quotations, rich messages and forward_origin.

type update struct {
	ID      int64     `json:"update_id"`
	Message *message  `json:"message"`
	Edited  *message  `json:"edited_message"`
	Click   *callback `json:"callback_query"`
}

type callback struct {
	ID      string        `json:"id"`
	From    tgbotapi.User `json:"from"`
	Message message       `json:"message"`
	Data    string        `json:"data"`
}

type message struct {
	ID       int64         `json:"message_id"`
	Date     int64         `json:"date"`
	EditDate int64         `json:"edit_date"`
	From     tgbotapi.User `json:"from"`
	Chat     struct {
		ID   int64  `json:"id"`
		Type string `json:"type"`
	} `json:"chat"`
	Thread  int64    `json:"message_thread_id"` // Also set in a mere thread of replies.
	InTopic bool     `json:"is_topic_message"`
	ReplyTo *message `json:"reply_to_message"`

	Text            string                   `json:"text"`
	Entities        []tgbotapi.MessageEntity `json:"entities"`
	Caption         string                   `json:"caption"`
	CaptionEntities []tgbotapi.MessageEntity `json:"caption_entities"`
	Rich            any                      `json:"rich_message"`
	Document        *tgbotapi.Document       `json:"document"`

	fields    []string // The names of all that it has.
	malformed bool     // Then only who wrote it, and where, is believed.
}

func (m *message) UnmarshalJSON(data []byte) error {
	type plain message
	var fields map[string]json.RawMessage
	m.malformed = errors.Join(json.Unmarshal(data, (*plain)(m)), json.Unmarshal(data, &fields)) != nil
	m.fields = slices.Collect(maps.Keys(fields))
	return nil
}

func (m *message) has(names ...string) bool {
	return slices.ContainsFunc(m.fields, func(field string) bool { return slices.Contains(names, field) })
}

// noticeField marks Telegram's own notices, which name a person as their sender. A kind of message
// that is not listed counts as that person's word.
var noticeField = regexp.MustCompile(`^(new_chat_|left_chat_|delete_chat_|chat_owner_|chat_background_|migrate_|` +
	`pinned_message|(general_)?forum_topic_|video_chat_|boost_added|message_auto_delete_|write_access_)|_chat_created$`)

// uploads lists a message's document. Its other media are never text.
func (m *message) uploads() []inbound.Upload {
	switch {
	case m == nil:
		return nil
	case m.Document != nil:
		d := m.Document
		return []inbound.Upload{{Name: cmp.Or(d.FileName, "file"), MIME: d.MimeType, Size: d.FileSize, Source: d.FileID}}
	case m.has("photo"):
		return []inbound.Upload{{Name: "photo", MIME: "image/jpeg"}}
	}
	return nil
}

func isPerson(u tgbotapi.User) bool { return u.ID != 0 && !u.IsBot }

func (c *callback) click() surfaces.Click {
	click := surfaces.Click{ID: c.ID, From: account(c.From.ID), Data: c.Data}
	// An inaccessible message has no date, and does not say which topic it is in.
	if c.Message.Date != 0 && !c.Message.malformed {
		click.Chat, click.Message = c.Message.chat(), c.Message.id()
	}
	return click
}

// command matches a slash command and the bot that it names, if any, but no path.
var command = regexp.MustCompile(`^(/\w+)(?:@(\w+)|([.,!?]*(?:\s|$)))`)

// message returns what a person wrote in u, unless there is nothing in it for this bot.
func (u update) message(bot tgbotapi.User) (surfaces.Message, bool) {
	m := cmp.Or(u.Message, u.Edited)
	if m == nil || m.From.ID == bot.ID || slices.ContainsFunc(m.fields, noticeField.MatchString) {
		return surfaces.Message{}, false
	}
	entities := slices.Concat(m.Entities, m.CaptionEntities)
	text, mentioned := withoutMentions(cmp.Or(m.Text, m.Caption), entities, bot)
	rich := richReader{botName: bot.UserName}
	if text == "" {
		text = rich.read(m.Rich)
	}
	if m.malformed {
		text = ""
	}
	out := surfaces.Message{
		ID: m.id(), Chat: m.chat(), From: account(m.From.ID), Text: text, At: m.time(),
		Direct: m.Chat.Type == "private", Edited: u.Edited != nil, Relayed: m.relayed(entities) || rich.quotes,
	}
	out.Forwarded = m.has("forward_origin", "forward_date")
	out.Addressed = out.Direct || mentioned || rich.mentionsBot
	out.Unreadable = text == "" && !out.Edited

	forAnotherBot := false
	if parts := command.FindStringSubmatch(text); parts != nil {
		forAnotherBot = parts[2] != "" && !strings.EqualFold(parts[2], bot.UserName)
		if !forAnotherBot {
			out.Text, out.Addressed = parts[1]+parts[3]+text[len(parts[0]):], true
		}
	}
	// In a topic, a message that replies to nothing arrives as a reply to the topic's first message.
	if parent := m.ReplyTo; parent != nil && !m.hasTopicOpener(parent) {
		out.ReplyTo = parent.id()
		out.Addressed = out.Addressed || parent.From.ID == bot.ID
	}
	// An anonymous admin has a sender_chat, and a made-up sender. A person's edit withdraws the
	// consent in what it edits, whatever it turns that into.
	if !isPerson(m.From) || m.has("sender_chat") || forAnotherBot && !out.Edited {
		return out.Interjection(), !out.Edited && !out.Direct
	}
	return out, true
}

func (m *message) hasTopicOpener(parent *message) bool {
	return parent.has("forum_topic_created") || (m.InTopic && parent.ID == m.Thread)
}

func (m *message) id() string { return strconv.FormatInt(m.ID, 10) }

func (m *message) chat() string {
	if m.InTopic {
		return account(m.Chat.ID) + ":" + strconv.FormatInt(m.Thread, 10)
	}
	return account(m.Chat.ID)
}

func (m *message) time() time.Time {
	// Some stand-ins for the Bot API count milliseconds. As seconds, this is past the year 5000.
	const surelyMilliseconds = 1e11
	date := cmp.Or(m.EditDate, m.Date)
	if date > surelyMilliseconds {
		return time.UnixMilli(date)
	}
	return time.Unix(date, 0)
}

// relayed includes a reply to a message of another chat or topic, which must not pass for a bare yes.
func (m *message) relayed(entities []tgbotapi.MessageEntity) bool {
	isQuotation := func(e tgbotapi.MessageEntity) bool { return strings.HasSuffix(e.Type, "blockquote") }
	return m.has("forward_origin", "forward_date", "via_bot", "sender_business_bot", "quote", "external_reply") ||
		slices.ContainsFunc(entities, isQuotation)
}

// withoutMentions cuts each mention of the bot out of text, and reports whether there was one.
func withoutMentions(text string, entities []tgbotapi.MessageEntity, bot tgbotapi.User) (string, bool) {
	units := toUnits(text)
	var kept strings.Builder
	next := 0
	for _, e := range entities {
		if e.Offset < next || e.Length <= 0 || e.Length > len(units)-e.Offset {
			continue
		}
		end := e.Offset + e.Length
		byName := e.IsMention() && strings.EqualFold(fromUnits(units[e.Offset:end]), "@"+bot.UserName)
		if !byName && (e.Type != "text_mention" || e.User == nil || e.User.ID != bot.ID) {
			continue
		}
		kept.WriteString(fromUnits(units[next:e.Offset]))
		next = end
		if e.Offset == 0 && next < len(units) && (units[next] == ',' || units[next] == ':') {
			next++
		}
		if next < len(units) && units[next] == ' ' {
			next++
		}
	}
	kept.WriteString(fromUnits(units[next:]))
	return strings.TrimSpace(kept.String()), next > 0
}
