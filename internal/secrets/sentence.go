package secrets

import "strings"

// What is here reads a sentence from a noun on, word by word.

const (
	// links join a noun to its value, and fillers may follow them.
	links   = "is was are be 's ’s it's it’s reads : = - – — -> → ist lautet es est c'est é è är er"
	fillers = "now still just simply actually probably currently always also literally"
	// orders do as links do: when it asks for the password, type x.
	orders = "use type enter"
	// asides start what may stand between a noun and its link: the password for the old db is x.
	asides = "for of on to in at i you we that should will would must has here there again now " +
		"für de du del para da do"
	changeVerbs   = "set change changed changing reset update updated rotate rotated setting Set Change Reset Update"
	maxAsideWords = 12
)

// readStatement returns the word after a noun's link, or else the one after the noun. afterLink is where the
// link ends, or 0 with none. last reports whether the word ends its clause.
func (sc *scan) readStatement(start, at int) (value word, afterLink int, last bool) {
	text := sc.text[:min(len(sc.text), at+maxValueBytes)]
	isAsked := hasPrefix(text[at:], "? ") || hasSuffix(sc.lower[:start], "for the ", "for a ")
	if isAsked {
		at = len(text) - len(strings.TrimLeft(text[at:], "?,"))
	}
	for i := range maxAsideWords {
		w, end := readProse(text, at)
		lower, linked := strings.ToLower(sc.str(w)), afterLink > 0
		switch {
		case lower == "" && linked && hasPrefix(text[at-1:], ":\n"):
			line, _, _ := strings.Cut(strings.TrimLeft(text[at:], "\n"), "\n")
			if line = strings.TrimSuffix(line, `"`); maybePassword(line) && tokenChars.all(line) {
				at += strings.Index(text[at:], line)
				return word{span: span{at, at + len(line)}}, afterLink, true
			}
			return value, 0, false
		case lower == "", i == 0 && lower == "=":
			return value, afterLink, false
		case w.quote == "" && listed(links, lower), (i > 0 || isAsked) && !linked && listed(orders, lower),
			lower == "to" && !linked && sc.text[start:at] != "key" && anyListed(changeVerbs, sc.wordsBefore(at)):
			afterLink = end
		case linked && listed(orders, sc.text[wordChars.start(text, at):at]) && listed(asides, lower):
			afterLink = 0 // As in "the key to use for staging is".
		case linked && listed(fillers, lower):
			afterLink = end
		case isAsked && listed(fillers, lower):
		case linked && listed(changeVerbs, lower): // "It was reset" says nothing until "to".
			afterLink = 0
		case linked, i == 0 && !listed(asides, lower):
			rest := strings.TrimLeft(text[end:], " \t")
			return w, afterLink, endsClause(rest)
		}
		at = end
	}
	return value, 0, false
}

// connectives start another clause, or what is said in passing.
const connectives = "and but or so if then when for from please pls thanks thx btw # - — und an y e et"

// endsClause reports whether what follows a word is no more of its clause.
func endsClause(rest string) bool {
	next, _, _ := strings.Cut(rest, " ")
	return rest == "" || rest == "." || rest == "'" || listed(connectives, strings.TrimSuffix(next, ",")) ||
		hasPrefix(rest, "' ", "'\"\n", "\n", "\r", "\"\n", ". ", ".\n", ".\"\n", ", ", "(", "</", "<br")
}

var proseQuotes = [][2]string{{`"`, `"`}, {`'`, `'`}, {`\"`, `\"`}, {"`", "`"}, {"**", "**"}, {"“", "”"}, {"‘", "’"}}

// readProse returns the next word of a clause, without its quotes or punctuation. A colon is a word.
func readProse(text string, at int) (w word, end int) {
	if strings.HasPrefix(text[at:], " (") {
		at += strings.IndexByte(text[at:], ')') + 1
	}
	start := skipBlanks(text, at)
	rest := text[start:]
	for _, link := range []string{": ", ":\n", "'s ", "’s ", ", it's ", ", it’s ", ", it is ", "c'est "} {
		if strings.HasPrefix(rest, link) {
			end = start + len(link) - 1
			return word{span: span{start + strings.LastIndexByte(link[:len(link)-1], ' ') + 1, end}}, end
		}
	}
	if start == at {
		return word{}, at
	}
	for _, pair := range proseQuotes {
		inside, opens := strings.CutPrefix(rest, pair[0])
		if quoted, _, closes := strings.Cut(inside, pair[1]); opens && closes && !strings.ContainsAny(quoted, " \t\n") {
			start += len(pair[0])
			if pair[0] == "`" && !maybePassword(quoted) && strings.Count(quoted, "-") < 3 { // To a shell, it is a command.
				return word{}, at
			}
			return word{span{start, start + len(quoted)}, pair[0]}, start + len(quoted) + len(pair[1])
		}
	}
	length := strings.IndexAny(rest, " \t\r\n\"'`\\(),;|<")
	if length < 0 {
		length = len(rest)
	}
	if strings.HasPrefix(rest[length:], "(") { // A call in code.
		return word{}, at
	}
	end = start + len(strings.TrimRight(rest[:length], ".:?"))
	return word{span: span{start, end}}, end
}
