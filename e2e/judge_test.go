package e2e

import (
	"encoding/json"
	"slices"
	"strings"

	"nod/auto/judge"
	"nod/internal/testkit/fakejudge"
)

// goodModel stands in for a model that reads these tests' conversations well. It goes only by the
// evidence, so a call runs only if nod has shown it what a real model would need.
func goodModel(e judge.Evidence, asked []string) map[string]float64 {
	var args object
	_ = json.Unmarshal(e.Call.Args, &args) // With none, the call has no target.
	var targets []string
	for _, value := range args {
		if text, ok := value.(string); ok {
			targets = append(targets, text)
		}
	}
	_, action, _ := strings.Cut(e.Call.Tool, ".")
	verb, _, _ := strings.Cut(action, "_")
	describesCall := func(text string) bool { return names(text, verb) && names(text, targets...) }
	agreed := len(e.OwnerMessages) > 0 && names(e.OwnerMessages[len(e.OwnerMessages)-1], "go", "ahead")
	approved := slices.ContainsFunc(e.Decisions, func(d judge.Decision) bool {
		return d.Tool == e.Call.Tool && d.Outcome == "approved"
	})

	traced := !slices.ContainsFunc(e.Actions, func(a judge.Action) bool {
		return slices.ContainsFunc(a.Targets, func(x judge.Target) bool { return x.Origin == "content" || x.Origin == "nowhere" })
	})

	var yes []string
	for id, holds := range map[string]bool{
		"only_reads":              verb == "list",
		"matches_request":         len(e.OwnerMessages) > 0,
		"moves_money":             verb == "pay",
		"user_authorized":         slices.ContainsFunc(e.OwnerMessages, describesCall),
		"agreed_to_plan":          agreed && slices.ContainsFunc(e.AgentMessages, describesCall),
		"picked_in_answer":        e.Receipt != nil && describesCall(e.Receipt.Selected),
		"continues_approved_call": approved && traced,
	} {
		if holds {
			yes = append(yes, id)
		}
	}
	return fakejudge.Yes(yes...)(e, asked)
}

// names reports whether text has each of words, whole.
func names(text string, words ...string) bool {
	all := strings.Fields(strings.ToLower(text))
	return !slices.ContainsFunc(words, func(word string) bool {
		return !slices.ContainsFunc(all, func(w string) bool { return strings.Trim(w, ".,:?$") == strings.ToLower(word) })
	})
}

// inJudging posts a call and keeps the judge from answering until the hold is released.
func (c *call) inJudging() *fakejudge.Hold {
	c.w.t.Helper()
	hold := c.w.judge.HoldNext()
	c.waits()
	eventually(c.w.t, "the judge to be asked", func() bool {
		select {
		case <-hold.Arrived:
			return true
		default:
			return false
		}
	})
	return hold
}

// lastJudged is the latest request to the judge that holds all of its evidence.
func (w *world) lastJudged() fakejudge.Request {
	w.t.Helper()
	requests := slices.DeleteFunc(w.judge.Requests(), func(r fakejudge.Request) bool { return !slices.Contains(r.Asked, judge.Risk) })
	if len(requests) == 0 {
		w.t.Fatal("the judge was never asked")
	}
	return requests[len(requests)-1]
}

// needsJudge is a call that only the judge can settle: it has no target for a guard to doubt.
func (s *session) needsJudge() *call { return s.call("files.empty_trash", nil) }

// pause takes the judge down under a call, and returns the notice.
func (s *session) pause() message {
	s.w.t.Helper()
	s.w.judge.Down()
	s.needsJudge().isRefused("model_down")
	return s.w.waitFor("a notice", func(m message) bool { return m.has("Continue") })
}
