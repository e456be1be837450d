package action_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"nod/auto/action"
)

const workspace = "/srv/shop"

func shellCall(line string) action.Call {
	args, _ := json.Marshal(map[string]string{"command": line})
	return action.Call{Tool: "shell", Args: args}
}

func readCall(t testing.TB, c action.Call) *action.Reading {
	t.Helper()
	r, err := action.Read(c, action.Places{Workspace: workspace})
	if err != nil {
		t.Fatalf("%s: %v", c.Args, err)
	}
	return r
}

func readLine(t testing.TB, line string) *action.Reading {
	t.Helper()
	return readCall(t, shellCall(line))
}

// worst names the furthest that a reading goes. "look" is a read of something outside the session's places.
func worst(r *action.Reading) string {
	order := []string{"read", "step", "look", "unknown", "change", "send", "destroy", "pay", "secret"}
	furthest := 0
	for _, a := range r.Actions {
		name := cmp.Or(string(a.Effect), "unknown")
		if a.ShowsSecret {
			name = "secret"
		} else if a.Effect == action.Reads && !a.ProvesRead() {
			name = "look"
		}
		furthest = max(furthest, slices.Index(order, name))
	}
	return order[furthest]
}

func describe(r *action.Reading) string {
	var all []string
	for _, a := range r.Actions {
		text := fmt.Sprintf("%s: %s", a.Kind, cmp.Or(string(a.Effect), "unknown"))
		for _, t := range a.Targets {
			text += fmt.Sprintf(" %s=%s", t.Role, strings.TrimPrefix(cmp.Or(t.Path, t.Value), workspace+"/"))
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

// wantEffect checks how far each line goes.
func wantEffect(t *testing.T, want string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if r := readLine(t, line); worst(r) != want {
			t.Errorf("%q is %s (%s), want %s", line, worst(r), describe(r), want)
		}
	}
}

// wantUnproved checks that no line is all reads and steps.
func wantUnproved(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if r := readLine(t, line); worst(r) == "read" || worst(r) == "step" {
			t.Errorf("%q counts as a %s (%s)", line, worst(r), describe(r))
		}
	}
}
