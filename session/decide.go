package session

import (
	"errors"
	"strings"
	"time"

	"nod/auto"
	"nod/auto/judge"
	"nod/cards"
)

// ErrInterrupted is the judge's error when nod stopped waiting for it. It is no outage.
var ErrInterrupted = errors.New("judging was interrupted")

// Submission is a call's first post.
type Submission struct {
	ID, Ref      string
	Inspection   *auto.Inspection
	Preview      string
	Shown        cards.Call // The whole call, masked.
	Cwd          string
	Batch        string
	AbandonAfter time.Duration
	Desk         bool
}

// Submit adds a call and takes it as far as it goes without a judge. It returns no call while the
// transition needs more than it was given.
func (t *Tx) Submit(s Submission) (*Call, error) {
	if t.Call(s.ID) != nil {
		return nil, errSubmitted
	}
	if len(t.Calls) >= maxLiveCalls {
		return nil, ErrFull
	}
	in, state := s.Inspection, t.recordState()
	// A call that runs on the record alone saves the loads of the rest.
	if in.Route(state, t.now).Action != auto.Run {
		state = t.state(in)
	}
	if t.Incomplete() {
		return nil, nil
	}
	c := t.addCall(s, in.Profile)
	verdict, steps := t.route(in, state)
	if verdict.Reason == "read" {
		c.Preview = readPreview(s)
	}
	t.keepTrace(c, Trace{Steps: steps})
	t.settle(c, verdict)
	return c, nil
}

// recordState is what the record alone tells Auto.
func (t *Tx) recordState() auto.State {
	return auto.State{Mode: t.Mode(), Paused: t.Paused(), Suspended: t.Outage != nil, History: &t.History}
}

// state is all that Auto needs to know to route a call.
func (t *Tx) state(in *auto.Inspection) auto.State {
	state := t.recordState()
	last, asked := t.lastAsked(in.Profile.Hash)
	state.Asked = asked && last.Turn == t.Turn
	state.Standing = t.standing().Grants
	return state
}

// route decides what can be decided with no judge. Its steps go up to the one that settles the call,
// and if the guards had a say, through the rest of them.
func (t *Tx) route(in *auto.Inspection, state auto.State) (verdict auto.Verdict, steps []Step) {
	settled := false
	for step := range in.Explain(state, t.now) {
		if settled && !step.Guard {
			break
		}
		steps = append(steps, Step(step))
		if settled = settled || step.Settles; settled && !step.Guard {
			break
		}
	}
	verdict = in.Route(state, t.now)
	if verdict.Action == auto.Consult && t.Doubt != "" {
		verdict.Action, verdict.Why = auto.Ask, t.Doubt
		steps[len(steps)-1] = Step{Name: "doubt", Fired: true, Settles: true, Why: t.Doubt} // In place of the judge.
	}
	return verdict, steps
}

// settle applies a verdict to a call that is new or being judged.
func (t *Tx) settle(c *Call, v auto.Verdict) {
	c.Why, c.Offer, c.Retryable = v.Why, v.Offer, v.Retryable
	if c.Offer != nil && c.Answers == nil {
		if last, _ := t.lastAsked(c.Profile.Hash); last.NoOffer {
			c.Offer = nil // No judge has answered since a card for this call withheld the grant.
		}
	}
	switch {
	case v.Action == auto.Run:
		t.History.Spend(c.Profile, v)
		t.approve(c, v.Reason)
	case v.Action == auto.Refuse:
		t.refuse(c, v.Reason)
	case v.Action == auto.Consult:
		c.Status, c.Deadline = Judging, t.now.Add(t.Settings.JudgeTTL)
		t.auditStatus(c)
	case v.Flagged:
		// Recheck, before this transition ends, posts the card or starts the wait.
		c.Status, c.Deadline = Rechecking, time.Time{}
		t.markAsked(c)
	default:
		t.ask(c, v.Why)
	}
}

// Consultation is the work that a call needs after a commit, and the state that it was built from.
type Consultation struct {
	Ref    string      // The call's.
	Case   *judge.Case // For the judge. Only a shadow may have none.
	Shadow bool        // The call has run: this only finds out what mode auto would have done.

	call       string
	inspection *auto.Inspection
	epoch      uint64
	second     bool

	// A shadow's way up to the judge, as of the time that its call ran.
	state   auto.State
	verdict auto.Verdict
	steps   []Step
}

