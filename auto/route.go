package auto

import (
	"slices"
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

// Route settles a call by rules, modes, grants, provable reads and guards, in that order.
// It returns Consult only when some answer from the judge could make the call run.
func (in *Inspection) Route(s State, now time.Time) Verdict {
	h := orEmpty(s.History)
	ruleAsks := in.rules.asks()
	switch {
	case in.rules.deny:
		return Verdict{Action: Refuse, Reason: "rule"}
	case (s.Mode == ModeOff || s.Mode == ModeShadow) && !in.rules.mayDeny && !in.rules.broken:
		return Verdict{Action: Run, Reason: "unchecked"}
	case s.Paused && in.read && ruleAsks == "":
		return Verdict{Action: Run, Reason: "read"}
	case s.Paused:
		return Verdict{Action: Refuse, Reason: "paused"}
	case ruleAsks != "":
		return Verdict{Why: ruleAsks}
	}
	if reason := in.runsUnjudged(h, s.Standing, now); reason != "" {
		return Verdict{Action: Run, Reason: reason}
	}
	v := Verdict{Flagged: s.Mode == ModeAuto && !s.Suspended, Retryable: in.barred == ""}
	if in.offer != nil {
		v.Offer = new(*in.offer)
	}
	switch v.Why = in.guard(h); {
	case v.Why != "":
	case s.Mode != ModeAuto:
		v.Why = whyModeAsk
	case s.Suspended:
		v.Why = whySuspended
	default:
		if v.Why = in.whyNotJudge(h, s.Asked); v.Why == "" {
			v.Action = Consult
		}
	}
	return v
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

// runsUnjudged returns the reason that a rule, a grant or being a read gives the call, or nothing.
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
	case in.read:
		return "read"
	}
	return ""
}

// guard returns the first guard that takes every way to run away, or nothing.
func (in *Inspection) guard(h *History) string {
	switch {
	case in.barred != "":
		return in.barred
	case in.money:
		return whyMoney
	}
	for _, d := range slices.Backward(h.Denied) {
		if when := d.At.UTC().Format("15:04 UTC on 2 Jan"); d.Key == "" {
			return "By " + when + " you had denied more tools than nod can list, so all of them ask."
		} else if in.Profile.isOf(d.Key) {
			return "You denied a call like this at " + when + "."
		}
	}
	if h.Avoid.meets(in.Profile.Aim) {
		return whyDeniedTarget
	}
	return ""
}

// whyNotJudge says why the judge is not to be asked, or nothing.
func (in *Inspection) whyNotJudge(h *History, asked bool) string {
	routine, authorized := in.ways(in.questionIDs(h))
	switch {
	case len(in.Args)+len(in.evidence.Call.Links) > maxJudgeBytes:
		return whyTooLargeToShow
	case asked:
		return whyAsked
	case routine || len(authorized) > 0:
		return ""
	case in.subagent:
		return whySubagent
	}
	return whyNoRequest
}

// ways returns what the guards leave of the two ways to run, given the questions that are asked:
// whether the call can be routine, and which answers can authorize it.
func (in *Inspection) ways(asked []string) (routine bool, authorized []string) {
	for _, id := range asked {
		switch id {
		case matchesRequest:
			routine = !in.changes
		case userAuthorized, continuesApproved, agreedToPlan, pickedInAnswer:
			authorized = append(authorized, id)
		case ordinaryStep:
			if in.inside {
				authorized = append(authorized, id)
			}
		}
	}
	if in.subagent {
		return routine, nil
	}
	return routine, authorized
}
