package testredis

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Ports come from below the range that Linux and macOS hand out by themselves, so that no
// outgoing connection takes a stopped server's port. A Cluster node also uses its port + 10000.
const (
	firstPort = 12000
	portCount = 10000

	portAttempts = 10
	startTimeout = 30 * time.Second
)

// Port stands for the server's own port in a line of redis.conf.
const Port = "{port}"

var errPortTaken = errors.New("its port is taken")

// process is a redis-server that can be stopped and started again.
type process struct {
	port string
	args []string
	cmd  *exec.Cmd // Nil while stopped.
}

// startProcess runs redis-server in dir, on a free port.
func startProcess(dir string, config, args []string) (*process, error) {
	file := filepath.Join(dir, "redis.conf")
	for attempt := 1; ; attempt++ {
		p := &process{port: strconv.Itoa(firstPort + rand.IntN(portCount)), args: append([]string{file}, args...)}
		lines := append([]string{"bind 127.0.0.1", "port " + p.port, "dir " + strconv.Quote(dir)}, config...)
		text := strings.ReplaceAll(strings.Join(lines, "\n")+"\n", Port, p.port)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return nil, err
		}
		if err := p.start(); !errors.Is(err, errPortTaken) || attempt == portAttempts {
			return p, err
		}
	}
}

// start returns once the server is ready. It reads that from the server's own log: a probe of
// the port could reach another test's server.
func (p *process) start() error {
	cmd := exec.Command("redis-server", p.args...)
	cmd.SysProcAttr = dieWithParent()
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd = cmd
	watchdog := time.AfterFunc(startTimeout, func() { _ = cmd.Process.Kill() })
	defer watchdog.Stop()

	var log strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); {
		line := lines.Text()
		if strings.Contains(line, "Ready to accept connections") || strings.Contains(line, "+monitor master") {
			_ = out.Close() // Redis ignores SIGPIPE, so the rest of its log is dropped.
			return nil
		}
		log.WriteString(line + "\n")
	}
	p.stop()
	if strings.Contains(log.String(), "Address already in use") {
		return fmt.Errorf("start redis-server on port %s: %w", p.port, errPortTaken)
	}
	return fmt.Errorf("redis-server did not start:\n%s", &log)
}

func (p *process) stop() {
	if p.cmd == nil {
		return
	}
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
	p.cmd = nil
}
