package cards

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Excerpt is a text, or its two ends and the number of characters left out between them.
type Excerpt struct {
	Head    string `json:"head"`
	Tail    string `json:"tail,omitempty"`
	Omitted int    `json:"omitted,omitempty"`
}

// Clip keeps as much of the two ends of text as fits maxUnits once it is made visible.
func Clip(text string, maxUnits int) Excerpt {
	return Excerpt{Head: text}.clip(maxUnits)
}

// String joins the ends around a mark that counts what is left out.
func (e Excerpt) String() string {
	if e.Omitted == 0 {
		return e.Head
	}
	return e.Head + " " + e.mark() + " " + e.Tail
}

func (e Excerpt) mark() string {
	return fmt.Sprintf("[… %s left out …]", count(e.Omitted, "character"))
}

func (e Excerpt) clip(maxUnits int) Excerpt {
	if e.units(maxUnits) <= maxUnits {
		return e
	}
	total := utf8.RuneCountInString(e.Head) + e.Omitted + utf8.RuneCountInString(e.Tail)
	end := e.Tail
	if e.Omitted == 0 {
		end = e.Head
	}
	head, tail := prefix(e.Head, maxUnits-maxUnits/3), suffix(end, maxUnits/3)
	return Excerpt{head, tail, total - utf8.RuneCountInString(head) - utf8.RuneCountInString(tail)}
}

// units is the visible size of both ends. It stops counting once it is past limit.
func (e Excerpt) units(limit int) int {
	n := 0
	for _, text := range []string{e.Head, e.Tail} {
		for _, r := range text {
			if n += runeUnits(r); n > limit {
				return n
			}
		}
	}
	return n
}

func prefix(text string, maxUnits int) string {
	for i, r := range text {
		if maxUnits -= runeUnits(r); maxUnits < 0 {
			return text[:i]
		}
	}
	return text
}

func suffix(text string, maxUnits int) string {
	start := len(text)
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if maxUnits -= runeUnits(r); maxUnits < 0 {
			break
		}
		start -= size
	}
	return text[start:]
}

func runeUnits(r rune) int {
	if hidden(r) {
		return len(spell(r))
	}
	return utf16.RuneLen(r)
}

// hidden reports whether r shows as nothing, passes for a plain space or reorders its neighbours.
func hidden(r rune) bool {
	const brailleBlank = 0x2800
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return r == brailleBlank || !unicode.IsPrint(r) ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func spell(r rune) string {
	return fmt.Sprintf("<U+%04X>", r)
}

// visible spells out every hidden character. Cut first: it makes text longer.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if hidden(r) {
			b.WriteString(spell(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Quote shows someone else's text within one line, cut with an ellipsis past maxUnits.
func Quote(text string, maxUnits int) Span {
	text = strings.Join(strings.Fields(text), " ")
	if short := prefix(text, maxUnits); short != text {
		text = prefix(short, maxUnits-1) + "…"
	}
	return Span{visible(text), Code}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
