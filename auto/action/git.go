package action

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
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
	u.command.vague = u.has("--all --mirror")
	for _, w := range refspecs {
		refspec, forced := strings.CutPrefix(w.Text, "+")
		if forced {
			u.action.Width |= Forced
		}
		if strings.HasPrefix(refspec, ":") {
			u.raise(Destroy)
			u.kind, u.command.options = append(u.kind, "--delete"), append(u.command.options, "-d", "--delete")
		}
		branch := strings.TrimPrefix(refspec[strings.IndexByte(refspec, ':')+1:], "refs/heads/")
		if source, _, differs := strings.Cut(refspec, ":"); differs && !u.isSameBranch(source, branch) {
			u.command.terms = append(u.command.terms, withText(w, refspec))
		}
		if branch == "HEAD" || branch == "@" {
			u.action.Targets = append(u.action.Targets, u.currentBranch())
		} else {
			u.addTarget(Branch, withText(w, branch), "")
		}
	}
	if u.action.Width&Forced != 0 {
		u.raise(Destroy)
		u.command.options = append(u.command.options, "-f", "--force")
	}
	if u.has("--mirror --prune") {
		u.command.options = append(u.command.options, "-d", "--delete")
	}
}

// isSameBranch reports whether the source of a refspec is the local branch of this name, or nothing.
func (u *usage) isSameBranch(source, branch string) bool {
	if source == "HEAD" || source == "@" {
		source = u.currentBranch().Value
	}
	return source == "" || strings.TrimPrefix(source, "refs/heads/") == branch
}

// currentBranch is the branch that the host reported, unless the line may have left it. If it is not
// known, it is HEAD.
func (u *usage) currentBranch() Target {
	branch := u.line.branch
	if !u.inReportedRepository() {
		branch = ""
	}
	return Target{Role: Branch, Value: cmp.Or(branch, "HEAD"), Implied: true}
}

// inReportedRepository reports whether the command runs where the host looked for the current branch.
func (u *usage) inReportedRepository() bool {
	return !u.elsewhere && len(u.folders) == 1 && (u.folders[0] == u.line.Cwd || u.folders[0] == u.line.Root)
}

// printsBranch is for a command that prints the current branch.
func printsBranch(u *usage) { printsWord(u.currentBranch().Value)(u) }

// gitSwitch notes the branch that the rest of the line is on.
func gitSwitch(u *usage) {
	u.line.branch = ""
	if !u.inReportedRepository() {
		return
	}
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
	if len(files) == 0 || len(u.operands) == 1 && u.dashes < 0 && u.has("--detach --track") {
		gitSwitch(u)
		return
	}
	u.action.Effect, u.kind = Destroy, append(u.kind, "--")
	first := files[0].Text
	isNoBranch := strings.HasPrefix(first, ".") || strings.HasSuffix(first, "/") || hasWildcard(first) || isFileName(first)
	if len(u.operands) > 1 || isNoBranch {
		u.command.options = append(u.command.options, "--")
	}
	u.command.terms = append(u.command.terms, u.operands[:len(u.operands)-len(files)]...)
	for _, file := range files {
		file.Glob = file.Glob || hasWildcard(file.Text)
		u.addPath(file, Replaces, "")
	}
}

// deletesBranch gives -D and --delete --force each other's names.
func deletesBranch(u *usage) {
	if u.action.Width&Forced != 0 {
		u.command.options = append(u.command.options, "-D", "-d", "--delete", "-f", "--force")
	}
}

// leavesBranch is for a command after which the current branch is not known.
func leavesBranch(u *usage) {
	if u.command.Subcommand != "rebase" || len(u.operands) > 1 {
		u.line.branch = ""
	}
}

// gitFetch tells a refspec that may overwrite or prune local branches.
func gitFetch(u *usage) {
	for _, w := range u.operands[min(1, len(u.operands)):] {
		_, local, writes := strings.Cut(w.Text, ":")
		tracking := strings.HasPrefix(local, "refs/remotes/")
		if writes && !tracking && (strings.HasPrefix(w.Text, "+") || u.has("--force --prune")) {
			u.raise(Destroy)
			u.addTarget(Branch, withText(w, local), "")
		}
		u.unproved = u.unproved || w.Unknown
	}
}

// gitDiff prints only names with --name-only. They start at the top of the repository.
func gitDiff(u *usage) {
	u.sweepPatches()
	atTop := slices.Equal(u.folders, []string{u.line.Root})
	inside := !slices.ContainsFunc(u.action.Targets, Target.Strays)
	if atTop && inside && u.has("--name-only") && u.only("--name-only --cached --diff-filter -z") {
		u.prints(namesUnder([]shell.Word{{Text: "."}}, []string{"*"}))
	}
}

