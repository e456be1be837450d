package discord

import (
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/internal/lazy"
	"nod/surfaces"
)

// The library's own types predate forwards, and lose a whole message to a component they do not know.

type user struct {
	ID     string `json:"id"`
	Name   string `json:"username"`
	Bot    bool   `json:"bot"`
	System bool   `json:"system"`
}

func (u user) isPerson() bool { return u.ID != "" && !u.Bot && !u.System }

type message struct {
	place
	ID        string                `json:"id"`
	Type      discordgo.MessageType `json:"type"`
	Author    user                  `json:"author"`
	Webhook   string                `json:"webhook_id"`
	Content   string                `json:"content"` // Empty when withheld: in a guild, unless it pings the bot.
	Mentions  []user                `json:"mentions"`
	Timestamp time.Time             `json:"timestamp"`
	EditedAt  time.Time             `json:"edited_timestamp"`

	Reference struct {
		Type    int    `json:"type"`
		Message string `json:"message_id"`
	} `json:"message_reference"`
	Parent    *message `json:"referenced_message"`
	Snapshots []struct {
		Message message `json:"message"`
	} `json:"message_snapshots"`
	Embeds []struct {
		Title       string `json:"title"`
		Description string `json:"description"`
	} `json:"embeds"`
}

var (
	mention      = lazy.Regexp(`<@!?(\d+)>([,:]? ?)`)
	blockQuote   = lazy.Regexp(`(?m)^\s*(>|>>>)\s`)
	slashCommand = lazy.Regexp(`^/\w+[.,!?]*(\s|$)`)
)

// isWritten leaves out Discord's own notices, which name a person as their author. The one for a
// new thread even has the thread's name as its content.
func (m *message) isWritten() bool {
	return m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply
}

func (m *message) isFromPerson() bool { return m.Author.isPerson() && m.Webhook == "" }

// read puts the message in the terms of the Surface contract.
func (m *message) read(chat, bot string, direct bool) surfaces.Message {
	text, mentioned := m.withoutMentions(bot)
	out := surfaces.Message{
		ID: m.ID, Chat: chat, From: prefix + m.Author.ID, Text: text, At: m.Timestamp, Direct: direct,
		Addressed: direct || mentioned || slashCommand().MatchString(text),
		Relayed:   blockQuote().MatchString(m.Content) || blockQuote().MatchString(text),
	}
	if m.Reference.Type != 0 || len(m.Snapshots) > 0 {
		out.Relayed = true
		for _, forwarded := range m.Snapshots {
			out.Text = strings.TrimSpace(out.Text + "\n" + forwarded.Message.Content)
		}
	} else if out.ReplyTo = m.Reference.Message; m.Parent != nil && m.Parent.Author.ID == bot {
		out.Addressed = true
	}
	return out
}

// withoutMentions cuts out the bot's mentions, reports whether there was one, and writes other
// people's as they looked to the writer.
func (m *message) withoutMentions(bot string) (text string, mentioned bool) {
	text = mention().ReplaceAllStringFunc(m.Content, func(found string) string {
		parts := mention().FindStringSubmatch(found)
		id, after := parts[1], parts[2]
		if id == bot {
			mentioned = true
			return ""
		}
		if i := slices.IndexFunc(m.Mentions, func(u user) bool { return u.ID == id && u.Name != "" }); i >= 0 {
			id = m.Mentions[i].Name
		}
		return "@" + id + after
	})
	return strings.TrimSpace(text), mentioned
}
