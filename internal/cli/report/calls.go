package report

import (
	"slices"
	"strings"
	"time"

	"nod/auto/action"
	"nod/internal/gate"
	"nod/session"
)

const (
	toolShell     = "shell"
	reasonOwner   = "owner"
	reasonDenied  = "denied"
	reasonExpired = "expired"
	reasonRule    = "rule"
)

// call is what the audit log tells of one call.
type call struct {
	session, workspace string
	began              time.Time
	last               session.Event // Its latest status.

	askedAt time.Time     // When it got a card, if it did.
	why     string        // Why it asked.
	answer  string        // The owner's: reasonOwner, reasonDenied or none.
	took    time.Duration // From the card to the answer.
	shadow  *session.Event
}

// callsOf gathers a session's events by call, in the order in which the calls began.
func callsOf(s gate.Session, events []session.Event) (calls []*call) {
	byID := map[string]*call{}
	for _, e := range events {
		c := byID[e.Call]
		switch {
		case e.Type == "shadow" && c != nil:
			c.shadow = &e
		case e.Type == "call":
			if c == nil {
				c = &call{session: s.ID, workspace: s.Workspace, began: e.Time}
				byID[e.Call], calls = c, append(calls, c)
			}
			c.advance(e)
		}
	}
	return calls
}

func (c *call) advance(e session.Event) {
	c.last = e
	switch {
	case e.Status == session.Pending:
		c.askedAt, c.why = e.Time, e.Why
	case c.answer == "" && c.asked() && (e.Reason == reasonOwner || e.Reason == reasonDenied):
		c.answer, c.took = e.Reason, max(0, e.Time.Sub(c.askedAt))
	}
}

func (c *call) asked() bool { return !c.askedAt.IsZero() }

// kind is the call's tool or, for shell, the kind of its first command that is no read.
func (c *call) kind() string {
	reading, err := action.Read(c.again(), action.Places{Workspace: c.workspace})
	if err != nil || c.last.Tool != action.ToolShell { // The preview may have been cut.
		return c.last.Tool
	}
	commands := slices.DeleteFunc(slices.Clone(reading.Actions), func(a action.Action) bool { return a.Command == nil })
	if len(commands) == 0 {
		return c.last.Tool
	}
	first := max(0, slices.IndexFunc(commands, func(a action.Action) bool { return a.Effect != action.Reads }))
	kind, _, _ := strings.Cut(commands[first].Kind, " -")
	return action.ToolShell + ": " + kind
}
