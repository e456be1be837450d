// Package testredis gives each test a private Redis on loopback: a real redis-server where one
// is on PATH, and otherwise miniredis. With CI=true, a missing redis-server fails the test.
package testredis

import (
	"os"
	"os/exec"
	"testing"

	"github.com/alicebob/miniredis/v2"
)

// Server is one test's Redis. Call its methods from the test's own goroutine.
type Server struct {
	t    testing.TB
	addr string
	real *process             // Set for a redis-server.
	mini *miniredis.Miniredis // Set otherwise.
}

// Start returns an empty Redis that is ready for commands and stops when the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	if installed(t) {
		return StartReal(t)
	}
	mini := miniredis.RunT(t)
	return &Server{t: t, addr: mini.Addr(), mini: mini}
}

// StartReal is Start for tests that miniredis cannot serve: it skips the test where no
// redis-server is on PATH. Each of config is a line of redis.conf.
func StartReal(t testing.TB, config ...string) *Server {
	t.Helper()
	// Every write reaches the log file before its reply, so a killed server keeps it.
	config = append([]string{"appendonly yes", "appendfsync no", `save ""`}, config...)
	return startServer(t, config)
}

// StartSentinel returns a real Sentinel that monitors master under name.
func StartSentinel(t testing.TB, name string, master *Server, config ...string) *Server {
	t.Helper()
	monitor := "sentinel monitor " + name + " " + master.HostPort() + " 1"
	return startServer(t, append([]string{monitor}, config...), "--sentinel")
}

func startServer(t testing.TB, config []string, args ...string) *Server {
	t.Helper()
	if !installed(t) {
		t.Skip("redis-server is not on PATH")
	}
	p, err := startProcess(t.TempDir(), config, args)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.stop)
	return &Server{t: t, addr: "127.0.0.1:" + p.port, real: p}
}

func installed(t testing.TB) bool {
	t.Helper()
	_, err := exec.LookPath("redis-server")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("CI must test against a real Redis; install it: %v", err)
	}
	return err == nil
}

// Addr returns the server's address as host:port.
func (s *Server) Addr() string { return s.addr }

// HostPort returns a real server's address as redis.conf writes it.
func (s *Server) HostPort() string { return "127.0.0.1 " + s.real.port }

// URL returns the server's redis:// URL.
func (s *Server) URL() string { return "redis://" + s.addr }

// Stop ends the server and drops its connections. Stopping it again does nothing.
func (s *Server) Stop() {
	if s.real != nil {
		s.real.stop()
		return
	}
	s.mini.Close()
}

// Restart stops the server if it is running, and starts it on the same port with the same data.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	start := s.mini.Restart
	if s.real != nil {
		start = s.real.start
	}
	if err := start(); err != nil {
		s.t.Fatalf("restart Redis: %v", err)
	}
}
