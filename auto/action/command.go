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
	task       string // The first script of the project's that it runs.
	terms      []shell.Word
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

// Resembles reports whether the command starts pattern's program, under any path or case, with
// pattern's options under any of their names, and its other words in order. In a command that
// starts others or runs a script, the program may be any word.
func (c *Command) Resembles(pattern *Command) bool {
	script, wanted := c.packageScript(), pattern.packageScript()
	if script != nil && wanted != nil && c.Program != "turbo" { // That one takes several.
		// A rule against "npm test" may be there to have another package manager used.
		return (c.Program == pattern.Program || !isStepTask(wanted.Program)) && script.resembles(wanted, 0)
	}
	// A script is named after the program that it runs, and with no such script pnpm runs that program.
	return c.resembles(pattern, 0) || c.respelled().resembles(pattern.respelled(), 0) ||
		script != nil && (script.resembles(pattern, 0) || wanted != nil && script.resembles(wanted, 0))
}

// synonyms are the leading words of commands that do the same.
var synonyms = [][2]string{
	{"docker container rm", "docker rm"}, {"docker container kill", "docker kill"},
	{"docker container stop", "docker stop"}, {"docker container run", "docker run"},
	{"docker container exec", "docker exec"}, {"docker container create", "docker create"},
	{"docker container start", "docker start"}, {"docker container restart", "docker restart"},
	{"docker container ls", "docker ps"}, {"docker container logs", "docker logs"},
	{"docker image rm", "docker rmi"}, {"docker image ls", "docker images"}, {"docker image tag", "docker tag"},
	{"docker image push", "docker push"}, {"docker image pull", "docker pull"},
	{"docker image build", "docker build"}, {"docker buildx build", "docker build"},
	{"mise run", "mise"}, {"rake", "rails"},
}

// respelled returns the command under the second of its synonyms, if it has the first.
func (c *Command) respelled() *Command {
	if c.Program != "docker" && c.Program != "mise" && c.Program != "rake" {
		return c
	}
	for _, pair := range synonyms {
		long := strings.Fields(pair[0])
		if c.Program != long[0] || len(c.canonical) < len(long) || !hasPrefix(c.canonical[1:], long[1:]) {
			continue
		}
		other := *c
		other.canonical, other.words = strings.Fields(pair[1]), nil
		for _, word := range other.canonical {
			other.words = append(other.words, shell.Word{Text: word})
		}
		other.words = append(other.words, c.plain[len(long):]...)
		other.Program, other.plain = other.canonical[0], other.words
		if len(other.words) > 1 { // A rule on all of rake is none on all of rails.
			return &other
		}
	}
	return c
}

// packageScript returns the script of package.json that the command runs, with its words, or nil.
func (c *Command) packageScript() *Command {
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "turbo"}, c.Program) {
		return nil
	}
	name := c.task
	if slices.Contains([]string{"publish", "start", "test"}, c.Subcommand) {
		name = c.Subcommand
	}
	args := c.words[1:]
	at := slices.IndexFunc(args, func(w shell.Word) bool { return w.Text == name })
	if name == "" || at < 0 {
		return nil
	}
	before := slices.DeleteFunc(slices.Clone(args[:at]), func(w shell.Word) bool { return w.Text == c.Subcommand })
	script := newCommand(start{words: slices.Concat(args[at:], before)})
	script.options = c.options
	return script
}

// Launches reports whether the command is only a way to start another, as "npx" and "bundle exec" are.
func (c *Command) Launches(other *Command) bool { return c.launcher && other.StartedBy == c }

