package provider

import "nod/internal/lazy"

// pieces are about the longest that a tokenizer keeps whole, so a text has hardly fewer tokens than pieces.
var pieces = lazy.Regexp(`[A-Z]{0,6}[a-z]{1,12}|[A-Z]{1,8}|\d{1,3}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]{1,2}|` +
	`[^\x00-\x7f]{1,5}|[-=_*#./~+]{4,}|[[:punct:]]{2,4}| [[:punct:]]|[,.:;?!] `)

// ReadOnlyPart reports whether a provider's count of input tokens is far below what the texts must
// take. Ollama cuts a prompt that is too long to about half its context, and says so in no other way.
// A count of zero is no count.
func ReadOnlyPart(counted int, texts ...string) bool {
	fewest := 0
	for _, text := range texts {
		fewest += len(pieces().FindAllStringIndex(text, -1))
	}
	return counted > 0 && 5*counted < 4*fewest
}
