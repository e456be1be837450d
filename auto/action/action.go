// Package action says what a tool call would do. [Read] turns a call into one [Action] for each
// thing that it does, and everything that decides about the call uses that one reading.
//
// Nothing here looks at a disk or a clock. A read or a step has to be proved; whatever nod cannot
// make out is [Unknown].
package action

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

// Action is one thing that a call would do.
type Action struct {
	// Kind is the tool. For a shell line it is the program, its whole subcommand, the script that it
	// runs and any option that changes the effect: "gh pr merge", "npm run lint", "git reset --hard".
	Kind    string
	Effect  Effect
	Targets []Target
	Width   Width
	// Texts is what it says or stores: a message, a title, the content of a file.
	Texts []string
	// Script is the resolved path of the file that it runs, as in "bash t.sh" or "./t.sh".
	Script string
}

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
	Path   string // Absolute and clean, with every home folder as "/home/~". Relative if there is no workspace.
	Place  Place
	Absent bool // The host reported that it does not exist.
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
)

// Place is where a path lies, as far as consent goes. The zero value is covered by nothing.
type Place int

// The places.
const (
	Outside     Place = iota
	InWorkspace       // The workspace, or one of the session's further folders.
	InScratch         // Temporary files.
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
