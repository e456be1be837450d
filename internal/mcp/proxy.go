// Package mcp is `nod mcp`: an MCP server that stands in front of another. It relays every message
// as it is, but holds each tool call until the gate allows it.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/client"
	"nod/internal/mcp/upstream"
)

const (
	methodCall     = "tools/call"
	methodList     = "tools/list"
	methodProgress = "notifications/progress"

	// lastWordsPatience bounds the wait for a client that no longer reads.
	lastWordsPatience = time.Second
)

// proxy is one client's connection to one server.
type proxy struct {
	target  upstream.Server
	server  sdk.Connection
	client  *upstream.Lines
	session *session

	catalog catalog
	repeats repeats
	offsets offsets

	// forwarding keeps a cancellation from overtaking the call that it cancels.
	forwarding sync.Mutex

	mu   sync.Mutex
	open map[jsonrpc.ID]*request
}

// request is one that has yet to be answered.
type request struct {
	*jsonrpc.Request
	call    *toolCall                // Set for a tool call.
	release context.CancelFunc       // Set while the gate holds it. Guarded by forwarding.
	answer  chan<- *jsonrpc.Response // Set for the proxy's own.
	sent    atomic.Bool
}

// Serve is the server for a client on in and out, until either side or ctx ends.
func Serve(ctx context.Context, target upstream.Server, api *client.Client, in io.Reader, out io.Writer) error {
	server, err := upstream.Dial(target)
	if err != nil {
		return fmt.Errorf("start %s: %w", target.Name, err)
	}
	return relay(ctx, target, server, api, upstream.NewLines(in, out))
}

func relay(
	ctx context.Context, target upstream.Server, server sdk.Connection, api *client.Client, lines *upstream.Lines,
) (err error) {
	p := &proxy{
		target: target, server: server, client: lines,
		session: newSession(api, target.Name), open: map[jsonrpc.ID]*request{},
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	serverEnded := make(chan error, 1)
	go func() {
		defer stop()
		p.relayClient(ctx)
	}()
	go func() {
		defer stop()
		err := p.relayServer(ctx)
		if ctx.Err() == nil {
			p.failAll(err)
			serverEnded <- fmt.Errorf("%s: %w", target.Name, err)
		}
		close(serverEnded)
	}()
	<-ctx.Done()

	var ending sync.WaitGroup
	ending.Go(func() { _ = server.Close() }) // It reports nothing.
	ending.Go(func() { p.session.close(ctx) })
	ending.Wait()
	select {
	case err = <-serverEnded:
	case <-time.After(lastWordsPatience):
	}
	return err
}

// relayClient returns when the client has gone.
func (p *proxy) relayClient(ctx context.Context) {
	for ctx.Err() == nil {
		message, err := p.client.Read()
		if bad, ok := errors.AsType[*upstream.BadLineError](err); ok {
			p.rejectLine(bad)
			continue
		}
		if err != nil {
			return
		}
		if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() {
			p.request(ctx, &request{Request: r})
		} else {
			p.notify(ctx, message)
		}
	}
}

func (p *proxy) request(ctx context.Context, r *request) {
	p.session.noteClient(r.Request)
	isCall := isToolCall(r.Method)
	if isCall {
		var err error
		if r.call, err = readToolCall(r.Params); err != nil {
			p.reject(r.ID, jsonrpc.CodeInvalidParams, "nod: Not run: "+err.Error())
			return
		}
		ctx, r.release = context.WithCancel(ctx)
	}
	switch {
	case !p.track(r):
		p.reject(r.ID, jsonrpc.CodeInvalidRequest, "nod: this id belongs to a request that is still open")
	case isCall:
		go p.hold(ctx, r, r.release)
	default:
		p.forward(ctx, r)
	}
}

// isToolCall is as lax as a server might be.
func isToolCall(method string) bool { return strings.EqualFold(strings.TrimSpace(method), methodCall) }

// notify relays a notification, or the client's answer to a request of the server's.
func (p *proxy) notify(ctx context.Context, message jsonrpc.Message) {
	p.forwarding.Lock()
	defer p.forwarding.Unlock()
	if notification, ok := message.(*jsonrpc.Request); ok {
		if isToolCall(notification.Method) {
			p.reject(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "nod: Not run: a tool call needs an id")
			return
		}
		if id, cancels := upstream.Cancels(notification); cancels {
			r := p.take(id)
			if r == nil {
				return // It has ended, or the server never saw it.
			}
			if r.release != nil {
				r.release()
				return
			}
		}
	}
	_ = p.server.Write(context.WithoutCancel(ctx), message) // If the server has gone, reading from it says so.
}

// forward sends a request to the server, unless ctx has ended.
func (p *proxy) forward(ctx context.Context, r *request) {
	p.forwarding.Lock()
	defer p.forwarding.Unlock()
	if ctx.Err() != nil {
		return
	}
	r.release = nil
	r.sent.Store(true)
	if err := p.server.Write(context.WithoutCancel(ctx), r.Request); err != nil {
		p.answer(&jsonrpc.Response{ID: r.ID, Error: fmt.Errorf("%w: it has stopped", upstream.ErrNotSent)})
	}
}

// relayServer returns why the server is of no more use.
func (p *proxy) relayServer(ctx context.Context) error {
	for {
		message, err := p.server.Read(ctx)
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case *jsonrpc.Response:
			if p.wasSent(m.ID) { // An answer to a call that the gate holds would end or continue it.
				p.answer(m)
			}
		case *jsonrpc.Request:
			switch m.Method {
			case upstream.ToolsChanged:
				p.catalog.forget()
			case methodProgress:
				m.Params = p.offsets.apply(m.Params)
			}
			p.send(m)
		}
	}
}

