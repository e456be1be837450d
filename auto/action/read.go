package action

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"nod/auto/action/shell"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
)

const (
	maxToolBytes = 256
	maxLinks     = 256
	maxLinkBytes = 64 << 10

	// MaxScanBytes of arguments are scanned for secrets. A larger call always asks, so its values
	// are worth weighing only while they are few.
	MaxScanBytes       = 256 << 10
	maxUnscannedValues = 10_000
)

// Reading is what a call would do. It is not changed once it is made.
type Reading struct {
	Call      Call
	Args      map[string]any // Decoded, with numbers as json.Number.
	Canonical []byte         // The arguments in their one spelling.
	Root, Cwd string         // The workspace and the call's folder, resolved like a Target's Path.
	Actions   []Action       // Never empty.

	// Commands are all that a shell line starts, those that only start others included.
	Commands []*Command
	// Mentions are all that could be the name of a file that the call touches.
	Mentions []Target
	Sweeps   []Sweep

	Unreadable bool // Some of it could not be parsed, or is too much to follow.
	Opaque     bool // It starts a command that cannot be named before it runs.
	Extra      bool // A fixed tool has an argument that nod does not know.
	OwnState   bool // It touches only the agent's own state.

	resolver *resolver
	given    *Reading // Of the shell lines among a server's tool's arguments.
}

// Line returns the reading of the shell lines that a server's tool is given, if any, or else this one.
func (r *Reading) Line() *Reading { return cmp.Or(r.given, r) }

// reader gathers a reading.
type reader struct {
	*Reading
	mentioned map[mention]bool
}

var table = sync.OnceValue(func() *node { return newTable(programs...) })

// IsProgram reports whether the table has a program of this name.
func IsProgram(name string) bool { return table().children[name] != nil }

// Read says what a call would do. An error means that the request is bad, and its text is fit for the caller.
func Read(c Call, places Places) (*Reading, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	args, canonical, err := decodeArgs(c.Args)
	if err != nil {
		return nil, err
	}
	resolver, err := newResolver(c, places)
	if err != nil {
		return nil, err
	}
	r := &reader{
		Reading: &Reading{
			Call: c, Args: args, Canonical: canonical, Root: resolver.root, Cwd: resolver.cwd, resolver: resolver,
		},
		mentioned: map[mention]bool{},
	}
	if _, fixed := fixedTools[c.Tool]; fixed {
		r.readFixedTool()
	} else {
		r.readServerTool()
	}
	r.Unreadable = r.Unreadable || resolver.overworked()
	if r.Unreadable || r.Extra || len(r.Actions) == 0 {
		r.add(Action{Kind: c.Tool, Scripted: true})
	}
	return r.Knowing(r.writtenPaths()), nil
}

func (c Call) validate() error {
	linkBytes := 0
	for from, to := range c.Links {
		linkBytes += len(from) + len(to)
		if from == "" || to == "" {
			return errors.New("links has an empty path")
		}
	}
	switch {
	case c.Tool == "":
		return errors.New("tool is missing")
	case len(c.Tool) > maxToolBytes:
		return fmt.Errorf("tool is longer than %d bytes", maxToolBytes)
	case !utf8.ValidString(c.Tool), strings.ContainsFunc(c.Tool, unicode.IsControl), c.Tool != strings.TrimSpace(c.Tool):
		return errors.New("tool has a control character, invalid UTF-8, or a space at one end")
	case len(c.Cwd) > maxPathBytes:
		return fmt.Errorf("cwd is longer than %d bytes", maxPathBytes)
	case len(c.Links) > maxLinks || linkBytes > maxLinkBytes:
		return fmt.Errorf("links has more than %d entries or %d KiB", maxLinks, maxLinkBytes>>10)
	}
	return nil
}

// add takes an action on the agent's own disk.
func (r *reader) add(a Action) {
	for _, t := range a.Targets {
		if t.Pattern && a.Effect != Reads && a.Effect != Step {
			a.Width |= ByPattern
		}
	}
	a.onDisk, a.Declared = true, a.Effect
	a.settle()
	r.Actions = append(r.Actions, a)
}

