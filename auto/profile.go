package auto

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
)

const (
	maxKinds   = 12
	maxTargets = 16
	maxParents = 24
)

// Profile is what a later denial needs to know about a call. It is small, holds only keyed hashes
// and masked labels, and is meant to be stored as JSON.
type Profile struct {
	Hash   string `json:"hash"`             // The call's Fingerprint.
	Tool   string `json:"tool"`             // Masked.
	Masked bool   `json:"masked,omitempty"` // The call holds a credential.
	Read   bool   `json:"read,omitempty"`

	Kinds []deniable `json:"kinds,omitempty"`
	// Family is the key above the kinds of a shell line, an edit or a write.
	Family string `json:"family,omitempty"`
	// Vague is true when the call may be of any kind in its family.
	Vague bool `json:"vague,omitempty"`
	Aim   aim  `json:"aim,omitzero"`
}

// deniable is a tool in the sense of a denial: a name, a program and its subcommand, or an edited path.
// Its key is a row of tags from the general to the particular, so a shorter key covers more.
type deniable struct {
	Key   string `json:"key"`
	Label string `json:"label"`
}

func overlap(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// isOf reports whether the call is of the tool that a key names.
func (p Profile) isOf(key string) bool {
	return p.Vague && overlap(p.Family, key) || anyIsOf(p.Kinds, key)
}

func anyIsOf(kinds []deniable, key string) bool {
	return slices.ContainsFunc(kinds, func(k deniable) bool { return overlap(k.Key, key) })
}

// TakesBack reports whether denying this call withdraws an automatic approval of another: one of
// the same tool, or one that is no provable read and is aimed at the same target.
func (p Profile) TakesBack(other Profile) bool {
	sameTool := slices.ContainsFunc(p.Kinds, func(k deniable) bool { return other.isOf(k.Key) })
	return p.Hash == other.Hash || sameTool || !other.Read && p.Aim.meets(other.Aim)
}

// Ends reports whether denying this call ends a grant. Allowed work is only suspended.
func (p Profile) Ends(g Grant) bool { return !g.Work && anyIsOf(p.Kinds, g.Scope) }

// aim is what calls are aimed at.
type aim struct {
	Targets  []string `json:"targets,omitempty"`
	Parents  []string `json:"parents,omitempty"`  // The folders above the targets.
	Anywhere bool     `json:"anywhere,omitempty"` // The targets are unknown, or too many to keep.
}

// meets reports whether two aims share a target, or one's target holds the other's.
func (a aim) meets(b aim) bool {
	aimed := func(x aim) bool { return x.Anywhere || len(x.Targets) > 0 }
	return (a.Anywhere || b.Anywhere) && aimed(a) && aimed(b) ||
		share(a.Targets, b.Targets) || share(a.Targets, b.Parents) || share(a.Parents, b.Targets)
}

func share(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// digest shortens text to 64 bits, in hex.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// tag turns words into something that can be compared and stored, but not read.
// Stored denials and grants are made of tags, so the words of each must stay as they are.
func (r *Reading) tag(words ...string) string {
	return digest(r.secrets.Hash(fmt.Sprintf("%q", words)))
}

// describe fills in the profile.
func (r *Reading) describe() {
	p := &r.Profile
	switch r.Call.Tool {
	case action.ToolShell:
		p.Family = r.tag("family", action.ToolShell)
	case action.ToolEdit, action.ToolWrite:
		p.Family = r.tag("family", action.ToolEdit)
	}
	p.Vague = p.Family != "" && (r.Unreadable || r.Opaque)

	// A read that only accompanies other commands is not what the owner decides on.
	decided := slices.DeleteFunc(slices.Clone(r.Actions), action.Action.ProvesRead)
	isDeniable := func(a action.Action) bool { return a.Command != nil || a.Kind == action.ToolWrite }
	if !slices.ContainsFunc(decided, isDeniable) {
		decided = r.Actions
	}
	for _, a := range decided {
		for _, k := range r.deniables(a) {
			if len(p.Kinds) <= maxKinds && !slices.Contains(p.Kinds, k) {
				p.Kinds = append(p.Kinds, k)
			}
		}
	}
	if len(p.Kinds) == 0 || len(p.Kinds) > maxKinds {
		p.Kinds = []deniable{{p.Family, clip(p.Tool, maxLabelBytes)}}
	}
	p.Aim = r.aim(decided)
}

// deniables returns what a denial of the action would hold against.
func (r *Reading) deniables(a action.Action) (all []deniable) {
	label := func(words ...string) string {
		if shown := r.Show(strings.TrimSpace(strings.Join(words, " ")), maxLabelBytes); shown != "" {
			return shown
		}
		return clip(r.Profile.Tool, maxLabelBytes)
	}
	if r.Profile.Family == "" {
		return []deniable{{r.tag("tool", paths.Fold(r.Call.Tool)), label()}}
	}
	for c := a.Command; c != nil; c = c.StartedBy {
		key := r.Profile.Family + r.tag(c.Program)
		if c.Subcommand != "" {
			key += r.tag(paths.Fold(c.Subcommand))
		}
		all = append(all, deniable{key, label(c.Program, c.Subcommand)})
	}
	if a.Kind != action.ToolEdit && a.Kind != action.ToolWrite {
		return all
	}
	for _, t := range a.Targets[:min(len(a.Targets), maxKinds+1)] {
		for _, end := range ends(t) {
			all = append(all, deniable{r.tag("family", action.ToolEdit) + r.tag(paths.Loose(end)), label(a.Kind, t.Value)})
		}
	}
	return all
}

// writesThrough reports whether a line writes a file and runs the program that a key names, as in `echo x > f`.
func (r *Reading) writesThrough(key string) bool {
	writes := func(a action.Action) bool { return a.Kind == action.ToolWrite }
	runs := func(a action.Action) bool { return a.Command != nil && anyIsOf(r.deniables(a), key) }
	return slices.ContainsFunc(r.Actions, writes) && slices.ContainsFunc(r.Actions, runs)
}

// ends returns every path that a target may be.
func ends(t action.Target) []string { return append([]string{t.Path}, t.Real...) }

// aim takes every value for a path, so that a name meets the file of that name.
func (r *Reading) aim(actions []action.Action) aim {
	aimedAt := slices.DeleteFunc(slices.Clone(r.Mentions), func(t action.Target) bool {
		isInKind := func(a action.Action) bool { return slices.Contains(strings.Fields(a.Kind), t.Value) }
		isSetting := strings.HasPrefix(t.Value, "-") || t.Value == "true" || t.Value == "false"
		return t.Use != action.Mentioned || isSetting || slices.ContainsFunc(actions, isInKind)
	})
	for _, a := range actions {
		aimedAt = append(aimedAt, a.Targets...)
	}
	targets, parents := map[string]bool{}, map[string]bool{}
	for _, t := range aimedAt {
		if t.Unresolved || len(targets) > maxTargets || len(parents) > maxParents {
			return aim{Anywhere: true}
		}
		if t.Role != action.Path {
			t = r.Resolve(t.Value)
		}
		for _, end := range ends(t) {
			name := paths.Loose(end)
			if t.Pattern {
				name = paths.FixedFolder(name)
			}
			for targets[name] = true; name != path.Dir(name) && len(parents) <= maxParents; {
				name = path.Dir(name)
				parents[name] = true
			}
		}
	}
	tooMany := len(targets) > maxTargets || len(parents) > maxParents
	if tooMany || r.Unreadable || r.Opaque || r.MaskedArgs == nil {
		return aim{Anywhere: true}
	}
	return aim{Targets: r.targetTags(targets), Parents: r.targetTags(parents)}
}

func (r *Reading) targetTags(names map[string]bool) (all []string) {
	for _, name := range slices.Sorted(maps.Keys(names)) {
		all = append(all, r.tag("target", name))
	}
	return all
}
