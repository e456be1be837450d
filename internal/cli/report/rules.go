package report

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"nod/auto"
	"nod/auto/shell"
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
	plainTool = regexp.MustCompile(`^\w[\w.-]*$`)
	plainWord = regexp.MustCompile(`^[\w./:=@+-]+$`)

	// A rule for all of one of these would reach any file, address or prompt.
	boundlessTools = []string{toolShell, "read", "search", "edit", "write", "fetch", "websearch", "task", "skill"}
	// The steps and the judge's questions that a rule must never get past.
	alarmingSteps     = []string{"ask rule", "credential", "secret file", "protected path", "unreadable", "money"}
	alarmingQuestions = []string{"moves_money", "sends_private_data", "steered_by_content", "guidance_flags"}
)

// suggest finds rules for the counted calls that nothing among all the calls speaks against.
func suggest(ctx context.Context, from Server, counted, all []*call) ([]Suggestion, error) {
	allowed := slices.DeleteFunc(slices.Clone(counted), func(c *call) bool { return c.answer != reasonOwner || !c.ordinary() })
	found, kinds := []Suggestion{}, groupBy(allowed, (*call).kind)
	for _, kind := range largestFirst(kinds, size) {
		calls := kinds[kind]
		if len(calls) < minAllowed || len(found) == maxRows {
			break
		}
		rule, ok := ruleFor(calls)
		if !ok || !wouldSpare(rule, calls, all) {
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
func (masked) MaskJSON(doc []byte) ([]byte, bool) {
	return doc, strings.Contains(string(doc), maskMark)
}

func (c *call) again() auto.Call {
	return auto.Call{Tool: c.last.Tool, Args: json.RawMessage(c.last.Preview)}
}

// route takes the call's way again, under these rules alone. One whose preview was cut just asks.
func (c *call) route(rules ...auto.Rule) auto.Verdict {
	in, err := auto.Policy{Rules: rules}.Inspect(c.again(), c.workspace, masked{})
	if err != nil {
		return auto.Verdict{}
	}
	return in.Route(auto.State{Mode: auto.ModeAsk}, time.Time{})
}

// ordinary reports whether a card could offer a grant for the call, which rules out money, credentials
// and interpreters, and whether that grant would have no force, glob or folder outside the workspace.
func (c *call) ordinary() bool {
	offer := c.route().Offer
	return offer != nil && offer.Wide == 0 && offer.Folder == ""
}

// ruleFor returns the narrowest rule that names calls of one kind.
func ruleFor(calls []*call) (rule auto.Rule, ok bool) {
	rule = auto.Rule{Tool: calls[0].last.Tool, Action: "allow"}
	first, isShell := calls[0].work()
	if !isShell {
		return rule, plainTool.MatchString(rule.Tool) && !slices.Contains(boundlessTools, strings.ToLower(rule.Tool))
	}
	var words []string
	for i, word := range first.Words {
		differs := func(c *call) bool {
			other, _ := c.work()
			return len(other.Words) <= i || other.Words[i] != word
		}
		if !plainWord.MatchString(word.Text) || slices.ContainsFunc(calls, differs) {
			break
		}
		words = append(words, word.Text)
	}
	rule.Command = strings.Join(words, " ")
	// What rm or curl does is all in its operands, and ./build is whatever the agent wrote there.
	sub, _ := first.Subcommand()
	named := first.Kind() == shell.Unfamiliar || first.Kind() == shell.Suite && sub > 0
	return rule, named && len(words) > sub && plainTool.MatchString(words[0])
}

// wouldSpare reports whether the rule is valid and runs these calls, and no rule has run one like them since.
func wouldSpare(rule auto.Rule, calls, all []*call) bool {
	runs := func(c *call) bool { v := c.route(rule); return v.Action == auto.Run && v.Reason == reasonRule }
	latest := slices.MaxFunc(calls, func(a, b *call) int { return a.began.Compare(b.began) })
	return rule.Validate() == nil && !slices.ContainsFunc(calls, func(c *call) bool { return !runs(c) }) &&
		!slices.ContainsFunc(all, func(c *call) bool {
			return c.last.Status == session.Claimed && c.last.Reason == reasonRule && c.began.After(latest.began) && runs(c)
		})
}

// unopposed reports whether no call that even resembles the rule was turned down or raised an alarm.
func unopposed(ctx context.Context, from Server, rule auto.Rule, all []*call) (bool, error) {
	rule.Action = "deny" // Such a rule matches broadly, and matches a call whose preview was cut.
	// Flags can come in any order, so a denied `git commit --amend` speaks against `git commit -m`.
	rule.Command, _, _ = strings.Cut(rule.Command, " -")
	resembling := auto.Policy{Rules: []auto.Rule{rule}}
	for _, c := range all {
		ranByItself := !c.asked() && c.last.Status == session.Claimed && c.last.Reason != "unchecked"
		if ranByItself || !strings.EqualFold(c.last.Tool, rule.Tool) || !resembling.Denies(c.again(), c.workspace) {
			continue
		}
		turnedDown := c.last.Status == session.Refused && c.answer != reasonOwner &&
			slices.Contains([]string{reasonDenied, reasonRule, reasonExpired}, c.last.Reason)
		if turnedDown || rule.Command == "" && !c.ordinary() {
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
	return slices.ContainsFunc(t.Steps, func(s session.Step) bool { return s.Fired && slices.Contains(alarmingSteps, s.Name) }) ||
		t.Judge != nil && slices.ContainsFunc(alarmingQuestions, func(id string) bool { return t.Judge.Answers[id] > t.Judge.NoAt })
}

func asYAML(r auto.Rule) string {
	if r.Command == "" {
		return fmt.Sprintf("{tool: %q, action: %s}", r.Tool, r.Action)
	}
	return fmt.Sprintf("{tool: %s, command: %q, action: %s}", r.Tool, r.Command, r.Action)
}
