// Package origin says where the values of a call came from.
//
// A session's evidence lies in entries, each written once and named by the session's [Index].
// [Load] gathers them into a [History], and [Trace] compares a call with it. Nothing here does I/O,
// and evidence that was dropped can only make a call ask.
package origin

import (
	"strings"
	"unicode/utf8"
)

// Limits on one event's text. See rings for how many are kept.
const (
	MaxMessageBytes = 32 << 10 // A longer message of the owner's gives no consent.
	MaxResultBytes  = 64 << 10 // A longer result keeps its two ends.

	maxPlanBytes  = 24 << 10 // A longer message of the agent's is no plan.
	maxArgsBytes  = 2 << 10
	maxLabelBytes = 256
)

// Type is the sort of an event.
type Type string

// The types. Any other counts as Other.
const (
	Owner          Type = "owner"     // It starts a turn.
	Withdrawn      Type = "withdrawn" // The owner edited or deleted the message with this ID.
	Agent          Type = "agent"
	Narrowed       Type = "narrowed" // Of the agent's words in this turn, the owner saw only Text.
	Other          Type = "other"
	SubagentPrompt Type = "subagent_prompt"
	Result         Type = "result"
	Pick           Type = "pick"          // The owner picked Text in answer to Question.
	PlanApproved   Type = "plan_approved" // The owner approved the plan in Text.
	Approved       Type = "approved"      // The owner allowed Call, whose card showed Args.
	Denied         Type = "denied"        // Text is the note, if any.
	Ran            Type = "ran"           // Call was released to the agent.
)

// Event is something that was said, returned or done in a session. Its texts are masked.
type Event struct {
	Type     Type     `json:"type"`
	ID       string   `json:"id,omitempty"`
	Text     string   `json:"text,omitempty"`
	Clipped  bool     `json:"clipped,omitempty"` // Text is not all that was written.
	Question string   `json:"question,omitempty"`
	Tool     string   `json:"tool,omitempty"`
	Args     string   `json:"args,omitempty"`
	Failed   bool     `json:"failed,omitempty"`
	Call     *Outline `json:"call,omitempty"`
}

// bounded returns the event as it is stored.
func (e Event) bounded() Event {
	limit := MaxResultBytes
	switch e.Type {
	case Owner, PlanApproved:
		limit = MaxMessageBytes
	case Agent, Narrowed, Pick:
		limit = maxPlanBytes
	case Approved, Denied:
		e.Call = e.Call.withoutFiles()
	case Ran:
		e.Call = e.Call.withoutValues()
	case Withdrawn, SubagentPrompt, Result:
	default:
		e.Type = Other
	}
	e.Clipped = e.Clipped || len(e.Text) > limit || len(e.Question) > maxPlanBytes
	e.Text, e.Question = clip(e.Text, limit), clip(e.Question, maxPlanBytes)
	e.Tool, e.Args = clip(e.Tool, maxLabelBytes), clip(e.Args, maxArgsBytes)
	if e.ID != "" {
		e.ID = digest(e.ID)
	}
	return e
}

const cutMark = " [… cut …] "

// clip keeps the two ends of a text, and shows the cut.
func clip(text string, limitBytes int) string {
	if len(text) <= limitBytes {
		return text
	}
	room := max(0, limitBytes-len(cutMark)) / 2
	return slice(text, 0, room) + cutMark + slice(text, len(text)-room, len(text))
}

// slice returns the whole characters between two offsets, which may lie past the text's ends.
func slice(text string, from, to int) string {
	from, to = max(0, from), min(len(text), to)
	for from < to && !utf8.RuneStart(text[from]) {
		from++
	}
	for to > from && to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	return strings.ToValidUTF8(text[from:to], "\uFFFD")
}
