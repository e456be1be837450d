// Package endpoint is what the judges behind HTTP share: one bounded request, the sorting of its
// failures, and strict reading of answers.
package endpoint

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"nod/auto/judge"
	"nod/internal/lazy"
	"nod/internal/provider"
)

// ParseURL checks a judge's address. Its error does not repeat the address, which may hold a password.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the judge's URL must start with http:// or https:// and name a host")
	}
	return u, nil
}

// Client sends requests to a judge. Its errors are fit to show to the owner.
type Client struct{ provider *provider.Client }

// NewClient returns a client whose errors never hold the key or the other secrets.
func NewClient(key string, secrets ...string) *Client {
	return &Client{provider.NewClient(append([]string{key}, secrets...)...)}
}

// Do returns a reply only if it is a 200 whose body, already read, is JSON with no key repeated.
// Anything else is judge.ErrMalformed or a *Failure.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	body, err := c.provider.Send(req)
	if errors.Is(err, provider.ErrTooLarge) {
		return nil, Malformed("it is over 1 MiB")
	} else if err != nil {
		failure := &Failure{cause: err}
		failure.refusal, _ = errors.AsType[*provider.Refusal](err)
		return nil, failure
	}
	if err := CheckJSON(body); err != nil {
		return nil, err
	}
	return provider.Response(body), nil
}

// Failure is an endpoint's no to one request, and then wraps judge.ErrRejected, or else an outage.
type Failure struct {
	cause   error
	refusal *provider.Refusal // Nil when nothing answered.
}

func (f *Failure) Error() string {
	text := f.cause.Error()
	if f.isRejection() {
		text = fmt.Sprintf("%v (%d)", judge.ErrRejected, f.refusal.Status)
	}
	if f.refusal != nil && f.refusal.Reason != "" {
		text += ": “" + unlinked(f.refusal.Reason) + "”"
	}
	return text
}

func (f *Failure) Unwrap() error {
	if f.isRejection() {
		return judge.ErrRejected
	}
	return f.cause
}

func (f *Failure) isRejection() bool {
	return f.hasStatus(http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge,
		http.StatusUnprocessableEntity)
}

// Blames reports whether the endpoint called the request invalid, in words that match.
func (f *Failure) Blames(words *regexp.Regexp) bool {
	return f.hasStatus(http.StatusBadRequest, http.StatusUnprocessableEntity) && f.refusal.Mentions(words)
}

func (f *Failure) hasStatus(statuses ...int) bool {
	return f.refusal != nil && slices.Contains(statuses, f.refusal.Status)
}

// linking finds what a chat makes a link, a mention or a command of.
var linking = lazy.Regexp(`\.\pL|://|@|\B/\pL`)

// unlinked readies someone else's words for a sentence of nod's, as in example[.]com.
func unlinked(text string) string {
	return linking().ReplaceAllStringFunc(text, func(found string) string { return "[" + found[:1] + "]" + found[1:] })
}

// CheckRead returns judge.ErrPartial if the endpoint counted far fewer tokens than it was sent.
func CheckRead(counted int, sent ...string) error {
	if provider.ReadOnlyPart(counted, sent...) {
		return judge.ErrPartial
	}
	return nil
}
