package discord

import (
	"strings"
	"unicode"

	"nod/cards"
	"nod/internal/lazy"
)

// markdown writes the card's lines so that Discord shows their text as it is.
func markdown(c cards.Card) string {
	lines := make([]string, len(c.Lines))
	for i, line := range c.Lines {
		lines[i] = markLine(markable(line))
	}
	return strings.Join(lines, "\n")
}

var stars = map[cards.Style]string{cards.Strong: "**", cards.Emphasis: "*"}

// markable rearranges a line so that no span's marks run into its neighbour's, and mends invalid UTF-8.
func markable(line cards.Line) (spans cards.Line) {
	add := func(text string, style cards.Style) {
		switch last := len(spans) - 1; {
		case text == "":
		case last >= 0 && spans[last].Style == style && style != cards.Block:
			spans[last].Text += text
		case last >= 0 && stars[style] != "" && stars[spans[last].Style] != "":
			spans = append(spans, cards.Span{Text: text}) // Stars cannot touch stars, so the style gives way.
		default:
			spans = append(spans, cards.Span{Text: text, Style: style})
		}
	}
	for _, span := range line {
		text := string([]rune(span.Text))
		if stars[span.Style] == "" {
			add(text, span.Style)
			continue
		}
		// Stars have to touch their text.
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		body := strings.TrimRightFunc(rest, unicode.IsSpace)
		add(text[:len(text)-len(rest)], cards.Plain)
		add(body, span.Style)
		add(rest[len(body):], cards.Plain)
	}
	return spans
}

func markLine(line cards.Line) string {
	var b strings.Builder
	for i, span := range line {
		if i > 0 && (span.Style == cards.Block || line[i-1].Style == cards.Block) {
			b.WriteByte('\n')
		}
		switch span.Style {
		case cards.Code:
			b.WriteString(code(span.Text))
		case cards.Link:
			b.WriteString("<" + span.Text + ">") // The brackets keep it from unfurling.
		case cards.Block:
			b.WriteString(block(span.Text))
		default:
			b.WriteString(stars[span.Style] + escape(span.Text) + stars[span.Style])
		}
	}
	return b.String()
}

var (
	lineMark   = lazy.Regexp(`(?m)^([\s\p{Z}]*)([#>+-])`)
	listNumber = lazy.Regexp(`(?m)^([\s\p{Z}]*\d+)\.(\s|$)`)
	// Clients draw invitations, gifts and message links by themselves, whatever the flags say.
	discordHost = lazy.Regexp(`(?i)(discord(?:app)?)\.`)
)

// escape puts a backslash before whatever could start markup. The start of text counts as the
// start of a line, as it does for Discord inside stars.
func escape(text string) string {
	var b strings.Builder
	for i, r := range text {
		// A colon with more text right behind it can start a link or an emoji's name.
		joins := r == ':' && i+1 < len(text) && text[i+1] != ' '
		if joins || strings.ContainsRune("\\*_~|`<[@", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	text = lineMark().ReplaceAllString(b.String(), `$1\$2`)
	text = listNumber().ReplaceAllString(text, `$1\.$2`)
	return discordHost().ReplaceAllString(text, `$1\.`)
}

// code has no way to escape a backtick within, so each one stands between two pieces of code.
func code(text string) string {
	pieces := strings.Split(text, "`")
	for i, piece := range pieces {
		if piece != "" {
			pieces[i] = "`" + piece + "`"
		}
	}
	return strings.Join(pieces, "\\`")
}

// block starts with a line break, or its first line could be taken for the name of a language.
// Any three backticks in a row would end it, so a zero-width space parts them and they look as
// they did. One in the call itself is spelled out by then, so the two cannot be confused.
func block(text string) string {
	for strings.Contains(text, "```") {
		text = strings.ReplaceAll(text, "```", "``\u200b`")
	}
	return "```\n" + text + "\n```"
}
