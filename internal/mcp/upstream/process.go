package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// exitPatience is how long a server gets to end by itself, and then again after SIGTERM.
const exitPatience = time.Second

// process is a server on standard input and output.
type process struct {
	cmd    *exec.Cmd
	stdin  io.Closer
	stdout *os.File
	lines  *Lines
	ended  chan struct{}

	mu      sync.Mutex
	waiting map[jsonrpc.ID]bool // Requests that it has yet to answer.
	failed  []jsonrpc.Message   // Answers that stand in for a broken one, for Read to hand out.
}

func startProcess(s Server) (*process, error) {
	cmd := exec.Command(s.Command, s.Args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = s.Dir, s.Stderr, exitPatience
	cmd.Env = []string{} // Nil would pass on nod's own.
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// With no terminal of its own, it cannot read or type the answer to a card.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Wait would close StdoutPipe before its last messages are read.
	stdout, itsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdout = itsEnd
	if err := errors.Join(cmd.Start(), itsEnd.Close()); err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	p := &process{
		cmd: cmd, stdin: stdin, stdout: stdout, lines: NewLines(stdout, stdin),
		ended: make(chan struct{}), waiting: map[jsonrpc.ID]bool{},
	}
	go p.wait()
	return p, nil
}

func (p *process) wait() {
	_ = p.cmd.Wait() // Read reports how it ended.
	p.signal(syscall.SIGKILL)
	_ = p.stdout.SetReadDeadline(time.Now().Add(5 * exitPatience)) // A child outside its group may hold the pipe.
	close(p.ended)
}

func (p *process) signal(sig syscall.Signal) {
	_ = syscall.Kill(-p.cmd.Process.Pid, sig) // Its group may have ended already.
}

func (p *process) SessionID() string { return "" }

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	for len(p.failed) == 0 {
		message, err := p.lines.Read()
		if bad, ok := errors.AsType[*BadLineError](err); ok {
			p.pass(bad)
			continue
		}
		if err != nil {
			_, _ = p.Close(), p.stdout.Close() // Neither can lose anything now.
			return nil, fmt.Errorf("the server stopped (%s)", p.cmd.ProcessState)
		}
		if response, ok := message.(*jsonrpc.Response); ok {
			p.expect(response.ID, false)
		}
		return message, nil
	}
	next := p.failed[0]
	p.failed = p.failed[1:]
	return next, nil
}

// pass gets past a line that is no message. Many servers print a banner or a log among their
// messages. A broken message fails the request that it answers, or all of them if that is unclear.
func (p *process) pass(bad *BadLineError) {
	has := func(key string) bool { return bytes.Contains(bad.Line, []byte(`"`+key+`"`)) }
	logsRequest := has("method") && !has("result") && !has("error")
	isBroken := has("jsonrpc") && !logsRequest || bytes.HasPrefix(bad.Line, []byte(`{"result"`))
	if !isBroken && !errors.Is(bad.Cause, errTooLarge) {
		_, _ = fmt.Fprintf(p.cmd.Stderr, "%s\n", bad.Line) // There is nowhere else to say it.
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	broken := []jsonrpc.ID{bad.ID()}
	if !broken[0].IsValid() {
		broken = slices.Collect(maps.Keys(p.waiting))
	}
	err := fmt.Errorf("the server's answer cannot be read: %w", bad.Cause)
	for _, id := range broken {
		p.failed = append(p.failed, &jsonrpc.Response{ID: id, Error: err})
		delete(p.waiting, id)
	}
}

func (p *process) expect(id jsonrpc.ID, waiting bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if waiting {
		p.waiting[id] = true
	} else {
		delete(p.waiting, id)
	}
}

func (p *process) Write(_ context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok {
		if id, cancels := Cancels(request); cancels {
			p.expect(id, false)
		} else if request.IsCall() && request.Method != methodListen {
			p.expect(request.ID, true)
		}
	}
	return p.lines.Write(message)
}

// Close ends the server as the specification says: by its input, then SIGTERM, then SIGKILL.
func (p *process) Close() error {
	_ = p.stdin.Close() // It may be closed already.
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.ended:
		case <-time.After(exitPatience):
			p.signal(sig)
		}
	}
	<-p.ended
	return nil
}
