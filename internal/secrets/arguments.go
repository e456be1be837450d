package secrets

import (
	"slices"
	"strings"
)

// apply masks what a row says is a credential.
func (sc *scan) apply(p *program, c command) {
	c, ok := sc.match(p, c)
	if !ok || p.Looks != nil && (sc.isPasswordless(c.at) || len(c.args) > 0 && listed("= :=", sc.str(c.args[0]))) {
		return
	}
	var operands []word
	for i := 0; i < len(c.args); i++ {
		arg := sc.str(c.args[i])
		if value, f, used := sc.optionValue(p, c.args[i:]); used > 0 {
			// After another option, this one may be only a value, and the next word a host.
			c.sure = strings.HasPrefix(arg, "-") && (used == 1 || i == 0 || !strings.HasPrefix(sc.str(c.args[i-1]), "-"))
			if strings.HasPrefix(arg, "-") || !sc.isProse(c, value) {
				sc.hideForm(p, c, value, f)
			}
			c.sure = false
			i += used - 1
			continue
		}
		if listed(p.Takes, arg) {
			i++
			continue
		}
		if strings.HasPrefix(arg, "-") {
			if p.Looks != nil && p.Each != whole && !isSetting(arg) && !sc.endsOptions(c.args[i:]) {
				i++ // What the option takes is unknown.
			}
			continue
		}
		operands = append(operands, c.args[i])
		sc.hideForm(p, c, c.args[i], p.Each)
	}
	n := p.Operand
	if n == last && len(operands) >= 2 && !sc.mayBeArgument(c.at) && !sc.isSentence(c, operands) {
		n = len(operands)
	}
	if n > 0 && n <= len(operands) && !isSetting(sc.str(operands[n-1])) && !sc.isProse(c, operands[n-1]) {
		sc.hideForm(p, c, operands[n-1], whole)
	}
	sc.hideInput(p, c)
}

// endsOptions reports whether args start with a -- that only a user and a password follow.
func (sc *scan) endsOptions(args []word) bool { return len(args) == 3 && sc.str(args[0]) == "--" }

// isSentence reports whether a cue and the words after it may be prose: "fix login for user42".
func (sc *scan) isSentence(c command, operands []word) bool {
	before := sc.wordsBefore(c.at)
	words := slices.Concat(before, strings.Fields(sc.joined(operands)))
	return len(operands) > 3 || anyListed(commonWords, strings.Fields(strings.ToLower(strings.Join(words, " "))))
}

// isProse reports whether a word only follows a program's name in a sentence: "fix vault login redirect".
func (sc *scan) isProse(c command, w word) bool {
	before := sc.text[max(0, c.at-maxValueBytes):c.at]
	launched := func(s string) bool { return listed("ssh sudo exec -c", s) }
	return w.quote == "" && isPlainWord(sc.str(w)) && !hasSuffix(before, "$(", "`") &&
		!hasCommandSyntax(sc.text[c.at:max(c.at, w.start)]) &&
		!slices.ContainsFunc(strings.FieldsFunc(before, isSeparator), launched) && !c.direct()
}

func hasCommandSyntax(text string) bool {
	return strings.ContainsAny(text, "_/") || strings.Contains(text, " -") || strings.Count(text, "-") > 1
}

// isSetting reports whether an operand is like username=bob.
func isSetting(arg string) bool { return strings.Contains(strings.TrimRight(arg, "="), "=") }

// optionValue returns the value of the option that args start with, and how many words the two take.
func (sc *scan) optionValue(p *program, args []word) (value word, f form, used int) {
	arg := sc.str(args[0])
	for option := range strings.FieldsSeq(p.Joined) {
		if len(arg) > len(option) && strings.HasPrefix(arg, option) {
			return sc.skip(args[0], len(option)), whole, 1
		}
	}
	options := p.Options
	name, _, joined := strings.Cut(arg, "=")
	if strings.HasPrefix(name, "--") && kindOf(name) == certain && (joined || p.Stdin == none) {
		options = name
	}
	hasNext := len(args) > 1 && (args[1].quote != "" && args[1].quote != argvQuote || !hasPrefix(sc.str(args[1]), "-"))
	if hasNext && p.After != "" && listed(p.After, strings.ToLower(arg)) {
		if len(args) == 3 && strings.EqualFold(arg, "auth") { // Redis's AUTH may name a user first.
			return args[2], whole, 3
		}
		return args[1], whole, 2
	}
	for f, list := range [...]string{whole: options, login: p.Logins, pair: p.Pairs} {
		for option := range strings.FieldsSeq(list) {
			switch n := valueOffset(arg, option); {
			case n == len(arg) && hasNext:
				return args[1], form(f), 2
			case n >= 0 && n < len(arg):
				return sc.skip(args[0], n), form(f), 1
			}
		}
	}
	return word{}, none, 0
}

