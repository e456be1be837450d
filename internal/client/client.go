// Package client is the side of nod that asks: it talks to the HTTP API, and runs a command once
// it is allowed.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"nod/internal/config"
	"nod/internal/datadir"
)

const (
	maxAnswerBytes = 4 << 20
	connectTimeout = 3 * time.Second
	answerTimeout  = 20 * time.Second // Beyond the wait that a request asks for.
)

// ErrUnreachable marks a failure that may pass, as while nod restarts.
var ErrUnreachable = errors.New("cannot reach nod")

// apiError is an error that nod answered with.
type apiError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *apiError) Error() string { return e.Message + " (" + e.Code + ")" }

func hasCode(err error, code string) bool {
	e, ok := errors.AsType[*apiError](err)
	return ok && e.Code == code
}

// Client talks to nod's HTTP API.
type Client struct {
	settings  config.Client
	tokenFile string // In the data folder, for when settings have no token.
	http      *http.Client
}

// New returns a client of the server that settings name. Close it after use.
func New(settings config.Client) *Client {
	return &Client{settings: settings, tokenFile: datadir.HostToken, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               proxy,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: answerTimeout,
		},
		// Only nod's own answer counts, and the token goes nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Close lets go of the connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func proxy(r *http.Request) (*url.URL, error) {
	if isLocal(r.URL.Hostname()) {
		return nil, nil
	}
	return http.ProxyFromEnvironment(r)
}

func isLocal(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// server finds nod. It looks afresh for each request, since a restart may change the port.
func (c *Client) server() (base, token string, err error) {
	base, token = c.settings.URL, c.settings.Token
	if base != "" && token != "" {
		return base, token, nil
	}
	dir := datadir.Dir(c.settings.DataDir)
	if dir == "" {
		return "", "", errors.New("there is no home folder to find nod in: set NOD_URL and NOD_API_TOKEN")
	}
	local, err := dir.Read(datadir.Address)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", "", fmt.Errorf("%w: no server has left its address in %s; "+
			"start `nod serve`, or set NOD_URL and NOD_API_TOKEN", ErrUnreachable, dir)
	case err != nil:
		return "", "", fmt.Errorf("find nod: %w", err)
	case token != "":
		return local, token, nil
	case base != "" && !sameServer(base, local):
		return "", "", errors.New("NOD_URL is not the local server, so NOD_API_TOKEN must be set too")
	}
	if token, err = dir.Read(c.tokenFile); err != nil {
		return "", "", fmt.Errorf("set NOD_API_TOKEN, since the server has left no token to use: %w", err)
	}
	return local, token, nil
}

func sameServer(a, b string) bool {
	x, errX := url.Parse(a)
	y, errY := url.Parse(b)
	return a == b || errX == nil && errY == nil && isLocal(x.Hostname()) && isLocal(y.Hostname()) && x.Port() == y.Port()
}

// do sends one request, and fills answer only from a 200.
func (c *Client) do(ctx context.Context, method, path string, wait time.Duration, body, answer any) error {
	base, token, err := c.server()
	if err != nil {
		return err
	}
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return fmt.Errorf("encode the request: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, wait+answerTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(data))
	if err != nil {
		return errors.New("nod's address is not a valid URL")
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
		err = errors.Join(err, response.Body.Close())
	}
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return fmt.Errorf("%w at %s (is `nod serve` running?): %w", ErrUnreachable, request.URL.Host, err)
	}
	return decodeAnswer(response.StatusCode, data, answer)
}

func decodeAnswer(status int, data []byte, answer any) error {
	if status == http.StatusOK {
		if json.Unmarshal(data, answer) != nil {
			return errors.New("the server's answer is not nod's: check NOD_URL")
		}
		return nil
	}
	var failed struct {
		Error *apiError `json:"error"`
	}
	err := fmt.Errorf("the server answered with status %d, and not as nod does: check NOD_URL", status)
	if json.Unmarshal(data, &failed) == nil && failed.Error != nil {
		err = failed.Error
	}
	switch {
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w: set NOD_API_TOKEN to one of the server's tokens", err)
	}
	return err
}

// sessionPath escapes dots too, so that no id reads as a step up the path.
func sessionPath(id string) string {
	return "/v1/sessions/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")
}
