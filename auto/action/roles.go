package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// The roles that a row can give to an operand or to an option's value.
//
//	(none)      a setting, such as a count or a format. One that spells a path is taken for one.
//	label       a setting that is never a path, whatever it looks like: a separator, a test's name
//	text        something that it says, such as a commit message
//	excluded    a path or glob that it leaves alone
//	pattern     what it searches files for
//	opens, alters, replaces, removes, touches
//	            a path, and what is done with it
//	loads       a file of code or settings, which must lie in the workspace
//	rewrites    a file that it alters by the settings that lie beside it, so it must lie in the workspace
//	output      what a build or a test writes: it replaces a file, unless the name is that of a product
//	saves       a file that gets what it prints, as if after >
//	selects     a glob that the program itself matches against the files that it opens
//	into        where the other operands are copied or moved to
//	folder      the folder that it works in, as with git -C
//	name, host, address, branch, record, scope, url
//	            a target with that Role
//	server      a Host that it asks; a read of any but this machine only Looks
//	database    the name of one, or its address
//	github      a Record, or its address there
//	repository  a Scope on GitHub
//	remote      a Remote; one that is spelled as an address is a URL, and no step
//	revision    a commit, perhaps with a path as in HEAD:a.txt
//	package     something to install
//	task        a script of the project's, or NAME=value. It is a step only if its name says so.
//	passed      a word that is handed to such a script, or to a test
//	assignment  NAME=value for the environment
//	script      the file of a program that it runs
//	code        the text of one
//	sql         statements for a database
//	sed, awk, jq
//	            a program in that language, which must only print
//	line        a shell line that it runs
//	starts      a line that it runs with words or input of its own, which proves nothing
//	setting     NAME=value, as for git -c
//	later       its Refine gives it a role
//	any         a target, whose role is guessed
//
// These take all the words that follow, options too:
//
//	command     a command that it starts, after any NAME=value
//	lines       words that it joins and runs as a shell line
//	runnable    a program from npm, or else a task, with its words
//	program     a script, with its words
//	rest        words that are passed
var (
	takesRest    = words.Set("command lines runnable program rest")
	pathRoles    = words.Set("opens alters replaces removes touches into loads rewrites")
	scriptEnding = lazy.Regexp(`\.[cm]?[jt]sx?$`)
	// An attribute in a program, as in print(user.key). A file's name would be in quotes.
	attribute = lazy.Regexp(`(?:[({]|[,=+] )[A-Za-z_]\w*(?:\.\w+)+`)
	pathUses  = map[string]Use{
		"opens": Opens, "alters": Alters, "replaces": Replaces, "removes": Removes, "touches": Touches,
	}
)

func (u *usage) applyRole(role string, w shell.Word, key string) {
	switch role {
	case "":
		u.addEmbeddedPaths(w, key)
	case "label", "excluded", "folder", "later":
	case "text":
		u.action.Texts = append(u.action.Texts, w.Text)
		u.line.loose = append(u.line.loose, placedWord{w, u.folders})
	case "pattern":
		u.patterns = append(u.patterns, w)
	case "opens", "alters", "replaces", "removes", "touches":
		u.addPath(w, pathUses[role], key)
	case "loads":
		u.addLoaded(w, key)
	case "rewrites":
		u.addOwnPath(w, Alters, key)
	case "output":
		u.addOutput(w, key)
	case "saves":
		u.addSaved(w)
	case "selects":
		u.addSelection(w)
	case "into":
		u.addDestination(w, key)
	case "name", "host", "address", "branch", "record", "scope", "url":
		u.addTarget(Role(role), w, key)
		u.unproved = u.unproved || u.form.proves() && strings.Contains(w.Text, "://")
	case "server":
		u.addServer(w, key)
	case "database":
		u.addDatabase(w, key)
	case "github":
		u.addGitHubRecord(w, key)
	case "repository":
		u.addRepository(w, key)
	case "remote":
		u.addRemote(w, key)
	case "revision":
		u.addRevision(w)
	case "package":
		u.addTarget(Name, w, key)
		u.action.Restores = false
		u.raise(Change)
	case "any":
		u.action.Targets = append(u.action.Targets, u.guess(w, key)...)
	default:
		u.applyRunningRole(role, w)
	}
}

