package action

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
)

// This file follows the names of files from the command that lists them to the one that is given them.

// listsNames is for a command that prints only names under its paths, as long as it has no other options than these.
func listsNames(options string) func(*usage) {
	return func(u *usage) {
		if !u.only(options) {
			return
		}
		endings := []string{"*"}
		if selections := u.named("--include"); len(selections) == 1 {
			endings = []string{selections[0].word.Text}
		}
		var roots []shell.Word
		for _, t := range u.action.Targets {
			if t.Role == Path {
				roots = append(roots, shell.Word{Text: t.Value, Glob: t.Pattern, Unknown: t.Unresolved})
			}
		}
		u.prints(namesUnder(roots, endings))
	}
}

// filtersNames is for a command that passes on some of the lines that it is given, unchanged.
func filtersNames(options string) func(*usage) {
	return func(u *usage) {
		opensFiles := slices.ContainsFunc(u.action.Targets, func(t Target) bool { return t.Role == Path })
		names := u.line.printed[u.source.PipedFrom].names
		if opensFiles || !u.only(options) {
			return
		}
		if u.line.printed[u.source.PipedFrom].word == allPackages {
			printsWord(allPackages)(u)
		}
		if names == nil {
			return
		}
		u.prints(names)
		for _, pattern := range u.patterns {
			if !u.has("-v") {
				u.line.printed[u.source] = output{names: names, pickedBy: append(u.pickedBy(), namesMatching(pattern.Text))}
			}
		}
	}
}

func (u *usage) pickedBy() []shell.Word {
	return slices.Clone(u.line.printed[u.source.PipedFrom].pickedBy)
}

// printsWord is for a command that prints one harmless word, which may be taken for this one.
func printsWord(word string) func(*usage) {
	return func(u *usage) {
		if u.isWholeCommand() {
			u.line.printed[u.source] = output{word: word}
		}
	}
}

// library is a folder of dependency source that a command prints.
type library struct {
	folder string // Where it usually is.
	// below matches what may follow it. If the command fails, that is all of the path.
	below func() *regexp.Regexp
}

func (u *usage) printsLibrary(printed library) {
	if u.isWholeCommand() {
		u.line.printed[u.source] = output{library: printed}
	}
}

// withOutput returns what a word that holds a command's output may be taken for.
func (l *lineReader) withOutput(w shell.Word) shell.Word {
	whole, lead := l.printed[w.Output], l.printed[w.Lead].library
	below := strings.TrimPrefix(w.Text, "*")
	switch {
	case whole.word != "":
		return shell.Word{Text: whole.word}
	case whole.number:
		return shell.Word{Text: "#*", Unknown: true}
	case lead.folder != "" && lead.below().MatchString(below) && !strings.Contains(below, ".."):
		return shell.Word{Text: lead.folder + below, Glob: w.Glob}
	}
	return w
}

// printsNumber is for a command that prints one number.
func printsNumber(u *usage) {
	if u.isWholeCommand() {
		u.line.printed[u.source] = output{number: true}
	}
}

// isWholeCommand reports whether what the command prints is what the line's own command does, in its folder.
func (u *usage) isWholeCommand() bool {
	return len(u.words) == len(u.source.Words) && !u.source.MixedOutput && slices.Equal(u.folders, u.source.Folders)
}

func (u *usage) prints(names []shell.Word) {
	if names != nil && u.isWholeCommand() {
		u.line.printed[u.source] = output{names: names, pickedBy: u.pickedBy()}
	}
}

const maxListedNames = 16

// namesUnder returns globs for what matches some endings at or under some roots, or nil if splitting
// a name that is printed could give another path.
func namesUnder(roots []shell.Word, endings []string) (names []shell.Word) {
	for _, root := range roots {
		if root.Unknown || strings.ContainsAny(root.Text, " \t\n'\"\\") || len(names) >= maxListedNames {
			return nil
		}
		if path.Ext(root.Text) != "" && path.Base(root.Text) != "." && path.Base(root.Text) != ".." {
			names = append(names, shell.Word{Text: root.Text, Glob: root.Glob, Splits: true})
		}
		for _, ending := range endings {
			names = append(names, shell.Word{Text: strings.TrimSuffix(root.Text, "/") + "/" + ending, Glob: true, Splits: true})
		}
	}
	return names
}

// handedNames returns the names that a command printed, and guards those that it picked them by.
func (l *lineReader) handedNames(from *shell.Command, folders []string) []shell.Word {
	listed := l.printed[from]
	if listed.names == nil || !slices.Equal(from.Folders, folders) {
		return nil
	}
	for _, glob := range listed.pickedBy {
		l.mentionWord(glob, folders)
	}
	return listed.names
}

// xargs gives the command that it starts the names from its input.
func xargs(u *usage) {
	command := u.operands
	u.starts, u.unproved = nil, false
	if len(command) == 0 {
		return // It echoes.
	}
	names := u.line.handedNames(u.source.PipedFrom, u.folders)
	if names == nil || !u.isWholeCommand() {
		names = []shell.Word{{Text: "*", Unknown: true, Splits: true}}
	}
	markers := u.named("-I -i")
	if len(markers) == 0 {
		u.startCommand(slices.Concat(command, names))
		return
	}
	// After -I, these turn the marker off again.
	u.unproved = len(markers) > 1 || u.has("-n -L")
	marker := markers[0].word.Text
	if marker == "" {
		marker = "{}"
	}
	u.startCommand(replaceMarker(command, marker, names))
}

