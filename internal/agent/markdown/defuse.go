package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"nod/cards"
	"nod/internal/lazy"
)

var (
	word = lazy.Regexp(`\S+`)
	// A mention, a command, or an address of any kind, which a file's name can also be.
	linkable = lazy.Regexp(`@[\pL\pN_]|(?:^|[^\pL\pN_])/[\pL\pN_]|://|[\pL\pN_][.。]\pL{2}|\d\.\d+\.\d+\.\d`)
)

// defuse makes a line safe. It works on the whole line's text, as a platform does: "@" in one
// style and a name in the next is still a mention.
func defuse(line cards.Line, mask func(string) string) cards.Line {
	for i := range line {
		line[i].Text = visible(line[i].Text)
	}
	text := textOf(line)
	if masked := mask(text); masked != text {
		style := cards.Plain
		if isBlock(line) {
			style = cards.Block
		}
		line, text = cards.Line{{Text: masked, Style: style}}, masked
	}
	if isBlock(line) {
		return line
	}
	styles := make([]cards.Style, 0, len(text)) // One for each byte.
	for _, span := range line {
		for range len(span.Text) {
			styles = append(styles, span.Style)
		}
	}
	for _, at := range word().FindAllStringIndex(text, -1) {
		rest := strings.TrimLeft(text[at[0]:at[1]], `("'“‘`)
		if core := strings.TrimRight(rest, `)"'”’.,;:!?`); linkable().MatchString(core) {
			for i := range len(core) {
				styles[at[1]-len(rest)+i] = cards.Code
			}
		}
	}
	var safe cards.Line
	for start, end := 0, 1; end <= len(text); end++ {
		if end == len(text) || styles[end] != styles[start] {
			safe, start = append(safe, cards.Span{Text: text[start:end], Style: styles[start]}), end
		}
	}
	return safe
}

// visible spells out hidden characters as a card does, but lets emoji and joined scripts be.
func visible(text string) string {
	const nonJoiner, joiner, textStyle, emojiStyle = 0x200C, 0x200D, 0xFE0E, 0xFE0F
	var b strings.Builder
	joinable := false
	for _, r := range text {
		switch {
		case r == textStyle || r == emojiStyle:
			continue
		case r == '\n' || r == '\t' || r >= ' ' && r <= '~', joinable && (r == joiner || r == nonJoiner):
			b.WriteRune(r)
		case unicode.IsSpace(r):
			b.WriteByte(' ')
		default:
			b.WriteString(cards.Quote(string(r), cards.MaxUnits).Text)
		}
		joinable = r >= utf8.RuneSelf && unicode.IsPrint(r)
	}
	return b.String()
}