// applyRunningRole is applyRole for the words that say what runs.
func (u *usage) applyRunningRole(role string, w shell.Word) {
	switch role {
	case "task":
		u.addTask(w)
	case "passed":
		u.addPassed(w)
	case "assignment":
		u.addAssignment(w)
	case "script":
		u.addScript(w)
	case "code":
		u.addCode(w)
	case "sql":
		u.addSQL(w)
	case "sed":
		u.unproved = u.unproved || w.Unknown || w.Glob || !sedOnlyPrints(w.Text)
	case "awk":
		u.unproved = u.unproved || w.Unknown || w.Glob || !awkOnlyPrints(w.Text)
		u.action.ShowsSecret = u.action.ShowsSecret || strings.Contains(w.Text, "ENVIRON")
	case "jq":
		u.unproved = u.unproved || w.Unknown || w.Glob || !jqOnlyPrints(w.Text)
		u.action.ShowsSecret = u.action.ShowsSecret || jqEnvironment().MatchString(w.Text)
	case "line":
		u.startLine(w)
	case "starts":
		u.startLine(w)
		u.unproved = true
	case "setting":
		u.addGitSetting(w)
	default:
		u.unproved = u.unproved || !strings.HasPrefix(role, "(")
	}
}

func (u *usage) applyRest(role string, rest []shell.Word) {
	switch role {
	case "command":
		for len(rest) > 0 && strings.Contains(rest[0].Text, "=") && !rest[0].Splits {
			u.addAssignment(rest[0])
			rest = rest[1:]
		}
		u.unproved = u.unproved || len(rest) == 0
		u.startCommand(rest)
	case "lines":
		unknown := slices.ContainsFunc(rest, func(w shell.Word) bool { return w.Unknown || w.Glob })
		u.startLine(shell.Word{Text: shell.Join(rest), Unknown: unknown})
	case "runnable":
		if program := u.line.table.child(rest[0].Text); program != nil && program.isFrom("npm") {
			u.startCommand(rest)
			return
		}
		if isScript := scriptEnding().MatchString(rest[0].Text) || strings.Contains(rest[0].Text, "/"); isScript {
			u.action.Effect = Unknown
			u.applyRest("program", rest)
			return
		}
		u.addTask(rest[0])
		u.applyRest("rest", rest[1:])
	case "program":
		u.addScript(rest[0])
		u.kind = append(u.kind, rest[0].Text)
		for _, w := range rest[1:] {
			u.action.Targets = append(u.action.Targets, u.guess(w, "")...)
		}
	case "rest":
		for _, w := range rest {
			u.addPassed(w)
		}
	}
}

// raise makes the effect at least as harmful as another.
func (u *usage) raise(to Effect) {
	if to.severity() > u.action.Effect.severity() || to == Step && u.action.Effect == Reads {
		u.action.Effect = to
	}
}

func (u *usage) addTarget(role Role, w shell.Word, key string) {
	t := Target{Role: role, Value: w.Text, Key: key, Unresolved: w.Unknown}
	t.Pattern = !w.Unknown && strings.Contains(w.Text, "*")
	u.action.Targets = append(u.action.Targets, t)
}

func (u *usage) addRemote(w shell.Word, key string) {
	if !strings.ContainsAny(w.Text, "/:~") && w.Text != ".." && !w.Unknown {
		u.addTarget(Remote, w, key)
		return
	}
	u.addTarget(URL, w, key)
	u.raise(Change)
}

