package fakemodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Provider is whose habits the server has, beyond the checks that all share.
type Provider int

// The providers.
const (
	OpenAI     Provider = iota
	Gemini              // Signs each step's first call, and wraps errors in an array.
	OpenRouter          // Sends reasoning_details, and passes the upstream's error on.
	DeepSeek            // Sends reasoning_content, which is empty on a message with calls.
	Ollama              // Cuts a prompt of over 4096 tokens to half of that.
)

const (
	maxTools         = 128
	ollamaContext    = 4096
	bytesPerToken    = 4
	signature        = `{"google":{"thought_signature":"c2lnbmVk"}}`
	reasoningDetails = `[{"type":"reasoning.encrypted","data":"c2lnbmVk","index":0}]`
)

var responsesOnly = regexp.MustCompile(`^(gpt-5\.6|gpt-6|deployment)`)

// refusal is why the provider answers 400 to a well-formed request.
func (p Provider) refusal(r Request) error {
	if r.Path == ChatPath && len(r.Tools) > 0 && responsesOnly.MatchString(r.Model) {
		return fmt.Errorf("function tools with reasoning_effort are not supported for %s: use /v1/responses", r.Model)
	}
	if len(r.Tools) > maxTools {
		return fmt.Errorf("invalid 'tools': array too long. Expected a maximum length of %d", maxTools)
	}
	for _, t := range r.Tools {
		for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "not"} {
			if t.Function.Parameters[keyword] != nil {
				return fmt.Errorf("invalid schema for function %s: it has %s at the top level", t.Function.Name, keyword)
			}
		}
	}
	for _, m := range r.Messages {
		if err := p.checkEcho(m); m.Role == "assistant" && err != nil {
			return err
		}
	}
	return nil
}

// checkEcho wants back what sign added, and nothing that another provider did.
func (p Provider) checkEcho(m Message) error {
	want := Message{ToolCalls: make([]ToolCall, len(m.ToolCalls))}
	p.sign(&want)
	sameExtra := func(a, b ToolCall) bool { return string(a.Extra) == string(b.Extra) }
	switch {
	case !slices.EqualFunc(m.ToolCalls, want.ToolCalls, sameExtra):
		return errors.New("a function call has a missing or corrupted thought_signature")
	case string(m.Details) != string(want.Details):
		return errors.New("reasoning_details must be preserved")
	case (m.Reasoning == nil) != (want.Reasoning == nil):
		return errors.New("reasoning_content must be passed back where it is supported, and only there")
	}
	return nil
}

func (p Provider) sign(m *Message) {
	switch {
	case p == Gemini && len(m.ToolCalls) > 0:
		m.ToolCalls[0].Extra = json.RawMessage(signature)
	case p == OpenRouter:
		m.Details = json.RawMessage(reasoningDetails)
	case p == DeepSeek && len(m.ToolCalls) > 0:
		m.Reasoning = new("")
	case p == DeepSeek:
		m.Reasoning = new("Let me think.")
	}
}

func (p Provider) errorBody(err error) any {
	body := object{"error": object{"message": err.Error()}}
	switch p {
	case Gemini:
		return []any{body}
	case OpenRouter:
		raw, _ := json.Marshal(body) // It is only text.
		return object{"error": object{"message": "Provider returned error", "metadata": object{"raw": string(raw)}}}
	default:
		return body
	}
}

func (p Provider) promptTokens(r Request) int {
	tokens := (len(r.Messages[0].Content) + len(r.Text())) / bytesPerToken
	for _, t := range r.Tools {
		tokens += len(t.Function.Description) / bytesPerToken
	}
	tokens = max(tokens, len(strings.Fields(r.Text())))
	if p == Ollama && tokens > ollamaContext {
		return ollamaContext/2 + 2
	}
	return tokens
}
