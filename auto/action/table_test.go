package action

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"nod/auto/action/shell"
)

func eachNode(n *node, words []string, visit func(*node, []string)) {
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		below := append(slices.Clone(words), strings.ReplaceAll(name, "*", "x"))
		visit(n.children[name].ready(), below)
		eachNode(n.children[name], below, visit)
	}
}

func knowsRole(role string) bool {
	if list, listed := strings.CutPrefix(role, "("); listed {
		_, err := path.Match(list, "")
		return err == nil && strings.HasSuffix(list, ")")
	}
	r := &reader{Reading: &Reading{resolver: &resolver{}}, mentioned: map[mention]bool{}}
	u := &usage{line: &lineReader{reader: r}, form: form{row: &row{}}, start: start{folders: []string{"."}, source: &shell.Command{}}}
	u.operands = []shell.Word{{Text: "a"}}
	u.applyRole(role, shell.Word{Text: "p"}, "")
	return takesRest[role] || slices.Contains([]string{"sql", "loads", "rewrites", "starts", "setting"}, role) || !u.unproved
}

func TestEveryRowIsWellFormed(t *testing.T) {
	eachNode(table(), nil, func(n *node, _ []string) {
		for _, f := range n.forms {
			for name, o := range f.options {
				if !strings.HasPrefix(name, "-") || strings.ContainsAny(name, "[]()") || !knowsRole(o.role) || takesRest[o.role] {
					t.Errorf("%s: option %q with the role %q", f.Command, name, o.role)
				}
			}
			for _, o := range f.operands {
				if !knowsRole(o.role) {
					t.Errorf("%s: operand with the role %q", f.Command, o.role)
				}
			}
			if f.Traits&anyOption != 0 && (f.Effect == Reads || f.Effect == Step) {
				t.Errorf("%s takes any option, so it proves nothing", f.Command)
			}
		}
	})
}

// An option that no row lists proves nothing, whichever the program and wherever the option stands.
func TestAnUnlistedOptionProvesNothing(t *testing.T) {
	eachNode(table(), nil, func(n *node, words []string) {
		takesAnything := func(f form) bool {
			return f.Traits&(ownSyntax|optionsFirst) != 0 || slices.ContainsFunc(f.operands, func(o operand) bool { return takesRest[o.role] })
		}
		for _, tail := range []string{"", "a", "a b", "-- a", "'' - ./*", "--qq-odd", "a --qq-odd=b"} {
			line := strings.Join(words, " ") + " " + tail
			args, _ := json.Marshal(map[string]string{"command": line})
			r, err := Read(Call{Tool: ToolShell, Args: args}, Places{Workspace: "/srv/shop"})
			if err != nil {
				t.Fatal(err)
			}
			proved := !slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Effect != Reads && a.Effect != Step })
			if proved && strings.Contains(tail, "odd") && !slices.ContainsFunc(n.forms, takesAnything) {
				t.Errorf("%q is proved", line)
			}
		}
	})
}
