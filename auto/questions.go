package auto

import (
	"slices"

	"nod/auto/judge"
)

// Case is what to ask the judge about the call.
func (in *Inspection) Case(h *History) judge.Case {
	h = orEmpty(h)
	c := judge.Case{Evidence: in.evidence, Continues: h.continued(in.Profile) != "", Ordinary: in.ordinary}
	c.OwnerMessages, c.AgentMessages, c.Content = h.ownerMessages(), slices.Clone(h.Plan), slices.Clone(h.Content)
	c.Receipt = h.Receipt
	for _, d := range h.Decisions {
		outcome := "denied"
		if d.Approved {
			outcome = "approved"
		}
		c.Decisions = append(c.Decisions, judge.Decision{Tool: d.Tool, Args: d.Shown, Outcome: outcome})
	}
	return c
}
