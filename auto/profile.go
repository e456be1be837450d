package auto

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"nod/auto/shell"
)

const (
	maxKinds      = 8
	maxTargets    = 16
	maxParents    = 24
	maxShapes     = 16
	maxLabelBytes = 64
)

// Profile is what later decisions need to know about a call. It is small, holds only keyed hashes
// and masked labels, and is meant to be stored as JSON.
type Profile struct {
	Hash   string `json:"hash"`             // The call's Fingerprint.
	Tool   string `json:"tool"`             // Masked.
	Masked bool   `json:"masked,omitempty"` // The call holds a credential.
	facts
}

type facts struct {
	Read  bool   `json:"read,omitempty"`
	Kinds []kind `json:"kinds,omitempty"`
	// Family is the key above the kinds of a shell line, an edit or a write.
	Family string `json:"family,omitempty"`
	// Vague is true when the call may be of any kind in its family.
	Vague  bool     `json:"vague,omitempty"`
	Aim    aim      `json:"aim,omitzero"`
	Shapes []string `json:"shapes,omitempty"` // The call with one value left out, for each value.
}

// kind is a tool in the sense of a denial: a name, a program and its subcommand, or an edited path.
// Its key is a row of tags from the general to the particular, so a shorter key covers more.
type kind struct {
	Key   string `json:"key"`
	Label string `json:"label"`
}

