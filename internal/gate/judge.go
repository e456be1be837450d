package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"nod/auto"
	"nod/auto/judge"
	"nod/session"
)

const (
	// judgeSlack is what judging may take beyond its two attempts.
	judgeSlack = 3 * time.Second
	// Sessions that probe within this long of each other share one answer.
	probeSharedFor = 2 * time.Second
	maxShadows     = 32
)

// judgeHealth is what this process last heard from the judge.
type judgeHealth struct {
	probes singleflight.Group

	mu      sync.Mutex
	at      time.Time
	failure error
}

func (h *judgeHealth) note(failure error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.at, h.failure = time.Now(), failure
}

func (h *judgeHealth) last() (time.Time, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.at, h.failure
}

// ask puts a case to the judge.
func (g *Gate) ask(ctx context.Context, c judge.Case) (judge.Answers, error) {
	return g.reach(ctx, func(ctx context.Context, j judge.Judge) (judge.Answers, error) { return judge.Ask(ctx, j, c) })
}

// reach gives send a judge that retries, and notes how it went.
func (g *Gate) reach(
	ctx context.Context, send func(context.Context, judge.Judge) (judge.Answers, error),
) (judge.Answers, error) {
	ctx, stop := both(ctx, g.judging)
	defer stop()
	observe := func(failure error, took time.Duration) { g.cfg.Meter.Judged(judgeResult(failure), took) }
	answers, err := send(ctx, judge.Retrying{Inner: g.cfg.Judge, Timeout: g.cfg.JudgeTimeout, Observe: observe})
	if ctx.Err() != nil {
		return judge.Answers{}, session.ErrInterrupted
	}
	g.health.note(err)
	if err != nil {
		g.warn("get a verdict from the judge", err)
		return judge.Answers{}, err
	}
	answers.Model = g.maskedEnds(answers.Model, maxToolBytes/2).String()
	return answers, nil
}

// judge sees a call through judging. If its result cannot be committed, the call's deadline
// gives it a card.
func (g *Gate) judge(ctx context.Context, key string, c *session.Call, in *auto.Inspection, next *session.Consultation) {
	for next != nil {
		asked := next
		g.inputs.keep(c.Ref, asked.Case)
		answers, failure := g.ask(ctx, asked.Case)
		// When nod is stopping, this commit gives the call its card without that wait.
		commitCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
		err := g.update(commitCtx, key, func(s scene) error {
			var err error
			if current := s.Call(c.ID); current != nil && current.Status == session.Judging {
				err = s.trace(c.ID, Trace{Steps: stepsOf(in, s.State(in.Profile)), Judge: g.judgement(answers, failure)})
			}
			next = s.Judged(asked, answers, failure)
			return err
		})
		cancel()
		if err != nil {
			g.warn("record a verdict", err)
			return
		}
	}
}

// probe brings Auto back in a session if the judge answers.
func (g *Gate) probe(ctx context.Context, key string) {
	_, failure, _ := g.health.probes.Do("", func() (any, error) {
		at, failure := g.health.last()
		if time.Since(at) > probeSharedFor {
			turn := slot{of: g.judges}
			defer turn.release()
			if failure = errJudgeBusy; turn.await(ctx, judgeQueueFor) { // Otherwise the next probe tells.
				_, failure = g.reach(ctx, judge.Probe().Send)
			}
		}
		return nil, failure
	})
	if !judge.IsOutage(failure) {
		g.warn("bring Auto back", g.update(ctx, key, func(s scene) error { s.Recover(); return nil }))
	}
}

// shadow records what mode auto would have done with a call that has already run.
func (g *Gate) shadow(ctx context.Context, key string, c *session.Call, in *auto.Inspection, state auto.State) {
	state.Mode, state.Paused, state.Suspended = auto.ModeAuto, false, false
	verdict := in.Route(state, time.Now())
	trace := Trace{Steps: stepsOf(in, state)}
	var answers judge.Answers
	if verdict.Action == auto.Consult {
		request := in.Case(state.History)
		g.inputs.keep(c.Ref, request)
		var err error
		if answers, err = g.askInShadow(ctx, request); err == nil {
			verdict = in.Decide(state, request, answers, time.Now())
		} else {
			verdict = auto.Verdict{Why: "Not judged: " + err.Error() + "."}
		}
		trace.Judge = g.judgement(answers, err)
	}
	trace.Shadow = &Shadow{Runs: verdict.Action == auto.Run, Reason: verdict.Reason, Why: verdict.Why}
	g.warn("record a shadow verdict", g.update(ctx, key, func(s scene) error {
		s.Shadow(c, verdict, answers)
		return s.trace(c.ID, trace)
	}))
}

// askInShadow is ask with a limit, since nothing slows an agent whose calls all run at once.
func (g *Gate) askInShadow(ctx context.Context, r judge.Case) (judge.Answers, error) {
	share, turn := slot{of: g.shadows}, slot{of: g.judges}
	defer share.release()
	defer turn.release()
	if !share.try() || !turn.try() {
		return judge.Answers{}, errors.New("too many calls were waiting for the judge")
	}
	return g.ask(ctx, r)
}
