package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Reads reports whether the command is one of a list that change nothing, with options that are
// known to be safe. If so it returns every path that the command may read. It does not vouch for
// the commands that feed this one or that are substituted in it, which are the line's own.
func (c Command) Reads() (paths []Word, ok bool) {
	r, ok := c.reading(0)
	return r.paths, ok
}

// reading is what a read does.
type reading struct {
	paths []Word
	// names is not nil when the output is only names of files under the paths. It holds globs for
	// those files, and for whatever picked them.
	names []Word
	// prefixed is true when no name can look like an option.
	prefixed bool
}

const maxFeeds = 8 // Commands that a list of names may pass through.

func (c Command) reading(depth int) (r reading, ok bool) {
	if len(c.Words) == 0 || c.redirected || depth > maxFeeds {
		return r, false
	}
	name := path.Base(c.Words[0].Text)
	args, picked, ok := c.arguments(depth)
	if !ok || !c.Is(name) || c.Words[0].Unknown || strings.Contains(name, " ") {
		return r, false
	}
	switch name {
	case "echo":
		r.paths = globs(args)
	case "printf":
		r.paths, ok = globs(args), len(args) > 0 && !args[0].Glob && plainFormat.MatchString(args[0].Text)
	case "cd":
		r.paths, ok = args, len(args) == 1 && !args[0].Glob && strings.IndexAny(args[0].Text, "-+") != 0
	case "find":
		r, ok = findReads(args, depth)
	case "xargs":
		r, ok = c.xargsReads(args, depth)
	case "git":
		r, ok = gitReads(args)
	default:
		r, ok = c.tableReads(name, args, depth)
	}
	r.paths = slices.Concat(r.paths, picked, c.inputs)
	if c.rewired || len(c.subs) > 0 {
		r.names = nil
	}
	return r, ok
}

// plainFormat has only %s: %n assigns a variable, and some shells evaluate what %d is given.
var plainFormat = regexp.MustCompile(`^(?:%-?\d*s|[^-%])(?:%-?\d*s|%%|[^%])*$`)

func globs(words []Word) []Word {
	return slices.DeleteFunc(slices.Clone(words), func(w Word) bool { return !w.Glob })
}

// arguments returns the words after the program, with a stand-in for each substitution, and what
// picked the names that are substituted.
func (c Command) arguments(depth int) (args, picked []Word, ok bool) {
	if len(c.subs) > maxFeeds || depth > 0 && len(c.subs) > 0 {
		return nil, nil, false
	}
	for i, w := range c.Words[1:] {
		from, substituted := c.subs[i+1]
		switch {
		case !w.Unknown:
			args = append(args, w)
		case !substituted:
			return nil, nil, false
		case from == nil: // A pipe, whose name is no option. It is never a script either, since it is a glob.
			args = append(args, Word{Text: "./[-]", Glob: true})
		default:
			list, ok := from.reading(depth + 1)
			if !ok || list.names == nil {
				return nil, nil, false
			}
			args, picked = append(args, anyName), append(picked, list.names...)
		}
	}
	return args, picked, true
}

func (c Command) tableReads(name string, args []Word, depth int) (reading, bool) {
	r, known := readers[name]
	u, ok := r.read(args)
	if !known || !ok {
		return reading{}, false
	}
	return c.listing(name, u, depth), true
}

func gitReads(args []Word) (reading, bool) {
	if len(args) > 0 && args[0].Text == "--no-pager" {
		args = args[1:]
	}
	if len(args) == 0 {
		return reading{}, false
	}
	if slices.Equal(args, []Word{{Text: "stash"}, {Text: "list"}}) {
		return reading{paths: []Word{here}}, true
	}
	r, known := readers["git "+args[0].Text]
	u, ok := r.read(args[1:])
	out := reading{paths: []Word{here}}
	for _, w := range u.paths {
		// Git expands globs itself, and reads REVISION:PATH. A leading colon can leave the folder.
		ok = ok && !strings.HasPrefix(w.Text, ":")
		out.paths = append(out.paths, ownGlob(w.Text))
		if _, file, found := strings.Cut(w.Text, ":"); found {
			out.paths = append(out.paths, ownGlob(file), ownGlob(w.Text[strings.LastIndexByte(w.Text, ':')+1:]))
		}
	}
	if args[0].Text == "ls-files" && u.only("c d m o z --cached --modified --others --exclude-standard") {
		out.names = under(out.paths)
	}
	return out, known && ok
}

// ownGlob is text that the program, not the shell, may match against file names.
func ownGlob(text string) Word { return Word{Text: text, Glob: strings.ContainsAny(text, "*?[{\\")} }

// usage is how a reader was called.
type usage struct {
	options  []string // Letters, and long options with their dashes.
	operands []Word
	patterns []Word
	paths    []Word
	unsure   bool // A word that was taken for an option's value may be the pattern.
}

func (u usage) has(options string) bool {
	return slices.ContainsFunc(strings.Fields(options), func(o string) bool { return slices.Contains(u.options, o) })
}

