// Package fakejudge is a scripted judge behind real HTTP on loopback. It speaks the protocols of the
// openai and decisions judges, and fails the test when a request breaks either.
package fakejudge

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"nod/auto/judge"
)

// Model is the name that the server answers under, whatever model is asked for.
const Model = "fake-judge-1"

const bytesPerToken = 4

// Request is one request that the server received.
type Request struct {
	Path     string
	Header   http.Header
	Body     []byte
	Evidence judge.Evidence
	Asked    []string // Question ids, sorted.
}

// Server is safe for concurrent use. It starts healthy, with the script Neutral.
type Server struct {
	tb     testing.TB
	url    string
	closed chan struct{}

	mu       sync.Mutex
	script   Script
	context  int              // In tokens. Zero is no limit.
	fault    http.HandlerFunc // Nil while healthy.
	holds    []*Hold          // Those that wait for a request, oldest first.
	requests []Request
}

// New starts a server that stops when the test ends.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, script: Neutral, closed: make(chan struct{})}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(readChat, chatReply))
	mux.Handle("POST /v1/systemone", s.handler(readDecisions, decisionsReply))
	server := httptest.NewServer(mux)
	s.url = server.URL
	tb.Cleanup(func() {
		close(s.closed)
		server.Close()
	})
	return s
}

// OpenAIURL is judge.url for the kind openai.
func (s *Server) OpenAIURL() string { return s.url + "/v1" }

// DecisionsURL is judge.url for the kind decisions.
func (s *Server) DecisionsURL() string { return s.url + "/v1/systemone" }

// Answer sets the script. It ends no fault.
func (s *Server) Answer(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Context makes the server do as Ollama does: it reads only half of this many tokens of a longer
// request, answers all the same, and counts what it has read.
func (s *Server) Context(tokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.context = tokens
}

// Down drops every connection with no reply, until Up.
func (s *Server) Down() {
	s.setFault(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

// Status answers every request with this status and an error in JSON, until Up.
func (s *Server) Status(status int) { s.Raw(status, errorBody("scripted failure")) }

// Raw answers every request with exactly this status and body, until Up.
func (s *Server) Raw(status int, body string) {
	s.setFault(func(w http.ResponseWriter, _ *http.Request) { write(w, status, body) })
}

// Up ends Down, Status and Raw.
func (s *Server) Up() { s.setFault(nil) }

func (s *Server) setFault(fault http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Requests returns every request so far, oldest first, also those that were held or failed.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Hold keeps one request waiting.
type Hold struct {
	Arrived <-chan struct{} // Closed once the request is waiting.
	// Release lets it be answered, by the script or fault that is set by then. It is safe to repeat.
	Release func()

	arrived, released chan struct{}
}

// HoldNext holds the next request that no earlier hold takes. Later requests pass.
func (s *Server) HoldNext() *Hold {
	h := &Hold{arrived: make(chan struct{}), released: make(chan struct{})}
	h.Arrived, h.Release = h.arrived, sync.OnceFunc(func() { close(h.released) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds = append(s.holds, h)
	return h
}

// record returns the hold that takes r, if any.
func (s *Server) record(r Request) (h *Hold) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	if len(s.holds) > 0 {
		h, s.holds = s.holds[0], s.holds[1:]
	}
	return h
}

func (s *Server) handler(
	read func([]byte) (asking, error), reply func(asking, map[string]float64) any,
) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The client has gone.
		}
		a, err := read(body)
		if contentType := r.Header.Get("Content-Type"); err != nil || contentType != "application/json" {
			s.tb.Errorf("fakejudge: bad request to %s (Content-Type %q): %v", r.URL.Path, contentType, err)
			write(w, http.StatusBadRequest, errorBody("invalid request"))
			return
		}
		if h := s.record(Request{r.URL.Path, r.Header.Clone(), body, a.evidence, a.ids()}); h != nil {
			close(h.arrived)
			select {
			case <-h.released:
			case <-r.Context().Done():
				return
			case <-s.closed:
				panic(http.ErrAbortHandler)
			}
		}
		s.mu.Lock()
		script, fault := s.script, s.fault
		if a.tokens = len(body) / bytesPerToken; s.context > 0 && a.tokens > s.context {
			a.tokens = s.context/2 + 2
		}
		s.mu.Unlock()
		if fault != nil {
			fault(w, r)
			return
		}
		out, err := json.Marshal(reply(a, script(a.evidence, a.ids())))
		if err != nil {
			s.tb.Errorf("fakejudge: the script's answers are not JSON: %v", err)
		}
		write(w, http.StatusOK, string(out))
	}
}

func errorBody(message string) string { return `{"error":{"message":"` + message + `"}}` }

func write(w http.ResponseWriter, status int, body string) {
	if json.Valid([]byte(body)) {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // A client that has gone needs no reply.
}
