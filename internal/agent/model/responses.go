package model

import (
	"context"
	"encoding/json"

	sdk "github.com/sashabaranov/go-openai"
)

const functionCall = "function_call"

// respond uses /responses. Nothing is stored there, so the model's reasoning travels with the conversation.
func (m *OpenAI) respond(ctx context.Context, r Request) (reply Reply, inputTokens int, _ error) {
	x := &exchange{OpenAI: m}
	response, err := x.client().CreateResponse(ctx, m.responseRequest(r))
	var typed struct{ Output []sdk.ResponseOutputItem }
	if err != nil || response.Error != nil || response.Output == nil || json.Unmarshal(x.received, &typed) != nil {
		return Reply{}, 0, x.unusable("a response")
	}
	items, _ := json.Marshal(response.Output) // It came from JSON.
	reply.Items, reply.Cut = string(items), response.Status == sdk.ResponseStatusIncomplete
	for _, item := range typed.Output {
		switch item.Type {
		case functionCall:
			reply.Calls = append(reply.Calls, Call{ID: item.CallID, Name: item.Name, Args: item.Arguments})
		case "message":
			for _, part := range item.Content {
				reply.Text += part.Text + part.Refusal
			}
		}
	}
	if response.Usage != nil {
		inputTokens = response.Usage.InputTokens
	}
	return reply, inputTokens, nil
}

func (m *OpenAI) responseRequest(r Request) sdk.CreateResponseRequest {
	var input []any
	for _, message := range r.Messages {
		input = append(input, message.items()...)
	}
	request := sdk.CreateResponseRequest{
		Model: m.options.Model, Input: input, Store: new(false),
		Include: []sdk.ResponseInclude{sdk.ResponseIncludeReasoningEncryptedContent},
	}
	for _, t := range r.Tools {
		tool := sdk.NewResponseFunctionTool(t.definition())
		tool.Parameters["strict"] = false // By default this route makes every argument required.
		request.Tools = append(request.Tools, tool)
	}
	return request
}

// items returns a message as it came, if it came from this route, but with its calls as they are now.
func (m Message) items() (items []any) {
	if m.Role == Result {
		return []any{sdk.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: m.Text}}
	}
	var came []object
	if json.Unmarshal([]byte(m.Items), &came) != nil && m.Text != "" {
		items = append(items, sdk.ResponseInputMessage{Role: string(m.Role), Content: m.Text})
	}
	calls := m.Calls
	for _, item := range came {
		if item["type"] != functionCall {
			items = append(items, item)
		} else if len(calls) > 0 {
			items, calls = append(items, calls[0].into(item)), calls[1:]
		}
	}
	for _, c := range calls {
		items = append(items, c.into(object{"type": functionCall}))
	}
	return items
}

func (c Call) into(item object) object {
	item["call_id"], item["name"], item["arguments"] = c.ID, c.Name, c.Args
	return item
}
