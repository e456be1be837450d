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
	awkString     = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"`)
	jqEscapes     = lazy.Regexp(`(?:^|[^.\w])(?:env|import|include|modulemeta)\b|ENV`)
	jqEnvironment = lazy.Regexp(`(?:^|[^.\w"])env\b|\$ENV`)

	// A bracket expression that every sed ends at the same place, though it may hold the delimiter.
	sedBracket = lazy.Regexp(`^\[\^?(?:\[:[a-z]+:\]|\\[^][\n]|[^][\\\n^])(?:\[:[a-z]+:\]|\\[^][\n]|[^][\\\n])*\]`)
	sedLines   = lazy.Regexp(`^(?:\$|[+~]?\d+(?:~\d+)?)`)
	sedSimple  = lazy.Regexp(`^(?:[dDgGhHnNpPxz=}]|[lqQ] *\d*|[:btT] *\w*)`)
	sedEmpties = lazy.Regexp(`^(?:(?:[012],\$|/[.^]?\*?/)? *d|s/\.\*//g?|Q)$`)
	sedFlags   = lazy.Regexp(`^[gpiImM\d]*`)
)

// awkOnlyPrints goes by spelling alone, so a string that only looks dangerous is refused too.
// Output can only be sent elsewhere by a > or | that follows a print.
func awkOnlyPrints(program string) bool {
	code := program
	if !strings.ContainsAny(program, "/#") { // A quote in a pattern or a comment starts no string.
		code = awkString().ReplaceAllString(program, `""`)
	}
	_, printed, _ := strings.Cut(code, "print")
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

// printf proves little of a format with more than %s: %n assigns a variable, and some shells evaluate what
// %d is given.
func printf(u *usage) {
	if len(u.operands) > 0 {
		format := u.operands[0]
		evaluates := slices.ContainsFunc(u.operands[1:], func(w shell.Word) bool { return !isNumber(w.Text) })
		plain := plainFormat().MatchString(format.Text) || !evaluates && numberFormat().MatchString(format.Text)
		u.unproved = u.unproved || format.Unknown || format.Glob || !plain
	}
}

var (
	plainFormat  = lazy.Regexp(`^(?:%-?\d*s|%%|[^%])*$`)
	numberFormat = lazy.Regexp(`^(?:%-?[\d.]*[dfsx]|%%|[^%])*$`)
)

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
	case len(args) == 2 && isOneOf(args[0], "-n -z"):
	case len(args) == 3 && isOneOf(args[1], "= == != -eq -ne -lt -le -gt -ge"):
	default:
		u.unproved = len(args) > 1
	}
}

// sedExpressions checks the scripts of -e together, since one that ends with a, i or c takes the next for its text.
func sedExpressions(u *usage) {
	var scripts []string
	for _, g := range u.named("-e") {
		scripts = append(scripts, g.word.Text)
		u.unproved = u.unproved || g.word.Unknown || g.word.Glob
	}
	u.unproved = u.unproved || !sedOnlyPrints(strings.Join(scripts, "\n"))
}

// sedInPlace tells the script from the files. The sed of macOS is first given a suffix, most often ”.
func sedInPlace(u *usage) {
	files := u.operands
	if len(files) > 0 && files[0].Text == "" {
		files = files[1:]
	}
	empties := slices.ContainsFunc(u.words, func(w shell.Word) bool { return sedEmpties().MatchString(w.Text) })
	if len(files) > 0 && !u.has("-e") {
		u.applyRole("sed", files[0], "")
		files = files[1:]
	}
	sedExpressions(u)
	if empties || u.has("-n") {
		u.editInPlace("replaces", files)
	} else {
		u.editInPlace("alters", files)
	}
}

// editInPlace makes files the targets of a command that edits them, and perhaps keeps copies under a suffix.
func (u *usage) editInPlace(role string, files []shell.Word) {
	for _, g := range u.named("-i") {
		u.unproved = u.unproved || strings.ContainsAny(g.word.Text, "/*")
	}
	for _, file := range files {
		u.apply(role, file, "", false)
	}
}

var (
	perlSubstitution = lazy.Regexp(`^\s*s([/|#])`)
	perlEmpties      = lazy.Regexp(`^\s*s/\^?\.[*+]\$?//`)
	perlFlags        = lazy.Regexp(`^[gimsx]*\s*(?:;\s*|$)`)
	// Whatever could make perl evaluate a part of a pattern or its replacement: code, a subscript, a list.
	perlEvaluates = lazy.Regexp(`[?*]\{|@|\\[cN]|\$[^\d/|#]|\$\d+(?:[[{]|->)|\$#`)
)

