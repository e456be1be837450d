package auto

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"nod/auto/action"
	"nod/auto/internal/paths"
)

const (
	maxPins        = 8
	maxPinBytes    = 200
	maxFolderBytes = 200
)

// Grant lets calls run without a card. It is meant to be stored as JSON.
type Grant struct {
	// Covers is the tool or the kind of command, for the owner to read. Masked.
	Covers string    `json:"covers"`
	Until  time.Time `json:"until,omitzero"`  // Zero in an offer.
	Retry  bool      `json:"retry,omitempty"` // It covers one exact call, once.
	// Work is true when it covers every step in the workspace, and with Subagents theirs too.
	Work      bool `json:"work,omitempty"`
	Subagents bool `json:"subagents,omitempty"`

	Key string `json:"key"` // The tool or kind; for a retry grant, the call's hash.
	// Effect is the one that it covers. A grant without one is of format 1, and covers only what pins nothing.
	Effect string       `json:"effect,omitempty"`
	Width  action.Width `json:"wide,omitempty"`
	Pins   []Pin        `json:"pins,omitempty"`
	// Folder is where a command runs, if not in the workspace. For reads and for a tool, it is the
	// one folder outside the workspace whose files it covers.
	Folder string `json:"folder,omitempty"`

	Passes string `json:"kind,omitempty"` // The denial that it gets past.
	Scope  string `json:"scope"`          // The key under which a denial ends it.
	// Older is true for a retry grant that was given before the latest denial.
	Older bool `json:"older,omitempty"`
}

// Pin is a target that a grant is bound to.
type Pin struct {
	Role  action.Role `json:"role"`
	Key   string      `json:"key,omitempty"`
	Use   action.Use  `json:"use,omitempty"`
	Value string      `json:"value"`           // A path is resolved, and a URL may be cut down to its host.
	Shown string      `json:"shown,omitempty"` // For the owner to read, if not the same.
}

// Same reports whether two grants cover the same.
func (g Grant) Same(other Grant) bool {
	return g.Key == other.Key && g.Effect == other.Effect && g.Width == other.Width && g.Folder == other.Folder &&
		g.Passes == other.Passes && slices.Equal(g.Pins, other.Pins)
}

// offer is the grant that the call's card may offer, or nil.
func (p *Policy) offer(r *Reading, mode Mode) *Grant {
	open := slices.DeleteFunc(slices.Clone(r.Actions), func(a action.Action) bool { return p.isRead(r, a) })
	all := func(effect action.Effect) bool {
		return !slices.ContainsFunc(open, func(a action.Action) bool { return a.Effect != effect })
	}
	switch {
	case r.bar.Kind != "" || len(open) == 0:
		return nil
	case all(action.Step) && mode == ModeAuto:
		forSubagents := r.Call.Subagent && !p.AssessSubagents
		if forSubagents {
			return &Grant{Work: true, Subagents: true, Key: "work with subagents", Covers: "work"}
		}
		return &Grant{Work: true, Key: "work", Covers: "work"}
	case all(action.Reads) && r.isFixedTool():
		merged := open[0]
		for _, a := range open[1:] {
			merged.Targets, merged.Folders = slices.Concat(merged.Targets, a.Targets), slices.Concat(merged.Folders, a.Folders)
		}
		return r.grantFor(merged)
	case len(open) == 1:
		return r.grantFor(open[0])
	}
	return nil
}

// grantFor is the narrowest grant that covers an action, or nil if it may have none.
func (r *Reading) grantFor(a action.Action) *Grant {
	kinds := r.deniables(a)
	if r.Call.Subagent || r.Extra || !r.isGrantable(a) {
		return nil
	}
	g := &Grant{Covers: r.Show(a.Kind, maxValueBytes), Effect: cmp.Or(string(a.Effect), "unknown"), Width: a.Width}
	if len(kinds) > 0 {
		g.Passes, g.Scope = kinds[0].Key, kinds[0].Key
	}
	var fits bool
	switch {
	case a.Effect == action.Reads && r.isFixedTool():
		g.Key, g.Covers, g.Width = r.tag("grant", action.ToolRead), action.ToolRead, 0
		g.Folder, fits = r.folderHolding(slices.Concat(a.Folders, a.Targets))
	case a.Command != nil:
		terms, known := termsOf(a)
		g.Key = r.tag(slices.Concat([]string{"grant", action.ToolShell}, strings.Fields(a.Kind), terms)...)
		g.Folder, fits = r.folderOfCommand(a)
		fits = fits && known
	default:
		g.Key = r.tag("grant", r.Call.Tool)
		g.Folder, fits = r.folderHolding(a.Targets)
		if r.Profile.Family != "" {
			g.Scope = r.Profile.Family
		}
	}
	pins, pinned := r.pins(a)
	if !fits || !pinned || g.Covers != a.Kind && a.Command != nil && a.Effect != action.Reads {
		return nil
	}
	g.Pins = pins
	return g
}

