package cards

import (
	"slices"
	"sort"
	"strings"
)

// Fits reports whether a platform takes a card. It takes none of more than MaxUnits.
type Fits func(Card) bool

// The room for a call's text shrinks from the first of these to the second.
const (
	maxCallUnits = 2300
	minCallUnits = 120
)

// shrink renders a card with less and less room for other people's text, until it fits.
func shrink(fits Fits, render func(room int) Card) Card {
	for room := maxCallUnits; ; room = room * 7 / 8 {
		if card := render(room); fits(card) || room <= minCallUnits {
			return card
		}
	}
}

// Split spreads lines over as few cards as fit. It cuts a line only if no card could hold it.
func Split(lines []Line, fits Fits) []Card {
	var (
		pages []Card
		page  []Line
	)
	takes := func(before []Line, line Line) bool {
		return size(line) <= MaxUnits && fits(Card{Lines: append(slices.Clip(before), line)})
	}
	for _, line := range lines {
		for !takes(page, line) {
			if len(page) == 0 || !takes(nil, line) {
				var head Line
				if head, line = cutLine(line, page == nil, func(l Line) bool { return takes(page, l) }); head != nil {
					page = append(page, head)
				}
			}
			pages, page = append(pages, Card{Lines: page}), nil
			if line == nil {
				break
			}
		}
		if line != nil {
			page = append(page, line)
		}
	}
	if page != nil {
		pages = append(pages, Card{Lines: page})
	}
	return pages
}

// cutLine takes as much of a line as fits, and ends at a line break or a space where one is near.
// With must, it takes at least one character.
func cutLine(line Line, must bool, fits func(Line) bool) (head, rest Line) {
	units := sort.Search(MaxUnits, func(n int) bool { head, _ := splitLine(line, n+1); return !fits(head) })
	if must {
		units = max(units, len("<U+10FFFF>"))
	}
	head, rest = splitLine(line, units)
	if text := (Card{Lines: []Line{head}}).Text(); rest != nil {
		for _, gap := range []string{"\n", " "} {
			if i := strings.LastIndex(text, gap); i > len(text)*3/4 {
				return splitLine(line, size(Line{{Text: text[:i]}}))
			}
		}
	}
	return head, rest
}

func splitLine(line Line, units int) (head, rest Line) {
	for i, span := range line {
		text := prefix(span.Text, units)
		if text != "" {
			head = append(head, Span{text, span.Style})
		}
		if len(text) < len(span.Text) {
			return head, append(Line{{span.Text[len(text):], span.Style}}, line[i+1:]...)
		}
		units -= Excerpt{Head: text}.units(units)
	}
	return head, nil
}
