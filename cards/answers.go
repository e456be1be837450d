package cards

import (
	"fmt"
	"slices"
)

// What nod answers to a click.
const (
	UnknownButton    = "nod does not know this button any more."
	NotYoursToDecide = "This is not yours to decide."
	GrantEndedSince  = "The call was allowed, but a denial or revoke since then has ended its grant."
	WholeCallFollows = "The whole call follows."
	Resumed          = "Resumed. Calls get a card until the judge is back."
	NotPaused        = "This session is not paused."
	RetryAllowed     = "That exact call may run once, within an hour. Have the agent try again."
	RetryGone        = "This retry was already allowed, or is no longer on offer."
	NoGrantOffered   = "This card offers no grant."
	ThisCardEnded    = "This card has ended. "
	QuestionExpired  = "This question has expired."
	ThisQuestionDone = "This question has ended. "
)

// What nod answers to a message. Each %s is for Say.
const (
	RelayDecidesNothing = "A forward or a quotation decides nothing. Use the buttons, or reply in your own words."
	MeantForAnother     = "That seems to be meant for someone else, so it decides nothing."
	NotYourThread       = "This thread is %s's. Only they and their delegates can decide here."
	NotAnOwner          = "nod serves only its owners, and %s is not one of them."
	RequestsOnlyFrom    = "You can answer cards and give commands here, but the agent takes requests only from %s."
	Noted               = "Noted. It decides no card. Send help for what nod understands."
	NoOwnerYet          = "nod has no owner yet. If you run it, send me the pairing code from its log."
	Paired              = "Paired: %s is now the owner, and cards will come here. Send help for the commands."
	StillPaused         = `%s is still paused. Reply "ok, continue" to go on.`
	ResumedSession      = "Resumed %s. Its calls get a card until the judge is back."
	NothingPaused       = "Nothing of yours is paused here."
	TakesNoReply        = "That message takes no reply. Use its buttons, if it has any."
	GrantDoubted        = "In case you meant to take it back, the grant from that card has ended."
	ThatCardEnded       = "That card has ended. "
	StillWaiting        = "The card is still waiting."
	ThatQuestionEnded   = "That question has ended."
	PickAnOption        = "Pick an option with its button, or reply to the question with its number."
	WhichCard           = "Which card do you mean? Use the buttons of the one that is waiting, or reply to it."
	WhichCardJustCame   = "Which card do you mean? That one had only just arrived. Use its buttons, or reply to it."
	WhichInThread       = "Which card do you mean? nod cannot tell in this thread, so nothing is decided. Use a button."
	JustCameInThread    = "Which card do you mean? The latest had only just arrived. Answer again if you meant it."
	MeantForThread      = "That may answer someone else here, so it was not passed on. Say it in more words."
	CrossedWithNotice   = "That crossed with the agent's notice, so it was not passed on. Send it again if it still holds."
	NeitherYesNorNo     = "%s is no plain yes or no, so this still waits:"
	CannotRead          = "nod cannot read that, so it decides nothing. Type it instead."
	RestoredCard        = "nod was restored from a backup, and cannot know what became of that card. " +
		"If it still has a button for your answer, use that."
	StoreRestarted = "nod's store has restarted. Read that card again, and answer it with its buttons."
	TooLongToRead  = "(a message that is too long to read)"
	PostedTwice    = "This was posted twice. Use the other message."
)

