package cards

import (
	"fmt"
	"strings"
)

const maxQuoteUnits = 160

// Say fills each %s in format with someone else's text, quoted. format is nod's own words.
func Say(format string, quoted ...string) Line {
	var line Line
	for _, text := range quoted {
		before, after, _ := strings.Cut(format, "%s")
		line = append(line, Span{before, Plain}, Quote(text, maxQuoteUnits))
		format = after
	}
	return append(line, Span{format, Plain})
}

// Reply is a message with no buttons. Lines that do not fit are counted in their place.
func Reply(lines ...Line) Card {
	const countUnits = 40
	left := MaxUnits - countUnits
	for i, line := range lines {
		if left -= size(line); left < 0 {
			more := Line{{fmt.Sprintf("[… %s left out]", count(len(lines)-i, "line")), Plain}}
			return Card{Lines: append(lines[:i:i], more)}
		}
	}
	return Card{Lines: lines}
}
