package cards

import (
	"fmt"
	"strings"

	"nod/auto/origin"
)

const maxValueRunes = 120

// What a trace found, by its problem. {value}, {source} and {rival} stand for those of the finding.
var problems = map[origin.Problem]string{
	origin.TooMany:      "The call has too many targets to check.",
	origin.OtherText:    "The text {value} is not from your words.",
	origin.CarriesData:  "The address holds {value}, which may come from {source}.",
	origin.Repeated:     "It passes on {value}, from {source}, and you did not say to put that there.",
	origin.Unasked:      "You did not ask for anything like {value}.",
	origin.Ordered:      "You did not ask for {value}. The idea may come from {source}.",
	origin.Halted:       "Your last word was {value}, which sounds like a no.",
	origin.Forced:       "{value} is forced, and you did not say so.",
	origin.Recursive:    "{value} reaches everything under it, and you did not say so.",
	origin.Pattern:      "{value} is a pattern that may match more than you named.",
	origin.EveryRow:     "{value} changes rows that no value picks, and you did not describe them.",
	origin.ParentFolder: "It takes all of {value}, and you named only something inside it.",
}

// Why a target is not the owner's.
var doubts = map[origin.Doubt]string{
	origin.NoDoubt:     "You did not name {value}, and nod has not seen it anywhere else.",
	origin.Spared:      "You said to leave {value} alone.",
	origin.ForAnother:  "You did not name {value} for this, but {rival}.",
	origin.Undescribed: "You did not name {value}. It is listed in {source}, but your words do not point to it.",
	origin.Outdone:     "You did not name {value}. It is listed in {source}, but {rival} fits your words better.",
	origin.Tied:        "You did not name {value}. It is listed in {source}, but {rival} fits your words as well.",
	origin.NotCurrent:  "You did not name {value}, and it is not the current branch.",
	origin.Unresolved:  "You did not name {value}, which is only known when the command runs.",
}

func whyTraced(f origin.Finding) string {
	text := problems[f.Problem]
	switch {
	case f.Problem != origin.Untraced:
	case f.Source.Origin == origin.FromContent && f.Source.Doubt == origin.NoDoubt:
		text = "You did not name {value}. It comes from {source}."
	default:
		text = doubts[f.Source.Doubt]
	}
	return strings.NewReplacer(
		"{value}", quoted(shortened(f.Value)), "{rival}", quoted(shortened(f.Source.Rival)),
		"{source}", Source(f.Source.Tool),
	).Replace(text)
}

func shortened(value string) string {
	if start := fmt.Sprintf("%.*s", maxValueRunes, value); start != value {
		return start + "…"
	}
	return value
}

// Source names where a value stood, given the Tool of its origin.Source.
func Source(tool string) string {
	switch origin.Type(tool) {
	case "":
		return "what the agent read"
	case origin.Other:
		return "someone else's message"
	case origin.SubagentPrompt:
		return "the agent's prompt to its subagent"
	}
	return "the result of " + tool
}
