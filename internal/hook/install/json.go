package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	space    = " \t\r\n"
	maxDepth = 1000
)

// document is a JSON file, perhaps with comments, that is edited by splicing its text, so that
// every byte outside an edit stays. An edit makes the nodes that were found before it stale.
type document struct {
	path, text string
	newline    string
	indent     string // One level.
	oneLine    bool
}

// node is a value in a document. The zero value is one that is not there.
type node struct {
	*hujson.Value
	name  string        // Its key in an object.
	first *hujson.Value // Its key or, in an array, itself.
	depth int
}

func newDocument(f file) *document {
	d := &document{path: f.path, text: f.text, newline: f.newline(), indent: "  "}
	if strings.Trim(d.text, space) == "" {
		d.text = "{}" + d.newline
	}
	if root, err := d.root(); err == nil && len(root.items()) > 0 {
		before := string(root.items()[0].first.BeforeExtra)
		if i := strings.LastIndexAny(before, "\r\n"); i >= 0 && strings.Trim(before[i:], space) == "" {
			d.indent = before[i+1:]
		}
		d.oneLine = !strings.ContainsAny(d.source(root), "\r\n")
	}
	return d
}

func (d *document) root() (node, error) {
	if nesting(d.text) > maxDepth {
		return node{}, fmt.Errorf("%s: the JSON is nested more than %d deep", d.path, maxDepth)
	}
	value, err := hujson.Parse([]byte(d.text + "\n")) // The parser wants a last comment to be ended.
	if err != nil {
		where, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		if strings.HasPrefix(cause, "invalid literal") {
			cause = "a key, text or number is miswritten" // The parser would quote it, and it may be a secret.
		}
		return node{}, fmt.Errorf("%s, %s: this is not valid JSON: %s", d.path, where, cause)
	}
	root := node{Value: &value, first: &value}
	if !root.is('{') {
		return node{}, d.errorAt(root, "the settings must be a JSON object")
	}
	return root, nil
}

// nesting bounds the parser's recursion. It counts brackets in strings too, which is near enough.
func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

func (d *document) errorAt(n node, format string, args ...any) error {
	line := 1 + strings.Count(d.text[:n.first.StartOffset], "\n")
	return fmt.Errorf("%s, line %d: %s", d.path, line, fmt.Sprintf(format, args...))
}

func (d *document) source(n node) string { return d.text[n.StartOffset:n.EndOffset] }

func (n node) exists() bool { return n.Value != nil }

func (n node) is(kind hujson.Kind) bool { return n.exists() && n.Value.Value.Kind() == kind }

// text is the value of a string, and empty for anything else.
func (n node) text() string {
	if literal, ok := n.inner().(hujson.Literal); ok && n.is('"') {
		return literal.String()
	}
	return ""
}

func (n node) inner() hujson.ValueTrimmed {
	if !n.exists() {
		return nil
	}
	return n.Value.Value
}

// items returns an object's members or an array's elements.
func (n node) items() (items []node) {
	switch v := n.inner().(type) {
	case *hujson.Object:
		for i := range v.Members {
			m := &v.Members[i]
			items = append(items, node{Value: &m.Value, name: node{Value: &m.Name}.text(), first: &m.Name, depth: n.depth + 1})
		}
	case *hujson.Array:
		for i := range v.Elements {
			items = append(items, node{Value: &v.Elements[i], first: &v.Elements[i], depth: n.depth + 1})
		}
	}
	return items
}

// get returns the last member with this name, as most readers do.
func (n node) get(name string) node {
	for _, item := range slices.Backward(n.items()) {
		if item.name == name {
			return item
		}
	}
	return node{}
}

// checkOnce refuses a key that is there twice: a reader would drop one of the two, or the file.
func (d *document) checkOnce(object node, name string) error {
	for _, item := range object.items() {
		if last := object.get(name); item.name == name && item.Value != last.Value {
			return d.errorAt(last, "%q is there twice: merge the two", name)
		}
	}
	return nil
}