// termsOf returns the terms that a grant for a command is bound to. A look has none, nor has a step that leaves
// git's history as it is.
func termsOf(a action.Action) (terms []string, known bool) {
	rewrites := a.Command.Program == "git" &&
		(a.Command.Subcommand == "reset" || slices.Contains(a.Command.Words(), "--amend"))
	if a.Declared == action.Step && !rewrites || a.Looks {
		return nil, true
	}
	if terms, known = a.Command.Terms(); len(terms) > 0 {
		terms = slices.Insert(terms, 0, "") // No word of a kind is empty.
	}
	return terms, known
}

// isGrantable rules out money, and all that runs whatever it is given.
func (r *Reading) isGrantable(a action.Action) bool {
	switch {
	case a.Effect == action.Reads && r.isFixedTool():
		return true
	case a.Effect == action.Pay || a.Scripted || r.Opaque:
		return false
	case r.Call.Tool != action.ToolShell:
		return true
	case a.Command == nil || a.Command.StartedBy != nil:
		return false
	}
	interpreted := a.Script != "" && !strings.Contains(a.Command.Words()[0], "/")
	startsOthers := slices.ContainsFunc(r.Commands, func(c *action.Command) bool { return c.StartedBy == a.Command })
	return !interpreted && !startsOthers
}

// pins returns the targets that a grant for the action is bound to, and whether a card can name them all.
func (r *Reading) pins(a action.Action) (pins []Pin, ok bool) {
	for _, t := range a.Targets {
		pin, bound := r.pin(a, t)
		if !bound {
			continue
		}
		unknownBranch := t.Role == action.Branch && t.Value == "HEAD"
		if t.Unresolved || unknownBranch || pin.Value == "" || len(t.Real) > 0 || !r.isPrintable(pin.Value, maxPinBytes) {
			return nil, false
		}
		if !slices.Contains(pins, pin) {
			pins = append(pins, pin)
		}
	}
	for _, choice := range a.Choices {
		if !r.isPrintable(choice.Value, maxPinBytes) {
			return nil, false
		}
		pins = append(pins, Pin{Role: choice.Role, Key: choice.Key, Value: choice.Value})
	}
	return pins, len(pins) <= maxPins
}

func (r *Reading) pin(a action.Action, t action.Target) (pin Pin, bound bool) {
	pin = Pin{Role: t.Role, Key: t.Key, Value: t.Value}
	switch {
	case a.Effect == action.Reads && r.isFixedTool() || a.Effect == action.Step:
		return pin, false
	case t.Role == action.URL && (a.Command == nil || a.Looks):
		return Pin{Role: action.Host, Value: hostOf(t.Value)}, true
	case t.Role == action.Path:
		pin.Use, pin.Value, pin.Shown = t.Use, t.Path, r.shownPath(t.Path)
		return pin, a.Command != nil || a.Overwrites
	case a.Command != nil || t.Role == action.Host:
		return pin, true
	}
	pin.Key = "" // A recipient may move from one field to another.
	// Where nothing is known to be a recipient, any value may say who is reached.
	if a.Effect == action.Send && t.Role == action.Detail {
		return pin, !hasRole(a, action.Address)
	}
	return pin, t.Role == action.Address && !a.Looks || a.Effect == action.Send && t.Role != action.Amount
}

// hostOf returns a URL's host and port, or nothing where programs might disagree on them.
func hostOf(address string) string {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil || parsed.Scheme != "https" && parsed.Scheme != "http" ||
		strings.ContainsAny(parsed.Host, "{[*") {
		return ""
	}
	return strings.ToLower(parsed.Host)
}

func (r *Reading) shownPath(name string) string {
	if paths.Within(r.Root, name) && r.Root != "/" {
		return paths.Relative(r.Root, name)
	}
	return strings.Replace(name, paths.SomeHome, "~", 1)
}

