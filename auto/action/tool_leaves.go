package action

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

const maxLeafNameBytes = 256 // Deeper leaves share a name, so that nesting costs no more than its length.

// Leaf is one scalar in a call's arguments.
type Leaf struct {
	Name string // The names on the way to it, joined by dots. The items of a list share its name.
	Text string

	Path   bool // It may be a path.
	Prose  bool // It is words for people to read, or the content of a file.
	Script bool // It is a command, a program or a query.
	Key    bool // It is no value but the key of a nested object, which may be a path.

	key []string // The words of the nearest name that says anything.
}

// What the words of an argument's name say about its value.
var (
	pathKeys = words.Set(`path paths pathname file files filename filenames filepath dir dirs directory folder folders
		source src destination dest dst cwd attachment attachments`)
	proseKeys = words.Set(`content contents body text message msg title subject description note notes comment comments
		prompt summary reason caption answer reply details explanation resolution html markdown question instructions memo
		feedback bio`)
	scriptKeys = words.Set(`command commands cmd script code program argv sql query queries statement expression cypher
		gremlin javascript js sparql`)
	lineKeys = words.Set("cmd command commands")
	// Names that say nothing of their own, as in {"assignee": {"value": "ana"}}.
	wrapperKeys = words.Set("value values eq equals in items item")
)

// Leaves returns the scalars of some arguments, in a fixed order.
func Leaves(args map[string]any) (all []Leaf) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		all = appendLeaves(all, Leaf{}.child(name), args[name])
	}
	return all
}

func appendLeaves(all []Leaf, at Leaf, value any) []Leaf {
	switch v := value.(type) {
	case string:
		return append(all, at.holding(v))
	case json.Number:
		return append(all, Leaf{Name: at.Name, Text: v.String(), key: at.key})
	case bool:
		return append(all, Leaf{Name: at.Name, Text: strconv.FormatBool(v), key: at.key})
	case []any:
		for _, item := range v {
			all = appendLeaves(all, at, item)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if spellsPath(name) || at.Path && strings.ContainsAny(name, "./") {
				all = append(all, Leaf{Name: at.Name, Text: name, Path: true, Key: true, key: at.key})
			}
			all = appendLeaves(all, at.child(name), v[name])
		}
	}
	return all
}

// child returns the place of a named value inside this one.
func (l Leaf) child(name string) Leaf {
	name = name[:min(len(name), maxLeafNameBytes)]
	if len(l.Name) < maxLeafNameBytes {
		l.Name = strings.TrimPrefix(l.Name+"."+name, ".")
	}
	key := words.Split(name)
	switch {
	case len(key) == 1 && wrapperKeys[key[0]] && len(l.key) > 0:
	case len(key) == 1 && (key[0] == "id" || key[0] == "name") && len(l.key) > 0:
		l.key = []string{l.lastWord(), key[0]}
	default:
		l.key = key
	}
	l.Path = l.Path || words.Any(key, pathKeys)
	l.Script = l.Script || words.Any(key, scriptKeys) && (len(key) == 1 || l.lastWord() != "code") || name == "source_code"
	return l
}

func (l Leaf) holding(text string) Leaf {
	l.Text = text
	l.Script = l.Script || l.lastWord() == "function" && strings.ContainsAny(text, "(>")
	l.Prose = proseKeys[l.lastWord()] && !l.Script && strings.ContainsAny(text, " \n")
	l.Path = !l.Prose && (l.Path || spellsPath(text))
	return l
}

// Parts returns the text, and each of the statements, addresses or items that it lists. For a URL it adds
// the other ways to write it, and its host.
func (l Leaf) Parts() []string {
	parts := []string{l.Text}
	switch scheme, rest, _ := strings.Cut(l.Text, "://"); {
	case len(l.Text) > MaxScanBytes:
	case strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"):
		withoutUser := rest[strings.LastIndexByte(rest[:strings.IndexAny(rest+"/", "/?#")], '@')+1:]
		for _, address := range slices.Compact([]string{rest, withoutUser}) {
			parts = append(parts, urlSpellings(address)...)
		}
	case scheme == l.Text && l.lastWord() == "url":
		parts = append(parts, urlSpellings(l.Text)...)
	case strings.HasPrefix(l.Text, "refs/heads/"):
		parts = append(parts, strings.TrimPrefix(l.Text, "refs/heads/"))
	case l.Script:
		parts = append(parts, sqlParts(l.Text)...)
	case !l.Prose && strings.Count(l.Text, "@") > 1:
		parts = append(parts, mailboxValue().FindAllString(l.Text, -1)...)
		fallthrough
	case !l.Prose && strings.ContainsAny(l.Text, ",;<"):
		parts = append(parts, strings.FieldsFunc(l.Text, func(r rune) bool { return strings.ContainsRune(",;<>", r) })...)
	}
	return parts
}

// isCommand reports whether the argument is a line for a shell.
func (l Leaf) isCommand() bool { return words.Any(l.key, lineKeys) }

// Statements returns those of a query, each once.
func (l Leaf) Statements() []string { return sqlParts(l.Text) }

// urlSpellings takes a URL without its scheme.
func urlSpellings(rest string) (all []string) {
	host := strings.TrimSuffix(rest[:strings.IndexAny(rest+"/", "/?#:")], ".")
	_, page, _ := strings.Cut(rest, "/")
	bare := strings.TrimPrefix(host, "www.")
	route := strings.TrimSuffix(page[:strings.IndexAny(page+"?", "?#")], "/")
	for _, name := range []string{rest, host, bare, host + "/" + page, bare + "/" + page, bare + "/" + route} {
		all = append(all, name, "https://"+name)
	}
	return all
}

// WithBareNames returns a query without the quotes and the schemas of its names, which may then be other things.
func (l Leaf) WithBareNames() Leaf {
	if l.Script && len(l.Text) <= MaxScanBytes {
		l.Text = schemaName().ReplaceAllString(nameQuotes.Replace(l.Text), "")
	}
	return l
}

var (
	nameQuotes = strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "")
	schemaName = lazy.Regexp(`\b[A-Za-z_]\w* ?\. ?`)
)

func (l Leaf) lastWord() string {
	if len(l.key) == 0 {
		return ""
	}
	return l.key[len(l.key)-1]
}

// spellsPath reports whether a text is a path whatever its argument is called.
func spellsPath(text string) bool {
	text = strings.TrimSpace(text)
	rooted := strings.IndexAny(text, "/~") == 0 || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "file:")
	return rooted || strings.Contains("/"+text+"/", "/../")
}
