package fakemodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Request is what the server was sent.
type Request struct {
	Path          string `json:"-"`
	Authorization string `json:"-"`
	Model         string
	Messages      []Message
	Tools         []Tool
}

// Tool is a tool as it is offered.
type Tool struct {
	Type     string
	Function Function
}

// Function is a tool's name and schema.
type Function struct {
	Name, Description string
	Parameters        map[string]any
}

// Message is a chat message as it is sent.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`

	Reasoning *string         `json:"reasoning_content,omitempty"`
	Details   json.RawMessage `json:"reasoning_details,omitempty"`
	Reasoned  bool            `json:"-"` // On /responses, it came with its reasoning item.
}

// ToolCall is a call as it is sent.
type ToolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// Last is the newest message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Text joins the messages' texts, but for the system prompt's.
func (r Request) Text() string {
	var all []string
	for _, m := range r.Messages[1:] {
		all = append(all, m.Content)
	}
	return strings.Join(all, "\n")
}

var functionName = regexp.MustCompile(`^[\w-]{1,64}$`)

func (r *Request) read(body []byte) (err error) {
	if r.Path == ResponsesPath {
		err = readResponses(body, r)
	} else {
		err = json.Unmarshal(body, r)
	}
	if err != nil {
		return err
	}
	if r.Model == "" || len(r.Messages) < 2 || r.Messages[0].Role != "system" {
		return errors.New("it needs a model, a system prompt and a message")
	}
	names := map[string]bool{}
	for _, t := range r.Tools {
		f := t.Function
		isObject := f.Parameters["type"] == "object" && f.Parameters["properties"] != nil
		if t.Type != "function" || !functionName.MatchString(f.Name) || names[f.Name] || !isObject {
			return fmt.Errorf("the tool %q is malformed or listed twice", f.Name)
		}
		names[f.Name] = true
	}
	return r.checkMessages()
}

func (r Request) checkMessages() error {
	var unanswered []string
	for i, m := range r.Messages {
		switch answers := slices.Index(unanswered, m.ToolCallID); {
		case m.Content == "" && len(m.ToolCalls) == 0:
			return fmt.Errorf("message %d is empty", i)
		case m.Role == "tool" && answers >= 0:
			unanswered = slices.Delete(unanswered, answers, answers+1)
		case m.Role == "tool" || len(unanswered) > 0:
			return fmt.Errorf("at message %d, calls and results do not pair up", i)
		}
		for _, c := range m.ToolCalls {
			wellFormed := functionName.MatchString(c.Function.Name) && json.Valid([]byte(c.Function.Arguments))
			if c.ID == "" || slices.Contains(unanswered, c.ID) || !wellFormed {
				return fmt.Errorf("message %d has a malformed call", i)
			}
			unanswered = append(unanswered, c.ID)
		}
	}
	if len(unanswered) > 0 || r.Last().Role == "assistant" {
		return errors.New("it does not end with something to answer")
	}
	return nil
}