// holds reports whether n has the same content as value, however it is laid out.
func (n node) holds(value any) bool {
	written := n.Clone()
	written.Standardize()
	return bytes.Equal(normal(written.Pack()), normal([]byte(encode(value, "", ""))))
}

// normal sorts keys and drops spaces. Its input is valid JSON, but may hold a number that is too large.
func normal(text []byte) []byte {
	var value any
	if json.Unmarshal(text, &value) != nil {
		return text
	}
	return []byte(encode(value, "", ""))
}

func encode(value any, prefix, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	_ = encoder.Encode(value) // Only plain data gets here.
	return strings.TrimSuffix(text.String(), "\n")
}

func (d *document) render(value any, depth int) string {
	if d.oneLine {
		return encode(value, "", "")
	}
	return strings.ReplaceAll(encode(value, strings.Repeat(d.indent, depth), d.indent), "\n", d.newline)
}

func (d *document) lineAt(depth int) string {
	if d.oneLine {
		return ""
	}
	return d.newline + strings.Repeat(d.indent, depth)
}

func (d *document) set(n node, value any) {
	d.text = d.text[:n.StartOffset] + d.render(value, n.depth) + d.text[n.EndOffset:]
}

// add puts a value at the end of an array or, with a name, of an object.
func (d *document) add(parent node, name string, value any) {
	item := d.render(value, parent.depth+1)
	if name != "" {
		item = encode(name, "", "") + ": " + item
	}
	item = d.lineAt(parent.depth+1) + item
	closing := parent.EndOffset - 1
	at := len(strings.TrimRight(d.text[:closing], space)) // After any last comment.
	switch items := parent.items(); {
	case len(items) == 0:
		d.text = d.text[:at] + item + d.lineAt(parent.depth) + d.text[closing:]
	case items[len(items)-1].AfterExtra != nil: // The parser's mark of a trailing comma.
		d.text = d.text[:at] + item + "," + d.text[at:]
	default:
		end := items[len(items)-1].EndOffset
		d.text = d.text[:end] + "," + d.text[end:at] + item + d.text[at:]
	}
}

// remove takes an item and its comma out of parent. The comments around it stay.
func (d *document) remove(parent, item node) {
	items := parent.items()
	lead := item.first.StartOffset - len(item.first.BeforeExtra)
	head, before, rest := d.text[:lead], string(item.first.BeforeExtra), d.text[item.EndOffset:]
	if item.Value != items[len(items)-1].Value || item.AfterExtra != nil {
		rest = string(item.AfterExtra) + rest[len(item.AfterExtra)+1:]
	} else if len(items) > 1 {
		head = head[:lead-1]
	}
	comments := strings.TrimRight(before, space)
	switch bare := strings.TrimLeft(rest, space); {
	case comments == "" && len(items) == 1 && !strings.HasPrefix(bare, "/"):
		rest = bare
	case comments != "" && strings.IndexAny(rest, "\r\n") != 0:
		comments = before // A line comment needs its end.
	}
	d.text = head + comments + rest
}

func isComment(extra hujson.Extra) bool { return len(bytes.Trim(extra, space)) > 0 }

// hasComments reports whether there is a comment anywhere inside n, or between it and its key.
func (n node) hasComments() bool {
	if n.first != n.Value && (isComment(n.first.AfterExtra) || isComment(n.BeforeExtra)) {
		return true
	}
	for v := range n.All() {
		if v != n.Value && (isComment(v.BeforeExtra) || isComment(v.AfterExtra)) {
			return true
		}
		switch inner := v.Value.(type) {
		case *hujson.Object:
			if isComment(inner.AfterExtra) {
				return true
			}
		case *hujson.Array:
			if isComment(inner.AfterExtra) {
				return true
			}
		}
	}
	return false
}

func (n node) hasTrailingComma() bool {
	for v := range n.All() {
		if items := (node{Value: v}).items(); len(items) > 0 && items[len(items)-1].AfterExtra != nil {
			return true
		}
	}
	return false
}
