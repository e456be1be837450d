package origin

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
)

const (
	maxScriptBytes = 12 << 10
	maxOutlined    = 32 // Of each of an outline's lists.
)

// Outline is what later calls need to know of one. It is masked and bounded, and meant to be stored as JSON.
type Outline struct {
	Tool    string    `json:"tool"`
	Deeds   []deed    `json:"deeds,omitempty"`
	Files   []fileUse `json:"files,omitempty"`
	Shipped string    `json:"shipped,omitempty"` // The branch that it pushes, or opens a pull request for.
	// Frame and Values are the call taken apart, so that the next of a series can be recognised.
	Frame  string   `json:"frame,omitempty"`
	Values []string `json:"values,omitempty"`
}

// deed is an action that is neither a read nor a step.
type deed struct {
	Kind    string       `json:"kind"`
	Width   action.Width `json:"width,omitempty"`
	Targets []string     `json:"targets,omitempty"`
}

// fileUse is what a call does with a path on the agent's disk.
type fileUse struct {
	Path    string `json:"path"`
	Tree    bool   `json:"tree,omitempty"` // It stands for whatever lies below, too.
	Knows   bool   `json:"knows,omitempty"`
	Changes bool   `json:"changes,omitempty"`
	Creates bool   `json:"creates,omitempty"`
	Removes bool   `json:"removes,omitempty"`
	MovedIn bool   `json:"moved_in,omitempty"` // It now holds what was somewhere else, and is there no more.

	Text *string `json:"text,omitempty"` // All that it holds afterwards.
	Old  string  `json:"old,omitempty"`
	New  string  `json:"new,omitempty"`
}

// NewOutline describes a call for the events Approved, Denied and Ran.
func NewOutline(r *action.Reading, mask func(string) string) *Outline {
	o := &Outline{Tool: clip(mask(r.Call.Tool), maxLabelBytes)}
	shown := func(text string) string { return clip(mask(text), maxLabelBytes) }
	for _, a := range r.Actions {
		if action.ArgumentsOf(r.Call.Tool) != nil {
			o.Files = append(o.Files, fileUses(r, a, mask)...)
		}
		if !needsConsent(a) || len(o.Deeds) == maxOutlined {
			continue
		}
		d := deed{Kind: shown(a.Kind), Width: a.Width}
		for _, x := range a.Targets[:min(len(a.Targets), maxOutlined/len(r.Actions)+1)] {
			d.Targets = append(d.Targets, shown(spelling(x)))
		}
		if o.Deeds = append(o.Deeds, d); ships(a) {
			o.Shipped = shown(shippedBranch(r, a))
		}
	}
	if len(o.Files) > maxOutlined || r.Unreadable {
		o.Files = []fileUse{{Path: "/", Tree: true, Changes: true}}
	}
	if len(o.Deeds) == 0 || len(r.Canonical) > action.MaxScanBytes { // Neither is part of a series.
		return o
	}
	if frame, values := takeApart(r); len(values) <= maxOutlined {
		o.Frame = digest(mask(frame))
		for _, value := range values {
			o.Values = append(o.Values, comparable(mask(value)))
		}
	}
	return o
}

func needsConsent(a action.Action) bool { return a.Effect != action.Reads && a.Effect != action.Step }

// spelling is the one form in which a target is compared with that of an earlier call.
func spelling(x action.Target) string {
	if x.Role == action.Path {
		return x.Path
	}
	return x.Value
}

var (
	scriptEndings = words.Set(".sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .pl .php .lua .go .sql .ps1")
	// Programs that show a file whole, so that the agent knows what it holds.
	showingKinds = words.Set("read cat bat nl")
)

func fileUses(r *action.Reading, a action.Action, mask func(string) string) (all []fileUse) {
	for _, x := range a.Targets {
		if x.Role != action.Path || len(x.Path) > 4*maxLabelBytes {
			continue
		}
		use := fileUse{Path: paths.FixedFolder(x.Path), Changes: x.Use != action.Opens}
		use.Removes = x.Use == action.Removes
		use.Tree = use.Changes && (x.Pattern || x.Unresolved || a.Width&action.Recursive != 0 || a.Effect == action.Destroy)
		if !x.Pattern && !x.Unresolved {
			writes := x.Use == action.Replaces || x.Use == action.Alters
			use.Path = x.Path
			use.MovedIn = writes && strings.HasSuffix(a.Kind, "mv")
			use.Creates = x.Absent && writes && !use.MovedIn
			use.Knows = showingKinds[a.Kind] || use.Creates || a.Kind == action.ToolWrite || a.Kind == action.ToolEdit
			use.noteText(r, a, x, mask)
		}
		if use.Changes || use.Knows {
			use.Path = mask(use.Path)
			all = append(all, use)
		}
	}
	return all
}

