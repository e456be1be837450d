package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

var (
	// These start a program, open a file, load code or show the environment.
	awkEscapes    = lazy.Regexp(`system|getline|extension|ARG[CV]|ENVIRON|SYMTAB|PROCINFO|@|\\\n`)
	jqEscapes     = lazy.Regexp(`(?:^|[^.\w])(?:env|import|include|modulemeta)\b|ENV`)
	jqEnvironment = lazy.Regexp(`(?:^|[^.\w"])env\b|\$ENV`)

	// A bracket expression that every sed ends at the same place, though it may hold the delimiter.
	sedBracket = lazy.Regexp(`^\[\^?(?:\[:[a-z]+:\]|\\[^][\n]|[^][\\\n^])(?:\[:[a-z]+:\]|\\[^][\n]|[^][\\\n])*\]`)
	sedLines   = lazy.Regexp(`^(?:\$|[+~]?\d+(?:~\d+)?)`)
	sedSimple  = lazy.Regexp(`^(?:[dDgGhHnNpPxz=}]|[lqQ] *\d*|[:btT] *\w*)`)
	sedFlags   = lazy.Regexp(`^[gpiImM\d]*`)
)

// awkOnlyPrints goes by spelling alone, so a string that only looks dangerous is refused too.
// Output can only be sent elsewhere by a > or | that follows a print.
func awkOnlyPrints(program string) bool {
	_, printed, _ := strings.Cut(program, "print")
	return !awkEscapes().MatchString(program) && !strings.ContainsAny(printed, ">|")
}

func jqOnlyPrints(filter string) bool { return !jqEscapes().MatchString(filter) }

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
	return strings.TrimLeft(script[len(sedLines().FindString(script)):], " "), true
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
		rest = rest[len(sedFlags().FindString(rest)):]
	default:
		command := sedSimple().FindString(script)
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
			bracket := sedBracket().FindString(script[i:])
			if bracket == "" {
				return "", false
			}
			i += len(bracket) - 1
		}
	}
	return "", false
}

// printf proves nothing of a format with more than %s: %n assigns a variable, and some shells evaluate what %d is given.
func printf(u *usage) {
	if len(u.operands) > 0 {
		format := u.operands[0]
		u.unproved = u.unproved || format.Unknown || format.Glob || !plainFormat().MatchString(format.Text)
	}
}

var plainFormat = lazy.Regexp(`^(?:%-?\d*s|%%|[^%])*$`)

// echo shows the names that its globs match.
func echo(u *usage) {
	for _, w := range u.words[1:] {
		if w.Glob && !w.Unknown {
			u.addPath(w, Opens, "")
		} else {
			u.applyRole("text", w, "")
		}
	}
}

// test looks at files or compares texts. Its shape must be plain, since -v evaluates what follows it.
func test(u *usage) {
	args := u.words[1:]
	if u.command.Program == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	if len(args) > 2 && args[0].Text == "!" {
		args = args[1:]
	}
	isOneOf := func(w shell.Word, operators string) bool { return strings.Contains(" "+operators+" ", " "+w.Text+" ") }
	switch {
	case slices.ContainsFunc(args, func(w shell.Word) bool { return w.Splits }):
		u.unproved = true
	case len(args) == 2 && isOneOf(args[0], "-d -e -f -h -L -p -r -s -S -w -x"):
		u.addPath(args[1], Opens, "")
	case len(args) == 3 && isOneOf(args[1], "-nt -ot -ef"):
		u.addPath(args[0], Opens, "")
		u.addPath(args[2], Opens, "")
	case len(args) == 2 && isOneOf(args[0], "-n -z"), len(args) == 3 && isOneOf(args[1], "= == != -eq -ne -lt -le -gt -ge"):
	default:
		u.unproved = len(args) > 1
	}
}

// interprets is for a program that, given no script, runs what its input holds.
func interprets(u *usage) {
	if u.action.Script == "" && !u.action.Scripted && len(u.starts) == 0 {
		u.readsCode()
	}
}

// runsInput is interprets for a shell, whose input nod can read.
func runsInput(u *usage) {
	if u.action.Script != "" || len(u.starts) > 0 {
		return
	}
	u.action.Scripted, u.action.Local, u.line.Opaque = true, false, true
	if u.source.Input != nil {
		u.startLine(*u.source.Input)
	}
}

// sed checks what its rows cannot.
func sed(u *usage) {
	if u.has("-i") && len(u.operands) > 1 && u.operands[0].Text == "" { // The sed of macOS is given a suffix.
		u.applyRole("sed", u.operands[1], "")
		u.action.Targets = slices.DeleteFunc(u.action.Targets, func(t Target) bool { return t.Value == u.operands[1].Text })
	}
	for _, g := range u.named("-i") {
		u.unproved = u.unproved || strings.ContainsAny(g.word.Text, "/*")
	}
	// A script that ends with a, i or c takes the next one for its text.
	var scripts []string
	for _, g := range u.named("-e") {
		scripts = append(scripts, g.word.Text)
	}
	u.unproved = u.unproved || !sedOnlyPrints(strings.Join(scripts, "\n"))
}
