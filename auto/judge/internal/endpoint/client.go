// Package endpoint is what the judges behind HTTP share: one bounded request, the sorting of its
// failures, and strict reading of answers.
package endpoint

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"

	"nod/auto/judge"
)

// maxReplyBytes leaves room for a model that sends its reasoning along.
const maxReplyBytes = 1 << 20

// ParseURL checks a judge's address. Its error does not repeat the address, which may hold a password.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the judge's URL must start with http:// or https:// and name a host")
	}
	return u, nil
}

// Client sends requests to a judge. Its errors are fit to show to the owner.
type Client struct{ http http.Client }

// NewClient returns a client that follows no redirect: evidence and key go to one address only.
func NewClient() *Client {
	return &Client{http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// Do returns a reply only if it is a 200 whose body, already read, is JSON with no key repeated.
// Anything else is a *Refusal, judge.ErrMalformed or an outage.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, outage(req.Context(), err)
	}
	received := resp.Body
	defer func() { _ = received.Close() }() // Nothing was written, so nothing can be lost.

	switch resp.StatusCode {
	case http.StatusOK:
	case http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		body, _ := io.ReadAll(io.LimitReader(received, maxReplyBytes)) // The status decides; the body is a hint.
		return nil, &Refusal{status: resp.StatusCode, body: bytes.ToLower(body)}
	default:
		return nil, statusOutage(resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(received, maxReplyBytes+1))
	if err != nil {
		return nil, outage(req.Context(), err)
	}
	if len(body) > maxReplyBytes {
		return nil, Malformed("it is over 1 MiB")
	}
	if err := CheckJSON(body); err != nil {
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// Refusal is an endpoint's no to one request. It wraps judge.ErrRejected.
type Refusal struct {
	status int
	body   []byte
}

func (r *Refusal) Error() string { return fmt.Sprintf("%v (%d)", judge.ErrRejected, r.status) }
func (r *Refusal) Unwrap() error { return judge.ErrRejected }

// Blames reports whether the endpoint called the request invalid and named one of the lower-case words.
func (r *Refusal) Blames(words ...string) bool {
	if r.status != http.StatusBadRequest && r.status != http.StatusUnprocessableEntity {
		return false
	}
	for _, word := range words {
		if bytes.Contains(r.body, []byte(word)) {
			return true
		}
	}
	return false
}

// Outage is a failure that is not about one request.
type Outage struct {
	cause string
	ended error // The context's error, if that is why. The transport's is dropped: it holds the URL.
}

func (o *Outage) Error() string { return o.cause }
func (o *Outage) Unwrap() error { return o.ended }

func statusOutage(status int) error {
	format := "it answered %d"
	switch {
	case status == http.StatusUnauthorized:
		format = "its key was refused (%d)"
	case status == http.StatusPaymentRequired:
		format = "its account is out of credit (%d)"
	case status == http.StatusNotFound:
		format = "its URL or model was not found (%d)"
	case status == http.StatusTooManyRequests:
		format = "it is over its rate limit or quota (%d)"
	case status/100 == 3:
		format = "it answered with a redirect (%d)"
	}
	return &Outage{cause: fmt.Sprintf(format, status)}
}

func outage(ctx context.Context, err error) error {
	var (
		network     net.Error
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
	)
	cause := "the connection failed"
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		cause = "the request was cancelled"
	case ctx.Err() != nil, errors.As(err, &network) && network.Timeout():
		cause = "it timed out"
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = "the connection was refused"
	case errors.As(err, &lookup):
		cause = "its host name did not resolve"
	case errors.As(err, &certificate):
		cause = "its certificate is not trusted"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		cause = "the connection was lost"
	}
	return &Outage{cause: cause, ended: ctx.Err()}
}
