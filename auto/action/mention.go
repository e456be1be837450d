package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

type mention struct {
	path    string
	pattern bool
	use     Use
	listed  bool
}

// paths resolves a word in each folder that a command may be in, and guards it.
func (r *reader) paths(w shell.Word, use Use, folders []string, elsewhere bool) []Target {
	all := r.resolve(w, use, folders, elsewhere)
	for _, t := range all {
		r.mention(t)
	}
	return all
}

func (r *reader) resolve(w shell.Word, use Use, folders []string, elsewhere bool) (all []Target) {
	for _, folder := range folders {
		t := r.resolver.target(w, use, folder)
		if elsewhere {
			t.Place, t.Absent = Outside, false
		}
		if !slices.ContainsFunc(all, func(other Target) bool { return other.Path == t.Path && other.Place == t.Place }) {
			all = append(all, t)
		}
	}
	return all
}

func (r *reader) folderTargets(folders []string, elsewhere bool) []Target {
	return r.paths(shell.Word{Text: "."}, Opens, folders, elsewhere)
}

func (r *reader) argumentPath(name string, use Use) Target {
	t := r.resolver.argument(name, use)
	r.mention(t)
	return t
}

func (r *reader) mention(t Target) {
	key := mention{t.Joined, t.Pattern || t.Unresolved, t.Use, t.Listed}
	if !r.mentioned[key] {
		r.mentioned[key] = true
		r.Mentions = append(r.Mentions, t)
	}
	if t.Deep && !t.Listed {
		r.sweepMatches(t, nil)
	}
}

// mentionWord guards a word that may be a path, or may hold one as --out=PATH, -oPATH and @PATH do.
func (r *reader) mentionWord(w shell.Word, folders []string) {
	if w.Text == "" || w.Text == "/dev/null" || w.Unknown && w.Text == "*" || strings.Contains(w.Text, "\n") {
		return
	}
	names := embeddedPaths(w.Text)
	if !strings.ContainsAny(w.Text, " \t") {
		names = append(names, tokens(w.Text)...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r.paths(withText(w, name), Mentioned, folders, false)
	}
}

// mentionText guards the names that are embedded in the text of a program.
func (r *reader) mentionText(text string, folders []string) {
	names := tokens(text)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r.paths(shell.Word{Text: name}, Mentioned, folders, false)
	}
}

func (r *reader) mentionArguments(leaves []Leaf) {
	for _, l := range leaves {
		if r.resolver.overworked() {
			return
		}
		if l.Script {
			r.mentionText(l.Text, []string{r.Cwd})
		}
		if !l.Prose {
			r.argumentPath(l.Text, Mentioned)
		}
	}
}

// tokens splits text wherever a file name could be embedded in it.
func tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`=:,;(){}@<>|&", r) })
}

// A path that leaves the folder, in a word such as name@/etc/a, name=</etc/a or file://host/etc/a.
var markedPath = lazy.Regexp(`(?is)^[^/]*?(?:[@<]|file:(?://[^/]*)?)((?:[/~]|\.\./).*)`)

func embeddedPaths(word string) []string {
	names := []string{word}
	_, value, attached := strings.Cut(word, "=")
	switch start := strings.IndexAny(word, "/~."); {
	case attached && value != "":
		names = append(names, value)
	case strings.HasPrefix(word, "-") && start > 0:
		names = append(names, word[start:])
	}
	if strings.ContainsAny(word, "@<:") {
		if m := markedPath().FindStringSubmatch(word); m != nil && !slices.Contains(names, m[1]) {
			names = append(names, m[1])
		}
	}
	return names
}
