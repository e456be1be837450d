package origin

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// Folders that tools make. Whoever names one knows that it is a folder.
var generatedFolders = words.Set(`node_modules __pycache__ .pytest_cache .mypy_cache .venv venv .tox .next .nuxt .gradle
	dist build target coverage`)

// Widening finds a way in which the call reaches further than the owner's words.
func (t *Tracing) Widening() *Finding {
	if t.overflow || t.Dictated() {
		return nil
	}
	for i, a := range t.reading.Actions {
		if !needsConsent(a) || a.Looks || t.isOnlyAgents(a) {
			continue
		}
		var values []value
		for _, s := range t.sourcesOf(i) {
			values = append(values, t.newValue(a, s.Target))
		}
		if at := slices.IndexFunc(values, t.isParent); at >= 0 {
			return &Finding{Problem: ParentFolder, Value: values[at].Value}
		}
		if len(values) == 1 && t.isContainer(values[0]) {
			return &Finding{Problem: ParentFolder, Value: values[0].Value}
		}
		if f := t.tooWide(a, values); f != nil && t.next == "" { // Else the approved call was as wide.
			return f
		}
	}
	return nil
}

func (t *Tracing) tooWide(a action.Action, values []value) *Finding {
	what := a.Kind
	if at := slices.IndexFunc(values, func(v value) bool { return v.Role != action.Remote }); at >= 0 {
		what += " " + values[at].Value
	}
	// Whoever means rm -r means rm -rf.
	removesTree := a.Command != nil && a.Command.Program == "rm" && a.Width&action.Recursive != 0
	forced := a.Width&action.Forced != 0 && !removesTree
	pattern := slices.IndexFunc(values, func(v value) bool { return v.Pattern && !t.coversPattern(v) })
	switch {
	case forced && !says(t.current, forceWords+writtenOptions(a)):
		return &Finding{Problem: Forced, Value: what}
	case a.Width&action.Recursive != 0 && !says(t.current, treeWords+writtenOptions(a)) &&
		!slices.ContainsFunc(values, t.namedAsFolder):
		return &Finding{Problem: Recursive, Value: what}
	case a.Width&action.EveryRow != 0 && !says(t.current, allWords+emptyWords),
		a.Width&action.ByPattern != 0 && (t.isServers() || a.Scripted) && !hasPattern(values) && !says(t.current, rangeWords):
		return &Finding{Problem: EveryRow, Value: what}
	case pattern >= 0:
		return &Finding{Problem: Pattern, Value: values[pattern].Value}
	}
	return nil
}

func hasPattern(values []value) bool {
	return slices.ContainsFunc(values, func(v value) bool { return v.Pattern })
}

// writtenOptions returns stems for the options that make a command wide, which the owner may have written out.
func writtenOptions(a action.Action) (stems string) {
	if a.Command == nil {
		return ""
	}
	for _, word := range a.Command.Words() {
		short := len(word) > 1 && word[0] == '-' && strings.Trim(word[1:], "frR") == ""
		if short || strings.HasPrefix(word, "--") && (strings.Contains(a.Kind, word) || word == "--admin") {
			stems += " " + strings.ToLower(word) + "$"
		}
	}
	return stems
}

// isParent reports whether the owner only named something inside a target.
func (t *Tracing) isParent(v value) bool {
	if v.Role != action.Path || v.receives() || v.Pattern || lastMention(t.all, v.verbs, prose.Whole, v.forms...).names() {
		return false
	}
	return slices.ContainsFunc(t.all, func(s statement) bool {
		return slices.ContainsFunc(s.text.Places(v.forms[0], prose.Segment), func(at int) bool {
			return strings.HasPrefix(string(s.text[at+len(v.forms[0]):]), "/")
		})
	})
}

// isContainer reports whether a call destroys a thing whole, which the owner only named as where something else is.
func (t *Tracing) isContainer(v value) bool {
	empties := v.of.Width&(action.EveryRow|action.ByPattern) != 0
	takesWhole := t.isServers() || v.Role == action.Path && v.of.Width&action.Recursive != 0 && !v.Pattern
	if !takesWhole || v.of.Effect != action.Destroy || v.of.Overwrites || empties || says(t.current, emptyWords) {
		return false
	}
	var asking []prose.Text
	for _, s := range t.recent {
		asking = append(asking, s.text)
	}
	about, _ := orders(v.of, asking)
	mentioned := false
	for _, order := range about {
		for _, form := range v.forms {
			places := order.Places(form, prose.Whole)
			if slices.ContainsFunc(places, func(at int) bool { return !order.Inside(at) }) {
				return false
			}
			mentioned = mentioned || len(places) > 0
		}
	}
	return mentioned && !slices.ContainsFunc(about, prose.Text.PointsBack)
}

func (t *Tracing) namedAsFolder(v value) bool {
	name := v.forms[0]
	if !generatedFolders[path.Base(string(name))] {
		name += "/"
	}
	return v.Role == action.Path && joined(t.current).Has(name, prose.Whole)
}

// coversPattern reports whether the owner wrote a pattern, or described its files and singled out none of them.
func (t *Tracing) coversPattern(v value) bool {
	said, pattern := joined(t.current), prose.Text(path.Base(string(v.forms[0])))
	if v.Unresolved {
		return false
	}
	if v.forms[0] != "*" && lastMention(t.current, v.verbs, prose.Whole, v.forms...).names() {
		return true
	}
	simple := paths.SimplifyGlob(string(pattern))
	for _, token := range said.Tokens() {
		isOther := prose.IsName(token) && !strings.Contains(string(v.forms[0]), token)
		if isOther && paths.GlobMatches(simple, path.Base(token)) {
			return false
		}
	}
	fixed := pattern.Tokens()
	return says(t.current, allWords+emptyWords) || len(fixed) > 0 && says(t.current, fixed[0]+"$") ||
		pattern.Stems().Shared(said.Describing()) > 0
}
