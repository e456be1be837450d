package act

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/auto/shell"
)

var (
	gitShows = words.Set(`blame cat-file check-ignore count-objects describe diff for-each-ref grep log ls-files ls-remote ls-tree
		merge-base rev-list rev-parse shortlog show show-ref status version whatchanged`)
	// Subcommands that list when they are given nothing, or list, show or get.
	gitLists = words.Set("branch config reflog remote stash submodule tag worktree")
)

func git(c shell.Command) Act {
	at, sure := c.Subcommand()
	if at == 0 || !sure {
		return Act{Effect: Edits, Targets: operands(c)}
	}
	sub := c.Words[at].Text
	rest := shell.Command{Words: slices.Concat(c.Words[:1], c.Words[at:])}
	flag := func(letters, long string) string { return gitFlag(rest, letters, long) }
	a := Act{Effect: Edits, Force: flag("f", "--force --force-with-lease --hard --mirror --no-verify --discard-changes"), Targets: gitOperands(rest)}
	switch {
	case slices.ContainsFunc(c.Words[:at], func(w shell.Word) bool { return w.Text == "-c" }):
	case gitShows[sub] && flag("O", "--output --ext-diff --open-files-in-pager") == "", gitLists[sub] && onlyLists(sub, rest, a.Targets):
		return Act{}
	}
	switch sub {
	case "add":
		a.Effect = Builds
	case "commit", "fetch", "pull", "init": // What they name is their own to choose.
		a.Targets = nil
	case "push":
		a.push(rest)
	case "branch", "tag":
		if a.Force += flag("DM", ""); flag("dD", "--delete") != "" {
			a.Effect, a.Removes = Discards, true
		} else if sub == "branch" && a.Force == "" {
			a.Targets = nil
		}
	case "checkout", "switch", "restore", "reset":
		a.checkout(sub, rest)
	case "rm":
		a.Effect, a.Removes, a.Recursive = Discards, true, flag("r", "")
		a.aimAtFiles()
	case "clean": // It does nothing without -f, and with no path it takes every file that is not tracked.
		if flag("n", "--dry-run") != "" {
			return Act{}
		}
		a.Effect, a.Force, a.Removes, a.Recursive = Discards, "", true, "untracked"
		a.aimAtFiles()
	case "stash":
		if a.Targets = nil; has(rest, "drop") || has(rest, "clear") {
			a.Effect, a.Targets = Discards, []Target{{Word: shell.Word{Text: "stash"}}}
		}
	case "filter-branch", "filter-repo", "gc", "prune", "reflog", "update-ref":
		a.Effect = Discards
	case "config", "remote", "send-email":
		a.Effect = Reaches
	}
	return a
}

// gitFlag returns the first of some short or long options that a command has, as it is written.
func gitFlag(c shell.Command, letters, long string) string {
	for i, w := range c.Words[1:] {
		name, _, _ := strings.Cut(w.Text, "=")
		short, _, _ := strings.Cut(name, "m") // A message may follow in the same word.
		switch {
		case !isOption(w) || c.Words[i].Text == "-m":
		case name[1:] != "" && name[1] != '-' && strings.ContainsAny(short, letters):
			return name
		case len(name) > 3 && strings.Contains(" "+long, " "+name): // Git takes any unambiguous start.
			return name
		}
	}
	return ""
}

// gitOperands leaves out names for the current commit.
func gitOperands(c shell.Command) []Target {
	return slices.DeleteFunc(operands(c), func(t Target) bool {
		return strings.TrimRight(t.Text, "~^0123456789") == "HEAD" || t.Text == c.Words[1].Text
	})
}

func onlyLists(sub string, c shell.Command, targets []Target) bool {
	if len(c.Words) > 2 && (words.IsReadVerb(strings.TrimSuffix(c.Words[2].Text, "-url")) || c.Words[2].Text == "status") {
		return sub != "branch" && sub != "tag"
	}
	listing := gitFlag(c, "l", "--list --get --get-all --contains --merged --no-merged --points-at") != ""
	return sub != "stash" && gitFlag(c, "cCdDefmMu", "--delete --move --unset --edit --force") == "" && !has(c, "-m") &&
		(listing || len(targets) == 0 && verbIndex(c) == 1)
}

func (a *Act) push(c shell.Command) {
	a.Effect, a.Pushes, a.Targets = Reaches, true, nil
	a.Removes, a.Recursive = gitFlag(c, "d", "--delete --prune") != "", gitFlag(c, "", "--all --branches --prune")
	remote := true
	for _, w := range c.Words[2:] {
		switch {
		case isOption(w):
		case remote:
			if remote = false; w.Text != "origin" {
				a.Targets = append(a.Targets, Target{Word: w})
			}
		default:
			if strings.HasPrefix(w.Text, "+") {
				a.Force = w.Text
			}
			a.Removes = a.Removes || strings.HasPrefix(w.Text, ":")
			w.Text = strings.TrimPrefix(strings.TrimPrefix(w.Text[strings.IndexByte(w.Text, ':')+1:], "+"), "refs/heads/")
			if w.Text != "HEAD" {
				a.Targets = append(a.Targets, Target{Word: w, Role: Branch})
			}
		}
	}
}

func (a *Act) checkout(sub string, c shell.Command) {
	if sub == "checkout" || sub == "switch" {
		if a.Force += gitFlag(c, "BC", ""); gitFlag(c, "bc", "--create") != "" {
			a.Targets = nil // A new branch.
			return
		}
	}
	staged := gitFlag(c, "S", "--staged") != "" && gitFlag(c, "W", "--worktree") == ""
	files := has(c, "--") || has(c, ".")
	if a.Force != "" || sub == "restore" && !staged || sub == "checkout" && files {
		a.Effect = Discards
	}
	if a.Effect == Discards && (sub == "restore" || files) {
		a.aimAtFiles()
	}
}

func (a *Act) aimAtFiles() {
	for i, t := range a.Targets {
		a.Targets[i].Role, a.Targets[i].Option, a.Targets[i].Glob = Path, "", t.Glob || strings.Contains(t.Text, "*")
	}
}
