package cards

import "strings"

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
