// Package provider is what the judges and the chat agent share in talking to a model over HTTP: one
// bounded request, failures in words that are fit for the owner, and a check that all of it was read.
package provider

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
)

// MaxReplyBytes leaves room for a model that sends its reasoning along.
const MaxReplyBytes = 1 << 20

// ErrTooLarge is a reply of over MaxReplyBytes.
var ErrTooLarge = errors.New("its reply is over 1 MiB")

// Client sends requests to one provider. It is safe for concurrent use.
type Client struct {
	http    http.Client
	secrets []string
}

// NewClient returns a client that follows no redirect, so that the text and the key go to one address
// only. Its errors hold none of the secrets, and nothing else that looks like a credential.
func NewClient(secrets ...string) *Client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{http: http.Client{CheckRedirect: stay}, secrets: secrets}
}

// Send returns the body of a 200. Its error is a *Refusal, an *Unreachable or ErrTooLarge.
func (c *Client) Send(req *http.Request) ([]byte, error) {
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, unreachable(req.Context(), err)
	}
	defer func() { _ = resp.Body.Close() }() // Nothing was written, so nothing can be lost.

	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxReplyBytes+1))
	switch {
	case resp.StatusCode != http.StatusOK:
		return nil, c.refusal(resp, body)
	case err != nil:
		return nil, unreachable(req.Context(), err)
	case len(body) > MaxReplyBytes:
		return nil, ErrTooLarge
	}
	return body, nil
}

// Response wraps a body that Send returned, for a library that wants to read it.
func Response(body []byte) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}
}

// Unreachable is a request that got no whole reply.
type Unreachable struct {
	cause string
	ended error // The context's error, if that is why. The transport's is dropped: it holds the URL.
}

func (u *Unreachable) Error() string { return u.cause }
func (u *Unreachable) Unwrap() error { return u.ended }

func unreachable(ctx context.Context, err error) error {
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
	return &Unreachable{cause: cause, ended: ctx.Err()}
}
