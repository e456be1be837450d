// Package api serves the gate over HTTP.
package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"nod/internal/config"
	"nod/internal/gate"
)

const (
	// storeTimeout bounds a request's work, apart from the wait that it asked for.
	storeTimeout  = 15 * time.Second
	readTimeout   = 30 * time.Second
	shutdownGrace = 2 * time.Second
)

// Server is the HTTP API.
type Server struct {
	gate    *gate.Gate
	tokens  []config.Token
	metrics *Metrics
	log     *slog.Logger
	mux     *http.ServeMux

	stopping context.Context // Ends when long polls must end.
	stop     context.CancelFunc
}

// request is a request whose token and query were accepted.
type request struct {
	*http.Request
	scope  config.Scope
	caller gate.Caller
	wait   time.Duration // For a route that takes ?wait.
}

// route is one method on one path. Its answer is sent as JSON.
type route struct {
	scope  config.Scope // Zero needs no token.
	query  []string     // The parameters that it takes.
	answer func(ctx context.Context, r request) (any, error)
}

// New returns a server that accepts the given tokens.
func New(g *gate.Gate, tokens []config.Token, metrics *Metrics, log *slog.Logger) *Server {
	s := &Server{gate: g, tokens: tokens, metrics: metrics, log: log, mux: http.NewServeMux()}
	s.stopping, s.stop = context.WithCancel(context.Background())
	for pattern, methods := range s.routes() {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.dispatch(w, r, methods) })
	}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.fail(w, r, errNoRoute) })
	return s
}

// Run serves until ctx ends. Then long polls answer at once, and other requests may finish.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       readTimeout,
		WriteTimeout:      readTimeout + maxWait + 2*storeTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		s.stop()
		return errors.Join(fmt.Errorf("serve the HTTP API: %w", err), server.Close())
	case <-ctx.Done():
	}
	s.stop()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	err := server.Shutdown(grace)
	if err != nil {
		err = server.Close()
	}
	if ended := <-served; !errors.Is(ended, http.ErrServerClosed) {
		return errors.Join(err, ended)
	}
	return err
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("a request panicked", "route", r.Pattern, "cause", cause, "stack", string(debug.Stack()))
			s.fail(w, r, unavailable("nod failed on this request: see its log"))
		}
	}()
	// The mux would answer these with a redirect, which a client may follow to another session.
	if escaped := r.URL.EscapedPath(); !strings.HasPrefix(escaped, "/") || path.Clean(escaped) != escaped {
		s.fail(w, r, errNoRoute)
		return
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) dispatch(w http.ResponseWriter, r *http.Request, methods map[string]route) {
	method := r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	rt, ok := methods[method]
	if !ok {
		allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
		w.Header().Set("Allow", allowed)
		s.fail(w, r, &failure{http.StatusMethodNotAllowed, "bad_request", "this route takes only " + allowed})
		return
	}
	answer, err := s.answer(r, rt)
	if err != nil {
		s.fail(w, r, err)
	} else if handler, ok := answer.(http.Handler); ok {
		handler.ServeHTTP(w, r)
	} else {
		s.send(w, http.StatusOK, answer)
	}
}

func (s *Server) answer(r *http.Request, rt route) (any, error) {
	req := request{Request: r}
	if rt.scope != 0 {
		token, err := s.authenticate(r)
		if err != nil {
			return nil, err
		}
		if token.Scope < rt.scope {
			return nil, needsScope("this route", rt.scope, token.Scope)
		}
		if err := checkQuery(r.URL.RawQuery, rt.query); err != nil {
			return nil, err
		}
		req.scope = token.Scope
		req.caller = gate.Caller{Owner: token.Owner, Host: token.Scope >= config.ScopeHost}
	}
	timeout := storeTimeout
	if slices.Contains(rt.query, "wait") {
		var err error
		if req.wait, err = parseWait(r.URL.Query()); err != nil {
			return nil, err
		}
		timeout += req.wait
	}
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	return rt.answer(ctx, req)
}

// authenticate compares hashes, and with every token, so that its time says nothing about them.
func (s *Server) authenticate(r *http.Request) (config.Token, error) {
	words := strings.Fields(r.Header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return config.Token{}, unauthorized("send a token in the header Authorization: Bearer TOKEN")
	}
	var found config.Token
	given := sha256.Sum256([]byte(words[1]))
	for _, token := range s.tokens {
		if known := sha256.Sum256([]byte(token.Value)); subtle.ConstantTimeCompare(given[:], known[:]) == 1 {
			found = token
		}
	}
	if found.Scope == 0 {
		return found, unauthorized("this token is not known")
	}
	return found, nil
}
