package action

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	// A task is a step only if its name starts or ends with one of these, or is one of stepNames.
	stepWords = words.Set(`analyze analyse assemble bench benchmark benchmarks biome build check checks checkstyle
		clippy codegen compile cov cover coverage detekt eslint flake8 fmt format formatting gofmt javadoc jest ktlint
		lint linter linters lints mypy prettier pylint pyright pytest rspec rubocop ruff shellcheck spec specs spotbugs
		spotless staticcheck stylelint test testing tests tidy tsc typecheck typechecks types typing unittest validate
		verify vet vitest`)
	stepNames = words.Set(`all build:prod build:production build-prod ci doc docs e2e fix gen generate integration
		spotlessApply unit`)
	// These words only add a veto: in the name of a task or a script, or in an option that is handed on.
	effectWords = words.Set(`announce apply backfill basetemp bootstrap broadcast bump cancel chaos charge cleanup
		clear credential credentials decommission delete deploy deployment destroy disable disk down downgrade drop email
		emails empty erase exec flush fresh global grant install invite jib kill live login mail migrate migration
		migrations notify nuke overwrite pay prod production promote provision prune publish purge push reboot recreate
		refund reinstall release remote remove reseed reset restart restore revert revoke rm rollback rollout rotate
		secret secrets seed send ship shutdown slack sms sonar staging stop sync teardown terminate truncate tweet
		uninstall unpublish upload wipe`)
	// The same in the name of a script that is no task.
	scriptWords = words.Set(`anonymize archive ban blast clean close db database dedupe digest dump expire export
		fixtures force import invoice invoices keys load merge newsletter post rebuild reindex rename scale schema setup
		submit suspend tag token tokens transfer update upgrade users`)
	// The same in the text of a program: what deletes, writes, starts programs, or reaches a network or a database.
	codeWords = words.Set(`aiohttp axios boto3 chmod chown client commit connect connection copy copyfile curl cursor
		db django docker dotenv engine env environ eval exec execute fetch fileutils getattr getenv gh git http https httpx
		importlib knex kubectl mongo modules mongoose move mv mysql net paramiko pg popen post prisma process psql psycopg
		psycopg2 put pymongo qx redis rename replace request requests rmdir rmtree save scp sequelize session shutil
		smtplib socket spawn sqlalchemy sqlite3 ssh stripe subprocess sudo system terraform unlink update urllib urlopen
		wget write dump`)
	// A word that starts with one of these tells of harm, as in dropdb and resetting.
	destroyingStems = strings.Fields("delet destroy drop eras flush nuke purg remov reset shutdown truncat wipe")
	outwardStems    = strings.Fields("deploy migrat publish rollback teardown upload")

	emptyingWords = words.Set("drop nuke purge reset rollback truncate wipe")

	// Variables that a task may be given on its line, which pick what it builds or tests.
	taskVariables = words.Set("ARGS FILE FILES FILTER PKG PKGS PACKAGE PACKAGES RUN SPEC T TEST TESTS TESTARGS TESTOPTS")
	plainValue    = lazy.Regexp(`^[\w./:=^-]*$`)

	computingModules = words.Set(`base64 collections csv datetime itertools json math re statistics sys textwrap
		tomllib yaml`)
	codeImports = lazy.Regexp(`\b(?:import|from|require)\b[ ('"]*([\w./, -]*)`)
	// The key of a record, as in pr['author']['login'].
	dataKey = lazy.Regexp(`(?:\[|\.get\()\\?['"]\w+\\?['"]`)
	// A file that is opened for writing, a command in backquotes, or a name that reaches inside the interpreter.
	codeEscapes = lazy.Regexp("__|`|" + `open\s*\([^)]*,\s*(?:mode\s*=\s*)?['"](?:[wax>+]|r[bt]?\+)`)
)

func nameWords(name string) []string { return words.Split(name) }

func hasAny(name []string, set map[string]bool) bool {
	return slices.ContainsFunc(name, func(word string) bool { return set[word] })
}

func hasHarmfulStem(name, stems []string) bool {
	return slices.ContainsFunc(name, func(word string) bool {
		isStem := func(stem string) bool { return strings.HasPrefix(word, stem) }
		return slices.ContainsFunc(stems, isStem) && word != "dropdown" && word != "dropna"
	})
}

func namesEffect(name []string) bool {
	return hasAny(name, effectWords) || hasHarmfulStem(name, destroyingStems) || hasHarmfulStem(name, outwardStems)
}

// isStepTask reports whether a task's name says that it builds, tests, checks or formats, and nothing else.
func isStepTask(task string) bool {
	name := nameWords(task)
	if stepNames[task] || len(name) == 0 {
		return stepNames[task]
	}
	first, last := stepWords[name[0]], stepWords[name[len(name)-1]]
	if slices.Contains(name, "and") || slices.Contains(name, "then") {
		return first && last && !namesEffect(name)
	}
	return (first || last) && !namesEffect(name)
}

func optionShowsEffect(option string) bool { return hasAny(nameWords(option), effectWords) }