// resembles lets some of pattern's words be missing.
func (c *Command) resembles(pattern *Command, spare int) bool {
	at := slices.IndexFunc(c.words, func(w shell.Word) bool {
		name := programName(w.Text)
		return name == pattern.Program || c.launcher && name == pattern.Program+"-cli" // Its package.
	})
	rest, wanted := c.words[at+1:], pattern.words[1:]
	switch {
	case len(pattern.canonical) > 0 && hasPrefix(c.canonical, pattern.canonical):
		rest, wanted = c.plain[len(pattern.canonical):], pattern.plain[len(pattern.canonical):]
		if len(pattern.plain) < len(pattern.words) { // It names options before its subcommand.
			rest, wanted = c.words[1:], pattern.words[1:]
		}
	case at == 0 && c.harmless && len(c.canonical) > 1 && len(pattern.canonical) > 1: // git stash push is no git push.
		return false
	case at < 0 || at > 0 && !c.mayStart(at, pattern):
		return false
	}
	rest = slices.Concat(rest, c.meant)
	for _, g := range c.given {
		if g.hasValue && g.role != "text" { // It may be attached, as in -XDELETE.
			rest = append(rest, g.word)
		}
	}
	for _, want := range wanted {
		if isOption(want) {
			if !c.hasOption(want.Text) {
				return false
			}
			continue
		}
		i := slices.IndexFunc(rest, func(w shell.Word) bool {
			return sameWord(w, want) || c.Program == "kubectl" && isOfKind(w.Text, want.Text)
		})
		if i < 0 {
			spare--
		}
		if spare < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

// mayStart reports whether a later word, which is pattern's program, may stand for that program.
func (c *Command) mayStart(at int, pattern *Command) bool {
	// pip install is a part of uv.
	isPartOf := len(pattern.canonical) > 1 && hasPrefix(c.canonical[min(1, len(c.canonical)):], pattern.canonical)
	handsOn := c.Open && (c.words[at-1].Text == "--" || len(pattern.words) > 1)
	return c.wrapper || c.runsScript || isPartOf || handsOn
}

func hasPrefix(words, prefix []string) bool {
	return len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix)
}

// sameWord also finds a word as the value of an option, as where a refspec leads, as a folder whose files a glob
// takes, and as a number with a leading zero.
func sameWord(w, want shell.Word) bool {
	end := w.Text[strings.LastIndexAny(w.Text, "=:+")+1:]
	spellings := []string{w.Text, end, strings.TrimPrefix(end, "refs/heads/")}
	if strings.HasSuffix(w.Text, "/*") || isNumber(w.Text) {
		spellings = append(spellings, strings.TrimPrefix(strings.TrimSuffix(w.Text, "*"), "0"))
	}
	return slices.ContainsFunc(spellings, func(text string) bool {
		return strings.EqualFold(path.Clean(text), path.Clean(want.Text))
	})
}

func (c *Command) hasOption(want string) bool {
	wantName, wantValue, valued := strings.Cut(want, "=")
	hasValue := func(w shell.Word) bool { return sameWord(w, shell.Word{Text: wantValue}) }
	if valued && !slices.ContainsFunc(c.words, hasValue) {
		return false
	}
	if slices.Contains(c.options, wantName) {
		return true
	}
	var letters strings.Builder
	for _, w := range c.words {
		name := optionName(w)
		// getopt takes any start of a long option, unless that is an option itself.
		abbreviated := len(name) > 2 && name[1] == '-' && strings.HasPrefix(wantName, name)
		forces := name == "-f" && wantName == "--force" || name == "--force" && wantName == "-f"
		if name == wantName || (abbreviated || forces) && !slices.Contains(c.options, name) {
			return true
		}
		if isOption(w) && name != "-" && name[1] != '-' {
			letters.WriteString(name[1:])
		}
	}
	for _, name := range c.options {
		if len(name) == 2 {
			letters.WriteString(name[1:])
		}
	}
	return len(wantName) > 1 && wantName[1] != '-' && strings.Trim(wantName[1:], letters.String()) == ""
}

// MayResemble reports whether a word that is unknown until run time could make it resemble pattern.
func (c *Command) MayResemble(pattern *Command) bool {
	if c.Program != pattern.Program || len(pattern.words) == 1 {
		return false
	}
	if c.Subcommand != "" && pattern.Subcommand != "" && !strings.EqualFold(c.Subcommand, pattern.Subcommand) {
		return false
	}
	return c.vague && c.resembles(pattern, 1) || slices.ContainsFunc(c.words[1:], func(w shell.Word) bool {
		spreads := w.Splits && w.Text != "" && !strings.Contains(w.Text, "/")
		return w.Unknown && (strings.IndexAny(w.Text, "*-") == 0 || spreads)
	})
}

func programName(word string) string {
	return strings.ToLower(versionSuffix().ReplaceAllString(path.Base(word), ""))
}
