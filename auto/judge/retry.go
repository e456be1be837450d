package judge

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"nod/internal/work"
)

// Attempts is how often Retrying sends a request at most.
const Attempts = 2

// Retrying is a judge that bounds each attempt of another, and tries once more after an outage.
type Retrying struct {
	Inner   Judge
	Timeout time.Duration
	// Observe, if set, is told of each attempt that the caller did not cut short.
	Observe func(failure error, took time.Duration)
}

// Judge implements Judge.
func (j Retrying) Judge(ctx context.Context, r Request) (Answers, error) {
	var answers Answers
	err := work.Retry(ctx, Attempts, func() (err error) {
		began := time.Now()
		bounded, cancel := context.WithTimeout(ctx, j.Timeout)
		defer cancel()
		answers, err = r.Send(bounded, j.Inner)
		if j.Observe != nil && ctx.Err() == nil {
			j.Observe(err, time.Since(began))
		}
		if err != nil && !IsOutage(err) {
			return backoff.Permanent(err)
		}
		return err
	})
	return answers, err
}
