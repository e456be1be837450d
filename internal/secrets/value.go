package secrets

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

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

// labelLeads start the names of a form's texts, such as forgotPassword.
const labelLeads = "change* confirm* enter* forgot* hide* invalid* repeat* reset* show* update* weak* wrong*"

// echoesName reports whether value only names or describes the thing: "api_key", "Enter your password".
func echoesName(name, value string) bool {
	noun := strings.ToLower(name[strings.LastIndexAny(name, "_-")+1:])
	if strings.HasSuffix(noun, "password") && listed(labelLeads, noun) {
		noun = "password"
	}
	isAction := isVariable(name) && strings.HasSuffix(value, "/"+name) // As in Redux.
	return isAction || flatten(name) == flatten(strings.ReplaceAll(value, " ", "")) ||
		strings.Contains(value, " ") && strings.Contains(strings.ToLower(value), noun) && !endsInNumber(value)
}

func endsInNumber(text string) bool {
	text = strings.TrimRight(text, "!")
	return text != "" && isDigit(text[len(text)-1])
}

// notValues are words that follow a credential's name in code and in prose.
var notValues = strings.Fields(`true false null nil none undefined yes off string str bytes int bool boolean number
	text any uint8array uint16 uint32 uint64 required optional redacted flag option argument and for the with
	enabled disabled basic bearer oauth oauth2 stdin prompt ask this that then when from into your not was are will can
	command fails failed works first again here instead /add /delete /domain nolog env file
	!secret !vault`)

func isLiteral(value string) bool {
	return len(value) >= 3 && !isPlaceholder(value) && !isPath(value) && !strings.Contains(value, "://") &&
		!hasPrefix(value, "required|", "nullable|", "sometimes|") && // Rules for a form's field.
		!slices.Contains(notValues, strings.ToLower(value))
}

// isPlaceholder reports whether value, which is not empty, stands for a credential that is elsewhere.
func isPlaceholder(value string) bool {
	m := mixOf(value)
	variableName := m.lower == 0 && m.digits == 0 && strings.Contains(value, "_") && wordChars.all(value)
	format := value[0] == '%' && (len(value) <= 4 || strings.HasSuffix(value, "%") || value[1] == '(')
	return hasPrefix(value, "env:", "file:", "fd:", "op://", "$", "`", "<", "{", "[", "#{") ||
		format || variableName || strings.HasSuffix(value, "...") ||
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
	if strings.HasPrefix(sc.text[value.start:value.end], "pass:") { // As OpenSSL writes it.
		value.start += len("pass:")
	}
	text := sc.text[:value.end]
	end := literalEnd(text, value.start)
	sc.hide(span{value.start, end})
	for end < len(text) && !hasPrefix(text[end:], " ", "\t", "{", "&&") {
		start := end + 1
		end = literalEnd(text, start)
		if sc.continuesPassword(text[start-1], text[start:end]) {
			sc.hideUnlessDeciding(span{start, end})
		}
	}
	return end
}

// continuesPassword reports whether the run after a symbol is spelled as no common program or variable is.
func (sc *scan) continuesPassword(symbol byte, run string) bool {
	m := mixOf(run)
	switch {
	case strings.Contains(run, "/") || symbol == '>' && !m.allKinds():
		return false
	case m.allKinds(), m.upper > 0 && m.lower > 1 && strings.IndexByte(";|$", symbol) < 0:
		return true
	case sc.decides == nil && strings.IndexByte(";|", symbol) >= 0: // Nothing tells whether it is a command.
		return false
	case symbol == '$':
		return m.lower > 0 && sc.standsOnce(run)
	}
	isKnown := numberedProgram().MatchString(run) || technicalTerm().MatchString(run)
	return m.digits > 0 && m.letters() > 0 && !strings.Contains(run, "=") && !isKnown
}

var numberedProgram = lazyRegexp(`^(?:python|pip|perl|php|lua|ruby|base|md|sha|sqlite|bzip|gpg|mkfs|mke|e2|ip|7z)`)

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
