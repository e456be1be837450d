package secrets

import (
	"slices"
	"strings"
)

const (
	maxNameBytes = 64
	// maxValueBytes is how much of a value is read to judge it.
	maxValueBytes = 256
)

// nameParts are in every name and noun of a credential.
var nameParts = []string{
	"pass", "pw", "psk", "secret", "token", "key", "cred", "auth", "pin", "_pat", "_salt", "_pepper", "_cookie",
	"senha", "contraseña", "contrasena", "kennwort", "парол", "clave", "mdp", "parola", "wachtwoord", "hasło", "heslo",
	"pasw", "hmac",
}

// findNamed finds values that the name before them gives away: NAME=value, "name": "value", --name value.
func (sc *scan) findNamed() {
	for _, word := range nameParts {
		done := 0
		for at := range occurrences(sc.lower, word) {
			if at < done {
				continue
			}
			start, end := wordChars.start(sc.text, at), wordChars.end(sc.text, at+len(word))
			if dotted := nameChars.start(sc.text, at); strings.HasPrefix(sc.text[dotted:], "--") {
				start = dotted
			}
			start, done = max(start, end-maxNameBytes), end
			if a, ok := sc.readAssignment(sc.text[start:end], end); ok {
				done = max(end, sc.hideAssigned(a))
			}
			if done == end {
				sc.findUnassigned(start, end)
			}
		}
	}
}

// findUnassigned guesses at the value of a name that no operator follows.
func (sc *scan) findUnassigned(start, end int) {
	before := len(sc.masks)
	sc.findLabelled(start, end)
	sc.findInTable(start, end)
	if hasPrefix(sc.text[end:], " ", "? ", ", ", ": ", ":\n", "'s ", "’s ") {
		sc.findStated(start, end)
	}
	guessed := slices.DeleteFunc(sc.masks[before:], sc.isDeciding)
	sc.masks = sc.masks[:before+len(guessed)]
}

// assignment is a name with its value.
type assignment struct {
	at       int // Where the name starts.
	name, op string
	value    word
	after    string // Some of the text after the value.
	field    bool   // The value is the whole of a JSON string under a key.
}

// readAssignment reads what is given to the name that ends at text[at].
func (sc *scan) readAssignment(name string, at int) (assignment, bool) {
	end := min(len(sc.text), at+maxValueBytes)
	op, quote, rest := cutOperator(sc.text[at:end], strings.HasPrefix(name, "-") || sc.followsSetter(at))
	if op == "" {
		return assignment{}, false
	}
	start := end - len(rest)
	a := assignment{at: at - len(name), name: name, op: op}
	a.value = word{span{start, start + tokenChars.end(rest, 0)}, quote}
	if in := sc.stringAt(start); in.field && in.text.start == start && in.text.end <= end {
		a.value, a.field = word{in.text, argvQuote}, true
	} else if quote != "" {
		line, _, _ := strings.Cut(rest, "\n")
		quoted, _, _ := strings.Cut(line, quote)
		a.value.end = start + len(quoted)
	}
	a.after = sc.text[a.value.end:end]
	return a, true
}

// followsSetter reports whether the name that ends at text[at] is being set, as in setx NAME value.
func (sc *scan) followsSetter(at int) bool {
	for range 4 {
		end := tokenChars.start(sc.text, at)
		if !strings.HasSuffix(sc.text[:end], " ") {
			return false
		}
		at = end - 1
		previous := sc.text[tokenChars.start(sc.text, at):at]
		if !strings.HasPrefix(previous, "-") {
			return hasSuffix(previous, "set", "setx", "setenv", "ENV", "config", "put") && len(previous) <= len("config:set")
		}
	}
	return false
}

// isOnlyForProgram reports whether nothing else can use a value: it is a field or an option's, or a variable
// that only the next program sees.
func (sc *scan) isOnlyForProgram(a assignment) bool {
	if a.field {
		return a.name != strings.ToUpper(a.name)
	}
	if strings.HasPrefix(a.name, "--") {
		return a.op == "="
	}
	rest, spaced := strings.CutPrefix(strings.TrimPrefix(a.after, a.value.quote), " ")
	_, known := programsByName()[rest[:nameChars.end(rest, 0)]]
	exported := strings.Contains(sc.text[max(0, a.at-maxValueBytes):a.at], "export ")
	return spaced && known && !exported && !strings.Contains(rest, a.name) && sc.isDirect(a)
}

// isDirect reports whether a value is sure to be read once, as it is written.
func (sc *scan) isDirect(a assignment) bool {
	// A variable can be run later, so one that could hold a command with its arguments stays in sight.
	variable := !a.field || a.name == strings.ToUpper(a.name)
	if variable && strings.ContainsAny(sc.str(a.value), " \t") && !sc.isUnusedPhrase(a) {
		return false
	}
	return a.field || a.op == "=" && strings.HasPrefix(a.after, a.value.quote) && sc.startsShellCommand(a.at)
}

