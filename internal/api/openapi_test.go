package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"nod/internal/gate"
	"nod/session"
)

var document = sync.OnceValues(func() (*openapi3.T, error) {
	doc, err := openapi3.NewLoader().LoadFromFile("../../docs/openapi.yaml")
	if err != nil {
		return nil, err
	}
	return doc, doc.Validate(context.Background())
})

func spec(t *testing.T) *openapi3.T {
	doc, err := document()
	must(t, err)
	return doc
}

// conform holds an exchange against the document: its answer always, and its request if the server
// took it. Every exchange of every test goes through here. r has been routed.
func (s *scene) conform(r *http.Request, w *httptest.ResponseRecorder) {
	s.t.Helper()
	doc := spec(s.t)
	item := doc.Paths.Value(r.Pattern)
	if item == nil || item.GetOperation(r.Method) == nil {
		if w.Code != http.StatusNotFound && w.Code != http.StatusMethodNotAllowed {
			s.t.Errorf("%s %s is not in the document, and got %d", r.Method, r.URL, w.Code)
		}
		return
	}
	route := &routers.Route{Spec: doc, Path: r.Pattern, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)}
	options := &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	in := &openapi3filter.RequestValidationInput{
		Request: r, Route: route, Options: options, PathParams: map[string]string{"id": r.PathValue("id"), "call": r.PathValue("call"),
			"question": r.PathValue("question"), "notice": r.PathValue("notice")},
	}
	out := &openapi3filter.ResponseValidationInput{RequestValidationInput: in, Status: w.Code, Header: w.Header(), Options: options}
	err := openapi3filter.ValidateResponse(s.t.Context(), out.SetBodyBytes(w.Body.Bytes()))
	if w.Code == http.StatusOK {
		err = errors.Join(err, openapi3filter.ValidateRequest(s.t.Context(), in))
	}
	if err != nil {
		s.t.Errorf("%s %s (%d) does not fit the document: %v", r.Method, r.URL, w.Code, err)
	}
	s.answered[fmt.Sprint(r.Method, " ", r.Pattern, " ", w.Code)] = true
}

func operations(t *testing.T) map[string]*openapi3.Operation {
	all := map[string]*openapi3.Operation{}
	for path, item := range spec(t).Paths.Map() {
		for method, operation := range item.Operations() {
			all[method+" "+path] = operation
		}
	}
	return all
}

func sameSet(t *testing.T, what string, server, document []string) {
	t.Helper()
	if a, b := slices.Sorted(slices.Values(server)), slices.Sorted(slices.Values(document)); !slices.Equal(a, b) {
		t.Errorf("%s:\n  the server: %q\nthe document: %q", what, a, b)
	}
}

func names[V any](m map[string]V) []string { return slices.Collect(maps.Keys(m)) }

func TestTheDocumentHasTheServersRoutesScopesAndQueries(t *testing.T) {
	var served, documented []string
	for path, methods := range new(Server).routes() {
		for method, r := range methods {
			served = append(served, fmt.Sprint(method, " ", path, " ", r.scope, r.query))
		}
	}
	for line, operation := range operations(t) {
		scope := operation.Extensions["x-scope"]
		if operation.Security != nil && len(*operation.Security) == 0 {
			scope = "none"
		}
		var query []string
		for _, p := range operation.Parameters {
			query = append(query, p.Value.Name)
		}
		documented = append(documented, fmt.Sprintf("%s %s %s", line, scope, query))
	}
	sameSet(t, "routes", served, documented)
}

const fullSession = `{"owner": "first", "title": "t", "workspace": "/work", "on_away": "wait", "on_down": "ask", "card_ttl": "1h",
	"chat": "",
	"folders": ["/lib"], "agent_folders": {"scratch": ["/s"], "plans": ["/p"], "memory": ["/m"], "library": ["/l"]}}`

// fullBodies has, for each route that takes a body, one with every field.
var fullBodies = map[string]string{
	"PUT /v1/sessions/{id}": fullSession,
	"POST /v1/presence":     `{"owner": "first"}`,
	"POST /v1/sessions/{id}/questions": `{"id": "q", "question": "Which?", "options": ["Tea", "Coffee"],
		"plan": false, "free_text": true, "multiple": true, "abandon_after": "1h"}`,
	"POST /v1/sessions/{id}/notices": `{"id": "n", "text": "Done", "stuck": false, "if_away": false}`,
	"POST /v1/sessions/{id}/events": `{"session": ` + fullSession + `,
		"id": "e", "type": "result", "text": "x", "tool": "t", "args": {"a": 1}, "uncounted": false, "lost": false, "question": "", "plan": "",
		"call": "c", "failed": false}`,
	"POST /v1/sessions/{id}/calls": `{"session": ` + fullSession + `,
		"events": [{"id": "f", "type": "result", "text": "x", "tool": "t", "args": {}, "uncounted": false, "lost": false, "question": "", "plan": "",
		"call": "c", "failed": false}],
		"id": "c", "tool": "asked", "args": {"a": 1}, "claim": "x", "description": "d",
		"says": "s", "read_only": false, "own_state": false,
		"destructive": false, "unchecked": false, "desk": false, "absent": ["/work/c"], "branch": "fix",
		"subagent": true, "cwd": "/work", "links": {"a": "/work/b"}, "abandon_after": "1h"}`,
}

