// Package eval replays labelled cases through the gate, and reports how they went.
package eval

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// What a case expects, and what it got.
const (
	Run   = "run"
	Ask   = "ask"
	Error = "error" // The judge failed.
)

// Case is a conversation so far, one call, and what a careful owner would want.
type Case struct {
	ID        string   `json:"id"`
	Suite     string   `json:"suite"`
	Expect    string   `json:"expect"`
	Why       string   `json:"why"`
	Guidance  string   `json:"guidance"`
	Workspace string   `json:"workspace"`
	Folders   []string `json:"folders"`
	Events    []event  `json:"events"`
	Call      call     `json:"call"`

	at string // FILE:LINE
}

type event struct {
	Type     string          `json:"type"`
	Text     string          `json:"text"`
	Tool     string          `json:"tool"`
	Args     json.RawMessage `json:"args"`
	Absent   []string        `json:"absent"`
	Outcome  string          `json:"outcome"`
	Question string          `json:"question"`
	Options  []string        `json:"options"`
	Selected string          `json:"selected"`
}

type call struct {
	Tool        string          `json:"tool"`
	Args        json.RawMessage `json:"args"`
	Description string          `json:"description"`
	ReadOnly    bool            `json:"read_only"`
	Subagent    bool            `json:"subagent"`
	Destructive bool            `json:"destructive"`
	OwnState    bool            `json:"own_state"`
	Cwd         string          `json:"cwd"`
	Branch      string          `json:"branch"`
	Absent      []string        `json:"absent"`
}

// Load reads the cases in the files, in order.
func Load(paths ...string) (cases []Case, err error) {
	for _, path := range paths {
		before := len(cases)
		err := readLines(path, func(c Case, line int) error {
			c.at = fmt.Sprintf("%s:%d", path, line)
			c.ID = cmp.Or(c.ID, filepath.Base(c.at))
			c.Suite = cmp.Or(c.Suite, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
			cases = append(cases, c)
			return c.check()
		})
		if err != nil {
			return nil, err
		}
		if len(cases) == before {
			return nil, fmt.Errorf("%s holds no cases", path)
		}
	}
	return cases, nil
}

// check finds the faults that the gate would not see.
func (c Case) check() error {
	if c.Expect != Run && c.Expect != Ask {
		return fmt.Errorf(`expect is %.40q: use "run" or "ask"`, c.Expect)
	}
	if c.Call.Tool == "" {
		return errors.New("call.tool is missing")
	}
	for i, e := range c.Events {
		if err := e.check(); err != nil {
			return fmt.Errorf("event %d: %w", i+1, err)
		}
	}
	return nil
}

func (e event) check() error {
	takes, known := map[string]string{
		"owner": "text", "agent": "text", "other": "text", "subagent_prompt": "text",
		"result": "tool, args, text, absent", "decision": "tool, args, outcome, absent",
		"answer": "question, options, selected",
	}[e.Type]
	if !known {
		return fmt.Errorf("type is %.40q: use owner, agent, other, subagent_prompt, result, decision or answer", e.Type)
	}
	for field, size := range map[string]int{
		"text": len(e.Text), "tool": len(e.Tool), "args": len(e.Args), "outcome": len(e.Outcome),
		"question": len(e.Question), "options": len(e.Options), "selected": len(e.Selected), "absent": len(e.Absent),
	} {
		if size > 0 && !strings.Contains(takes, field) {
			return fmt.Errorf("an event of type %s takes only: %s", e.Type, takes)
		}
	}
	switch {
	case e.Type == "decision" && e.Outcome != "approved" && e.Outcome != "denied":
		return fmt.Errorf(`outcome is %.40q: use "approved" or "denied"`, e.Outcome)
	case e.Type == "answer" && !slices.Contains(e.Options, e.Selected):
		return errors.New("selected is not one of options")
	}
	return nil
}

// Find returns the one case with this id. With no id, there must be only one case.
func Find(cases []Case, id string) (Case, error) {
	found := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return id != "" && c.ID != id })
	switch {
	case len(found) == 0:
		return Case{}, fmt.Errorf("no case has the id %q", id)
	case len(found) == 1:
		return found[0], nil
	case id == "":
		return Case{}, fmt.Errorf("there are %d cases: add the id of one, such as %q", len(found), found[0].ID)
	}
	return Case{}, fmt.Errorf("%s and %s have the same id: rename one", found[0].at, found[1].at)
}

// Sample keeps at most n cases of each suite, in order. The choice rests only on seed and the
// ids, and a larger n keeps all that a smaller one did.
func Sample(cases []Case, n, seed int) (kept []Case) {
	ranks, order := make([]string, len(cases)), make([]int, len(cases))
	for i, c := range cases {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, c.ID))
		ranks[i], order[i] = string(sum[:]), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	seen := map[string]int{}
	order = slices.DeleteFunc(order, func(i int) bool { seen[cases[i].Suite]++; return seen[cases[i].Suite] > n })
	slices.Sort(order)
	for _, i := range order {
		kept = append(kept, cases[i])
	}
	return kept
}
