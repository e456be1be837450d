package auto

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nod/auto/shell"
)

// Rule settles the calls that match all of its parts. The strictest rule that matches wins.
type Rule struct {
	Tool    string            // A glob. It may be left out when Command is set.
	Command string            // For shell: a program and some of its words.
	Args    map[string]string // A glob for each named argument. Paths are relative to the workspace.
	Action  string            // allow, ask or deny
}

const (
	actionAllow = "allow"
	actionAsk   = "ask"
	actionDeny  = "deny"
)

// Validate says what is wrong with a rule. A rule that is not valid makes every call ask.
func (r Rule) Validate() error {
	_, err := r.compile()
	return err
}

// rule is a valid Rule.
type rule struct {
	Rule
	command shell.Command
}

func (r Rule) compile() (rule, error) {
	if r.Tool == "" && r.Command != "" {
		r.Tool = toolShell
	}
	switch {
	case r.Action != actionAllow && r.Action != actionAsk && r.Action != actionDeny:
		return rule{}, fmt.Errorf("action is %q: use allow, ask or deny", r.Action)
	case r.Tool == "":
		return rule{}, errors.New(`tool is missing: name one, or use "*" for all`)
	case !doublestar.ValidatePattern(r.Tool):
		return rule{}, fmt.Errorf("tool %q is not a valid glob", r.Tool)
	case r.Command != "" && !matchText(r.Tool, toolShell):
		return rule{}, fmt.Errorf("command only applies to the tool shell, not to %q", r.Tool)
	case len(r.Args) > 0 && (r.Command != "" || r.Tool == toolShell && r.Action == actionAllow):
		return rule{}, errors.New("match a shell line with command alone: a glob in args cannot tell where one command ends")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Args)) {
		if name == "" || r.Args[name] == "" || !doublestar.ValidatePattern(r.Args[name]) {
			return rule{}, fmt.Errorf("args.%s: %q is not a valid glob", name, r.Args[name])
		}
	}
	if r.Command == "" {
		return rule{Rule: r}, nil
	}
	line := shell.Parse(r.Command)
	if !line.Whole || len(line.Commands) != 1 || len(line.Others) > 0 ||
		slices.ContainsFunc(line.Commands[0].Words, func(w shell.Word) bool { return w.Glob || w.Unknown }) {
		return rule{}, fmt.Errorf(`command %q must be the plain leading words of one command, such as "git push", with no wildcard`, r.Command)
	}
	return rule{r, line.Commands[0]}, nil
}

// Denies reports whether a deny rule refuses the call. Arguments that cannot be read are refused.
func (p Policy) Denies(c Call, workspace string) bool {
	if !slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Action == actionDeny }) {
		return false
	}
	call, err := parse(c, workspace)
	return err != nil || p.rulings(call).deny
}

// rulings is what the rules say about one call.
type rulings struct {
	deny, ask       bool
	mayDeny, mayAsk bool // Such a rule might match a part of the call that cannot be made out.
	broken          bool
	allows          []rule // Those that name the call's tool and arguments.
}

func (p Policy) rulings(call *parsed) (all rulings) {
	for _, written := range p.Rules {
		r, err := written.compile()
		switch {
		case err != nil:
			all.broken = true
		case r.Action == actionAllow:
			if r.allows(call) {
				all.allows = append(all.allows, r)
			}
		case r.Action == actionDeny:
			all.deny, all.mayDeny = all.deny || r.restricts(call), all.mayDeny || r.mayRestrict(call)
		default:
			all.ask, all.mayAsk = all.ask || r.restricts(call), all.mayAsk || r.mayRestrict(call)
		}
	}
	return all
}

// restricts matches a deny or ask rule, broadly.
func (r rule) restricts(call *parsed) bool {
	if !matchText(fold(r.Tool), fold(call.Tool)) {
		return false
	}
	if r.Command != "" {
		return slices.ContainsFunc(call.line.All(), func(c shell.Command) bool { return c.Resembles(r.command) })
	}
	for name, glob := range r.Args {
		values, _ := call.argument(name)
		if len(values) == 0 && call.Tool == toolSearch && name == "path" {
			values = []leaf{{text: ".", role: rolePath}}
		}
		if !slices.ContainsFunc(values, func(l leaf) bool { return call.mayMatch(glob, l) }) {
			return false
		}
	}
	return true
}

func (r rule) mayRestrict(call *parsed) bool {
	if r.Command == "" || call.Tool != toolShell {
		return len(r.Args) > 0 && call.overworked() && matchText(fold(r.Tool), fold(call.Tool))
	}
	return call.unreadable || call.line.Opaque || slices.ContainsFunc(call.line.All(), r.mayResemble)
}

