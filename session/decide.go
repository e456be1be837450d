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
	Policy       *auto.Policy
	Reading      *auto.Reading
	Preview      string
	Shown        cards.Call // The whole call, masked.
	Cwd          string
	Batch        string
	AbandonAfter time.Duration
	Desk         bool
	Barred       bool // Its session's owner is a member, and may not use the tool.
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
	v := barredVerdict()
	if !s.Barred {
		v = t.decide(s.Policy, s.Reading, t.recordState())
	}
	if t.Incomplete() {
		return nil, nil
	}
	c := t.addCall(s, s.Reading.Profile)
	if v.Reason == auto.ReasonRead {
		c.Preview = readPreview(s)
	}
	t.keepTrace(c, Trace{Steps: v.steps(), Targets: v.Traced})
	if v.Action == auto.Run {
		t.noteRan(s.Reading.Outline())
	} else if v.Action != auto.Refuse {
		t.put(entryName(outlineEntry, c.ID), s.Reading.Outline())
		c.HasOutline = true
	}
	t.settle(c, v)
	return c, nil
}

// verdict is Auto's, with the sentence for its card.
type verdict struct {
	auto.Verdict
	why     string
	doubted bool // The session's doubt took the judge's place.
}

// recordState is what the record alone tells Auto.
func (t *Tx) recordState() auto.State {
	return auto.State{
		Now: t.now, Mode: t.Mode(), Paused: t.Paused(), Suspended: t.Outage != nil, Memory: t.Memory,
		Groups: t.ExemptGroups(),
	}
}

// decide gives Auto more than the record only as far as it needs it, since each part costs a load.
func (t *Tx) decide(policy *auto.Policy, call *auto.Reading, state auto.State) verdict {
	v := policy.Decide(call, state)
	if v.Action == auto.NeedHistory {
		state.Asked, state.Standing = t.hasAsked(call), t.standing().Grants
		v = policy.Decide(call, state)
	}
	if v.Action == auto.NeedHistory && !t.Incomplete() {
		if state.History = t.history(); !t.Incomplete() {
			v = policy.Decide(call, state)
		}
	}
	byJudge := v.Action == auto.Consult || v.Action == auto.Run && v.Step == auto.StepJudge
	if (byJudge || v.Finding.Kind == auto.MaybeTakenBack) && t.Doubt != "" {
		v.Action, v.Reason, v.Flagged = auto.Ask, "", true
		return verdict{Verdict: v, why: t.Doubt, doubted: true}
	}
	if v.Finding.Kind == auto.NoRequest && t.Doubt != "" {
		return verdict{Verdict: v, why: t.Doubt}
	}
	return verdict{Verdict: v, why: cards.Why(v.Finding)}
}

// hasAsked reports whether this exact call has asked since the owner's last message.
func (t *Tx) hasAsked(call *auto.Reading) bool {
	last, asked := t.lastAsked(call.Profile.Hash)
	return asked && last.Turn == t.Turn
}

// settle applies a verdict to a call that is new or being judged.
func (t *Tx) settle(c *Call, v verdict) {
	c.Why, c.Offer, c.Retryable = v.why, v.Offer, v.Retryable
	if c.Offer != nil && c.Answers == nil {
		if last, _ := t.lastAsked(c.Profile.Hash); last.NoOffer {
			c.Offer = nil // No judge has answered since a card for this call withheld the grant.
		}
	}
	switch {
	case v.Action == auto.Run:
		t.Memory.Spend(c.Profile, v.Verdict)
		t.approve(c, v.Reason)
	case v.Action == auto.Refuse:
		t.refuse(c, v.Reason)
	case v.Action == auto.Consult:
		t.question = v.Case
		c.Status, c.Deadline = Judging, t.now.Add(t.Settings.JudgeTTL)
		t.auditStatus(c)
	case len(v.Approvals) > 0:
		t.refer(c, v.Approvals, v.why)
	case v.Flagged:
		// Recheck, before this transition ends, posts the card or starts the wait.
		c.Status, c.Deadline = Rechecking, time.Time{}
		t.markAsked(c)
	default:
		t.ask(c, v.why)
	}
}

