package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"nod/internal/gate"
)

const (
	calls     = "POST /v1/sessions/s/calls?wait=0"
	questions = "POST /v1/sessions/s/questions?wait=0"
	question  = `{"id": "q", "question": "Which one?", "options": ["Tea", "Coffee"]}`
)

func TestEachRouteNeedsItsScope(t *testing.T) {
	s := newScene(t)
	s.send("agent", calls, `{"id": "c", "tool": "asked"}`).want(200)
	tokens := []string{"agent", "host", "admin"}
	for _, c := range []struct {
		line, body string
		least      int // An index of tokens.
	}{
		{"GET /v1/sessions/s", "", 0},
		{"POST /v1/sessions/s/events", `{"type": "agent", "text": "hello"}`, 0},
		{calls, `{"id": "c", "tool": "asked"}`, 0},
		{"DELETE /v1/sessions/s/calls/c", "", 0},
		{questions, question, 0},
		{"PUT /v1/sessions/s", "", 1},
		{calls, `{"id": "d", "tool": "allowed", "events": [{"type": "owner", "text": "hello"}]}`, 1},
		{calls, `{"id": "e", "tool": "allowed", "session": {}}`, 1},
		{"POST /v1/sessions/s/events", `{"type": "agent", "text": "hello", "session": {}}`, 1},
		{"POST /v1/sessions/s/events", `{"type": "owner", "text": "hello"}`, 1},
		{"POST /v1/presence", `{"owner": "first"}`, 1},
		{"GET /v1/sessions/s/audit", "", 2},
	} {
		for _, wrong := range []string{"", "hos", "hostt", "HOST", "host admin"} {
			s.send(wrong, c.line, c.body).want(401)
		}
		for _, token := range tokens[:c.least] {
			s.send(token, c.line, c.body).want(403)
		}
		for _, token := range tokens[c.least:] {
			s.send(token, c.line, c.body).want(200)
		}
		s.send("tied", c.line, c.body).want(403, "another owner")
	}
	s.send("host", "GET /v1/sessions", "").want(403, "admin")
	s.send("tied", "GET /v1/sessions", "").want(200, `"items":[]`)
	s.send("tied", "POST /v1/presence", "").want(200)
}

func TestACallsLife(t *testing.T) {
	s := newScene(t)
	const call = `{"id": "a", "tool": "allowed", "args": {"n": 1}, "claim": "%s"}`
	s.send("agent", calls, fmt.Sprintf(call, "one")).want(200, `"id":"a"`, `"status":"allowed"`, `"reason":"rule"`)
	s.send("agent", calls, fmt.Sprintf(call, "one")).want(200, `"status":"allowed"`)
	s.send("agent", calls, fmt.Sprintf(call, "two")).want(200, `"already_claimed"`)
	s.send("agent", calls, `{"id": "a", "tool": "allowed", "args": {"n": 1.0}}`).want(409)
	s.send("agent", calls, `{"id": "b", "tool": "denied", "args": null}`).want(200, `"status":"refused"`)

	s.send("agent", calls, `{"id": "c/1", "tool": "asked", "abandon_after": "90s"}`).want(200, `"status":"pending"`)
	s.send("agent", "GET /v1/sessions/s", "").want(200, `"id":"c/1"`)
	s.send("agent", "DELETE /v1/sessions/s/calls/c%2F1", "").want(200, `"cancelled"`)
	s.send("agent", "DELETE /v1/sessions/s/calls/none", "").want(404)
	s.send("agent", "POST /v1/sessions/none/calls", fmt.Sprintf(call, "one")).want(404)

	s.send("", "GET /metrics", "").want(200, "go_goroutines", `nod_calls_total{reason="rule",status="allowed"} 1`, `nod_calls_total{reason="cancelled",status="refused"} 1`)
}

func TestOnlyAHostIsBelievedAboutReadOnly(t *testing.T) {
	s := newScene(t)
	s.send("host", calls, `{"id": "a", "tool": "files.list", "read_only": true}`).want(200, `"reason":"read"`)
	s.send("agent", calls, `{"id": "b", "tool": "files.list", "read_only": true}`).want(200, `"status":"pending"`)
}

func TestOnlyAHostIsBelievedAboutOwnState(t *testing.T) {
	s := newScene(t)
	s.send("host", calls, `{"id": "a", "tool": "claude.TodoWrite", "own_state": true}`).want(200, `"status":"allowed"`)
	s.send("agent", calls, `{"id": "b", "tool": "claude.TodoWrite", "own_state": true}`).want(200, `"status":"pending"`)
	s.send("host", calls, `{"id": "c", "tool": "asked", "own_state": true}`).want(200, `"status":"pending"`)
}

