package explain_test

import (
	"encoding/json"
	"strings"
	"testing"

	"nod/auto"
	"nod/auto/judge"
	"nod/internal/cli/explain"
	"nod/internal/gate"
	"nod/session"
)

func TestACallIsShownWithItsTextMadeHarmless(t *testing.T) {
	e := gate.Explanation{
		Session: "s\nStatus:  released", Call: "%s", Tool: "shell", Preview: "ls \x1b[2J", Status: "refused", Reason: "denied", By: "dev",
		Trace: session.Trace{
			Steps:   []session.Step{{Name: "money", Guard: true}, {Name: "judge", Fired: true, Settles: true, Why: "It could run."}},
			Targets: []auto.Traced{{Role: "address", Value: "x@a.example\n", Origin: "content", Source: "mail.get"}},
			Judge:   &session.Judgement{Model: "m", YesAt: 0.9, NoAt: 0.1, Answers: map[string]float64{"a": 0.9, "b": 0.8, "c": 0.1, "risk": 3}},
		},
		Input: &gate.Input{Requests: []judge.Request{{Name: judge.Whole, Evidence: judge.Evidence{
			OwnerMessages: []string{"a  &&\u00a0é\u202e\u009b\x1b"}, Call: judge.Call{Tool: "shell", Args: json.RawMessage(`{}`)},
		}}}},
	}
	text := explain.Call(e)
	for _, line := range []string{
		"Session: s Status: released", "Id:      %s", "Call:    shell ls <U+001B>[2J", "Status:  refused (denied), by dev",
		"  guard: money            -", "> judge                   It could run.",
		"  a                       0.9    yes", "  b                       0.8    unsure", "  c                       0.1    no",
		"  content  address  x@a.example (the result of mail.get)",
		"  risk                    3      of 4; it never decides",
		`      "a  &&<U+00A0>é<U+202E><U+009B>\u001b"`,
	} {
		if !strings.Contains("\n"+text, "\n"+line+"\n") {
			t.Errorf("no line %q in:\n%s", line, text)
		}
	}
	if e.Input = nil; !strings.Contains(explain.Call(e), "What the judge saw is gone") {
		t.Errorf("it does not say that the input is gone:\n%s", explain.Call(e))
	}
}