func (r *Reading) isPrintable(text string, limitBytes int) bool {
	return len(encode(text)) <= limitBytes && r.secrets.Mask(text) == text
}

// folderOfCommand returns the one folder that a command runs in, or "" for the workspace.
func (r *Reading) folderOfCommand(a action.Action) (folder string, ok bool) {
	known := slices.DeleteFunc(slices.Clone(a.Folders), func(t action.Target) bool { return t.Unresolved })
	switch {
	case a.Effect == action.Step:
		return "", true
	case len(known) != 1:
		return "", false
	case known[0].Path == r.Root:
		return "", len(known[0].Real) == 0 || known[0].Place == action.InWorkspace
	}
	return known[0].Path, len(known[0].Real) == 0 && r.isGrantableFolder(known[0].Path)
}

// folderHolding returns the one folder that holds all the paths that lie outside the session's places.
// It fails when there is none that is narrow enough to grant and fit to print.
func (r *Reading) folderHolding(targets []action.Target) (folder string, ok bool) {
	first := slices.IndexFunc(targets, action.Target.Strays)
	if first < 0 {
		return "", true
	}
	t := targets[first]
	folder = path.Dir(t.Path)
	if t.Value == "." || strings.HasSuffix(t.Value, "/") || paths.IsBroad(folder) && t.Use == action.Opens {
		folder = t.Path
	}
	return folder, r.isGrantableFolder(folder) && holds(folder, targets)
}

func (r *Reading) isGrantableFolder(folder string) bool {
	climbs := strings.Contains("/"+folder+"/", "/../")
	return !climbs && !paths.HasWildcard(folder) && !paths.IsBroad(folder) && r.isPrintable(folder, maxFolderBytes)
}

// holds reports whether a folder holds every path that lies outside the session's places.
func holds(folder string, targets []action.Target) bool {
	return !slices.ContainsFunc(targets, func(t action.Target) bool {
		outside := func(end string) bool { return !paths.Within(folder, end) || end == folder && t.Use != action.Opens }
		unclear := t.Unresolved || !paths.IsPlain(t.Value)
		return t.Strays() && (folder == "" || unclear || slices.ContainsFunc(ends(t), outside))
	})
}

// covers reports whether a grant covers an action, given the narrowest grant that would.
func (g Grant) covers(a action.Action, need *Grant) bool {
	if g.Retry || g.Key != need.Key || g.Effect != "" && g.Effect != need.Effect || need.Width&^g.Width != 0 {
		return false
	}
	if g.Effect == "" && a.Effect == action.Destroy && !alwaysDestroys(a.Kind) {
		return false
	}
	if a.Command != nil && a.Effect != action.Reads {
		return g.Folder == need.Folder && g.holdsPins(need.Pins, a.Effect == action.Unknown && !a.Looks)
	}
	return holds(g.Folder, slices.Concat(a.Folders, a.Targets)) && g.holdsPins(need.Pins, false)
}

// alwaysDestroys reports whether a tool destroys whatever its arguments, so that any grant for it was for that.
func alwaysDestroys(tool string) bool {
	return !strings.Contains(tool, " ") && withoutArguments(tool).Effect == action.Destroy
}

// holdsBelow reports whether a pin is of a folder, and what was done to that was done to this path too. A command
// that takes its input from a folder may not look into those below, as with "kubectl apply -f k8s".
func (p Pin) holdsBelow(name string) bool {
	isOwnFile := path.Dir(name) == p.Value && path.Ext(name) != ""
	return p.Role == action.Path && paths.Within(p.Value, name) && (p.Use != action.Opens || isOwnFile)
}

// holdsPins reports whether each target is one of the grant's, or below it. None of a sort may be
// left out, since a command with no target often means all.
func (g Grant) holdsPins(pins []Pin, exactly bool) bool {
	if exactly {
		return slices.Equal(g.Pins, pins)
	}
	alike := func(a, b Pin) bool { return a.Role == b.Role && a.Key == b.Key && a.Use == b.Use }
	for _, pin := range pins {
		if !slices.ContainsFunc(g.Pins, func(own Pin) bool {
			return alike(own, pin) && (own.Value == pin.Value || own.holdsBelow(pin.Value))
		}) {
			return false
		}
	}
	return !slices.ContainsFunc(g.Pins, func(own Pin) bool {
		return !slices.ContainsFunc(pins, func(pin Pin) bool { return alike(own, pin) })
	})
}
