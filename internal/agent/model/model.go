// Package model is the chat agent's language model: what it is sent, what it answers, and a client
// for any OpenAI-compatible endpoint.
package model

import (
	"encoding/json"
	"errors"
)

// Role says whose a message is.
type Role string

// The roles.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// Message is one item of a conversation.
type Message struct {
	Role   Role   `json:"role"`
	Text   string `json:"text,omitempty"`
	Calls  []Call `json:"calls,omitempty"`
	CallID string `json:"call_id,omitempty"` // The call that a Result answers.

	// The rest is never shown. Providers want it back as it came, and it is good only where it was made.
	Source    string  `json:"source,omitempty"`    // Stands for that endpoint and model.
	Reasoning *string `json:"reasoning,omitempty"` // reasoning_content, which counts even when empty.
	Details   string  `json:"details,omitempty"`   // reasoning_details, in JSON.
	Items     string  `json:"items,omitempty"`     // The output of /responses, in JSON.
}

// bare returns the message without what only its source can use.
func (m Message) bare() Message {
	bare := Message{Role: m.Role, Text: m.Text, CallID: m.CallID}
	for _, c := range m.Calls {
		bare.Calls = append(bare.Calls, Call{ID: c.ID, Name: c.Name, Args: c.Args})
	}
	return bare
}

// Call is a tool call as the model wrote it. None of it is checked.
type Call struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Args  string `json:"args"`
	Extra string `json:"extra,omitempty"` // extra_content, in JSON, for the message's source.
}

// Tool is a tool as the model sees it.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Request asks for the next message.
type Request struct {
	Messages []Message
	Tools    []Tool
}

// texts are what every provider gives to its model word for word.
func (r Request) texts() (all []string) {
	for _, m := range r.Messages {
		all = append(all, m.Text)
	}
	for _, t := range r.Tools {
		all = append(all, t.Description)
	}
	return all
}

// Reply is the model's next message.
type Reply struct {
	Message
	Cut bool // The model ran out of room before it had finished.
	// Partial says that the endpoint dropped a part of the request, to fit the model's context.
	Partial bool
}

// Refused is a failure on which the endpoint may have had something to say.
type Refused struct {
	Cause  string // In nod's words.
	Reason string // In the endpoint's, masked and clipped. It may be empty.
}

func (r *Refused) Error() string {
	if r.Reason == "" {
		return r.Cause
	}
	return r.Cause + ": " + r.Reason
}

// ErrTooLong means that the request did not fit the model's context.
var ErrTooLong = errors.New("the conversation does not fit its context: lower agent.context_tokens, or send new")
