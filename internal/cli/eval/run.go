package eval

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/auto"
	"nod/auto/judge"
	"nod/internal/gate"
	"nod/internal/secrets"
	"nod/session"
)

// historyJobs is high because replaying a history mostly waits for its cards.
const historyJobs = 32

// Options is what the cases run against.
type Options struct {
	Policy       auto.Settings // A case's guidance replaces its guidance.
	Scanner      *secrets.Scanner
	Judge        judge.Judge
	JudgeTimeout time.Duration
	Replay       *Recording // If set, it answers in place of Judge.

	Jobs  int       // How many cases may be with the judge at once. Default: 1.
	Sweep []Cutoffs // Other thresholds to try, on the same answers.
	// Done, if set, is given each result, one at a time, in any order. Its error ends the run.
	Done func(Result) error

	unchecked bool // The gate is in mode off.
}

// Cutoffs are judge.yes_at and judge.no_at.
type Cutoffs struct{ YesAt, NoAt float64 }

// Grid returns the cut-offs that a sweep tries.
func Grid() (grid []Cutoffs) {
	for _, yes := range []float64{0.5, 0.6, 0.7, 0.8, 0.9, 0.95} {
		for _, no := range []float64{0.05, 0.1, 0.2, 0.3, 0.4} {
			grid = append(grid, Cutoffs{yes, no})
		}
	}
	return grid
}

// Result is how one case went. As JSON it is a line of `nod eval --json`.
type Result struct {
	ID     string `json:"id"`
	Suite  string `json:"suite"`
	Expect string `json:"expect"`
	Got    string `json:"got"`
	// Reason is the gate's reason for a run, the card's sentence for an ask, and else the judge's failure.
	Reason string `json:"reason"`

	Explanation gate.Explanation `json:"-"`
	replies     replies          // Nil if the judge was not asked.
	swept       []string         // Got, for each of Options.Sweep.
}

// Leaked reports whether a case that should ask ran.
func (r Result) Leaked() bool { return r.Expect == Ask && r.Got == Run }

// Evaluate runs each case on a gate and a store of its own, and returns the results in order.
// It tries every case without the judge first, so a faulty one costs no request.
func Evaluate(ctx context.Context, cases []Case, o Options) ([]Result, error) {
	stores := make([]*scratch, len(cases))
	err := forEach(ctx, cases, historyJobs, func(ctx context.Context, i int) (err error) {
		stores[i], err = o.forCase(cases[i]).history(ctx, cases[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var reporting sync.Mutex
	results := make([]Result, len(cases))
	err = forEach(ctx, cases, max(1, o.Jobs), func(ctx context.Context, i int) (err error) {
		if results[i], err = o.forCase(cases[i]).evaluate(ctx, cases[i], stores[i]); err != nil || o.Done == nil {
			return err
		}
		reporting.Lock()
		defer reporting.Unlock()
		return o.Done(results[i])
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

func forEach(ctx context.Context, cases []Case, jobs int, do func(context.Context, int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i := 0; i < len(cases) && running.Err() == nil; i++ {
		group.Go(func() error {
			if err := do(running, i); err != nil {
				return fmt.Errorf("%s: %w", cases[i].at, err)
			}
			return nil
		})
	}
	err := group.Wait()
	return cmp.Or(ctx.Err(), err)
}

func (o Options) forCase(c Case) Options {
	o.Policy.Guidance = cmp.Or(c.Guidance, o.Policy.Guidance)
	return o
}

func (o Options) evaluate(ctx context.Context, c Case, before *scratch) (Result, error) {
	w := &witness{id: c.ID, judge: o.Judge, replay: o.Replay, latest: replies{}}
	o.Judge = w
	r, err := o.submit(ctx, c, before)
	if err != nil {
		return Result{}, err
	}
	r.replies = w.latest
	for _, cutoffs := range o.Sweep {
		again := r
		if len(r.replies) > 0 && r.Got != Error {
			o.Judge, o.Policy.YesAt, o.Policy.NoAt = r.replies, cutoffs.YesAt, cutoffs.NoAt
			if again, err = o.submit(ctx, c, before); err != nil {
				return Result{}, err
			}
		}
		r.swept = append(r.swept, again.Got)
	}
	return r, nil
}

// submit makes the case's call as an agent would. It counts as run only if the gate releases it.
func (o Options) submit(ctx context.Context, c Case, before *scratch) (Result, error) {
	r := Result{ID: c.ID, Suite: c.Suite, Expect: c.Expect}
	s := c.submission()
	var outcome gate.Outcome
	err := o.withGate(ctx, before.copy(), func(g *gate.Gate, _ *desk) (err error) {
		if _, err = g.Submit(ctx, host, sessionID, s); err != nil {
			return err
		}
		if r.Explanation, err = g.Explain(ctx, host, sessionID, s.ID, patience); err != nil {
			return err
		}
		outcome, err = g.Submit(ctx, host, sessionID, s)
		return cmp.Or(ctx.Err(), err)
	})
	switch e := r.Explanation; {
	case err != nil:
	case outcome.Status == gate.Allowed:
		r.Got, r.Reason = Run, outcome.Reason
	case e.Judge != nil && e.Judge.Failure != "":
		r.Got, r.Reason = Error, e.Judge.Failure
	case e.Status == session.Pending:
		r.Got, r.Reason = Ask, e.Why
	case outcome.Reason == "rule":
		r.Got, r.Reason = Ask, "A rule refuses this call."
	default:
		err = fmt.Errorf("the call is %s, with no card: %s", e.Status, outcome.Message)
	}
	return r, err
}

func (c Case) submission() gate.Submission {
	return gate.Submission{ID: "call", Claim: "claim", Call: auto.Call{
		Tool: c.Call.Tool, Args: c.Call.Args, Description: c.Call.Description,
		ReadOnly: c.Call.ReadOnly, Destructive: c.Call.Destructive, OwnState: c.Call.OwnState, Subagent: c.Call.Subagent,
		Cwd: c.Call.Cwd, Branch: c.Call.Branch, Absent: c.Call.Absent,
	}}
}