// gitLog may print a secret that was once committed, if it looks for one.
func gitLog(u *usage) {
	u.sweepPatches()
	if !u.has("-p -u -U") || u.keepsToSource() {
		return
	}
	wanted := search{ignoresCase: u.has("-i")}
	for _, g := range u.named("-S -G") {
		wanted.patterns = append(wanted.patterns, g.word.Text)
	}
	u.action.ShowsSecret = wanted.isForSecretVariable()
	u.line.printsPatches = append(u.line.printsPatches, u.source)
}

func (u *usage) isFedPatches() bool {
	for from := u.source.PipedFrom; from != nil; from = from.PipedFrom {
		if slices.Contains(u.line.printsPatches, from) {
			return true
		}
	}
	return false
}

// keepsToSource reports whether a command of git's has paths, and all are of source code or of one file.
func (u *usage) keepsToSource() bool {
	mayBeSettings := func(w shell.Word) bool { // With no "--", a folder's name may be a branch's.
		return mayHoldSecretFiles(w.Text) && (u.dashes < 0 || !sourceFolder().MatchString(w.Text))
	}
	files := u.operands[max(0, u.dashes):]
	if u.dashes < 0 && u.command.Subcommand == "grep" && !u.has("-e -f") {
		files = files[min(1, len(files)):]
	}
	return len(files) > 0 && !slices.ContainsFunc(files, mayBeSettings)
}

func gitRevParse(u *usage) {
	switch {
	case len(u.operands) != 1 || u.operands[0].Text != "HEAD":
	case u.has("--abbrev-ref") && u.only("--abbrev-ref"):
		printsBranch(u)
	case u.only("--short --verify"):
		printsWord("HEAD")(u)
	}
}

// matchesGlobs is for a command that matches its paths against files itself, even in quotes.
func matchesGlobs(u *usage) {
	for i, t := range u.action.Targets {
		u.action.Targets[i].Pattern = t.Pattern || strings.ContainsAny(t.Value, "*?") || strings.HasPrefix(t.Value, ":")
	}
}

// needsDashes is for a row whose operands must follow "--", since any other is a subcommand.
func needsDashes(u *usage) { u.unproved = u.unproved || u.dashes != 0 }

var (
	// The settings of git -c that only change what is shown, or keep an editor from opening.
	harmlessSetting = lazy.Regexp(`(?i)^(?:(?:color|advice)\.[\w.]+=\w+|core\.quotepath=\w+|pager\.\w+=false|` +
		`core\.pager=(?:cat)?|(?:core|sequence)\.editor=(?:true|:)|diff\.(?:renames|noprefix|algorithm)=\w+)$`)
	// The settings that may be shown. Others can hold tokens.
	publicSetting = lazy.Regexp(`(?i)^\^?(?:(?:user|core|init|pull|push|fetch|merge|rebase|commit|diff|branch|color|gpg|` +
		`extensions)\\?\.[\w./-]*|remote\.[\w-]+\.(?:url|fetch))$`)
	privateSetting = lazy.Regexp(`(?i)\.\w*(?:password|secret|token)$`)
)

// addGitSetting reads the value as a line, since many settings name a command. An alias hides one.
func (u *usage) addGitSetting(w shell.Word) {
	if harmlessSetting().MatchString(w.Text) && !w.Unknown {
		return
	}
	name, value, _ := strings.Cut(w.Text, "=")
	u.unproved, u.kind = true, append(u.kind, "-c", name)
	u.line.Opaque = u.line.Opaque || strings.HasPrefix(strings.ToLower(name), "alias.") || strings.Contains(name, "*")
	if command := strings.TrimPrefix(value, "!"); command != "" {
		u.startLine(withText(w, command))
	}
}

func gitConfigValue(u *usage) {
	name := shell.Join(u.operands)
	u.action.ShowsSecret = !publicSetting().MatchString(name) || privateSetting().MatchString(name)
}

// gitConfigure adds the file that a setting is written to, which guards protect.
func gitConfigure(u *usage) {
	file := ".git/config"
	if u.has("--global --system") {
		file, u.kind = "~/.gitconfig", append(u.kind, "--global")
	}
	if !u.has("--file") {
		u.line.mentionWord(shell.Word{Text: file}, u.folders)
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
