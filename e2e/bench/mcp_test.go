package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/testkit/testbuild"
	"nod/internal/testkit/testmcp"
)

// BenchmarkMCP times a trusted read through nod mcp and directly, in turns, on the default store.
func BenchmarkMCP(b *testing.B) {
	binary, err := testbuild.Nod(b.TempDir(), false)
	must(b, err)
	data := b.TempDir()
	env := []string{"HOME=" + b.TempDir(), "NOD_DATA_DIR=" + data, "NOD_LISTEN=127.0.0.1:0"}
	gate := exec.Command(binary, "serve")
	gate.Env = env
	must(b, gate.Start())
	b.Cleanup(func() { _, _ = gate.Process.Kill(), gate.Wait() })
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(data, "address")); err == nil {
			break
		}
	}

	self, err := os.Executable()
	must(b, err)
	args := testmcp.Args(b.TempDir(), filepath.Join(b.TempDir(), "calls"))
	proxy := exec.Command(binary, append([]string{"mcp", "--name", "files", "--trusted", "--", self}, args...)...)
	proxy.Env = env
	through, direct := connect(b, proxy), connect(b, exec.Command(self, args...))

	for _, pace := range []struct {
		name  string
		pause time.Duration
	}{{"10 ms apart", 10 * time.Millisecond}, {"back to back", 0}} {
		var ours, base []time.Duration
		for range 10 {
			ours = append(ours, timeReads(b, through, pace.pause)...)
			base = append(base, timeReads(b, direct, pace.pause)...)
		}
		added := percentile(ours, 0.5) - percentile(base, 0.5)
		fmt.Printf("A trusted read, %s: %.2f ms more at the median (%.2f against %.2f; p99 %.2f; %s)\n", pace.name,
			added, percentile(ours, 0.5), percentile(base, 0.5), percentile(ours, 0.99), target{atMost: 2}.judge(added))
	}
	mb := server{pid: proxy.Process.Pid}.residentKB(b) / 1024
	fmt.Printf("The proxy's memory: %.1f MB (%s)\n", mb, target{atMost: 40}.judge(mb))
}

func connect(b *testing.B, cmd *exec.Cmd) *mcp.ClientSession {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	must(b, err)
	b.Cleanup(func() { _ = session.Close() })
	return session
}

func timeReads(b *testing.B, session *mcp.ClientSession, pause time.Duration) (times []time.Duration) {
	for n := range 50 {
		time.Sleep(pause)
		began := time.Now()
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "read_zeros", Arguments: map[string]int{"bytes": 1000 + n}})
		must(b, err)
		if result.IsError {
			b.Fatalf("it was refused: %+v", result.Content[0])
		}
		times = append(times, time.Since(began))
	}
	return times
}
