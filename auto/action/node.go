package action

import (
	"path"
	"slices"
	"strings"
	"sync"

	"nod/auto/action/shell"
)

// node is a program or one of its subcommands.
type node struct {
	name     string  // The first of its aliases.
	entries  []entry // The rows of this command and of those below it.
	rows     []*row
	children map[string]*node
	globs    []string // The keys of children that are globs, in the table's order.

	compile sync.Once
	forms   []form
	before  optionSet // Before and Inherited, with what its parents pass down.
	passed  optionSet
	parent  *node
}

// entry is a row, with the words of its Command that lead on from a node.
type entry struct {
	rest string
	row  *row
}

// form is a row, ready for matching.
type form struct {
	*row
	with     []string // The canonical names of its With.
	options  optionSet
	operands []operand
	// handsOn is true when the words after its first operand may be those of a program that it starts.
	handsOn bool
}

type operand struct {
	role               string
	optional, repeated bool
}

func newTable(groups ...[]row) *node {
	root := &node{}
	for _, rows := range groups {
		for i := range rows {
			root.add(entry{rows[i].Command, &rows[i]})
		}
	}
	return root
}

// add keeps a row that ends at this node, and hands any other to the children that its next word names.
func (n *node) add(e entry) {
	words := strings.TrimSpace(e.rest)
	if words == "" {
		n.rows = append(n.rows, e.row)
		return
	}
	commands, rest, _ := strings.Cut(words, " ")
	if listed, isList := strings.CutPrefix(words, "{"); isList {
		commands, rest, _ = strings.Cut(listed, "}")
	}
	for command := range strings.FieldsSeq(commands) {
		name, _, _ := strings.Cut(command, "|")
		for alias := range strings.SplitSeq(command, "|") {
			child := n.childNamed(alias)
			if alias != name {
				child.name = name
			}
			child.entries = append(child.entries, entry{rest, e.row})
		}
	}
}

func (n *node) childNamed(word string) *node {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	if n.children[word] == nil {
		n.children[word] = &node{name: word, parent: n}
		if strings.Contains(word, "*") {
			n.globs = append(n.globs, word)
		}
	}
	return n.children[word]
}

func (n *node) child(word string) *node {
	if n.has(anyCase) {
		word = strings.ToLower(word)
	}
	if child := n.children[word]; child != nil {
		return child.ready()
	}
	if child := n.globChild(word); child != nil {
		return child
	}
	if wider := n.wider(); wider != nil {
		return wider.child(word)
	}
	return nil
}

func (n *node) globChild(word string) *node {
	for _, glob := range n.globs {
		if matched, _ := path.Match(glob, word); matched && isBareWord(word) { // A test checks the table's globs.
			return n.children[glob].ready()
		}
	}
	return nil
}

// wider returns the node that the same words lead to by way of a glob: "aws *" for "aws ec2".
func (n *node) wider() *node {
	if n.parent == nil {
		return nil
	}
	if sibling := n.parent.globChild(n.name); sibling != nil {
		return sibling
	}
	if above := n.parent.wider(); above != nil {
		return above.child(n.name)
	}
	return nil
}

// ready compiles a node when it is first used, so that a process pays only for the programs that it meets.
func (n *node) ready() *node {
	n.compile.Do(func() {
		for _, e := range n.entries {
			n.add(e)
		}
		n.passed = n.parent.passed.with()
		for _, r := range n.rows {
			n.passed.add(r.Inherited, 0)
		}
		n.before = n.passed.with()
		for _, r := range n.rows {
			n.before.add(r.Before, 0)
		}
		var triggered, plain []form
		for _, r := range n.rows {
			if r.With == "" {
				plain = append(plain, n.form(r))
			} else {
				triggered = append(triggered, n.form(r))
			}
		}
		// In "node a.js --check" the option is the script's, and proves nothing.
		startsOne := slices.ContainsFunc(plain, func(f form) bool { return f.endsOptions(0) })
		for i, f := range triggered {
			triggered[i].handsOn = startsOne && f.proves()
		}
		n.forms = slices.Concat(triggered, plain)
	})
	return n
}

func (n *node) form(r *row) form {
	f := form{row: r, options: n.before.with()}
	sources := []*row{r}
	if base := slices.IndexFunc(n.rows, func(r *row) bool { return r.With == "" }); r.With != "" && base >= 0 {
		sources = []*row{n.rows[base], r}
	}
	f.with = f.options.add(r.With, 0)
	for _, source := range sources {
		f.options.add(source.Options, 0)
		f.options.add(source.Forces, Forced)
		f.options.add(source.Recurses, Recursive)
	}
	f.options.add(r.With, 0)
	for spec := range strings.FieldsSeq(r.Operands) {
		var o operand
		spec, o.repeated = strings.CutSuffix(spec, "...")
		o.role, o.optional = strings.CutSuffix(spec, "?")
		f.operands = append(f.operands, o)
	}
	return f
}

// has reports whether one of the node's own rows has a trait.
func (n *node) has(t trait) bool {
	return slices.ContainsFunc(n.rows, func(r *row) bool { return r.Traits&t != 0 })
}

func (n *node) respell(words []shell.Word) []shell.Word {
	for _, r := range n.rows {
		if r.Respell != nil {
			return r.Respell(slices.Clone(words))
		}
	}
	return words
}

func (n *node) isFrom(registry string) bool {
	return slices.ContainsFunc(n.rows, func(r *row) bool { return slices.Contains(strings.Fields(r.From), registry) })
}

// isBareWord reports whether a word could be a subcommand.
func isBareWord(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return strings.IndexAny(text, letters) == 0 && strings.Trim(text, letters+"0123456789:_-") == ""
}