// Consultation is the work that a call needs after a commit, and the state that it was built from.
type Consultation struct {
	Ref    string      // The call's.
	Case   *judge.Case // For the judge. Only a shadow may have none.
	Shadow bool        // The call has run: this only finds out what mode auto would have done.

	call    string
	policy  *auto.Policy
	reading *auto.Reading
	epoch   uint64
	second  bool

	// A shadow's way up to the judge, as of the time that its call ran.
	state   auto.State
	verdict verdict
}

// Consult returns what is left to do for a call that this transition submitted, or nil.
func (t *Tx) Consult(c *Call, s Submission) *Consultation {
	next := &Consultation{Ref: c.Ref, Case: t.question, call: c.ID, policy: s.Policy, reading: s.Reading, epoch: t.Epoch}
	switch {
	case c.Status == Judging && next.Case == nil: // An earlier try has committed it, and its reply was lost.
		if next.Case = t.decide(s.Policy, s.Reading, t.recordState()).Case; next.Case == nil {
			return nil // Its deadline gives it a card.
		}
		return next
	case c.Status == Judging:
		return next
	case c.Reason != auto.ReasonUnchecked || t.Mode() != auto.ModeShadow:
		return nil
	}
	next.Shadow, next.state = true, t.recordState()
	next.state.Mode, next.state.Paused, next.state.Suspended = auto.ModeAuto, false, false
	next.state.Asked, next.state.Standing = t.hasAsked(s.Reading), t.standing().Grants
	next.state.History = t.historyAtStart()
	next.verdict = t.decide(s.Policy, s.Reading, next.state)
	if next.verdict.Action == auto.Consult {
		next.Case = next.verdict.Case
	}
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
	state, fresh := t.recordState(), failure == nil && asked.epoch == t.Epoch
	if fresh {
		state.Judged = &auto.Judged{Case: *asked.Case, Answers: answers}
		c.Answers, c.Model = answers.Values, answers.Model
	}
	v := t.decide(asked.policy, asked.reading, state)
	if t.Incomplete() {
		return nil
	}
	t.keepTrace(c, Trace{Steps: v.steps(), Targets: v.Traced, Judge: t.judgement(answers, failure)})
	switch {
	case v.Action != auto.Consult:
		if failure == nil && !fresh {
			v.Offer = nil // The judge may have seen what makes a grant unsafe.
		}
		t.settle(c, v)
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
	case asked.second:
		c.Offer = nil // The judge may have seen what makes a grant unsafe.
		t.ask(c, cards.WhyKeptChanging)
	default:
		c.Deadline = t.now.Add(t.Settings.JudgeTTL)
		again := *asked
		again.Case, again.epoch, again.second = v.Case, t.Epoch, true
		return &again
	}
	return nil
}

// shadowed records what mode auto would have done with a call that ran unchecked.
func (t *Tx) shadowed(c *Call, asked *Consultation, answers judge.Answers, failure error) {
	if !t.Once("shadow/" + c.Ref) {
		return
	}
	v, trace := asked.verdict, Trace{}
	if asked.Case != nil {
		trace.Judge = t.judgement(answers, failure)
	}
	if asked.Case != nil && failure == nil {
		state := asked.state
		state.Judged = &auto.Judged{Case: *asked.Case, Answers: answers}
		v.Verdict = asked.policy.Decide(asked.reading, state)
		v.why = cards.Why(v.Finding)
	} else if asked.Case != nil {
		v.why = "Not judged: " + failure.Error() + "."
	}
	trace.Steps, trace.Targets = v.steps(), v.Traced
	trace.Shadow = &Shadow{Runs: v.Action == auto.Run, Reason: v.Reason, Why: v.why}
	t.keepTrace(c, trace)

	e := c.event("shadow")
	e.Status, e.Reason, e.Why, e.Answers, e.Model = Pending, v.Reason, v.why, answers.Values, answers.Model
	if v.Action == auto.Run {
		e.Status = Approved
		t.Memory.Spend(c.Profile, v.Verdict)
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
