package auto

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nod/auto/internal/act"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// fixedTools lists each fixed tool's arguments. All are strings, and the first is required.
// An edit may also have "paths", a list, beside its path or in its place.
var fixedTools = map[string][]string{
	toolShell: {"command"}, toolRead: {"path"}, toolSearch: {"pattern", "path"},
	toolEdit: {"path", "old", "new", "patch"}, toolWrite: {"path", "content"},
	"fetch": {"url"}, "websearch": {"query"}, "task": {"prompt"}, "skill": {"name"},
}

// fitsFixed reports whether a fixed tool's own arguments are well formed, and whether it has others.
func fitsFixed(tool string, args map[string]any) (wellFormed, extra bool) {
	names, fixed := fixedTools[tool]
	if !fixed {
		return true, false
	}
	_, wellFormed = args[names[0]]
	if list, ok := args["paths"].([]any); ok && tool == toolEdit {
		wellFormed = len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool { _, isText := item.(string); return !isText })
	}
	for name, value := range args {
		if _, isList := value.([]any); isList && tool == toolEdit && name == "paths" {
			continue
		}
		_, isText := value.(string)
		known := slices.Contains(names, name)
		wellFormed, extra = wellFormed && (isText || !known), extra || !known
	}
	return wellFormed, extra
}

// role is what an argument's name says about its value.
type role uint16

const (
	rolePath role = 1 << iota
	roleProse
	roleScript
	roleQuery
	roleURL
	roleForce
	roleRecursive
	roleAmount
	roleCurrency
)

var roleWords = func() map[string]role {
	all := map[string]role{}
	for r, list := range map[role]string{
		rolePath:      "path paths pathname file files filename filepath dir dirs directory folder folders source src destination dest dst cwd",
		roleProse:     "content contents body text message title subject description note comment prompt summary reason",
		roleScript:    "command commands cmd script code program argv",
		roleQuery:     "sql query queries statement expression",
		roleURL:       "url urls uri href endpoint",
		roleForce:     "force forced overwrite hard permanent permanently",
		roleRecursive: "recursive recursively recurse cascade all",
		roleAmount:    "amount",
		roleCurrency:  "currency price",
	} {
		for word := range words.Set(list) {
			all[word] = r
		}
	}
	return all
}()

func roleOf(name string) (r role) {
	for _, word := range words.Split(name) {
		r |= roleWords[word]
	}
	return r
}

// leaf is one scalar in the arguments, or the key of a nested object.
type leaf struct {
	text string
	role role // Of every name on the way to it.
	kind leafKind
	key  string // The nearest of those names.
}

type leafKind int

const (
	textLeaf leafKind = iota
	numberLeaf
	switchLeaf // true or false
	keyLeaf
)

// leaves appends the leaves under a value, in a fixed order.
func leaves(to []leaf, value any, r role, key string) []leaf {
	switch v := value.(type) {
	case string:
		return append(to, leaf{v, r, textLeaf, key})
	case json.Number:
		return append(to, leaf{v.String(), r, numberLeaf, key})
	case bool:
		return append(to, leaf{strconv.FormatBool(v), r, switchLeaf, key})
	case []any:
		for _, inner := range v {
			to = leaves(to, inner, r, key)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			to = leaves(append(to, leaf{name, r, keyLeaf, key}), v[name], r|roleOf(name), head(name, maxLabelBytes))
		}
	}
	return to
}

// argLeaves returns the leaves of a call's arguments, but for those that are known to be content.
func argLeaves(tool string, args map[string]any) (all []leaf) {
	local := tool == toolShell || tool == toolSearch || tool == toolEdit || tool == toolWrite
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !local || name == "path" || !slices.Contains(fixedTools[tool], name) {
			all = leaves(all, args[name], roleOf(name), head(name, maxLabelBytes))
		}
	}
	return all
}

func (l leaf) isProse() bool {
	return l.role&roleProse != 0 && l.role&(rolePath|roleScript|roleURL) == 0 && strings.ContainsAny(l.text, " \n")
}

// isTarget reports whether the leaf may name something that the call acts on.
func (l leaf) isTarget() bool {
	return l.text != "" && !l.isProse() && (l.kind == textLeaf || l.kind == numberLeaf || l.isPath())
}

func (l leaf) isPath() bool {
	return l.kind == textLeaf && l.role&rolePath != 0 || !l.isProse() && looksLikePath(l.text)
}

// name is the leaf as a lenient tool would read it for a path.
func (l leaf) name() string { return strings.TrimPrefix(strings.TrimSpace(l.text), "file://") }

func (l leaf) isSQL() bool {
	named := l.key == "sql" || l.key == "statement"
	// A search for "delete account" is no statement.
	return l.role&roleQuery != 0 && act.IsSQL(l.text) && (named || sqlGrammar().MatchString(l.text))
}

var sqlGrammar = lazy.Regexp(`(?is)\b(?:select\b.*\bfrom|delete\s+from|(?:insert|merge|replace)\s+into|update\s+\S+\s+set|truncate|(?:drop|alter|create)\s+(?:table|database|schema|index|view|user|role)|mutation\b.*\{)`)

func (l leaf) isURL() bool {
	text := strings.ToLower(strings.TrimSpace(l.text))
	return l.role&roleURL != 0 || strings.Contains(text, "://") || strings.HasPrefix(text, "www.") || strings.HasPrefix(text, "//")
}

func (l leaf) isGlob() bool {
	return l.isTarget() && (strings.Contains(l.text, "*") || l.isPath() && hasWildcard(l.text))
}

// isOn reports whether the leaf has a role and turns it on.
func (l leaf) isOn(r role) bool {
	return l.role&r != 0 && l.kind != keyLeaf && l.text != "false" && l.text != "0"
}
