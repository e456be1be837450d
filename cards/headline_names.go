package cards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nod/auto/action"
)

// sayList adds as many names as a notification has room for, and counts the rest.
func (w *headlineWriter) sayList(lead string, names []string) {
	w.say(lead)
	left, named := maxTargetsUnits, 0
	for _, name := range names {
		if name == "" {
			continue
		}
		name = shorten(name, maxTargetsUnits)
		if left -= size(Line{{Text: name}}); named == maxTargetsNamed || named > 0 && left < 0 {
			break
		}
		if named++; named > 1 {
			w.say(", ")
		}
		w.say("%s", name)
	}
	if named == 0 {
		w.say("something")
	} else if named < len(names) {
		w.say(fmt.Sprintf(" and %d more", len(names)-named))
	}
}

// The roles that a headline names, first things first.
var namedRoles = []action.Role{
	action.Address, action.URL, action.Host, action.Remote, action.Branch, action.Path, action.Name, action.Record,
}

func (w *headlineWriter) targets(a action.Action) (names []string) {
	if a.Effect == action.Pay {
		names = w.names(a.Targets, isSum)
	}
	for _, role := range namedRoles {
		names = append(names, w.names(a.Targets, func(t action.Target) bool { return t.Role == role })...)
	}
	return names
}

// isSum reports whether a target is a number that may be money.
func isSum(t action.Target) bool {
	named := func(word string) bool { return strings.Contains(strings.ToLower(t.Key), word) }
	return t.Role == action.Amount && slices.ContainsFunc([]string{"amount", "price", "total", "cost"}, named)
}

// names returns the chosen targets, masked, each once. One that cannot be shown is "".
func (w *headlineWriter) names(targets []action.Target, chosen func(action.Target) bool) (names []string) {
	seen := map[string]bool{}
	for _, t := range targets {
		if !chosen(t) {
			continue
		}
		name := w.spell(t)
		if seen[name] || name == "" {
			continue
		}
		seen[name] = true
		if len(names) < 2*maxTargetsNamed { // Masking takes time, and the others are only counted.
			names = append(names, w.show(name, t))
		} else {
			names = append(names, "")
		}
	}
	return names
}

func (w *headlineWriter) show(name string, t action.Target) string {
	if t.Role == action.Address {
		return w.Show(w.wholeAddress(t))
	}
	// A masked call shows a path only as it is written there.
	return cmp.Or(w.Show(name), w.Show(t.Value))
}

// wholeAddress is the word of the arguments in which an address stands, so that none passes for its own end.
func (w *headlineWriter) wholeAddress(t action.Target) string {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n,;<>", r) }
	var words []string
	for _, leaf := range action.Leaves(w.reading.Args) {
		if leaf.Name == t.Key {
			words = append(words, strings.FieldsFunc(leaf.Text, separates)...)
		}
	}
	i := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, t.Value) })
	if i < 0 || slices.Contains(words, t.Value) {
		return t.Value
	}
	return words[i]
}

// spell names a path from the workspace, wherever the command runs.
func (w *headlineWriter) spell(t action.Target) string {
	onDisk := action.ArgumentsOf(w.reading.Call.Tool) != nil
	if t.Role == action.Amount && t.Key != "" {
		return t.Key + " " + t.Value
	}
	if t.Role != action.Path || t.Path == "" || t.Unresolved || !onDisk {
		return t.Value
	}
	name := t.Path
	if len(t.Real) == 1 && t.Place == action.Outside && t.Use != action.Removes && !t.Pattern {
		name = t.Real[0]
	}
	if name == w.reading.Root {
		return "."
	}
	if below, atHome := strings.CutPrefix(name, "/home/~"); atHome && !strings.HasPrefix(name, w.reading.Root+"/") {
		return "~" + below
	}
	return strings.TrimPrefix(name, w.reading.Root+"/")
}

func overwritten(t action.Target) bool {
	return t.Role == action.Path && t.Use == action.Replaces && !t.Absent
}

// unnamedOverwrites says which files the call writes anew, unless the headline has named them all.
func (w *headlineWriter) unnamedOverwrites() Headline {
	var targets []action.Target
	for _, a := range w.reading.Actions {
		targets = append(targets, a.Targets...)
	}
	names := w.names(targets, overwritten)
	unnamed := func(name string) bool { return !slices.Contains(w.Names, shorten(name, maxTargetsUnits)) }
	if !slices.ContainsFunc(names, unnamed) && (len(names) == 0 || strings.HasPrefix(w.Words, w.overwrite())) {
		return Headline{}
	}
	lead := "It overwrites "
	if !w.SawDisk {
		lead = "It creates or overwrites "
	}
	list := &headlineWriter{}
	list.sayList(lead, names)
	list.say(".")
	return list.Headline
}

// shorten keeps both ends of a name, since either may be what matters.
func shorten(name string, maxUnits int) string {
	ends := Clip(strings.Join(strings.Fields(name), " "), maxUnits)
	if ends.Omitted == 0 {
		return ends.Head
	}
	return prefix(ends.Head, maxUnits-maxUnits/3-1) + "…" + ends.Tail
}
