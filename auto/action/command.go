package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
)

// Command is a program that a line starts, as rules and denials name it.
type Command struct {
	Program    string // Its base name, in lower case. It is for finding a program, never for trusting one.
	Subcommand string // The first, if the program is known to have any. For a task runner, the task.
	// StartedBy is the command that starts this one, such as sudo or xargs, or nil.
	StartedBy *Command
	// Open is true when nod does not look into what it runs: it has no row, or is an interpreter.
	Open bool

	words      []shell.Word
	plain      []shell.Word // The words without the options that come before a subcommand.
	canonical  []string     // The program and its subcommands, each under its first alias.
	options    []string     // Every name of every listed option that it is given.
	given      []given
	files      []string // The words that are paths.
	task       string   // The first script of the project's that it runs.
	terms      []shell.Word
	stages     []shell.Word // Assignments such as NODE_ENV=test.
	source     *shell.Command
	meant      []shell.Word // What it leaves out or spells otherwise: the current branch, a path from the workspace's top.
	vague      bool         // It may be aimed at a branch that nod cannot name.
	wrapper    bool
	harmless   bool // It is a read or a step, and starts nothing.
	launcher   bool // It only finds or sets up the program that it starts, as npx does.
	runsScript bool
}

// Words returns the command's words, with * for what is only known at run time.
func (c *Command) Words() []string {
	texts := make([]string, len(c.words))
	for i, w := range c.words {
		texts[i] = w.Text
	}
	return texts
}

// GivesAfterSubcommands reports whether a value stands among the words that follow its last subcommand.
func (c *Command) GivesAfterSubcommands(value string) bool {
	return slices.ContainsFunc(c.plain[1:], func(w shell.Word) bool { return strings.HasSuffix(w.Text, value) })
}

// Literal reports whether all of its words are as they are written.
func (c *Command) Literal() bool {
	return !slices.ContainsFunc(c.words, func(w shell.Word) bool { return w.Glob || w.Unknown })
}

// StartsWith reports whether its leading words, or those of a command that starts it, are exactly
// those of prefix. Listed options before a subcommand, as in "git -C x commit", are passed over.
func (c *Command) StartsWith(prefix *Command) bool {
	starts := func(words []shell.Word) bool {
		return len(words) >= len(prefix.words) && slices.Equal(words[:len(prefix.words)], prefix.words)
	}
	return starts(c.words) || starts(c.plain) || c.StartedBy != nil && c.StartedBy.StartsWith(prefix)
}

// RunsScript reports whether it runs a file that it names.
func (c *Command) RunsScript() bool { return c.runsScript }

// Launches reports whether the command is only a way to start another, as "npx" and "bundle exec" are.
func (c *Command) Launches(other *Command) bool { return c.launcher && other.StartedBy == c }

func hasPrefix(words, prefix []string) bool {
	return len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix)
}

func programName(word string) string {
	return strings.ToLower(versionSuffix().ReplaceAllString(path.Base(word), ""))
}
