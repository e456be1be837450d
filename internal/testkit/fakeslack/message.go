package fakeslack

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"time"

	"nod/internal/testkit/testwait"
)

// maxBlocksBytes is not documented. Slack was seen to refuse at about this many characters.
const maxBlocksBytes = 13200

// Message is one of the bot's messages, as it was when it was read.
type Message struct {
	ID        string // Its timestamp.
	At        time.Time
	Text      string   // What its blocks show.
	Fallback  string   // Its text field, which notifications show.
	Buttons   []Button // Row after row.
	Edits     int
	Broadcast bool     // It is in a thread, and shows in the channel too.
	Pings     []string // Whatever in it would notify a person or a group.
	Unfurls   []string // The links that Slack would fetch.

	styled map[string][]string
	blocks []any
	chat   *Chat
}

// Button is a button of an actions block.
type Button struct {
	Label, Data, Style string
	action             string
}

// Look implements testwait.Message.
func (m Message) Look() testwait.Look { return testwait.Look{ID: m.ID, Text: m.Text, Edits: m.Edits} }

// Button returns the data of the first button with this label.
func (m Message) Button(label string) (data string, ok bool) {
	b := m.button(func(b Button) bool { return b.Label == label })
	return b.Data, b.action != ""
}

func (m Message) button(match func(Button) bool) Button {
	for _, b := range m.Buttons {
		if match(b) {
			return b
		}
	}
	return Button{}
}

// Styled lists the parts of the text that have a style: "bold", "italic", "code" or "pre".
func (m Message) Styled(style string) []string { return m.styled[style] }

// read fills in the message from a request, unless Slack would refuse it.
func (m *Message) read(params url.Values, unfurl bool) *Failure {
	if params.Has("blocks") && json.Unmarshal([]byte(params.Get("blocks")), &m.blocks) != nil {
		return refuse("invalid_blocks_format")
	}
	if m.Fallback = params.Get("text"); m.Fallback == "" && len(m.blocks) == 0 {
		return refuse("no_text")
	}
	l := readBlocks(m.blocks, false)
	switch {
	case l.problem != "":
		return &Failure{Description: "invalid_blocks", detail: l.problem}
	case len(encode(m.blocks)) > maxBlocksBytes:
		return refuse("msg_blocks_too_long")
	case len(m.blocks) == 0:
		l.lines = []string{html.UnescapeString(m.Fallback)}
	}
	l.parse(m.Fallback, true)
	m.Text, m.Buttons, m.Pings, m.styled = l.text(), l.buttons, l.pings, l.styled
	if unfurl {
		m.Unfurls = l.links
	}
	return nil
}

var (
	markedPing = regexp.MustCompile(`<[@!][^<>]+>`)
	markedLink = regexp.MustCompile(`<(https?://[^<>|]+)`)
	// Whether Slack acts on bare names and links depends on switches whose defaults differ by
	// method. Taking the worst case, they count whatever the switches say.
	barePing = regexp.MustCompile(`<[@!][^<>]+>|\B@\w+`)
	bareLink = regexp.MustCompile(`(https?://[^\s<>|]+)`)
)

// parse notes what Slack would make of markup.
func (l *layout) parse(markup string, bare bool) {
	ping, link := markedPing, markedLink
	if bare {
		ping, link = barePing, bareLink
	}
	l.pings = append(l.pings, ping.FindAllString(markup, -1)...)
	for _, found := range link.FindAllStringSubmatch(markup, -1) {
		l.links = append(l.links, found[1])
	}
}
