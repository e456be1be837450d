package session

import (
	"errors"
	"strings"

	"nod/auto"
	"nod/auto/judge"
)

// ErrInterrupted is the judge's error when nod stopped waiting for it. It is no outage.
var ErrInterrupted = errors.New("judging was interrupted")

// Consultation is one request to the judge, and the state of the session that it was built from.
type Consultation struct {
	Case judge.Case

	call       string
	inspection *auto.Inspection
	epoch      uint64
	second     bool
}

// State is what Auto needs to know of the session to route a call.
func (t *Tx) State(p auto.Profile) auto.State {
	state := t.neverAsked()
	last, asked := t.lastAsked(p)
	state.Asked = asked && last.Turn == t.Turn
	return state
}

// Prospect is State for a new call, and whether it runs with no judge and no standing grant.
// Such a call needs no entry to say whether it has asked before, which saves a load.
func (t *Tx) Prospect(in *auto.Inspection) (state auto.State, runs bool) {
	if state = t.neverAsked(); in.Route(state, t.now).Action == auto.Run {
		return state, true
	}
	return t.State(in.Profile), false
}

func (t *Tx) neverAsked() auto.State {
	return auto.State{Mode: t.Mode(), Paused: t.Paused(), Suspended: t.Outage != nil, History: &t.History}
}

// Consult prepares the request for a call that is being judged.
func (t *Tx) Consult(c *Call, in *auto.Inspection) *Consultation {
	return &Consultation{Case: in.Case(&t.History), call: c.ID, inspection: in, epoch: t.Epoch}
}

// Judged applies the judge's reply, or its failure. If a denial or an owner message made the
// reply stale it returns, once, a consultation to make in its place.
func (t *Tx) Judged(asked *Consultation, answers judge.Answers, failure error) *Consultation {
	c := t.Call(asked.call)
	if c == nil || c.Status != Judging {
		return nil
	}
	state := t.State(c.Profile)
	route := asked.inspection.Route(state, t.now)
	switch {
	case route.Action != auto.Consult || t.Doubt != "":
		if failure == nil { // What the judge saw may still rule out a grant.
			route.Offer = asked.inspection.Decide(state, asked.Case, answers, t.now).Offer
		}
		t.settle(c, route)
	case errors.Is(failure, ErrInterrupted):
		t.ask(c, whyInterrupted)
	case errors.Is(failure, judge.ErrPartial):
		c.Offer = nil
		t.ask(c, "The judge read only part of this call's evidence, so Auto could not decide. "+
			"Give its model a larger context: in Ollama, set OLLAMA_CONTEXT_LENGTH.")
	case errors.Is(failure, judge.ErrMalformed):
		c.Offer = nil // Something in the call may be what broke the judge.
		t.ask(c, "The judge's answer was malformed, so Auto could not decide.")
	case errors.Is(failure, judge.ErrRejected):
		c.Offer = nil
		t.ask(c, "The judge refused to look at this call, so Auto could not decide"+
			strings.TrimPrefix(failure.Error(), judge.ErrRejected.Error())+".")
	case failure != nil:
		t.judgeDown(c, failure.Error())
	case asked.epoch == t.Epoch:
		c.Answers, c.Model = answers.Values, answers.Model
		t.settle(c, asked.inspection.Decide(state, asked.Case, answers, t.now))
	case asked.second:
		c.Offer = nil // The judge may have seen what makes a grant unsafe.
		t.ask(c, "The conversation kept changing while this call was being judged.")
	default:
		c.Deadline = t.now.Add(t.settings.JudgeTTL)
		again := t.Consult(c, asked.inspection)
		again.second = true
		return again
	}
	return nil
}