// answer passes the server's response to whoever asked.
func (p *proxy) answer(response *jsonrpc.Response) {
	r := p.take(response.ID)
	if r == nil {
		return
	}
	wasSent := !errors.Is(response.Error, upstream.ErrNotSent)
	if _, fromServer := errors.AsType[*jsonrpc.Error](response.Error); response.Error != nil && !fromServer {
		response.Error = p.failure(r, response.Error)
	}
	switch {
	case r.answer != nil:
		r.answer <- response
		return
	case r.call != nil && wasSent:
		p.finish(r.call, response)
	case r.Method == methodList && response.Error == nil:
		response.Result = p.catalog.learnAndExtend(r.Params, response.Result)
	}
	p.send(response)
}

// failure tells the client of an answer that never came.
func (p *proxy) failure(r *request, cause error) *jsonrpc.Error {
	text := fmt.Sprintf("nod: %s: %v.", p.target.Name, cause)
	if r.call != nil && errors.Is(cause, upstream.ErrNotSent) {
		text += " The call did not run."
	} else if r.call != nil {
		text += " It is unknown whether the call ran."
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: text}
}

// failAll answers every open request, after the server has ended.
func (p *proxy) failAll(cause error) {
	p.forwarding.Lock()
	defer p.forwarding.Unlock()
	p.mu.Lock()
	open := slices.Collect(maps.Values(p.open))
	p.mu.Unlock()
	for _, r := range open {
		err := cause
		if r.release != nil {
			r.release()
			err = fmt.Errorf("%w: %w", upstream.ErrNotSent, cause)
		}
		p.answer(&jsonrpc.Response{ID: r.ID, Error: err})
	}
}

func (p *proxy) track(r *request) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open[r.ID] != nil {
		return false
	}
	p.open[r.ID] = r
	return true
}

func (p *proxy) wasSent(id jsonrpc.ID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open[id] != nil && p.open[id].sent.Load()
}

func (p *proxy) take(id jsonrpc.ID) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.open[id]
	delete(p.open, id)
	return r
}

func (p *proxy) send(message jsonrpc.Message) {
	_ = p.client.Write(message) // If the client has gone, reading from it says so.
}

func (p *proxy) rejectLine(bad *upstream.BadLineError) {
	code := int64(jsonrpc.CodeParseError)
	if json.Valid(bad.Line) {
		code = jsonrpc.CodeInvalidRequest
	}
	p.reject(bad.ID(), code, "nod: the message was not passed on: "+bad.Error())
}

// reject answers with an error. Its id may be null, which the SDK cannot write.
func (p *proxy) reject(id jsonrpc.ID, code int64, text string) {
	answer := object{"jsonrpc": "2.0", "id": id.Raw(), "error": jsonrpc.Error{Code: code, Message: text}}
	_ = p.client.WriteLine(encode(answer)) // As in send.
}
