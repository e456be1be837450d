// Package act says what a command or a query does and what it is aimed at, as far as its words
// show. It serves guards, which only take ways to run away: it never proves a call harmless.
package act

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/auto/shell"
	"nod/internal/lazy"
)

// Effect is the most that a command is seen to do. Greater is further from harmless.
type Effect int

// The effects.
const (
	Looks    Effect = iota // It shows something, wherever that is.
	Builds                 // It builds, tests, formats or stages.
	Edits                  // It changes files in a way that can be undone, or nod does not know it.
	Discards               // It deletes files or throws work away.
	Reaches                // It changes the system, another machine or a service.
)

var (
	// Programs with no option that changes anything.
	observers = words.Set(`[ [[ basename cal cat cd cksum cmp column comm cut df diff dig dirname du echo egrep exit expr false
		fgrep free getent grep groups head hexdump host id join jq locate ls lsblk lscpu lsof man md5sum netstat nl nproc
		nslookup od paste pgrep ping popd printenv printf ps pushd pwd readlink realpath rev seq sha1sum sha256sum sleep stat
		tac tail test top tr true type uname uptime w wc whereis which who whoami`)
	// Wrappers that add no effect of their own.
	launchers = words.Set(`bash builtin bundle command conda dash direnv env eval exec nice nohup npm pipenv pnpm poetry sh
		stdbuf time timeout uv watch xargs yarn zsh`)
	builders = words.Set(`biome black c++ cc clang clang++ clang-format cmake ctest eslint flake8 g++ gcc gofmt gofumpt
		goimports golangci-lint isort javac jest mocha mypy ninja nox phpunit prettier pylint pyright pytest rspec rubocop
		ruff rustc rustfmt shellcheck shfmt staticcheck tox tsc unittest vitest`)
	// Programs whose subcommands or targets are a project's own tasks.
	runners = words.Set(`bazel bun bundle cargo composer dart deno dotnet flutter go gradle gradlew just make mix mvn mvnw npm
		npx pip pip3 pnpm poetry rake sbt swift task uv yarn zig`)
	tasks = words.Set(`bench build check ci clippy compile coverage fmt format generate lint test tests tidy typecheck verify vet`)
	// Words after which a project's task leaves the project.
	outward = words.Set("deploy publish release push upload unpublish login prod production global")

	discarders = words.Set("dd rm rmdir shred srm trash truncate unlink")
	reachers   = words.Set(`ansible ansible-playbook apk apt apt-get at aws az brew chown crontab curl dnf doas docker dpkg fdisk
		fly ftp gcloud gh glab gsutil halt helm heroku iptables kill killall kubectl launchctl mail mkfs mount nc netlify pacman
		passwd pkill podman poweroff pulumi reboot rpm rsync scp sendmail service sftp shutdown snap ssh su sudo systemctl
		terraform tofu umount useradd userdel usermod vercel wget yum zypper`)
	databases = words.Set("duckdb mariadb mongo mongosh mysql psql redis-cli sqlite3")
	// Subcommands that show something, besides the verbs that do in any name.
	showing = words.Set("cat checks diff events help history info inspect log logs ls outdated plan ps stats status top tree version whoami why")

	curlSends = lazy.Regexp(`^(?:-[a-zA-Z]*[cdDFKoOQTX]|--(?:data|form|json|upload|request|output|remote-name|config|cookie-jar|dump|trace|quote))`)
	inPlace   = lazy.Regexp(`^(?:-[a-zA-Z]*i|--in-place)`)
)

// Act is what one command does.
type Act struct {
	Effect  Effect
	Targets []Target
	// Force and Recursive are the flags that widen it, as they are written.
	Force, Recursive string
	Removes          bool // It deletes what it names.
	Pushes           bool // It is git push.
}

// Target is something that a command is aimed at.
type Target struct {
	shell.Word
	Option string // The option whose value it may be, without dashes.
	Role   Role
}

// Role is what a target is to its command.
type Role int

// The roles.
const (
	Name Role = iota
	Path
	Query
	Branch // One that is pushed.
)

// Of returns the acts of a command and of those that it may start.
func Of(c shell.Command) []Act {
	if _, reads := c.Reads(); reads {
		return nil
	}
	var all []Act
	for _, started := range append([]shell.Command{c}, c.Inner...) {
		if started.At > 0 && c.Program() == "find" {
			started.Words = untilTerminator(started.Words)
		}
		all = append(all, one(started))
	}
	if c.Program() == "find" && slices.ContainsFunc(all, func(a Act) bool { return a.Effect > Builds }) {
		all[0].Effect, all[0].Targets = max(all[0].Effect, Edits), found(c)
	}
	return all
}

func untilTerminator(all []shell.Word) []shell.Word {
	if end := slices.IndexFunc(all, func(w shell.Word) bool { return w.Text == ";" || w.Text == "+" }); end > 0 {
		return all[:end]
	}
	return all
}

func one(c shell.Command) (a Act) {
	program := c.Program()
	if _, reads := c.Reads(); reads || observers[program] || len(c.Words) == 2 && (c.Words[1].Text == "--version" || c.Words[1].Text == "--help") {
		return Act{}
	}
	switch {
	case program == "git":
		return git(c)
	case program == "find":
		return Act{Effect: findEffect(c), Removes: has(c, "-delete")}
	case len(c.Inner) > 0 && c.Wraps(): // What it starts speaks for itself.
		a.Effect = wrapperEffect(c)
		if a.Effect == Reaches && program != "sudo" && program != "doas" {
			a.Targets = operands(shell.Command{Words: c.Words[:min(len(c.Words), max(1, c.Inner[0].At))]})
		}
		return a
	case databases[program]:
		return database(c)
	}
	a = Act{Effect: effect(c), Targets: operands(c), Removes: discarders[program]}
	a.Force, a.Recursive = widens(c)
	return a
}

