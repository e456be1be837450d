package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
)

func (u *usage) addPath(w shell.Word, use Use, key string) {
	if w.Text == "-" || w.Text == "/dev/null" && use != Removes || w.Text == "/dev/stdin" || w.Text == "/dev/stdout" {
		return
	}
	for _, t := range u.line.resolve(w, use, u.folders, u.elsewhere) {
		mentioned := t
		mentioned.Listed = u.form.Traits&namesOnly != 0 && t.Place == InWorkspace
		u.line.mention(mentioned)
		isAnyFile := w.Unknown && w.Text == "*" && use == Opens && u.form.Traits&namesOnly == 0
		u.action.ShowsSecret = u.action.ShowsSecret || isAnyFile && u.line.listsHidden
		t.Key = key
		u.action.Targets = append(u.action.Targets, t)
	}
}

// addCurrentFolder adds the folder itself, used as the row's paths would be.
func (u *usage) addCurrentFolder() {
	use := Opens
	for _, o := range u.form.operands {
		if listed, isPath := pathUses[o.role]; isPath {
			use = listed
		}
	}
	for _, t := range u.line.paths(shell.Word{Text: "."}, use, u.folders, u.elsewhere) {
		t.Implied = true
		u.action.Targets = append(u.action.Targets, t)
	}
}

// addSelection guards the files that a glob such as --include=*.pem is aimed at.
func (u *usage) addSelection(w shell.Word) {
	if !strings.HasPrefix(w.Text, "!") {
		u.line.mentionWord(shell.Word{Text: w.Text, Glob: true}, u.folders)
	}
}

// addDestination adds the files that a copy or a move writes.
func (u *usage) addDestination(to shell.Word, key string) {
	sources := u.operands
	if key == "" {
		sources = sources[:len(sources)-1]
	}
	isFolder := key != "" || len(sources) > 1 || slices.ContainsFunc(sources, func(w shell.Word) bool { return w.Glob }) ||
		strings.HasSuffix(to.Text, "/") || path.Base(to.Text) == "." || path.Base(to.Text) == ".."
	if !isFolder {
		u.addPath(to, Replaces, key)
		return
	}
	for _, from := range sources {
		file := to
		file.Text = strings.TrimSuffix(to.Text, "/") + "/" + path.Base(from.Text)
		file.Glob, file.Unknown = to.Glob || from.Glob, to.Unknown || from.Unknown
		u.addPath(file, Replaces, key)
	}
}

// addLoaded adds a file that the program obeys. One from beyond the workspace could make it do anything.
func (u *usage) addLoaded(w shell.Word, key string) {
	u.addOwnPath(w, Opens, key)
	u.unproved = u.unproved || w.Text == "-" || w.Text == "/dev/stdin" || strings.ContainsAny(w.Text, ":{")
}

// addOwnPath adds a path that proves nothing unless it lies in the workspace.
func (u *usage) addOwnPath(w shell.Word, use Use, key string) {
	known := len(u.action.Targets)
	u.addPath(w, use, key)
	isForeign := func(t Target) bool {
		// With no workspace nothing is a step anyway, but a rule may allow what keeps to the call's folder.
		keepsToFolder := len(u.line.resolver.work) == 0 && !t.Unresolved && paths.Within(u.line.Cwd, t.Path)
		return t.Place != InWorkspace && !keepsToFolder
	}
	u.unproved = u.unproved || u.form.Effect.severity() == 0 && slices.ContainsFunc(u.action.Targets[known:], isForeign)
}

var (
	productEndings = words.Set(".a .bin .class .dll .dylib .exe .jar .lcov .o .out .prof .so .test .wasm")
	productFolders = words.Set("bin build coverage dist htmlcov out target")
	reportWords    = words.Set("cov cover coverage junit lcov")
)

func (u *usage) addOutput(w shell.Word, key string) {
	name := path.Clean(u.line.ownWords(w.Text))
	top, _, _ := strings.Cut(name, "/")
	bare := path.Ext(name) == "" && path.Base(name) == strings.ToLower(path.Base(name))
	use := Replaces
	if bare || productEndings[path.Ext(name)] || productFolders[top] || hasAny(nameWords(path.Base(name)), reportWords) {
		use = Alters
	}
	u.addPath(w, use, key)
}

func (u *usage) addSaved(w shell.Word) {
	if w.Text != "-" && w.Text != "/dev/null" && w.Text != "/dev/stdout" && w.Text != "/dev/stderr" {
		u.line.add(Action{Kind: ToolWrite, Effect: Step, Targets: u.line.paths(w, Replaces, u.folders, u.elsewhere)})
	}
}

// copies is for cp. With -n it replaces nothing.
func copies(u *usage) {
	for i, t := range u.action.Targets {
		if t.Use == Replaces && u.has("-n") && !u.has("-f") {
			u.action.Targets[i].Use = Alters
		}
	}
}

// moves is for mv. Work is lost if it goes to a place that is emptied now and then, or becomes a scratch file.
func moves(u *usage) {
	var takesWork, leaves, lands bool
	isScratch := func(t Target) bool { return disposableEndings[path.Ext(t.Path)] }
	for _, t := range u.action.Targets {
		switch {
		case t.Use == Replaces:
			lands, leaves = true, leaves || t.Place != InWorkspace && t.Place != Outside || isScratch(t)
		case t.Place == InTemp: // It may be another program's.
			t.Use = Opens
			u.action.Targets = append(u.action.Targets, t)
		case t.Place == InWorkspace && !isScratch(t):
			takesWork = true
		}
	}
	if takesWork && (leaves || !lands) {
		u.raise(Destroy)
	}
	copies(u)
	u.sweepOperands()
}

// dd names its files as if=FILE and of=FILE.
func dd(u *usage) {
	for _, w := range u.operands {
		switch key, file, _ := strings.Cut(w.Text, "="); key {
		case "if":
			u.addPath(withText(w, file), Opens, key)
		case "of":
			u.addPath(withText(w, file), Replaces, key)
		}
	}
}

// tar reaches another machine for an archive whose name has a colon.
func tar(u *usage) {
	if u.has("-x") && !u.has("-O") {
		u.sweepWritten()
	}
	for _, archive := range u.named("-f") {
		u.unproved = u.unproved || strings.Contains(archive.word.Text, ":")
	}
}

// tarLetters gives dashes to the letters of "tar czf a.tgz b", each with its value.
func tarLetters(args []shell.Word) (dashed []shell.Word) {
	if len(args) == 0 || isOption(args[0]) || args[0].Unknown || args[0].Glob || len(args[0].Text) > maxOptionBytes {
		return args
	}
	letters, rest := args[0].Text, args[1:]
	for _, letter := range letters {
		dashed = append(dashed, shell.Word{Text: "-" + string(letter)})
		if strings.ContainsRune("bCfFgHIKLNTVX", letter) && len(rest) > 0 {
			dashed, rest = append(dashed, rest[0]), rest[1:]
		}
	}
	return append(dashed, rest...)
}

// appliesPatch guards the files that a patch in the line names.
func appliesPatch(u *usage) {
	if u.source.Input == nil {
		if !slices.ContainsFunc(u.action.Targets, func(t Target) bool { return t.Use == Alters }) {
			u.sweepWritten()
		}
		return
	}
	for line := range strings.Lines(u.source.Input.Text) {
		if strings.HasPrefix(line, "+++ /dev/null") || strings.HasPrefix(line, "deleted file") {
			u.raise(Destroy)
		}
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "+++" {
			u.addPath(shell.Word{Text: strings.TrimPrefix(fields[1], "b/")}, Alters, "")
		}
	}
}
