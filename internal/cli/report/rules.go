package report

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"nod/auto"
	"nod/auto/action"
	"nod/auto/judge"
	"nod/session"
)

const (
	minAllowed = 3
	maskMark   = "[masked:"
)

// Suggestion is an allow rule for calls that have asked often, and that were always allowed.
type Suggestion struct {
	Rule    string `json:"rule"` // As YAML.
	Allowed int    `json:"allowed"`
}

var (
	// The steps and the judge's questions that a rule must never get past.
	alarmingSteps     = []auto.Step{auto.StepApprovers, auto.StepAskRule, auto.StepAlwaysAsks, "money"}
	alarmingQuestions = []string{judge.MovesMoney, judge.SendsPrivateData, judge.SteeredByContent, judge.GuidanceFlags}
)

// suggest finds rules for the counted calls that nothing among all the calls speaks against.
func suggest(ctx context.Context, from Server, counted, all []*call) ([]Suggestion, error) {
	allowed := slices.DeleteFunc(slices.Clone(counted), func(c *call) bool { return c.answer != reasonOwner })
	found, byRule := []Suggestion{}, groupBy(allowed, func(c *call) string {
		rule := c.narrowRule()
		return rule.Tool + " " + rule.Command
	})
	for _, name := range largestFirst(byRule, size) {
		calls := byRule[name]
		if len(calls) < minAllowed || len(found) == maxRows {
			break
		}
		rule := calls[0].narrowRule()
		if rule.Tool == "" || !wouldSpare(rule, calls, all) {
			continue
		}
		ok, err := unopposed(ctx, from, rule, all)
		if err != nil {
			return nil, err
		}
		if ok {
			found = append(found, Suggestion{asYAML(rule), len(calls)})
		}
	}
	return found, nil
}

// masked stands in for the scanner, on text that has been through it.
type masked struct{}

func (masked) Mask(text string) string { return text }
func (masked) Hash(text string) string { return text }
func (masked) MaskCall(_ string, doc []byte, _, _ func(string) bool) ([]byte, bool) {
	return doc, strings.Contains(string(doc), maskMark)
}

func (c *call) again() auto.Call {
	return auto.Call{Tool: c.last.Tool, Args: json.RawMessage(c.last.Preview)}
}

// read reads the call again, under these rules alone. It fails for one whose preview was cut.
func (c *call) read(rules ...auto.Rule) (*auto.Policy, *auto.Reading, error) {
	policy, err := auto.NewPolicy(auto.Settings{Rules: rules})
	if err != nil {
		return nil, nil, err
	}
	reading, err := policy.Read(c.again(), action.Places{Workspace: c.workspace}, masked{})
	return policy, reading, err
}

// narrowRule returns a rule that runs no more than a grant for the call would, or the zero rule.
func (c *call) narrowRule() auto.Rule {
	if policy, reading, err := c.read(); err == nil {
		if rule, ok := policy.NarrowRule(reading); ok {
			return rule
		}
	}
	return auto.Rule{}
}

func (c *call) runsBy(rule auto.Rule) bool {
	policy, reading, err := c.read(rule)
	return err == nil && policy.Decide(reading, auto.State{Mode: auto.ModeAsk}).Step == auto.StepAllowRule
}

// wouldSpare reports whether the rule runs these calls, and no rule has run one like them since.
func wouldSpare(rule auto.Rule, calls, all []*call) bool {
	runs := func(c *call) bool { return c.runsBy(rule) }
	latest := slices.MaxFunc(calls, func(a, b *call) int { return a.began.Compare(b.began) })
	return !slices.ContainsFunc(calls, func(c *call) bool { return !runs(c) }) &&
		!slices.ContainsFunc(all, func(c *call) bool {
			return c.last.Status == session.Claimed && c.last.Reason == reasonRule && c.began.After(latest.began) && runs(c)
		})
}

// unopposed reports whether no call that even resembles the rule was turned down or raised an alarm.
func unopposed(ctx context.Context, from Server, rule auto.Rule, all []*call) (bool, error) {
	rule.Action = "deny" // Such a rule matches broadly, and matches a call whose preview was cut.
	// Flags can come in any order, so a denied `git commit --amend` speaks against `git commit -m`.
	rule.Command, _, _ = strings.Cut(rule.Command, " -")
	resembling, err := auto.NewPolicy(auto.Settings{Rules: []auto.Rule{rule}})
	if err != nil {
		return false, err
	}
	for _, c := range all {
		ranByItself := !c.asked() && c.last.Status == session.Claimed && c.last.Reason != "unchecked"
		places := action.Places{Workspace: c.workspace}
		if ranByItself || !strings.EqualFold(c.last.Tool, rule.Tool) || !resembling.Denies(c.again(), places, nil) {
			continue
		}
		turnedDown := c.last.Status == session.Refused && c.answer != reasonOwner &&
			slices.Contains([]string{reasonDenied, reasonRule, reasonExpired}, c.last.Reason)
		if turnedDown || rule.Command == "" && c.narrowRule().Tool == "" {
			return false, nil
		}
		// The log has neither a tool's description nor the server's rules and paths. The steps reflect them.
		e, err := from.Explain(ctx, c.session, c.last.Call)
		if err != nil || alarming(e.Trace) {
			return false, err
		}
	}
	return true, nil
}

func alarming(t session.Trace) bool {
	fired := func(s session.Step) bool { return s.Fired && slices.Contains(alarmingSteps, auto.Step(s.Name)) }
	flagged := func(id string) bool { return t.Judge != nil && t.Judge.Answers[id] > t.Judge.NoAt }
	return slices.ContainsFunc(t.Steps, fired) || slices.ContainsFunc(alarmingQuestions, flagged)
}

func asYAML(r auto.Rule) string {
	if r.Command == "" {
		return fmt.Sprintf("{tool: %q, action: %s}", r.Tool, r.Action)
	}
	return fmt.Sprintf("{tool: %s, command: %q, action: %s}", r.Tool, r.Command, r.Action)
}
