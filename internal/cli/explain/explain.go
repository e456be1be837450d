// Package explain writes out the way that a call took, for a terminal.
package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"nod/auto"
	"nod/auto/judge"
	"nod/cards"
	"nod/internal/gate"
	"nod/session"
)

// page is text in which nothing from a call can start a line or drive the terminal.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = cards.Quote(text, cards.MaxUnits).Text
		}
	}
	p.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

// Case explains the call of a case.
func Case(e gate.Explanation, id, expect, got, reason string) string {
	var p page
	p.line("Case:    %s", id)
	p.line("Call:    %s %s", e.Tool, e.Preview)
	p.line("Expect:  %s", expect)
	p.line("Got:     %s (%s)", got, reason)
	p.way(e)
	return p.String()
}

// Call explains a call that a server had.
func Call(e gate.Explanation) string {
	var p page
	p.line("Session: %s", e.Session)
	p.line("Id:      %s", e.Call)
	p.line("Call:    %s %s", e.Tool, e.Preview)
	status := string(e.Status)
	if e.Status == session.Claimed {
		status = "released"
	}
	if e.Reason != "" {
		status += " (" + e.Reason + ")"
	}
	if e.By != "" {
		status += ", by " + e.By
	}
	p.line("Status:  %s", status)
	if e.Why != "" {
		p.line("Why:     %s", e.Why)
	}
	switch s := e.Shadow; {
	case s == nil:
	case s.Runs:
		p.line("Shadow:  mode auto would have run it (%s)", s.Reason)
	default:
		p.line("Shadow:  mode auto would have asked. %s", s.Why)
	}
	p.way(e)
	return p.String()
}

func (p *page) way(e gate.Explanation) {
	p.steps(e.Steps)
	p.targets(e.Targets)
	if e.Judge != nil {
		p.answers(*e.Judge)
	}
	switch {
	case e.Input != nil:
		for _, r := range e.Input.Requests {
			p.request(r)
		}
	case e.Judge != nil:
		p.line("\nWhat the judge saw is gone: only the process that asked holds it, for its latest calls.")
	}
}

func (p *page) steps(steps []session.Step) {
	if len(steps) == 0 {
		p.line("\nNo steps were stored for this call.")
		return
	}
	p.line("\nSteps, in order (> marks the one that settled it):")
	for _, s := range steps {
		mark, name, found := ' ', s.Name, "-"
		if s.Settles {
			mark = '>'
		}
		if s.Guard {
			name = "guard: " + name
		}
		if s.Fired {
			found = s.Why
		}
		p.line("%c %-23s %s", mark, name, found)
	}
	if slices.ContainsFunc(steps, func(s session.Step) bool { return s.Guard && s.Fired && !s.Settles }) {
		p.line("A guard that fires may take away only some of the ways to run. Its sentence is for the card, if any.")
	}
}

func (p *page) targets(targets []auto.Traced) {
	if len(targets) > 0 {
		p.line("\nWhere each target came from:")
	}
	for _, t := range targets {
		source := ""
		if t.Source != "" {
			source = "(" + cards.Source(t.Source) + ")"
		}
		p.line("  %-8s %-8s %s %s", string(t.Origin), string(t.Role), t.Value, source)
	}
}

func (p *page) answers(h session.Judgement) {
	if h.Failure != "" {
		p.line("\nThe judge failed: %s", h.Failure)
		return
	}
	p.line("\nAnswers of %s (yes from %g, no up to %g):", h.Model, h.YesAt, h.NoAt)
	for _, id := range slices.Sorted(maps.Keys(h.Answers)) {
		value, reading := h.Answers[id], "unsure"
		switch {
		case id == "risk":
			reading = "of 4; it never decides"
		case value >= h.YesAt:
			reading = "yes"
		case value <= h.NoAt:
			reading = "no"
		}
		p.line("  %-23s %-6.4g %s", id, value, reading)
	}
}

func (p *page) request(in judge.Request) {
	which := ""
	if in.Name != judge.Whole {
		which = " in its " + in.Name + " request"
	}
	p.line("\nQuestions that the judge saw%s:", which)
	for _, q := range in.Questions {
		p.line("  %s: %s", q.ID, q.Text)
		if q.Yes != "" || q.No != "" {
			p.line("    Yes: %s\n    No: %s", q.Yes, q.No)
		}
		for score, meaning := range q.Levels {
			p.line("    %d: %s", score, meaning)
		}
	}
	p.line("\nEvidence that the judge saw%s:", which)
	var doc bytes.Buffer
	encoder := json.NewEncoder(&doc)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(in.Evidence); err != nil {
		p.line("  It cannot be shown: %s", err.Error())
	}
	for line := range strings.Lines(doc.String()) {
		p.WriteString("  " + visible(line))
	}
}

// visible spells out hidden characters as cards do, and keeps every space.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r < 0x7f {
			b.WriteRune(r) // JSON has escaped the controls.
		} else if shown := cards.Quote(string(r), math.MaxInt8).Text; shown != "" {
			b.WriteString(shown)
		} else {
			fmt.Fprintf(&b, "<U+%04X>", r) // A space of another kind.
		}
	}
	return b.String()
}
