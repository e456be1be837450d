package auto

import (
	"path"
	"slices"
	"strings"
	"time"

	"nod/auto/shell"
)

const (
	maxGrants      = 16 // Past this the oldest lapses early.
	maxFolderBytes = 100
)

// Grant lets calls run without a card. It is meant to be stored as JSON.
type Grant struct {
	Covers string    `json:"covers"`          // For the owner to read. Masked.
	Until  time.Time `json:"until,omitzero"`  // Zero in an offer.
	Retry  bool      `json:"retry,omitempty"` // It covers one exact call, once.
	terms
}

type terms struct {
	Key string `json:"key"` // The tool or command; for a retry grant, the call's hash.
	// Kind is the denial that a session grant gets past.
	Kind string `json:"kind,omitempty"`
	// Scope is the key under which a denial ends the grant.
	Scope  string   `json:"scope"`
	Folder string   `json:"folder,omitempty"` // The one folder outside the workspace that it covers.
	Wide   widening `json:"wide,omitempty"`
	// Older is true for a retry grant that was given before the latest denial.
	Older bool `json:"older,omitempty"`
}

// need is what a session grant must hold to cover one step.
type need struct {
	terms
	covers      string
	kinds       []kind
	dirs, paths []string // Those outside the workspace.
}

// need returns nil for a step whose own card could offer no grant.
func (p profiler) need(s step) *need {
	if s.read || s.scripted || p.Subagent || p.extra || p.in.money || p.in.barred != "" || p.in.lineBarred {
		return nil
	}
	n := &need{terms: terms{Key: p.tag("grant", p.Tool), Wide: s.wide}, covers: clip(p.in.Profile.Tool, maxLabelBytes), kinds: p.kinds(s)}
	if len(n.kinds) == 0 {
		return nil
	}
	n.Kind, n.Scope = n.kinds[0].Key, n.kinds[0].Key
	if p.Tool == toolEdit || p.Tool == toolWrite {
		n.Scope = p.family()
	}
	if p.Tool == toolShell {
		name, ok := grantedName(s.command)
		if !ok {
			return nil
		}
		n.covers = p.label("", name...)
		if strings.Contains(name[0], "/") { // Which file ./build is depends on the folder.
			for _, program := range p.spots(s.dirs, name[0], false) {
				name = append(name, program.path)
			}
		}
		n.Key = p.tag(append([]string{"grant", toolShell}, name...)...)
	}
	if !p.locate(n, s) {
		return nil
	}
	return n
}

// grantedName is a command's program as it was spelled, and its subcommand.
func grantedName(c shell.Command) (name []string, ok bool) {
	name = []string{c.Words[0].Text}
	switch c.Kind() {
	case shell.Suite:
		// An option before the subcommand can change where and what it runs.
		sub, sure := c.Subcommand()
		if sub == 1 {
			name = append(name, c.Words[1].Text)
		}
		return name, sure && (sub == 1 || len(c.Words) == 1)
	case shell.Unfamiliar:
		// It may have subcommands, so an operand that looks like one narrows the grant.
		if i := slices.IndexFunc(c.Words[1:], func(w shell.Word) bool { return isBareWord(w.Text) }); i >= 0 {
			name = append(name, c.Words[i+1].Text)
		}
	case shell.Utility, shell.Interpreter:
	}
	return name, true
}

// locate finds the one folder that holds all that a step touches outside the workspace.
// It fails when there is none that is narrow enough to grant and fit to print.
func (p profiler) locate(n *need, s step) bool {
	n.dirs = slices.DeleteFunc(slices.Clone(s.dirs), func(dir string) bool { return p.inside(dir) })
	for _, spot := range s.paths {
		if !p.inside(spot.path) {
			n.paths = append(n.paths, spot.path)
		}
	}
	switch {
	case len(n.dirs) > 0:
		n.Folder = n.dirs[0]
	case len(n.paths) > 0:
		n.Folder = path.Dir(n.paths[0])
	default:
		return true
	}
	unknown := strings.HasPrefix(n.Folder, nowhere) || climbs(n.Folder) || hasWildcard(n.Folder)
	return !unknown && !isBroad(n.Folder) && len(encode(n.Folder)) <= maxFolderBytes && n.heldBy(n.Folder) &&
		p.secrets.Mask(n.Folder) == n.Folder
}

