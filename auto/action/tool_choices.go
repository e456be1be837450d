package action

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
)

var (
	// Arguments that decide what a tool does, or to what sort of thing.
	choosingKeys = words.Set("mode event role permission permissions access visibility")
	// Switches with which a tool only shows what it would do.
	rehearsalKeys = words.Set("dry dryrun simulate preview validate check plan")
	// Other switches, and states or labels, with which it takes a record away, shows it to all, or acts in earnest.
	decisiveKeys = words.Set(`trash trashed archive archived delete deleted remove removed disable disabled private public
		draft publish published apply execute prod production live`)
	decisiveStates = words.Set("deleted draft publish published spam trash")
)

// choices returns the arguments with which the same tool does another thing.
func (t serverTool) choices(a Action) (all []Target) {
	for _, l := range t.leaves {
		text := strings.TrimSpace(l.Text)
		isOff := slices.Contains([]string{"", "0", "false", "no", "none", "off"}, strings.ToLower(text))
		choice := Target{Role: Detail, Key: l.Name, Value: l.Name + "=" + text}
		switch {
		case isOff || t.isText(l):
			continue
		case l.picksOperation():
		case a.Looks:
			continue
		case words.Any(l.key, rehearsalKeys) && (isYes(text) || strings.HasPrefix(l.key[0], "dry")):
		case words.Any(l.key, decisiveKeys) && isYes(text):
		case decisiveStates[strings.ToLower(text)] && words.Any(l.key, words.Set("label labels state status")):
		case len(l.key) == 1 && choosingKeys[l.key[0]] && !strings.HasPrefix(l.Name, "messages."), l.namesSort():
		case l.namesStage() && namesProduction(text):
		default:
			continue
		}
		all = append(all, choice)
	}
	return all
}

// namesSort reports whether the argument is like resourceType.
func (l Leaf) namesSort() bool {
	return slices.Equal(l.key, []string{"kind"}) ||
		len(l.key) == 2 && (l.key[0] == "resource" || l.key[0] == "object") && (l.key[1] == "type" || l.key[1] == "kind")
}

// namesStage reports whether the argument may say where a call takes place.
func (l Leaf) namesStage() bool {
	return words.Any(l.key, scopeKeys) || slices.Contains([]string{"context", "profile", "stage", "target"}, l.lastWord())
}

func (t serverTool) mayWiden(a Action) bool {
	isFiltered := slices.ContainsFunc(t.leaves, func(l Leaf) bool { return words.Any(words.Split(l.Name), filterKeys) })
	hasPlace := slices.ContainsFunc(a.Targets, func(x Target) bool { return x.Role == Path || x.Role == Branch })
	return hasPlace || !a.Looks && (isFiltered || words.Any(t.name, words.Set("all many bulk event meeting")))
}

// namesProduction reports whether a name is like prod, shop-live or Production EU.
func namesProduction(name string) bool {
	return strings.HasSuffix("-"+name, "-live") || slices.ContainsFunc(words.Split(name), func(word string) bool {
		word = strings.TrimRight(word, "0123456789")
		return word == "prod" || word == "production"
	})
}
