package action

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

// This file follows the names of files from the command that lists them to the one that is given them.

// listsNames is for a command that prints only names under its paths, as long as it has no other options than these.
func listsNames(options string) func(*usage) {
	return func(u *usage) {
		if !u.only(options) {
			showsHidden := u.command.Program == "ls" && u.has("-a -A") || u.command.Program == "git" && u.has("-i -o")
			u.line.listsHidden = u.line.listsHidden || showsHidden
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

// What follows a commit in a range such as a..b.
var rangeEnd = lazy.Regexp(`^\.\.\.?\w[\w/-]*$`)

// withOutput returns what a word that holds a command's output may be taken for.
func (l *lineReader) withOutput(w shell.Word) shell.Word {
	whole, lead := l.printed[w.Output], l.printed[w.Lead].library
	below := strings.TrimPrefix(w.Text, "*")
	switch {
	case whole.word != "":
		return shell.Word{Text: whole.word}
	case l.printed[w.Lead].word == "HEAD" && rangeEnd().MatchString(below):
		return shell.Word{Text: "HEAD" + below}
	case whole.number:
		return shell.Word{Text: "#*", Unknown: true}
	case lead.folder != "" && lead.below().MatchString(below) && !strings.Contains(below, ".."):
		return shell.Word{Text: lead.folder + below, Glob: w.Glob}
	}
	return w
}

// withCores puts a number for the count of processors, where that is an option's value, as in -j$(nproc).
func (l *lineReader) withCores(previous, w shell.Word) shell.Word {
	option, isLast := strings.CutSuffix(w.Text, "*")
	isValue := option == "" && isOption(previous) || strings.HasPrefix(option, "-") && !hasWildcard(option)
	if !l.printed[w.Lead].cores || !isLast || !isValue {
		return w
	}
	return shell.Word{Text: option + "1"}
}

// printsCores is for a command that may print how many processors there are.
func printsCores(u *usage) {
	asked := []string{"", "_NPROCESSORS_ONLN", "hw.ncpu", "hw.logicalcpu", "hw.physicalcpu"}
	if u.isWholeCommand() && slices.Contains(asked, shell.Join(u.operands)) && u.only("-n --all") {
		u.line.printed[u.source] = output{cores: true}
	}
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
		separate := u.line.printed[u.source.PipedFrom].separate && u.command.Program == "sort" && u.has("-z")
		u.line.printed[u.source] = output{names: names, pickedBy: u.pickedBy(), separate: separate}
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
			names = append(names, deepGlob(strings.TrimSuffix(root.Text, "/")+"/"+ending))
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
	l.handsNames = true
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
	if u.line.printed[u.source.PipedFrom].separate && u.has("-0") && !u.has("-d") && !names[0].Unknown {
		names = slices.Clone(names)
		for i := range names {
			names[i].Splits = false
		}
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