// Why a call has a card, when the reason lies in its session.
const (
	WhyInterrupted     = "Judging was interrupted before it finished."
	WhyJudgeMalformed  = "The judge's answer was malformed, so Auto could not decide."
	WhyJudgeRejected   = "The judge refused to look at this call, so Auto could not decide" // Its reason follows.
	WhyJudgeDown       = "The judge is down, so Auto could not decide."
	WhyKeptChanging    = "The conversation kept changing while this call was being judged."
	WhyEdited          = "You edited a message that this call may have rested on."
	WhyRegretted       = "This call was allowed, but you wrote again before it ran."
	WhyVoteRegretted   = "An approver said no before this call ran, so the votes start again."
	WhyVoteEdited      = "An approver edited or deleted their yes, so the votes start again."
	WhyQuoted          = "Your latest message held a quotation, so nod cannot tell which words are yours."
	WhyRestoredWords   = "nod was restored from a backup, and you may have taken back your request since that was made."
	WhyDeniedSince     = "You denied a call like this one before it could run."
	WhyRevoked         = "You revoked the grant that had allowed this call."
	WhyStopped         = "You said stop, and have asked for nothing since."
	WhyModeChanged     = "The mode changed before this call could run."
	WhyAnsweredSince   = "You answered a question after this call was checked."
	WhyNotAddressed    = "Your latest message was not addressed to nod, and may take back what you asked for."
	WhyCrossedWithPlan = "Your message crossed with the agent's, so you had not seen its latest plan."
	WhyUnreadable      = "nod could not read your latest message, which may take back what you asked for."
	WhyUnheeded        = "Your latest message here reached no agent, and may take back what you asked for."
	WhyUnclearReply    = "Your latest reply decided nothing, and may take back what you asked for."
	WhyReplyWaits      = "The agent has not got your latest reply yet, which may take back what you asked for."
	WhyTooLong         = "Your latest message is too long for nod to weigh whole."
	WhyRestored        = "nod was restored from a backup, and cannot know whether this call ran."
	WhyStoreRestarted  = "This call was approved, but nod's store has restarted since. nod cannot know whether it ran."
	WhyStoreLost       = "nod's store has lost its latest changes, in which you may have taken something back."
	WhyMaybeTakenBack  = "You may have taken this back since you asked for it."
	WhyDeniedWithNote  = "Your note on a denial may take back what you asked for."
	// WhyMaybeAnswered follows another reason.
	WhyMaybeAnswered = " nod's store has restarted since, so this may have been answered, and have run."
	WhyJudgePartial  = "The judge read only part of this call's evidence, so Auto could not decide. " +
		"Give its model a larger context: in Ollama, set OLLAMA_CONTEXT_LENGTH."
)

// Reply is an answer of one line. See Say.
func Reply(format string, quoted ...string) []Line {
	return []Line{Say(format, quoted...)}
}

// Text is the line without styles.
func (l Line) Text() string {
	return Card{Lines: []Line{l}}.Text()
}

// Endings says in one sentence how the calls of a card ended.
func Endings(all []Ending) Line {
	if slices.ContainsFunc(all, func(e Ending) bool { return e != all[0] }) {
		return Say("It says what became of each call.")
	}
	return all[0].Line()
}

// Picked answers a click on an option of a question or a plan.
func Picked(option int, ofPlan bool) string {
	if ofPlan {
		return planVerdicts[option-1] + "."
	}
	return fmt.Sprintf("Option %d was picked.", option)
}

// Clarify adds the two things that a reply to a card can mean. allow and deny are the buttons' data.
func Clarify(lines []Line, calls int, allow, deny string) Card {
	label := "Allow once"
	if calls > 1 {
		label = "Allow all"
	}
	return Card{Lines: lines, Buttons: [][]Button{{
		{Label: label, Data: allow, Style: Primary}, {Label: "Deny with this note", Data: deny, Style: Danger},
	}}}
}

// WhichOf answers a bare yes or no while several cards wait.
func WhichOf(waiting int) []Line {
	return Reply(fmt.Sprintf("Which one? %d cards are waiting. Use a card's buttons, or reply to it.", waiting))
}

// TopicTitle names a chat's own session after what it is about.
func TopicTitle(topic string) string {
	const maxTopicUnits = 48
	return "chat about “" + Quote(topic, maxTopicUnits).Text + "”"
}

// ChatTitle names the session that is a chat's own.
func ChatTitle(platform string) string {
	return "chat on " + platform
}

// TerminalTitle names the terminal's own session in a folder.
func TerminalTitle(folder string) string {
	return "terminal, in " + folder
}