// noteText keeps what a write or an edit puts in a file that may be run.
func (use *fileUse) noteText(r *action.Reading, a action.Action, x action.Target, mask func(string) string) {
	text := strings.Join(a.Texts, "")
	runnable := scriptEndings[path.Ext(x.Path)] || path.Ext(x.Path) == "" || strings.HasPrefix(text, "#!")
	if !runnable || len(r.Canonical) > maxScriptBytes || len(a.Targets) > 1 || len(a.Texts) != 1 || mask(text) != text {
		return
	}
	switch {
	case a.Kind == action.ToolWrite && x.Use == action.Replaces:
		use.Text = &text
	case r.Call.Tool == action.ToolEdit && r.Args["patch"] == nil:
		old, _ := r.Args["old"].(string)
		use.Old, use.New = mask(old), text
	}
}

func (o *Outline) withoutFiles() *Outline {
	if o == nil {
		return &Outline{}
	}
	kept := *o
	kept.Files = nil
	return &kept
}

func (o *Outline) withoutValues() *Outline {
	if o == nil {
		return &Outline{}
	}
	return &Outline{Files: o.Files, Shipped: o.Shipped}
}

func (o *Outline) teaches() bool { return len(o.Files) > 0 || o.Shipped != "" }

// takeApart separates a call into the values that the next of a series may change, and all the rest.
func takeApart(r *action.Reading) (frame string, values []string) {
	parts := []string{r.Call.Tool, r.Cwd}
	for _, a := range r.Actions {
		parts = append(parts, a.Kind, string(a.Effect), string(rune('a'+a.Width)), a.Code)
		for _, x := range a.Targets {
			parts = append(parts, string(x.Role), x.Key)
			if x.Role == action.Path || x.Implied {
				values = append(values, spelling(x))
			}
		}
	}
	for _, c := range r.Commands {
		parts = append(parts, c.Program)
		values = append(values, c.Words()[1:]...)
	}
	for _, l := range action.Leaves(r.Args) {
		if parts = append(parts, l.Name); r.Call.Tool != action.ToolShell || l.Name != "command" {
			values = append(values, l.Text)
		}
	}
	return strings.Join(parts, "\x00"), values
}

// comparable keeps a short value, and of a long one enough to tell whether it changed.
func comparable(value string) string {
	if len(value) > maxLabelBytes {
		return digest(value)
	}
	return value
}

// nextItem returns the one target in which a call differs from an approved one, or nothing.
func (o *Outline) nextItem(r *action.Reading, frame string, values []string) string {
	if o.Frame != digest(frame) || len(o.Values) != len(values) || r.Opaque || r.Unreadable || len(r.Call.Links) > 0 {
		return ""
	}
	for _, a := range r.Actions {
		for _, x := range a.Targets {
			item := x.Value
			if x.Role == action.Path {
				item = path.Base(x.Path)
			}
			if !x.Pattern && !x.Unresolved && x.Role != action.Amount && o.differsOnlyIn(item, x.Role, values) {
				return item
			}
		}
	}
	return ""
}

// differsOnlyIn reports whether the values are the outline's, with an item in the place of one other.
func (o *Outline) differsOnlyIn(item string, role action.Role, values []string) bool {
	replaced := ""
	for i, value := range values {
		if comparable(value) == o.Values[i] {
			continue
		}
		before, after, found := strings.Cut(value, item)
		old, hasStart := strings.CutPrefix(o.Values[i], before)
		old, hasEnd := strings.CutSuffix(old, after)
		if !found || !hasStart || !hasEnd || old == "" || replaced != "" && old != replaced {
			return false
		}
		replaced = old
	}
	isTarget := func(d deed) bool {
		return slices.ContainsFunc(d.Targets, func(was string) bool {
			return was == replaced || role == action.Path && path.Base(was) == replaced
		})
	}
	return replaced != "" && slices.ContainsFunc(o.Deeds, isTarget)
}
