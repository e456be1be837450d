// Package fakemodel is a scripted chat model behind real HTTP on loopback. It fails the test when a
// request is malformed, and refuses what the provider that it plays would refuse.
package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Summary is the answer to a request with no tools, which takes no step from the script.
const Summary = "A summary that names no file."

// The routes.
const (
	ChatPath      = "/v1/chat/completions"
	ResponsesPath = "/v1/responses"
)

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
	provider Provider
	steps    []Step
	requests []Request
	lastID   int
}

// New starts a server that stops when the test ends.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+ChatPath, s.serve)
	mux.HandleFunc("POST "+ResponsesPath, s.serve)
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Play makes the server act as another provider than OpenAI.
func (s *Server) Play(p Provider) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.provider = p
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
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The client has gone.
	}
	request := Request{Path: r.URL.Path, Authorization: r.Header.Get("Authorization")}
	if err := request.read(body); err != nil {
		s.tb.Errorf("fakemodel: bad request: %v", err)
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	w.Header().Set("Content-Type", "application/json")
	if err := s.provider.refusal(request); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(s.provider.errorBody(err)) // A client that has gone needs no reply.
		return
	}
	step := s.next(request)
	maps.Copy(w.Header(), step.Header)
	if step.Status != 0 {
		w.WriteHeader(step.Status)
		_, _ = w.Write([]byte(step.Body))
		return
	}
	_ = json.NewEncoder(w).Encode(s.completion(request, step))
}

func (s *Server) next(r Request) (step Step) {
	switch {
	case len(r.Tools) == 0:
		return Step{Text: Summary}
	case len(s.steps) == 0:
		s.tb.Errorf("fakemodel: the script has no answer to %q", r.Last().Content)
		return Step{Status: http.StatusBadRequest}
	}
	step, s.steps = s.steps[0], s.steps[1:]
	return step
}

type object = map[string]any

func (s *Server) completion(r Request, step Step) object {
	message, finish := Message{Role: "assistant", Content: step.Text}, "stop"
	for _, c := range step.Calls {
		s.lastID++
		call := ToolCall{ID: fmt.Sprint("call_", s.lastID), Type: "function"}
		call.Function.Name, call.Function.Arguments = c.Name, c.Args
		message.ToolCalls, finish = append(message.ToolCalls, call), "tool_calls"
	}
	finish = cmp.Or(step.Finish, finish)
	if r.Path == ResponsesPath {
		return response(message, finish, s.provider.promptTokens(r))
	}
	s.provider.sign(&message)
	return object{
		"object":  "chat.completion",
		"choices": []object{{"message": message, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": s.provider.promptTokens(r)},
	}
}
