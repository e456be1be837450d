package shell

import (
	"regexp"
	"strings"
)

var (
	// These start a program, open a file, load code or show the environment.
	awkEscapes = regexp.MustCompile(`system|getline|extension|ARG[CV]|ENVIRON|SYMTAB|PROCINFO|@|\\\n`)
	jqEscapes  = regexp.MustCompile(`(?:^|[^.\w])(?:env|import|include|modulemeta)\b|ENV`)

	// A bracket expression that every sed ends at the same place, though it may hold the delimiter.
	sedBracket = regexp.MustCompile(`^\[\^?(?:\[:[a-z]+:\]|\\[^][\n]|[^][\\\n^])(?:\[:[a-z]+:\]|\\[^][\n]|[^][\\\n])*\]`)
	sedLines   = regexp.MustCompile(`^(?:\$|[+~]?\d+(?:~\d+)?)`)
	sedSimple  = regexp.MustCompile(`^(?:[dDgGhHnNpPxz=}]|[lqQ] *\d*|[:btT] *\w*)`)
	sedFlags   = regexp.MustCompile(`^[gpiImM\d]*`)
)

// awkOnlyPrints goes by spelling alone, so a string that only looks dangerous is refused too.
// Output can only be sent elsewhere by a > or | that follows a print.
func awkOnlyPrints(program string) bool {
	_, printed, _ := strings.Cut(program, "print")
	return !awkEscapes.MatchString(program) && !strings.ContainsAny(printed, ">|")
}

func jqOnlyPrints(filter string) bool { return !jqEscapes.MatchString(filter) }

// sedOnlyPrints reports whether a script has only commands that edit the stream.
func sedOnlyPrints(script string) bool {
	for ok := true; ok; {
		if script = strings.TrimLeft(script, " \t\n;"); script == "" {
			return true
		}
		if script, ok = sedAddress(script); ok && strings.HasPrefix(script, ",") {
			script, ok = sedAddress(script[1:])
		}
		if ok {
			script, ok = sedCommand(strings.TrimLeft(script, " !"))
		}
	}
	return false
}

func sedAddress(script string) (rest string, ok bool) {
	if script = strings.TrimLeft(script, " "); strings.HasPrefix(script, "/") {
		rest, ok = sedDelimited(script[1:], '/', true)
		return strings.TrimLeft(rest, "I "), ok
	}
	return strings.TrimLeft(script[len(sedLines.FindString(script)):], " "), true
}

func sedCommand(script string) (rest string, ok bool) {
	switch {
	case script == "":
		return "", false
	case script[0] == '{':
		return script[1:], true
	case strings.IndexByte("aic", script[0]) >= 0: // The rest of the line is text.
		return "", !strings.Contains(script, "\n")
	case len(script) > 1 && (script[0] == 's' || script[0] == 'y') && strings.IndexByte("/|#,:@!%_=~+", script[1]) >= 0:
		if rest, ok = sedDelimited(script[2:], script[1], script[0] == 's'); ok {
			rest, ok = sedDelimited(rest, script[1], false)
		}
		rest = rest[len(sedFlags.FindString(rest)):]
	default:
		command := sedSimple.FindString(script)
		rest, ok = script[len(command):], command != ""
	}
	rest = strings.TrimLeft(rest, " \t")
	return rest, ok && (rest == "" || strings.IndexByte(";\n}", rest[0]) >= 0)
}

// sedDelimited returns what follows the next delimiter.
func sedDelimited(script string, delimiter byte, isPattern bool) (rest string, ok bool) {
	for i := 0; i < len(script) && script[i] != '\n'; i++ {
		switch {
		case script[i] == delimiter:
			return script[i+1:], true
		case script[i] == '\\':
			i++
		case script[i] == '[' && isPattern:
			bracket := sedBracket.FindString(script[i:])
			if bracket == "" {
				return "", false
			}
			i += len(bracket) - 1
		}
	}
	return "", false
}
