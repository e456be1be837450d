package chaos

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// replica is a `nod serve` that can be ended and started again. Its methods belong to the test's
// goroutine; agents reach it through api.
type replica struct {
	t      *testing.T
	life   context.Context
	binary string
	dir    string
	env    []string
	log    *os.File
	api    *proxy

	cmd    *exec.Cmd // Nil while it is not running.
	exited chan struct{}
	url    string
}

// start returns once the replica listens. One that loses a reply from Redis while it starts may
// exit, and is started again as a supervisor would.
func (r *replica) start() {
	r.t.Helper()
	address := filepath.Join(r.dir, "data", "address")
	_ = os.Remove(address) // A killed server leaves its own behind.
	eventually(r.t, "a replica to listen", func() bool {
		if r.cmd == nil || r.hasExited() {
			r.cmd = exec.CommandContext(r.life, r.binary, "serve", "--config", r.dir)
			r.cmd.Dir, r.cmd.Env, r.cmd.Stdout, r.cmd.Stderr = r.dir, r.env, r.log, r.log
			must(r.t, r.cmd.Start())
			cmd, exited := r.cmd, make(chan struct{})
			r.exited = exited
			go func() { defer close(exited); _ = cmd.Wait() }()
		}
		announced, _ := os.ReadFile(address)
		r.url = strings.TrimSpace(string(announced))
		return r.url != ""
	})
	r.api.target.Store(strings.TrimPrefix(r.url, "http://"))
}

func (r *replica) hasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

func (r *replica) signal(sig os.Signal) {
	r.t.Helper()
	if err := r.cmd.Process.Signal(sig); err != nil {
		r.t.Fatalf("a replica ended by itself: %v", err)
	}
}

// end sends a signal, waits for the process to go, and returns its exit status.
func (r *replica) end(sig os.Signal) int {
	r.t.Helper()
	r.api.target.Store("") // Its port may soon be another program's.
	r.signal(sig)
	eventually(r.t, "a replica to end", r.hasExited)
	status := r.cmd.ProcessState.ExitCode()
	r.cmd = nil
	return status
}

// get asks the replica directly, with no loss on the way. The status is 0 if it did not answer.
func (r *replica) get(path string) (status int, body string) {
	client := http.Client{Timeout: 5 * time.Second}
	response, err := client.Get(r.url + path)
	if err != nil {
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (r *replica) ready() bool {
	status, _ := r.get("/readyz")
	return status == http.StatusOK
}

func (r *replica) holdsLease() bool {
	_, metrics := r.get("/metrics")
	return strings.Contains(metrics, `nod_surface_lease{surface="telegram"} 1`)
}

// close ends the replica for good, and fails the test if any of its runs crashed.
func (r *replica) close() {
	if r.cmd != nil {
		_ = r.cmd.Process.Kill()
		<-r.exited
	}
	must(r.t, r.log.Close())
	output, err := os.ReadFile(r.log.Name())
	must(r.t, err)
	for _, crash := range []string{"DATA RACE", "panic", "fatal error"} {
		if _, rest, found := strings.Cut(string(output), crash); found {
			r.t.Errorf("a replica printed: %s%.2000s", crash, rest)
		}
	}
}
