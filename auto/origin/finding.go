package origin

import "nod/auto/action"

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

	current    bool // It is where the work is, which the owner need not have named.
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
