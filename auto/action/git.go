package action

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto/action/shell"
)

// gitPush names each branch that is written on the remote.
func gitPush(u *usage) {
	if len(u.operands) == 0 {
		u.action.Targets = append(u.action.Targets, Target{Role: Remote, Value: "origin", Implied: true})
	}
	refspecs := u.operands[min(1, len(u.operands)):]
	if len(refspecs) == 0 && !u.has("--all --mirror --tags") {
		refspecs = []shell.Word{{Text: "HEAD"}}
	}
	for _, w := range refspecs {
		refspec, forced := strings.CutPrefix(w.Text, "+")
		if forced {
			u.action.Width |= Forced
			u.command.options = append(u.command.options, "-f", "--force")
		}
		if strings.HasPrefix(refspec, ":") {
			u.raise(Destroy)
			u.kind, u.command.options = append(u.kind, "--delete"), append(u.command.options, "-d", "--delete")
		}
		branch := strings.TrimPrefix(refspec[strings.IndexByte(refspec, ':')+1:], "refs/heads/")
		if branch == "HEAD" || branch == "@" {
			u.action.Targets = append(u.action.Targets, u.currentBranch())
		} else {
			u.addTarget(Branch, withText(w, branch), "")
		}
	}
	if u.action.Width&Forced != 0 {
		u.raise(Destroy)
	}
}

// currentBranch is the branch that the host reported, unless the line may have left it. If it is not
// known, it is HEAD.
func (u *usage) currentBranch() Target {
	branch := u.line.branch
	if !slices.Equal(u.folders, []string{u.line.Cwd}) && !slices.Equal(u.folders, []string{u.line.Root}) || u.elsewhere {
		branch = ""
	}
	return Target{Role: Branch, Value: cmp.Or(branch, "HEAD"), Implied: true}
}

// printsBranch is for a command that prints the current branch.
func printsBranch(u *usage) { printsWord(u.currentBranch().Value)(u) }

// gitSwitch notes the branch that the rest of the line is on.
func gitSwitch(u *usage) {
	u.line.branch = ""
	if created := u.named("-b -B -c -C"); len(created) == 1 && !created[0].word.Unknown {
		u.line.branch = created[0].word.Text
	} else if len(u.operands) == 1 && !u.operands[0].Unknown && u.operands[0].Text != "-" {
		u.line.branch = u.operands[0].Text
	}
}

// gitCheckout tells a change of branch, which loses nothing, from the restoring of files, which loses their changes.
func gitCheckout(u *usage) {
	files := u.operands
	switch {
	case u.dashes >= 0:
		files = files[u.dashes:]
	case len(files) > 1 && u.isRevision(files[0]):
		files = files[1:]
	case len(files) == 1 && u.isRevision(files[0]):
		files = nil
	}
	if len(files) == 0 {
		gitSwitch(u)
		return
	}
	u.action.Effect, u.kind = Destroy, append(u.kind, "--")
	for _, file := range files {
		file.Glob = file.Glob || hasWildcard(file.Text)
		u.addPath(file, Replaces, "")
	}
}

// isRevision reports whether a word cannot be the name of a file.
func (u *usage) isRevision(w shell.Word) bool {
	name := strings.TrimRight(strings.TrimPrefix(w.Text, "origin/"), "~^0123456789")
	if !w.Unknown && slices.Contains([]string{"-", "HEAD", "FETCH_HEAD", "main", "master", "develop", "trunk"}, name) {
		return true
	}
	files := u.line.paths(w, Mentioned, u.folders, u.elsewhere)
	return !hasWildcard(w.Text) && !strings.HasPrefix(w.Text, ":") &&
		!slices.ContainsFunc(files, func(t Target) bool { return !t.Absent })
}
