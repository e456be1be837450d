package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
)

var (
	findFlags = words.Set(`-print -print0 -empty -prune -not ! -o -or -a -and ( ) , -true -false -depth -xdev -mount
		-noleaf -quit -daystart -nouser -nogroup -readable -writable -executable -ls`)
	findNames = words.Set("-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname")
	findTests = words.Set(`-type -xtype -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -used -perm
		-user -group -uid -gid -links -inum -fstype -regextype -newermt -newerat -newerct -printf`)
	findFiles    = words.Set("-newer -anewer -cnewer -samefile")
	plainReaders = strings.Fields("cat du file head ls stat tail wc")
	findExecs    = words.Set("-exec -execdir -ok -okdir")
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
		prints := func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-print") }
		first := slices.IndexFunc(args, prints)
		separate := first >= 0 && first == len(args)-1 && args[first].Text == "-print0"
		u.line.printed[u.source] = output{names: names, pickedBy: e.pickedBy, separate: separate}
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
	if len(e.commands) > 0 && u.entersGitFolder(roots, e) {
		u.starts = append(u.starts, u.guardGitFolder(len(u.line.Actions)))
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
		switch names := eitherName(args, at); {
		case len(names) > 1:
			took, e.endings = 3*len(names)-1, nil
			if primary == "(" {
				took += 2
			}
			for _, name := range names {
				e.pickedBy, e.endings = append(e.pickedBy, shell.Word{Text: name, Glob: true}), append(e.endings, name)
			}
			simple = simple && !e.deletes && len(e.commands) == 0
		case findFlags[primary]:
			took, e.formats = 1, e.formats || primary == "-ls"
			branches := slices.Contains([]string{"-o", "-or", ",", "(", "-print", "-print0"}, primary)
			simple = simple && (!branches || at == len(args)-1)
		case primary == "-delete":
			took, e.deletes = 1, true
		case findExecs[primary]:
			took = e.readExec(args[at:])
			inOtherFolder := primary == "-execdir" && namesOnlyWhatIsFound(e.commands[len(e.commands)-1])
			u.unproved = u.unproved || primary != "-exec" && !inOtherFolder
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

// eitherName returns the names of "-name A -o -name B" at an index, if a file must have one of them: the tests are
// in brackets that nothing negates, or nothing follows them.
func eitherName(args []shell.Word, at int) (names []string) {
	if at > 0 && (args[at-1].Text == "!" || args[at-1].Text == "-not") {
		return nil
	}
	grouped, rest := args[at].Text == "(", args[at:]
	if grouped {
		rest = rest[1:]
	}
	for len(rest) >= 2 && rest[0].Text == "-name" && !strings.Contains(rest[1].Text, "/") {
		names, rest = append(names, rest[1].Text), rest[2:]
		switch {
		case !grouped && len(rest) == 0, grouped && len(rest) > 0 && rest[0].Text == ")":
			return names
		case len(rest) == 0 || rest[0].Text != "-o" || len(names) == maxListedNames:
			return nil
		}
		rest = rest[1:]
	}
	return nil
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

// namesOnlyWhatIsFound reports whether a command has only {} and plain options, so that its folder does not matter.
func namesOnlyWhatIsFound(command []shell.Word) bool {
	isFound := func(w shell.Word) bool { return w.Text == "{}" }
	if !slices.ContainsFunc(command, isFound) || !slices.Contains(plainReaders, command[0].Text) {
		return false
	}
	return !slices.ContainsFunc(command[1:], func(w shell.Word) bool { return !isFound(w) && !isOption(w) })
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

// entersGitFolder reports whether find takes every name under the workspace, those in .git too.
func (u *usage) entersGitFolder(roots []shell.Word, e expression) bool {
	mentionsGit := slices.ContainsFunc(u.words, func(w shell.Word) bool {
		return strings.Contains(w.Text, ".git") || strings.HasSuffix(w.Text, ".*") || w.Text == "-maxdepth"
	})
	return !mentionsGit && len(e.pickedBy) == 0 && slices.ContainsFunc(roots, func(root shell.Word) bool {
		return u.line.resolver.target(root, Opens, u.folders[0]).Path == u.line.Root
	})
}

// guardGitFolder returns a check that counts .git as touched if the actions from an index on have a step.
func (u *usage) guardGitFolder(from int) func() {
	return func() {
		if slices.ContainsFunc(u.line.Actions[from:], func(a Action) bool { return a.Effect == Step }) {
			u.line.paths(shell.Word{Text: u.line.Root + "/.git"}, Alters, u.folders, false)
		}
	}
}
