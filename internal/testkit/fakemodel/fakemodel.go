// Package fakemodel is a scripted chat model behind real HTTP on loopback. It fails the test when a
// request is one that OpenAI would refuse.
package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Summary is the answer to a request with no tools, which takes no step from the script.
const Summary = "A summary that names no file."

// Call is a tool call. Args need not be JSON.
type Call struct{ Name, Args string }

// Step is one answer.
type Step struct {
	Text   string
	Calls  []Call
	Finish string // Default: stop, or tool_calls.

	Status int    // If set, the answer is this status and Body.
	Body   string // With a status of 200, it stands for the whole completion.
	Header http.Header
}

// Server is safe for concurrent use.
type Server struct {
	URL string // For agent.url.
	tb  testing.TB

	mu       sync.Mutex
	steps    []Step
	requests []Request
	lastID   int
}

// New starts a server that stops when the test ends.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.serve)
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Then adds steps to the script. A request that finds none fails the test.
func (s *Server) Then(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Requests returns every request so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request := Request{Authorization: r.Header.Get("Authorization")}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil && r.Context().Err() != nil {
		return // The client has gone.
	} else if err = cmp.Or(err, request.check()); err != nil {
		s.tb.Errorf("fakemodel: bad request: %v", err)
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	step := Step{Text: Summary}
	if len(request.Tools) > 0 && len(s.steps) == 0 {
		s.tb.Errorf("fakemodel: the script has no answer to %q", request.Last().Content)
		step = Step{Status: http.StatusBadRequest}
	} else if len(request.Tools) > 0 {
		step, s.steps = s.steps[0], s.steps[1:]
	}
	for name, values := range step.Header {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", "application/json")
	if step.Status != 0 {
		w.WriteHeader(step.Status)
		_, _ = w.Write([]byte(step.Body)) // A client that has gone needs no reply.
		return
	}
	_ = json.NewEncoder(w).Encode(s.completion(step))
}

func (s *Server) completion(step Step) any {
	message, finish := Message{Role: "assistant", Content: step.Text}, "stop"
	for _, c := range step.Calls {
		s.lastID++
		call := ToolCall{ID: fmt.Sprint("call_", s.lastID), Type: "function"}
		call.Function.Name, call.Function.Arguments = c.Name, c.Args
		message.ToolCalls, finish = append(message.ToolCalls, call), "tool_calls"
	}
	return map[string]any{
		"object": "chat.completion", "choices": []any{map[string]any{"message": message, "finish_reason": cmp.Or(step.Finish, finish)}},
	}
}
