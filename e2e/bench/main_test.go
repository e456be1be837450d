// Package bench measures nod against baselines in the same run; docs/performance.md has the method.
// It holds only benchmarks. The test binary starts copies of itself as the servers in servers_test.go.
package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/internal/testkit/testbuild"
	"nod/internal/testkit/testredis"
)

const (
	roleVariable = "NOD_BENCH_ROLE"
	token        = "bench-token-that-is-long-enough"
)

func TestMain(m *testing.M) {
	serve, ok := map[string]func() error{"bare": serveBare, "gate": serveGate}[os.Getenv(roleVariable)]
	if !ok {
		m.Run()
	} else if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// server is a process and its Redis.
type server struct {
	url   string
	pid   int
	redis *goredis.Client
}

func startBare(b *testing.B) server { return start(b, os.Args[0], roleVariable+"=bare") }
func startGate(b *testing.B) server { return start(b, os.Args[0], roleVariable+"=gate") }

// startNod runs the built binary, with its default settings.
func startNod(b *testing.B) server {
	binary, err := testbuild.Nod(b.TempDir(), false)
	if err != nil {
		b.Fatal(err)
	}
	return start(b, binary, "NOD_LISTEN=127.0.0.1:0", "NOD_API_TOKEN="+token)
}

var address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func start(b *testing.B, program string, env ...string) server {
	return startOn(b, testredis.StartReal(b, "appendonly no"), program, env...)
}

func startOn(b *testing.B, redis *testredis.Server, program string, env ...string) server {
	program, err := filepath.Abs(program)
	must(b, err)
	cmd := exec.Command(program, "serve")
	cmd.Dir, cmd.Stderr = b.TempDir(), os.Stderr
	cmd.Env = append([]string{"HOME=" + b.TempDir(), "REDIS_URL=" + redis.URL(), "NOD_REDIS_ALLOW_VOLATILE=true"}, env...)
	_, err = cmd.StdinPipe() // The terminal stays open.
	must(b, err)
	out, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if url := address.FindString(lines.Text()); url != "" {
			return server{url, cmd.Process.Pid, goredis.NewClient(&goredis.Options{Addr: redis.Addr()})}
		}
	}
	b.Fatalf("%s never said where it listens", program)
	return server{}
}

// residentKB is the process's memory.
func (s server) residentKB(b *testing.B) float64 {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(s.pid)).Output()
	must(b, err)
	var kb float64
	_, err = fmt.Sscan(string(out), &kb)
	must(b, err)
	return kb
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// percentile is in milliseconds.
func percentile(times []time.Duration, p float64) float64 {
	return slices.Sorted(slices.Values(times))[int(p*float64(len(times)-1))].Seconds() * 1000
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// target is a bound on a figure. The zero value is none.
type target struct{ atLeast, atMost float64 }

func (t target) judge(figure float64) string {
	switch {
	case t == target{}:
		return "no target"
	case t.atMost > 0 && figure <= t.atMost:
		return fmt.Sprintf("met: at most %g", t.atMost)
	case t.atMost > 0:
		return fmt.Sprintf("MISSED: at most %g", t.atMost)
	case figure >= t.atLeast:
		return fmt.Sprintf("met: at least %g", t.atLeast)
	}
	return fmt.Sprintf("MISSED: at least %g", t.atLeast)
}

func state(measure string, figure float64, t target) {
	fmt.Printf("%-52s %6.2f  (%s)\n", measure, figure, t.judge(figure))
}

func report(measure string, ours, base float64, unit string, t target) {
	fmt.Printf("%-52s %6.2f  (%.5g against %.5g %s; %s)\n", measure, ours/base, ours, base, unit, t.judge(ours/base))
}
