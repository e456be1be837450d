package action

import "nod/auto/action/shell"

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
	// Command is the program and its subcommands. A word may have aliases, as in "npm install|i", and braces
	// list different commands that the row is true of, as in "git {log show}". A subcommand may be a
	// glob, as in "aws * describe-*". An exact word wins over a glob.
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
	// Respell (program) rewrites the words after the program, for one that has its own way to write options.
	Respell func([]shell.Word) []shell.Word
}

// proves reports whether the row is one of a read or a step.
func (r *row) proves() bool { return r.Effect == Reads || r.Effect == Step }

// trait is something else that is so of a row. Those marked "program" count from any of the
// program's rows that has no subcommand.
type trait uint32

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
	// looks: it only asks another machine for something, as the tool fetch does. Only for a row with no effect.
	looks
	// scripted: it, or a subcommand of it, can be told to do anything, so one call says nothing of the next.
	scripted
	// restores: it installs only what the project declares.
	restores
	// global: it changes the machine or the user's account, whichever folder it runs in.
	global
	// inFolder: with no path among its operands it acts on all of the current folder.
	inFolder
	// namesOnly: it shows no more of a file than its name and size.
	namesOnly
	// printsFiles: it prints what the files that it opens hold.
	printsFiles
	// takesFolders: it takes all that is in a folder that it is given, with no option for that.
	takesFolders
	// optionsFirst: options end at its first operand.
	optionsFirst
	// ownSyntax: its Refine reads all its words.
	ownSyntax
	// oneDash (program): long options have one dash, so -ab is never -a -b.
	oneDash
	// helps (program): --help after any of its subcommands only prints help.
	helps
	// anyCase: its subcommands may be written in capitals.
	anyCase
	// binstub (program): projects keep a launcher for it in bin/ or at their top, as with bin/rails and ./gradlew.
	binstub
	// sketched (program): its rows are of a few subcommands, and with any other it is read as an unknown program.
	sketched
)
