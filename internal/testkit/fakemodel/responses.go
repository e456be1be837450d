package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const encryptedReasoning = "ZW5jcnlwdGVk"

type responsesRequest struct {
	Model   string
	Store   *bool
	Include []string
	Tools   []struct {
		Function
		Type   string
		Strict *bool
	}
	Input []item
}

type item struct {
	Type, ID, Role, Name, Arguments, Output string

	CallID    string `json:"call_id"`
	Encrypted string `json:"encrypted_content"`
	Content   json.RawMessage
}

func (i item) text() string {
	var text string
	var parts []struct{ Text string }
	if json.Unmarshal(i.Content, &text) != nil && json.Unmarshal(i.Content, &parts) == nil {
		for _, part := range parts {
			text += part.Text
		}
	}
	return text
}

// readResponses turns a request to /responses into the chat request that it stands for.
func readResponses(body []byte, r *Request) error {
	var in responsesRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	if in.Store == nil || *in.Store || !slices.Contains(in.Include, "reasoning.encrypted_content") {
		return errors.New("it must ask not to be stored, and for its reasoning")
	}
	r.Model = in.Model
	for _, t := range in.Tools {
		if t.Strict == nil || *t.Strict {
			return fmt.Errorf("the tool %q would be strict, and so all its arguments required", t.Name)
		}
		r.Tools = append(r.Tools, Tool{Type: t.Type, Function: t.Function})
	}
	reasoned := false
	for _, i := range in.Input {
		switch reasoned = reasoned || i.Type == "reasoning"; {
		case i.Type == "reasoning" && i.Encrypted != encryptedReasoning:
			return errors.New("a reasoning item was not found")
		case i.Type == "function_call" && i.ID != "" && !reasoned:
			return errors.New("a function_call came without its reasoning item")
		case i.Type != "reasoning":
			r.add(i, reasoned)
			reasoned = reasoned && r.Last().Role == "assistant"
		}
	}
	return nil
}

func (r *Request) add(i item, reasoned bool) {
	switch i.Type {
	case "function_call":
		if r.Last().Role != "assistant" {
			r.Messages = append(r.Messages, Message{Role: "assistant", Reasoned: reasoned})
		}
		call := ToolCall{ID: i.CallID, Type: "function"}
		call.Function.Name, call.Function.Arguments = i.Name, i.Arguments
		last := &r.Messages[len(r.Messages)-1]
		last.ToolCalls = append(last.ToolCalls, call)
	case "function_call_output":
		r.Messages = append(r.Messages, Message{Role: "tool", ToolCallID: i.CallID, Content: i.Output})
	default:
		r.Messages = append(r.Messages, Message{Role: i.Role, Content: i.text(), Reasoned: reasoned})
	}
}

func response(m Message, finish string, promptTokens int) object {
	output := []object{{"type": "reasoning", "id": "rs_1", "summary": []any{}, "encrypted_content": encryptedReasoning}}
	if m.Content != "" {
		content := []object{{"type": "output_text", "text": m.Content}}
		output = append(output, object{"type": "message", "id": "msg_1", "role": "assistant", "content": content})
	}
	for _, c := range m.ToolCalls {
		output = append(output, object{
			"type": "function_call", "id": "fc_" + c.ID, "call_id": c.ID,
			"name": c.Function.Name, "arguments": c.Function.Arguments,
		})
	}
	status := cmp.Or(map[string]string{"length": "incomplete"}[finish], "completed")
	return object{"object": "response", "status": status, "output": output, "usage": object{"input_tokens": promptTokens}}
}