func (u usage) only(options string) bool {
	return !slices.ContainsFunc(u.options, func(o string) bool { return !slices.Contains(strings.Fields(options), o) })
}

func (r reader) read(args []Word) (u usage, ok bool) {
	if slices.ContainsFunc(args, r.mayBecomeOption) || !r.split(args, &u) {
		return u, false
	}
	if r.pattern != nil && !r.takePattern(&u) {
		return u, false
	}
	several := len(u.operands) > 1 || len(globs(u.operands)) > 0
	// Where options end at the first operand, one that follows it names the output.
	if r.noOperands && len(u.operands) > 0 || r.oneOperand && len(u.operands) > 0 && (several || args[len(args)-1] != u.operands[0]) {
		return u, false
	}
	files := u.operands
	if r.text {
		files = globs(files)
	}
	// With no file, grep filters its input unless it is told to recurse.
	if r.lists && len(files) == 0 && (r.pattern == nil || !strings.Contains(r.flags, "r") || u.has("r --recursive")) {
		files = []Word{here}
	}
	u.paths = slices.Concat(files, u.paths)
	return u, true
}

// takePattern moves the first operand to the patterns, unless -e gave some, and checks them.
func (r reader) takePattern(u *usage) bool {
	isScript := !r.lists
	switch {
	case len(u.patterns) > 0 || u.has("--files"):
	case len(u.operands) == 0 || u.operands[0].Glob:
		return !isScript
	default:
		u.patterns, u.operands = u.operands[:1], u.operands[1:]
	}
	var script []string
	for _, w := range u.patterns {
		script = append(script, w.Text)
	}
	if u.unsure {
		u.paths = append(u.paths, u.patterns...)
	}
	return r.pattern(strings.Join(script, "\n"))
}

// split separates operands from options.
func (r reader) split(args []Word, u *usage) bool {
	for i := 0; i < len(args); i++ {
		took, ok := 0, true
		switch w := args[i]; {
		case w.Text == "--" && !r.expression:
			u.operands = append(u.operands, args[i+1:]...)
			return true
		case !w.isFlag():
			u.operands = append(u.operands, w)
		case w.Text[1] == '-':
			took, ok = r.longOption(args[i:], u)
		case r.counts && isNumber(w.Text[1:]):
		default:
			took, ok = r.shortOptions(args[i:], u)
		}
		if i += took; !ok {
			return false
		}
	}
	return true
}

// longOption reads the first word, and returns how many more it took.
func (r reader) longOption(args []Word, u *usage) (took int, ok bool) {
	known := strings.Fields(r.long)
	name, value, attached := strings.Cut(args[0].Text, "=")
	u.options = append(u.options, name)
	if !attached && slices.Contains(known, name) {
		return 0, true
	}
	if !attached {
		// Some such values are optional, and the next word is then an operand.
		if len(args) < 2 || args[1].Glob || args[1].isFlag() || r.noOperands || r.oneOperand {
			return 0, false
		}
		took, value, u.unsure = 1, args[1].Text, u.unsure || name != "--include" && name != "--glob" && !strings.HasPrefix(name, "--exclude")
		u.paths = append(u.paths, ownGlob(value))
	} else if name == "--include" || name == "--glob" || name == "--iglob" {
		u.paths = append(u.paths, ownGlob(value))
	}
	return took, slices.Contains(known, name+"=")
}

// shortOptions reads the first word, and returns how many more it took. An option's value counts
// as a path, since another system's version of the program may take it for an operand.
func (r reader) shortOptions(args []Word, u *usage) (took int, ok bool) {
	letters := args[0].Text[1:]
	rest := strings.TrimLeft(letters, r.flags)
	u.options = append(u.options, strings.Split(letters[:len(letters)-max(0, len(rest)-1)], "")...)
	if rest == "" {
		return 0, true
	}
	value := Word{Text: rest[1:]}
	if value.Text == "" && len(args) > 1 {
		took, value = 1, args[1]
	}
	isPattern, isMark, late := r.pattern != nil && rest[0] == 'e', strings.Contains(r.marks, rest[:1]), len(u.operands) > 0
	switch {
	case !isMark && !strings.Contains(r.valued, rest[:1]), value.Glob, r.detached && (took == 0 || len(letters) > 1):
		return 0, false
	case isPattern:
		u.patterns = append(u.patterns, value)
		if late && !r.lists { // Some systems have by now taken the first operand for the script.
			return 0, false
		}
	case took > 0 && value.isFlag() && !isNumber(value.Text[1:]): // It is an option wherever the value is optional.
		return 0, false
	}
	if (late || !isPattern && !isMark) && !isNumber(value.Text) && (took > 0 || !isMark) {
		u.paths = append(u.paths, ownGlob(value.Text))
	}
	return took, true
}

func (r reader) mayBecomeOption(w Word) bool {
	if !w.Glob {
		return r.atFiles && strings.HasPrefix(w.Text, "@")
	}
	if w.isFlag() {
		name, _, attached := strings.Cut(w.Text, "=")
		return !strings.HasPrefix(name, "--") || !attached
	}
	return !r.anyFileName && strings.IndexAny(w.Text, "*?[@") == 0
}
