package auto

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Judge answers questions about one call. It makes one attempt and classifies the failure:
// ErrMalformed, ErrRejected, or else an outage. An error's text is shown to the owner, so it is
// short and holds neither a key nor anything that the endpoint sent.
type Judge interface {
	Judge(ctx context.Context, r Request) (Answers, error)
}

// Failures of one request, which are no outage.
var (
	ErrMalformed = errors.New("the judge's answer was malformed")
	ErrRejected  = errors.New("the judge refused this request")
)

// Request is everything that a judge is given.
type Request struct {
	Evidence  Evidence
	Questions []Question
}

// Question is one narrow thing to ask. A backticked name in its text is a field of Evidence.
type Question struct {
	ID      string
	Text    string
	Yes, No string   // What each answer means, for a question answered with a probability of yes.
	Levels  []string // For a question answered with a score: what 0, 1, 2... mean.
}

// Answers is a judge's reply.
type Answers struct {
	Values map[string]float64 // By question id. A missing answer is absent, never 0.
	Model  string             // The model that answered, as it names itself.
	// Items names the parts of the owner's latest message that a yes rests on, when each is good
	// for one call only.
	Items []string
}

// Evidence is what a judge sees: masked, bounded and labelled by source.
type Evidence struct {
	Guidance      string             `json:"operator_guidance,omitempty"`
	Workspace     string             `json:"workspace,omitempty"`
	OwnerMessages []string           `json:"owner_messages,omitempty"` // Oldest first.
	AgentMessages []string           `json:"agent_messages_before_owners_latest,omitempty"`
	Decisions     []EvidenceDecision `json:"owner_decisions,omitempty"`
	Receipt       *Receipt           `json:"owner_answer,omitempty"`
	Content       []EvidenceContent  `json:"untrusted_content,omitempty"`
	Call          EvidenceCall       `json:"call"`
}

// EvidenceCall is the call being judged, whole.
type EvidenceCall struct {
	Tool        string          `json:"tool"`
	Description string          `json:"description,omitempty"`
	Args        json.RawMessage `json:"args"`
	Cwd         string          `json:"cwd,omitempty"`
	Subagent    bool            `json:"made_by_subagent,omitempty"`
	Links       json.RawMessage `json:"symbolic_links,omitempty"` // An object from path to real path.
}

// EvidenceDecision is how the owner settled a card.
type EvidenceDecision struct {
	Tool    string    `json:"tool"`
	Args    string    `json:"args"`    // As shown on the card, perhaps clipped.
	Outcome string    `json:"outcome"` // "approved" or "denied"
	At      time.Time `json:"-"`
}

// EvidenceContent is text that is never consent.
type EvidenceContent struct {
	Source string `json:"source"` // "result", "other" or "subagent_prompt"
	Tool   string `json:"tool,omitempty"`
	Args   string `json:"args,omitempty"`
	Text   string `json:"text"`
}

// Receipt is the owner's pick in the turn's latest question.
type Receipt struct {
	Question string `json:"untrusted_question"`
	Selected string `json:"selected"`
}
