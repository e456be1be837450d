package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/paths"
)

// MayResemble reports whether a word that is unknown until run time, or an option that no row lists, could make
// it resemble pattern.
func (c *Command) MayResemble(pattern *Command) bool {
	if likely := c.withLikelyNames(pattern); len(likely.options) > len(c.options) && likely.resembles(pattern, 0) {
		return true
	}
	if module := c.moduleScript(); module != nil && module.resembles(pattern, 0) {
		return true
	}
	if parent := c.withParent(pattern); parent != nil && parent.Resembles(pattern) {
		return true
	}
	if c.Program != pattern.Program || len(pattern.words) == 1 {
		return false
	}
	if c.source != nil && c.source.Fed && c.Subcommand == "" && pattern.Subcommand != "" { // Its input may be its orders.
		return true
	}
	isAlias := len(pattern.canonical) > 1 && hasPrefix(c.canonical, pattern.canonical)
	if !isAlias && c.Subcommand != "" && pattern.Subcommand != "" && !strings.EqualFold(c.Subcommand, pattern.Subcommand) {
		return false
	}
	return c.vague && c.resembles(pattern, 1) || slices.ContainsFunc(c.words[1:], func(w shell.Word) bool {
		spreads := w.Splits && w.Text != "" && !strings.Contains(w.Text, "/")
		return w.Unknown && (strings.IndexAny(w.Text, "*-") == 0 || spreads)
	})
}

// withLikelyNames returns the command with those of pattern's long options that its own may stand for, where no
// row tells: -a for --app, --delete-after for --delete, --target=production for --prod.
func (c *Command) withLikelyNames(pattern *Command) *Command {
	likely := *c
	for _, long := range slices.Concat(pattern.Words(), pattern.options) {
		long, _, _ = strings.Cut(long, "=")
		if len(long) > 2 && strings.HasPrefix(long, "--") && slices.ContainsFunc(c.words, func(w shell.Word) bool {
			name, value, _ := strings.Cut(w.Text, "=")
			isShort := name == long[1:3] && !slices.Contains(c.options, name)
			isSet := name == long && value == "true" || isOption(w) && strings.HasPrefix(value, long[2:])
			return isShort || isSet || strings.HasPrefix(name, long+"-")
		}) {
			likely.options = slices.Concat(likely.options, []string{long}, pattern.namesOf(long))
		}
	}
	return &likely
}

// namesOf returns all the names of one of the command's listed options.
func (c *Command) namesOf(option string) []string {
	if at := slices.IndexFunc(c.given, func(g given) bool { return slices.Contains(g.names, option) }); at >= 0 {
		return c.given[at].names
	}
	return nil
}

// withParent returns the command with a task or a folder of pattern's in place of a word that lies below it, as
// db:drop:all and uploads/2026 do, or that may stand for it. It returns nil if there is no such word.
func (c *Command) withParent(pattern *Command) *Command {
	for _, want := range pattern.words[1:] {
		isTask := !isStepTask(want.Text) && (want.Text == pattern.task || strings.Contains(want.Text, ":"))
		folder := path.Clean(want.Text)
		isFolder := slices.Contains(pattern.files, want.Text) && strings.Trim(folder, "./~") != ""
		at := slices.IndexFunc(c.words, func(w shell.Word) bool {
			name := path.Clean(w.Text)
			return isTask && strings.HasPrefix(w.Text, want.Text+":") ||
				isFolder && (strings.HasPrefix(name, folder+"/") || w.Glob && paths.GlobMatches(paths.SimplifyGlob(name), folder))
		})
		if at < 1 {
			continue
		}
		rename := func(words []shell.Word) []shell.Word {
			words = slices.Clone(words)
			if i := slices.Index(words, c.words[at]); i >= 0 {
				words[i] = want
			}
			return words
		}
		parent := *c
		parent.words, parent.plain = rename(c.words), rename(c.plain)
		if c.task == c.words[at].Text {
			parent.task = want.Text
		}
		return &parent
	}
	return nil
}

// moduleScript returns "python -m scripts.wipe" as "python scripts/wipe.py", or nil for any other command.
func (c *Command) moduleScript() *Command {
	at := slices.IndexFunc(c.words, func(w shell.Word) bool { return w.Text == "-m" })
	if c.Program != "python" || at < 0 || at+1 == len(c.words) || !strings.Contains(c.words[at+1].Text, ".") {
		return nil
	}
	file := shell.Word{Text: strings.ReplaceAll(c.words[at+1].Text, ".", "/") + ".py"}
	return newCommand(start{words: slices.Concat(c.words[:at], []shell.Word{file}, c.words[at+2:])})
}
