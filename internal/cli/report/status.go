package report

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"nod/internal/client"
	"nod/internal/gate"
	"nod/internal/inert"
)

// Status is how a server is doing now.
type Status struct {
	gate.Status
	Sessions int `json:"sessions"`
	// Attention lists the sessions that wait for someone, are paused, or are in another mode than the server.
	Attention []gate.Session `json:"attention"`
}

// ReadStatus asks the server.
func ReadStatus(ctx context.Context, c *client.Client) (Status, error) {
	server, err := c.Status(ctx)
	if err != nil {
		return Status{}, err
	}
	sessions, err := c.Sessions(ctx)
	s := Status{Status: server, Sessions: len(sessions), Attention: []gate.Session{}}
	for _, one := range sessions {
		if len(one.Pending) > 0 || one.Paused || one.Mode != server.Mode {
			s.Attention = append(s.Attention, one)
		}
	}
	return s, err
}

func (s Status) String() string {
	var b page
	b.line("nod is running, in mode %s.", s.Mode)
	b.line("  judge     %s", Judge(s.Judge))
	b.line("  surfaces  %s", strings.Join(s.Surfaces, ", "))
	for _, name := range s.NotReceiving {
		b.line("            nod is not receiving from %s: its log and nod doctor say why", name)
	}
	const noOwner = "none yet: send the pairing code from nod's log to the bot"
	b.line("  owners    %s", cmp.Or(strings.Join(s.Owners, ", "), noOwner))
	b.line("  rules     %d", s.Rules)
	b.line("  sessions  %d", s.Sessions)
	if len(s.Attention) == 0 {
		b.line("\nNo call is waiting.")
	}
	for _, one := range s.Attention {
		state := fmt.Sprintf("mode %s, %d waiting", one.Mode, len(one.Pending))
		if one.Paused {
			state += `, paused until its owner replies "ok, continue"`
		}
		b.line("\nSession %s of %s: %s", one.ID, one.Owner, state)
		for _, c := range one.Pending {
			b.line("  %s  %s %s", c.ID, c.Tool, c.Preview)
		}
	}
	return b.String()
}

// Judge says what a server last heard from its judge.
func Judge(j gate.JudgeStatus) string {
	when := j.AskedAt.Local().Format(time.DateTime)
	switch {
	case j.AskedAt.IsZero():
		return j.Name + "; not reached since nod started"
	case j.Error != "":
		return fmt.Sprintf("%s; failed at %s: %s", j.Name, when, j.Error)
	}
	return j.Name + "; last answered at " + when
}

// page is text for a terminal.
type page struct{ strings.Builder }

// line makes every argument but a number inert.
func (p *page) line(format string, args ...any) {
	for i, arg := range args {
		if _, number := arg.(int); !number {
			args[i] = inert.Line(fmt.Sprint(arg))
		}
	}
	_, _ = fmt.Fprintf(p, format+"\n", args...) // To memory.
}
