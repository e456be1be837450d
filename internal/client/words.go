package client

import (
	"slices"
	"strings"

	"nod/internal/lazy"
)

var (
	plainWord = lazy.Regexp(`^[\pL\pN_@%+=:,./-]+$`)
	// keywords are the plain words that a shell does not read as a program's name.
	keywords = strings.Fields(`case coproc declare do done elif else esac export fi for function if in
		let local nameref readonly select then time typeset until while @test`)
)

// Quote returns a shell line that parses back to exactly these words.
func Quote(argv ...string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		special := i == 0 && (strings.ContainsAny(word, "=%") || slices.Contains(keywords, word))
		if special || !plainWord().MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}
