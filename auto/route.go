package auto

import (
	"cmp"
	"iter"
	"time"
)

// The reasons that a card gives.
const (
	whyAskRule        = "A rule says to ask before this call."
	whyMayMatchRule   = "nod cannot tell everything that this call would do, and a rule might apply."
	whyBrokenRule     = "One of the rules in the settings is not valid, so nod asks."
	whyModeAsk        = "This session asks before everything but reads."
	whySuspended      = "Auto is suspended until its judge is back."
	whyTooLargeToScan = "The call is too large to check for secrets."
	whyTooLargeToShow = "The call is too large to show whole to the judge."
	whyUnreadable     = "nod could not make out all of this call."
	whyCredential     = "The call holds what looks like a credential."
	whySecretFile     = "The call touches a file that may hold secrets."
	whyProtected      = "The call touches something protected: nod itself, an agent's settings, git's own files or a shell start-up file."
	whyMoney          = "The call looks as if it moves money."
	whyDeniedTarget   = "Since your last message you denied a call that may have had the same target."
	whySubagent       = "A subagent makes this call, and it is not a routine read."
	whyChanges        = "The call changes something, and it is not clear that you asked for it."
	whyOutside        = "The call may reach outside the workspace, and it is not clear that you asked for it."
	whyUngrounded     = "The call is aimed at something that you have not named, described or agreed to."
	whyOtherText      = "The call's text is not what you asked for."
	whyParent         = "The call is aimed at a whole folder, and you only named something in it."
	whyForce          = "The call forces its way, and you have not asked for that."
	whyRecursive      = "The call takes in everything under its target, and you have not asked for that."
	whyPattern        = "The call acts on whatever matches a pattern, which may be more than you asked for."
	whyDeclined       = "Your last answer was a no."
	whyNoChangeAsked  = "The call changes something, and you have not asked for any particular change."
	whyStronger       = "The call cannot be taken back, and you asked for something milder."
	whyAsked          = "This same call has already asked since your last message."
	whyNoRequest      = "Nothing that you have said or decided in this session asks for this call."
	whyNotAsked       = "It is not clear that you asked for this."
	whyMalformed      = "The judge's answer was malformed."
	whyStale          = "Your messages changed while the call was being judged."
	whySpent          = "What you asked for has already been used by another call."
	whySteered        = "The call may follow an instruction in something that the agent read."
	whyPrivate        = "The call may send secrets or private data out."
	whyGuidance       = "The operator's guidance flags calls like this one."
	whyJudgeMoney     = "The call may move money."
)

// Step is one thing that is checked on the way of a call.
type Step struct {
	Name    string // Such as "deny rule" or "money".
	Guard   bool   // It can only take a way to run away.
	Fired   bool   // It applies to this call, even if an earlier step settles it.
	Settles bool   // It gives Route's verdict. Exactly one step does.
	Why     string // One sentence, when it fired. It never holds text from the call.
}

// stage is a Step with its verdict, which is nil when it did not fire or only narrows the ways to run.
type stage struct {
	Step
	verdict *Verdict
}

// Route settles a call by rules, modes, grants, provable reads and guards, in that order.
// It returns Consult only when some answer from the judge could make the call run.
func (in *Inspection) Route(s State, now time.Time) Verdict {
	for st := range in.stages(s, now) {
		if st.verdict != nil {
			return *st.verdict
		}
	}
	return Verdict{}
}

// Explain yields every step that Route takes, in order, and goes on past the one that settles the call.
func (in *Inspection) Explain(s State, now time.Time) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		settled := false
		for st := range in.stages(s, now) {
			st.Settles = !settled && st.verdict != nil
			if settled = settled || st.Settles; !yield(st.Step) {
				return
			}
		}
	}
}

// stages is the way of a call. It is lazy, so a call that a rule settles costs no guard.
func (in *Inspection) stages(s State, now time.Time) iter.Seq[stage] {
	return func(yield func(stage) bool) {
		s.History = orEmpty(s.History)
		for _, group := range []func(State, time.Time) []stage{in.settings, in.unjudged, in.guarded} {
			for _, st := range group(s, now) {
				if !yield(st) {
					return
				}
			}
		}
	}
}