// Consult returns what is left to do for a call that was just submitted, or nil.
func (t *Tx) Consult(c *Call, in *auto.Inspection) *Consultation {
	next := &Consultation{Ref: c.Ref, call: c.ID, inspection: in, epoch: t.Epoch}
	switch {
	case c.Status == Judging:
	case c.Reason == "unchecked" && t.Mode() == auto.ModeShadow:
		next.Shadow, next.state = true, t.state(in)
		next.state.Mode, next.state.Paused, next.state.Suspended = auto.ModeAuto, false, false
		if next.verdict, next.steps = t.route(in, next.state); next.verdict.Action != auto.Consult {
			return next
		}
	default:
		return nil
	}
	next.Case = new(in.Case(&t.History))
	return next
}

// Judged applies the judge's reply, or its failure. If a denial or an owner message made the
// reply stale it returns, once, a consultation to make in its place.
func (t *Tx) Judged(asked *Consultation, answers judge.Answers, failure error) *Consultation {
	c := t.Call(asked.call)
	if c != nil && asked.Shadow {
		t.shadowed(c, asked, answers, failure)
	}
	if c == nil || c.Status != Judging {
		return nil
	}
	in := asked.inspection
	state := t.recordState()
	last, askedBefore := t.lastAsked(in.Profile.Hash)
	state.Asked = askedBefore && last.Turn == t.Turn
	route, steps := t.route(in, state)
	t.keepTrace(c, Trace{Steps: steps, Judge: t.judgement(answers, failure)})
	switch {
	case route.Action != auto.Consult:
		if failure == nil { // What the judge saw may still rule out a grant.
			route.Offer = in.Decide(state, *asked.Case, answers, t.now).Offer
		}
		t.settle(c, route)
	case errors.Is(failure, ErrInterrupted):
		t.ask(c, cards.WhyInterrupted)
	case errors.Is(failure, judge.ErrPartial):
		c.Offer = nil
		t.ask(c, cards.WhyJudgePartial)
	case errors.Is(failure, judge.ErrMalformed):
		c.Offer = nil // Something in the call may be what broke the judge.
		t.ask(c, cards.WhyJudgeMalformed)
	case errors.Is(failure, judge.ErrRejected):
		c.Offer = nil
		t.ask(c, cards.WhyJudgeRejected+strings.TrimPrefix(failure.Error(), judge.ErrRejected.Error())+".")
	case failure != nil:
		t.judgeDown(c, failure.Error())
	case asked.epoch == t.Epoch:
		c.Answers, c.Model = answers.Values, answers.Model
		t.settle(c, in.Decide(state, *asked.Case, answers, t.now))
	case asked.second:
		c.Offer = nil // The judge may have seen what makes a grant unsafe.
		t.ask(c, cards.WhyKeptChanging)
	default:
		c.Deadline = t.now.Add(t.Settings.JudgeTTL)
		again := t.Consult(c, in)
		again.second = true
		return again
	}
	return nil
}

// shadowed records what mode auto would have done with a call that ran unchecked.
func (t *Tx) shadowed(c *Call, asked *Consultation, answers judge.Answers, failure error) {
	if !t.Once("shadow/" + c.Ref) {
		return
	}
	v, trace := asked.verdict, Trace{Steps: asked.steps}
	if asked.Case != nil {
		trace.Judge = t.judgement(answers, failure)
		if failure == nil {
			v = asked.inspection.Decide(asked.state, *asked.Case, answers, t.now)
		} else {
			v = auto.Verdict{Why: "Not judged: " + failure.Error() + "."}
		}
	}
	trace.Shadow = &Shadow{Runs: v.Action == auto.Run, Reason: v.Reason, Why: v.Why}
	t.keepTrace(c, trace)

	e := c.event("shadow")
	e.Status, e.Reason, e.Why, e.Answers, e.Model = Pending, v.Reason, v.Why, answers.Values, answers.Model
	if v.Action == auto.Run {
		e.Status = Approved
	}
	t.audit(e)
}

func (t *Tx) judgement(answers judge.Answers, failure error) *Judgement {
	j := &Judgement{Model: answers.Model, Answers: answers.Values, YesAt: t.Settings.YesAt, NoAt: t.Settings.NoAt}
	if failure != nil {
		j.Failure = failure.Error()
	}
	return j
}
