package e2e

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"nod/internal/testkit/testbuild"
)

// transcript gathers output while a test reads it.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (tr *transcript) Write(p []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.Write(p)
}

func (tr *transcript) String() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.String()
}

// process is a program that a test starts. It does not outlive the test.
type process struct {
	t *testing.T
	*child
}

type child struct {
	cmd            *exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
}

// command prepares a program that inherits no environment.
func command(t *testing.T, dir string, env map[string]string, program string, args ...string) *process {
	ctx := context.Background()
	if deadline, ok := t.Deadline(); ok {
		// A test that times out runs no clean-up.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Second))
		t.Cleanup(cancel)
	}
	p := &process{t, &child{cmd: exec.CommandContext(ctx, program, args...), ended: make(chan struct{})}}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = dir, &p.stdout, &p.stderr, patience
	p.cmd.Env = []string{"PATH=/usr/bin:/bin"}
	if testbuild.Racing() {
		p.cmd.Env = append(p.cmd.Env, "GORACE=atexit_sleep_ms=0")
	}
	for name, value := range env {
		p.cmd.Env = append(p.cmd.Env, name+"="+value)
	}
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	must(p.t, p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // exitStatus reports how it ended.
	}()
	p.t.Cleanup(func() {
		p.kill()
		for _, fault := range []string{"DATA RACE", "\ngoroutine ", "panicked"} {
			if strings.Contains(p.output(), fault) {
				p.t.Errorf("the output has %q", fault)
			}
		}
		if p.t.Failed() {
			p.t.Logf("%q printed:\n%s", p.cmd.Args, p.output())
		}
	})
	return p
}

var terminalCodes = regexp.MustCompile(`\x1b\[[\d;]*m|\r`)

// output is what a person would read.
func (p *process) output() string {
	return terminalCodes.ReplaceAllString(p.stdout.String()+p.stderr.String(), "")
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// waitUntil is eventually, but gives up as soon as the process has ended.
func (p *process) waitUntil(what string, holds func() bool) {
	p.t.Helper()
	eventually(p.t, what, func() bool {
		p.t.Helper()
		running, ok := p.running(), holds()
		if !ok && !running {
			p.t.Fatalf("%v while waiting for %s", p.cmd.ProcessState, what)
		}
		return ok
	})
}

func (p *process) prints(text string) {
	p.t.Helper()
	p.waitUntil("the output "+text, func() bool { return strings.Contains(p.output(), text) })
}

func (p *process) signal(sig os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(sig))
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.ended
}

func (p *process) exitStatus() int {
	p.t.Helper()
	eventually(p.t, "the process to end", func() bool { return !p.running() })
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) exits(status int) *process {
	p.t.Helper()
	equal(p.t, "the exit status", p.exitStatus(), status)
	return p
}

// finds waits for the output to match, and returns the pattern's first group.
func (p *process) finds(pattern string) string {
	p.t.Helper()
	var match []string
	re := regexp.MustCompile(pattern)
	p.waitUntil("output like "+pattern, func() bool {
		match = re.FindStringSubmatch(p.output())
		return match != nil
	})
	return match[1]
}
