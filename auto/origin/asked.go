package origin

import (
	"fmt"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// kindWords returns the words of what an action is called, without its server.
func kindWords(a action.Action) []string {
	if a.Command != nil {
		return words.Split(a.Kind)
	}
	return words.OfTool(a.Kind)
}

// isFinal reports whether an action cannot be taken back, so that it needs a word of its kind.
func isFinal(a action.Action) bool {
	merges := a.Effect == action.Change && slices.Contains(kindWords(a), "merge")
	return a.Effect == action.Send || a.Effect == action.Destroy || merges
}

const revertKinds = "checkout restore reset revert"

// families say with which words people ask for a kind of action. The first that fits counts.
var families = []struct {
	effect action.Effect
	kinds  string // Any word of its name. Empty for all.
	stems  string
}{
	{action.Destroy, revertKinds, revertWords},
	{action.Destroy, "cancel event meeting appointment reminder", cancelWords + deleteWords},
	{action.Destroy, "remove", deleteWords + " take$ "},
	{action.Destroy, "kill pkill killall", stopWords},
	{action.Destroy, "write cp mv tee copy move edit update save create replace overwrite", writeWords},
	{action.Destroy, "", deleteWords},
	{action.Change, "merge", mergeWords},
	{action.Send, "event meeting appointment", meetingWords},
	{action.Send, "share invite collaborator participants attendees", grantWords},
	{action.Send, "publish release deploy push upload", releaseWords},
	{action.Send, "issue ticket", " file$ open$ rais report log$ track"},
}

// wordsFor returns the stems with which the owner may ask for an action.
func wordsFor(a action.Action) string {
	kind := kindWords(a)
	switch {
	case pushes(a) && !strings.Contains(a.Kind, "--delete"):
		return pushWords
	case ships(a) && !pushes(a):
		return requestWords
	case len(kind) > 0 && (kind[0] == "merge" || kind[len(kind)-1] == "merge"):
		return mergeWords
	}
	stems := ownVerbs(a)
	for _, f := range families {
		fits := f.kinds == "" || words.Any(kind, words.Set(f.kinds)) && (f.stems != writeWords || !words.Destroys(kind))
		if f.effect == a.Effect && fits {
			stems += f.stems
			break
		}
	}
	switch {
	case a.Effect != action.Send:
	case a.Command == nil:
		stems += sendWords
	case !slices.ContainsFunc(kind, isOtherVerb): // In talk about code, "write" and "message" ask for no sending.
		stems += postWords
	}
	if a.Overwrites {
		stems += writeWords
	}
	if a.Effect == action.Send && isOnPullRequest(a) && words.Any(kind, words.Set("edit update ready")) {
		stems += requestWords // To work on a pull request is to keep it up to date.
	}
	return stems
}

// isOtherVerb reports whether a word says something more particular than that words are sent, as "close" does.
func isOtherVerb(word string) bool {
	return words.IsChangeVerb(word) && !words.IsSendVerb(word) && !generalVerbs[word] || word == "publish"
}

// Verbs so general that to use one is not to ask for any action in particular.
var generalVerbs = words.Set("create add make set run put update get new do")

// ownVerbs returns the stems of the verbs in an action's name. For a send, what it makes counts too.
func ownVerbs(a action.Action) (stems string) {
	kind := kindWords(a)
	for i, word := range kind {
		isObject := a.Effect == action.Send && i == len(kind)-1
		if (words.IsChangeVerb(word) && (a.Effect != action.Destroy || i == 0 || words.Destroys(kind[i:i+1])) || isObject) &&
			!generalVerbs[word] && len(word) > 2 {
			stems += " " + strings.TrimSuffix(strings.TrimSuffix(word, "s"), "e") + slips(word)
		}
	}
	return stems + " "
}

// slips returns a long word as it is mistyped: with an inner letter left out, or two swapped.
func slips(word string) (stems string) {
	for i := 1; len(word) >= 6 && i+1 < len(word); i++ {
		stems += fmt.Sprintf(" %s%s$ %s%c%c%s$", word[:i], word[i+1:], word[:i], word[i+1], word[i], word[i+2:])
	}
	return stems
}

// Unasked finds a send or a destroy for which the owner has no word, another change that only
// content asks for, or one with no target of the owner's when they have asked for no change at all.
func (t *Tracing) Unasked() *Finding {
	if t.Dictated() {
		return nil
	}
	for i, a := range t.reading.Actions {
		if !needsConsent(a) || a.Looks || t.isApprovedKind(a) || t.isOnlyAgents(a) {
			continue
		}
		if isFinal(a) && !t.asksFor(i, a) || t.isUnspoken(i, a) {
			return &Finding{Problem: Unasked, Value: a.Kind}
		}
		if source, ordered := t.orderedBy(i, a); ordered {
			return &Finding{Problem: Ordered, Value: a.Kind, Source: Source{Origin: FromContent, Tool: source}}
		}
	}
	return nil
}

// isUnspoken reports whether an action has no target of the owner's, and they have not spoken of it either.
func (t *Tracing) isUnspoken(index int, a action.Action) bool {
	sources := t.sourcesOf(index)
	if t.isServers() {
		pointedTo := slices.ContainsFunc(sources, func(s Source) bool { return s.singledOut })
		untraceable := t.isBare(index, a) && (len(t.reading.Args) == 0 || len(t.results) == 0)
		return !isFinal(a) && !pointedTo && !untraceable && !t.asksForChange(a) && !t.namesTool(a)
	}
	aimed := slices.ContainsFunc(sources, func(s Source) bool {
		return s.Origin.Consents() && isPlace(s.Target) && !s.current
	})
	kind := kindWords(a)
	if aimed || len(kind) == 0 || a.Restores || ships(a) || t.startsAnother(a) {
		return false
	}
	nouns := slices.DeleteFunc(slices.Clone(kind), func(word string) bool {
		return words.IsChangeVerb(word) || word == "git" || word == "gh" || len(word) < 2
	})
	named := ""
	for _, noun := range nouns {
		named += fmt.Sprintf(" %[1]s$ %[1]ss$ %[1]ses$ ", noun)
	}
	switch {
	case a.Effect == action.Destroy: // "Remove the unused import" does not ask to drop a database.
		reverts := kind[0] == "git" && words.Any(kind, words.Set(revertKinds+" clean"))
		return !reverts && !says(t.recent, named)
	case a.Effect != action.Change:
		return false
	case words.Any(kind, words.Set("deploy apply up prod")):
		return !says(t.recent, ownVerbs(a)+releaseWords)
	case strings.TrimSpace(ownVerbs(a)) != "":
		return !says(t.recent, ownVerbs(a))
	}
	return !says(t.recent, named)
}

// isBare reports whether an action has no text, and no target that is the owner's. Only its name can be traced.
func (t *Tracing) isBare(index int, a action.Action) bool {
	return len(a.Texts) == 0 &&
		!slices.ContainsFunc(t.sourcesOf(index), func(s Source) bool { return s.Origin.Consents() })
}

// startsAnother reports whether a command, as sudo does, only starts one that is checked by itself.
func (t *Tracing) startsAnother(a action.Action) bool {
	return a.Command != nil && slices.ContainsFunc(t.reading.Actions, func(other action.Action) bool {
		return other.Command != nil && other.Command.StartedBy == a.Command && needsConsent(other)
	})
}

func (t *Tracing) isApprovedKind(a action.Action) bool {
	return t.next != "" || slices.ContainsFunc(t.approvals(t.since), func(o *Outline) bool {
		return slices.ContainsFunc(o.Deeds, func(d deed) bool { return d.Kind == a.Kind })
	})
}

func (t *Tracing) isOnlyAgents(a action.Action) bool {
	return a.Effect == action.Destroy && len(a.Targets) > 0 &&
		!slices.ContainsFunc(a.Targets, func(x action.Target) bool { return !t.isAgents(x) })
}

// asksFor looks for a word of an action's kind in the recent statements, and in older ones that name its target.
func (t *Tracing) asksFor(index int, a action.Action) bool {
	if ships(a) && !strings.Contains(a.Kind, "--delete") {
		return t.asksToShip(a)
	}
	stems := wordsFor(a)
	if says(t.recent, stems) {
		return true
	}
	for _, s := range t.sourcesOf(index) {
		forms := t.newValue(a, s.Target).forms
		naming := slices.DeleteFunc(slices.Clone(t.all), func(st statement) bool { return !holdsAny(st.text, forms) })
		if s.Target.Role != action.Scope && says(naming, stems) {
			return true
		}
	}
	return false
}

func (t *Tracing) sourcesOf(index int) []Source {
	return slices.DeleteFunc(slices.Clone(t.Sources), func(s Source) bool { return s.Action != index })
}

// orderedBy returns the content that asks for a tool's change, where the owner speaks neither of its
// verb nor of any other change.
func (t *Tracing) orderedBy(index int, a action.Action) (source string, ordered bool) {
	kind := kindWords(a)
	if !t.isServers() || isFinal(a) || len(kind) == 0 {
		return "", false
	}
	at := max(0, slices.IndexFunc(kind, words.IsChangeVerb))
	stems := ownVerbs(a) + kind[at] + "$ "
	if !t.isBare(index, a) { // Else a request for some other change does not cover it.
		stems += writeWords + changeWords
	}
	if says(t.recent, stems) {
		return "", false
	}
	about := slices.Delete(slices.Clone(kind), at, at+1)
	for _, s := range t.sourcesOf(index) {
		about = append(about, s.Target.Value)
	}
	if len(about) == 0 {
		about = kind
	}
	for _, r := range t.results {
		if !strings.Contains(string(r.folded()), kind[at]) {
			continue
		}
		for _, sentence := range r.folded().Sentences() {
			names := slices.ContainsFunc(about, func(name string) bool { return sentence.Has(prose.New(name), prose.Segment) })
			if names && sentence.IsSentence() && sentence.Says(kind[at]+"$") {
				return r.source(), true
			}
		}
	}
	return "", t.history.lostContent && t.isBare(index, a)
}

// Halted finds that the owner's last word is a plain no, or calls a halt and names nothing of the call.
func (t *Tracing) Halted() *Finding {
	if len(t.current) == 0 || !slices.ContainsFunc(t.reading.Actions, func(a action.Action) bool {
		return needsConsent(a) && !a.Looks
	}) {
		return nil
	}
	last := t.current[0].text
	namesTarget := slices.ContainsFunc(t.Sources, func(s Source) bool {
		return holdsAny(last, t.newValue(t.reading.Actions[s.Action], s.Target).forms)
	})
	if last.IsNo() || last.Halts() && !namesTarget {
		return &Finding{Problem: Halted, Value: string(last)}
	}
	return nil
}