// isUnusedPhrase reports whether a variable is given a passphrase, and is named nowhere else.
func (sc *scan) isUnusedPhrase(a assignment) bool {
	sc.contextChecks++
	isWords := plainWords().MatchString(sc.str(a.value))
	return sc.contextChecks < maxContextChecks && isWords && strings.Count(sc.text, a.name) == 1
}

// hideAssigned masks a value if its name makes it a credential, and returns where it ends, or else 0.
func (sc *scan) hideAssigned(a assignment) int {
	k, value := kindOf(a.name), sc.str(a.value)
	direct := func() bool { return sc.isDirect(a) }
	if k == certain && a.value.quote == "" && hasPrefix(a.after, "$", `\`, "*", "?") && !strings.Contains(a.op, ">") {
		full, _ := readWord(sc.text[:a.value.end+len(a.after)], a.value.start)
		if sc.hideLiteral(full, direct) {
			return full.end
		}
	}
	if (k == certain || a.name == "psk" && a.value.quote != "") && sc.hideUnusual(a) {
		return a.value.end
	}
	if (hasSuffix(a.name, "_PIN", "-pin") || a.name == "pin") && len(value) >= 4 && mixOf(value).digits == len(value) {
		k = certain
	}
	if k == probable && a.op == "=" && hasSuffix(a.name, "_pass", "_pw") && !isPredicate(value) && !isName(value) {
		k = certain
	}
	isMessage := !a.field && a.name != strings.ToUpper(a.name) && isRemark(value)
	if !k.admits(a.name, a.op, value) || isMessage || a.value.quote == "" && !isBareValue(a.name, a.op, value, a.after) {
		return 0
	}
	if user, password, _ := strings.Cut(value, ":"); k == probable && isFlag(a.name) && password != "" {
		a.value.start, value = a.value.start+len(user)+1, password
	}
	// To a shell, => writes a file, whose name must stay in sight.
	redirects := strings.Contains(a.op, ">")
	switch {
	case k != likely && !redirects && sc.hideLiteral(a.value, direct):
		return a.value.end
	case !isLiteral(value):
		return 0
	case k == certain && !redirects && sc.hideDotted(a.value, func() bool { return sc.isOnlyForProgram(a) }):
		return a.value.end
	case redirects && (mixOf(value).digits == 0 || strings.ContainsAny(value, "./")) && !opaque(value):
		sc.found = true
		return 0
	}
	// Only the start of a long value was read. In a query, an ampersand starts the next field.
	end := tokenChars.end(sc.text, a.value.end)
	rest := sc.text[end:looseChars.end(sc.text[:min(len(sc.text), end+maxValueBytes)], end)]
	if a.value.quote == "" && !strings.Contains(rest, "=") {
		end += len(rest)
	}
	return sc.hideValue(span{a.value.start, end})
}

// cutOperator reads what joins a name to its value, with its blanks, and the value's opening quote.
// A blank is enough after an option or a setter's name, which isOption says.
func cutOperator(text string, isOption bool) (op, quote, rest string) {
	closing, text := cutQuote(text)
	text = strings.TrimPrefix(text, "]")
	rest = strings.TrimLeft(text, " \t")
	spaced := len(rest) < len(text)
	switch {
	case hasPrefix(rest, "==", "::"):
		return "", "", ""
	case hasPrefix(rest, ":=", "=>"):
		rest = rest[2:]
	case hasPrefix(rest, "= ", "=\t") && !spaced:
		return "", "", "" // To a shell, the next word is a command.
	case hasPrefix(rest, "=", ":"):
		rest = rest[1:]
	case !spaced || !isOption:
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
	case strings.HasPrefix(name, "-"), op == "=" && variable:
		return true
	case op == " " && isVariable(name) && (after == "" || hasPrefix(after, "\n", "\r", "\"\n")):
		return true
	case op == ":" && strings.Contains(value, ":") && kindOf(name) < certain && m.upper == 0: // A key in Redis.
		return false
	case isSelector(value), isKeyIdentifier(value):
		return false
	case op == "=":
		inList := len(after) > 1 && after[0] == ',' && isLower(after[1]) // Such as mount's options.
		return m.digits > 0 || !hasPrefix(after, ",", ")") || inList && !isPredicate(value) && !isName(value)
	case op == ": " && isVariable(name) && (after == "" || hasPrefix(after, "\n", "\r")):
		return true
	}
	value = strings.TrimRight(value, ".!:")
	return len(value) >= 6 && !strings.HasPrefix(value, "0x") && (m.digits > 0 || strings.ContainsAny(value, "@!#%^"))
}
