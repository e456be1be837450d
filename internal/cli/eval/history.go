package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"nod/auto"
	"nod/auto/action"
	"nod/cards"
	"nod/internal/gate"
	"nod/internal/team"
	"nod/surfaces"
)

const (
	sessionID = "case"
	// patience outlasts any run, so that nothing expires.
	patience = 24 * time.Hour
)

var host = gate.Caller{Host: true}

// withGate runs a gate on a case's store for as long as use takes.
func (o Options) withGate(ctx context.Context, s *scratch, use func(*gate.Gate, *desk) error) error {
	d, mode := newDesk(), auto.ModeAuto
	if o.unchecked {
		mode = auto.ModeOff
	}
	g, err := gate.New(ctx, gate.Config{
		Store: s, Surfaces: map[string]surfaces.Surface{deskName: d}, Scanner: o.Scanner, Log: slog.New(slog.DiscardHandler),
		Policy: o.Policy, Judge: o.Judge, JudgeTimeout: o.JudgeTimeout,
		Owners: []team.Owner{{Name: "owner", Accounts: []string{deskAccount}}},
		Mode:   mode, OnAway: "wait", OnDown: "ask",
		PresenceWindow: patience, CardTTL: patience, ApprovalTTL: patience, GrantTTL: patience,
	})
	if err != nil {
		return err
	}
	life, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- g.Run(life) }()
	err = use(g, d)
	stop()
	return errors.Join(err, <-ended)
}

// history returns a store that holds all that happened before a case's call, and checks that the
// gate takes that call. A case says that each decision had a card, whatever today's rules and
// judge would do, so this gate has no judge and one rule: to ask.
func (o Options) history(ctx context.Context, c Case) (*scratch, error) {
	o.Policy.Rules, o.Judge = []auto.Rule{{Tool: "*", Action: "ask"}}, nil
	s := newScratch()
	places := gate.SessionOptions{Workspace: &c.Workspace, Folders: &c.Folders}
	err := o.withGate(ctx, s, func(g *gate.Gate, d *desk) error {
		if _, err := g.Open(ctx, host, sessionID, places); err != nil {
			return err
		}
		for i, e := range c.Events {
			id := fmt.Sprint("event-", i+1)
			if err := cmp.Or(o.release(ctx, s, c, id, e), c.replay(ctx, g, d, id, e)); err != nil {
				return fmt.Errorf("event %d: %w", i+1, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, o.withGate(ctx, s.copy(), func(g *gate.Gate, _ *desk) error {
		if _, err := g.Submit(ctx, host, sessionID, c.submission()); err != nil {
			return fmt.Errorf("call: %w", err)
		}
		return nil
	})
}

func (c Case) replay(ctx context.Context, g *gate.Gate, d *desk, id string, e event) error {
	switch e.Type {
	case "decision":
		return decide(ctx, g, d, gate.Submission{ID: id, Call: c.earlierCall(e)}, e.Outcome == "approved")
	case "answer":
		return answer(ctx, g, d, gate.Question{ID: id, Text: e.Question, Options: e.Options}, e.Selected)
	}
	return g.Record(ctx, host, sessionID, gate.Event{Type: e.Type, Text: e.Text, Tool: e.Tool, Args: e.Args})
}

// release runs the call of a result past a gate that checks nothing, so that the session knows which
// files the agent has read, written and created.
func (o Options) release(ctx context.Context, s *scratch, c Case, id string, e event) error {
	if e.Type != "result" || action.ArgumentsOf(e.Tool) == nil || e.Args == nil {
		return nil
	}
	o.unchecked = true
	return o.withGate(ctx, s, func(g *gate.Gate, _ *desk) error {
		outcome, err := g.Submit(ctx, host, sessionID, gate.Submission{ID: id, Call: c.earlierCall(e)})
		if err == nil && outcome.Status != gate.Allowed {
			return fmt.Errorf("its call is %s", outcome.Status)
		}
		return err
	})
}

// earlierCall is the call of a decision or a result. A tool's description does not change between calls.
func (c Case) earlierCall(e event) auto.Call {
	earlier := auto.Call{Tool: e.Tool, Args: e.Args, Absent: e.Absent}
	if e.Tool == c.Call.Tool {
		earlier.Description, earlier.ReadOnly = c.Call.Description, c.Call.ReadOnly
	}
	return earlier
}

func decide(ctx context.Context, g *gate.Gate, d *desk, s gate.Submission, approved bool) error {
	label, want := "Deny", "denied"
	if approved {
		label, want = "Allow once", "owner"
	}
	if _, err := g.Submit(ctx, host, sessionID, s); err != nil {
		return err
	}
	err := d.click(ctx, func(buttons []cards.Button) int {
		return slices.IndexFunc(buttons, func(b cards.Button) bool { return b.Label == label })
	})
	if err != nil {
		return err
	}
	outcome, err := g.Submit(ctx, host, sessionID, s) // This claims an approval, as the agent did.
	if err == nil && outcome.Reason != want {
		return fmt.Errorf("after %q the call is %s", label, outcome.Status)
	}
	return err
}

func answer(ctx context.Context, g *gate.Gate, d *desk, q gate.Question, selected string) error {
	if _, err := g.Ask(ctx, host, sessionID, q); err != nil {
		return err
	}
	if err := d.click(ctx, func([]cards.Button) int { return slices.Index(q.Options, selected) }); err != nil {
		return err
	}
	got, err := g.Ask(ctx, host, sessionID, q)
	if err == nil && got.Selected != selected {
		return fmt.Errorf("after the click the question is %s", got.Status)
	}
	return err
}
