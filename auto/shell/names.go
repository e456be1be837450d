package shell

import (
	"slices"
	"strings"
)

// Stand-ins for paths.
var (
	here         = Word{Text: "."}
	anyName      = Word{Text: "*", Glob: true} // Any number of names, which may look like options.
	prefixedName = Word{Text: "./*", Glob: true}
)

// under returns globs for some paths and all that they hold, or nil if splitting a path that is
// printed could give another.
func under(paths []Word) (all []Word) {
	for _, w := range paths {
		if strings.ContainsAny(w.Text, " \t\n'\"\\") {
			return nil
		}
		all = append(all, w, Word{Text: w.Text + "/*", Glob: true})
	}
	return all
}

// listing adds to a read the files that it names, if names are all that it prints.
func (c Command) listing(name string, u usage, depth int) reading {
	const matching = "E F G P e i v w x "
	r := reading{paths: u.paths}
	searches, filters := name == "grep" || name == "egrep" || name == "fgrep" || name == "rg", false
	switch {
	case name == "ls" && u.only("1 A d r S t"),
		searches && u.has("l L --files --files-with-matches") && u.only(matching+"0 g I l L r s t Z --files --files-with-matches --include --exclude --exclude-dir --null"):
		r.names = under(u.paths)
	case searches:
		filters = u.only(matching + "z")
	case name == "head" || name == "tail":
		filters = u.only("n z")
	case name == "sort":
		filters = true
	case name == "uniq":
		filters = len(u.options) == 0
	}
	if filters && len(u.operands) == 0 && c.from != nil {
		list, ok := c.from.reading(depth + 1)
		if ok && list.names != nil {
			r.names, r.prefixed = list.names, list.prefixed && u.has("z")
			for _, pattern := range u.patterns {
				if !u.has("v") {
					r.names = append(r.names, namesMatching(pattern.Text))
				}
			}
		}
	}
	return r
}

