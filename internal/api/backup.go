package api

import (
	"context"
	"net/http"
	"time"

	"nod/internal/config"
)

// OfferBackups adds the route by which nod backup reaches a server on the embedded store. It is no
// part of the public API. Call it before Run.
func (s *Server) OfferBackups(leave func(context.Context) (any, error)) {
	// As a handler, it is free of the time limit on a route's work.
	write := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
		left, err := leave(r.Context())
		if err != nil {
			s.fail(w, r, &failure{http.StatusServiceUnavailable, "unavailable", err.Error()})
			return
		}
		s.send(w, http.StatusOK, left)
	})
	methods := map[string]route{http.MethodPost: {
		scope:  config.ScopeAdmin,
		answer: func(context.Context, request) (any, error) { return write, nil },
	}}
	s.mux.HandleFunc("/local/backup", func(w http.ResponseWriter, r *http.Request) { s.dispatch(w, r, methods) })
}
