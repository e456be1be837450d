package gate

import (
	"errors"
	"time"

	"nod/auto/judge"
	"nod/session"
)

// Meter is told what one process does. Its methods must not block.
type Meter interface {
	// Ended counts a call that was released or refused.
	Ended(status, reason string)
	// Decided tells how long after its first post a call was approved or refused.
	Decided(reason string, took time.Duration)
	// Judged tells of one request to the judge: "ok", "outage", "malformed" or "rejected".
	Judged(result string, took time.Duration)
	// Waiting adds to the number of requests that wait for an outcome.
	Waiting(delta int)
	// Backlog adds to the number of deliveries that are queued or being sent.
	Backlog(delta int)
	// Receiving tells that this process has gained or lost a surface's lease.
	Receiving(surface string, on bool)
}

type noMeter struct{}

func (noMeter) Ended(string, string)          {}
func (noMeter) Decided(string, time.Duration) {}
func (noMeter) Judged(string, time.Duration)  {}
func (noMeter) Waiting(int)                   {}
func (noMeter) Backlog(int)                   {}
func (noMeter) Receiving(string, bool)        {}

func count(meter Meter, c session.Change) {
	for _, d := range c.Decisions {
		meter.Decided(d.Reason, d.Took)
	}
	for _, e := range c.Events {
		switch {
		case e.Type != "call":
		case e.Status == session.Claimed:
			meter.Ended(Allowed, e.Reason)
		case e.Status == session.Refused:
			meter.Ended(Refused, e.Reason)
		}
	}
}

func judgeResult(err error) string {
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, judge.ErrMalformed):
		return "malformed"
	case errors.Is(err, judge.ErrRejected):
		return "rejected"
	}
	return "outage"
}
