package secrets

import (
	"slices"
	"strings"
)

// insertRule finds the values that an INSERT gives to a column of passwords.
func insertRule() *rule {
	return &rule{
		keywords: []string{"insert into"},
		pattern:  lazyPattern(`(?i)\binsert into [^\s(]{1,64}\s{0,8}\(([^()]{1,512})\)\s{0,16}values`),
		report: func(sc *scan, groups []span) {
			var telling []int
			for i, column := range strings.Split(sc.text[groups[1].start:groups[1].end], ",") {
				name := strings.Trim(column, " \t\r\n\"`\\")
				if kindOf(strings.TrimSuffix(name, "_hash")) >= probable { // The statement may be what hashes it.
					telling = append(telling, i)
				}
			}
			sc.hideValuesOf(telling, groups[0].end)
		},
	}
}

// hideValuesOf reads the rows that start at text[at], and masks the strings in some of their columns.
func (sc *scan) hideValuesOf(columns []int, at int) {
	text := sc.text[:min(len(sc.text), at+maxSecretBytes)]
	for depth, column := 0, 0; at < len(text) && len(columns) > 0; at++ {
		switch c := text[at]; {
		case c == '(', c == '[' && depth > 0:
			depth++
		case depth == 0 && strings.IndexByte(", \t\r\n", c) < 0, c == ';':
			return
		case depth == 0:
			column = 0
		case c == ')', c == ']':
			depth--
		case c == ',' && depth == 1:
			column++
		case c == '\'':
			value := stringContent(text[at+1:])
			namesMethod := depth > 1 && len(value) < maxNameBytes && technicalTerm().MatchString(lowerASCII(value))
			if slices.Contains(columns, column) && (isPasswordLike(value) || depth == 1 && isChosen(value)) && !namesMethod {
				sc.hideWord(word{span: span{at + 1, at + 1 + len(value)}}, never)
			}
			at += len(value) + 1
		}
	}
}

// stringContent returns the text before the quote that closes a string. A backslash may be that of a string around
// the statement, so it escapes a quote only inside a word.
func stringContent(text string) string {
	for at := range len(text) {
		isEscaped := at > 0 && text[at-1] == '\\' && at+1 < len(text) && wordChars[text[at+1]]
		if text[at] == '\'' && !isEscaped {
			return text[:at]
		}
	}
	return text
}
