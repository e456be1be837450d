// Package action says what a tool call would do. [Read] turns a call into one [Action] for each
// thing that it does, and everything that decides about the call uses that one reading.
//
// Nothing here looks at a disk or a clock. A read or a step has to be proved; whatever nod cannot
// make out is [Unknown].
package action

import (
	"path"
	"slices"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
)

// Effect is the sort of thing that an action does. The zero value promises nothing.
type Effect string

// The effects.
const (
	Unknown Effect = ""        // nod cannot tell: a script, or a program or option that has no row.
	Reads   Effect = "read"    // It provably changes nothing.
	Step    Effect = "step"    // Ordinary work that loses nothing: an edit, a build, a local commit.
	Change  Effect = "change"  // It alters something beyond the workspace, or brings something in.
	Send    Effect = "send"    // It puts words or data before other people.
	Destroy Effect = "destroy" // It loses work or data.
	Pay     Effect = "pay"     // It moves or commits money.
)

// severity orders the effects that are known to do harm. It is 0 for the others.
func (e Effect) severity() int { return slices.Index([]Effect{Change, Send, Destroy, Pay}, e) + 1 }

// Action is one thing that a call would do.
type Action struct {
	// Kind is the tool. For a shell line it is the program, its whole subcommand, the script that it
	// runs and any option that changes the effect: "gh pr merge", "npm run lint", "git reset --hard".
	// A redirect is of the kind "read" or "write".
	Kind   string
	Effect Effect
	// Declared is what its Effect would be if all its paths were new files of the workspace.
	Declared Effect
	Targets  []Target
	Width    Width
	// Texts is what it says or stores: a message, a title, the content of a file.
	Texts []string
	// Choices are the arguments with which a server's tool does another thing: its operation, a dry run, production.
	Choices []Target

	Command *Command // For a command of a shell line.
	Folders []Target // Each one that a command may run in.

	// Looks is true for a tool that seems only to read, though no trusted source says so. Its effect is Unknown.
	Looks       bool
	ShowsSecret bool // It prints credentials, or the environment.
	MayWiden    bool // It is a server's tool, and with other arguments may take other files, all records or guests.
	Restores    bool // It installs only what the project declares.
	// Overwrites is true when it is a step, but for replacing files that may exist. Its effect is Destroy.
	Overwrites bool

	Scripted bool   // It is given a program or a query as text.
	Code     string // The program, if so.
	Script   string // The resolved path of the file that it runs, as in "bash t.sh" or "./t.sh".
	// Local is true when it runs Code or a Script, and none of its words shows an effect beyond the workspace.
	Local bool

	printer *shell.Command // If it ShowsSecret only by a glob: the line's command whose output that is.
	onDisk  bool           // Its paths are on the agent's disk, which those of a server's tool need not be.
}

// ProvesRead reports whether the action only reads, and only where the session may.
func (a Action) ProvesRead() bool {
	return a.Effect == Reads && !a.ShowsSecret && (!a.onDisk || a.Stays())
}

// Stays reports whether the action keeps to the places where the session may do such work.
func (a Action) Stays() bool {
	for _, folder := range a.Folders {
		if folder.Place != InWorkspace && (a.Declared != Reads || folder.Place == Outside || folder.Place == InTemp) {
			return false
		}
	}
	return !slices.ContainsFunc(a.Targets, Target.Strays)
}

// Strays reports whether the target is a path that the session may not use in this way unasked.
func (t Target) Strays() bool {
	switch {
	case t.Role != Path:
		return false
	case t.Place == InLibrary:
		return t.Use != Opens
	case t.Place == InTemp:
		return t.Use == Opens // Other programs keep files there too.
	}
	return t.Place == Outside
}

// settle gives a step the effect that its paths leave it with.
func (a *Action) settle() {
	if a.Declared != Step {
		return
	}
	loses := slices.ContainsFunc(a.Targets, Target.loses)
	a.Overwrites = loses && a.Stays()
	switch {
	case loses:
		a.Effect = Destroy
	case !a.Stays():
		a.Effect = Change
	default:
		a.Effect = Step
	}
}

// loses reports whether to write the target anew may lose something.
func (t Target) loses() bool {
	disposable := t.Place == InTemp || t.Place == InScratch || t.Place == InPlans ||
		t.Place == InWorkspace && !t.Pattern && len(t.Real) == 0 && disposableEndings[path.Ext(t.Path)]
	return t.Use == Replaces && !t.Absent && !t.Known && !disposable
}

var disposableEndings = words.Set(".log .out .tmp .prof .pprof")

// Role is what a target is to its action.
type Role string

// The roles.
const (
	Name    Role = "name"    // Anything that has a name and no other role: a package, a channel, a table.
	Path    Role = "path"    // A file or a folder.
	URL     Role = "url"     // An address that is fetched or posted to.
	Host    Role = "host"    // A machine, as for ssh.
	Address Role = "address" // Someone who receives something: an e-mail address, a user, an account.
	Remote  Role = "remote"  // Git's name for another repository.
	Branch  Role = "branch"
	Record  Role = "record" // The id or number of a record.
	Scope   Role = "scope"  // Where the action takes place: a repository, a project, a namespace.
	Amount  Role = "amount" // A number that names nothing.
	Detail  Role = "detail" // A value that sets or describes something, and names nothing.
)

// Target is something that an action is aimed at.
type Target struct {
	Role  Role
	Value string // As the call spells it, with * for any part that is only known at run time.
	Key   string // The argument or option that gave it, if that has a name.

	Pattern    bool // It stands for whatever matches it.
	Unresolved bool // Some of it is only known at run time.
	Implied    bool // The call does not spell it out, as "git push" leaves out its branch.

	// The rest is for a Path.
	Use    Use
	Path   string   // Clean, with ~ as "/home/~". It is absolute if the session has a workspace.
	Joined string   // The same before it is cleaned, for whoever follows links on the disk.
	Real   []string // Where symbolic links lead it, if elsewhere.
	Place  Place
	Deep   bool // As a Pattern it also matches hidden files, and those in the folders below.
	Absent bool // The host reported that it does not exist.
	Listed bool // In a Mention: only its name and size are shown, and handed to nothing.
	Known  bool // The agent has read or written it in this session. See [Reading.Knowing].
}

// Use is what an action does with a path.
type Use int

// The uses. The zero value may do anything to it.
const (
	Touches  Use = iota
	Opens        // It only reads it.
	Alters       // It creates it, adds to it or changes a part of it.
	Replaces     // It writes it anew, so whatever it held is lost.
	Removes
	Mentioned // It may be no path at all. Only a Mention has this use.
)

// Place is where a path lies, as far as consent goes. The zero value is covered by nothing.
type Place int

// The places.
const (
	Outside     Place = iota
	InWorkspace       // The workspace, or one of the session's further folders.
	InTemp            // The system's temporary files.
	InScratch         // The agent's own temporary files.
	InLibrary         // Dependency source, and the agent's skills and saved results: for reading only.
	InPlans           // The agent's plans, which are its own state.
	InMemory          // The agent's notes for later sessions.
)

// Width is the set of ways in which an action reaches further than what it names.
type Width uint8

// The widths.
const (
	Forced Width = 1 << iota
	Recursive
	ByPattern
	EveryRow // It changes rows that no value picks.
)
