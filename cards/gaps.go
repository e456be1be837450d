package cards

// What nod says about a time in which it was not listening.
const (
	WhyNotCaughtUp = "nod may have missed messages in this chat, and has not been able to read them yet."
	WhyMissed      = "You wrote while nod was not listening, and may have taken something back."

	MissedTakeBack = "nod was not listening when you wrote %s. It has now applied that to your recent sessions."
	MissedMessage  = "nod has no record of what you wrote earlier: it was not listening, or has been restored. " +
		"If that is still to be done, please write it again."
	LostMessages = "nod cannot read what was written here while it was not listening, so it has ended your grants."
)