// valueOffset returns where in arg the value of option starts: len(arg) if it is the next word, and -1 if
// arg is another option.
func valueOffset(arg, option string) int {
	rest, starts := strings.CutPrefix(arg, option)
	short := len(option) == 2 && option[0] == '-'
	switch {
	case starts && rest == "":
		return len(arg)
	case starts && rest[0] == '=':
		return len(option) + 1
	case starts && short && (!isPlainWord(rest) || len(rest) >= 8 && !strings.Contains(rest, "-")):
		return len(option) // But -port is no -p.
	case short && (len(arg) <= 5 || !isPlainWord(arg)) && inCluster(arg, option[1]) && arg[len(arg)-1] == option[1]:
		return len(arg)
	}
	return -1
}

// hideInput masks each line that a program reads.
func (sc *scan) hideInput(p *program, c command) {
	c.sure = true
	for _, w := range c.input {
		for line := range strings.SplitSeq(sc.str(w), `\n`) {
			w.end = w.start + len(line)
			if p.Wraps || p.Looks != nil {
				c.direct = never
			}
			if !p.Wraps || isPasswordLike(line) || !sc.mayRunInput(w) {
				sc.hideForm(p, c, w, p.Stdin)
			}
			w.start = w.end + len(`\n`)
		}
	}
}

var inputRunners = strings.Fields(`sh bash zsh dash ksh fish ash su -s -i xargs at batch parallel
	python python2 python3 perl node ruby`)

// mayRunInput reports whether the rest of the line names something that runs what it reads, as in
// echo reboot | sudo -S sh.
func (sc *scan) mayRunInput(input word) bool {
	around := sc.text[max(0, input.start-maxValueBytes):min(len(sc.text), input.end+maxValueBytes)]
	return slices.ContainsFunc(strings.FieldsFunc(around, isSeparator), func(w string) bool {
		return slices.Contains(inputRunners, w)
	})
}

func isSeparator(r rune) bool { return r >= 128 || !wordChars[r] }

// hideForm masks the credential in an argument.
func (sc *scan) hideForm(p *program, c command, w word, f form) {
	if f == none {
		return
	}
	if f != whole {
		i := strings.IndexAny(sc.str(w), p.separators(f))
		if i < 0 || hasPrefix(sc.str(w), "-", "@") || hasPrefix(sc.str(w)[i+1:], "//", "@") ||
			strings.HasSuffix(sc.str(w)[:i], "[masked") {
			return
		}
		w = sc.skip(w, i+1)
	}
	if at := strings.LastIndexByte(sc.str(w), '@'); at >= 0 && p.Each == login && p.Looks == nil {
		w.end = w.start + at // As in user/password@database.
	}
	value := sc.str(w)
	isPort := p.Each == login && p.Between == "" && mixOf(value).digits == len(value) // As in host:3306.
	if isPort || isPorts(value) || p.Looks != nil && !p.Looks(value) || sc.mayBeArgument(c.at) && !isPasswordLike(value) {
		return
	}
	if !sc.hideDotted(w, func() bool { return c.sure && c.direct() }) {
		sc.hideWord(w, c.direct)
	}
}

func (p *program) separators(f form) string {
	switch {
	case f == pair:
		return "="
	case p.Between != "":
		return p.Between
	}
	return ":"
}

// mayBeArgument reports whether a program's name may be only a folder or the value of an option, and the
// word after it a command: find /var/lib/mysql -print, time -o mongosh -p reboot.
func (sc *scan) mayBeArgument(at int) bool {
	if strings.HasSuffix(sc.text[:at], "/") {
		return !hasSuffix(sc.text[:at], "bin/", "./") && !isScript(sc.text[at:nameChars.end(sc.text, at)])
	}
	before, spaced := strings.CutSuffix(sc.text[:at], " ")
	previous := before[wordChars.start(before, len(before)):]
	return spaced && strings.HasPrefix(previous, "-") && strings.Trim(previous, "-") != ""
}

// isPorts reports whether value is like 8080:80.
func isPorts(value string) bool {
	return strings.Contains(value, ":") && strings.Trim(value, "0123456789.:") == ""
}