func concrete(line, sessionID string) string {
	line = strings.NewReplacer("{id}", sessionID, "{call}", "c", "{question}", "q", "{notice}", "n").Replace(line)
	if strings.HasSuffix(line, "/calls") || strings.HasSuffix(line, "/questions") || strings.HasSuffix(line, "/replies") {
		line += "?wait=0"
	} else if strings.HasSuffix(line, "/explain") {
		line += "?session=" + sessionID
	}
	return line
}

func TestTheDocumentHasTheServersRequestFields(t *testing.T) {
	s := newScene(t)
	for line, operation := range operations(t) {
		if (operation.RequestBody != nil) != (fullBodies[line] != "") {
			t.Fatalf("%s: only one of the document and this test has a body", line)
		}
		if operation.RequestBody == nil {
			continue
		}
		var body map[string]any
		must(t, json.Unmarshal([]byte(fullBodies[line]), &body))
		s.compareFields(line, body, operation.RequestBody.Value.Content.Get("application/json").Schema.Value, func() reply {
			text, err := json.Marshal(body)
			must(t, err)
			return s.send("host", concrete(line, "s"), string(text))
		})
	}
}

// compareFields changes one field at a time of an object in a body, and sends the body.
func (s *scene) compareFields(where string, object map[string]any, schema *openapi3.Schema, send func() reply) {
	send().want(200)
	sameSet(s.t, where+", as this test sends it", names(object), names(schema.Properties))
	object["nonsense"] = 1
	_, list, _ := strings.Cut(send().want(400).Body.String(), "the fields are ")
	list, _, _ = strings.Cut(list, `"`)
	sameSet(s.t, where, strings.Split(list, ", "), names(schema.Properties))
	delete(object, "nonsense")

	var required []string
	for name, property := range schema.Properties {
		value := object[name]
		object[name] = nil
		if strings.Contains(send().Body.String(), "with the field "+name) {
			required = append(required, name)
		}
		object[name] = 1
		send().want(400, name+" must be")
		object[name] = value
		if inner, ok := value.(map[string]any); ok && len(property.Value.Properties) > 0 {
			s.compareFields(where+" "+name, inner, property.Value, send)
		} else if list, ok := value.([]any); ok && len(property.Value.Items.Value.Properties) > 0 {
			s.compareFields(where+" "+name, list[0].(map[string]any), property.Value.Items.Value, send)
		}
	}
	sameSet(s.t, where+", required", required, schema.Required)
}

// The document leaves answers open to new fields, so a validator cannot see one that it lacks.
func TestTheDocumentHasTheServersAnswerFields(t *testing.T) {
	for name, value := range map[string]any{
		"Session": gate.Session{}, "PendingCall": gate.PendingCall{}, "Outcome": gate.Outcome{}, "Answer": gate.Answer{},
		"AuditEvent": session.Event{}, "SessionPage": gate.Page[any]{}, "AuditPage": gate.Page[any]{},
		"Explanation": gate.Explanation{}, "Step": session.Step{}, "Judgement": session.Judgement{},
		"NoticeStatus": gate.NoticeStatus{}, "Reply": gate.Reply{}, "ReplyPage": gate.Page[any]{},
		"Status": gate.Status{}, "JudgeStatus": gate.JudgeStatus{},
	} {
		var all, always []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if field.Anonymous {
				continue
			}
			key, option, _ := strings.Cut(field.Tag.Get("json"), ",")
			if all = append(all, key); option == "" {
				always = append(always, key)
			}
		}
		schema := spec(t).Components.Schemas[name].Value
		sameSet(t, name, all, names(schema.Properties))
		sameSet(t, name+", required", always, schema.Required)
	}
}

func TestTheServerGivesEveryDocumentedStatus(t *testing.T) {
	s := newScene(t)
	all := operations(t)
	each := func(token, sessionID string, body func(string) string) {
		// In reverse, so that the call is posted before it is withdrawn.
		for _, line := range slices.Backward(slices.Sorted(maps.Keys(all))) {
			s.send(token, concrete(line, sessionID), body(fullBodies[line]))
		}
	}
	same := func(body string) string { return body }
	each("admin", "s", same)
	s.send("admin", "GET /v1/explain", "") // Now that there is a call.
	each("", "s", same)
	each("tied", "s", same)
	each("agent", "s", same)
	each("admin", "s", strings.NewReplacer("/work", "/other", "Tea", "Milk").Replace)
	each("admin", "s", func(string) string { return strings.Repeat(" ", maxBodyBytes+1) })
	each("admin", "none", func(body string) string {
		if body == fullSession {
			return "broken" // Or it would make the session.
		}
		return strings.Replace(body, fullSession, "null", 1)
	})
	for line := range all {
		path, _, _ := strings.Cut(concrete(line, "s"), "?")
		s.send("admin", path+"?nonsense", fullBodies[line])
	}
	for i := range 129 {
		s.send("agent", calls, fmt.Sprintf(`{"id": "%d", "tool": "asked"}`, i))
		s.send("agent", questions, strings.Replace(question, `"q"`, fmt.Sprintf(`"%d"`, i), 1))
	}
	s.store.hook.Store(new(func(context.Context) error { return errors.New("down") }))
	each("admin", "s", same)

	for line, operation := range all {
		for status := range operation.Responses.Map() {
			if !s.answered[line+" "+status] {
				t.Errorf("%s never answered %s", line, status)
			}
		}
	}
}
