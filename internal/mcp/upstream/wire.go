package upstream

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"nod/internal/lazy"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	eventStream   = "text/event-stream"
	maxErrorBytes = 64 << 10
)

var (
	errSessionGone = errors.New("it has lost the session")
	errElsewhere   = errors.New("it redirects to another server")
	quotedURL      = lazy.Regexp(`"?https?://\S+`)
)

// wire makes a session's HTTP requests. It turns a failing status into an error, since the SDK
// reports none, and gives up the whole connection over some.
type wire struct {
	server  Server
	login   *login
	version atomic.Pointer[string]
}

// statusError is an HTTP status of 400 or more.
type statusError struct {
	status int
	answer *jsonrpc.Error // What the body says, if anything.
	cause  error
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s", e.status, http.StatusText(e.status))
	if e.cause != nil {
		text += ": " + e.cause.Error()
	}
	return text
}

func (e *statusError) Unwrap() error { return e.cause }

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.send(request)
	if err != nil && request.Response != nil && request.Method == http.MethodGet {
		// A server may run a call and redirect to its result. So only the text is kept: no failure
		// here shows that the call was turned away.
		return nil, errors.New(err.Error())
	}
	return response, err
}

func (w *wire) send(request *http.Request) (*http.Response, error) {
	// A redirect, or an old server's endpoint event, must not take the headers anywhere else.
	home, err := url.Parse(w.server.URL)
	if err != nil || request.URL.Scheme != home.Scheme || request.URL.Host != home.Host {
		return nil, errElsewhere
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, paramHeaders(request.Context()))
	for name, value := range w.server.Headers {
		request.Header.Set(name, value)
	}
	if version := w.version.Load(); version != nil && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, *version)
	}
	response, err := w.login.roundTrip(request)
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode >= http.StatusBadRequest:
		return nil, w.refusal(request, response)
	case !isEventStream(response): // The SDK bounds each event of a stream.
		response.Body = http.MaxBytesReader(nil, response.Body, MaxMessageBytes)
	}
	return response, nil
}

func (w *wire) refusal(request *http.Request, response *http.Response) error {
	defer func() { _ = response.Body.Close() }() // It was only read.
	var body struct {
		Error *jsonrpc.Error `json:"error"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&body) != nil {
		body.Error = nil
	}
	e := &statusError{status: response.StatusCode}
	inSession := request.Header.Get(sessionHeader) != "" || w.version.Load() != nil
	// Servers that follow the TypeScript SDK's examples say it with a 400.
	blamesSession := e.status == http.StatusBadRequest && body.Error != nil &&
		strings.Contains(strings.ToLower(body.Error.Message), "session id")
	switch {
	case inSession && (e.status == http.StatusNotFound || blamesSession):
		e.cause = errSessionGone
	case e.status == http.StatusUnauthorized && len(w.server.Headers) > 0:
		e.cause = fmt.Errorf("check its headers, or %w", w.login.advice())
	case e.status == http.StatusUnauthorized:
		e.cause = w.login.advice()
	case body.Error != nil && body.Error.Code != 0:
		e.answer = body.Error
	}
	return e
}

func isEventStream(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), eventStream)
}

// explain turns a request's failure into its answer's error.
func explain(request *jsonrpc.Request, err error) error {
	refused, hasStatus := errors.AsType[*statusError](err)
	turnedAway := hasStatus && refused.status < http.StatusInternalServerError
	dial, isNetwork := errors.AsType[*net.OpError](err)
	notSent := turnedAway || isNetwork && dial.Op == "dial" || errors.Is(err, ErrNotSent) || errors.Is(err, errElsewhere)
	switch {
	case hasStatus && refused.answer != nil && !errors.Is(err, ErrNotSent):
		return refused.answer
	case turnedAway && request.Method == methodDiscover:
		// This tells the client to try the older handshake.
		return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: refused.Error()}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	// A URL may hold a key. Only the text is kept, since the SDK's own errors pass for the server's.
	text := quotedURL().ReplaceAllString(strings.TrimPrefix(err.Error(), ErrNotSent.Error()+": "), "its URL")
	if notSent {
		return fmt.Errorf("%w: %s", ErrNotSent, text)
	}
	return errors.New(text)
}
