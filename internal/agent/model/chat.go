package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	sdk "github.com/sashabaranov/go-openai"
)

// chat uses /chat/completions.
func (m *OpenAI) chat(ctx context.Context, r Request, alwaysReasoning bool) (_ Reply, inputTokens int, _ error) {
	x := &exchange{OpenAI: m, amend: func(request *http.Request) (*http.Request, error) {
		return withEchoes(request, r.Messages, alwaysReasoning)
	}}
	response, err := x.client().CreateChatCompletion(ctx, m.chatRequest(r))
	var raw struct{ Choices []struct{ Message echoes } }
	switch {
	case errors.Is(err, sdk.ErrChatCompletionInvalidModel):
		return Reply{}, 0, errors.New("it is not a chat model")
	case err != nil, len(response.Choices) == 0, json.Unmarshal(x.received, &raw) != nil:
		return Reply{}, 0, x.unusable("a chat completion")
	}
	return chatReply(response.Choices[0], raw.Choices[0].Message), response.Usage.PromptTokens, nil
}

func (m *OpenAI) chatRequest(r Request) sdk.ChatCompletionRequest {
	request := sdk.ChatCompletionRequest{Model: m.options.Model}
	for _, message := range r.Messages {
		out := sdk.ChatCompletionMessage{Role: string(message.Role), Content: message.Text, ToolCallID: message.CallID}
		for _, c := range message.Calls {
			out.ToolCalls = append(out.ToolCalls, sdk.ToolCall{
				ID: c.ID, Type: sdk.ToolTypeFunction, Function: sdk.FunctionCall{Name: c.Name, Arguments: c.Args},
			})
		}
		request.Messages = append(request.Messages, out)
	}
	for _, t := range r.Tools {
		request.Tools = append(request.Tools, sdk.Tool{Type: sdk.ToolTypeFunction, Function: new(t.definition())})
	}
	return request
}

func (t Tool) definition() sdk.FunctionDefinition {
	return sdk.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema}
}

// echoes are the fields of a message that providers want back, and that the library lacks or leaves
// out when empty.
type echoes struct {
	Reasoning *string          `json:"reasoning_content"`
	Details   *json.RawMessage `json:"reasoning_details"`
	Calls     []struct {
		Extra *json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
}

func chatReply(choice sdk.ChatCompletionChoice, e echoes) Reply {
	in := choice.Message
	reply := Reply{
		Message: Message{Text: in.Content + in.Refusal, Reasoning: e.Reasoning, Details: textOf(e.Details)},
		Cut:     choice.FinishReason == sdk.FinishReasonLength,
	}
	for _, part := range in.MultiContent {
		reply.Text += part.Text
	}
	for i, c := range in.ToolCalls {
		call := Call{ID: c.ID, Name: c.Function.Name, Args: c.Function.Arguments, Extra: textOf(e.Calls[i].Extra)}
		reply.Calls = append(reply.Calls, call)
	}
	return reply
}

func textOf(raw *json.RawMessage) string {
	if raw == nil {
		return ""
	}
	return string(*raw)
}

type object = map[string]any

// withEchoes returns the library's request with each message's echoes put back.
func withEchoes(request *http.Request, messages []Message, alwaysReasoning bool) (*http.Request, error) {
	var body struct {
		Model    string          `json:"model"`
		Messages []object        `json:"messages"`
		Tools    json.RawMessage `json:"tools,omitempty"`
	}
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		return nil, err
	}
	reasoned := func(m Message) bool { return m.Reasoning != nil }
	alwaysReasoning = alwaysReasoning || slices.ContainsFunc(messages, reasoned)
	for i, out := range body.Messages {
		messages[i].echoInto(out, alwaysReasoning)
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	amended, err := http.NewRequestWithContext(
		request.Context(), request.Method, request.URL.String(), bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	amended.Header = request.Header
	return amended, nil
}

func (m Message) echoInto(out object, alwaysReasoning bool) {
	if m.Reasoning != nil {
		out["reasoning_content"] = *m.Reasoning
	} else if alwaysReasoning && m.Role == Assistant {
		out["reasoning_content"] = ""
	}
	if m.Details != "" {
		out["reasoning_details"] = json.RawMessage(m.Details)
	}
	for i, c := range m.Calls {
		if c.Extra != "" {
			out["tool_calls"].([]any)[i].(object)["extra_content"] = json.RawMessage(c.Extra)
		}
	}
}
