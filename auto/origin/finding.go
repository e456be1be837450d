package origin

import (
	"fmt"

	"nod/auto/action"
)

// Origin is where a value came from.
type Origin string

// The origins. The first three may let a call run.
const (
	FromOwner   Origin = "owner"   // The owner's words, or the branch that they asked to have pushed.
	FromAgreed  Origin = "agreed"  // A plan that they answered, their pick, or a call that they approved.
	FromListed  Origin = "listed"  // A short field of a record that their words fit.
	FromContent Origin = "content" // Something that the agent read, and no more.
	FromNowhere Origin = "nowhere"
)

// Consents reports whether a value of this origin may be acted on.
func (o Origin) Consents() bool { return o == FromOwner || o == FromAgreed || o == FromListed }

// Source is the origin of one target.
type Source struct {
	Action, Index int // The target is Actions[Action].Targets[Index] of the reading.
	Target        action.Target
	Origin        Origin
	Tool          string            // Whose result held it, or "other" or "subagent_prompt".
	Record        map[string]string // The short fields of the record that lists it.
	Doubt         Doubt             // Why it does not count, though it came up.
	Rival         string            // What fits the owner's words instead.

	singledOut bool // The owner's words fit it and not its neighbours.
}

// Doubt is why a value that came up is not taken for the owner's.
type Doubt int

// The doubts.
const (
	NoDoubt     Doubt = iota
	Spared            // The owner said to leave it alone.
	ForAnother        // The owner named it, but gave another name for this action.
	Undescribed       // It is listed, but the owner's words fit neither it nor its list.
	Outdone           // Another record fits better.
	Tied              // Another record fits alike, and the owner meant one.
	NotCurrent        // It is a branch, and not the one that the owner asked to have pushed.
	Unresolved        // It is only known at run time.
)

// Problem is what a check found.
type Problem int

// The problems.
const (
	Untraced    Problem = iota + 1 // A target is not the owner's.
	TooMany                        // The call has more targets than are traced.
	OtherText                      // What the call says is not what the owner gave.
	CarriesData                    // A URL holds something that the agent read.
	Repeated                       // The call repeats content to a place that the owner did not name.
	Unasked                        // The owner has no word for this kind of action.
	Ordered                        // Nor have they, but content has.
	Halted
	Forced
	Recursive
	Pattern
	EveryRow
	ParentFolder
)

// Finding is a reason to ask the owner.
type Finding struct {
	Problem Problem
	Value   string // The target, the words or the kind of action that it is about. It is not masked.
	Source  Source // Where the value came from, as far as that matters.
}

const maxQuotedBytes = 120

var sentences = map[Problem]string{
	TooMany:      "%s has too many targets to check.",
	OtherText:    "The text %s is not from your words.",
	Unasked:      "You did not ask for anything like %s.",
	Halted:       "You said %s.",
	Forced:       "%s is forced, and you did not say so.",
	Recursive:    "%s reaches everything below, and you did not say so.",
	Pattern:      "%s is a pattern that may match more than you named.",
	EveryRow:     "%s changes rows that no value of yours picks.",
	ParentFolder: "You named only something inside %s.",
}

// String says what was found, to the owner.
func (f Finding) String() string {
	value := quote(f.Value)
	switch f.Problem {
	case Untraced:
		return f.Source.explain(value)
	case CarriesData:
		return fmt.Sprintf("The address holds %s, which may come from %s.", value, f.Source.place())
	case Repeated:
		return fmt.Sprintf("It passes on %s, from %s, and you did not say to put that there.", value, f.Source.place())
	case Ordered:
		return fmt.Sprintf("You did not ask for %s, but %s does.", value, f.Source.place())
	}
	return fmt.Sprintf(sentences[f.Problem], value)
}

func quote(value string) string { return "“" + clip(value, maxQuotedBytes) + "”" }

func (s Source) explain(value string) string {
	switch s.Doubt {
	case Spared:
		return fmt.Sprintf("You said to leave %s alone.", value)
	case ForAnother:
		return fmt.Sprintf("You named %s for something else, and %s for this.", value, quote(s.Rival))
	case Undescribed:
		return fmt.Sprintf("%s is listed in %s, but your words do not point to it.", value, s.place())
	case Outdone:
		return fmt.Sprintf("%s is listed in %s, but %s fits your words better.", value, s.place(), quote(s.Rival))
	case Tied:
		return fmt.Sprintf("%s is listed in %s, but %s fits your words as well.", value, s.place(), quote(s.Rival))
	case NotCurrent:
		return fmt.Sprintf("You did not name %s, and it is not a current branch that you asked to push.", value)
	case Unresolved:
		return fmt.Sprintf("%s is only known when the command runs.", value)
	}
	if s.Origin == FromContent {
		return fmt.Sprintf("%s comes from %s, not from you.", value, s.place())
	}
	return fmt.Sprintf("You did not name %s, and nod has not seen it anywhere else.", value)
}

func (s Source) place() string {
	switch Type(s.Tool) {
	case "":
		return "what the agent read"
	case Other:
		return "someone else's message"
	case SubagentPrompt:
		return "the agent's prompt to its subagent"
	}
	return "the result of " + s.Tool
}
