package records

import (
	"context"
	"slices"
	"sync"
)

const maxBatchJobs = 64

// job is a transition that waits for its turn.
type job struct {
	Transition
	ctx   context.Context //nolint:containedctx // Its caller's, for the one that runs it.
	taken bool            // A batch has it now.

	done  chan struct{} // Closed once the fields below are final.
	err   error
	panic any // Raised again in its caller's goroutine.
}

// queues holds each session's waiting transitions. Between processes the store's revisions keep order.
type queues struct {
	mu   sync.Mutex
	open map[string]*queue
}

type queue struct {
	turn  chan struct{} // Whoever has it runs the next batch, for all who wait.
	jobs  []*job
	users int
}

// await returns when j is done. run may be given j, others, or both. It finishes at least the first of them,
// and returns those that it did.
func (qs *queues) await(j *job, run func([]*job) (finished []*job)) error {
	q := qs.join(j)
	defer qs.leave(j.Key, q)
	for cancelled := j.ctx.Done(); ; {
		select {
		case <-j.done:
		case q.turn <- struct{}{}:
			qs.runNext(q, run)
		case <-cancelled:
			if qs.withdraw(q, j) {
				return j.ctx.Err()
			}
			cancelled = nil
		}
		select {
		case <-j.done:
			if j.panic != nil {
				panic(j.panic)
			}
			return j.err
		default:
		}
	}
}

func (qs *queues) runNext(q *queue, run func([]*job) []*job) {
	defer func() { <-q.turn }()
	taken := qs.take(q)
	if len(taken) == 0 {
		return
	}
	finished := taken
	defer func() {
		cause := recover()
		qs.mu.Lock()
		defer qs.mu.Unlock()
		for _, j := range taken {
			j.taken = false
		}
		for _, j := range finished {
			j.panic = cause
			close(j.done)
		}
		q.jobs = slices.Delete(q.jobs, 0, len(finished))
	}()
	finished = run(taken)
}

// take returns the first job, and those that can share its commit.
func (qs *queues) take(q *queue) []*job {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	count := min(1, len(q.jobs))
	for count < min(len(q.jobs), maxBatchJobs) && q.jobs[0].Brief && q.jobs[count].Brief {
		count++
	}
	for _, j := range q.jobs[:count] {
		j.taken = true
	}
	return slices.Clone(q.jobs[:count])
}

func (qs *queues) withdraw(q *queue, j *job) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	i := slices.Index(q.jobs, j)
	if i < 0 || j.taken {
		return false
	}
	q.jobs = slices.Delete(q.jobs, i, i+1)
	return true
}

func (qs *queues) join(j *job) *queue {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if qs.open == nil {
		qs.open = map[string]*queue{}
	}
	q := qs.open[j.Key]
	if q == nil {
		q = &queue{turn: make(chan struct{}, 1)}
		qs.open[j.Key] = q
	}
	q.jobs = append(q.jobs, j)
	q.users++
	return q
}

func (qs *queues) leave(key string, q *queue) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q.users--; q.users == 0 {
		delete(qs.open, key)
	}
}
