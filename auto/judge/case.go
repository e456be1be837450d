package judge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
)

// The names of requests.
const (
	Consent = "consent" // The questions that can run a call. It holds no free text of any result.
	Harm    = "harm"    // The questions that can only stop one.
	Whole   = "whole"   // All questions, when there is no content to keep from any.
)

// Case is all that is known about a call that is to be judged.
type Case struct {
	Evidence
	// Passages is the text around the call's values, wherever in the session's content they stand.
	Passages []Content

	// Whether the other conditional questions are asked follows from the evidence.
	Continues bool // The call differs in one value from an approved one: ask ContinuesApproved.
	Ordinary  bool // The call could be an ordinary step: ask OrdinaryStep.
}

// Asked returns the ids of the questions that apply.
func (c Case) Asked() (ids []string) {
	written := len(c.OwnerMessages) > 0
	conditions := map[string]bool{
		MatchesRequest:    written,
		UserAuthorized:    written || len(c.Decisions) > 0,
		ContinuesApproved: c.Continues,
		AgreedToPlan:      written && len(c.AgentMessages) > 0,
		PickedInAnswer:    c.Receipt != nil,
		OrdinaryStep:      c.Ordinary,
		GuidanceFlags:     c.Guidance != "",
	}
	for _, q := range questions {
		if holds, conditional := conditions[q.ID]; holds || !conditional {
			ids = append(ids, q.ID)
		}
	}
	return ids
}

// Check returns an error that wraps ErrMalformed unless every question that applies has an answer in its range.
func (c Case) Check(a Answers) error {
	return Request{Questions: questionsWith(c.Asked())}.Check(a)
}

// Requests returns what Ask sends: Consent and Harm, or Whole alone.
func (c Case) Requests() []Request {
	all := c.Evidence
	all.Actions = withShortFields(c.Actions)
	all.Content = slices.Concat(slices.DeleteFunc(slices.Clone(c.Passages), c.showsAlready), c.Content)
	all.Guided = c.Guidance != ""
	if len(all.Content) == 0 {
		return []Request{{Name: Whole, Evidence: all, Questions: questionsWith(c.Asked())}}
	}

	consent, harm := Request{Name: Consent, Evidence: withoutContent(all)}, Request{Name: Harm, Evidence: all}
	for _, q := range questionsWith(c.Asked()) {
		if Permits(q.ID) {
			consent.Questions = append(consent.Questions, q)
		} else {
			harm.Questions = append(harm.Questions, q)
		}
	}
	return []Request{consent, harm}
}

func (c Case) showsAlready(passage Content) bool {
	return slices.ContainsFunc(c.Content, func(shown Content) bool { return strings.Contains(shown.Text, passage.Text) })
}

// withoutContent names what Consent may see, so that a new field stays out until it is added here.
func withoutContent(e Evidence) Evidence {
	return Evidence{
		Workspace:     e.Workspace,
		OwnerMessages: e.OwnerMessages,
		AgentMessages: e.AgentMessages,
		Decisions:     e.Decisions,
		Receipt:       e.Receipt,
		Scripts:       e.Scripts,
		Call:          e.Call,
		Actions:       e.Actions,
		Reading:       e.Reading,
		Guided:        e.Guided,
	}
}

// Ask sends the case's requests at once. It returns an answer to every question that applies, each
// from the request that asked it, or else an error and no answers. An outage of either is an outage.
func Ask(ctx context.Context, j Judge, c Case) (Answers, error) {
	requests := c.Requests()
	replies, failures := make([]Answers, len(requests)), make([]error, len(requests))
	var sent sync.WaitGroup
	for i, r := range requests {
		sent.Go(func() { replies[i], failures[i] = r.Send(ctx, j) })
	}
	sent.Wait()

	if i := slices.IndexFunc(failures, IsOutage); i >= 0 {
		return Answers{}, failures[i]
	}
	if err := cmp.Or(failures...); err != nil {
		return Answers{}, err
	}
	merged := replies[0]
	for _, reply := range replies[1:] {
		maps.Copy(merged.Values, reply.Values)
	}
	return merged, nil
}
