// Package openai is a judge that asks a chat model behind any OpenAI-compatible endpoint.
package openai

import (
	"context"
	"errors"
	"sync/atomic"

	sdk "github.com/sashabaranov/go-openai"

	"nod/auto/judge"
	"nod/auto/judge/internal/endpoint"
	"nod/internal/lazy"
)

// temperature stands for 0, which the client would leave out of the request.
const temperature = 0.01

var (
	blamesSchema      = lazy.Regexp(`(?i)response.format|schema|structured output`)
	blamesTemperature = lazy.Regexp(`(?i)temperature`)
)

// Options say where the model is.
type Options struct {
	URL     string   // The base URL, without /chat/completions. Default: https://api.openai.com/v1.
	Model   string   // Required.
	APIKey  string   // Sent as a bearer token. Local servers need none.
	Secrets []string // What no error may quote, beside the key.
}

// Judge is an judge.Judge. It is safe for concurrent use.
type Judge struct {
	opts   Options
	client *sdk.Client
	// What the server has refused and then answered without.
	noSchema, noTemperature atomic.Bool
}

// New checks the options. It does not contact the endpoint.
func New(opts Options) (*Judge, error) {
	config := sdk.DefaultConfig(opts.APIKey)
	config.HTTPClient = endpoint.NewClient(opts.APIKey, opts.Secrets...)
	if opts.URL != "" {
		u, err := endpoint.ParseURL(opts.URL)
		if err != nil {
			return nil, err
		}
		if u.RawQuery != "" || u.Fragment != "" {
			return nil, errors.New("the openai judge's URL is a base for /chat/completions: leave out its ? or # part")
		}
		config.BaseURL = opts.URL
	}
	if opts.Model == "" {
		return nil, errors.New("the openai judge needs a model")
	}
	j := &Judge{opts: opts, client: sdk.NewClientWithConfig(config)}
	// The client itself refuses a temperature for the reasoning models that it knows.
	trial := sdk.ChatCompletionRequest{Model: opts.Model, Temperature: temperature}
	j.noTemperature.Store(sdk.NewReasoningValidator().Validate(trial) != nil)
	return j, nil
}

// Judge makes one attempt, which ends when ctx does. If the server names the JSON schema or the
// temperature as its reason to refuse, the request is sent again without it, as are all later ones.
func (j *Judge) Judge(ctx context.Context, r judge.Request) (judge.Answers, error) {
	evidence, err := endpoint.Encode(r.Evidence)
	if err != nil {
		return judge.Answers{}, err
	}
	// There is no cap on the output: a reasoning model would spend it before it answers.
	req := sdk.ChatCompletionRequest{Model: j.opts.Model, Messages: []sdk.ChatCompletionMessage{
		{Role: sdk.ChatMessageRoleSystem, Content: systemPrompt(r.Questions)},
		{Role: sdk.ChatMessageRoleUser, Content: evidenceHeading + string(evidence)},
	}}
	if !j.noSchema.Load() {
		req.ResponseFormat = responseFormat(r.Questions)
	}
	if !j.noTemperature.Load() {
		req.Temperature = temperature
	}
	resp, err := j.complete(ctx, req)
	if err != nil {
		return judge.Answers{}, err
	}
	if err := endpoint.CheckRead(inputTokens(resp.Usage), req.Messages[0].Content, req.Messages[1].Content); err != nil {
		return judge.Answers{}, err
	}
	values, err := readReply(resp.Choices, r.Questions)
	if err != nil {
		return judge.Answers{}, err
	}
	return judge.Answers{Values: values, Model: endpoint.Model(resp.Model, j.opts.Model, j.opts.APIKey)}, nil
}

// inputTokens includes cached ones, which some proxies count apart.
func inputTokens(u sdk.Usage) int {
	if cached := u.PromptTokensDetails; cached != nil && cached.CachedTokens > u.PromptTokens {
		return u.PromptTokens + cached.CachedTokens
	}
	return u.PromptTokens
}

func (j *Judge) complete(ctx context.Context, req sdk.ChatCompletionRequest) (sdk.ChatCompletionResponse, error) {
	resp, err := j.client.CreateChatCompletion(ctx, req)
	var (
		failure *endpoint.Failure
		dropped *atomic.Bool
	)
	switch {
	case err == nil, errors.Is(err, judge.ErrMalformed):
		return resp, err
	case errors.Is(err, sdk.ErrChatCompletionInvalidModel):
		return resp, errors.New("its model is not a chat model")
	case !errors.As(err, &failure):
		return resp, endpoint.Malformed("it is not a chat completion") // err may quote the reply.
	case req.ResponseFormat != nil && failure.Blames(blamesSchema()):
		req.ResponseFormat, dropped = nil, &j.noSchema
	case req.Temperature != 0 && failure.Blames(blamesTemperature()):
		req.Temperature, dropped = 0, &j.noTemperature
	default:
		return resp, err
	}
	// A refusal may quote the evidence, so only an answer proves that the option was to blame.
	if resp, err = j.complete(ctx, req); err == nil {
		dropped.Store(true)
	}
	return resp, err
}
