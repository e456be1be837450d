package auto_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"nod/auto"
)

// callOf reads a shell line, or "@TOOL ARGUMENTS". A tool's first argument may stand alone, and ⏎ is a line break.
func callOf(text string) auto.Call {
	c := sh(strings.ReplaceAll(text, "⏎", "\n"))
	if named, isTool := strings.CutPrefix(text, "@"); isTool {
		switch name, args, _ := strings.Cut(named, " "); {
		case strings.HasPrefix(args, "{"):
			c = tool(name, args)
		case name == "search":
			c = with(name, "pattern", args)
		default:
			c = with(name, "path", args)
		}
	}
	c.Branch = "main"
	return c
}

// withRule sets a rule for a command, or one that is written as JSON.
func withRule(action string) func(*scene, string) {
	return func(s *scene, text string) {
		rule := auto.Rule{Command: text}
		if strings.HasPrefix(text, "{") {
			rule = auto.Rule{}
			if err := json.Unmarshal([]byte(text), &rule); err != nil {
				s.Fatal(err)
			}
		}
		rule.Action = action
		s.settings.Rules = []auto.Rule{rule}
	}
}

func withAnyGrant(s *scene, text string) {
	if s.route(callOf(text)).Offer != nil {
		s.grant(callOf(text))
	}
}

// Each line of a file is a call, or "GIVEN => CALL".
func TestCases(t *testing.T) {
	runs := func(v auto.Verdict) bool { return v.Action == auto.Run }
	isBarred := func(v auto.Verdict) bool { return v.Step == auto.StepAlwaysAsks }
	isStopped := func(v auto.Verdict) bool { return v.Step == auto.StepDenyRule || v.Step == auto.StepAskRule }
	for file, group := range map[string]struct {
		given func(*scene, string)
		check func(auto.Verdict) bool
		want  bool
	}{
		"work":        {nil, runs, true},
		"not-work":    {nil, runs, false},
		"secret":      {nil, isBarred, true},
		"not-secret":  {nil, isBarred, false},
		"granted":     {withAnyGrant, runs, true},
		"not-granted": {withAnyGrant, runs, false},
		"allowed":     {withRule("allow"), runs, true},
		"not-allowed": {withRule("allow"), runs, false},
		"denied":      {withRule("deny"), isStopped, true},
		"not-denied":  {withRule("deny"), isStopped, false},
	} {
		text, err := os.ReadFile("testdata/" + file + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			s, call := newScene(t), strings.TrimRight(line, "\r\n")
			s.settings.RunSteps = group.given == nil
			if group.given != nil {
				given, later, _ := strings.Cut(call, " => ")
				group.given(s, given)
				call = later
			}
			if v := s.route(callOf(call)); group.check(v) != group.want {
				t.Errorf("%s: %s: %s (%s)", file, strings.TrimSpace(line), outcome(v), why(v))
			}
		}
	}
}

func TestALineThatMultipliesItsTextIsUnreadable(t *testing.T) {
	s := newScene(t)
	loop := "for a in {1..32}; do for b in {1..32}; do "
	for _, line := range []string{
		loop + "echo " + strings.Repeat("$a", 20000) + "; done; done",
		loop + "python3 <<'E'\n" + strings.Repeat("ab cd ", 3000) + "\nE\ndone; done",
		"a=" + strings.Repeat("x", 4000) + "; cat " + strings.Repeat("$a", 10000),
	} {
		if !s.read(sh(line)).Unreadable {
			t.Errorf("%.60s was read", line)
		}
	}
}

func TestAnAllowRuleForAHomePathIsDoubted(t *testing.T) {
	rule := auto.Rule{Tool: "read", Args: map[string]string{"path": "~/notes/**"}, Action: "allow"}
	if !strings.Contains(rule.Doubt(), "absolute path") {
		t.Errorf("doubt: %q", rule.Doubt())
	}
}
