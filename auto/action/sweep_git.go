package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

const summaryOptions = `-s --stat --shortstat --numstat --dirstat --name-only --name-status --raw --summary
	--compact-summary --quiet --check`

var (
	excludingSpec = lazy.Regexp(`^:(?:[!^]|\(exclude\))`)
	anyEnding     = lazy.Regexp(`^\*[a-z\d_.-]+$`) // Git's * matches a slash.
	// withoutPathDots takes out the dots of a path that look like those of a range.
	withoutPathDots = strings.NewReplacer("../", "", "[...", "")
	allBelow        = lazy.Regexp(`/\*{0,2}$`)
)

// sweepPatches is for a command of git's that may print the changes to whichever files it tracks.
func (u *usage) sweepPatches() {
	byDefault := slices.Contains([]string{"diff", "range-diff", "show"}, u.command.Subcommand) && !u.has(summaryOptions)
	if !byDefault && !u.has("-p -u -U --patch-with-stat --cc") {
		return
	}
	first := u.dashes
	if first < 0 {
		first = slices.IndexFunc(u.operands, spellsPathspec)
	}
	isRevision := func(w shell.Word) bool { return !strings.Contains(w.Text, ":") } // HEAD:a.txt is one file.
	switch {
	case first >= 0 && first < len(u.operands):
		u.sweepPathspecs(u.operands[first:], untracked)
	case len(u.operands) == 0 || slices.ContainsFunc(u.operands, isRevision):
		u.sweepTracked()
	}
}

// spellsPathspec reports whether an operand that could be a revision is spelled as paths are.
func spellsPathspec(w shell.Word) bool {
	isRange := strings.Contains(withoutPathDots.Replace(w.Text), "..")
	isFile := isFileName(w.Text) || slices.Contains([]string{"Dockerfile", "Gemfile", "Makefile"}, path.Base(w.Text))
	return !isRange && !strings.Contains(w.Text, ":") &&
		(isFile || w.Text == "." || strings.HasSuffix(w.Text, "/") || strings.HasPrefix(w.Text, "src/"))
}

func (u *usage) sweepTracked() { u.sweepPathspecs([]shell.Word{{Text: u.line.Root}}, untracked) }

// gitStatus prints the changes too with -v.
func gitStatus(u *usage) {
	if u.has("-v") {
		u.sweepTracked()
	}
}

func githubDiff(u *usage) {
	if !u.has("--name-only") {
		u.sweepTracked()
	}
}

// sweepPathspecs notes the folders that git is given. Those after :! or :(exclude) are left out.
func (u *usage) sweepPathspecs(specs []shell.Word, except []string) {
	var taken []shell.Word
	var without []string
	except = slices.Clone(except)
	for _, w := range specs {
		mark := excludingSpec().FindString(w.Text)
		w.Text = w.Text[len(mark):]
		switch {
		case mark != "" && anyEnding().MatchString(w.Text) && slices.Equal(u.folders, []string{u.line.Root}):
			except = append(except, w.Text)
		case mark != "":
			w.Text = allBelow().ReplaceAllString(w.Text, "")
			if left := u.line.resolve(w, Opens, u.folders, u.elsewhere); len(left) == 1 && !hasWildcard(w.Text) {
				without = append(without, left[0].Path)
			}
		case strings.HasPrefix(w.Text, ":"): // It may stand for any file.
			taken = append(taken, shell.Word{Text: u.line.Root})
		default:
			taken = append(taken, w)
		}
	}
	if len(taken) == 0 {
		taken = []shell.Word{{Text: u.line.Root}}
	}
	before := len(u.line.Sweeps)
	for _, w := range taken {
		for _, t := range u.line.resolve(w, Opens, u.folders, u.elsewhere) {
			if hasWildcard(path.Base(t.Path)) {
				u.line.sweepMatches(t, except)
			} else {
				u.line.sweep([]Target{t}, nil, except)
			}
		}
	}
	for i := before; i < len(u.line.Sweeps); i++ {
		u.line.Sweeps[i].Without = without
	}
}