// mayResemble reports whether a word that is unknown until run time could be one that the rule names.
func (r rule) mayResemble(c shell.Command) bool {
	if c.Program() != r.command.Program() {
		return false
	}
	sub, sure := c.Subcommand()
	if sub > 0 && (c.Words[sub].Unknown || c.Words[sub].Glob) {
		return true
	}
	if named, _ := r.command.Subcommand(); sure && sub > 0 && named > 0 && !strings.EqualFold(c.Words[sub].Text, r.command.Words[named].Text) {
		return false
	}
	return len(r.command.Words) > 1 && slices.ContainsFunc(c.Words[1:], func(w shell.Word) bool {
		return w.Unknown && (strings.IndexAny(w.Text, "*-") == 0 || strings.Contains(w.Text, "{"))
	})
}

// allows matches an allow rule's tool and arguments, narrowly. Its command is left to covers.
func (r rule) allows(call *parsed) bool {
	specific := r.Command != "" || len(r.Args) > 0
	if !matchText(r.Tool, call.Tool) || specific && call.extra ||
		r.Command != "" && call.Tool != toolShell || len(r.Args) > 0 && call.Tool == toolShell {
		return false
	}
	for name, glob := range r.Args {
		values, exact := call.argument(name)
		if !exact || len(values) == 0 || slices.ContainsFunc(values, func(l leaf) bool { return !call.mustMatch(glob, l) }) {
			return false
		}
	}
	return true
}

// covers reports whether the allow rules name a step's command and all that it may start.
func (all rulings) covers(s step) bool {
	names := func(c shell.Command, beyond int) bool {
		return slices.ContainsFunc(all.allows, func(r rule) bool {
			return r.Command == "" || len(r.command.Words) > beyond && c.StartsWith(r.command)
		})
	}
	return names(s.command, 0) && !slices.ContainsFunc(s.command.Inner, func(inner shell.Command) bool {
		return !names(s.command, inner.At) && !names(inner, 0)
	})
}

// argument returns the leaves under a name in any case, since some tools ignore it.
func (p *parsed) argument(name string) (values []leaf, exact bool) {
	_, exact = p.args[name]
	for key, value := range p.args {
		listed := p.Tool == toolEdit && name == "path" && key == "paths"
		if exact = exact || listed; listed || strings.EqualFold(key, name) {
			values = leaves(values, value, roleOf(name), name)
		}
	}
	return values, exact
}

// mayMatch reports whether any reading of a value matches a glob.
func (p *parsed) mayMatch(glob string, l leaf) bool {
	if !l.isPath() && matchText(fold(glob), fold(l.text)) {
		return true
	}
	if p.overworked() {
		return false // mayRestrict makes the call ask.
	}
	pattern := fold(path.Clean(glob))
	if path.IsAbs(glob) || strings.HasPrefix(glob, "~") {
		pattern = loose(resolve("/", glob))
	}
	forms := []string{path.Clean(l.text)}
	for _, end := range p.spots([]string{p.cwd}, l.name(), false) {
		name, root := loose(end.path), loose(p.root)
		if forms = append(forms, name, end.path); within(root, name) {
			forms = append(forms, relative(root, name))
		}
	}
	return slices.ContainsFunc(forms, func(form string) bool { return doublestar.MatchUnvalidated(pattern, fold(form)) })
}

// mustMatch reports whether every reading of a value matches a glob.
func (p *parsed) mustMatch(glob string, l leaf) bool {
	ends := p.spots([]string{p.cwd}, l.text, false)
	if !l.isPath() {
		return len(ends) == 1 && !p.overworked() && doublestar.MatchUnvalidated(glob, l.text)
	}
	return plainName(l.text) && !slices.ContainsFunc(ends, func(s spot) bool {
		end := s.path
		if path.IsAbs(glob) {
			return strings.HasPrefix(l.text, "~") || end == nowhere || !doublestar.MatchUnvalidated(glob, end)
		}
		return !p.inside(end) || !doublestar.MatchUnvalidated(path.Clean(glob), relative(p.workspace, end))
	})
}

// relative returns a path as seen from a folder that it is within.
func relative(folder, name string) string {
	if folder == "." {
		return name
	}
	return path.Clean("./" + name[len(folder):])
}

// matchText matches a glob against text that is no path, so that * also matches a slash.
func matchText(glob, text string) bool {
	return doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
}
