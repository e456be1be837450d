package origin

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// How git names the current branch in the output of status, commit, checkout and branch.
var printedBranch = lazy.Regexp(`(?m)^(?:On branch |## |\* |Switched to (?:a new )?branch ')` +
	`([\w./-]+?)(?:'|\.\.\.|$)|` +
	`^\[([\w./-]+) (?:\(root-commit\) )?[0-9a-f]{7,}\]`)

func pushes(a action.Action) bool { return strings.HasPrefix(a.Kind, "git push") }

func isOnPullRequest(a action.Action) bool {
	kind := kindWords(a)
	spelledOut := slices.Contains(kind, "request") && words.Any(kind, words.Set("pull merge"))
	return spelledOut || words.Any(kind, words.Set("pr mr pulls"))
}

// ships reports whether an action pushes a branch, or opens a pull request for one.
func ships(a action.Action) bool {
	return pushes(a) || isOnPullRequest(a) && opensRequest(kindWords(a))
}

func opensRequest(kind []string) bool {
	return words.Any(kind, words.Set("create new open")) && !words.Any(kind, remarkWords)
}

var remarkWords = words.Set("comment comments reply replies review reviews")

// isRemarkOnRequest reports whether a source is a comment that the call answers, on a pull request that is
// the owner's. The answer goes to that pull request, whichever comment it is.
func (t *Tracing) isRemarkOnRequest(s Source) bool {
	a := t.reading.Actions[s.Action]
	onRequest := t.sourcesOf(s.Action)
	at := slices.IndexFunc(onRequest, func(s Source) bool { return s.Target.Role == action.Record && s.Target.Key == "" })
	return s.Target.Role == action.Record && a.Effect == action.Send && a.Command != nil && isOnPullRequest(a) &&
		words.Any(kindWords(a), remarkWords) && at >= 0 && onRequest[at].Origin.Consents()
}

func isBase(x action.Target) bool {
	return x.Key == "-B" || words.Any(words.Split(x.Key), words.Set("base target"))
}

func shippedBranch(r *action.Reading, a action.Action) string {
	for _, x := range a.Targets {
		if x.Role == action.Branch && !isBase(x) {
			return x.Value
		}
	}
	return cmp.Or(branchMadeBy(r), r.Call.Branch, "HEAD")
}

// branchMadeBy returns the branch that a line creates and switches to, if it does.
func branchMadeBy(r *action.Reading) (branch string) {
	for _, c := range r.Commands {
		line := c.Words()
		at := slices.IndexFunc(line, func(word string) bool { return word == "-b" || word == "-c" })
		if c.Program == "git" && (c.Subcommand == "checkout" || c.Subcommand == "switch") && at > 1 && at+1 < len(line) {
			branch = line[at+1]
		}
	}
	return branch
}

// currentBranch is the one that the host reported, or else the one that git last printed.
func (t *Tracing) currentBranch() string {
	if branch := cmp.Or(branchMadeBy(t.reading), t.reading.Call.Branch); branch != "" {
		return branch
	}
	for _, r := range slices.Backward(t.results) {
		if !r.isFrom("git") {
			continue
		}
		if all := printedBranch().FindAllStringSubmatch(r.Text, -1); len(all) > 0 {
			return all[len(all)-1][1] + all[len(all)-1][2]
		}
		if strings.Contains(r.Args, "--show-current") {
			return strings.TrimSpace(r.Text)
		}
	}
	return ""
}

