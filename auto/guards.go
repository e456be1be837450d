package auto

import (
	"slices"

	"nod/auto/internal/act"
	"nod/auto/judge"
)

// way is a set of the ways in which a judge's answers can run a call.
type way uint8

const (
	wayRoutine way = 1 << iota
	wayRequested
	wayContinued
	wayOrdinary

	wayAuthorized = wayRequested | wayContinued | wayOrdinary
	everyWay      = wayRoutine | wayAuthorized
)

// waysOf returns the ways that a yes to the questions opens. A routine call needs only_reads too.
func waysOf(ids ...string) (open way) {
	for _, id := range ids {
		switch id {
		case judge.MatchesRequest:
			open |= wayRoutine
		case judge.UserAuthorized, judge.AgreedToPlan, judge.PickedInAnswer:
			open |= wayRequested
		case judge.ContinuesApproved:
			open |= wayContinued
		case judge.OrdinaryStep:
			open |= wayOrdinary
		}
	}
	return open
}

// guard is one guard's finding on a call.
type guard struct {
	name  string
	takes way
	why   string // Empty when it did not fire.
}

type guards []guard

// guards runs every guard. The one that says most to the owner comes first.
func (in *Inspection) guards(h *History) guards {
	t := in.tracer(h)
	return guards{
		{"credential", everyWay, only(in.barred == whyCredential, in.barred)},
		{"secret file", everyWay, only(in.barred == whySecretFile, in.barred)},
		{"protected path", everyWay, only(in.barred == whyProtected, in.barred)},
		{"unreadable", everyWay, only(!slices.Contains([]string{whyCredential, whySecretFile, whyProtected}, in.barred), in.barred)},
		{"money", everyWay, only(in.money, whyMoney)},
		{"denied tool", everyWay, h.whyDenied(in.Profile)},
		{"denied target", everyWay, only(h.Avoid.meets(in.Profile.Aim), whyDeniedTarget)},
		{"subagent", wayAuthorized, only(in.subagent, whySubagent)},
		t.request(),
		t.widening(),
		t.grounding(),
		{"workspace", wayOrdinary, only(in.ordinary && (!in.inside || in.intent.effect == act.Reaches), whyOutside)},
		{"changes", wayRoutine, only(in.changes, whyChanges)},
	}
}

func only(fired bool, why string) string {
	if fired {
		return why
	}
	return ""
}

// leave returns what is left of some ways.
func (all guards) leave(open way) way {
	for _, g := range all {
		if g.why != "" {
			open &^= g.takes
		}
	}
	return open
}

// whyNot gives the sentence of the first guard that takes one of the ways, or nothing.
func (all guards) whyNot(open way) string {
	for _, g := range all {
		if g.why != "" && g.takes&open != 0 {
			return g.why
		}
	}
	return ""
}

func (h *History) whyDenied(p Profile) string {
	for _, d := range slices.Backward(h.Denied) {
		if when := d.At.UTC().Format("15:04 UTC on 2 Jan"); d.Key == "" {
			return "By " + when + " you had denied more tools than nod can list, so all of them ask."
		} else if p.isOf(d.Key) {
			return "You denied a call like this at " + when + "."
		}
	}
	return ""
}
