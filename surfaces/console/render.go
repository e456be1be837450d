package console

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"nod/cards"
)

const (
	bar        = "  │ "
	barColumns = 4

	bold      = "1"
	dim       = "2"
	cyan      = "36"
	boldGreen = "1;32"
	boldRed   = "1;31"
)

var buttonColours = map[cards.ButtonStyle]string{cards.Neutral: bold, cards.Primary: boldGreen, cards.Danger: boldRed}

// style turns cards into text. The zero value is for a file or a pipe.
type style struct {
	terminal *os.File
	colour   bool
}

// card renders c, with the codes of e if it has any buttons.
func (s style) card(c cards.Card, e *entry) string {
	var b strings.Builder
	for _, line := range c.Lines {
		b.WriteString(s.line(line))
	}
	if !hasButtons(c) {
		return b.String()
	}
	for _, row := range c.Buttons {
		var choices []string
		for _, button := range row {
			code := s.paint(buttonColours[button.Style], e.number+e.letters[button.Data])
			choices = append(choices, code+" "+visible(button.Label))
		}
		b.WriteString("  " + strings.Join(choices, "   ") + "\n")
	}
	hint := fmt.Sprintf(`Type a code and press Enter, or reply as "#%s your words".`, e.number)
	return fmt.Sprintf("\n%s\n%s%s\n\n", s.paint(bold, "── Card "+e.number+" ──"), b.String(), s.paint(dim, hint))
}

func (s style) summary(text string, e *entry) string {
	if e == nil {
		return visible(text) + "\n"
	}
	return s.paint(bold, "Card "+e.number+":") + " " + visible(text) + "\n"
}

func (s style) line(line cards.Line) string {
	var out string
	for _, span := range line {
		switch span.Style {
		case cards.Block:
			if out != "" {
				out = endLine(out)
			}
			out += s.barred(span.Text)
		case cards.Code:
			out += s.paint(cyan, visible(span.Text))
		default:
			parts := strings.Split(span.Text, "\n")
			for i := range parts {
				if parts[i] = visible(parts[i]); span.Style == cards.Strong {
					parts[i] = s.paint(bold, parts[i])
				}
			}
			out += strings.Join(parts, "\n")
		}
	}
	return endLine(out)
}

func endLine(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// barred sets someone else's text apart. It wraps long lines itself, since the terminal would
// continue them at the margin, where they could pass for nod's.
func (s style) barred(text string) string {
	var room int
	if s.terminal != nil {
		total, _, _ := term.GetSize(int(s.terminal.Fd())) // Unknown is zero, and wraps nothing.
		room = total - barColumns
	}
	var b strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		b.WriteString(s.paint(dim, bar))
		used := 0
		for _, r := range visible(line) {
			if room > 0 && used > 0 && used+columns(r, used) > room {
				b.WriteString("\n" + s.paint(dim, bar))
				used = 0
			}
			b.WriteRune(r)
			used += columns(r, used)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// columns is the width of r, when used columns after the bar are taken.
func columns(r rune, used int) int {
	const tabStop = 8
	if r == '\t' {
		return tabStop - (barColumns+used)%tabStop
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func (s style) paint(code, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// visible spells out every character that could move the cursor, start an escape sequence or
// reorder the line. Tabs stay.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
