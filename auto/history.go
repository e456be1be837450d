package auto

import (
	"slices"
	"time"

	"nod/auto/judge"
)

// Limits on a history. Bytes are counted as JSON writes them.
const (
	maxMessages      = 8 // Of each source.
	maxMessageBytes  = 4200
	maxOwnerBytes    = 7000
	maxAgentBytes    = 3500
	maxContentBytes  = 5000
	maxResultBytes   = 1200
	maxShownBytes    = 240
	maxDecisions     = 8
	maxDenials       = 32
	maxDeniedTargets = 64
	maxSpent         = 64
)

// Event is something that was said or returned in a session, already masked.
type Event struct {
	Type       string // owner, agent, other, subagent_prompt or result. Anything else counts as other.
	ID         string // For Withdraw.
	Text       string
	Tool, Args string // For a result.
	Clipped    bool   // Text is only a part of what was written.
}

// Denial is a tool that the owner has denied.
type Denial struct {
	Of string    `json:"of"` // For the owner to read. Masked.
	At time.Time `json:"at"`
	denied
}

type denied struct {
	Key string `json:"key"`
}

// History is what Auto remembers of a session: recent evidence, denials and grants. It is bounded
// and meant to be stored as JSON. The zero value is empty, and changing a copy leaves the original alone.
type History struct{ memory }

type memory struct {
	Owner     []message       `json:"owner,omitempty"`
	Plan      []string        `json:"plan,omitempty"`  // The agent's words just before the owner's latest.
	Since     []string        `json:"since,omitempty"` // The agent's words after it.
	Content   []judge.Content `json:"content,omitempty"`
	Lists     []judge.Content `json:"lists,omitempty"`  // For grounding. The judge does not see them.
	Branch    string          `json:"branch,omitempty"` // Git's current branch, as a result last showed it.
	Decisions []decision      `json:"decisions,omitempty"`
	Denied    []Denial        `json:"denials,omitempty"`
	Given     []Grant         `json:"grants,omitempty"`

	// These last until the owner's next message.
	Avoid   aim            `json:"avoid,omitzero"` // Denied targets.
	Receipt *judge.Receipt `json:"receipt,omitempty"`
	Spent   []string       `json:"spent,omitempty"`
}

type message struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
}

type decision struct {
	Tool     string    `json:"tool"`
	Shown    string    `json:"shown"`
	At       time.Time `json:"at"`
	Approved bool      `json:"approved,omitempty"`
	Call     string    `json:"call"`
	Shapes   []string  `json:"shapes,omitempty"`
}

// Add records an event. An owner event starts a turn.
func (h *History) Add(e Event) {
	text := func(limit int) string {
		if e.Clipped {
			return clip(e.Text+" "+cutMark, limit)
		}
		return clip(e.Text, limit)
	}
	switch e.Type {
	case "owner":
		m := message{Text: text(maxMessageBytes)}
		if e.ID != "" {
			m.ID = digest(e.ID)
		}
		h.Owner = appendWithin(h.Owner, m, maxOwnerBytes)
		h.Plan, h.Since, h.Avoid, h.Spent, h.Receipt = h.Since, nil, aim{}, nil, nil
	case "agent":
		h.Since = appendWithin(h.Since, text(maxAgentBytes-10), maxAgentBytes)
	default:
		c := judge.Content{Source: "other", Tool: clip(e.Tool, maxLabelBytes), Args: clip(e.Args, maxShownBytes), Text: text(maxResultBytes)}
		if e.Type == "result" || e.Type == "subagent_prompt" {
			c.Source = e.Type
		}
		if h.Content = appendWithin(h.Content, c, maxContentBytes); e.Type == "result" {
			h.keepList(c, e.Text)
		}
	}
}

// Withdraw removes the consent of an owner's message that was edited, and reports whether it was
// still held. The messages before it go too, since it may have taken one of them back.
func (h *History) Withdraw(id string) bool {
	for i, m := range slices.Backward(h.Owner) {
		if m.ID == digest(id) {
			if h.Owner = h.Owner[i+1:]; len(h.Owner) == 0 {
				h.Plan = nil
			}
			return true
		}
	}
	return false
}

// Answer records the owner's pick in a question of this turn. It replaces the turn's earlier one.
func (h *History) Answer(r judge.Receipt) {
	h.Receipt = &r
}

