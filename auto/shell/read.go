package shell

import (
	"path"
	"slices"
	"strings"
)

// reader describes a program that changes nothing as long as it is given only these options.
// None of them writes, starts a program, takes file names from a file or follows links down a tree.
type reader struct {
	flags  string // Short options with no value.
	valued string // Short options with a value.
	long   string // Long options. One that ends in = takes a value, which must be attached.

	counts      bool // -5 is a count.
	lists       bool // With no operand it may read the current folder.
	pattern     bool // The first operand is a pattern, unless -e gives one.
	text        bool // Its operands are text, not files.
	noOperands  bool // An operand would make it write.
	anyFileName bool // No option does harm, so a glob may expand to a name that looks like one.
}

const (
	grepOptions = `--line-number --ignore-case --count --files-with-matches --fixed-strings --word-regexp --invert-match
		--only-matching --color --color= --max-count= --context= `
	diffOptions = `--stat --stat= --shortstat --numstat --name-only --name-status --summary --patch --no-patch --color
		--color= --no-color --word-diff --unified= --diff-filter= --no-ext-diff --ignore-all-space `
	logOptions = diffOptions + `--oneline --graph --decorate --decorate= --all --reverse --follow --merges --no-merges
		--first-parent --abbrev-commit --max-count= --since= --until= --author= --grep= --date= --format= --pretty=`
)

var readers = map[string]reader{
	"pwd":      {flags: "LP", lists: true, noOperands: true},
	"true":     {text: true},
	"basename": {text: true},
	"dirname":  {text: true},
	"tr":       {flags: "cds", text: true},
	"ls":       {flags: "1aAdFGhilnprRsSt", long: "--all --color --color= --group-directories-first", lists: true, anyFileName: true},
	"du":       {flags: "achkms", valued: "d", long: "--max-depth=", lists: true, anyFileName: true},
	"cat":      {flags: "AbEensTtv", anyFileName: true},
	"head":     {flags: "qv", valued: "cn", long: "--lines= --bytes=", counts: true, anyFileName: true},
	"tail":     {flags: "qv", valued: "cn", long: "--lines= --bytes=", counts: true, anyFileName: true},
	"wc":       {flags: "cLlmw", long: "--lines --words --bytes", anyFileName: true},
	"cut":      {flags: "s", valued: "bcdf", anyFileName: true},
	"stat":     {anyFileName: true},
	"diff":     {flags: "bciqsuwy", valued: "U", long: "--brief"},
	"sort":     {flags: "bfghnruV", valued: "kt", long: "--reverse --unique"},
	"uniq":     {flags: "cdiu", noOperands: true},
	"grep": {
		flags: "acEFhHiIlLnoPqrsvwx", valued: "ABCem", counts: true, lists: true, pattern: true, anyFileName: true,
		long: grepOptions + "--recursive --extended-regexp --include= --exclude= --exclude-dir=",
	},
	"rg": {
		flags: "cFHiIlnNoqsSvwx", valued: "ABCegmtT", lists: true, pattern: true,
		long: grepOptions + "--no-heading --smart-case --glob= --type=",
	},
	"git status":    {flags: "bsuv", long: "--short --branch --porcelain --porcelain= --ignored --untracked-files=", lists: true},
	"git diff":      {flags: "bpuw", valued: "U", long: diffOptions + "--cached --staged --check --quiet --exit-code", lists: true},
	"git log":       {flags: "ipsw", valued: "nGS", long: logOptions, counts: true, lists: true},
	"git show":      {flags: "psw", long: logOptions, lists: true},
	"git blame":     {flags: "esw", valued: "L", lists: true},
	"git ls-files":  {flags: "cdmos", long: "--cached --modified --others --exclude-standard", lists: true},
	"git rev-parse": {long: "--abbrev-ref --short --show-toplevel --verify", lists: true},
	"git branch":    {flags: "arv", long: "--all --list --remotes --show-current --merged --no-merged", lists: true, noOperands: true},
}

var (
	findFlags = set("-print -print0 -empty -prune -not ! -o -or -a -and ( )")
	findTests = set("-name -iname -path -ipath -type -maxdepth -mindepth -size -mtime -mmin")
)

// Reads reports whether the command is one of a short list that change nothing, with options that
// are known to be safe. If so it returns every path that the command may read.
func (c Command) Reads() (paths []Word, ok bool) {
	name, args := path.Base(c.Words[0].Text), c.Words[1:]
	unknown := slices.ContainsFunc(c.Words, func(w Word) bool { return w.Unknown })
	if !c.Is(name) || c.Redirected || unknown || strings.Contains(name, " ") {
		return nil, false
	}
	switch name {
	case "echo":
		return slices.DeleteFunc(slices.Clone(args), func(w Word) bool { return !w.Glob }), true
	case "cd":
		return args, len(args) == 1 && !args[0].Glob && !strings.HasPrefix(args[0].Text, "-")
	case "find":
		return findReads(args)
	case "git":
		return gitReads(args)
	}
	r, ok := readers[name]
	if !ok {
		return nil, false
	}
	return r.paths(args)
}