// ShowsEffect reports whether the words of a program's text show that it does more than compute and print.
// A no proves nothing.
func ShowsEffect(code string) bool {
	imports := codeImports().FindAllStringSubmatch(code, -1)
	onlyComputes := !slices.ContainsFunc(imports, func(m []string) bool {
		return slices.ContainsFunc(nameWords(m[1]), func(module string) bool { return !computingModules[module] })
	})
	if onlyComputes && len(imports) > 0 {
		code = dataKey().ReplaceAllString(code, "")
	}
	found := nameWords(code)
	return hasAny(found, codeWords) || namesEffect(found) || codeEscapes().MatchString(code) ||
		!onlyComputes && hasAny(found, scriptWords)
}

func (u *usage) wordsShowEffect() bool {
	for _, w := range u.words {
		name := nameWords(u.line.ownWords(w.Text))
		isCode := strings.Contains(u.action.Code, w.Text)
		if w.Unknown || !isCode && (namesEffect(name) || hasAny(name, scriptWords) || strings.Contains(w.Text, "://")) {
			return true
		}
	}
	return u.action.Width != 0
}

// ownWords drops the workspace from a path, since its name says nothing of a call.
func (l *lineReader) ownWords(text string) string { return strings.TrimPrefix(text, l.Root+"/") }

// task is a script or a target that a runner is told to run.
type task struct {
	shell.Word
	isStep bool
}

func (u *usage) addTask(w shell.Word) { u.addNamedTask(w, false) }

// addNamedTask is addTask for a runner that knows some steps by their names.
func (u *usage) addNamedTask(w shell.Word, known bool) {
	if strings.Contains(w.Text, "=") {
		u.addTaskVariable(w)
		return
	}
	// Some runners would take a path or a glob for a file to run, or for several tasks.
	plain := !w.Unknown && !w.Glob && !strings.ContainsAny(w.Text, "*,") && !looksLikePath(w.Text)
	u.tasks = append(u.tasks, task{w, plain && (known || isStepTask(w.Text))})
}

// addTaskVariable takes NAME=value. A recipe may hand the value to a shell.
func (u *usage) addTaskVariable(w shell.Word) {
	u.hasVariables = true
	name, value, _ := strings.Cut(w.Text, "=")
	u.unproved = u.unproved || w.Unknown || strings.ContainsAny(value, "$`;&|<>\n")
	if taskVariables[name] && plainValue().MatchString(value) {
		u.addPassed(withText(w, value))
		return
	}
	u.addAssignment(w)
}

// recipes is for a runner whose task may be followed by its arguments, or by more tasks.
func recipes(u *usage) {
	for _, w := range u.operands[min(1, len(u.operands)):] {
		if isOption(w) || strings.Contains(w.Text, "/") {
			u.addPassed(w)
			u.unproved = u.unproved || !plainValue().MatchString(w.Text)
		} else {
			u.addTask(w)
		}
	}
}

// tasksThenWords is for a runner that takes tasks, and after "--" words to hand to them.
func tasksThenWords(u *usage) {
	for i, w := range u.operands {
		switch {
		case i == 0:
		case u.dashes >= 0 && i >= u.dashes:
			u.addPassed(w)
		default:
			u.addTask(w)
		}
	}
}

// miseTasks takes another task after each ":::".
func miseTasks(u *usage) {
	for i := 1; i < len(u.operands); i++ {
		switch w := u.operands[i]; {
		case u.operands[i-1].Text == ":::":
			u.addTask(w)
		case w.Text != ":::":
			u.addPassed(w)
		}
	}
}

// makeJobs joins -j to its number, which may be left out.
func makeJobs(args []shell.Word) []shell.Word {
	at := slices.IndexFunc(args, func(w shell.Word) bool { return w.Text == "-j" })
	if at >= 0 && at+1 < len(args) && isNumber(args[at+1].Text) {
		return slices.Delete(args, at+1, at+2)
	}
	return args
}

// taskEffect is what a task's name tells of it.
func taskEffect(t task) Effect {
	name := nameWords(t.Text)
	inDatabase := slices.Contains(name, "db") || slices.Contains(name, "database")
	switch {
	case t.isStep:
		return Step
	case namesPayment(name):
		return Pay
	case inDatabase && hasAny(name, emptyingWords):
		return Destroy
	case slices.Contains(name, "publish"):
		return Send
	}
	return Unknown
}

// addTasks adds one action for each task, so that each has to be covered.
func (u *usage) addTasks(shared Action) {
	u.command.Subcommand = cmp.Or(u.command.Subcommand, u.tasks[0].Text)
	u.command.task = u.tasks[0].Text
	for _, t := range u.tasks {
		a := shared
		a.Kind += " " + t.Text
		if u.command.Subcommand != t.Text && len(u.command.canonical) == 1 {
			command := *u.command
			command.Subcommand, a.Command = t.Text, &command
		}
		named := taskEffect(t)
		if a.Effect.severity() == 0 && (a.Effect != Unknown || named != Step) {
			a.Effect = named
		}
		u.line.add(a)
	}
}