// namesMatching is a glob for the names that a pattern of grep's is aimed at.
func namesMatching(pattern string) Word {
	text := strings.NewReplacer(`\`, "", "^", "", "$", "", ".*", "*").Replace(pattern)
	if !strings.HasPrefix(pattern, "^") {
		text = "*" + text
	}
	if !strings.HasSuffix(pattern, "$") {
		text += "*"
	}
	return ownGlob("./" + text)
}

// fed reads a command that find or xargs gives names to, in place of a marker or else at its end.
func fed(words []Word, marker string, names Word, depth int) (reading, bool) {
	if len(words) == 0 || words[0].Glob || marker != "" && strings.Contains(words[0].Text, marker) {
		return reading{}, false
	}
	c := Command{Words: slices.Clone(words)}
	if program := c.Program(); program == "cd" || program == "xargs" || program == "find" {
		return reading{}, false
	}
	for i, w := range words {
		switch {
		case marker == "":
		case w.Text == marker:
			c.Words[i] = names
		case w.Glob, strings.Contains(w.Text, marker) && !c.Is("echo"):
			return reading{}, false
		}
	}
	if marker == "" {
		c.Words = append(c.Words, names)
	}
	return c.reading(depth + 1)
}

func (c Command) xargsReads(args []Word, depth int) (reading, bool) {
	marker, whole, rest, ok := xargsOptions(args)
	if !ok {
		return reading{}, false
	}
	if len(rest) == 0 {
		return reading{}, true // It echoes.
	}
	if first := (Command{Words: rest}); first.Is("echo") || first.Is("basename") || first.Is("dirname") {
		r, ok := fed(rest, marker, Word{Text: "text"}, depth)
		return reading{paths: r.paths}, ok
	}
	if c.from == nil || c.rewired {
		return reading{}, false
	}
	list, ok := c.from.reading(depth + 1)
	if !ok || list.names == nil {
		return reading{}, false
	}
	names := anyName
	if whole && list.prefixed {
		names = prefixedName
	}
	r, ok := fed(rest, marker, names, depth)
	r.paths = append(r.paths, list.names...)
	return r, ok
}

// xargsOptions returns the text that stands for a name, whether names are kept whole, and the command.
func xargsOptions(args []Word) (marker string, whole bool, rest []Word, ok bool) {
	for len(args) > 0 && args[0].isFlag() {
		option, value := args[0].Text[:2], args[0].Text[2:]
		glob := args[0].Glob
		if args = args[1:]; value == "" && strings.ContainsAny(option[1:], "ILPdns") && len(args) > 0 {
			value, glob, args = args[0].Text, args[0].Glob, args[1:]
		}
		switch {
		case glob:
			return "", false, nil, false
		case option == "-I" && value != "" && marker == "":
			marker = value
		case option == "-i" && value == "" && marker == "":
			marker = "{}"
		case strings.Trim(option[1:]+value, "0rt") == "", option+value == "--null", option+value == "--no-run-if-empty":
			whole = whole || strings.Contains(option+value, "0") || value == "null"
		case option == "-d" && value == `\n` && !whole:
		// After -I these turn the marker off again, and names are appended.
		case (option == "-L" || option == "-n") && isNumber(value) && marker == "", (option == "-P" || option == "-s") && isNumber(value):
		default:
			return "", false, nil, false
		}
	}
	return marker, whole, args, true
}

var (
	findFlags = set(`-print -print0 -empty -prune -not ! -o -or -a -and ( ) , -true -false -depth -xdev -mount -noleaf -quit
		-daystart -nouser -nogroup -readable -writable -executable -ls`)
	findNames = set("-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname")
	findTests = set(`-type -xtype -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -used -perm -user -group
		-uid -gid -links -inum -fstype -regextype -newermt -newerat -newerct -printf`)
	findFiles = set("-newer -anewer -cnewer -samefile")
)

func findReads(args []Word, depth int) (r reading, ok bool) {
	for len(args) > 0 && (args[0].Text == "-P" || args[0].Text == "-E") {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(w Word) bool { return w.isFlag() || findFlags[w.Text] })
	if end < 0 {
		end = len(args)
	}
	if slices.ContainsFunc(args, mayBecomePrimary) {
		return r, false
	}
	r.paths = append([]Word{here}, args[:end]...)
	names, starts, plain := under(r.paths), false, true
	listable := names != nil
	for rest := args[end:]; len(rest) > 0; {
		primary, took := rest[0].Text, 2
		switch {
		case findFlags[primary]:
			took, plain = 1, plain && primary != "-ls"
		case len(rest) < 2 || rest[1].Glob && !findNames[primary]:
			return r, false
		case findNames[primary]:
			if !skipsGit(args, len(args)-len(rest)) {
				names = append(names, ownGlob("./"+rest[1].Text))
			}
		case findTests[primary]:
			plain = plain && primary != "-printf"
		case findFiles[primary]:
			r.paths = append(r.paths, rest[1])
		case primary == "-exec" || primary == "-execdir":
			inner, length, ok := execReads(rest, depth)
			if !ok {
				return r, false
			}
			r.paths, took, starts, plain = append(r.paths, inner.paths...), length, true, plain && inner.names != nil
			names = append(names, inner.names...)
		default:
			return r, false
		}
		rest = rest[took:]
	}
	if starts {
		r.paths = append(r.paths, names...)
	}
	if plain && listable {
		// Only -print0 keeps a name with a newline whole.
		r.names, r.prefixed = names, !starts && slices.Contains(args, Word{Text: "-print0"}) && !slices.Contains(args, Word{Text: "-print"})
	}
	return r, true
}

// execReads reads an -exec and its command, and returns how many words they are.
func execReads(words []Word, depth int) (r reading, length int, ok bool) {
	for i, w := range words {
		if w.Text == ";" || w.Text == "+" && words[i-1].Text == "{}" {
			if len(globs(words[:i])) > 0 {
				break
			}
			names := prefixedName
			if words[0].Text == "-execdir" { // It runs in every folder, and on some systems gives bare names.
				names = anyName
			}
			r, ok = fed(words[1:i], "{}", names, depth)
			climbs := slices.ContainsFunc(r.paths, func(p Word) bool { return p != names })
			return r, i + 1, ok && (names == prefixedName || !climbs)
		}
	}
	return r, 0, false
}

// mayBecomePrimary reports whether a glob could match a file that is named like -delete.
// No primary has a dot or a slash.
func mayBecomePrimary(w Word) bool {
	fixed, _, _ := strings.Cut(w.Text, "[")
	return w.Glob && strings.IndexAny(w.Text, "*?[-") == 0 && (w.isFlag() || !strings.ContainsAny(fixed, "./"))
}

// skipsGit reports whether the test at an index only keeps find out of git's folder.
func skipsGit(args []Word, at int) bool {
	negated := at > 0 && (args[at-1].Text == "!" || args[at-1].Text == "-not")
	pruned := at+3 < len(args) && args[at+2].Text == "-prune" && args[at+3].Text == "-o"
	return strings.Trim(args[at+1].Text, `*./\`) == "git" && (negated || pruned)
}
