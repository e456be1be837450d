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
	// Reasoning is never shown. Some endpoints want it back with the calls that it led to.
	Reasoning string `json:"reasoning,omitempty"`
}

// Call is a tool call as the model wrote it. None of it is checked.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Args string `json:"args"`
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

// Reply is the model's next message.
type Reply struct {
	Message
	Cut bool // The model ran out of room before it had finished.
}

// ErrTooLong means that the request did not fit the model's context.
var ErrTooLong = errors.New("the conversation does not fit its context: lower agent.context_tokens, or send new")