// isSubstitution reports whether a program of perl's only replaces text.
func isSubstitution(program string) bool {
	if perlEvaluates().MatchString(program) {
		return false
	}
	for {
		m := perlSubstitution().FindStringSubmatch(program)
		if m == nil {
			return false
		}
		rest, ok := sedDelimited(program[len(m[0]):], m[1][0], false)
		if ok {
			rest, ok = sedDelimited(rest, m[1][0], false)
		}
		flags := perlFlags().FindStringIndex(rest)
		if !ok || flags == nil {
			return false
		}
		if program = rest[flags[1]:]; program == "" {
			return true
		}
	}
}

// perl is a step where it is used as sed.
func perl(u *usage) {
	var program shell.Word
	for _, g := range u.named("-e -E") {
		program.Text, program.Unknown = program.Text+g.word.Text+"\n", program.Unknown || g.word.Unknown || g.word.Glob
	}
	// It opens its files with two arguments, so that a name such as "cmd|" is run.
	oddName := slices.ContainsFunc(u.operands, func(w shell.Word) bool { return strings.ContainsAny(w.Text, "|<>") })
	if !u.has("-p") || oddName || program.Unknown || !isSubstitution(program.Text) {
		u.addCode(program)
		u.action.Local = u.action.Local && !oddName && !u.has("-i")
		return
	}
	u.action.Effect, u.command.Open = Step, false
	if u.has("-i") {
		role := "alters"
		if perlEmpties().MatchString(program.Text) {
			role = "replaces"
		}
		u.action.Targets = nil
		u.editInPlace(role, u.operands)
	}
}

// jqArguments drops the name after --arg and its like, so that each has one value.
func jqArguments(args []shell.Word) (kept []shell.Word) {
	for i := 0; i < len(args); i++ {
		kept = append(kept, args[i])
		named := slices.Contains([]string{"--arg", "--argjson", "--slurpfile", "--rawfile"}, args[i].Text)
		if named && i+2 < len(args) && !args[i+1].Splits && !args[i+1].Glob {
			kept, i = append(kept, args[i+2]), i+2
		}
	}
	return kept
}

var (
	yqEscapes   = lazy.Regexp(`load|eval|system|strenv|envsubst|split_?[dD]oc`)
	nestedField = lazy.Regexp(`^(?:\.[\w-]+){2,}$`)
)

// yq has more ways out than jq, and takes its first operand for a file if there is one of that name.
func yq(u *usage) {
	if len(u.operands) > 0 {
		u.unproved = u.unproved || yqEscapes().MatchString(u.operands[0].Text)
		if !nestedField().MatchString(u.operands[0].Text) || strings.HasPrefix(u.operands[0].Text, ".env") {
			u.addPath(u.operands[0], Opens, "")
		}
	}
}

// printfFormat keeps a format such as "--- %s" from being taken for an option. The only one is -v.
func printfFormat(args []shell.Word) []shell.Word {
	if len(args) > 0 && strings.HasPrefix(args[0].Text, "---") {
		return append([]shell.Word{{Text: "--"}}, args...)
	}
	return args
}

// takesNoOptionFile is for a program that would take more options from a file that is named as @FILE.
func takesNoOptionFile(u *usage) {
	for _, w := range u.words {
		u.unproved = u.unproved || strings.HasPrefix(w.Text, "@")
	}
}

// tree takes an option's value from the next word, whatever follows its letter.
func tree(u *usage) {
	for _, w := range u.words[1:] {
		at := strings.IndexAny(w.Text, "LIP")
		u.unproved = u.unproved || isOption(w) && w.Text[1] != '-' && at > 0 && at < len(w.Text)-1
	}
}

var (
	psOptions = lazy.Regexp(`^-?[aAcdefFhHjlLmMrTuvwx]+$|^-[op][\w,=%]+$|^--(?:forest|no-headers?|sort=.*)$`)
	psValued  = lazy.Regexp(`^(?:-?[a-zA-Z]*[oOp]|-[CUuGgt]|--sort|--pid|--ppid)$`)
)

// ps shows the environment of each process for an e with no dash, and on macOS for -E.
func ps(u *usage) {
	args := u.words[1:]
	for i := 0; i < len(args); i++ {
		w := args[i]
		switch {
		case w.Unknown || w.Glob:
			u.unproved = true
		case psValued().MatchString(w.Text) && i+1 < len(args) && !isOption(args[i+1]):
			i++
			u.unproved = u.unproved || args[i].Splits
			u.action.ShowsSecret = u.action.ShowsSecret || strings.Contains(args[i].Text, "env")
		case !psOptions().MatchString(w.Text) && !isNumber(w.Text):
			u.unproved = true
		}
		showsEnvironment := !isOption(w) && strings.Contains(w.Text, "e") || strings.Contains(w.Text, "E")
		u.action.ShowsSecret = u.action.ShowsSecret || showsEnvironment || strings.Contains(w.Text, "env")
	}
}
