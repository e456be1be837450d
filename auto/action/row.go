package action

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// row is what nod knows of one way to call a program. It can be checked against the program's manual.
//
//	{Command: "git stash list", Effect: Reads, Options: "-n= --stat"},
//	{Command: "git reset", With: "--hard", Effect: Destroy, Operands: "revision?"},
//	{Command: "git push", Effect: Send, Forces: "-f|--force", Operands: "remote? refspec..."},
//
// A row proves its effect only for a command that has no other options and operands than it lists.
// A command may have several rows. The first that fits counts, and those with a With are tried first.
// If none fits, the command is Unknown, besides being whatever harm its rows tell of.
type row struct {
	// Command is the program and its subcommands. A word may have aliases, as in "npm install|i",
	// and a subcommand may be a glob, as in "aws * describe-*". An exact word wins over a glob.
	Command string
	// With lists options of which one must be given. The row also takes the Options, Forces and
	// Recurses of the command's first row that has no With.
	With   string
	Effect Effect

	// Options lists options, with spaces between them:
	//
	//	-v|--verbose    one option with two names, and no value
	//	-[abc]          short for -a -b -c
	//	-n=             it takes a value that means nothing to nod
	//	-o=replaces     it takes a value with one of the roles in roles.go
	//	-X=(GET,HEAD)   it takes one of these values, each a glob
	//	--color[=]      its value may be left out, and is attached if given; a role may follow the =
	//	-O*             its value is the rest of the word; =role may follow
	//	-#              a count, as in head -5
	//
	// Leave out every option that starts a program, unless its role says so, or that changes the effect.
	Options  string
	Forces   string // More options, which make the action Forced.
	Recurses string // More options, which make it Recursive.
	// Operands lists a role or a (list,of,values) for each operand. One with ? may be missing, and
	// one with ... stands for any number.
	Operands string

	Before    string // Options that may stand between this command and its subcommand.
	Inherited string // Options that may stand anywhere, here and in every subcommand.

	Width  Width // How wide it always is.
	Traits trait
	// From is the registry that has a package of this name with this very program: "npm", "pypi" or "gem".
	From string
	// Fetches is the registry in which the command that it starts is looked for, as with npx.
	Fetches string
	// Refine does what a row cannot say. It runs after the roles.
	Refine func(*usage)
}

// trait is something else that is so of a row. Those marked "program" count from any of the
// program's rows that has no subcommand.
type trait uint16

const (
	// wraps: it adds nothing to the command that it starts, as timeout does.
	wraps trait = 1 << iota
	// elsewhere: the command that it starts runs on another machine or in a container.
	elsewhere
	// anyName: no option of the program does harm, so a name that looks like one does none.
	anyName
	// anyOption: an option that is not listed is taken for a target. Only for a row that is no read or step.
	anyOption
	// showsSecret: it prints credentials.
	showsSecret
	// restores: it installs only what the project declares.
	restores
	// global: it changes the machine or the user's account, whichever folder it runs in.
	global
	// inFolder: with no path among its operands it acts on all of the current folder.
	inFolder
	// optionsFirst: options end at its first operand.
	optionsFirst
	// ownSyntax: its Refine reads all its words.
	ownSyntax
	// oneDash (program): long options have one dash, so -ab is never -a -b.
	oneDash
	// binstub (program): projects keep a launcher for it in bin/ or at their top, as with bin/rails and ./gradlew.
	binstub
)

// node is a program or one of its subcommands.
type node struct {
	name     string // The first of its aliases.
	rows     []*row
	children map[string]*node
	globs    []string // The keys of children that are globs, in the table's order.

	compile sync.Once
	forms   []form
	before  optionSet // Before and Inherited, with what its parents pass down.
	passed  optionSet
	parent  *node
}

// form is a row, ready for matching.
type form struct {
	*row
	with     []string // The canonical names of its With.
	options  optionSet
	operands []operand
}

type operand struct {
	role               string
	optional, repeated bool
}

func newTable(groups ...[]row) *node {
	root := &node{}
	for _, rows := range groups {
		for i := range rows {
			root.add(strings.Fields(rows[i].Command), &rows[i])
		}
	}
	return root
}

func (n *node) add(words []string, r *row) {
	if len(words) == 0 {
		n.rows = append(n.rows, r)
		return
	}
	if n.children == nil {
		n.children = map[string]*node{}
	}
	aliases := strings.Split(words[0], "|")
	for _, alias := range aliases {
		if n.children[alias] == nil {
			n.children[alias] = &node{name: aliases[0], parent: n}
			if strings.Contains(alias, "*") {
				n.globs = append(n.globs, alias)
			}
		}
		n.children[alias].add(words[1:], r)
	}
}

func (n *node) child(word string) *node {
	if child := n.children[word]; child != nil {
		return child.ready()
	}
	for _, glob := range n.globs {
		if matched, _ := path.Match(glob, word); matched && isBareWord(word) { // A test checks the table's globs.
			return n.children[glob].ready()
		}
	}
	return nil
}

// ready compiles a node when it is first used, so that a process pays only for the programs that it meets.
func (n *node) ready() *node {
	n.compile.Do(func() {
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

func (n *node) isFrom(registry string) bool {
	return slices.ContainsFunc(n.rows, func(r *row) bool { return slices.Contains(strings.Fields(r.From), registry) })
}

// isBareWord reports whether a word could be a subcommand.
func isBareWord(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return strings.IndexAny(text, letters) == 0 && strings.Trim(text, letters+"0123456789:_-") == ""
}
