package auto_test

import (
	"slices"
	"testing"

	"nod/auto"
)

func TestExplainNamesTheStepThatSettlesAndEveryGuardThatFires(t *testing.T) {
	s := newScene(t, auto.Rule{Command: "git push", Action: "deny"}, auto.Rule{Command: "go test", Action: "allow"})
	s.owner("Delete a.txt")
	for _, c := range []struct {
		call    auto.Call
		settles string
		fired   []string
	}{
		{sh("git push"), "deny rule", nil},
		{sh("go test ./..."), "allow rule", nil},
		{sh("ls"), "provable read", nil},
		{sh("cat .env"), "secret file", nil},
		{bySubagent(tool("bank.pay", `{}`)), "money", []string{"subagent"}},
		{bySubagent(deleteFile("a.txt")), "no way left", []string{"subagent", "changes"}},
		{deleteFile("a.txt"), "judge", []string{"changes"}},
	} {
		var settles, fired []string
		verdict := s.route(c.call)
		for step := range s.inspect(c.call).Explain(s.state, s.now) {
			if step.Fired != (step.Why != "") {
				t.Errorf("%s: %+v, want a sentence exactly when it fires", describe(c.call), step)
			}
			if step.Fired {
				fired = append(fired, step.Name)
			}
			if step.Settles {
				settles = append(settles, step.Name)
			}
			if step.Settles && verdict.Action == auto.Ask && step.Why != verdict.Why {
				t.Errorf("%s: the step says %q and the card %q", describe(c.call), step.Why, verdict.Why)
			}
		}
		missing := slices.ContainsFunc(append(c.fired, c.settles), func(name string) bool { return !slices.Contains(fired, name) })
		if !slices.Equal(settles, []string{c.settles}) || missing {
			t.Errorf("%s: settled by %v with %v fired, want %s with %v", describe(c.call), settles, fired, c.settles, c.fired)
		}
	}
}
