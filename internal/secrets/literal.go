package secrets

import (
	"regexp"
	"sort"
	"strings"
	"sync"
)

// maxContextChecks bounds how often a scan reads a command line from its start.
const maxContextChecks = 64

// minPasswordBytes is the shortest value that is taken for a password by its looks.
const minPasswordBytes = 6

const (
	plainQuotes = `'[^']*'|"(?:[^"\\$` + "`" + `]|\$\w)*"`
	// launcher is what may stand before a program and hands on its arguments untouched.
	launcher = `(?:\w+=(?:[\w./:@-]|` + plainQuotes + `)*|export|env|time|nohup|sudo(?: -[EHSn]| -u [\w-]+)*|npx|` +
		`(?:docker|podman|kubectl|docker-compose|docker compose) (?:exec|run)` +
		`(?: -[itdT]+| --rm| -[nu] [\w-]+| -e \w+=[\w.-]*)*(?: -e| \w[\w./:-]*(?: --)?))[ \t]+`
	// plainCommands has nothing that changes what a later quote means: no comment, here-document or bracket.
	plainCommands = `(?:(?:[^'"\\#<(){}$` + "`" + `]|\$\w|` + plainQuotes + `)*(?:[;|\n]|&&))?`
)

var (
	launchers    = lazyRegexp(`^(?:` + launcher + `)*$`)
	commandStart = lazyRegexp(`^` + plainCommands + `[ \t]*(?:` + launcher + `)*(?:[\w./-]*/)?$`)
	// reference is a value that stands for a credential however it is quoted.
	reference = lazyRegexp(`^(?:\$[A-Z_][A-Z0-9_]*|\$[a-z_.:]*(?i:pass|secret|token|key|env)[\w.:]*|\$\d|\$[{(].*|` +
		`\{\{.*|\{[A-Za-z_.]*\d?\}|<[A-Za-z_ .-]+>|\[[A-Za-z_ ]*\]|\{%.*)$|\[masked:`)
	// usualEnding is that of a country, an address, a well-known domain, a file or a credential's name in code.
	usualEnding = lazyRegexp(`(?i)\.(?:\w\w|\d+|com|net|org|app|dev|info|cloud|example|test|internal|local|lan|` +
		`txt|env|pem|json|ya?ml|\w*(?:pass|pw|secret|token|key)\w*)$`)
	variable = lazyRegexp(`(?:^|[^\\$])\$[A-Za-z_]`)
)

func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// stringAt returns the string of the document that holds text[at].
func (sc *scan) stringAt(at int) leaf {
	i := sort.Search(len(sc.leaves), func(i int) bool { return sc.leaves[i].text.start > at })
	return sc.leaves[max(0, i-1)]
}

// startsShellCommand reports whether a shell is sure to take text[at] for a program or an assignment,
// outside any quotes.
func (sc *scan) startsShellCommand(at int) bool {
	in := sc.stringAt(at)
	sc.contextChecks++
	if sc.contextChecks > maxContextChecks || at < in.text.start || at-in.text.start > maxCommandBytes {
		return false
	}
	return commandStart().MatchString(sc.text[in.text.start:at])
}

// hideWord masks a word that its place marks as a credential. direct reports whether its quotes are sure
// to be read once, as they are written.
func (sc *scan) hideWord(w word, direct func() bool) {
	if !sc.hideLiteral(w, direct) && isLiteral(sc.str(w)) {
		sc.hideValue(w.span)
	}
}

// hideDotted masks a password such as Pa55.word, which is spelled like a host, where it can be none.
func (sc *scan) hideDotted(w word, sure func() bool) bool {
	value := sc.str(w)
	if !strings.Contains(value, ".") || strings.Contains(value, "/") || !tokenChars.all(value) {
		return false
	}
	if isOdd := mixOf(value).allKinds() || !usualEnding().MatchString(value); !isOdd || !sure() {
		return false
	}
	sc.found = true
	sc.mask(w.start, w.end)
	return true
}

// hideLiteral masks a value with symbols in it, if they cannot be shell syntax, and reports whether it did.
func (sc *scan) hideLiteral(w word, direct func() bool) bool {
	value := sc.str(w)
	if len(value) < 4 || len(value) > maxValueBytes || tokenChars.all(value) || !isData(w, value) ||
		hasPrefix(sc.text[w.end-1:], "$(", "${") {
		return false
	}
	switch {
	case isInert(value), w.quote != "" && direct(), w.quote == "" && isEscaped(value) && direct():
		sc.found = true
		sc.masks = append(sc.masks, w.span)
		return true
	case w.quote != "" && strings.IndexByte("$<{[", value[0]) >= 0 && isPasswordLike(value) && tokenChars.all(value[1:]):
		sc.hideValue(span{w.start + 1, w.end})
		return true
	}
	return false
}

// isData reports whether a value holds no reference, substitution, path or host.
func isData(w word, value string) bool {
	expands := w.quote != "'" && w.quote != argvQuote && variable().MatchString(value)
	if expands || strings.ContainsAny(value, "`\r\n\x00") || strings.Contains(value, "$(") ||
		strings.Contains(value, "${") || strings.Contains(value, "://") || reference().MatchString(value) {
		return false
	}
	if isPath(value) || strings.IndexByte("$<{[", value[0]) < 0 && isPlaceholder(value) {
		return false
	}
	for at := 0; at < len(value); at++ {
		end := nameChars.end(value, at)
		if isHost(strings.TrimRight(value[at:end], ".")) {
			return false
		}
		at = end
	}
	return true
}

var inertChars = alnumAnd("_-.+/=~%@!#^:$*?[]{}")

// isInert reports whether a value stays one word and names no variable, however often a shell reads it.
// A pattern with a slash is a path.
func isInert(value string) bool {
	plain := strings.ReplaceAll(value, "$$", "")
	return inertChars.all(value) && !variable().MatchString(plain) && !strings.Contains(value, "/") &&
		isPasswordLike(value) && !hasPrefix(value, "*", "?")
}

// isEscaped reports whether every symbol of an unquoted value has a backslash.
func isEscaped(value string) bool {
	for at := tokenChars.end(value, 0); at < len(value); at = tokenChars.end(value, at+2) {
		if value[at] != '\\' {
			return false
		}
	}
	return true
}

// isPlainWord reports whether value could be a word of prose, a subcommand or an option's name.
func isPlainWord(value string) bool {
	return strings.TrimFunc(value, func(r rune) bool { return 'a' <= r && r <= 'z' || r == '-' || r == '_' }) == ""
}

// isPasswordLike reports whether value has letters, and digits or symbols that names do not have.
func isPasswordLike(value string) bool {
	m := mixOf(value)
	inner := strings.TrimRight(value, ".!?*")
	return len(value) >= minPasswordBytes && m.letters() > 0 && !strings.Contains(value, " ") &&
		(m.digits > 0 || strings.ContainsAny(inner, "@!#%^$"))
}
