package literal

import (
	"slices"
	"strings"
	"unicode"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// order is an action on some items, as the owner gave it or as a call would carry it out.
type order struct {
	action string
	items  []string
	place  string
}

// actions maps each verb to what it does. None of them sends anything out.
var actions = map[string]string{
	"delete": "delete", "remove": "delete", "trash": "trash", "archive": "archive",
	"move": "move", "rename": "move", "copy": "copy", "read": "read", "list": "list",
}

func needsPlace(action string) bool { return action == "move" || action == "copy" }

const itemPattern = "\"[^\"\n]+\"|`[^`\n]+`|'[^'\n]+'|“[^”\n]+”|[^\\s,\"`'“”]+"

var (
	// Without "and" before the last item, "delete a, tomorrow" would be a list.
	orderPattern = lazy.Regexp(strings.ReplaceAll(
		`^(?i:please,? +)?([A-Za-z]+) +(ITEM(?:(?:, *ITEM)*,? +(?i:and) +ITEM)?)(?: +(?i:to) +(ITEM))?$`,
		"ITEM", "(?:"+itemPattern+")"))
	items = lazy.Regexp(itemPattern)

	// Words that point at something, or qualify the order, instead of naming a thing.
	notNames = words.Set(`it them this that these those all everything anything something nothing none both neither
		not no never don't later tomorrow please thanks then if unless except but or to`)
)

func readOrder(message string) (o order, ok bool) {
	message = strings.TrimSpace(message)
	if strings.HasSuffix(message, ".") || strings.HasSuffix(message, "!") {
		message = message[:len(message)-1]
	}
	m := orderPattern().FindStringSubmatch(message)
	if m == nil {
		return order{}, false
	}
	verb := strings.ToLower(m[1])
	o.action = actions[verb]
	written := items().FindAllString(m[2], -1)
	if n := len(written); n > 1 {
		written = slices.Delete(written, n-2, n-1) // The "and".
	}
	if m[3] != "" {
		written = append(written, m[3])
	}
	for _, item := range written {
		name, ok := readName(item)
		if !ok {
			return order{}, false
		}
		o.items = append(o.items, name)
	}
	if last := len(o.items) - 1; m[3] != "" {
		o.items, o.place = o.items[:last], o.items[last]
	}
	return o, o.action != "" && needsPlace(o.action) == (o.place != "") && (verb != "rename" || len(o.items) == 1)
}

// readName refuses whatever could mean more than one thing, or something on another machine.
// Masks and the mark of a clipped message have brackets, so they are refused too.
func readName(item string) (name string, ok bool) {
	name = strings.Trim(item, "\"`'“”")
	isWord := notNames[strings.ToLower(name)] || strings.EqualFold(name, "and")
	if name == item && (isWord || strings.HasSuffix(name, ".")) {
		return "", false
	}
	odd := strings.ContainsAny(name, `*?[]{}()<>$%\:;|&@!…`) ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
	onlyQuotes := len([]rune(item))-len([]rune(name)) <= 2
	return name, !odd && onlyQuotes && strings.Trim(name, "./ ") != "" && strings.IndexAny(name, "-~") != 0 &&
		!strings.HasPrefix(name, "//") && !strings.Contains("/"+name+"/", "/../")
}
