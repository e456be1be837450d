package secrets

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNameBytes = 64
	// maxValueBytes is how much of a value is read to judge it.
	maxValueBytes = 256
)

// kind is what a name says about its value.
type kind int

const (
	unnamed  kind = iota // Nothing.
	harmless             // It is no credential: page_token, public_key.
	likely               // It is one if it looks random: token, secret.
	certain              // Any literal is one: password, api_key.
)

func kindOf(name string) kind {
	flat := flatten(strings.TrimRight(name, "0123456789"))
	lower := strings.ToLower(name)
	variable := name == strings.ToUpper(name)
	switch {
	case hasPrefix(lower, "--no-", "--ask-"):
		return harmless
	case hasSuffix(flat, "password", "passwd", "passphrase", "clientsecret"),
		hasSuffix(name, "_PASS", "_PWD"):
		return certain
	case strings.HasSuffix(flat, "secret"):
		return likelyUnless(variable)
	case hasSuffix(lower, "_pass", "_pwd"), lower == "pwd" && !variable, hasSuffix(flat, "credential", "credentials"):
		return likely
	}
	qualifier, isToken := strings.CutSuffix(flat, "token")
	if !isToken {
		var isKey bool
		if qualifier, isKey = strings.CutSuffix(flat, "key"); !isKey {
			return unnamed
		}
	}
	switch {
	case hasSuffix(qualifier, "page", "pagination", "next", "prev", "previous", "cursor", "continuation", "sync",
		"resume", "idempotency", "request", "cache", "public", "csrf", "xsrf", "partition", "sort", "object"):
		return harmless
	case hasSuffix(qualifier, "api", "access", "auth", "secret", "private", "refresh", "bearer", "bot",
		"signing", "encryption"):
		return certain
	case isToken:
		return likelyUnless(variable)
	}
	return unnamed
}

