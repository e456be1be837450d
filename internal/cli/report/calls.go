package report

import (
	"encoding/json"
	"path"
	"time"

	"nod/auto/shell"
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

// line is a shell call's command. It is not Whole for another tool, or when the preview was cut.
func (c *call) line() shell.Line {
	var args struct{ Command string }
	if c.last.Tool != toolShell || json.Unmarshal([]byte(c.last.Preview), &args) != nil {
		return shell.Line{}
	}
	return shell.Parse(args.Command)
}

// work returns the first command of a shell call that is no read, or else its first.
func (c *call) work() (shell.Command, bool) {
	commands := c.line().Commands
	for _, command := range commands {
		if _, reads := command.Reads(); !reads {
			return command, true
		}
	}
	if len(commands) == 0 {
		return shell.Command{}, false
	}
	return commands[0], true
}

// kind is the call's tool or, for shell, its program and subcommand.
func (c *call) kind() string {
	command, ok := c.work()
	if !ok {
		return c.last.Tool
	}
	kind := toolShell + ": " + path.Base(command.Words[0].Text)
	if sub, sure := command.Subcommand(); sub > 0 && sure {
		kind += " " + command.Words[sub].Text
	}
	return kind
}
