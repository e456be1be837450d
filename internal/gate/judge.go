package gate

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"nod/auto/judge"
	"nod/cards"
	"nod/internal/records"
	"nod/internal/secrets"
	"nod/internal/work"
	"nod/session"
)

const (
	judgeTries = 2
	// judgeSlack is what judging may take beyond its tries.
	judgeSlack = 3 * time.Second
	// Sessions that probe within this long of each other share one answer.
	probeSharedFor = 2 * time.Second
	maxShadows     = 32
	// maxInputs is how many of the judge's inputs a process remembers.
	maxInputs = 64
)

// consult sees a call through judging. If a result cannot be committed, the call's deadline gives it a card.
func (g *Gate) consult(ctx context.Context, key string, next *session.Consultation) {
	for next != nil {
		asked := next
		answers, failure := g.judge.consult(ctx, asked)
		// When nod is stopping, this commit gives the call its card without that wait.
		commitCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), records.CommitTimeout)
		next = nil
		judged := func(s records.Session) { next = s.Judged(asked, answers, failure) }
		err := g.sessions.VisitBriefly(commitCtx, key, judged)
		cancel()
		if err != nil {
			g.tasks.Warn("record a verdict", err)
			return
		}
	}
}

// judgeClient is this process's use of the judge.
type judgeClient struct {
	cfg            Config
	tasks          *work.Group
	masker         *secrets.Masker
	turns, shadows slots
	probes         singleflight.Group

	patience  context.Context // Ends when draining waits for no more verdicts.
	interrupt context.CancelFunc

	mu      sync.Mutex
	askedAt time.Time
	failure error
	inputs  []input // The latest, oldest first. They are never stored.
}

type input struct {
	ref     string // The call's.
	request judge.Case
}

func newJudgeClient(cfg Config, tasks *work.Group, masker *secrets.Masker) *judgeClient {
	j := &judgeClient{
		cfg: cfg, tasks: tasks, masker: masker, turns: newSlots(cfg.JudgeRequests), shadows: newSlots(maxShadows),
	}
	j.patience, j.interrupt = context.WithCancel(context.Background())
	return j
}

// consult asks what a consultation wants to know. Unless it is a shadow, the caller holds a turn.
func (j *judgeClient) consult(ctx context.Context, c *session.Consultation) (judge.Answers, error) {
	if c.Case == nil {
		return judge.Answers{}, nil
	}
	j.remember(input{c.Ref, *c.Case})
	if c.Shadow { // Nothing slows an agent whose calls all run at once, so shadows have a limit.
		share, turn := slot{of: j.shadows}, slot{of: j.turns}
		defer share.release()
		defer turn.release()
		if !share.try() || !turn.try() {
			return judge.Answers{}, errors.New("too many calls were waiting for the judge")
		}
	}
	return j.ask(ctx, func(ctx context.Context, retrying judge.Judge) (judge.Answers, error) {
		return judge.Ask(ctx, retrying, *c.Case)
	})
}

// ask gives send a judge that retries, and notes how it went.
func (j *judgeClient) ask(
	ctx context.Context, send func(context.Context, judge.Judge) (judge.Answers, error),
) (judge.Answers, error) {
	ctx, stop := work.UntilEither(ctx, j.patience)
	defer stop()
	observe := func(err error, took time.Duration) { j.cfg.Meter.Judged(judgeResult(err), took) }
	inner := containedJudge{j.cfg.Judge, j.cfg.Log}
	answers, err := send(ctx, judge.Retrying{Inner: inner, Timeout: j.cfg.JudgeTimeout, Observe: observe})
	if ctx.Err() != nil {
		return judge.Answers{}, session.ErrInterrupted
	}
	j.mu.Lock()
	j.askedAt, j.failure = time.Now(), err
	j.mu.Unlock()
	if err != nil {
		j.tasks.Warn("get a verdict from the judge", err)
		return judge.Answers{}, err
	}
	answers.Model = maskedEnds(j.masker, answers.Model, maxToolBytes/2).String()
	return answers, nil
}

// answers reports whether the judge is up.
func (j *judgeClient) answers(ctx context.Context) bool {
	up, _, _ := j.probes.Do("", func() (any, error) {
		if last := j.health(); time.Since(last.AskedAt) <= probeSharedFor {
			return !last.Down, nil
		}
		turn := slot{of: j.turns}
		defer turn.release()
		if !turn.await(ctx, judgeQueueFor) {
			return false, nil // The next probe tells.
		}
		_, err := j.ask(ctx, judge.Probe().Send)
		return !judge.IsOutage(err), nil
	})
	return up == true
}

// health is what this process last heard from the judge.
func (j *judgeClient) health() cards.JudgeHealth {
	j.mu.Lock()
	defer j.mu.Unlock()
	health := cards.JudgeHealth{Name: j.cfg.JudgeName, AskedAt: j.askedAt, Down: judge.IsOutage(j.failure)}
	if j.failure != nil {
		health.Failure = j.failure.Error()
	}
	return health
}

func (j *judgeClient) remember(in input) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.inputs = append(slices.Delete(j.inputs, 0, max(0, len(j.inputs)+1-maxInputs)), in)
}

// inputFor returns what the judge last saw of the call with this ref, or nil.
func (j *judgeClient) inputFor(ref string) *Input {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, kept := range slices.Backward(j.inputs) {
		if kept.ref == ref {
			return inputOf(kept.request)
		}
	}
	return nil
}

// containedJudge turns a panic, which would be on a request's own goroutine, into a card.
type containedJudge struct {
	inner judge.Judge
	log   *slog.Logger
}

func (j containedJudge) Judge(ctx context.Context, r judge.Request) (answers judge.Answers, err error) {
	err = judge.ErrMalformed
	defer work.Recover(j.log, nil)
	return j.inner.Judge(ctx, r)
}
