package session

import (
	"time"

	"nod/auto"
)

// Event is one line of the audit log. It commits with the transition that it describes, and
// holds the judge's answers but never its input.
type Event struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Type is "call" for each status that a call takes, or one of "shadow", "grant", "retry_grant",
	// "question", "notice", "reply", "revoke", "mode", "new", "pause", "suspend", "resume" and "recover".
	// A team also has "card", "vote", "vote_lapsed", "escalate" and "result".
	Type string `json:"type"`

	Call    string             `json:"call,omitempty"`
	Tool    string             `json:"tool,omitempty"`
	Hash    string             `json:"hash,omitempty"`
	Preview string             `json:"preview,omitempty"`
	Status  Status             `json:"status,omitempty"`
	Reason  string             `json:"reason,omitempty"`
	Why     string             `json:"why,omitempty"`
	Note    string             `json:"note,omitempty"`
	Answers map[string]float64 `json:"answers,omitempty"`
	Model   string             `json:"model,omitempty"`

	By     string    `json:"by,omitempty"`
	Mode   auto.Mode `json:"mode,omitempty"`
	Covers string    `json:"covers,omitempty"`

	// For teams.
	Requester string   `json:"requester,omitempty"`
	Approvers []string `json:"approvers,omitempty"`
	Group     string   `json:"group,omitempty"`
	Link      string   `json:"link,omitempty"`
	Result    string   `json:"result,omitempty"` // "worked" or "failed"
}

func (t *Tx) audit(e Event) {
	t.Seq++
	t.ActiveAt = t.now
	e.Seq, e.Time = t.Seq, t.now
	if t.People.Team != nil && e.Call != "" {
		e.Requester = t.People.Owner
	}
	t.events = append(t.events, e)
}

func (c *Call) event(kind string) Event {
	return Event{Type: kind, Call: c.ID, Tool: c.Profile.Tool, Hash: c.Profile.Hash, Preview: c.Preview}
}

func (t *Tx) auditStatus(c *Call) {
	e := c.event("call")
	e.Status, e.Reason, e.Why, e.By, e.Note = c.Status, c.Reason, c.Why, c.By, c.Note
	e.Answers, e.Model, e.Approvers, e.Link = c.Answers, c.Model, c.Approvers(), c.Link
	t.audit(e)
}
