package secrets

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// maxCommands bounds the work on a text that is made of programs' names. Past it, a command is read
// only if it does not start inside the last one.
const maxCommands = 2000

var programsByName = sync.OnceValue(func() map[string][]*program {
	byName := map[string][]*program{"echo": nil, "printf": nil, "yes": nil, "cat": nil}
	for i := range programs {
		names, _, _ := strings.Cut(programs[i].Command, " ")
		for name := range strings.SplitSeq(names, "|") {
			byName[name] = append(byName[name], &programs[i])
		}
	}
	return byName
})

// rowsOf returns the rows about a word. Of the programs that print their arguments, it knows none.
func rowsOf(name string) (rows []*program, known bool) {
	rows, known = programsByName()[name]
	if len(name) < len("auth") || name[0] == '-' {
		return rows, known
	}
	for _, cue := range cues {
		if name[len(name)-1] == cue[len(cue)-1] && strings.HasSuffix(name, cue) {
			return slices.Concat(rows, programsByName()["*"+cue]), true
		}
	}
	return rows, known
}

// findCommands finds credentials by their place in a command, wherever its program is named.
func (sc *scan) findCommands() {
	count, done := 0, 0
	for at := 0; at < len(sc.text); at++ {
		start := at
		at = nameChars.end(sc.text, at)
		if at == start {
			continue
		}
		if start > 0 && sc.text[start-1] == '/' && sc.findGuessed(start-1, count) ||
			sc.text[start] == '-' && sc.findGuessed(start, count) {
			count++
		}
		spaced := strings.HasPrefix(sc.text[at:], " ")
		verb := !spaced && hasPrefix(sc.text[at:], ":create ", ":add ", ":set ") // As in user:create.
		if !spaced && !verb && !hasPrefix(sc.text[at:], "\t", `",`, `',`, `\",`) {
			continue
		}
		rows, known := rowsOfProgram(sc.text[start:at])
		if !known || count > maxCommands && start < done {
			continue
		}
		if verb {
			at++
		}
		c := sc.readCommand(at)
		c.at, count, done = start, count+1, c.end
		c.direct = func() bool { return sc.startsShellCommand(start) }
		if rows == nil {
			sc.findPiped(c)
		}
		for _, p := range rows {
			sc.apply(p, c)
		}
	}
}

func isScript(name string) bool { return hasSuffix(name, ".js", ".py", ".rb", ".sh", ".ts") }

// rowsOfProgram is rowsOf for a file's name. A script may only be named after a program, so its rows are guesses.
func rowsOfProgram(name string) (rows []*program, known bool) {
	if !isScript(name) {
		return rowsOf(strings.TrimSuffix(name, ".exe"))
	}
	named, _ := rowsOf(strings.TrimSuffix(name, path.Ext(name)))
	for _, p := range named {
		guessed := *p
		if guessed.Looks == nil {
			guessed.Looks = maybePassword
		}
		rows = append(rows, &guessed)
	}
	return rows, len(rows) > 0
}

// findGuessed tries the word at text[at] as an option of any program, and reports whether it was one.
func (sc *scan) findGuessed(at, count int) bool {
	if count > maxCommands || !hasSuffix(sc.text[:at], " ", "\t") || !mayBeGuessed(sc.text[at:]) {
		return false
	}
	c := sc.readCommand(at)
	if len(c.args) == 0 {
		return false
	}
	c.at, c.direct = at, never
	sc.hideAskedInput(c)
	if len(c.input) > 0 && listed(userOptions, sc.str(c.args[0])) && !sc.isPasswordless(at) {
		sc.hideInput(&program{Stdin: whole, Looks: maybePassword}, c)
	}
	sc.guessOption(c, func() []string { return sc.wordsBefore(at) })
	return true
}

// findInArgv finds credentials in a command that is a list of strings.
func (sc *scan) findInArgv(argv []word) {
	for i, w := range argv[:min(len(argv), maxCommandWords)] {
		direct := func() bool { return launchers().MatchString(sc.joined(argv[:i])) }
		c := command{at: w.start, args: argv[i+1 : min(len(argv), i+maxCommandWords)], direct: direct}
		rows, _ := rowsOf(path.Base(sc.str(w)))
		for _, p := range rows {
			sc.apply(p, c)
		}
		if mayBeGuessed(sc.str(w)) {
			c.args, c.direct = argv[i:i+1+len(c.args)], never
			sc.guessOption(c, func() []string { return strings.Fields(sc.joined(argv[:i])) })
		}
	}
}

func (sc *scan) joined(words []word) string {
	var b strings.Builder
	for _, w := range words {
		b.WriteString(sc.str(w) + " ")
	}
	return b.String()
}