// addRevision guards the paths that git may take a word for. Git matches globs itself.
func (u *usage) addRevision(w shell.Word) {
	for _, exclusion := range []string{":!", ":^", ":(exclude)"} {
		if strings.HasPrefix(w.Text, exclusion) {
			return
		}
	}
	names := []string{w.Text}
	if _, file, found := strings.Cut(w.Text, ":"); found {
		names = []string{file, w.Text[strings.LastIndexByte(w.Text, ':')+1:]}
		u.unproved = u.unproved || strings.HasPrefix(w.Text, ":(")
	}
	for _, name := range slices.Compact(names) {
		file := shell.Word{Text: name, Glob: hasWildcard(name), Unknown: w.Unknown}
		if w.Unknown || looksLikePath(name) {
			u.addPath(file, Opens, "")
		} else {
			u.line.mentionWord(file, u.folders)
		}
	}
}

// addEmbeddedPaths adds the paths that a word spells out and that may leave the folder. A step may load any of them.
func (u *usage) addEmbeddedPaths(w shell.Word, key string) {
	onlyReads := u.form.Effect == Reads && len(u.tasks) == 0
	names := embeddedPaths(w.Text)
	if listed := strings.FieldsFunc(w.Text, func(r rune) bool { return r == ':' || r == ',' }); !onlyReads {
		names = append(names, listed[min(1, len(listed)):]...)
	}
	for _, name := range names {
		switch {
		case len(name) < 2 || !looksLikePath(name) || strings.Contains(name, "\n"):
		case onlyReads:
			u.addPath(withText(w, name), Opens, key)
		default:
			u.addOwnPath(withText(w, name), Touches, key)
		}
	}
}

func (u *usage) addPassed(w shell.Word) {
	u.addEmbeddedPaths(w, "")
	u.line.mentionWord(w, u.folders)
	if w.Unknown || strings.Contains(w.Text, "://") || w.Text == ":::" || isOption(w) && optionShowsEffect(w.Text) {
		u.unproved = true
	}
}

func (u *usage) addAssignment(w shell.Word) {
	name, value, _ := strings.Cut(w.Text, "=")
	u.line.readAssignment(shell.Assignment{Name: name, Value: withText(w, value), Exported: true}, u.start)
}

func (u *usage) addScript(w shell.Word) {
	if w.Text == "-" || w.Pipe || strings.HasPrefix(w.Text, "/dev/") {
		u.readsCode()
		return
	}
	files := u.line.paths(w, Opens, u.folders, u.elsewhere)
	u.action.Targets = append(u.action.Targets, files...)
	u.action.Script, u.action.Local = files[0].Path, !w.Glob
}

func (u *usage) addCode(w shell.Word) {
	u.action.Local = u.action.Code == "" && !w.Unknown && !ShowsEffect(w.Text) // One piece is all that is read.
	u.action.Scripted, u.action.Code = true, u.action.Code+w.Text+"\n"
	u.action.ShowsSecret = u.action.ShowsSecret || readsSecretVariable(w.Text)
	u.line.mentionText(attribute().ReplaceAllString(w.Text, " "), u.folders)
}

// readsCode is for an interpreter that takes its program from its input.
func (u *usage) readsCode() {
	if u.source.Input != nil {
		u.addCode(*u.source.Input)
		return
	}
	u.action.Scripted, u.line.Opaque = true, true
}

// guess returns the target that a word is, where no row says.
func (u *usage) guess(w shell.Word, key string) []Target {
	t := Target{Role: Name, Value: w.Text, Key: key, Unresolved: w.Unknown, Pattern: w.Glob}
	if name, value, attached := strings.Cut(w.Text, "="); attached && !strings.ContainsAny(name, "/ ") {
		key, w.Text = strings.TrimLeft(name, "-"), value
		t.Key, t.Value = key, value
	}
	file := strings.TrimPrefix(strings.TrimPrefix(w.Text, "@"), "file://")
	switch {
	case w.Text == "" || w.Text == "/dev/null":
		return nil
	case looksLikePath(file) && !strings.Contains(file, "\n"):
		files := u.line.paths(withText(w, file), Touches, u.folders, u.elsewhere)
		for i := range files {
			files[i].Key = key
		}
		return files
	case strings.Contains(w.Text, "://"):
		t.Role = URL
	case isNumber(w.Text):
		t.Role = Record
	}
	return []Target{t}
}
