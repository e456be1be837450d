package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

// Past any of these a line is unreadable.
const (
	maxNesting       = 8 // Commands that start one another.
	maxCommands      = 2048
	maxNestedBytes   = 512 << 10 // Of all the text that is parsed for one call.
	maxStages        = 64
	maxKindWords     = 3 // Of an unknown program's, that count as its subcommand.
	kindOfOpaque     = "a command that is only known at run time"
	kindOfUnfollowed = "shell syntax that nod does not follow"
)

// lineReader turns a shell line into actions.
type lineReader struct {
	*reader
	table *node
	// printed is what is known of the output of commands that have been read.
	printed       map[*shell.Command]output
	parsedBytes   int
	branch        string           // The current one, as far as it is known.
	handsNames    bool             // A command is given the names that another prints.
	listsHidden   bool             // A command prints the names of hidden or ignored files.
	loose         []placedWord     // Words that name no file, unless something hands them on.
	printsPatches []*shell.Command // They print the changes of past commits, to any file.
	firstExport   *shell.Command   // An export that surely holds for the rest of the line.
	stages        []stage
}

// output is what a command prints.
type output struct {
	names []shell.Word // It is only names of files that match these globs.
	// pickedBy are globs for the names that were looked for.
	pickedBy []shell.Word
	word     string  // It is one word that may be taken for this one, such as HEAD for a commit's hash.
	separate bool    // A NUL follows each of the names, so that none is cut at a space or a line break.
	number   bool    // It is only digits.
	cores    bool    // It is how many processors there are.
	library  library // It is a folder of dependency source.
}

type placedWord struct {
	shell.Word
	folders []string
}

// start is a command about to be read.
type start struct {
	words   []shell.Word
	folders []string
	source  *shell.Command // The command of the line that this one is, or is started by.
	by      *Command
	depth   int
	// elsewhere is true when it runs on another machine or in a container.
	elsewhere bool
	registry  string // Where its program is looked for, if not on the PATH.
}

func (l *lineReader) readLine(text string, from start) {
	l.parsedBytes += len(text)
	if l.parsedBytes > maxNestedBytes {
		l.Unreadable = true
		return
	}
	line := shell.Parse(text, from.folders...)
	l.Unreadable = l.Unreadable || line.Broken
	if line.Unusual {
		l.add(Action{Kind: kindOfUnfollowed, Scripted: true})
	}
	// A shell that traces its commands prints these too.
	if from.depth > 0 || slices.ContainsFunc(line.Commands, maySetTracing) {
		line.Variables = append(line.Variables, line.Tested...)
	}
	for _, name := range line.Variables {
		l.readVariable(name)
	}
	for _, w := range line.Loose {
		l.loose = append(l.loose, placedWord{w, from.folders})
	}
	if from.depth == 0 && len(line.Commands) > 0 && leadingExport().MatchString(text) {
		l.firstExport = line.Commands[0]
	}
	for _, c := range line.Commands {
		s := from
		s.words, s.folders, s.source = c.Words, c.Folders, c
		l.readRedirects(s)
		for _, a := range c.Assignments {
			l.readAssignment(a, s)
		}
		if c.Builtin {
			l.Commands = append(l.Commands, newCommand(s))
		} else if len(c.Words) > 0 {
			l.readCommand(s)
		}
	}
}

func maySetTracing(c *shell.Command) bool {
	return !c.Builtin && len(c.Words) > 0 && c.Words[0].Text == "set"
}

func (l *lineReader) readRedirects(s start) {
	add := func(kind string, effect Effect, use Use, files []shell.Word) {
		for _, file := range files {
			a := Action{Kind: kind, Effect: effect, Targets: l.paths(file, use, s.folders, s.elsewhere)}
			if s.by != nil && len(s.words) > 0 {
				a.Command = newCommand(s)
			}
			l.add(a)
		}
	}
	add(ToolRead, Reads, Opens, s.source.Opens)
	add(ToolWrite, Step, Alters, s.source.Appends)
	add(ToolWrite, Step, Replaces, s.source.Replaces)
	if s.source.Input != nil && len(s.source.Replaces) == 1 && shell.Join(s.words) == "cat" && !s.source.Input.Unknown {
		l.Actions[len(l.Actions)-1].Texts = []string{s.source.Input.Text}
	}
}

