package api

import (
	"context"
	"encoding/json"
	"net/http"

	"nod/internal/config"
	"nod/internal/gate"
)

// routes lists every path and its methods. None of them can approve a call or answer a question.
func (s *Server) routes() map[string]map[string]route {
	agent, host, admin := config.ScopeAgent, config.ScopeHost, config.ScopeAdmin
	paging := []string{"limit", "cursor"}
	return map[string]map[string]route{
		"/v1/sessions/{id}": {
			http.MethodPut: {scope: host, answer: s.openSession},
			http.MethodGet: {scope: agent, answer: s.getSession},
		},
		"/v1/sessions/{id}/events": {http.MethodPost: {scope: agent, answer: s.recordEvent}},
		"/v1/sessions/{id}/calls":  {http.MethodPost: {scope: agent, query: []string{"wait"}, answer: s.submitCall}},
		"/v1/sessions/{id}/calls/{call}": {
			http.MethodDelete: {scope: agent, query: []string{"desk"}, answer: s.withdrawCall},
		},
		"/v1/sessions/{id}/questions": {http.MethodPost: {scope: agent, query: []string{"wait"}, answer: s.askQuestion}},

		"/v1/sessions/{id}/questions/{question}": {http.MethodDelete: {scope: agent, answer: s.withdrawQuestion}},
		"/v1/sessions/{id}/notices":              {http.MethodPost: {scope: agent, answer: s.postNotice}},
		"/v1/sessions/{id}/notices/{notice}": {
			http.MethodDelete: {scope: agent, query: []string{"after"}, answer: s.withdrawNotice},
		},
		"/v1/sessions/{id}/replies": {
			http.MethodGet: {scope: host, query: []string{"wait", "after"}, answer: s.listReplies},
		},

		"/v1/presence":            {http.MethodPost: {scope: host, answer: s.heartbeat}},
		"/v1/sessions":            {http.MethodGet: {scope: admin, query: paging, answer: s.listSessions}},
		"/v1/sessions/{id}/audit": {http.MethodGet: {scope: admin, query: paging, answer: s.listAudit}},
		"/v1/status":              {http.MethodGet: {scope: admin, answer: s.getStatus}},
		"/v1/explain": {
			http.MethodGet: {scope: admin, query: []string{"session", "call"}, answer: s.explainCall},
		},
		"/healthz": {http.MethodGet: {answer: s.alive}},
		"/readyz":  {http.MethodGet: {answer: s.ready}},
		"/metrics": {http.MethodGet: {answer: s.getMetrics}},
	}
}

var healthy = map[string]string{"status": "ok"}

func (s *Server) alive(context.Context, request) (any, error) {
	return healthy, nil
}

func (s *Server) getMetrics(context.Context, request) (any, error) {
	return s.metrics, nil
}

func (s *Server) openSession(ctx context.Context, r request) (any, error) {
	var o gate.SessionOptions
	if err := r.decode(sessionFields(&o)); err != nil {
		return nil, err
	}
	return s.gate.Open(ctx, r.caller, r.PathValue("id"), o)
}

func (s *Server) getSession(ctx context.Context, r request) (any, error) {
	return s.gate.Session(ctx, r.caller, r.PathValue("id"))
}

func (s *Server) recordEvent(ctx context.Context, r request) (any, error) {
	var e gate.Event
	var session object
	into := eventFields(&e)
	into["session"] = &session
	if err := r.decode(into, "type"); err != nil {
		return nil, err
	}
	if err := r.checkEvent(e); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, r, session, nil); err != nil {
		return nil, err
	}
	return struct{}{}, s.gate.Record(ctx, r.caller, r.PathValue("id"), e)
}

func (s *Server) submitCall(ctx context.Context, r request) (any, error) {
	sub := gate.Submission{Wait: r.wait}
	call := &sub.Call
	var session object
	var given []json.RawMessage
	err := r.decode(fields{
		"id": &sub.ID, "claim": &sub.Claim, "abandon_after": &sub.AbandonAfter, "desk": &sub.Desk,
		"tool": &call.Tool, "args": (*object)(&call.Args), "description": &call.Description,
		"read_only": &call.ReadOnly, "destructive": &call.Destructive, "own_state": &call.OwnState,
		"subagent": &call.Subagent, "cwd": &call.Cwd, "branch": &call.Branch,
		"links": &call.Links, "unchecked": &call.Unchecked, "absent": &call.Absent,
		"says": &sub.Says, "session": &session, "events": &given,
	}, "id", "tool")
	if err != nil {
		return nil, err
	}
	events, err := r.eventsBefore(sub, given)
	if err != nil {
		return nil, err
	}
	if session != nil || len(events) > 0 {
		if err := checkCall(sub); err != nil {
			return nil, err
		}
	}
	if err := s.prepare(ctx, r, session, events); err != nil {
		return nil, err
	}
	ctx, cancel := s.untilStopping(ctx)
	defer cancel()
	return s.gate.Submit(ctx, r.caller, r.PathValue("id"), sub)
}

func (s *Server) askQuestion(ctx context.Context, r request) (any, error) {
	q := gate.Question{Wait: r.wait}
	err := r.decode(fields{
		"id": &q.ID, "question": &q.Text, "options": &q.Options, "abandon_after": &q.AbandonAfter,
		"free_text": &q.FreeText, "multiple": &q.Multiple, "plan": &q.Plan,
	}, "id", "question")
	if err != nil {
		return nil, err
	}
	ctx, cancel := s.untilStopping(ctx)
	defer cancel()
	return s.gate.Ask(ctx, r.caller, r.PathValue("id"), q)
}

// untilStopping ends a long poll's context when the server stops.
func (s *Server) untilStopping(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(s.stopping, cancel)
	return ctx, func() { release(); cancel() }
}

func (s *Server) withdrawCall(ctx context.Context, r request) (any, error) {
	switch desk := r.URL.Query().Get("desk"); desk {
	case "yes", "no":
		return s.gate.SettleAtDesk(ctx, r.caller, r.PathValue("id"), r.PathValue("call"), desk == "yes")
	case "":
		return s.gate.Withdraw(ctx, r.caller, r.PathValue("id"), r.PathValue("call"))
	}
	return nil, badRequest("desk must be yes or no")
}

func (s *Server) heartbeat(ctx context.Context, r request) (any, error) {
	var owner string
	if err := r.decode(fields{"owner": &owner}); err != nil {
		return nil, err
	}
	return struct{}{}, s.gate.Heartbeat(ctx, r.caller, owner)
}

func (s *Server) listSessions(ctx context.Context, r request) (any, error) {
	cursor, limit, err := r.page()
	if err != nil {
		return nil, err
	}
	return s.gate.Sessions(ctx, r.caller, cursor, limit)
}

func (s *Server) listAudit(ctx context.Context, r request) (any, error) {
	cursor, limit, err := r.page()
	if err != nil {
		return nil, err
	}
	return s.gate.Audit(ctx, r.caller, r.PathValue("id"), cursor, limit)
}

func (s *Server) getStatus(ctx context.Context, r request) (any, error) {
	status, err := s.gate.Status(ctx, r.caller)
	if err != nil {
		return nil, err
	}
	return status, s.gate.Ready(ctx)
}

func (s *Server) explainCall(ctx context.Context, r request) (any, error) {
	query := r.URL.Query()
	return s.gate.Explain(ctx, r.caller, query.Get("session"), query.Get("call"), 0)
}

func (s *Server) ready(ctx context.Context, _ request) (any, error) {
	return healthy, s.gate.Ready(ctx)
}