func (n *need) heldBy(folder string) bool {
	if folder == "" {
		return len(n.dirs)+len(n.paths) == 0
	}
	return !slices.ContainsFunc(n.dirs, func(dir string) bool { return !within(folder, dir) }) &&
		!slices.ContainsFunc(n.paths, func(name string) bool {
			return !within(folder, name) || name == folder && !slices.Contains(n.dirs, name)
		})
}

// offer is the grant for a call with exactly one step that is no read.
func (p profiler) offer() *Grant {
	parts := slices.DeleteFunc(slices.Clone(p.in.parts), func(pt part) bool { return pt.read })
	if len(parts) != 1 || parts[0].need == nil {
		return nil
	}
	n := parts[0].need
	var ways []string
	for i, way := range []string{"force", "recursive", "globs"} {
		if n.Wide&(1<<i) != 0 {
			ways = append(ways, way)
		}
	}
	covers := n.covers
	if len(ways) > 0 {
		covers += " (" + strings.Join(ways, ", ") + ")"
	}
	if n.Folder != "" {
		covers += " in "
		if p.workspace != "" {
			covers += "the workspace and "
		}
		covers += strings.Replace(n.Folder, someHome, "~", 1) + "/"
	}
	return &Grant{Covers: covers, terms: n.terms}
}

// Grant gives what a card offered. It gets past the earlier denial of that card's tool.
func (h *History) Grant(offer Grant, until time.Time) {
	offer.Until = until
	h.keep(offer)
}

// GrantRetry lets one exact call run once.
func (h *History) GrantRetry(p Profile, until time.Time) {
	g := Grant{Covers: clip(p.Tool, maxLabelBytes), Until: until, Retry: true, terms: terms{Key: p.Hash, Scope: p.Family}}
	if len(p.Kinds) == 1 && !p.Vague {
		g.Covers, g.Scope = p.Kinds[0].Label, p.Kinds[0].Key
	}
	h.keep(g)
}

func (h *History) keep(g Grant) {
	others := slices.DeleteFunc(slices.Clone(h.Given), func(old Grant) bool {
		old.Older = g.Older
		return old.terms == g.terms
	})
	h.Given = appendBounded(others, g, maxGrants)
}

// Ends reports whether denying this call ends a grant.
func (p Profile) Ends(g Grant) bool {
	return slices.ContainsFunc(p.Kinds, func(k kind) bool { return overlap(g.Scope, k.Key) })
}

// Revoke ends every grant.
func (h *History) Revoke() { h.Given = nil }

// Grants returns the grants that have not lapsed, oldest first.
func (h *History) Grants(now time.Time) []Grant {
	return slices.DeleteFunc(slices.Clone(h.Given), func(g Grant) bool { return !now.Before(g.Until) })
}

// Spend uses up what a verdict to run a call rested on: its retry grant, or items of the owner's
// order. Call it in the commit that approves the call.
func (h *History) Spend(p Profile, v Verdict) {
	if v.Action != Run {
		return
	}
	h.Given = slices.DeleteFunc(slices.Clone(h.Given), func(g Grant) bool { return g.Retry && g.Key == p.Hash })
	h.Spent = union(h.Spent, v.items)
}

func (h *History) retries(p Profile, now time.Time) bool {
	return slices.ContainsFunc(h.Grants(now), func(g Grant) bool {
		return g.Retry && g.Key == p.Hash && (!g.Older || !h.Avoid.meets(p.Aim))
	})
}

func (h *History) covers(n *need, grants []Grant) bool {
	return n != nil && slices.ContainsFunc(grants, func(g Grant) bool {
		// A grant for edit gets past the denial of the path on its own card, and of no other.
		stands := func(d Denial) bool { return facts{Kinds: n.kinds}.isOf(d.Key) && !overlap(g.Kind, d.Key) }
		return !g.Retry && g.Key == n.Key && n.Wide&^g.Wide == 0 && n.heldBy(g.Folder) && !slices.ContainsFunc(h.Denied, stands)
	})
}
