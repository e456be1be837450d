package action

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
)

var (
	// A task is a step only if its name has one of these.
	stepWords = words.Set(`analyze analyse assemble bench benchmark benchmarks build check checks checkstyle clippy compile
		cov cover coverage detekt eslint fmt format formatting ktlint lint linter linters lints mypy prettier pytest
		rspec rubocop ruff spec specs spotless stylelint test testing tests tidy tsc typecheck types typing unittest validate
		verify vet vitest jest codegen`)
	// These words only add a veto: in the name of a task or a script, or in an option that is handed on.
	effectWords = words.Set(`apply bootstrap charge clear cleanup delete deploy deployment destroy down downgrade drop erase
		flush fresh global install kill live login migrate migration migrations notify nuke pay prod production promote
		provision prune publish purge push refund release remove reset restart restore revert rm rollback seed send ship
		staging sync teardown truncate uninstall unpublish upload wipe`)
	// The same in the text of a program: what deletes, writes, starts programs, or reaches a network or a database.
	codeWords = words.Set(`axios boto3 chmod chown connect connection curl delete destroy docker drop dropdb env environ eval
		exec fetch flushall flushdb getattr getenv gh git http https import_module kill kubectl mongo move mv post psql pymongo
		popen process purge put redis remove rename replace request requests rm rmdir rmtree scp send shutil smtplib socket
		spawn sqlite3 ssh subprocess sudo system terraform truncate unlink urllib urlopen wget wipe write dump`)
)

func nameWords(name string) []string { return words.Split(name) }

func hasAny(name []string, set map[string]bool) bool {
	return slices.ContainsFunc(name, func(word string) bool { return set[word] })
}

// isStepTask reports whether a task's name says that it builds, tests, checks or formats, and nothing else.
func isStepTask(task string) bool {
	name := nameWords(task)
	return hasAny(name, stepWords) && !hasAny(name, effectWords)
}

func optionShowsEffect(option string) bool { return hasAny(nameWords(option), effectWords) }

// ShowsEffect reports whether the words of a program's text show that it does more than compute and print.
// A no proves nothing.
func ShowsEffect(code string) bool {
	found := nameWords(code)
	return hasAny(found, codeWords) || hasAny(found, effectWords) || strings.Contains(code, "__")
}

func (u *usage) wordsShowEffect() bool {
	for _, w := range u.words {
		if w.Unknown || u.action.Code == "" && hasAny(nameWords(u.line.ownWords(w.Text)), effectWords) {
			return true
		}
	}
	return u.action.Width != 0
}

// ownWords drops the workspace from a path, since its name says nothing of a call.
func (l *lineReader) ownWords(text string) string { return strings.TrimPrefix(text, l.Root+"/") }

func (u *usage) addTask(w shell.Word) {
	if strings.Contains(w.Text, "=") {
		u.addAssignment(w)
		return
	}
	u.tasks = append(u.tasks, w)
}

// addTasks adds one action for each task, so that each has to be covered.
func (u *usage) addTasks(shared Action) {
	u.command.Subcommand = cmp.Or(u.command.Subcommand, u.tasks[0].Text)
	for _, task := range u.tasks {
		a := shared
		a.Kind += " " + task.Text
		if u.command.Subcommand != task.Text && len(u.command.canonical) == 1 {
			command := *u.command
			command.Subcommand, a.Command = task.Text, &command
		}
		if a.Effect.severity() == 0 && (task.Unknown || task.Glob || !isStepTask(task.Text)) {
			a.Effect = Unknown
		} else if a.Effect == Reads {
			a.Effect = Step
		}
		if namesPayment(nameWords(task.Text)) && a.Effect == Unknown {
			a.Effect = Pay
		}
		u.line.add(a)
	}
}
