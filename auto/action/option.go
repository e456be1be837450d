package action

import (
	"maps"
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
)

// option is one entry of a row's Options.
type option struct {
	names []string // The last is the canonical one.
	value valueKind
	role  string
	width Width
}

func (o *option) name() string { return o.names[len(o.names)-1] }

type valueKind int

const (
	noValue valueKind = iota
	requiredValue
	attachedValue // It may be left out.
	suffixValue   // The rest of the word.
)

// optionSet holds options under each of their names.
type optionSet map[string]*option

// with returns a copy that may be added to.
func (set optionSet) with() optionSet {
	copied := optionSet{}
	maps.Copy(copied, set)
	return copied
}

// add reads a list in the notation of a row's Options, and returns the canonical names.
func (set optionSet) add(list string, width Width) (added []string) {
	for spec := range strings.FieldsSeq(list) {
		if letters, grouped := strings.CutPrefix(spec, "-["); grouped {
			for _, letter := range strings.TrimSuffix(letters, "]") {
				added = append(added, set.add("-"+string(letter), width)...)
			}
			continue
		}
		o := &option{width: width}
		names, role, valued := strings.Cut(spec, "=")
		o.role = role
		switch {
		case strings.HasSuffix(names, "["):
			names, o.role, o.value = strings.TrimSuffix(names, "["), strings.TrimSuffix(role, "]"), attachedValue
		case strings.HasSuffix(names, "*"):
			o.value = suffixValue
		case valued:
			o.value = requiredValue
		}
		o.names = strings.Split(names, "|")
		for _, name := range o.names {
			if known := set[name]; known != nil {
				o.width |= known.width
			}
			set[name] = o
		}
		added = append(added, o.name())
	}
	return added
}

// given is an option as a command has it.
type given struct {
	*option
	word     shell.Word // Its value.
	hasValue bool
	passed   bool // It stands before the subcommand, to which the same name may mean something else.
}

// arguments is a command's words, sorted by a row.
type arguments struct {
	options  []given
	operands []shell.Word
	unlisted []shell.Word // Options that the row does not have.
	dashes   int          // How many operands come before a "--", or -1.
}

func isOption(w shell.Word) bool { return len(w.Text) > 1 && w.Text[0] == '-' }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// has reports whether any of some options is given, under any of its names.
func (a *arguments) has(names string) bool {
	return len(a.named(names)) > 0
}

func (a *arguments) named(names string) (found []given) {
	wanted := strings.Fields(names)
	for _, g := range a.options {
		if !g.passed && slices.ContainsFunc(g.names, func(name string) bool { return slices.Contains(wanted, name) }) {
			found = append(found, g)
		}
	}
	return found
}

// only reports whether no other options are given than these.
func (a *arguments) only(names string) bool { return len(a.named(names)) == len(a.options) }

// takeOption reads the option that the words start with, and returns how many words it took.
func (a *arguments) takeOption(words []shell.Word, set optionSet, clusters bool) int {
	options, took := set.read(words, clusters)
	if options == nil || slices.ContainsFunc(options, func(g given) bool { return !fitsRole(g.role, g.word) }) {
		a.unlisted = append(a.unlisted, words[0])
		a.options = append(a.options, set.starters(words)...)
		return 1
	}
	a.options = append(a.options, options...)
	return took
}

// starters returns the options that may start a command in a word that is not listed: one that is
// shortened, as getopt allows, or that stands among letters that are not known.
func (set optionSet) starters(words []shell.Word) (found []given) {
	text := words[0].Text
	name, value, attached := strings.Cut(text, "=")
	var names []string
	for listed, o := range set {
		if o.role == "starts" {
			names = append(names, listed)
		}
	}
	slices.Sort(names)
	for _, listed := range names {
		o, g, took := set[listed], given{}, 0
		switch at := strings.IndexByte(text, listed[1]); {
		case len(listed) == 2 && text[1] != '-' && at > 0:
			g, took = o.take(words, text[at+1:], at+1 < len(text))
		case len(name) > 2 && name[1] == '-' && strings.HasPrefix(listed, name):
			g, took = o.take(words, value, attached)
		}
		if took > 0 {
			found = append(found, g)
		}
	}
	return found
}

