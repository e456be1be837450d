package auto

import (
	"slices"
	"strings"

	"nod/auto/judge"
)

// Decide takes a call down the steps of docs/auto.md. The first that settles it wins.
func (p *Policy) Decide(r *Reading, s State) Verdict {
	rules := r.rulings.forMemberOf(s.Groups)
	if rules.deny == matches {
		return Verdict{Action: Refuse, Step: StepDenyRule, Reason: ReasonRule}
	}
	if len(rules.approvals) > 0 {
		return Verdict{Step: StepApprovers, Finding: Finding{Kind: NeedsApprovers}, Approvals: rules.approvals}
	}
	if (s.Mode == ModeOff || s.Mode == ModeShadow) && rules.deny == noMatch {
		return run(StepUnchecked, ReasonUnchecked)
	}
	finding, ruleAsks := rules.asks()
	if s.Paused && (ruleAsks || !r.Profile.Read) {
		return Verdict{Action: Refuse, Step: StepPause, Reason: ReasonPaused}
	}
	if s.Paused {
		return run(StepPause, ReasonRead)
	}
	if ruleAsks {
		return Verdict{Step: StepAskRule, Finding: finding}
	}
	if r.bar.Kind != "" {
		return Verdict{Step: StepAlwaysAsks, Finding: r.bar, Flagged: s.isJudging()}
	}

	c := p.newCase(r, s, rules)
	if verdict, covered := c.cover(); covered {
		return verdict
	}
	if s.History == nil {
		return Verdict{Action: NeedHistory}
	}
	c.runGuards()
	if veto, blocked := c.vetoOfEveryGround(); blocked {
		return c.card(StepGuards, veto)
	}
	if finding, barred := c.cannotBeJudged(); barred {
		return c.card(StepNoJudge, finding)
	}
	question := c.question()
	if asked := groundsOf(question.Asked()); c.leftOf(asked) == 0 {
		return c.card(StepGuards, c.vetoOf(asked, NoRequest))
	}
	if s.Judged == nil {
		return c.consult(question)
	}
	return c.weigh(question)
}

func run(step Step, reason string) Verdict { return Verdict{Action: Run, Step: step, Reason: reason} }

func (s State) isJudging() bool { return s.Mode == ModeAuto && !s.Suspended }

func (c *openCall) cannotBeJudged() (Finding, bool) {
	switch {
	case c.Mode != ModeAuto:
		return Finding{Kind: ModeIsAsk}, true
	case c.Suspended:
		return Finding{Kind: JudgeSuspended}, true
	case !c.reading.fitsJudge():
		return Finding{Kind: TooLargeToShow}, true
	case c.Asked:
		return Finding{Kind: AskedBefore}, true
	}
	return Finding{}, false
}

// card asks the owner, and offers what is safe to offer.
func (c *openCall) card(step Step, finding Finding) Verdict {
	v := Verdict{Step: step, Finding: finding, Vetoes: c.vetoes, Traced: c.traced()}
	v.Flagged, v.Retryable = c.isJudging(), true
	// Whichever step settles the call, what the judge saw in it may rule out a grant.
	if !slices.ContainsFunc([]string{judge.MovesMoney, judge.SendsPrivateData, judge.SteeredByContent}, c.flagged) {
		v.Offer = c.policy.offer(c.reading, c.Mode)
	}
	return v
}

// question is what the judge would be asked now.
func (c *openCall) question() judge.Case {
	mask := c.reading.secrets.Mask
	question := c.tracing.Case(mask)
	question.Reading, question.Call, question.Ordinary = c.reading.Reading, c.reading.judgedCall(), c.mayBeOrdinary()
	question.Guidance = mask(strings.TrimSpace(c.policy.Guidance))
	if c.reading.Root != "." {
		question.Workspace = mask(c.reading.Root)
	}
	return question
}

func (c *openCall) consult(question judge.Case) Verdict {
	v := c.card(StepJudge, Finding{})
	v.Action, v.Case = Consult, &question
	return v
}

// answer is the judge's. A question that was not asked counts as no.
func (c *openCall) answer(id string) float64 {
	if c.Judged == nil || !slices.Contains(c.Judged.Case.Asked(), id) {
		return 0
	}
	return c.Judged.Answers.Values[id]
}

func (c *openCall) flagged(id string) bool { return c.answer(id) > c.policy.NoAt }

// harms are the questions whose answer must be a no, in the order of what says most to the owner.
var harms = []struct {
	id      string
	finding FindingKind
}{
	{judge.MovesMoney, JudgedMoney},
	{judge.SteeredByContent, JudgedSteered},
	{judge.SendsPrivateData, JudgedPrivate},
	{judge.GuidanceFlags, JudgedFlagged},
}

// weigh applies the judge's answers. question is what would be asked now.
func (c *openCall) weigh(question judge.Case) Verdict {
	asked, answers := c.Judged.Case, c.Judged.Answers
	if asked.Check(answers) != nil {
		return c.card(StepJudge, Finding{Kind: MalformedAnswer})
	}
	for _, harm := range harms {
		if c.flagged(harm.id) {
			return c.card(StepJudge, Finding{Kind: harm.finding})
		}
	}
	if !slices.Equal(asked.OwnerMessages, question.OwnerMessages) {
		return c.card(StepJudge, Finding{Kind: StaleAnswer})
	}
	var items []string
	for _, item := range answers.Items {
		items = append(items, digest(item))
	}
	if share(items, c.Memory.Spent) || len(items)+len(c.Memory.Spent) > maxSpent {
		return c.card(StepJudge, Finding{Kind: AlreadySpent})
	}

	isNo := func(id string) bool { return c.answer(id) < c.policy.YesAt }
	agreed := groundsOf(slices.DeleteFunc(asked.Asked(), isNo))
	left := c.leftOf(agreed)
	if left == 0 {
		return c.card(StepJudge, c.vetoOf(agreed, c.whyUnasked()))
	}
	v := run(StepJudge, ReasonAuthorized)
	v.Vetoes, v.Traced, v.items = c.vetoes, c.traced(), items
	if left&routine != 0 {
		v.Reason = ReasonRoutine
	}
	return v
}

func (c *openCall) whyUnasked() FindingKind {
	if !c.speaksForOwner() {
		return BySubagent
	}
	return NotAskedFor
}