// findPiped finds what echo, printf or cat hands to a program that reads a credential.
func (sc *scan) findPiped(echo command) {
	words := sc.receiver(echo.end)
	if len(words) == 0 {
		return
	}
	if !strings.HasPrefix(sc.text[echo.at:], "cat") {
		echo.input = slices.DeleteFunc(echo.args, func(w word) bool {
			return listed("-n -e -ne -en -E --", sc.str(w)) || strings.Contains(sc.str(w), "%s")
		})
	}
	for i, w := range words {
		rows, known := rowsOf(path.Base(sc.str(w)))
		launched := known && launchers().MatchString(sc.joined(words[:i]))
		echo.args = words[i+1:]
		for _, p := range rows {
			c, ok := sc.match(p, echo)
			if ok && (p.Looks == nil && launched || p.Looks != nil && !sc.isPasswordless(w.start)) {
				sc.hideInput(p, c)
			}
		}
	}
	echo.args = words
	sc.hideAskedInput(echo)
}

// hideAskedInput masks what a command reads if an option says that it is a credential. Any program may
// have such an option, and one that ignores it may run what it reads.
func (sc *scan) hideAskedInput(c command) {
	if len(c.input) > 0 && stdinOption().MatchString(" "+sc.joined(c.args)) {
		sc.hideInput(&program{Stdin: whole, Wraps: true}, c)
	}
}

// pipe leads from the end of an echo, past the others of its group, to the command that reads them.
var pipe = lazyRegexp(`^(?:(?:(?:;|&&) *(?:echo|sleep) [^;&|()\n]*)*(?:\)|; *\}) *)?\|[ \t\r\n]*`)

// receiver returns the command that reads what the one that ends at text[at] prints, here or over ssh.
func (sc *scan) receiver(at int) []word {
	gap := pipe().FindString(sc.text[at:min(len(sc.text), at+maxValueBytes)])
	if gap == "" {
		return nil
	}
	words := sc.readCommand(at + len(gap)).args
	if len(words) < 3 || sc.str(words[0]) != "ssh" {
		return words
	}
	if words[2].quote != "" {
		return sc.readCommand(words[2].start).args
	}
	return words[2:]
}

// stdinOption is like --password-stdin or --passphrase-file -.
var stdinOption = lazyRegexp(`(?i) --?(?:[\w-]*(?:pass|pw|token|secret|api-?key)[\w-]*` +
	`(?:stdin|[ =](?:-|/dev/stdin)|-fd[ =]0)|stdin-?pass\w*|with-token|with-api-key) `)

// listed reports whether a list has word. A * at an end of an entry stands for any text.
func listed(list, word string) bool {
	if !strings.Contains(list, "*") && !strings.Contains(list, word) {
		return false
	}
	for entry := range strings.FieldsSeq(list) {
		prefix, open := strings.CutSuffix(entry, "*")
		if entry == word || open && strings.HasPrefix(word, prefix) || entry[0] == '*' && strings.HasSuffix(word, entry[1:]) {
			return true
		}
	}
	return false
}

// match reports whether a row is about a command, and returns the command without its subcommands.
func (sc *scan) match(p *program, c command) (command, bool) {
	_, subcommands, _ := strings.Cut(p.Command, " ")
	for step := range strings.FieldsSeq(subcommands) {
		names := strings.Split(step, "|")
		i := slices.IndexFunc(c.args, func(w word) bool { return slices.Contains(names, sc.str(w)) })
		if i < 0 {
			return c, false
		}
		if sc.namesOtherCommand(c.args[:i]) {
			c.direct = never // As in docker run image login.
		}
		c.args = c.args[i+1:]
	}
	if p.Wraps {
		c.args = sc.ownOptions(p, c.args)
	}
	has := func(w word) bool {
		arg := sc.str(w)
		return listed(p.With, arg) || len(p.With) >= 2 && p.With[0] == '-' && isUnit(p.With) && inCluster(arg, p.With[1])
	}
	return c, p.With == "" || slices.ContainsFunc(c.args, has)
}

// namesOtherCommand reports whether the words before a subcommand could start a command of their own.
func (sc *scan) namesOtherCommand(before []word) bool {
	return slices.ContainsFunc(before, func(w word) bool {
		return listed("run exec create debug shell ssh rsh compose container service --", sc.str(w))
	})
}

func never() bool { return false }

// isUnit reports whether a list starts with a one-letter option.
func isUnit(list string) bool { return len(list) == 2 || list[2] == ' ' }

// inCluster reports whether arg is a few one-letter options, such as -sSu, with letter among them.
func inCluster(arg string, letter byte) bool {
	return len(arg) >= 3 && len(arg) <= 6 && arg[0] == '-' && mixOf(arg).letters() == len(arg)-1 &&
		strings.IndexByte(arg, letter) > 0
}

// ownOptions returns the arguments before the command that a wrapper runs.
func (sc *scan) ownOptions(p *program, args []word) []word {
	for i := 0; i < len(args); i++ {
		switch arg := sc.str(args[i]); {
		case listed(p.Takes, arg), listed(p.Options, arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			return args[:i]
		}
	}
	return args
}
