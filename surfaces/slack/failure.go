package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"nod/surfaces"
)

// failure is a request that did not work. It holds no token.
type failure struct {
	method, text string
	code         string        // Slack's own word for it, if Slack answered.
	retryAfter   time.Duration // Positive for a rate limit.
	ended        error         // The context's error, if that was the cause.
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.ended }

func (f failure) is(codes ...string) bool { return slices.Contains(codes, f.code) }

func (f failure) badToken() bool {
	return f.is("invalid_auth", "not_authed", "token_revoked", "token_expired",
		"account_inactive", "not_allowed_token_type")
}

// permanent is true of every refusal but those that Slack documents as passing.
func (f failure) permanent() bool {
	return f.retryAfter == 0 && !f.is("", "internal_error", "fatal_error", "service_unavailable", "request_timeout",
		"team_added_to_org", "org_login_required")
}

var cures = map[string]string{
	"not_in_channel":        "invite the app to the channel",
	"channel_not_found":     "check the id, and invite the app if the channel is private",
	"user_not_found":        "check the member id",
	"messages_tab_disabled": "turn on the Messages tab under App Home in the app's settings",
}

func (c *client) describe(method string, err error) failure {
	f := failure{method: method, text: method + ": " + err.Error()}
	if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		f.code = refusal.Err
		if cure := cures[f.code]; cure != "" {
			f.text += " (" + cure + ")"
		} else if refusal.Needed != "" {
			f.text += " (give the token the scope " + refusal.Needed + ")"
		}
	}
	// The library knows a rate limit only by its Retry-After header.
	status, _ := errors.AsType[slack.StatusCodeError](err)
	if limit, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		f.retryAfter = max(limit.RetryAfter, time.Second)
	} else if status.Code == http.StatusTooManyRequests || f.is("ratelimited", "rate_limited") {
		f.retryAfter = time.Second
	}
	for _, ended := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, ended) {
			f.ended = ended
		}
	}
	f.text = c.scrub.Replace(f.text)
	return f
}

// failureOf is the failure in err, or the zero value.
func failureOf(err error) failure {
	f, _ := errors.AsType[failure](err)
	return f
}

// classify puts an error in the terms of the Surface contract.
func classify(err error) error {
	switch f := failureOf(err); {
	case f.retryAfter > 0:
		return surfaces.RateLimitError{RetryAfter: f.retryAfter}
	case f.permanent():
		return fmt.Errorf("%w: %w", surfaces.ErrPermanent, err)
	}
	return err
}