func TestAQuestionsLife(t *testing.T) {
	s := newScene(t)
	for body, want := range map[string]string{
		`{"id": "q", "question": "Which?"}`:                                         "options must have",
		`{"id": "q", "question": "Which?", "options": ["a"]}`:                       "2 to 10",
		`{"id": "q", "question": "Which?", "options": ["a", 1]}`:                    "options must be a list of strings",
		`{"id": "q", "question": "Which?", "options": ["a", null]}`:                 "an option is missing",
		`{"id": "q", "question": "Which?", "options": ["a", "b"], "selected": "a"}`: `unknown field "selected"`,
	} {
		s.send("agent", questions, body).want(400, want)
	}
	s.send("agent", questions, question).want(200, `"status":"pending"`)
	s.send("agent", questions, strings.Replace(question, "Tea", "Milk", 1)).want(409)
	s.press("Coffee")
	s.send("agent", "POST /v1/sessions/s/questions?wait=60s", question).want(200, `"status":"answered"`, `"selected":"Coffee"`)
}

func TestStrictJSON(t *testing.T) {
	s := newScene(t)
	call := func(rest string) string { return `{"id": "c", "tool": "allowed", ` + rest + `}` }
	nested := func(depth int) string { // The body and args are two levels.
		return call(`"args": {"a": ` + strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2) + `}`)
	}
	for body, want := range map[string]string{
		``:                                     "with the field id",
		`{"id": "c", "tool": null}`:            "with the field tool",
		`{"id": "c"`:                           "not valid JSON",
		`{"id": "c\`:                           "not valid JSON",
		`}:]`:                                  "not valid JSON",
		`null`:                                 "must be a JSON object",
		`[]`:                                   "must be a JSON object",
		`{"id": 1, "tool": "allowed"}`:         "id must be a string",
		call(`"args": {}`) + ` {}`:             "trailing data",
		call(`"arguments": {}`):                `unknown field "arguments"`,
		call(`"Tool": "denied"`):               `unknown field "Tool"`,
		call(`"t\u006fol": "denied"`):          `duplicate key "tool"`,
		call(`"args": {"a": [{"b":1,"b":2}]}`): `duplicate key "b"`,
		call(`"args": "{}"`):                   "args must be a JSON object",
		call(`"read_only": "true"`):            "read_only must be true or false",
		call(`"links": {"a": 1}`):              "links must be an object",
		call(`"abandon_after": 90`):            "abandon_after must be a string",
		call(`"abandon_after": "-1s"`):         "abandon_after must not be negative",
		call("\"cwd\": \"/caf\xe9\""):          "not valid UTF-8",
		call(`"args": {"a": "\ud800"}`):        "surrogate",
		nested(maxDepth + 1):                   "nested more than 64",
		strings.Repeat("[", 1<<20):             "nested more than 64",
	} {
		s.send("agent", calls, body).want(400, want)
	}
	s.send("admin", "GET /v1/sessions/s/audit", "").want(200, `"items":[]`)

	s.send("agent", calls, nested(maxDepth)).want(200)
	s.send("agent", calls, "\ufeff"+`{"id": "d", "tool": "allowed", "args": {"id": "\"id\": {", "a": [{"b": 1}, {"b": 2}], "b": "\\"}}`).want(200, `"allowed"`)
}

func TestTheBodyLimit(t *testing.T) {
	s := newScene(t)
	announced := httptest.NewRequest(http.MethodPut, "/v1/sessions/s", iotest.ErrReader(errors.New("the body was read")))
	announced.ContentLength = maxBodyBytes + 1
	s.serve("host", announced).want(413, "4 MiB")

	padded := func(size int) *http.Request { // Of unknown length.
		return httptest.NewRequest(http.MethodPut, "/v1/sessions/s", io.MultiReader(strings.NewReader("{}"+strings.Repeat(" ", size-2))))
	}
	s.serve("host", padded(maxBodyBytes+1)).want(413)
	s.serve("host", padded(maxBodyBytes)).want(200)
}

func TestBadQueriesRoutesAndMethods(t *testing.T) {
	s := newScene(t)
	for query, want := range map[string]string{
		"wait=30": "unit", "wait=": "unit", "wait=-1s": "negative", "wait=61s": "at most 60s",
		"wait=0&wait=1s": "twice", "timeout=1s": `"timeout"`, "wait=%zz": "malformed",
	} {
		s.send("agent", "POST /v1/sessions/s/calls?"+query, `{"id": "c", "tool": "allowed"}`).want(400, want)
	}
	for _, query := range []string{"limit=0", "limit=1001", "limit=x", "cursor=x"} {
		s.send("admin", "GET /v1/sessions?"+query, "").want(400)
	}
	for _, line := range []string{"GET /", "GET /v1/sessions/", "GET /v1//sessions", "GET /v1/sessions/x/../s", "POST /v1/sessions/s/calls/c/approve"} {
		s.send("admin", line, "").want(404)
	}
	if got := s.send("admin", "POST /v1/sessions/s", "").want(405).Header().Get("Allow"); got != "GET, PUT" {
		t.Errorf("Allow: %s", got)
	}
}

func TestPaging(t *testing.T) {
	s := newScene(t)
	s.send("tied", "PUT /v1/sessions/t", `{"card_ttl": "2 min", "title": null}`).want(200, `"owner":"second"`)
	seen, cursor := map[string]bool{}, ""
	for range 2 {
		var page gate.Page[gate.Session]
		must(t, json.Unmarshal(s.send("admin", "GET /v1/sessions?limit=1&cursor="+cursor, "").want(200).Body.Bytes(), &page))
		for _, session := range page.Items {
			seen[session.ID] = true
		}
		cursor = page.Next
	}
	if !seen["s"] || !seen["t"] || cursor != "" {
		t.Errorf("saw %v, and then the cursor %q", seen, cursor)
	}
}

func TestAFullSessionIsBusy(t *testing.T) {
	s := newScene(t)
	for i := range 128 {
		s.send("agent", calls, fmt.Sprintf(`{"id": "%d", "tool": "asked"}`, i)).want(200)
	}
	if s.send("agent", calls, `{"id": "c", "tool": "asked"}`).want(429, "128").Header().Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
}

func TestAStoreFailureIsLoggedAndNotShown(t *testing.T) {
	s := newScene(t)
	s.send("", "GET /readyz", "").want(200)
	s.store.hook.Store(new(func(context.Context) error { return errors.New("disk on fire") }))
	if body := s.send("agent", calls, `{"id": "c", "tool": "allowed"}`).want(503).Body.String(); strings.Contains(body, "fire") {
		t.Errorf("the cause leaked: %s", body)
	}
	if !strings.Contains(s.log(), "disk on fire") {
		t.Error("the cause was not logged")
	}
	s.send("", "GET /readyz", "").want(503)
	s.send("", "GET /healthz", "").want(200)

	s.store.hook.Store(nil)
	s.send("agent", calls, `{"id": "c", "tool": "allowed"}`).want(200, `"status":"allowed"`)
}

func TestAPanicFailsOneRequest(t *testing.T) {
	s := newScene(t)
	type marked struct{}
	s.store.hook.Store(new(func(ctx context.Context) error {
		if ctx.Value(marked{}) != nil {
			panic("a bug")
		}
		return ctx.Err()
	}))
	s.serve("agent", httptest.NewRequestWithContext(context.WithValue(t.Context(), marked{}, true), http.MethodGet, "/v1/sessions/s", nil)).want(503)
	s.send("agent", "GET /v1/sessions/s", "").want(200)
	if !strings.Contains(s.log(), "a bug") {
		t.Error("the panic was not logged")
	}
}

func TestShutdownAnswersALongPoll(t *testing.T) {
	s := newScene(t)
	const call = `{"id": "c", "tool": "asked"}`
	s.send("agent", calls, call).want(200)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ran := make(chan error)
	go func() { ran <- s.server.Run(ctx, listener) }()

	// A poll's second load means that it has an outcome, and is waiting for a better one.
	var mutex sync.Mutex
	loads := 0
	s.store.hook.Store(new(func(ctx context.Context) error {
		mutex.Lock()
		defer mutex.Unlock()
		if ctx.Value(http.ServerContextKey) != nil {
			if loads++; loads == 2 {
				stop()
			}
		}
		return nil
	}))
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+listener.Addr().String()+"/v1/sessions/s/calls?wait=60s", strings.NewReader(call))
	must(t, err)
	r.Header.Set("Authorization", "bearer agent")
	response, err := http.DefaultClient.Do(r)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close(), <-ran))
	if !strings.Contains(string(body), `"status":"pending"`) {
		t.Errorf("got %d %s", response.StatusCode, body)
	}
}
