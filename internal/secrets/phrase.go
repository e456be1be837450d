package secrets

import (
	"slices"
	"strings"
	"unicode"
)

const (
	maxPhraseWords = 24 // The longest seed phrase.
	minBareWords   = 4
	// grammar has the words by which a sentence differs from a passphrase.
	grammar = `a an the and or but not no nor is are was were be been being has have had do does did can cannot could
		must may will would should to of in on at by for from with without as if when that which this these it its
		your my our their his her you we they too very so than only same still never always via per`
	// shopTalk has the words of those who speak of a password.
	shopTalk = "character* chars digit* letter* length minimum maximum credential* login field required invalid"
	// compounds end the names of things about a password: the password manager.
	compounds = `fields manager* polic* reset* recovery strength prompt* change changes check checks expiry history storage
		support generator entry entries dialog screen button toggle reveal header* column* rules format method* option*
		feature* access provider* helper* store vault keychain keyring logins signin issues errors attempts hashes changer
		updates module handler service string secrets variable parameter* argument* setting* config* database auth autofill
		fallback reuse usage limits safety security complexity visibility please instead before after`
)

var (
	plainWords = lazyRegexp(`^[\pL\d]+(?:,? [\pL\d]+){1,23}[.!]?$`)
	// letterGroups is an app password of Google's.
	letterGroups = lazyRegexp(`^[a-z]{4}(?: [a-z]{4}){3}\b`)
)

// isRemark reports whether a value says something about a field: "is too short".
func isRemark(value string) bool {
	first, rest, _ := strings.Cut(strings.ToLower(value), " ")
	if rest != "" && topicOf(value) == ofPasswords && mixOf(value).digits == 0 && !isLower(value[0]) { // A form's label.
		return true
	}
	return rest != "" && listed("is has was must should can't cannot does doesn't too", first) && !endsInNumber(rest)
}

// isPhrase reports whether a value is several plain words that make no sentence: correct horse battery staple.
func isPhrase(value string, minWords int) bool {
	words := strings.Split(value, " ")
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ' ' && r != '!' }
	if len(words) < minWords || len(words) > maxPhraseWords || strings.ContainsFunc(value, isOther) {
		return false
	}
	return !slices.ContainsFunc(words, func(w string) bool {
		lower := strings.ToLower(w)
		return w == "" || listed(grammar, lower) || listed(shopTalk, lower) || listed(passwordNouns, lower)
	})
}

// findPhrase finds a passphrase that a sentence gives from text[at] on, and reports whether there is one. Without
// quotes, only the end of its clause shows where it ends, and only a link where it starts.
func (sc *scan) findPhrase(at int, linked bool) bool {
	text := sc.text[:min(len(sc.text), at+maxValueBytes)]
	start := skipBlanks(text, at)
	rest, minWords := text[start:], minBareWords
	length := strings.IndexAny(rest+"\n", "\r\n\".,")
	for _, pair := range proseQuotes {
		if inside, opens := strings.CutPrefix(rest, pair[0]); opens && pair[0] != "`" {
			start, length, minWords = start+len(pair[0]), strings.Index(inside, pair[1]), 2
		}
	}
	groups := letterGroups().FindString(rest)
	if isPhrase(groups, minBareWords) && consonants().MatchString(strings.ReplaceAll(groups, " ", "")) {
		length, linked = len(groups), true
	}
	if length < 0 {
		return false
	}
	phrase, isQuoted := text[start:start+length], minWords < minBareWords
	if isQuoted { // There it may have an article.
		phrase = strings.Replace(phrase, " the ", " ", 1)
	}
	if !linked && !isQuoted || !isPhrase(phrase, minWords) {
		return false
	}
	words := strings.Fields(text[start : start+length])
	describing := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return len(w) < 4 || !isPredicate(w) })
	if 2*len(describing) >= len(words) || minWords == minBareWords && strings.HasSuffix(words[0], "ed") {
		return false
	}
	sc.found = true
	sc.mask(start, start+length)
	return true
}