func when(fired bool, name, why string, v Verdict) stage {
	if !fired {
		return stage{Step: Step{Name: name}}
	}
	if v.Action == Ask {
		v.Why = why
	}
	return stage{Step{Name: name, Fired: true, Why: why}, &v}
}

// settings are the steps that the operator's rules and the session's mode decide.
func (in *Inspection) settings(s State, _ time.Time) []stage {
	ruleAsks := in.rules.asks()
	unchecked := (s.Mode == ModeOff || s.Mode == ModeShadow) && !in.rules.mayDeny && !in.rules.broken
	paused := Verdict{Action: Refuse, Reason: "paused"}
	if in.read && ruleAsks == "" {
		paused = Verdict{Action: Run, Reason: "read"}
	}
	return []stage{
		when(in.rules.deny, "deny rule", "A rule refuses this call.", Verdict{Action: Refuse, Reason: "rule"}),
		when(unchecked, "unchecked mode", "In this mode calls run unchecked.", Verdict{Action: Run, Reason: "unchecked"}),
		when(s.Paused, "pause", "The session is paused, so only provable reads run.", paused),
		when(ruleAsks != "", "ask rule", ruleAsks, Verdict{}),
	}
}

// unjudged are the steps that run a call with no judge.
func (in *Inspection) unjudged(s State, now time.Time) []stage {
	reason := in.runsUnjudged(s.History, s.Standing, now)
	run := Verdict{Action: Run, Reason: reason}
	return []stage{
		when(reason == "rule", "allow rule", "A rule allows this call.", run),
		when(reason == "grant", "grant", "A grant of yours covers this call.", run),
		when(in.read, "provable read", "The call provably changes nothing.", Verdict{Action: Run, Reason: "read"}),
	}
}

// guarded are the steps that end in a card or with the judge.
func (in *Inspection) guarded(s State, _ time.Time) (all []stage) {
	card := Verdict{Flagged: s.Mode == ModeAuto && !s.Suspended, Retryable: in.barred == ""}
	if in.offer != nil {
		card.Offer = new(*in.offer)
	}
	guards := in.guards(s.History)
	for _, g := range guards {
		st := when(g.why != "", g.name, g.why, card)
		if st.Guard = true; g.takes != everyWay {
			st.verdict = nil
		}
		all = append(all, st)
	}
	asked, consult := waysOf(in.Case(s.History).Asked()...), card
	consult.Action = Consult
	stuck := guards.leave(asked) == 0
	return append(all,
		when(s.Mode != ModeAuto, "ask mode", whyModeAsk, card),
		when(s.Suspended, "suspension", whySuspended, card),
		when(len(in.Args)+len(in.evidence.Call.Links) > maxJudgeBytes, "size", whyTooLargeToShow, card),
		when(s.Asked, "asked before", whyAsked, card),
		when(stuck, "no way left", cmp.Or(guards.whyNot(asked), whyNoRequest), card),
		when(!stuck, "judge", "Some answer from the judge could make the call run.", consult),
	)
}

func (all rulings) asks() string {
	switch {
	case all.broken:
		return whyBrokenRule
	case all.ask:
		return whyAskRule
	case all.mayDeny || all.mayAsk:
		return whyMayMatchRule
	}
	return ""
}

// runsUnjudged returns the reason that a rule or a grant gives the call, or nothing.
func (in *Inspection) runsUnjudged(h *History, standing []Grant, now time.Time) string {
	if in.barred != "" {
		return ""
	}
	aimsAtDenied := h.Avoid.meets(in.Profile.Aim)
	allowed, granted, open := false, false, in.lineBarred
	for _, p := range in.parts {
		switch {
		case p.allowed:
			allowed = true
		case p.read:
		case !aimsAtDenied && h.covers(p.need, append(h.Grants(now), standing...)):
			granted = true
		default:
			open = true
		}
	}
	switch {
	case !open && allowed && !granted:
		return "rule"
	case !open && granted, h.retries(in.Profile, now):
		return "grant"
	}
	return ""
}