// flatten spells api_key, API-KEY and apiKey alike.
func flatten(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// likelyUnless rates a name that code also uses for other things; an environment variable seldom does.
func likelyUnless(variable bool) kind {
	if variable {
		return certain
	}
	return likely
}

// findNamed finds values that the name before them gives away: NAME=value, "name": "value", --name value.
func (sc *scan) findNamed() {
	for _, word := range []string{"pass", "pwd", "secret", "token", "key", "credential"} {
		done := 0
		for at := range occurrences(sc.lower, word) {
			if at < done {
				continue
			}
			end := wordChars.end(sc.text, at)
			name := sc.text[wordChars.start(sc.text, end, maxNameBytes):end]
			done = end
			if value, ok := sc.valueAfter(name, end); ok {
				value.end = tokenChars.end(sc.text, value.end) // Only the start of a long value was read.
				done = sc.hideValue(value)
			}
		}
	}
}

// valueAfter returns the credential that is given to the name that ends at text[at], if there is one.
func (sc *scan) valueAfter(name string, at int) (span, bool) {
	end := min(len(sc.text), at+maxValueBytes)
	op, quote, rest := cutOperator(name, sc.text[at:end])
	if op == "" {
		return span{}, false
	}
	k := kindOf(name)
	start := end - len(rest)
	n := tokenChars.end(rest, 0)
	if quote != "" {
		line, _, _ := strings.Cut(rest, "\n")
		quoted, _, _ := strings.Cut(line, quote)
		n = len(quoted)
	}
	value := rest[:n]
	ok := k >= likely && isLiteral(value) && !echoesName(name, value) &&
		(k == certain || looksRandom(value) && !strings.Contains(value, " ")) &&
		(quote != "" || isBareValue(name, op, value, rest[n:]))
	// To a shell, => writes a file, whose name must stay in sight.
	if ok && strings.Contains(op, ">") && (mixOf(value).digits == 0 || strings.ContainsAny(value, "./")) && !opaque(value) {
		sc.found = true
		return span{}, false
	}
	return span{start, start + n}, ok
}

// cutOperator reads what joins a name to its value, with its blanks, and the value's opening quote.
func cutOperator(name, text string) (op, quote, rest string) {
	closing, text := cutQuote(text)
	text = strings.TrimPrefix(text, "]")
	rest = strings.TrimLeft(text, " \t")
	spaced := len(rest) < len(text)
	switch {
	case hasPrefix(rest, "==", "::"):
		return "", "", ""
	case hasPrefix(rest, ":=", "=>"), spaced && strings.HasPrefix(rest, "is "):
		rest = rest[2:]
	case hasPrefix(rest, "= ", "=\t") && !spaced:
		return "", "", "" // To a shell, the next word is a command.
	case hasPrefix(rest, "=", ":"):
		rest = rest[1:]
	case !spaced || !strings.HasPrefix(name, "--"):
		return "", "", ""
	}
	rest = strings.TrimLeft(rest, " \t")
	op = text[:len(text)-len(rest)]
	quote, rest = cutQuote(rest)
	// In prompt("Password: ") the quote ends a string and opens none.
	if quote != "" && closing == "" && rest != "" && strings.IndexByte(" \t,;)+", rest[0]) >= 0 {
		return "", "", ""
	}
	return op, quote, rest
}

func cutQuote(text string) (quote, rest string) {
	for _, q := range []string{`"`, `'`, `\"`, `\'`} {
		if after, ok := strings.CutPrefix(text, q); ok {
			return q, after
		}
	}
	return "", text
}

// isBareValue tells an unquoted value in a command or a settings file from an expression in code.
func isBareValue(name, op, value, after string) bool {
	variable := name == strings.ToUpper(name)
	m := mixOf(value)
	switch {
	case hasPrefix(after, "(", "[", "{", "<"), strings.HasPrefix(value, "-"), strings.Contains(op, ":="):
		return false
	case strings.HasPrefix(name, "--"), op == "=" && variable:
		return true
	case isSelector(value), isKeyIdentifier(value):
		return false
	case op == "=":
		return m.digits > 0 || !hasPrefix(after, ",", ")")
	case op == ": " && variable && strings.Contains(name, "_") && (after == "" || hasPrefix(after, "\n", "\r")):
		return true
	}
	value = strings.TrimRight(value, ".!:")
	return len(value) >= 6 && !strings.HasPrefix(value, "0x") && (m.digits > 0 || strings.ContainsAny(value, "@!#%^"))
}

// isKeyIdentifier reports whether value is like privateKey2048 or PKCS8Key.
func isKeyIdentifier(value string) bool {
	return len(value) <= 40 && nameChars.all(value) && (strings.Contains(value, "Key") || strings.Contains(value, "Token"))
}

// isSelector reports whether value is like cfg.DB.password.
func isSelector(value string) bool {
	if !strings.Contains(value, ".") || !nameChars.all(value) {
		return false
	}
	for part := range strings.SplitSeq(value, ".") {
		if part == "" || isDigit(part[0]) || mixOf(part).digits > 3 || len(part) > 40 {
			return false
		}
	}
	return true
}

// echoesName reports whether value only names or describes the thing: "api_key", "Enter your password".
func echoesName(name, value string) bool {
	lastWord := strings.ToLower(name[strings.LastIndexAny(name, "_-")+1:])
	return flatten(name) == flatten(value) ||
		strings.Contains(value, " ") && strings.Contains(strings.ToLower(value), lastWord)
}

// notValues are words that follow a credential's name in code and in prose.
var notValues = strings.Fields(`true false null nil none undefined yes off string str bytes int bool boolean number
	text any uint16 uint32 uint64 required optional redacted flag option argument and for the with`)

func isLiteral(value string) bool {
	return len(value) >= 3 && !isPlaceholder(value) && !isPath(value) && !strings.Contains(value, "://") &&
		!slices.Contains(notValues, strings.ToLower(value))
}

// isPlaceholder reports whether value, which is not empty, stands for a credential that is elsewhere.
func isPlaceholder(value string) bool {
	m := mixOf(value)
	variableName := m.lower == 0 && m.digits == 0 && strings.Contains(value, "_") && wordChars.all(value)
	format := value[0] == '%' && (len(value) <= 4 || strings.HasSuffix(value, "%") || value[1] == '(')
	return hasPrefix(value, "$", "`", "<", "{", "[", "#{") || format || variableName ||
		strings.Trim(value, "*xX.-_•") == "" || hasPrefix(lowerASCII(value[:min(len(value), 5)]), "your-", "your_")
}

func looksRandom(value string) bool {
	m := mixOf(value)
	return len(value) >= 8 && m.digits > 0 && m.letters() > 0 || len(value) >= 20 && m.upper*4 >= len(value) && m.lower > 0
}

// hideValue records a credential and returns where it ends. Its first run of token characters is
// masked. What follows a space or a symbol could be a command, and is masked only if no command is
// spelled that way.
func (sc *scan) hideValue(value span) int {
	sc.found = true
	text := sc.text[:value.end]
	end := literalEnd(text, value.start)
	sc.hide(span{value.start, end})
	for end < len(text) && strings.IndexByte(" \t{", text[end]) < 0 {
		start := end + 1
		end = literalEnd(text, start)
		if run := text[start:end]; mixOf(run).allKinds() && !strings.Contains(run, "/") {
			sc.hide(span{start, end})
		}
	}
	return end
}

// literalEnd returns where a run of token characters and letters of any script ends.
func literalEnd(text string, at int) int {
	for {
		at = tokenChars.end(text, at)
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.IsLetter(r) {
			return at
		}
		at += size
	}
}
