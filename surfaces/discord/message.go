package discord

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/internal/lazy"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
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
		URL         string `json:"url"`
	} `json:"embeds"`
	Attachments []discordgo.MessageAttachment `json:"attachments"`
}

// uploads includes those of what m forwards.
func (m *message) uploads() (uploads []inbound.Upload) {
	for _, a := range m.Attachments {
		uploads = append(uploads, inbound.Upload{Name: a.Filename, MIME: a.ContentType, Size: a.Size, Source: a.URL})
	}
	for _, forwarded := range m.Snapshots {
		uploads = append(uploads, forwarded.Message.uploads()...)
	}
	return uploads
}

// previews are the embeds of m, and of what it forwards.
func (m *message) previews() (files []surfaces.File) {
	for _, e := range m.Embeds {
		if text := strings.TrimSpace(e.Title + "\n" + e.Description); text != "" {
			files = append(files, surfaces.File{Name: "preview of " + cmp.Or(e.URL, "a link"), Text: text})
		}
	}
	for _, forwarded := range m.Snapshots {
		files = append(files, forwarded.Message.previews()...)
	}
	return files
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

// interjects reports whether another bot or a webhook wrote it.
func (m *message) interjects(bot string) bool { return !m.isFromPerson() && m.Author.ID != bot }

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
		out.Relayed, out.Forwarded = true, text == ""
		for _, forwarded := range m.Snapshots {
			out.Text = strings.TrimSpace(out.Text + "\n" + forwarded.Message.Content)
		}
	} else if out.ReplyTo = m.Reference.Message; m.Parent != nil && m.Parent.Author.ID == bot {
		out.Addressed = true
	}
	return out
}

// received is what a person wrote or, if edited, changed. An edit withdraws consent whatever it
// says now, and even if Discord withholds that.
func (m *message) received(chat, bot string, direct, edited bool) surfaces.Message {
	out := m.read(chat, bot, direct)
	if edited {
		out.Edited, out.At = true, m.EditedAt
	} else {
		out.Unreadable, out.Files = out.Text == "", m.previews()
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