func overlap(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// isOf reports whether the call is of the tool that a key names.
func (f facts) isOf(key string) bool {
	return f.Vague && overlap(f.Family, key) || slices.ContainsFunc(f.Kinds, func(k kind) bool { return overlap(k.Key, key) })
}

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

// TakesBack reports whether denying this call withdraws an automatic approval of another: one of
// the same tool, or one that is no provable read and is aimed at the same target.
func (p Profile) TakesBack(other Profile) bool {
	return p.Hash == other.Hash || slices.ContainsFunc(p.Kinds, func(k kind) bool { return other.isOf(k.Key) }) ||
		!other.Read && p.Aim.meets(other.Aim)
}

// digest shortens text to 64 bits, in hex.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// profiler turns a call into tags, which can be compared and stored but not read.
type profiler struct {
	*parsed
	secrets Secrets
	in      *Inspection
}

func (p profiler) tag(parts ...string) string {
	return digest(p.secrets.Hash(fmt.Sprintf("%q", parts)))
}

// label joins words of the call for the owner to read, leaving out any that a mask covers.
func (p profiler) label(first string, more ...string) string {
	for _, word := range more {
		if !p.in.Profile.Masked || bytes.Contains(p.in.Args, []byte(word)) {
			first += " " + word
		}
	}
	return clip(p.secrets.Mask(strings.TrimSpace(first)), maxLabelBytes)
}

func (p profiler) family() string {
	switch p.Tool {
	case toolShell:
		return p.tag("family", toolShell)
	case toolEdit, toolWrite:
		return p.tag("family", toolEdit)
	}
	return ""
}

// unexamined describes a call that is too large to scan, so that none of its text may be shown.
func (p profiler) unexamined() facts {
	f := facts{Family: p.family(), Aim: aim{Anywhere: true}}
	key := f.Family
	if name, ok := p.args["path"].(string); ok && key != "" && p.Tool != toolShell && len(p.links) == 0 && p.args["paths"] == nil {
		key += p.tag(loose(resolve(p.cwd, name)))
	} else if key == "" {
		key = p.tag("tool", fold(p.Tool))
	}
	f.Kinds = []kind{{key, clip(p.in.Profile.Tool, maxLabelBytes)}}
	return f
}

func (p profiler) facts(steps, whole []step) facts {
	f := facts{Read: p.in.read, Family: p.family()}
	f.Vague = f.Family != "" && (p.unreadable || p.line.Opaque)
	// A read that only accompanies other commands is not what the owner decides on.
	if slices.ContainsFunc(steps, func(s step) bool { return !s.read }) {
		isRead := func(s step) bool { return s.read }
		steps, whole = slices.DeleteFunc(slices.Clone(steps), isRead), slices.DeleteFunc(slices.Clone(whole), isRead)
	}
	for _, s := range steps {
		for _, k := range p.kinds(s) {
			if !slices.Contains(f.Kinds, k) {
				f.Kinds = append(f.Kinds, k)
			}
		}
		if len(f.Kinds) > maxKinds {
			break
		}
	}
	if len(f.Kinds) == 0 || len(f.Kinds) > maxKinds {
		f.Kinds = []kind{{f.Family, p.Tool}}
	}
	f.Aim = p.aim(whole)
	if p.in.barred == "" && !f.Read && len(p.in.Args) <= maxJudgeBytes {
		f.Shapes = p.shapes()
	}
	return f
}

func (p profiler) kinds(s step) (all []kind) {
	family := p.family()
	switch p.Tool {
	case toolShell:
		for _, c := range s.started() {
			if all = append(all, p.commandKind(c, family)); len(all) > 2*maxKinds {
				return []kind{{family, p.Tool}}
			}
		}
	case toolEdit, toolWrite:
		names, _ := p.argument("path")
		slices.SortFunc(names, func(a, b leaf) int { return strings.Compare(a.text, b.text) })
		for _, name := range names {
			for _, end := range p.ends(p.cwd, name.text) {
				all = append(all, kind{family + p.tag(loose(end)), p.label(p.Tool, name.text)})
			}
			if len(all) > 2*maxKinds {
				return []kind{{family, p.Tool}}
			}
		}
	default:
		all = []kind{{p.tag("tool", fold(p.Tool)), clip(p.in.Profile.Tool, maxLabelBytes)}}
	}
	return all
}

func (p profiler) commandKind(c shell.Command, family string) kind {
	key, program := family+p.tag(c.Program()), path.Base(c.Words[0].Text)
	if sub, sure := c.Subcommand(); sub > 0 && sure {
		return kind{key + p.tag(fold(c.Words[sub].Text)), p.label("", program, c.Words[sub].Text)}
	}
	return kind{key, p.label("", program)}
}

func (p profiler) aim(steps []step) aim {
	targets, parents := map[string]bool{}, map[string]bool{}
	for _, s := range steps {
		if s.aimless {
			return aim{Anywhere: true}
		}
		for _, t := range s.targets {
			name := loose(t.path)
			if t.glob {
				name = fixedFolder(name)
			}
			for targets[name] = true; name != path.Dir(name) && len(parents) <= maxParents; {
				name = path.Dir(name)
				parents[name] = true
			}
			if t.path == nowhere || len(targets) > maxTargets || len(parents) > maxParents {
				return aim{Anywhere: true}
			}
		}
	}
	tags := func(names map[string]bool) (all []string) {
		for _, name := range slices.Sorted(maps.Keys(names)) {
			all = append(all, p.tag("target", name))
		}
		return all
	}
	return aim{Targets: tags(targets), Parents: tags(parents), Anywhere: p.unreadable || p.line.Opaque || p.overworked()}
}

// shapes tags the call with one value left out. Two calls that share a shape differ in that value
// alone, either where it stands by itself or also inside other text.
func (p profiler) shapes() (all []string) {
	if len(p.links) > 0 {
		return nil
	}
	frame, values := p.flatten()
	p.in.items = map[string]string{}
	var tried []string
	for _, v := range values {
		if v.item == "" || slices.Contains(tried, v.item) || len(all)+2 > maxShapes {
			continue
		}
		tried = append(tried, v.item)
		var alone, inside [][]string
		for _, other := range values {
			around := []string{other.text}
			if other.item == v.item {
				around = []string{strings.TrimSuffix(other.text, v.item), ""}
			}
			alone, inside = append(alone, around), append(inside, strings.Split(other.text, v.item))
		}
		tag := func(form [][]string) string { return p.tag("shape", p.Tool, p.cwd, frame, string(encode(form))) }
		for _, shape := range slices.Compact([]string{tag(alone), tag(inside)}) {
			all, p.in.items[shape] = append(all, shape), v.item
		}
	}
	return all
}

// value is a text in a call. Its item is the end of it that the next call of a series may change.
type value struct{ text, item string }

func newValue(text string, isPath bool) value {
	item := text
	if isPath {
		item = text[strings.LastIndexByte(text, '/')+1:]
	}
	if item == "." || item == ".." || strings.HasPrefix(item, "~") || strings.ContainsAny(text, "*?") {
		item = ""
	}
	return value{text, item}
}

// flatten separates a call into its values and the frame that holds them.
func (p profiler) flatten() (frame string, values []value) {
	if p.Tool == toolShell {
		return p.flattenLine()
	}
	var blank func(any, role) any
	blank = func(v any, r role) any {
		switch v := v.(type) {
		case string:
			values = append(values, newValue(v, leaf{text: v, role: r}.isPath()))
			return ""
		case json.Number:
			values = append(values, newValue(v.String(), false))
			return 0
		case []any:
			list := make([]any, len(v))
			for i := range v {
				list[i] = blank(v[i], r)
			}
			return list
		case map[string]any:
			object := map[string]any{}
			for _, name := range slices.Sorted(maps.Keys(v)) {
				object[name] = blank(v[name], r|roleOf(name))
			}
			return object
		}
		return v
	}
	frame = string(encode(blank(p.args, 0)))
	return frame, values
}

func (p profiler) flattenLine() (frame string, values []value) {
	if !p.line.Plain || p.extra {
		return "", nil
	}
	command, _ := p.args["command"].(string)
	operators := strings.Map(func(r rune) rune {
		if strings.ContainsRune(";&|!\n", r) {
			return r
		}
		return -1
	}, command)
	fixed := [][]string{{operators}}
	for _, c := range p.line.Commands {
		sub, _ := c.Subcommand()
		kind := c.Kind()
		row := make([]string, len(c.Words))
		for i, w := range c.Words {
			if i <= sub || strings.IndexAny(w.Text, "-+:") == 0 || w.Glob || kind == shell.Interpreter {
				row[i] = fmt.Sprint(w)
			} else {
				values = append(values, newValue(w.Text, kind == shell.Utility || looksLikePath(w.Text)))
			}
		}
		fixed = append(fixed, row)
	}
	return string(encode(fixed)), values
}
