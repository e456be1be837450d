package slack

import (
	"cmp"
	"slices"
	"strings"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const slackbot = "USLACKBOT"

// The library's own types for these fail as a whole on one block element that they do not know.

type event struct {
	message
	Type     string
	Channel  string
	Current  message `json:"message"`
	Previous message `json:"previous_message"`
}

type message struct {
	Subtype string
	TS      string
	User    string
	Bot     string `json:"bot_id"`
	App     string `json:"app_id"`
	Edited  *struct{ TS string }

	Thread string `json:"thread_ts"`
	Parent string `json:"parent_user_id"`
	// Root stands in for Parent in a reply that was also sent to the channel.
	Root        struct{ User string }
	LatestReply string `json:"latest_reply"`

	Text        string
	Blocks      any
	Attachments []attachment
	Files       []struct {
		Name, Title, MIMEType string
		Size                  int
		URL                   string `json:"url_private"`
	}
}

// rootAuthor is who began the thread that m is in.
func (m message) rootAuthor() string { return cmp.Or(m.Parent, m.Root.User) }

func (m message) uploads() (uploads []inbound.Upload) {
	for _, f := range m.Files {
		name := cmp.Or(f.Name, f.Title, "file")
		uploads = append(uploads, inbound.Upload{Name: name, MIME: f.MIMEType, Size: f.Size, Source: f.URL})
	}
	return uploads
}

type attachment struct {
	Shared                         bool   `json:"is_share"`
	Unfurled                       bool   `json:"is_msg_unfurl"`
	URL                            string `json:"from_url"`
	AppURL                         string `json:"app_unfurl_url"`
	Pretext, Title, Text, Fallback string
	Blocks                         any
}

func (a attachment) text() string {
	body := joinLines([]string{unmark(a.Text), tableText(a.Blocks)})
	body = joinLines(append([]string{body}, blockTexts(a.Blocks, body)...))
	return joinLines([]string{unmark(a.Pretext), unmark(a.Title), cmp.Or(body, unmark(a.Fallback))})
}

func (a attachment) name() string {
	url := cmp.Or(a.URL, a.AppURL)
	if url == "" && tableText(a.Blocks) != "" {
		return "table"
	}
	return "preview of " + cmp.Or(url, "a link")
}

func joinLines(lines []string) string {
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
}

func (a attachment) isMessage() bool { return a.Shared || a.Unfurled }

// written is false for Slack's notes on who joined, what was pinned and the like.
func (m message) written() bool {
	subtypes := []string{"", "thread_broadcast", "file_share", "me_message", "bot_message"}
	return !timeOf(m.TS).IsZero() && slices.Contains(subtypes, m.Subtype)
}

func (m message) byBot() bool {
	return m.Bot != "" || m.Subtype == "bot_message" || m.User == "" || m.User == slackbot
}

func (id identity) wrote(m message) bool {
	return m.User == id.user || (m.Bot != "" && m.Bot == id.bot)
}

// read returns what a person wrote, changed or deleted in e, if anything.
// It leaves out app_mention, which only repeats a message event.
func (e event) read(self identity) (surfaces.Message, bool) {
	m, edited := e.message, e.Subtype == "message_changed" || e.Subtype == "message_deleted"
	switch {
	case e.Subtype == "message_deleted", e.Current.Subtype == "tombstone": // The latter had replies.
		m = e.Previous
		m.Text, m.Blocks, m.Attachments = "", nil, nil
	case edited && e.Previous.TS != "" && e.Current.Text == e.Previous.Text:
		return surfaces.Message{}, false // A link unfurled, or a reply came.
	case edited:
		m = e.Current
		m.Parent = cmp.Or(m.Parent, e.Previous.Parent)
	}
	if e.Type != "message" || e.Channel == "" || !m.written() || self.wrote(m) {
		return surfaces.Message{}, false
	}

	out := m.content(self)
	if edited {
		out.Edited, out.At = true, cmp.Or(timeOf(e.TS), out.At)
	}
	at := place{Channel: e.Channel}
	switch {
	case m.Thread == "" || m.Thread == m.TS:
		if !at.direct() {
			out.Thread = place{e.Channel, m.TS}.chat(m.User)
		}
	case m.rootAuthor() == self.user:
		out.ReplyTo, out.UnderRoot, out.Addressed = m.Thread, true, true
	default:
		at.Thread = m.Thread
	}
	out.Chat, out.Direct = at.chat(m.User), at.direct()
	if m.byBot() {
		return out.Interjection(), !edited && !out.Direct
	}
	out.Addressed = out.Addressed || out.Direct
	out.Unreadable = out.Text == "" && !out.Edited
	return out, true
}

// content is the part of a message that does not depend on where it is.
func (m message) content(self identity) surfaces.Message {
	markup, mentioned := withoutMentions(m.Text, self.user)
	parts := []string{withEmoji(unmark(markup), m.Blocks)}
	out := surfaces.Message{
		ID: m.TS, From: prefix + m.User, At: timeOf(m.TS), Addressed: mentioned, Edited: m.Edited != nil,
		Relayed: m.App != "" || quotes(m.Text, m.Blocks) || slices.ContainsFunc(m.Attachments, attachment.isMessage),
	}
	out.Forwarded = parts[0] == "" && slices.ContainsFunc(m.Attachments, attachment.isMessage)
	if m.byBot() {
		// An app can post under a person's name, and that is not their word.
		out.From, out.Relayed = prefix+cmp.Or(m.Bot, slackbot), true
		parts = append(parts, blockTexts(m.Blocks, m.Text)...)
	}
	if table := tableText(m.Blocks); table != "" {
		out.Files = append(out.Files, surfaces.File{Name: "table", Text: table})
	}
	for _, a := range m.Attachments {
		switch {
		case a.isMessage() || m.byBot():
			parts = append(parts, a.text())
		case a.text() != "":
			out.Files = append(out.Files, surfaces.File{Name: a.name(), Text: a.text()})
		}
	}
	out.Text = joinLines(parts)
	return out
}
