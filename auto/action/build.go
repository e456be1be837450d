package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// This file has the Refine and Respell functions of the tools of each language.

const allPackages = "./..."

var (
	goModule  = lazy.Regexp(`^\w[\w-]*\.\w+(?:/\w[\w.-]*)+$`)
	goSource  = lazy.Regexp(`^(?:/.*\.go)?$`)
	goFolders = map[string]library{
		"GOMODCACHE": {"~/go/pkg/mod", lazy.Regexp(`^(?:/\w[\w-]*\.\w+(?:/.*)?)?$`)},
		"GOPATH":     {"~/go", lazy.Regexp(`^/pkg/mod(?:/|$)`)},
		"GOROOT":     {"/usr/local/go", lazy.Regexp(`^/src/`)},
	}
	// What -ldflags and -gcflags may hold. Others start a linker of the caller's choice, or write files.
	goLinkFlags = lazy.Regexp(`^(?:all=)?(?:\s*(?:-[swNlm]|-m=\d|-X[ =]['"]?[\w./-]+=[\w.:+/-]*['"]?)(?:\s+|$))*$`)
	toolchain   = lazy.Regexp(`^\+(?:stable|beta|nightly|1\.[\d.]+)$`)
	lintLevel   = lazy.Regexp(`^(?:-[ADFW]|--(?:allow|deny|forbid|warn)=?|--no-deps)?(?:[a-z][\w:-]*)?$`)
	ownPackage  = lazy.Regexp(`^\./?(?:\[[\w,-]+\])?$`)
	pythonName  = lazy.Regexp(`^(?:py|pypy)?[\d.]*(?:-[a-z]+\d+)*$`)
)

// goFlags spells --flag as -flag, which Go's programs take alike.
func goFlags(args []shell.Word) []shell.Word {
	for i, w := range args {
		if !isOption(w) && i > 0 && args[0].Text == "run" || args[0].Text == "tool" {
			break
		}
		if strings.HasPrefix(w.Text, "--") && len(w.Text) > 2 && w.Text[2] != '-' && w.Text != "--help" {
			args[i].Text = w.Text[1:]
		}
	}
	return args
}

func goToolFlags(u *usage) {
	for _, g := range u.named("-ldflags -gcflags") {
		u.unproved = u.unproved || !goLinkFlags().MatchString(g.word.Text)
	}
	u.unproved = u.unproved || u.dashes >= 0
}

func goEnv(u *usage) {
	u.action.ShowsSecret = slices.ContainsFunc(u.operands, func(w shell.Word) bool { return w.Text == "GOAUTH" })
	if len(u.options) == 0 {
		u.printsLibrary(goFolders[shell.Join(u.operands)])
	}
}

// goList may print the project's packages, or the folder of a module that it depends on.
func goList(u *usage) {
	formats := u.named("-f")
	switch {
	case len(u.options) == 0 && shell.Join(u.operands) == allPackages:
		printsWord(allPackages)(u)
	case len(formats) == 1 && formats[0].word.Text == "{{.Dir}}" && u.only("-f -m") && len(u.operands) == 1:
		if module := u.operands[0].Text; goModule().MatchString(module) {
			u.printsLibrary(library{"~/go/pkg/mod/" + module, goSource})
		}
	}
}

func listsGoFiles(u *usage) {
	if u.has("-l") {
		listsNames("-l -s")(u)
	}
}

// goTool starts a program that the module declares.
func goTool(u *usage) { u.startCommand(u.command.plain[2:]) }

func gotestsum(u *usage) {
	u.unproved = u.unproved || u.dashes != 0 && len(u.operands) > 0 && isBareWord(u.operands[0].Text)
	u.startCommand(append([]shell.Word{{Text: "go"}, {Text: "test"}}, u.operands...))
}

// goRun tells a package of the project's from one that it would download.
func goRun(u *usage) {
	if len(u.operands) == 0 {
		return
	}
	if name := u.operands[0]; !looksLikePath(name.Text) && name.Text != "." && path.Ext(name.Text) != ".go" {
		u.action.Script, u.action.Local, u.action.Targets = "", false, nil
		u.applyRole("package", name, "")
		u.unproved = true
	}
}

// runsProject is for a command that builds the project's own program and runs it with its operands.
func runsProject(u *usage) { u.addScript(shell.Word{Text: "."}) }

// withoutToolchain drops the +nightly that picks one of Rust's toolchains.
func withoutToolchain(args []shell.Word) []shell.Word {
	if len(args) > 0 && toolchain().MatchString(args[0].Text) {
		return args[1:]
	}
	return args
}

// lintLevels checks what clippy hands to the compiler, which has options that start programs.
func lintLevels(u *usage) {
	for _, w := range u.operands {
		u.unproved = u.unproved || !lintLevel().MatchString(w.Text)
	}
}

// namesNoAddress is for npm, which would fetch a package from wherever a name with a colon points.
func namesNoAddress(u *usage) {
	for _, w := range u.operands {
		u.unproved = u.unproved || strings.Contains(w.Text, ":")
	}
}

