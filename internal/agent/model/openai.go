package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	sdk "github.com/sashabaranov/go-openai"

	"nod/internal/lazy"
)

const (
	maxReplyBytes = 1 << 20
	retryAfter    = 500 * time.Millisecond
	maxRetryAfter = 20 * time.Second
)

// Options say where the model is.
type Options struct {
	URL, Model, APIKey string
	Timeout            time.Duration // For each attempt.
}

// OpenAI is a model behind an OpenAI-compatible endpoint. It is safe for concurrent use.
type OpenAI struct {
	options Options
	client  *sdk.Client
}

// NewOpenAI does not contact the endpoint.
func NewOpenAI(o Options) *OpenAI {
	config := sdk.DefaultConfig(o.APIKey)
	config.BaseURL = o.URL
	// The conversation and the key go to one address only.
	config.HTTPClient = &sender{http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	return &OpenAI{o, sdk.NewClientWithConfig(config)}
}

// Complete asks for the next message, and once more after a failure that may pass. An error's text
// is for the owner: it holds neither the address nor anything that the endpoint sent.
func (m *OpenAI) Complete(ctx context.Context, r Request) (Reply, error) {
	request := m.encode(r)
	reply, err := m.attempt(ctx, request)
	if f, ok := errors.AsType[failure](err); ok && f.retryIn > 0 && f.retryIn <= maxRetryAfter {
		select {
		case <-time.After(f.retryIn):
			return m.attempt(ctx, request)
		case <-ctx.Done():
		}
	}
	return reply, err
}

func (m *OpenAI) attempt(ctx context.Context, request sdk.ChatCompletionRequest) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, m.options.Timeout)
	defer cancel()
	response, err := m.client.CreateChatCompletion(ctx, request)
	f, failed := errors.AsType[failure](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return Reply{}, fmt.Errorf("it did not answer within %s", m.options.Timeout)
	case failed:
		return Reply{}, f
	case errors.Is(err, ErrTooLong):
		return Reply{}, ErrTooLong
	case errors.Is(err, sdk.ErrChatCompletionInvalidModel):
		return Reply{}, errors.New("it is not a chat model")
	case err != nil || len(response.Choices) == 0:
		return Reply{}, errors.New("its reply is not a chat completion")
	}
	return decode(response.Choices[0]), nil
}

func (m *OpenAI) encode(r Request) sdk.ChatCompletionRequest {
	request := sdk.ChatCompletionRequest{Model: m.options.Model}
	for _, message := range r.Messages {
		out := sdk.ChatCompletionMessage{
			Role: string(message.Role), Content: message.Text, ToolCallID: message.CallID, ReasoningContent: message.Reasoning,
		}
		for _, c := range message.Calls {
			out.ToolCalls = append(out.ToolCalls, sdk.ToolCall{
				ID: c.ID, Type: sdk.ToolTypeFunction, Function: sdk.FunctionCall{Name: c.Name, Arguments: c.Args},
			})
		}
		request.Messages = append(request.Messages, out)
	}
	for _, t := range r.Tools {
		request.Tools = append(request.Tools, sdk.Tool{
			Type: sdk.ToolTypeFunction, Function: &sdk.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema},
		})
	}
	return request
}

// Local models put their reasoning at the start of the text.
var thinking = lazy.Regexp(`(?s)^\s*<think>.*?(?:</think>|$)`)

func decode(choice sdk.ChatCompletionChoice) Reply {
	in := choice.Message
	text := in.Content + in.Refusal
	for _, part := range in.MultiContent {
		text += part.Text
	}
	reply := Reply{
		Message: Message{Role: Assistant, Text: strings.TrimSpace(thinking().ReplaceAllString(text, ""))},
		Cut:     choice.FinishReason == sdk.FinishReasonLength,
	}
	for _, c := range in.ToolCalls {
		reply.Calls = append(reply.Calls, Call{ID: c.ID, Name: c.Function.Name, Args: c.Function.Arguments})
		reply.Reasoning = in.ReasoningContent
	}
	return reply
}

// failure is why a request got no usable reply.
type failure struct {
	cause   string
	retryIn time.Duration // Zero when another try would not help.
}

func (f failure) Error() string { return f.cause }

// sender hands the SDK only a 200 of a bounded size. The SDK's own errors would quote the reply.
type sender struct{ client http.Client }

func (s *sender) Do(request *http.Request) (*http.Response, error) {
	response, err := s.client.Do(request)
	if err != nil {
		return nil, failure{"it could not be reached", retryAfter}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch err = errors.Join(err, response.Body.Close()); {
	case response.StatusCode != http.StatusOK:
		return nil, refusal(response, body)
	case err != nil:
		return nil, failure{"the connection was lost", retryAfter}
	case len(body) > maxReplyBytes:
		return nil, failure{cause: "its reply is over 1 MiB"}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

var (
	blamesLength = lazy.Regexp(`(?i)context[ _](?:length|size|window)|too long|too many tokens`)
	blamesTools  = lazy.Regexp(`(?i)not support (?:tool|function)|tool.choice`)
)

func refusal(response *http.Response, body []byte) error {
	wait := retryAfter
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		wait = max(wait, time.Duration(seconds)*time.Second)
	}
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests:
		return failure{"it is over its rate limit or quota, 429", wait}
	case status >= http.StatusInternalServerError:
		return failure{fmt.Sprint("it answered ", status), wait}
	case status == http.StatusUnauthorized:
		return failure{cause: "it refused agent.api_key, 401"}
	case status == http.StatusNotFound:
		return failure{cause: "agent.url or agent.model was not found, 404"}
	case status == http.StatusRequestEntityTooLarge, blamesLength().Match(body):
		return ErrTooLong
	case blamesTools().Match(body):
		return failure{cause: fmt.Sprint("it cannot call tools, ", status)}
	default:
		return failure{cause: fmt.Sprint("it refused the request, ", status)}
	}
}