func replaceMarker(command []shell.Word, marker string, names []shell.Word) (replaced []shell.Word) {
	for i, w := range command {
		switch {
		case w.Text == marker && i > 0:
			replaced = append(replaced, names...)
		case strings.Contains(w.Text, marker):
			replaced = append(replaced, shell.Word{Text: strings.ReplaceAll(w.Text, marker, "*"), Unknown: true})
		default:
			replaced = append(replaced, w)
		}
	}
	return replaced
}

var (
	findFlags = words.Set(`-print -print0 -empty -prune -not ! -o -or -a -and ( ) , -true -false -depth -xdev -mount -noleaf
		-quit -daystart -nouser -nogroup -readable -writable -executable -ls`)
	findNames = words.Set("-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname")
	findTests = words.Set(`-type -xtype -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -used -perm -user
		-group -uid -gid -links -inum -fstype -regextype -newermt -newerat -newerct -printf`)
	findFiles = words.Set("-newer -anewer -cnewer -samefile")
	findExecs = words.Set("-exec -execdir -ok -okdir")
)

// expression is what follows find's folders.
type expression struct {
	endings  []string     // The -name tests, if each file that it acts on passes one.
	pickedBy []shell.Word // The names that it looks for.
	commands [][]shell.Word
	deletes  bool
	formats  bool // It prints more than names.
}

// find reads its own words, since its expression is no list of options.
func find(u *usage) {
	args := u.words[1:]
	u.unlisted, u.unproved, u.action.Targets = nil, slices.ContainsFunc(args, mayBecomePrimary), nil
	for len(args) > 0 && (args[0].Text == "-P" || args[0].Text == "-E") {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(w shell.Word) bool { return isOption(w) || findFlags[w.Text] })
	if end < 0 {
		end = len(args)
	}
	roots := args[:end]
	if len(roots) == 0 {
		roots = []shell.Word{{Text: "."}}
	}
	e := u.readExpression(args[end:])
	names := namesUnder(roots, e.endings)
	if !e.formats && len(e.commands) == 0 && names != nil && u.isWholeCommand() {
		u.line.printed[u.source] = output{names: names, pickedBy: e.pickedBy}
	}
	if names == nil {
		names = []shell.Word{{Text: "./*", Unknown: true}}
	}
	for i := range names {
		names[i].Splits = names[i].Splits && !e.deletes && len(e.commands) == 0
	}
	if e.deletes || len(e.commands) > 0 {
		for _, glob := range e.pickedBy {
			u.line.mentionWord(glob, u.folders)
		}
	}
	for _, command := range e.commands {
		u.startCommand(replaceMarker(command, "{}", names))
	}
	if !e.deletes {
		for _, root := range roots {
			u.addPath(root, Opens, "")
		}
		return
	}
	u.action.Effect, u.kind = Destroy, append(u.kind, "-delete")
	for _, name := range names {
		u.addPath(name, Removes, "")
	}
}

func (u *usage) readExpression(args []shell.Word) (e expression) {
	simple := true // Every test must hold, and all come before what it does.
	for at := 0; at < len(args); {
		primary, took := args[at].Text, 2
		switch {
		case findFlags[primary]:
			took, e.formats = 1, e.formats || primary == "-ls"
			simple = simple && !slices.Contains([]string{"-o", "-or", ",", "(", "-print", "-print0"}, primary) || at == len(args)-1 && simple
		case primary == "-delete":
			took, e.deletes = 1, true
		case findExecs[primary]:
			took = e.readExec(args[at:])
			u.unproved = u.unproved || primary != "-exec"
		case at+1 == len(args) || !findNames[primary] && !findTests[primary] && !findFiles[primary]:
			took, u.unlisted = 1, append(u.unlisted, args[at])
		case findNames[primary] && !isLeftOut(args, at):
			e.pickedBy = append(e.pickedBy, shell.Word{Text: args[at+1].Text, Glob: true})
			if primary == "-name" && !e.deletes && len(e.commands) == 0 && !strings.Contains(args[at+1].Text, "/") {
				e.endings = []string{args[at+1].Text}
			}
		case findFiles[primary]:
			u.addPath(args[at+1], Opens, "")
		default:
			e.formats = e.formats || primary == "-printf"
		}
		at += took
	}
	if !simple || e.endings == nil {
		e.endings = []string{"*"}
	}
	return e
}

// readExec takes an -exec and its command, and returns how many words they are.
func (e *expression) readExec(words []shell.Word) int {
	end := len(words)
	for i := len(words) - 1; i > 0; i-- {
		if words[i].Text == ";" || words[i].Text == "+" && words[i-1].Text == "{}" {
			end = i
		}
	}
	e.commands = append(e.commands, words[1:end])
	return end + 1
}

// mayBecomePrimary reports whether a word could turn into one such as -delete. No primary has a dot or a slash.
func mayBecomePrimary(w shell.Word) bool {
	fixed, _, _ := strings.Cut(w.Text, "[")
	if w.Unknown {
		return w.Splits || strings.IndexAny(w.Text, "*-") == 0
	}
	return w.Glob && strings.IndexAny(w.Text, "*?[-") == 0 && (isOption(w) || !strings.ContainsAny(fixed, "./"))
}

// isLeftOut reports whether the test at an index only keeps find away from what it names.
func isLeftOut(args []shell.Word, at int) bool {
	negates := func(i int) bool { return i >= 0 && (args[i].Text == "!" || args[i].Text == "-not") }
	pruned := at+3 < len(args) && args[at+2].Text == "-prune" && args[at+3].Text == "-o"
	grouped := slices.ContainsFunc(args[:at], func(w shell.Word) bool { return w.Text == "(" })
	return !grouped && (negates(at-1) && !negates(at-2) || pruned)
}
