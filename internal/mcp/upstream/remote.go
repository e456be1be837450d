package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	notifyTimeout    = 30 * time.Second
	handshakeTimeout = time.Minute
	// drainPatience lets an answer's stream end by itself, so that its connection can be used again.
	drainPatience = time.Second
)

// remote is a server at a URL. It outlives the server's sessions: when one ends, it opens the next
// with the client's own handshake.
type remote struct {
	server   Server
	login    *login
	ctx      context.Context // Ends with Close.
	stop     context.CancelFunc
	incoming chan jsonrpc.Message

	opening sync.Mutex
	session *session
	hello   *jsonrpc.Request // The client's initialize, once it was sent. MCP 2026 has none.
	oldSSE  bool             // It speaks the HTTP+SSE of MCP 2024.

	mu    sync.Mutex
	calls map[jsonrpc.ID]*call
}

// call is a request that waits for its answer.
type call struct {
	answered chan struct{}
	cancel   context.CancelFunc
}

func newRemote(s Server) *remote {
	r := &remote{
		server: s, login: newLogin(s), incoming: make(chan jsonrpc.Message), calls: map[jsonrpc.ID]*call{},
	}
	r.ctx, r.stop = context.WithCancel(context.Background())
	return r
}

func (r *remote) SessionID() string { return "" }

func (r *remote) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-r.incoming:
		return message, nil
	case <-r.ctx.Done():
		return nil, io.EOF
	}
}

func (r *remote) Close() error {
	r.stop()
	r.opening.Lock()
	defer r.opening.Unlock()
	if r.session != nil {
		r.session.close()
	}
	return nil
}

// Write never fails. A request that cannot be made gets an answer that says why.
func (r *remote) Write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	if request == nil || !request.IsCall() {
		r.notify(ctx, message)
		return nil
	}
	ctx, cancel := context.WithCancel(withParamHeaders(ctx, request))
	c := &call{answered: make(chan struct{}), cancel: cancel}
	r.mu.Lock()
	r.calls[request.ID] = c
	r.mu.Unlock()
	go func() {
		defer context.AfterFunc(r.ctx, cancel)()
		err := r.ask(ctx, request, c)
		switch {
		case ctx.Err() != nil:
			r.take(request.ID)
		case err != nil:
			r.deliver(&jsonrpc.Response{ID: request.ID, Error: err})
		}
		time.AfterFunc(drainPatience, cancel)
	}()
	return nil
}

// notify sends what gets no answer. If that fails, so will the next request, which can say why.
func (r *remote) notify(ctx context.Context, message jsonrpc.Message) {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	r.opening.Lock()
	s, hasHandshake := r.session, r.hello != nil
	r.opening.Unlock()
	notification, _ := message.(*jsonrpc.Request)
	if notification != nil {
		if id, cancels := Cancels(notification); cancels {
			if c := r.take(id); c != nil {
				c.cancel()
			}
			if !hasHandshake {
				return // In MCP 2026 the closed stream says it.
			}
		}
	}
	if s != nil && s.write(ctx, message) == nil && notification != nil && notification.Method == methodInitialized {
		go s.listen(r.deliver)
	}
}

// ask returns once the request is answered, or cannot be.
func (r *remote) ask(ctx context.Context, request *jsonrpc.Request, c *call) error {
	s, err := r.send(ctx, request)
	if errors.Is(err, errSessionGone) { // The server has turned it away unread.
		s, err = r.send(ctx, request)
	}
	if request.Method == methodInitialize && wantsOldSSE(err) {
		r.setOldSSE(true)
		if old, failed := r.send(ctx, request); failed == nil {
			s, err = old, nil
		} else {
			r.setOldSSE(false)
		}
	}
	if err != nil {
		return explain(request, err)
	}
	select {
	case <-c.answered:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.ctx.Done():
		return explain(request, context.Cause(s.ctx))
	}
}

func wantsOldSSE(err error) bool {
	refused, ok := errors.AsType[*statusError](err)
	statuses := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}
	return ok && slices.Contains(statuses, refused.status)
}

func (r *remote) setOldSSE(on bool) {
	r.opening.Lock()
	defer r.opening.Unlock()
	r.oldSSE = on
}

func (r *remote) send(ctx context.Context, request *jsonrpc.Request) (*session, error) {
	s, err := r.sessionFor(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	return s, s.write(ctx, request)
}

// sessionFor returns the session in which to send a request, and opens one if there is none.
func (r *remote) sessionFor(request *jsonrpc.Request) (*session, error) {
	r.opening.Lock()
	defer r.opening.Unlock()
	first := request.Method == methodInitialize
	if r.session != nil && r.session.ctx.Err() == nil && !first {
		return r.session, nil
	}
	if r.session != nil {
		r.session.close()
	}
	s, err := openSession(r.ctx, r.server, r.login, r.oldSSE)
	if err != nil {
		return nil, err
	}
	if first {
		r.hello, s.helloID = request, request.ID
	} else if r.hello != nil {
		if err := s.shakeHands(r.hello); err != nil {
			s.close()
			return nil, err
		}
		go s.listen(r.deliver)
		go r.deliver(&jsonrpc.Request{Method: ToolsChanged, Params: json.RawMessage("{}")}) // It may be a new version.
	}
	r.session = s
	go s.read(r.deliver)
	return s, nil
}

// deliver hands a message to Read. Each request gets one answer at most.
func (r *remote) deliver(message jsonrpc.Message) {
	if response, ok := message.(*jsonrpc.Response); ok {
		c := r.take(response.ID)
		if c == nil {
			return
		}
		close(c.answered)
	}
	select {
	case r.incoming <- message:
	case <-r.ctx.Done():
	}
}

func (r *remote) take(id jsonrpc.ID) *call {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.calls[id]
	delete(r.calls, id)
	return c
}
