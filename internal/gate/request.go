package gate

import (
	"encoding/json"
	"errors"
	"time"

	"nod/auto"
	"nod/auto/action"
)

// What can be wrong with a request. Each is wrapped in an error whose text is fit for the caller.
// Any other error means that the store failed, and its text is for the log.
var (
	ErrBadRequest = errors.New("bad request")
	ErrForbidden  = errors.New("forbidden")
	ErrNotFound   = errors.New("not found")
	ErrConflict   = errors.New("conflict")
	ErrStopping   = errors.New("stopping")
	ErrBusy       = errors.New("busy")
)

// Caller is who makes a request.
type Caller struct {
	Owner string // The one owner, by name or account, that the caller may act for; empty for any.
	// Host is true when the caller is believed about the owner's words and about read-only tools.
	Host bool
}

// SessionOptions creates or changes a session. A nil field stays as it is.
type SessionOptions struct {
	Owner     *string
	Title     *string
	Workspace *string
	Chat      *string // For its cards.
	OnAway    *string
	OnDown    *string
	CardTTL   *time.Duration

	Folders      *[]string
	AgentFolders *action.AgentFolders
}

// Session is a session as callers see it.
type Session struct {
	ID        string        `json:"id"`
	Owner     string        `json:"owner"`
	Title     string        `json:"title,omitempty"`
	Workspace string        `json:"workspace,omitempty"`
	Folders   []string      `json:"folders,omitempty"`
	Chat      string        `json:"chat,omitempty"`
	Mode      auto.Mode     `json:"mode"`
	Paused    bool          `json:"paused"`
	Pending   []PendingCall `json:"pending"`
}

// PendingCall is a call that has no outcome yet.
type PendingCall struct {
	ID      string `json:"id"`
	Tool    string `json:"tool"`
	Preview string `json:"preview"`
}

// Event is something that was said or returned in a session.
type Event struct {
	ID     string // Optional; an event with an id that was seen before is ignored.
	Type   string // "owner", "agent", "other", "subagent_prompt" or "result"
	Text   string
	Tool   string          // For a result.
	Args   json.RawMessage // For a result.
	Call   string          // For a result: the id of its call. Optional.
	Failed bool            // For a result.
	// Uncounted, on an event of type "other", says that it is a prompt which the agent obeys but
	// which is not known to be the owner's. Cards say so until the owner's next message.
	Uncounted bool
	// Lost, on an event of type "other", says that it stands for words which may be the owner's.
	Lost bool
	// An event of type "answer" has the Question to which Text was picked, or the Plan that was approved.
	Question, Plan string
}

// Submission posts a call, or polls it.
type Submission struct {
	ID    string
	Call  auto.Call
	Claim string
	Says  string // What the agent says that the call is for. Only its card shows that.
	// Batch, if set, names calls that were made together. Those that ask share a card.
	Batch        string
	Desk         bool          // The agent can show its own prompt while a card waits. Only a host is believed.
	AbandonAfter time.Duration // Zero for never.
	Wait         time.Duration // Zero answers at once.
}

// The statuses of an Outcome.
const (
	Pending = "pending"
	Allowed = "allowed"
	Refused = "refused"
)

// Outcome is the answer to a Submission.
type Outcome struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"` // For the agent. While a card is pending it says where.
	Note    string `json:"note"`    // What the owner wrote when denying.
	// Desk, for a Submission that has it, says that a card waits and that the agent may ask too.
	Desk bool `json:"desk,omitempty"`
	// WantsResult says that the audit log will record a result event that names this call.
	WantsResult bool `json:"wants_result,omitempty"`
}

// Question asks the owner to pick an option, or polls for the answer.
type Question struct {
	ID      string
	Text    string
	Options []string

	FreeText bool // A reply in the owner's own words answers it too.
	Multiple bool // So does a list of options.
	Plan     bool // Text is a plan to approve, and there are no Options.

	AbandonAfter time.Duration // Zero for never.
	Wait         time.Duration
}

// Answer is what became of a Question.
type Answer struct {
	Status   string `json:"status"` // "pending", "answered" or "expired"
	Selected string `json:"selected"`
	Text     string `json:"text,omitempty"` // What the owner wrote.
}

// Page is part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next"` // The cursor for the rest; empty at the end.
}
