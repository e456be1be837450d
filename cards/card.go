// Package cards describes what nod shows to people, in a form that every platform can render.
package cards

import (
	"strings"
	"unicode/utf16"
)

// MaxUnits bounds Card.Text, in UTF-16 code units. Telegram allows 4,096.
const MaxUnits = 3900

// Style says how a span is shown. No style is ever parsed as markup.
type Style int

// On a card, text that nod did not write is always Code or Block, where platforms link nothing.
// An agent's reply uses every style, so no style may ping or unfurl.
const (
	Plain    Style = iota
	Strong         // bold
	Code           // fixed width, within a line
	Block          // fixed width, alone on its line; may hold line breaks
	Emphasis       // italic
	Link           // a message's address, as its platform gave it
)

// Span is a run of text in one style. Invisible characters in it are already made visible.
type Span struct {
	Text  string
	Style Style
}

// Line is one paragraph of a card.
type Line []Span

// ButtonStyle is how much a button stands out.
type ButtonStyle int

// Each platform shows these in its own colours.
const (
	Neutral ButtonStyle = iota
	Primary             // allows, as narrowly as the card can
	Danger              // denies
)

// Button is a choice on a card. It carries an id and no authority.
type Button struct {
	Label string
	Data  string // At most 64 bytes of ASCII; comes back in a click.
	// WithNote, if set, labels a twin of this button that asks for a note first. Only surfaces on
	// which a person cannot reply to one message show it.
	WithNote string
	Style    ButtonStyle
}

// Card is any message from nod: an approval card, a notice, a digest or a reply.
type Card struct {
	Lines   []Line     // The first is what a phone's notification shows.
	Buttons [][]Button // Rows. An edit with none removes those that were there.
	Quiet   bool       // Post it without a sound.
	// Summary says in one line what an edit changed, for surfaces that cannot edit.
	Summary string
	// ReplyTo, if set, is the id of a message that nod posted in the same chat with no ReplyTo. The
	// card goes in that message's thread, or as a reply to it, and still belongs to the same chat:
	// for its edits, its clicks and replies to it. An edit ignores it.
	ReplyTo string
}

// Units is the length of Text in UTF-16 code units.
func (c Card) Units() int {
	return len(utf16.Encode([]rune(c.Text())))
}

// Text is the card without styles or buttons.
func (c Card) Text() string {
	var b strings.Builder
	for i, line := range c.Lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		for _, span := range line {
			b.WriteString(span.Text)
		}
	}
	return b.String()
}
