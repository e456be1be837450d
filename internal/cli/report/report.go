// Package report sums up a running server for its operator: how it is doing now, and how calls have fared.
package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"nod/internal/cli/audit"
	"nod/internal/gate"
	"nod/session"
)

const maxRows = 10

// Server is where the logs come from, and each call's steps.
type Server interface {
	audit.Server
	Explain(ctx context.Context, session, call string) (gate.Explanation, error)
}

// Report is how calls have fared. Each call is in one of Ran, Asked, Refused and Undecided.
type Report struct {
	Calls     int            `json:"calls"`
	Ran       map[string]int `json:"ran"`     // With no card, by reason.
	Asked     map[string]int `json:"asked"`   // By how the card ended: allowed, waiting, or a refusal's reason.
	Refused   map[string]int `json:"refused"` // With no card, by reason.
	Undecided int            `json:"undecided"`

	AsksMost []Asker      `json:"asks_most"`
	Answers  []Answers    `json:"answer_times"`
	Shadow   Shadow       `json:"shadow"`
	Rules    []Suggestion `json:"rules"`
}

// Asker is a tool, or a shell program and its subcommand, that got cards.
type Asker struct {
	Kind    string `json:"kind"`
	Cards   int    `json:"cards"`
	Allowed int    `json:"allowed"`
	Denied  int    `json:"denied"`
	Why     string `json:"why"` // The most common reason.
}

// Answers is how long one person took from a card to their answer.
type Answers struct {
	By            string  `json:"by"`
	Cards         int     `json:"cards"`
	MedianSeconds float64 `json:"median_seconds"`
	P90Seconds    float64 `json:"p90_seconds"`
	MaxSeconds    float64 `json:"max_seconds"`
}

// Shadow is what mode auto would have done with the calls that ran in mode shadow.
type Shadow struct {
	Ran      map[string]int `json:"would_run"` // By reason.
	Asked    int            `json:"would_ask"`
	AsksMost []Asker        `json:"asks_most"`
}

// Read reports on the calls of the sessions that the filter picks, if they began in its time.
// A call from any session or time can still rule out a suggestion.
func Read(ctx context.Context, from Server, f audit.Filter) (Report, error) {
	picked, err := f.Sessions(ctx, from)
	if err != nil {
		return Report{}, err
	}
	sessions, err := from.Sessions(ctx)
	if err != nil {
		return Report{}, err
	}
	ids := map[string]bool{}
	for _, s := range picked {
		ids[s.ID] = true
	}
	var all, counted []*call
	for _, s := range sessions {
		events, err := from.Audit(ctx, s.ID, 0)
		if err != nil {
			return Report{}, err
		}
		for _, c := range callsOf(s, events) {
			if all = append(all, c); ids[s.ID] && f.Covers(c.began) {
				counted = append(counted, c)
			}
		}
	}
	r := count(counted)
	r.Rules, err = suggest(ctx, from, counted, all)
	return r, err
}

func count(calls []*call) Report {
	r := Report{
		Calls: len(calls), Ran: map[string]int{}, Asked: map[string]int{}, Refused: map[string]int{},
		Shadow: Shadow{Ran: map[string]int{}},
	}
	var asked, wouldAsk []*call
	for _, c := range calls {
		switch status := c.last.Status; {
		case c.asked():
			r.Asked[c.ending()]++
			asked = append(asked, c)
		case status == session.Approved || status == session.Claimed:
			r.Ran[c.last.Reason]++
		case status == session.Refused:
			r.Refused[c.last.Reason]++
		default:
			r.Undecided++
		}
		if c.shadow != nil && c.shadow.Status == session.Approved {
			r.Shadow.Ran[c.shadow.Reason]++
		} else if c.shadow != nil {
			wouldAsk = append(wouldAsk, c)
		}
	}
	r.AsksMost, r.Answers = askers(asked, func(c *call) string { return c.why }), answerTimes(asked)
	r.Shadow.Asked, r.Shadow.AsksMost = len(wouldAsk), askers(wouldAsk, func(c *call) string { return c.shadow.Why })
	return r
}

// ending says how a call's card ended.
func (c *call) ending() string {
	switch {
	case c.answer == reasonOwner:
		return "allowed"
	case c.last.Status == session.Refused:
		return c.last.Reason
	}
	return "waiting"
}

func groupBy(calls []*call, key func(*call) string) map[string][]*call {
	groups := map[string][]*call{}
	for _, c := range calls {
		k := key(c)
		groups[k] = append(groups[k], c)
	}
	return groups
}

// largestFirst orders a map's keys by the size of their values, and then by name.
func largestFirst[V any](m map[string]V, size func(V) int) []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(size(m[b])-size(m[a]), cmp.Compare(a, b))
	})
}

func size(calls []*call) int { return len(calls) }

func askers(calls []*call, why func(*call) string) []Asker {
	rows, kinds := []Asker{}, groupBy(calls, (*call).kind)
	for _, kind := range largestFirst(kinds, size)[:min(maxRows, len(kinds))] {
		group := kinds[kind]
		answers := groupBy(group, func(c *call) string { return c.answer })
		rows = append(rows, Asker{
			Kind: kind, Cards: len(group), Allowed: len(answers[reasonOwner]), Denied: len(answers[reasonDenied]),
			Why: largestFirst(groupBy(group, why), size)[0],
		})
	}
	return rows
}

func answerTimes(asked []*call) []Answers {
	answered := slices.DeleteFunc(slices.Clone(asked), func(c *call) bool { return c.answer == "" })
	slices.SortFunc(answered, func(a, b *call) int { return cmp.Compare(a.took, b.took) })
	rows, people := []Answers{}, groupBy(answered, func(c *call) string { return c.last.By })
	for _, by := range largestFirst(people, size) {
		calls := people[by]
		percentile := func(p int) float64 { // By nearest rank.
			return calls[(len(calls)*p+99)/100-1].took.Round(100 * time.Millisecond).Seconds()
		}
		rows = append(rows, Answers{by, len(calls), percentile(50), percentile(90), percentile(100)})
	}
	return rows
}
