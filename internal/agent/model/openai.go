package model

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	sdk "github.com/sashabaranov/go-openai"

	"nod/internal/lazy"
	"nod/internal/provider"
	"nod/internal/work"
)

const (
	attempts      = 2
	maxRetryAfter = 20 * time.Second
)

var (
	// From GPT-5.6 on, OpenAI's models take tools only on /responses.
	needsResponses  = lazy.Regexp(`^gpt-(?:5\.(?:[6-9]|\d\d)|[6-9])`)
	blamesEndpoint  = lazy.Regexp(`(?i)/responses|responses (?:api|endpoint)`)
	blamesReasoning = lazy.Regexp(`reasoning_content`)
	blamesLength    = lazy.Regexp(`(?i)context[ _](?:length|size|window)|(?:prompt|input) (?:is )?too long|` +
		`too many tokens|maximum number of tokens`)
	blamesTools = lazy.Regexp(`(?i)not support (?:tool|function)|tool.choice`)
)

// Options say where the model is.
type Options struct {
	URL, Model, APIKey string
	Timeout            time.Duration // For each attempt.
	Secrets            []string      // What no error may quote, beside the key.
}

// OpenAI is a model behind an OpenAI-compatible endpoint. It is safe for concurrent use.
type OpenAI struct {
	options Options
	http    *provider.Client
	source  string // For Message.Source.
	habits  atomic.Pointer[habits]
}

// habits are what an endpoint needs beyond plain chat completions.
type habits struct {
	responses bool // It takes tools only on /responses.
	reasoning bool // It wants reasoning_content on every message of the model's.
}

// NewOpenAI does not contact the endpoint.
func NewOpenAI(o Options) *OpenAI {
	source := sha256.Sum256([]byte(o.URL + "\n" + o.Model))
	m := &OpenAI{
		options: o,
		http:    provider.NewClient(slices.Concat(o.Secrets, []string{o.APIKey})...),
		source:  hex.EncodeToString(source[:8]),
	}
	m.habits.Store(&habits{responses: needsResponses().MatchString(o.Model)})
	return m
}

// Complete asks for the next message, and once more after a failure that may pass. An error's text
// is for the owner. What the endpoint said is only in a *Refused.
func (m *OpenAI) Complete(ctx context.Context, r Request) (Reply, error) {
	var reply Reply
	err := work.Retry(ctx, attempts, func() (err error) {
		reply, err = m.attempt(ctx, r)
		return withRetryAdvice(err)
	})
	if refusal, ok := errors.AsType[*provider.Refusal](err); ok {
		return Reply{}, explain(refusal)
	}
	if unreachable, ok := errors.AsType[*provider.Unreachable](err); ok {
		return Reply{}, fmt.Errorf("it could not be reached: %w", unreachable)
	}
	return reply, err
}

func withRetryAdvice(err error) error {
	var wait time.Duration
	if refusal, ok := errors.AsType[*provider.Refusal](err); ok {
		wait = refusal.RetryAfter
	}
	switch {
	case err != nil && (!mayPass(err) || wait > maxRetryAfter):
		return backoff.Permanent(err)
	case wait > 0:
		return errors.Join(err, &backoff.RetryAfterError{Duration: wait})
	}
	return err
}

func mayPass(err error) bool {
	if refusal, ok := errors.AsType[*provider.Refusal](err); ok {
		return refusal.Status == http.StatusTooManyRequests || refusal.Status >= http.StatusInternalServerError
	}
	_, unreachable := errors.AsType[*provider.Unreachable](err)
	return unreachable
}

// attempt sends the request again in the way that a refusal asks for. A refusal may quote the
// conversation, so only an answer proves that the endpoint has that habit.
func (m *OpenAI) attempt(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, m.options.Timeout)
	defer cancel()
	known := *m.habits.Load()
	reply, err := m.send(ctx, r, known)
	if asked := known.after(err); asked != known {
		if reply, err = m.send(ctx, r, asked); err == nil {
			m.habits.Store(&asked)
		}
	}
	if err != nil && ctx.Err() != nil {
		return Reply{}, fmt.Errorf("it did not answer within %s", m.options.Timeout)
	}
	return reply, err
}

func (h habits) after(err error) habits {
	if refusal, ok := errors.AsType[*provider.Refusal](err); ok && !mayPass(err) {
		h.responses = h.responses || refusal.Mentions(blamesEndpoint())
		h.reasoning = h.reasoning || refusal.Mentions(blamesReasoning())
	}
	return h
}

func (m *OpenAI) send(ctx context.Context, r Request, h habits) (reply Reply, err error) {
	r.Messages = slices.Clone(r.Messages)
	for i, message := range r.Messages {
		if message.Source != "" && message.Source != m.source {
			r.Messages[i] = message.bare()
		}
	}
	var inputTokens int
	if h.responses {
		reply, inputTokens, err = m.respond(ctx, r)
	} else {
		reply, inputTokens, err = m.chat(ctx, r, h.reasoning)
	}
	if err != nil {
		return Reply{}, err
	}
	reply.Role, reply.Source = Assistant, m.source
	reply.Text = strings.TrimSpace(thinking().ReplaceAllString(reply.Text, ""))
	reply.Partial = provider.ReadOnlyPart(inputTokens, r.texts()...)
	return reply, nil
}

// Local models put their reasoning at the start of the text.
var thinking = lazy.Regexp(`(?s)^\s*<think>.*?(?:</think>|$)`)

// exchange is one request of the library's. It keeps the reply and the failure as they came, since
// the library drops fields of the one, and its own errors would quote the other.
type exchange struct {
	*OpenAI
	amend func(*http.Request) (*http.Request, error) // Optional.

	received []byte
	failure  error
}

func (x *exchange) client() *sdk.Client {
	config := sdk.DefaultConfig(x.options.APIKey)
	config.BaseURL, config.HTTPClient = x.options.URL, x
	return sdk.NewClientWithConfig(config)
}

func (x *exchange) Do(request *http.Request) (_ *http.Response, err error) {
	if x.amend != nil {
		if request, err = x.amend(request); err != nil {
			return nil, err
		}
	}
	if x.received, x.failure = x.http.Send(request); x.failure != nil {
		return nil, x.failure
	}
	return provider.Response(x.received), nil
}

// unusable says why the exchange gave no message.
func (x *exchange) unusable(wanted string) error {
	if x.failure != nil {
		return x.failure
	}
	return &Refused{Cause: "its reply is not " + wanted, Reason: x.http.Reason(x.received)}
}

func explain(r *provider.Refusal) error {
	cause := "it refused the request"
	switch {
	case r.Status == http.StatusTooManyRequests:
		cause = "it is over its rate limit or quota"
	case r.Status >= http.StatusInternalServerError:
		return &Refused{Cause: r.Error(), Reason: r.Reason}
	case r.Status == http.StatusUnauthorized:
		cause = "it refused agent.api_key"
	case r.Status == http.StatusNotFound:
		cause = "agent.url or agent.model was not found"
	case r.Status == http.StatusRequestEntityTooLarge, r.Mentions(blamesLength()):
		return ErrTooLong
	case r.Mentions(blamesTools()):
		cause = "it cannot call tools"
	}
	return &Refused{Cause: fmt.Sprintf("%s, %d", cause, r.Status), Reason: r.Reason}
}
