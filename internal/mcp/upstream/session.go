package upstream

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const relistenPause = time.Second

var errBrokeOff = fmt.Errorf("the server's answer broke off, or is over %d MiB", MaxMessageBytes>>20)

// session is one of the SDK's HTTP connections. They learn of a handshake only from the SDK's own
// client, so the version header and the stream of the server's own messages are added here.
type session struct {
	url     string
	oldSSE  bool
	conn    mcp.Connection
	wire    *wire
	helloID jsonrpc.ID
	ctx     context.Context // Ends with the session, and its cause says why.
	end     context.CancelCauseFunc
}

func openSession(ctx context.Context, server Server, login *login, oldSSE bool) (*session, error) {
	s := &session{url: server.URL, oldSSE: oldSSE, wire: &wire{server: server, login: login}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	client := &http.Client{Transport: s.wire}
	var transport mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: s.url, HTTPClient: client, MaxEventSize: MaxMessageBytes,
	}
	if oldSSE {
		transport = &mcp.SSEClientTransport{Endpoint: s.url, HTTPClient: client, MaxEventSize: MaxMessageBytes}
	}
	defer s.hurry()()
	var err error
	if s.conn, err = transport.Connect(s.ctx); err != nil {
		s.end(err)
		return nil, err
	}
	return s, nil
}

// hurry ends the session unless the function that it returns is called in time.
func (s *session) hurry() (done func() bool) {
	return time.AfterFunc(handshakeTimeout, func() { s.end(errors.New("the server does not answer")) }).Stop
}

func (s *session) close() {
	s.end(errBrokeOff)
	_ = s.conn.Close() // The server forgets the session in the end, even if it was not told.
}

func (s *session) write(ctx context.Context, message jsonrpc.Message) error {
	err := s.conn.Write(ctx, message)
	if errors.Is(err, errSessionGone) {
		s.end(errors.New("the server has lost the session"))
	}
	return err
}

// read delivers the server's messages until the session ends.
func (s *session) read(deliver func(jsonrpc.Message)) {
	for {
		message, err := s.conn.Read(s.ctx)
		if err != nil {
			s.end(fmt.Errorf("%w: %s", errBrokeOff, err.Error()))
			return
		}
		if response, ok := message.(*jsonrpc.Response); ok {
			if response.ID == s.helloID {
				s.agreeOnVersion(response)
			}
			if _, fromServer := errors.AsType[*jsonrpc.Error](response.Error); response.Error != nil && !fromServer {
				response.Error = errBrokeOff
			}
		}
		deliver(message)
	}
}

func (s *session) agreeOnVersion(answer *jsonrpc.Response) {
	var result struct {
		Version string `json:"protocolVersion"`
	}
	if json.Unmarshal(answer.Result, &result) == nil && result.Version != "" {
		s.wire.version.CompareAndSwap(nil, &result.Version)
	}
}

// shakeHands repeats a handshake that the client has made before.
func (s *session) shakeHands(hello *jsonrpc.Request) error {
	defer s.hurry()()
	if err := s.write(s.ctx, hello); err != nil {
		return err
	}
	for {
		message, err := s.conn.Read(s.ctx)
		if err != nil {
			return err
		}
		if response, ok := message.(*jsonrpc.Response); ok {
			if response.Error != nil {
				return fmt.Errorf("it refuses a new session: %s", response.Error.Error())
			}
			s.agreeOnVersion(response)
			return s.write(s.ctx, &jsonrpc.Request{Method: methodInitialized})
		}
	}
}

// listen delivers what the server sends outside any request, for as long as it offers a stream.
func (s *session) listen(deliver func(jsonrpc.Message)) {
	var lastEvent string
	for !s.oldSSE && s.listenOnce(&lastEvent, deliver) {
		select {
		case <-time.After(relistenPause):
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *session) listenOnce(lastEvent *string, deliver func(jsonrpc.Message)) (again bool) {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, s.url, nil)
	if err != nil {
		return false
	}
	request.Header.Set("Accept", eventStream)
	for name, value := range map[string]string{sessionHeader: s.conn.SessionID(), "Last-Event-ID": *lastEvent} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := (&http.Client{Transport: s.wire}).Do(request)
	if err != nil {
		_, refused := errors.AsType[*statusError](err)
		return !refused
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	if !isEventStream(response) {
		return false
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, MaxMessageBytes)
	var data bytes.Buffer
	for lines.Scan() && data.Len() <= MaxMessageBytes {
		switch field, value, _ := strings.Cut(lines.Text(), ":"); {
		case field == "id":
			*lastEvent = strings.TrimSpace(value)
		case field == "data":
			data.WriteString(value + "\n")
		case lines.Text() == "":
			if message, err := jsonrpc.DecodeMessage(bytes.Clone(data.Bytes())); err == nil {
				deliver(message)
			}
			data.Reset()
		}
	}
	return true
}
