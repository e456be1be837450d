package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/auto"
	"nod/internal/agent/toolbox"
	"nod/internal/gate"
	"nod/internal/work"
)

const (
	pollWait = 30 * time.Second
	// A call that cannot be marked as in flight this soon after it was allowed asks the gate again.
	startWithin = 10 * time.Second
	// Calls that end within this long of each other share a message.
	gatherFor = 200 * time.Millisecond

	reasonModelDown = "model_down"
	reasonPaused    = "paused"
)

// runBatch posts the calls together, runs each once it is allowed, and closes the batch.
func (r *runner) runBatch(ctx context.Context, task string, calls []*call) error {
	open := slices.DeleteFunc(slices.Clone(calls), func(c *call) bool { return c.Done })
	group, running := errgroup.WithContext(ctx)
	var left atomic.Int64
	left.Store(int64(len(open)))
	ended := make(chan struct{})
	for _, c := range open {
		group.Go(func() error {
			j := job{runner: r, call: c, batch: calls[0].ID, subagent: task != "", resultBytes: r.resultBytes(len(calls))}
			if err := work.Safely(running, r.cfg.Log, j.run); err != nil {
				return err
			}
			if left.Add(-1) == 0 {
				close(ended)
			}
			select {
			case <-ended:
				return nil
			case <-time.After(gatherFor): // Another waits on its card, perhaps for long.
				_, err := r.speak(running)
				return err
			}
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err := r.edit(ctx, func(rec *record) { rec.closeBatch(task) })
	return err
}

// closeBatch also ends a thread that has met a pause.
func (r *record) closeBatch(task string) {
	t := r.thread(task)
	pause := ""
	for _, c := range t.Batch {
		if c.Refusal == reasonModelDown || c.Refusal == reasonPaused && pause == "" {
			pause = c.Refusal
		}
	}
	t.closeBatch()
	switch {
	case pause == "":
		return
	case task != "":
		r.call(task).Refusal = pause
	case pause == reasonPaused: // Otherwise the gate has just posted its notice.
		r.tell(warning(`The agent cannot go on while this session is paused. Reply "ok, continue".`))
	}
	r.Paused = r.Paused || task == ""
	r.end(task, subagentPaused)
}

// job sees one call through. Its call is a copy, as the record held it when the batch began.
type job struct {
	*runner
	call        *call
	batch       string
	subagent    bool
	resultBytes int
}

func (j job) run(ctx context.Context) error {
	if j.call.Sub != nil {
		return j.converse(ctx, j.call.ID) // It was allowed before a restart.
	}
	if j.call.Builtin == "" && auto.HasMask([]byte(j.call.Args)) {
		// It has a card if the key was lost while it waited. At worst that expires: nobody will claim it.
		_, _ = j.gate.Withdraw(ctx, host, j.session, j.call.ID)
		return j.notRun(ctx, "it holds a mask in place of a secret, so the owner must give that value again")
	}
	outcome, err := j.submit(ctx)
	switch {
	case isRefusal(err):
		return j.notRun(ctx, err.Error())
	case err != nil:
		return err
	case outcome.Status != gate.Allowed:
		return j.refused(ctx, outcome)
	case j.call.Builtin != "":
		return j.runBuiltin(ctx)
	}
	return j.runTool(ctx, outcome)
}

// submit returns once the call is allowed or refused. After a restart it polls the same call, with
// the same claim.
func (j job) submit(ctx context.Context) (outcome gate.Outcome, err error) {
	c := j.call
	s := gate.Submission{ID: c.ID, Claim: c.Claim, Batch: j.batch, Call: auto.Call{
		Tool: c.name(), Args: json.RawMessage(c.Args), Description: c.Tool.Description, ReadOnly: c.Tool.ReadOnly,
		Destructive: c.Tool.Destructive,
		Subagent:    j.subagent, OwnState: c.Builtin != "", Links: c.Links,
	}}
	post := func() (err error) {
		outcome, err = j.gate.Submit(ctx, host, j.session, s)
		return err
	}
	if err := cmp.Or(j.persist(ctx, post), j.withdrawIfStopped(ctx)); err != nil {
		return outcome, err
	}
	for s.Wait = pollWait; err == nil && outcome.Status == gate.Pending; {
		err = j.persist(ctx, post)
	}
	return outcome, err
}

// withdrawIfStopped follows a call's first post. A stop cancels the calls that it finds, and this
// one may have come just after it. A turn that was only taken over keeps its card.
func (j job) withdrawIfStopped(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	rec, err := j.look(ctx)
	isThis := func(c *call) bool { return c.ID == j.call.ID }
	if errors.Is(err, errNotMine) && !slices.ContainsFunc(rec.calls(), isThis) {
		_, _ = j.gate.Withdraw(ctx, host, j.session, j.call.ID) // At worst its card expires: nobody will claim it.
	}
	return err
}

func (j job) update(ctx context.Context, apply func(*record, *call)) error {
	_, err := j.edit(ctx, func(rec *record) { apply(rec, rec.call(j.call.ID)) })
	return err
}

func (j job) notRun(ctx context.Context, cause string) error {
	return j.update(ctx, func(rec *record, c *call) {
		c.finish("Not run: " + cause + ".")
		rec.tell(aside("%s was not run: "+cause+".", c.Shown))
	})
}

func (j job) refused(ctx context.Context, o gate.Outcome) error {
	result := "Not run. " + o.Message
	switch o.Reason {
	case "already_claimed": // By this very call, which was never marked as in flight.
		return j.notRun(ctx, "its approval lapsed while nod was down")
	case "rule": // No card or notice tells the owner of this one.
		return j.update(ctx, func(rec *record, c *call) {
			c.finish(result)
			rec.tell(aside("%s was not run: a rule forbids it.", c.Shown))
		})
	}
	if o.Note != "" {
		result += " The owner wrote: " + o.Note
	}
	return j.update(ctx, func(_ *record, c *call) {
		c.finish(result)
		c.Refusal = o.Reason
	})
}

// runTool runs a call at most once: only after a commit that marks it as in flight under this
// runner's lease. Whoever finds that mark reports the call as unknown.
func (j job) runTool(ctx context.Context, allowed gate.Outcome) error {
	c, args := j.call, json.RawMessage(j.call.Args)
	if !maps.Equal(j.tools.Links(c.Tool, args), c.Links) {
		return j.notRun(ctx, "its paths no longer lead where they did when it was checked")
	}
	starting, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	if err := j.update(starting, func(_ *record, c *call) { c.InFlight = true }); err != nil {
		return err
	}
	done := j.working()
	result, err := j.tools.Call(ctx, c.Tool, args)
	done()
	if ctx.Err() != nil {
		if err != nil && !errors.Is(err, toolbox.ErrNotSent) {
			return ctx.Err()
		}
		// nod is stopping, but what is known need not be reported as unknown.
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
		defer cancel()
	}
	switch {
	case errors.Is(err, toolbox.ErrNotSent):
		return j.notRun(ctx, err.Error())
	case err != nil:
		return j.update(ctx, func(rec *record, c *call) { rec.unknown(c, err.Error()) })
	}
	return j.ran(ctx, allowed, result)
}

func (j job) ran(ctx context.Context, allowed gate.Outcome, result toolbox.Result) error {
	text, told := cmp.Or(clip(result.Text, j.resultBytes), "(no output)"), ranCall{Shown: j.call.Shown}
	if result.Failed {
		text, told.Remarks = "The tool reported an error: "+text, []string{"it failed"}
	}
	if size := len(result.Text); size > j.resultBytes {
		told.Remarks = append(told.Remarks, "its result of "+sizeText(size)+" was cut to "+sizeText(j.resultBytes))
	}
	// Auto has it first, so that no call that it steers is judged without it.
	event := gate.Event{
		ID: "result/" + j.call.ID, Type: "result", Tool: j.call.name(), Args: json.RawMessage(j.call.Args), Text: text,
		Call: j.call.ID, Failed: result.Failed,
	}
	if err := j.evidence(ctx, event); err != nil {
		return err
	}
	hadCard := allowed.Reason == "owner"
	if hadCard && len(told.Remarks) == 0 {
		return j.update(ctx, func(_ *record, c *call) { c.finish(text) })
	}
	if j.subagent {
		told.Remarks = append(told.Remarks, "for a subagent")
	}
	tool := j.show(j.call.name())
	return j.update(ctx, func(rec *record, c *call) {
		if c.finish(text); hadCard {
			rec.tell(aside("Ran "+told.format()+".", told.Shown))
		} else {
			rec.Turn.Ran.add(tool, told)
		}
	})
}