// yarnWorkspace runs the rest of its words as yarn would in one of the project's packages.
func yarnWorkspace(u *usage) {
	if u.unproved = u.unproved || len(u.operands) < 2; !u.unproved {
		u.startCommand(slices.Concat(u.words[:1], u.operands[1:]))
	}
}

// pipInstall restores if all that it is given is the project itself, or its files of requirements.
func pipInstall(u *usage) {
	wanted := slices.Clone(u.operands)
	for _, g := range u.named("-e") {
		wanted = append(wanted, g.word)
	}
	for _, w := range wanted {
		if !ownPackage().MatchString(w.Text) {
			u.applyRole("package", w, "")
		}
	}
}

// runsScriptOrCommand is for uv run, which hands a file of Python's to the interpreter.
func runsScriptOrCommand(u *usage) {
	if len(u.operands) > 0 && path.Ext(u.operands[0].Text) == ".py" {
		u.starts = nil
		u.startCommand(append([]shell.Word{{Text: "python"}}, u.operands...))
	}
}

// runsPackage is for a runner that downloads the program that it starts.
func runsPackage(u *usage) {
	if len(u.operands) > 0 {
		u.applyRole("package", u.operands[0], "")
	}
}

// needsRegistry is for a module whose name, as a program's, could be anything's.
func needsRegistry(u *usage) { u.unproved = u.unproved || u.registry == "" }

// testEnvironments is for tox and nox, whose environments are tasks unless they name a version of Python.
func testEnvironments(u *usage) {
	environments := u.operands
	if u.dashes >= 0 {
		environments = u.operands[:u.dashes]
	}
	environments = slices.Clone(environments)
	for _, g := range u.named("-e -s") {
		environments = append(environments, g.word)
	}
	for _, w := range environments {
		for name := range strings.SplitSeq(w.Text, ",") {
			if !pythonName().MatchString(name) {
				u.addTask(withText(w, name))
			}
		}
	}
}

// operandsArePaths is for a row that limits its operands, which are files that it may rewrite.
func operandsArePaths(u *usage) {
	for _, w := range u.operands {
		if !isOption(w) {
			u.addPath(w, Alters, "")
		}
	}
}

// installsWhenBare is for a row of a bare program, which says nothing of a subcommand that has no row.
func installsWhenBare(u *usage) {
	if len(u.operands) == 0 {
		means("install")(u)
	} else {
		u.action.Effect, u.unproved = Unknown, true
		u.kind = append(u.kind, u.operands[0].Text)
	}
}

var (
	// The goals that are known to stay in the project, though their names do not say so.
	mavenGoals = words.Set(`clean package integration-test process-resources generate-sources dependency:tree
		dependency:list dependency:analyze dependency:resolve help:active-profiles spotless:apply jacoco:report
		javadoc:javadoc surefire:test versions:display-dependency-updates`)
	gradleTasks = words.Set(`clean jar bootJar shadowJar classes testClasses tasks projects help dependencies
		dependencyInsight jacocoTestReport assembleRelease`)
	railsTasks = words.Set("about stats routes notes db:version db:migrate:status assets:precompile")
)

func maven(u *usage) {
	for _, g := range u.named("-P -P*") {
		u.unproved = u.unproved || g.word.Unknown || namesEffect(nameWords(g.word.Text))
	}
	for _, goal := range u.operands {
		// A goal with its group is a plug-in to download, whatever it is called.
		u.unproved = u.unproved || strings.Count(goal.Text, ":") > 1 || strings.Contains(goal.Text, "=")
		u.addNamedTask(goal, mavenGoals[goal.Text])
	}
}

func gradle(u *usage) {
	for _, task := range u.operands {
		name := task.Text[strings.LastIndexByte(task.Text, ':')+1:]
		u.unproved = u.unproved || strings.Contains(task.Text, "=")
		u.addNamedTask(task, gradleTasks[name] || isStepTask(name))
		u.unproved = u.unproved || !gradleTasks[name] && !isStepTask(name) && isStepTask(task.Text)
	}
}

func rake(u *usage) {
	for _, task := range u.operands {
		u.addNamedTask(task, railsTasks[task.Text])
		u.action.ShowsSecret = u.action.ShowsSecret || strings.HasPrefix(task.Text, "credentials:")
	}
}

// railsTest may hand its words to rake, for which each is a task.
func railsTest(u *usage) {
	u.unproved = u.unproved || namesEffect(nameWords(u.command.Subcommand))
	for _, w := range u.operands {
		u.unproved = u.unproved || !strings.HasPrefix(path.Clean(u.line.ownWords(w.Text))+"/", "test/")
	}
}

// plainTasks is for a runner that would take a word with a space or a semicolon for several commands.
func plainTasks(u *usage) {
	for _, w := range u.operands {
		u.unproved = u.unproved || strings.ContainsAny(w.Text, " ;")
	}
}

// nxTarget is for nx, whose "project:target" is a step only by its target.
func nxTarget(u *usage) {
	for _, t := range u.tasks {
		if _, target, found := strings.Cut(t.Text, ":"); found && !isStepTask(target) && isStepTask(t.Text) {
			u.unproved = true
		}
	}
}
