package shell

import (
	"slices"
	"strings"
)

const maxStarts = 12 // Places in one command where another may start.

// passing is how a wrapper is given the command to start.
type passing int

const (
	asWords    passing = iota // sudo rm x
	withInput                 // xargs rm, which adds words of its own
	asScript                  // sh -c 'rm x'
	asSentence                // eval rm x, which joins its words and parses them again
)

type wrapper struct {
	passing  passing
	operands int // How many come before the command.
}

var wrappers = func() map[string]wrapper {
	all := map[string]wrapper{}
	for names, w := range map[string]wrapper{
		`builtin bunx busybox caffeinate command doas env exec ionice ltrace nice nohup npx pkexec setsid stdbuf strace
		sudo time unbuffer unshare uvx xcrun bundle/exec conda/run nod/run npm/exec pipenv/run pnpm/dlx pnpm/exec
		poetry/run git/bisect/run mise/exec npm/x uv/run yarn/dlx yarn/exec`: {asWords, 0},
		`chroot chrt taskset timeout direnv/exec docker/exec docker/run docker/compose/exec docker/compose/run
		kubectl/exec podman/exec podman/run`: {asWords, 1},
		`xargs`:                                  {withInput, 0},
		`ash bash csh dash fish ksh sh tcsh zsh`: {asScript, 0},
		`eval parallel runuser script trap watch git/submodule/foreach`: {asSentence, 0},
		`flock ssh su`: {asSentence, 1},
	} {
		for name := range set(names) {
			all[name] = w
		}
	}
	return all
}()

// Options of wrappers that are often given a name, which may be a program's too: sudo -u git.
var namingOptions = set("-a -C -e -g -u -w --chdir --group --unset --user")

// wrapperAt reports whether the words start with a wrapper, and how many of them name it.
func wrapperAt(words []Word) (w wrapper, length int, ok bool) {
	if w, ok = wrappers[baseName(words[0])]; ok {
		return w, 1, true
	}
	if sub, _ := (Command{Words: words}).Subcommand(); sub > 0 {
		name := baseName(words[0]) + "/" + words[sub].Text
		if w, ok = wrappers[name]; ok {
			return w, sub + 1, true
		}
		if next := slices.IndexFunc(words[sub+1:], func(w Word) bool { return !w.isFlag() }); next >= 0 {
			w, ok = wrappers[name+"/"+words[sub+1+next].Text]
			return w, sub + next + 2, ok
		}
	}
	return w, 0, false
}

// unwrapper finds the commands that one command may start. It knows no wrapper's options, so
// where a word could be an option's value or a program it takes it for both.
type unwrapper struct {
	*parser
	outer         Command
	depth, starts int
	inner         []Command
}

func (p *parser) unwrap(c Command, depth int) []Command {
	u := unwrapper{parser: p, outer: c, depth: depth}
	u.follow(0)
	u.options()
	// These run a script that no file holds.
	if program := c.Program(); (program == "source" || program == ".") && len(c.Words) > 1 &&
		(c.Words[1].Text == "*" || strings.HasPrefix(c.Words[1].Text, "/dev/")) {
		u.readsScript()
	}
	return u.inner
}

// follow looks past the wrapper at a word, if it is one, and past any wrappers that it starts.
func (u *unwrapper) follow(at int) {
	words := u.outer.Words
	w, length, ok := wrapperAt(words[at:])
	if !ok || u.starts > maxStarts {
		return
	}
	for i := at + length; i < len(words); i++ {
		if u.skips(i, w.passing) {
			continue
		}
		before := words[i-1]
		maybeValue := (before.isFlag() || w.passing == asScript && isPlusOption(before)) && before.Text != "--" && !strings.Contains(before.Text, "=")
		if !maybeValue && w.operands > 0 {
			w.operands--
			continue
		}
		u.start(i, w.passing)
		if w.passing == asScript && strings.Contains(shortFlags(words[at:i]), "c") {
			return
		}
		if _, _, again := wrapperAt(words[i:]); again {
			u.follow(i)
			return
		}
		if !maybeValue || u.starts > maxStarts || !namingOptions[before.Text] && (Command{Words: words[i:]}).Kind() != Unfamiliar {
			return
		}
	}
	// No command was certainly named, so a shell may read one from the input, as after sudo -s.
	fed := u.outer.from != nil || u.outer.Input != ""
	if w.passing == asScript || fed && w.passing != withInput {
		u.readsScript()
	}
}

func (u *unwrapper) readsScript() {
	u.line.Opaque = true
	u.parse(len(u.outer.Words), Word{Text: u.outer.Input})
}

// isPlusOption reports whether a word turns a shell's option off.
func isPlusOption(w Word) bool { return strings.HasPrefix(w.Text, "+") }

// skips reports whether a wrapper's word is an option or an assignment, and so no program.
func (u *unwrapper) skips(i int, how passing) bool {
	w := u.outer.Words[i]
	name, _, assigns := strings.Cut(w.Text, "=")
	// To env, a name need not be one that a shell would take.
	if assigns && !w.isFlag() && !strings.ContainsAny(name, "/ \t\n") && (how == asWords || how == withInput) {
		u.line.Plain = false
		return true
	}
	if w.isFlag() && strings.ContainsAny(w.Text, " \t\n") { // env -S'rm x'
		u.line.Opaque = true
	}
	return w.isFlag() || w.Text == "-" || w.Text == "/dev/stdin" || how == asScript && isPlusOption(w)
}

// start notes that a command may start at a word.
func (u *unwrapper) start(at int, how passing) {
	words := u.outer.Words[at:]
	switch {
	case how == asSentence:
		var sentence Word
		texts := make([]string, len(words))
		for i, w := range words {
			texts[i], sentence.Unknown = w.Text, sentence.Unknown || w.Unknown || w.Glob
		}
		sentence.Text = strings.Join(texts, " ")
		u.parse(at, sentence)
	case how == asScript || strings.ContainsAny(words[0].Text, " \t\n;|&"):
		u.parse(at, words[0])
	case u.spend():
		if how == withInput {
			words = append(slices.Clip(words), Word{Text: "*", Unknown: true})
			u.line.Plain = false
		}
		u.inner = append(u.inner, Command{Words: words, Input: u.outer.Input, At: at})
	}
}

func (u *unwrapper) parse(at int, script Word) {
	u.line.Opaque = u.line.Opaque || script.Unknown || script.Glob
	if !u.spend() {
		return
	}
	for _, c := range (Line{Commands: u.script(script.Text, u.depth+1)}).All() {
		c.At = at
		u.inner = append(u.inner, c)
	}
}

func (u *unwrapper) spend() bool {
	if u.starts++; u.starts > maxStarts {
		u.line.Whole = false
	}
	return u.starts <= maxStarts
}