func newCommand(s start) *Command {
	return &Command{
		Program: programName(s.words[0].Text), StartedBy: s.by, source: s.source, words: s.words, plain: s.words,
	}
}

func (l *lineReader) readCommand(s start) {
	if s.depth > maxNesting || len(l.Commands) >= maxCommands {
		l.Unreadable = true
		return
	}
	s.words = slices.Clone(s.words)
	for i, w := range s.words {
		if i > 0 {
			s.words[i] = l.withOutput(l.withCores(s.words[i-1], w))
		}
	}
	first := s.words[0]
	if first.Text != "[" && (first.Unknown || first.Glob) || strings.Contains(first.Text, "{}") {
		l.opaque(s)
		return
	}
	u := &usage{start: s, line: l, command: newCommand(s)}
	l.Commands = append(l.Commands, u.command)
	program, trusted := l.program(u)
	if program == nil || program.has(sketched) && !s.reachesRow(program) {
		u.readUnknownProgram()
		return
	}
	u.read(program)
	if !trusted {
		impostor := &usage{start: s, line: l, command: u.command}
		impostor.readUnknownProgram()
	}
}

// opaque notes a command that cannot be named before it runs.
func (l *lineReader) opaque(s start) {
	l.Opaque = true
	for _, w := range s.words {
		l.mentionWord(w, s.folders)
	}
	l.add(Action{Kind: kindOfOpaque, Scripted: true, Targets: []Target{{Role: Name, Value: "*", Unresolved: true}}})
}

var (
	leadingExport  = lazy.Regexp(`^export(?: \w+=\w+)+ *(?:;|&&|\n)`)
	systemFolders  = []string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/usr/local/go/bin/"}
	binstubFolders = []string{".", "bin"}
	// Where a project's package manager puts the programs that it declares.
	dependencyBin = lazy.Regexp(`(?:^|/)(?:node_modules/\.bin|\.?venv/bin|\.?env/bin|vendor/bin)/$`)
	// python3.12 and pip3 are python and pip; tsc@5 is tsc.
	versionSuffix = lazy.Regexp(`@(?:latest|[\d.]+)$`)
	versionedName = lazy.Regexp(`^(python|pip|ruby|node|php|gcc|g\+\+|clang|clang\+\+|clang-format)-?[\d.]+$`)
)

// program finds a command's rows, and reports whether its first word is sure to start that program.
func (l *lineReader) program(u *usage) (program *node, trusted bool) {
	folder, name := path.Split(u.words[0].Text)
	if u.registry == "npm" && strings.HasPrefix(folder, "@") { // A package with a scope.
		folder, name = "", folder+name
	}
	pinned := u.registry != "" && versionSuffix().MatchString(name) // That version is installed first.
	if pinned {
		name = versionSuffix().ReplaceAllString(name, "")
	}
	if m := versionedName().FindStringSubmatch(name); m != nil {
		name = m[1]
	}
	if program = l.table.child(strings.ToLower(name)); program == nil {
		return nil, false
	}
	switch {
	case pinned || name != strings.ToLower(name) || u.registry != "" && (folder != "" || !program.isFrom(u.registry)):
		return program, false
	case folder == "" || slices.Contains(systemFolders, folder):
		return program, true
	case dependencyBin().MatchString(folder),
		program.has(binstub) && slices.Contains(binstubFolders, path.Clean(folder)):
		u.runsProjectCode = true
		return program, true
	}
	return program, false
}

// finish guards the words that name no file, once it is known that something may take them for names.
func (l *lineReader) finish() {
	for _, a := range l.Actions {
		if a.Command != nil {
			a.Command.stages = l.stagesOf(a.Command)
		}
	}
	handsOn := slices.ContainsFunc(l.Actions, func(a Action) bool {
		return slices.ContainsFunc(a.Targets, func(t Target) bool { return t.Unresolved })
	})
	if handsOn || l.handsNames {
		for i := range l.Mentions {
			l.Mentions[i].Listed = false
		}
	}
	if !handsOn {
		return
	}
	for _, w := range l.loose {
		l.mentionWord(w.Word, w.folders)
	}
}