func wrapperEffect(c shell.Command) Effect {
	switch program := c.Program(); {
	case reachers[program]:
		return Reaches
	case launchers[program]:
		return Looks
	case runners[program]:
		return Builds
	}
	return Edits
}

func effect(c shell.Command) Effect {
	program, name := c.Program(), commandName(c)
	switch {
	case program == "curl" && !matches(c, curlSends()), program == "date" && !slices.ContainsFunc(c.Words[1:], setsDate):
		return Looks
	case program == "sed" && !matches(c, inPlace()), program == "sort", program == "rg":
		return lookUnlessKnown(c)
	case discarders[program]:
		return Discards
	case c.Kind() != shell.Utility && shows(name):
		return Looks
	case reachers[program], runners[program] && (words.Any(name, outward) || has(c, "-g") || has(c, "--global")):
		return Reaches
	case builders[program], strings.HasPrefix(program, "python") && has(c, "-m") && words.Any(name, builders):
		return Builds
	case runners[program] && (len(name) == 0 || words.Any(name, tasks)), c.Kind() == shell.Unfamiliar && len(name) > 0 && tasks[name[0]]:
		return Builds
	}
	return Edits
}

func setsDate(w shell.Word) bool { return !strings.HasPrefix(w.Text, "+") && w.Text != "-u" }

// lookUnlessKnown is for a program that some options make write: it asks whether the command would
// be a read if the words that are unknown until run time were names of files.
func lookUnlessKnown(c shell.Command) Effect {
	named := shell.Command{Words: slices.Clone(c.Words)}
	for i, w := range named.Words {
		if (w.Unknown || w.Glob) && !isOption(w) {
			named.Words[i] = shell.Word{Text: "./*", Glob: true}
		}
	}
	if _, reads := named.Reads(); reads {
		return Looks
	}
	return Edits
}

// commandName returns the words of a script's name and of the leading subcommands.
func commandName(c shell.Command) (name []string) {
	if first := c.Words[0].Text; strings.Contains(first, "/") && !runners[c.Program()] {
		name = words.Split(strings.TrimSuffix(path.Base(first), path.Ext(first)))
	}
	sub, _ := c.Subcommand()
	taken := 0
	for _, w := range c.Words[max(1, sub):] {
		if isSubcommand(w.Text) && taken < 3 {
			name, taken = append(name, words.Split(w.Text)...), taken+1
		} else if taken > 0 {
			break
		}
	}
	return name
}

var subcommand = lazy.Regexp(`^[a-z][a-z0-9:_-]*$`)

func isSubcommand(text string) bool { return subcommand().MatchString(text) }

// shows reports whether the first verb in a command's name only looks.
func shows(name []string) bool {
	for i, word := range name {
		switch {
		case words.IsReadVerb(word) || showing[word]:
			return !slices.ContainsFunc(name, words.AlwaysChanges)
		// In "gh run view" the first word is a noun.
		case words.IsChangeVerb(word) && (i > 0 || len(name) < 2 || !words.IsReadVerb(name[1])), tasks[word]:
			return false
		}
	}
	return false
}

func findEffect(c shell.Command) Effect {
	switch {
	case has(c, "-delete"):
		return Discards
	case slices.ContainsFunc(c.Words, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-fprint") || w.Text == "-fls" }):
		return Edits
	}
	return Looks
}

// found returns what a find acts on, as globs.
func found(c shell.Command) (all []Target) {
	roots := []string{}
	for _, w := range c.Words[1:] {
		if isOption(w) || w.Text == "(" || w.Text == "!" {
			break
		}
		roots = append(roots, w.Text)
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	patterns := []string{}
	for i := 2; i < len(c.Words); i++ {
		if test := c.Words[i-1].Text; test == "-name" || test == "-iname" {
			patterns = append(patterns, c.Words[i].Text)
		}
	}
	if len(patterns) == 0 || has(c, "!") || has(c, "-not") || has(c, "-prune") {
		patterns = []string{"*"}
	}
	const most = 16
	if len(roots)*len(patterns) > most || slices.ContainsFunc(c.Words, func(w shell.Word) bool { return w.Unknown }) {
		return []Target{{Word: shell.Word{Text: "*", Unknown: true}}}
	}
	for _, root := range roots {
		for _, pattern := range patterns {
			all = append(all, Target{Word: shell.Word{Text: path.Join(root, pattern), Glob: true}, Role: Path})
		}
	}
	return all
}

func database(c shell.Command) Act {
	a := Act{Effect: Reaches}
	for _, w := range append(slices.Clone(c.Words[1:]), shell.Word{Text: c.Input}) {
		if IsSQL(w.Text) || w.Unknown {
			a.Targets = append(a.Targets, Target{Word: w, Role: Query})
		}
	}
	switch {
	case len(a.Targets) == 0:
		a.Targets = operands(c)
	case !slices.ContainsFunc(a.Targets, func(t Target) bool { return t.Unknown || ReadSQL(t.Text).Changes }):
		a.Effect = Looks
	}
	return a
}

func isOption(w shell.Word) bool { return len(w.Text) > 1 && w.Text[0] == '-' }

func has(c shell.Command, word string) bool {
	return slices.ContainsFunc(c.Words[1:], func(w shell.Word) bool { return w.Text == word })
}

func matches(c shell.Command, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(c.Words[1:], func(w shell.Word) bool { return pattern.MatchString(w.Text) })
}
