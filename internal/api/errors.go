package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"nod/internal/config"
	"nod/internal/gate"
	"nod/internal/records"
)

// failure is an error as the caller sees it.
type failure struct {
	status  int
	code    string
	message string
}

func (f *failure) Error() string { return f.message }

var errNoRoute = &failure{http.StatusNotFound, "not_found", "there is no such route"}

func badRequest(format string, args ...any) error {
	return &failure{http.StatusBadRequest, "bad_request", fmt.Sprintf(format, args...)}
}

func needsScope(what string, scope, has config.Scope) error {
	message := fmt.Sprintf("%s needs the scope %s, and this token's scope is %s", what, scope, has)
	return &failure{http.StatusForbidden, "forbidden", message}
}

func unauthorized(message string) error {
	return &failure{http.StatusUnauthorized, "unauthorized", message}
}

func unavailable(message string) *failure {
	return &failure{http.StatusServiceUnavailable, "unavailable", message}
}

// within says which part of the body an error is about.
func within(part string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", part, err)
}

var gateErrors = []struct {
	is     error
	status int
	code   string
}{
	{gate.ErrBadRequest, http.StatusBadRequest, "bad_request"},
	{gate.ErrForbidden, http.StatusForbidden, "forbidden"},
	{gate.ErrNotFound, http.StatusNotFound, "not_found"},
	{gate.ErrConflict, http.StatusConflict, "conflict"},
	{gate.ErrBusy, http.StatusTooManyRequests, "busy"},
	{records.ErrUnwritable, http.StatusServiceUnavailable, "unavailable"},
	{gate.ErrStopping, http.StatusServiceUnavailable, "unavailable"},
}

func (s *Server) classify(r *http.Request, err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return &failure{f.status, f.code, err.Error()}
	}
	for _, known := range gateErrors {
		if errors.Is(err, known.is) {
			return &failure{known.status, known.code, err.Error()}
		}
	}
	if s.stopping.Err() != nil {
		return unavailable("nod is stopping: send the same request again")
	}
	if r.Context().Err() == nil {
		s.log.Error("the store failed", "method", r.Method, "route", r.Pattern, "error", err)
	}
	return unavailable("nod cannot use its store: send the same request again, or see nod's log")
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	f := s.classify(r, err)
	switch f.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	s.send(w, f.status, map[string]any{"error": map[string]string{"code": f.code, "message": f.message}})
}

func (s *Server) send(w http.ResponseWriter, status int, answer any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(answer); err != nil {
		s.log.Debug("an answer was not delivered", "error", err)
	}
}