// read returns the options in the first word, or nil if one of them is not in the set.
func (set optionSet) read(words []shell.Word, clusters bool) (options []given, took int) {
	word := words[0]
	name, value, attached := strings.Cut(word.Text, "=")
	if (word.Unknown || word.Glob) && strings.ContainsAny(name, "*?[") && !clusters {
		return nil, 0
	}
	if o := set[name]; o != nil && (len(name) > 2 || !attached || !clusters) {
		g, took := o.take(words, value, attached)
		if took == 0 {
			return nil, 0
		}
		return []given{g}, took
	}
	if o := set["-#"]; o != nil && isNumber(word.Text[1:]) {
		return []given{{option: o}}, 1
	}
	for end := min(len(word.Text), maxOptionBytes); end > 1; end-- {
		if o := set[word.Text[:end]+"*"]; o != nil {
			return []given{{option: o, word: withText(word, word.Text[end:]), hasValue: true}}, 1
		}
	}
	if !clusters || word.Text[1] == '-' {
		return nil, 0
	}
	return set.readCluster(words)
}

const maxOptionBytes = 40

// readCluster reads a word such as -rf or -n5.
func (set optionSet) readCluster(words []shell.Word) (options []given, took int) {
	text := words[0].Text
	for i := 1; i < len(text); i++ {
		o := set["-"+text[i:i+1]]
		if o == nil || i > maxOptionBytes || text[i] == '#' || text[i] == '*' {
			return nil, 0
		}
		if o.value == noValue {
			options = append(options, given{option: o})
			continue
		}
		g, took := o.take(words, text[i+1:], i+1 < len(text))
		if took == 0 {
			return nil, 0
		}
		return append(options, g), took
	}
	return options, 1
}

// take gives an option its value, and returns how many words they are: 0 if they do not go together.
// A plain setting is never another option, since some version of the program may want no value there.
func (o *option) take(words []shell.Word, value string, attached bool) (given, int) {
	switch {
	case attached && o.value != noValue:
		return given{option: o, word: withText(words[0], value), hasValue: true}, 1
	case !attached && o.value != requiredValue:
		return given{option: o}, 1
	case !attached && len(words) > 1 && (o.role != "" || !isOption(words[1]) || isNumber(words[1].Text[1:])):
		return given{option: o, word: words[1], hasValue: true}, 2
	}
	return given{}, 0
}

func withText(w shell.Word, text string) shell.Word {
	w.Text = text
	return w
}

// fitsRole reports whether a word is one of the values that a role such as (a,b) lists.
func fitsRole(role string, w shell.Word) bool {
	list, listed := strings.CutPrefix(role, "(")
	if !listed || w == (shell.Word{}) {
		return true
	}
	return !w.Unknown && slices.ContainsFunc(strings.Split(strings.TrimSuffix(list, ")"), ","), func(glob string) bool {
		matched, _ := path.Match(glob, w.Text) // A test checks the table's globs.
		return matched
	})
}

// sort separates a command's options from its operands.
func (f form) sort(words []shell.Word, clusters bool) arguments {
	a := arguments{dashes: -1}
	for len(words) > 0 {
		switch w := words[0]; {
		case w.Text == "--" && a.dashes < 0:
			a.dashes, words = len(a.operands), words[1:]
		case isOption(w) && a.dashes < 0:
			words = words[a.takeOption(words, f.options, clusters):]
		case f.endsOptions(len(a.operands)):
			a.operands = append(a.operands, words...)
			return a
		default:
			a.operands, words = append(a.operands, w), words[1:]
		}
	}
	return a
}

// endsOptions reports whether all words from this operand on are operands.
func (f form) endsOptions(index int) bool {
	if f.Traits&optionsFirst != 0 || f.handsOn {
		return true
	}
	return index < len(f.operands) && takesRest[f.operands[index].role]
}

// assign returns each operand's role, and whether the operands are as the row lists them.
func (f form) assign(operands []shell.Word) (assigned []string, fit bool) {
	spare := len(operands)
	for _, o := range f.operands {
		if !o.optional && !o.repeated {
			spare--
		}
	}
	fit = spare >= 0
	for _, o := range f.operands {
		count := 1
		switch {
		case takesRest[o.role]:
			count = len(operands)
		case o.repeated:
			count, spare = max(spare, 0), 0
		case o.optional && spare > 0:
			spare--
		case o.optional:
			count = 0
		}
		for range min(count, len(operands)-len(assigned)) {
			fit = fit && fitsRole(o.role, operands[len(assigned)])
			assigned = append(assigned, o.role)
		}
	}
	for len(assigned) < len(operands) {
		assigned, fit = append(assigned, "any"), false
	}
	return assigned, fit
}
