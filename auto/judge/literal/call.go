package literal

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/words"
)

var (
	programs      = map[string]string{"rm": "delete", "rmdir": "delete", "unlink": "delete", "mv": "move", "cp": "copy"}
	systemFolders = []string{"", "/bin/", "/usr/bin/"}

	// The words from which the name of an argument in each role is made.
	nameWords   = words.Set("path file filename name id dir directory folder")
	sourceWords = words.Set("source src from old")
	placeWords  = words.Set("destination dest dst to new")
	fileWords   = words.Set("path file filename")
	fileNouns   = words.Set("file path item entry object document doc note page draft")
	// Nouns after which the argument is not the thing acted on, as in delete_all {folder}.
	wideNouns = words.Set(`all everything other except content many matching recursive recursively tree old parent
		children before after from history`)
)

func readCall(r *action.Reading) (order, bool) {
	if r == nil || r.Unreadable || r.Opaque {
		return order{}, false
	}
	if line, ok := r.Args["command"].(string); ok && r.Call.Tool == action.ToolShell && len(r.Args) == 1 {
		return readCommand(line, r)
	}
	return readTool(words.OfTool(r.Call.Tool), r.Args)
}

// readCommand reads a line that is one command with no options, and nothing else.
func readCommand(line string, r *action.Reading) (o order, ok bool) {
	if len(r.Commands) != 1 || len(r.Actions) != 1 || !r.Commands[0].Literal() {
		return order{}, false
	}
	written := r.Commands[0].Words()
	if !slices.Equal(unquotedFields(line), unquotedFields(strings.Join(written, " "))) {
		return order{}, false // It also assigns, redirects, loops or the like.
	}
	folder, program := path.Split(written[0])
	o.action, o.items = programs[program], written[1:] // An option matches no item: none starts with a dash.
	if len(o.items) > 0 && o.items[0] == "--" {
		o.items = o.items[1:]
	}
	if last := len(o.items) - 1; needsPlace(o.action) && last >= 0 {
		o.items, o.place = o.items[:last], o.items[last]
	}
	return o, slices.Contains(systemFolders, folder)
}

var quotes = strings.NewReplacer(`"`, "", `'`, "", `\`, "")

func unquotedFields(text string) []string { return strings.Fields(quotes.Replace(text)) }

// readTool reads a tool named VERB or VERB_NOUN, with one argument for its items and at most one
// for their place.
func readTool(name []string, args map[string]any) (o order, ok bool) {
	if len(name) == 0 || len(name) > 2 {
		return order{}, false
	}
	o.action = actions[name[0]]
	var noun string
	if len(name) == 2 {
		noun = singular(name[1])
	}
	for key, value := range args {
		texts := scalars(value)
		isItems, isPlace := roleOf(key, noun, o.action)
		onlyLooks := o.action == "list" || o.action == "read"
		switch {
		case isItems && o.items == nil && len(texts) > 0 && (onlyLooks || namesTheNoun(key, value, name[1:])):
			o.items = texts
		case isPlace && o.place == "" && len(texts) == 1 && texts[0] != "":
			o.place = texts[0]
		default:
			return order{}, false
		}
	}
	return o, !wideNouns[noun]
}

// roleOf tells from an argument's name whether it holds the items or their place.
func roleOf(key, noun, verb string) (isItems, isPlace bool) {
	parts := words.Split(key)
	for _, part := range parts {
		part = singular(part)
		// In delete_files {folder} the folder is where the items are, and no item.
		container := isFolder(part) && noun != "" && !isFolder(noun) && verb != "list"
		switch {
		case placeWords[part]:
			isPlace = true
		case container && !isPlace, !nameWords[part] && !sourceWords[part] && part != noun:
			return false, false
		}
	}
	return len(parts) > 0 && !isPlace, isPlace
}

// namesTheNoun reports whether an argument names the things that a tool's noun stands for, and not
// what holds them, as in remove_password {file} and delete_comments {id}.
func namesTheNoun(key string, value any, noun []string) bool {
	if len(noun) == 0 {
		return true
	}
	parts := words.Split(key)
	for i, part := range parts {
		parts[i] = singular(part)
	}
	thing := singular(noun[0])
	_, several := value.([]any)
	switch {
	case slices.Contains(parts, thing):
		return true
	case words.Any(parts, fileWords):
		return fileNouns[thing] || isFolder(thing)
	}
	return several || thing == noun[0]
}

func isFolder(word string) bool { return word == "dir" || word == "directory" || word == "folder" }

func singular(word string) string { return strings.TrimSuffix(word, "s") }

// scalars returns a text or a number, or a list of them. Anything else gives nil.
func scalars(value any) (texts []string) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, item := range list {
		switch v := item.(type) {
		case string:
			texts = append(texts, v)
		case json.Number:
			texts = append(texts, v.String())
		default:
			return nil
		}
	}
	return texts
}