func (r *reader) readShell(text string) {
	l := &lineReader{reader: r, table: table(), branch: r.Call.Branch, printed: map[*shell.Command]output{}}
	l.readLine(text, start{folders: []string{r.Cwd}})
	l.finish()
	if len(r.Actions) == 0 && len(r.Commands) > 0 { // Only built-ins, such as set -e.
		r.add(Action{Kind: ToolShell, Effect: Reads})
	}
}

func (r *reader) readServerTool() {
	if _, disguised := fixedTools[paths.Fold(r.Call.Tool)]; disguised {
		r.Call.ReadOnly, r.Call.OwnState = false, false
	}
	if r.Call.OwnState {
		r.OwnState, r.Actions = true, []Action{{Kind: r.Call.Tool, Effect: Reads}}
		return
	}
	leaves := Leaves(r.Args)
	if len(r.Canonical) > MaxScanBytes && countValues(r.Args) > maxUnscannedValues {
		r.Actions, r.Unreadable = readTool(r.Call, nil), true
		r.mentionArguments(leaves)
		return
	}
	r.Actions, r.given = readTool(r.Call, leaves), r.readGivenLines(leaves)
	lineShowsSecret := r.given != nil && slices.ContainsFunc(r.given.Actions, func(a Action) bool { return a.ShowsSecret })
	for i, a := range r.Actions {
		for j, t := range a.Targets {
			if t.Role == Path {
				resolved := r.argumentPath(t.Value, t.Use)
				resolved.Value, resolved.Key, resolved.Implied = t.Value, t.Key, t.Implied
				a.Targets[j] = resolved
			}
		}
		r.Actions[i].ShowsSecret = a.ShowsSecret || lineShowsSecret
		r.Actions[i].Scripted = slices.ContainsFunc(leaves, func(l Leaf) bool { return l.Script }) ||
			words.Any(words.OfTool(r.Call.Tool), scriptingWords)
	}
	r.mentionArguments(leaves)
}

// readGivenLines returns nil if there are none, or if they are too much for a call of their own.
func (r *reader) readGivenLines(leaves []Leaf) *Reading {
	var lines []string
	for _, l := range leaves {
		if l.isCommand() {
			lines = append(lines, l.Text)
		}
	}
	if lines == nil {
		return nil
	}
	args, _ := json.Marshal(map[string]string{"command": strings.Join(lines, "\n")}) // A string always encodes.
	given, _ := Read(Call{Tool: ToolShell, Args: args}, Places{Workspace: r.Root})
	return given
}

func countValues(value any) (count int) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			count += countValues(item)
		}
	case map[string]any:
		for _, item := range v {
			count += countValues(item)
		}
	}
	return max(count, 1)
}

// writtenPaths returns a test for the temporary files that the call writes anew before any other use.
func (r *reader) writtenPaths() func(string) bool {
	written := map[string]bool{}
	for _, a := range r.Actions {
		for _, t := range a.Targets {
			if _, used := written[t.Path]; t.Place == InTemp && !used {
				written[t.Path] = t.Use == Replaces
			}
		}
	}
	return func(name string) bool { return written[name] }
}

// DependsOnFiles reports whether the reading would change if the agent were known to have read or written its files.
func (r *Reading) DependsOnFiles() bool {
	return slices.ContainsFunc(r.Actions, func(a Action) bool {
		return a.Overwrites || slices.ContainsFunc(a.Targets, func(t Target) bool { return t.Place == InTemp && t.Strays() })
	})
}

// Knowing returns the reading as it is in a session whose agent has read or written some files.
// To replace such a file loses nothing, and a temporary one is the agent's own.
func (r *Reading) Knowing(known func(path string) bool) *Reading {
	if !r.DependsOnFiles() {
		return r
	}
	knowing := *r
	knowing.Actions = slices.Clone(r.Actions)
	for i := range knowing.Actions {
		a := &knowing.Actions[i]
		a.Targets = slices.Clone(a.Targets)
		for j := range a.Targets {
			t := &a.Targets[j]
			t.Known = t.Known || t.Role == Path && !t.Pattern && !t.Unresolved && known(t.Path)
			if t.Known && t.Place == InTemp {
				t.Place = InScratch
			}
		}
		a.settle()
	}
	return &knowing
}

// Resolve returns what a name would be to a tool of this call that took it for a path.
func (r *Reading) Resolve(name string) Target {
	resolver := *r.resolver // Its count of work is its only state.
	resolver.spent = 0
	return resolver.argument(name, Touches)
}
