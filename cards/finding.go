package cards

import (
	"cmp"
	"strings"

	"nod/auto"
)

// sentence says why a call asks. {value} and {time} stand for those of a finding.
type sentence struct {
	plain string
	named string // For a finding with a value, if that reads differently.
}

var sentences = map[auto.FindingKind]sentence{
	auto.NeedsApprovers: {plain: "A rule says that others must agree to this call."},
	auto.AskRule:        {plain: "A rule says to ask before this call."},
	auto.MayMatchRule:   {plain: "nod cannot tell everything that this call would do, and a rule might apply."},
	auto.ModeIsAsk:      {plain: "This session asks before everything but reads."},
	auto.JudgeSuspended: {plain: "Auto is suspended until its judge is back."},
	auto.AskedBefore:    {plain: "This same call has already asked since your last message."},
	auto.TooLargeToShow: {plain: "The call is too large to show whole to the judge."},
	auto.NoRequest:      {plain: "Nothing that you have said or decided in this session asks for this call."},

	auto.TooLargeToScan:  {plain: "The call is too large to check for secrets."},
	auto.HoldsCredential: {plain: "The call holds what looks like a credential."},
	auto.HoldsMask:       {plain: "The call holds a mask, not the secret behind it, and would use the mask as it stands."},
	auto.SecretFile: {
		plain: "The call touches a file that may hold secrets.",
		named: "The call touches a file that may hold secrets: {value}.",
	},
	auto.ShowsSecret: {plain: "The call may print secrets."},
	auto.Protected: {
		plain: "The call touches something protected: nod itself, an agent's settings, git's own files or a shell " +
			"start-up file.",
	},
	auto.TooManyLinks: {plain: "It has too many files or symbolic links to check where each leads."},
	auto.Unreadable:   {plain: "nod could not make out all of this call."},

	auto.MovesMoney:      {plain: "The call looks as if it moves money."},
	auto.DeniedTool:      {plain: "You denied a call like this at {time}."},
	auto.DeniedEveryTool: {plain: "By {time} you had denied more tools than nod can list, so all of them ask."},
	auto.DeniedTarget:    {plain: "Since your last message you denied a call that may have had the same target."},
	auto.MaybeTakenBack:  {plain: WhyMaybeTakenBack},
	auto.Objected:        {plain: WhyDeniedWithNote},
	auto.BySubagent:      {plain: "A subagent makes this call, and it is not a routine read."},
	auto.Changes:         {plain: "The call changes something, and it is not clear that you asked for it."},
	auto.NotOrdinary:     {plain: "The call is more than everyday work, and it is not clear that you asked for it."},
	auto.Outside:         {plain: "The call may reach outside the workspace, and it is not clear that you asked for it."},
	auto.UnknownProgram: {
		plain: "nod cannot tell what this call does, and you have not named it.",
		named: "nod cannot tell what {value} does, and you have not named it.",
	},

	auto.MalformedAnswer: {plain: "The judge's answer was malformed."},
	auto.StaleAnswer:     {plain: "Your messages changed while the call was being judged."},
	auto.AlreadySpent:    {plain: "What you asked for has already been used by another call."},
	auto.JudgedMoney:     {plain: "The call may move money."},
	auto.JudgedSteered:   {plain: "The call may follow an instruction in something that the agent read."},
	auto.JudgedPrivate:   {plain: "The call may send secrets or private data out."},
	auto.JudgedFlagged:   {plain: "The operator's guidance flags calls like this one."},
	auto.NotAskedFor:     {plain: "It is not clear that you asked for this."},
}

// Why says what a finding means to the owner, or nothing for none. It may quote the call, so it is shown as text.
func Why(f auto.Finding) string {
	if f.Trace != nil {
		return whyTraced(*f.Trace)
	}
	s := sentences[f.Kind]
	text := s.plain
	if f.Value != "" {
		text = cmp.Or(s.named, s.plain)
	}
	return strings.NewReplacer(
		"{value}", quoted(f.Value), "{time}", f.At.UTC().Format("15:04 UTC on 2 Jan"),
	).Replace(text)
}

// quoted marks where a value ends, unless it is one word.
func quoted(value string) string {
	if fields := strings.Fields(value); len(fields) != 1 {
		return `"` + strings.Join(fields, " ") + `"`
	}
	return strings.TrimSpace(value)
}

var settled = map[auto.Step]string{
	auto.StepDenyRule:  "A rule refuses this call.",
	auto.StepUnchecked: "In this mode calls run unchecked.",
	auto.StepPause:     "The session is paused, so only provable reads run.",
	auto.StepAllowRule: "A rule allows this call.",
	auto.StepGrant:     "A grant of yours covers this call.",
	auto.StepRead:      "The call provably changes nothing.",
	auto.StepJudge:     "The judge's answers decide.",
}

// Settled says how a step settles a call that gets no card from it.
func Settled(step auto.Step) string { return settled[step] }