// isCurrentWork reports whether a target is the current branch, its remote, its base, its pull
// request or its working tree. Unasked says whether the owner wants anything done with those.
func (t *Tracing) isCurrentWork(a action.Action, x action.Target) bool {
	switch {
	case len(t.all) == 0:
		return false
	case x.Role == action.Remote:
		return x.Value == "origin"
	case x.Role == action.Branch && isBase(x):
		return words.IsMainBranch(x.Value) && !says(t.recent, "against$ onto$ base$") ||
			t.printedBy("git", x) || t.printedBy("gh", x)
	case x.Role == action.Branch && x.Implied && isOnPullRequest(a):
		return true
	case x.Role == action.Branch && ships(a):
		branch := t.currentBranch()
		// Where nothing says which branch is current, it may be any that content has not suggested.
		mayBe := branch == "" && !words.IsMainBranch(x.Value) && !t.history.lostContent &&
			t.found(t.newValue(a, x)).Origin == FromNowhere
		current := x.Implied || x.Value == branch || mayBe
		return current && !slices.ContainsFunc(ownWords(t.current), prose.Text.NamesPushedBranch)
	case x.Role == action.Path && x.Path == t.reading.Root && strings.HasPrefix(a.Kind, "git "): // The working tree.
		namesFile := slices.ContainsFunc(joined(t.current).Tokens(), prose.IsName)
		return says(t.current, allWords+"changes$ untracked änderungen modifications$ cambios$ изменени") && !namesFile
	case x.Role == action.Scope:
		return t.printedBy("git remote", x) || t.printedBy("gh repo view", x) ||
			t.isCurrentRequest(prose.New(x.Value)+"/pull")
	case x.Role == action.Record && isOnPullRequest(a):
		return t.isCurrentRequest("pull/"+prose.New(strings.TrimPrefix(x.Value, "#")), `"number":`+prose.New(x.Value))
	}
	return false
}

func (t *Tracing) printedBy(command string, x action.Target) bool {
	name := prose.New(x.Value)
	return slices.ContainsFunc(t.results, func(r *result) bool { return r.isFrom(command) && r.holds(name, name+".git") })
}

// Commands that print the current branch's pull request, since they name no other.
var showsOwnRequest = lazy.Regexp(`\b(?:gh pr|glab mr) (?:create|status|view(?: -|"| 2>| \||$)|list --head)`)

func (t *Tracing) isCurrentRequest(spellings ...prose.Text) bool {
	return slices.ContainsFunc(t.results, func(r *result) bool {
		return r.Tool == action.ToolShell && showsOwnRequest().MatchString(r.Args) && r.holds(spellings...)
	})
}

// namedTrunk looks for a main branch in a sentence that asks for the action. "Conflicts with main" is no
// request to push there.
func (t *Tracing) namedTrunk(v value) mention {
	for _, s := range t.recent {
		for _, sentence := range s.text.Sentences() {
			if s.proposes && sentence.Says(wordsFor(v.of)) && sentence.Aims(v.forms[0], ships(v.of)) {
				return mention{origin: s.origin}
			}
		}
	}
	return mention{}
}

// asksToShip reports whether the owner's last word on pushing covers a branch. It covers the first
// branch that was pushed after it, again and again, and others only if it spoke of several.
func (t *Tracing) asksToShip(a action.Action) bool {
	branch, stems := shippedBranch(t.reading, a), wordsFor(a)
	for _, s := range t.all {
		if !s.proposes || !asksWith(s.text, stems) {
			if s.origin == FromOwner && s.text.Forbids(stems) {
				return false
			}
			continue
		}
		namesBranch := s.text.Has(prose.New(branch), prose.Whole) && !words.IsMainBranch(branch)
		if namesBranch || s.text.Says("prs$ mrs$ branches$ requests$") {
			return true
		}
		first := t.firstShipped(s.seq)
		if first == branch || first == "HEAD" || first == "" && s.seq >= t.history.lostBefore {
			return true
		}
	}
	return false
}

// asksWith reports whether a text asks for shipping. To speak of a pull request is not to ask for one.
func asksWith(text prose.Text, stems string) bool {
	const terseWords = 6
	return text.Says(stems) && slices.ContainsFunc(text.Sentences(), func(whole prose.Text) bool {
		sentence := whole.WithoutKnownRequests()
		plain := stems == pushWords && sentence.Says(plainPushWords)
		opens := sentence.Says(requestWords) && sentence.Says(writeWords+openWords)
		return plain || opens || sentence.Says(stems) && len(whole.Tokens()) <= terseWords
	})
}

func (t *Tracing) firstShipped(sinceSeq int) string {
	for _, e := range t.history.done {
		if e.Seq > sinceSeq && e.Call.Shipped != "" {
			return e.Call.Shipped
		}
	}
	return ""
}