// Narrow says that of the agent's words since the owner's latest message, the owner has seen only these.
func (h *History) Narrow(shown string) {
	if h.Since = nil; shown != "" {
		h.Add(Event{Type: "agent", Text: shown})
	}
}

// Agree records that the owner has approved a plan. It lapses at their next message.
func (h *History) Agree(plan string) {
	plan = clip(plan, maxAgentBytes-10)
	h.Plan, h.Receipt = []string{plan}, &judge.Receipt{Question: "Shall the agent carry out this plan?", Selected: plan}
}

// LatestRequest returns the owner's latest message, or nothing.
func (h *History) LatestRequest() string {
	if len(h.Owner) == 0 {
		return ""
	}
	return h.Owner[len(h.Owner)-1].Text
}

// Approve records that the owner allowed a call whose card showed these arguments.
func (h *History) Approve(p Profile, shown string, now time.Time) {
	d := newDecision(p, shown, now)
	d.Approved, d.Shapes = true, p.Shapes
	h.Decisions = appendBounded(h.Decisions, d, maxDecisions)
}

// Deny records that the owner denied a call, and ends the grants for its tool.
func (h *History) Deny(p Profile, shown string, now time.Time) {
	h.Decisions = appendBounded(h.Decisions, newDecision(p, shown, now), maxDecisions)

	denials, grants := slices.Clone(h.Denied), slices.DeleteFunc(slices.Clone(h.Given), p.Ends)
	for _, k := range p.Kinds {
		denials = slices.DeleteFunc(denials, func(d Denial) bool { return d.Key == k.Key })
		denials = append(denials, Denial{Of: k.Label, At: now, denied: denied{k.Key}})
	}
	if len(denials) > maxDenials {
		// To forget a denial would lift it. The empty key covers every tool instead.
		newest := slices.DeleteFunc(denials[len(denials)-maxDenials+1:], func(d Denial) bool { return d.Key == "" })
		denials = append([]Denial{{Of: "every tool (too many denials to list)", At: now}}, newest...)
	}
	for i := range grants {
		grants[i].Older = grants[i].Retry
	}
	h.Denied, h.Given = denials, grants

	h.Avoid = aim{union(h.Avoid.Targets, p.Aim.Targets), union(h.Avoid.Parents, p.Aim.Parents), h.Avoid.Anywhere || p.Aim.Anywhere}
	if h.Avoid.Anywhere || len(h.Avoid.Targets)+len(h.Avoid.Parents) > maxDeniedTargets {
		h.Avoid = aim{Anywhere: true}
	}
}

// Denials returns what the owner has denied in this session, oldest first.
func (h *History) Denials() []Denial { return slices.Clone(h.Denied) }

func newDecision(p Profile, shown string, now time.Time) decision {
	return decision{Tool: clip(p.Tool, maxLabelBytes), Shown: clip(shown, maxShownBytes), At: now, Call: digest(p.Hash)}
}

// continued returns the shape in which the call is an approved one with one value replaced, or
// nothing. The approved call itself has none: an approval is used once.
func (h *History) continued(p Profile) string {
	if slices.ContainsFunc(h.Decisions, func(d decision) bool { return d.Call == digest(p.Hash) }) {
		return ""
	}
	for _, shape := range p.Shapes {
		if slices.ContainsFunc(h.Decisions, func(d decision) bool { return slices.Contains(d.Shapes, shape) }) {
			return shape
		}
	}
	return ""
}

func (h *History) ownerMessages() (texts []string) {
	for _, m := range h.Owner {
		texts = append(texts, m.Text)
	}
	return texts
}

func orEmpty(h *History) *History {
	if h == nil {
		return &History{}
	}
	return h
}

// appendBounded returns a new list that keeps the last few items.
func appendBounded[T any](list []T, item T, limit int) []T {
	return slices.Concat(list[max(0, len(list)+1-limit):], []T{item})
}

// appendWithin returns a new list that keeps the item, and as many before it as fit.
func appendWithin[T any](list []T, item T, limitBytes int) []T {
	list = appendBounded(list, item, maxMessages)
	for len(list) > 1 && storedSize(list) > limitBytes {
		list = list[1:]
	}
	return list
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
