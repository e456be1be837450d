package auto_test

import (
	"slices"
	"testing"

	"nod/auto"
	"nod/cards"
)

func TestAVerdictNamesTheStepThatSettlesAndEveryGuardThatFires(t *testing.T) {
	s := newScene(t, auto.Rule{Command: "git push", Action: "deny"}, auto.Rule{Command: "go test", Action: "allow"})
	s.owner("Delete a.txt")
	for _, c := range []struct {
		call    auto.Call
		settles auto.Step
		fired   []string
	}{
		{sh("git push"), "deny rule", nil},
		{sh("go test ./..."), "allow rule", nil},
		{sh("ls"), "provable read", nil},
		{sh("cat .env"), auto.StepAlwaysAsks, nil},
		{bySubagent(tool("bank.pay", `{}`)), auto.StepGuards, []string{"money", "subagent"}},
		{bySubagent(deleteFile("a.txt")), auto.StepGuards, []string{"subagent", "changes"}},
		{deleteFile("a.txt"), "judge", []string{"changes"}},
	} {
		v := s.route(c.call)
		missing := slices.ContainsFunc(c.fired, func(name string) bool {
			return !slices.ContainsFunc(v.Vetoes, func(veto auto.Veto) bool { return veto.Guard == name && cards.Why(veto.Finding) != "" })
		})
		if v.Step != c.settles || missing {
			t.Errorf("%s: settled by %v with %v, want %s with %v", describe(c.call), v.Step, v.Vetoes, c.settles, c.fired)
		}
	}
}
