package shell

import (
	"path"
	"slices"
	"strings"
)

// Kind is what a program does with its operands.
type Kind int

// The kinds of program.
const (
	Unfamiliar  Kind = iota
	Utility          // Its operands are files or text: rm, grep.
	Suite            // Its first operand is a subcommand: git, npm.
	Interpreter      // It runs a script, a query or another command: python, psql, sudo.
)

var (
	utilities = set(`basename cat cd chgrp chmod chown cmp cp curl cut dd df diff dirname du echo false file grep gunzip
		gzip head install kill killall ln ls mkdir mv nl pkill printf pwd realpath rg rm rmdir rsync scp shred sleep sort
		stat tail tar tee touch tr tree true truncate uniq unlink unzip wc wget which zip`)
	suites = set(`apt apt-get aws az brew bundle cargo composer conda direnv dnf docker dotnet gcloud gem gh git go gradle
		helm just kubectl launchctl make mise mvn nod npm pip pipenv pnpm podman poetry systemctl terraform uv yarn`)
	interpreters = set(`. alias at awk bun crontab deno duckdb ed emacs ex expect find gawk java julia lua mariadb mongo
		mongosh mysql node nodejs nvim osascript perl php powershell psql pwsh pypy python r redis-cli rscript ruby sed
		source sqlite swift tclsh tmux ts-node tsx vi vim`)
	// Subcommands that run, or set up to run, whatever they are given.
	interpreting = map[string]map[string]bool{
		"git": set("bisect config difftool filter-branch submodule"), "go": set("env run tool"),
		"gh": set("alias api"), "docker": set("compose container"),
	}
	// Options before a subcommand whose value is the next word.
	valuedOptions = set(`-C -c -H -R --git-dir --work-tree --namespace --context --prefix --profile --region`)
)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		s[w] = true
	}
	return s
}

func baseName(w Word) string { return strings.ToLower(path.Base(w.Text)) }

// Program is the base name of the command's first word, in lower case, as some file systems
// ignore case. It is for finding a program however it is spelled, never for trusting one.
func (c Command) Program() string { return baseName(c.Words[0]) }

// Is reports whether the command starts the system's own program of that name, not a file that
// shares the name.
func (c Command) Is(program string) bool {
	first := c.Words[0].Text
	return first == program || first == "/bin/"+program || first == "/usr/bin/"+program
}

// Wraps reports whether the program is there to start the command that it is given, as sudo is.
func (c Command) Wraps() bool {
	_, _, wraps := wrapperAt(c.Words)
	return wraps
}

// Kind classifies the command's program.
func (c Command) Kind() Kind {
	program := c.Program()
	unversioned := strings.TrimRight(program, "0123456789.")
	sub, _ := c.Subcommand()
	switch {
	case c.Wraps(), len(c.Inner) > 0, interpreters[program], interpreters[unversioned]:
		return Interpreter
	case sub > 0 && interpreting[program][c.Words[sub].Text]:
		return Interpreter
	case suites[unversioned]:
		return Suite
	case utilities[program]:
		return Utility
	}
	return Unfamiliar
}

// Subcommand returns the index of the subcommand among the words, or 0 when the program is not
// known to have any or none is given. When sure is false it may be another word, or any text.
func (c Command) Subcommand() (index int, sure bool) {
	if !suites[strings.TrimRight(c.Program(), "0123456789.")] {
		return 0, true
	}
	sure = true
	for i := 1; i < len(c.Words); i++ {
		switch w := c.Words[i]; {
		case w.Unknown || w.Glob:
			return i, false
		case valuedOptions[w.Text]:
			i++
		case !w.isFlag():
			return i, sure
		case !strings.Contains(w.Text, "=") && w.Text != "--no-pager":
			sure = false // The next word may be this option's value.
		}
	}
	return 0, sure
}

// StartsWith reports whether the command's leading words are exactly those of prefix.
func (c Command) StartsWith(prefix Command) bool {
	return len(c.Words) >= len(prefix.Words) && slices.Equal(c.Words[:len(prefix.Words)], prefix.Words)
}

// Resembles reports whether the command starts pattern's program, under any path or case, with
// pattern's other words in order after it. Short flags match however they are grouped.
// In a command that starts others, the program may be any word.
func (c Command) Resembles(pattern Command) bool {
	program := pattern.Program()
	at := slices.IndexFunc(c.Words, func(w Word) bool { return baseName(w) == program })
	if at < 0 || at > 0 && len(c.Inner) == 0 {
		return false
	}
	rest := c.Words[at+1:]
	letters := shortFlags(rest)
	for _, want := range pattern.Words[1:] {
		if flags := shortFlags([]Word{want}); flags != "" && strings.Trim(flags, letters) == "" {
			continue
		}
		i := slices.IndexFunc(rest, func(w Word) bool {
			name, _, _ := strings.Cut(w.Text, "=")
			return strings.EqualFold(path.Clean(w.Text), path.Clean(want.Text)) || w.isFlag() && name == want.Text
		})
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

// shortFlags joins the letters of words such as -rf.
func shortFlags(words []Word) string {
	var letters strings.Builder
	for _, w := range words {
		if w.isFlag() && w.Text[1] != '-' {
			letters.WriteString(w.Text[1:])
		}
	}
	return letters.String()
}

// Widens reports whether the command has a flag that forces it, or one that makes it recursive.
func (c Command) Widens() (force, recursive bool) {
	program := c.Program()
	oneDashNames := program == "go" || program == "terraform"
	for _, w := range c.Words[1:] {
		name, _, _ := strings.Cut(strings.TrimLeft(w.Text, "-"), "=")
		switch {
		case !w.isFlag():
			// +branch forces a push, and :branch deletes.
			force = force || program == "git" && strings.IndexAny(w.Text, "+:") == 0
		case oneDashNames || w.Text[1] == '-':
			force = force || abbreviates(name, "force hard mirror delete prune no-verify no-preserve-root auto-approve")
			recursive = recursive || abbreviates(name, "recurs archive all")
		default:
			force = force || strings.ContainsAny(name, "fD") || program == "git" && strings.ContainsAny(name, "dBM")
			recursive = recursive || strings.ContainsAny(name, "rR") ||
				(program == "cp" || program == "rsync") && strings.Contains(name, "a")
		}
	}
	return force, recursive
}

// abbreviates reports whether name extends one of the options or, as getopt allows, shortens it.
func abbreviates(name, options string) bool {
	return name != "" && slices.ContainsFunc(strings.Fields(options), func(option string) bool {
		return strings.HasPrefix(option, name) || strings.HasPrefix(name, option)
	})
}