func gitReads(args []Word) ([]Word, bool) {
	if len(args) > 0 && args[0].Text == "--no-pager" {
		args = args[1:]
	}
	if len(args) == 0 {
		return nil, false
	}
	r, ok := readers["git "+args[0].Text]
	if !ok {
		return nil, false
	}
	words, ok := r.paths(args[1:])
	paths := []Word{{Text: "."}}
	for _, w := range words {
		// Git expands globs itself, and reads REVISION:PATH. A leading colon can leave the folder.
		ok = ok && !strings.HasPrefix(w.Text, ":")
		paths = append(paths, ownGlob(w.Text))
		if _, file, found := strings.Cut(w.Text, ":"); found {
			paths = append(paths, ownGlob(file), ownGlob(w.Text[strings.LastIndexByte(w.Text, ':')+1:]))
		}
	}
	return paths, ok
}

func findReads(args []Word) ([]Word, bool) {
	end := slices.IndexFunc(args, func(w Word) bool { return w.isFlag() || findFlags[w.Text] })
	if end < 0 {
		end = len(args)
	}
	for i := end; i < len(args); i++ {
		if findTests[args[i].Text] {
			i++
		} else if !findFlags[args[i].Text] {
			return nil, false
		}
	}
	return append([]Word{{Text: "."}}, args[:end]...), !slices.ContainsFunc(args, func(w Word) bool { return w.Glob })
}

// ownGlob is text that the program, not the shell, may match against file names.
func ownGlob(text string) Word { return Word{Text: text, Glob: strings.ContainsAny(text, "*?[{\\")} }

func (r reader) paths(args []Word) ([]Word, bool) {
	operands, values, patternGiven, ok := r.split(args)
	if !ok || r.noOperands && len(operands) > 0 {
		return nil, false
	}
	if r.pattern && !patternGiven && len(operands) > 0 && !operands[0].Glob {
		operands = operands[1:]
	}
	if r.text {
		operands = slices.DeleteFunc(operands, func(w Word) bool { return !w.Glob })
	}
	if r.lists && len(operands) == 0 && (!r.pattern || r.searchesFolder(args)) {
		operands = append(operands, Word{Text: "."})
	}
	return append(operands, values...), true
}

// searchesFolder tells a search of the current folder from one that filters its input.
func (r reader) searchesFolder(args []Word) bool {
	return !strings.Contains(r.flags, "r") || strings.Contains(shortFlags(args), "r") ||
		slices.Contains(args, Word{Text: "--recursive"})
}

// split separates operands from options. An option's value counts as a path too, since another
// system's version of the program may take it for an operand.
func (r reader) split(args []Word) (operands, values []Word, patternGiven, ok bool) {
	if slices.ContainsFunc(args, r.mayBecomeOption) {
		return nil, nil, false, false
	}
	for i := 0; i < len(args); i++ {
		w := args[i]
		switch {
		case w.Text == "--":
			return append(operands, args[i+1:]...), values, patternGiven, true
		case !w.isFlag():
			operands = append(operands, w)
		case w.Text[1] == '-':
			name, value, attached := strings.Cut(w.Text, "=")
			if attached {
				name += "="
			}
			if !slices.Contains(strings.Fields(r.long), name) {
				return nil, nil, false, false
			}
			if name == "--include=" || name == "--glob=" {
				values = append(values, ownGlob(value))
			}
		case r.counts && isNumber(w.Text[1:]):
		default:
			rest := strings.TrimLeft(w.Text[1:], r.flags)
			if rest == "" {
				continue
			}
			value := Word{Text: rest[1:]}
			if value.Text == "" && i+1 < len(args) {
				i++
				value = args[i]
			}
			isPattern := r.pattern && rest[0] == 'e'
			// A value that looks like an option is one, wherever the value is optional.
			if !strings.Contains(r.valued, rest[:1]) || value.Glob || !isPattern && value.isFlag() && !isNumber(value.Text[1:]) {
				return nil, nil, false, false
			}
			patternGiven = patternGiven || isPattern
			if (!isPattern || len(operands) > 0) && !isNumber(value.Text) {
				values = append(values, ownGlob(value.Text))
			}
		}
	}
	return operands, values, patternGiven, true
}

func (r reader) mayBecomeOption(w Word) bool {
	if !w.Glob {
		return false
	}
	if w.isFlag() {
		return !strings.HasPrefix(w.Text, "--") || !strings.Contains(w.Text, "=")
	}
	return !r.anyFileName && strings.IndexAny(w.Text, "*?[") == 0
}
