package testmcp

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
)

// How the official TypeScript and Python servers answer a session id that they do not know, and how
// the TypeScript examples do.
var (
	LostInTypeScript = Reply{404, `{"jsonrpc":"2.0","id":null,"error":{"code":-32001,"message":"Session not found"}}`}
	LostInPython     = Reply{404,
		`{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Session not found"}}`}
	LostInExamples = Reply{400,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}`}
)

// Reply is an HTTP response.
type Reply struct {
	Status int
	Body   string
}

// Strict is a Streamable HTTP server of MCP 2025 that holds a client to its sessions and headers.
// Its tool "answer" sends back its argument "member", such as `"result":{}`, as it is.
type Strict struct {
	Lost Reply

	mu       sync.Mutex
	sessions int
	current  string
	ready    bool
	calls    int
}

// Restart forgets the session.
func (s *Strict) Restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = ""
}

// Calls counts the tool calls that have run.
func (s *Strict) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

func (s *Strict) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := s.reply(w.Header(), r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, reply.Body) // The client may have gone.
}

func (s *Strict) reply(header http.Header, r *http.Request) Reply {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct{ Arguments struct{ Member string } }
	}
	if r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&request) != nil {
		return Reply{Status: http.StatusMethodNotAllowed}
	}
	answer := func(member string) Reply {
		return Reply{http.StatusOK, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, request.ID, member)}
	}
	switch session := r.Header.Get("Mcp-Session-Id"); {
	case request.Method == "initialize" && session == "":
		s.sessions++
		s.current, s.ready = fmt.Sprint(s.sessions), false
		header.Set("Mcp-Session-Id", s.current)
		return answer(`"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},` +
			`"serverInfo":{"name":"strict","version":"1"},"instructions":"Call answer."}`)
	case session != "" && session != s.current:
		return s.Lost
	case session == "" || r.Header.Get("Mcp-Protocol-Version") != "2025-06-18":
		return Reply{Status: http.StatusBadRequest}
	case request.ID == nil:
		s.ready = s.ready || request.Method == "notifications/initialized"
		return Reply{Status: http.StatusAccepted}
	case !s.ready:
		return Reply{Status: http.StatusBadRequest}
	case request.Method == "tools/list":
		return answer(`"result":{"tools":[{"name":"answer","inputSchema":{"type":"object"}}]}`)
	case request.Method == "tools/call":
		s.calls++
		return answer(request.Params.Arguments.Member)
	}
	return answer(`"result":{}`)
}
