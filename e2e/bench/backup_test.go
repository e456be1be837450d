package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"
	"time"

	"nod/internal/testkit/testbuild"
	"nod/internal/testkit/testredis"
)

func BenchmarkBackup(b *testing.B) {
	binary, err := testbuild.Nod(b.TempDir(), false)
	must(b, err)
	peaks := map[string][]float64{}
	for _, calls := range []int{1000, 10_000} {
		onRedis := []string{"HOME=" + b.TempDir(), "REDIS_URL=" + testredis.StartReal(b).URL()}
		embedded := []string{"HOME=" + b.TempDir()}
		nod := start(b, binary, append(onRedis, "NOD_LISTEN=127.0.0.1:0", "NOD_API_TOKEN="+token)...)
		reads(b, nod.open(b, 1, nil), calls)

		file := filepath.Join(b.TempDir(), "nod.backup")
		peaks["Redis"] = append(peaks["Redis"], peakMB(b, onRedis, binary, "backup", file))
		peakMB(b, embedded, binary, "restore", file)
		peaks["embedded"] = append(peaks["embedded"], peakMB(b, embedded, binary, "backup", "--force", file))
	}
	for name, mb := range peaks {
		report("Backup's memory, 10 times the calls, "+name, mb[1], mb[0], "MB", target{atMost: 1.5})
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB runs a command to its end, and returns the most memory that it had resident. It reads
// /proc, since the figure that wait gives counts this process's memory too.
func peakMB(b *testing.B, env []string, argv ...string) (peak float64) {
	if runtime.GOOS != "linux" {
		b.Skip("this measure needs /proc")
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = b.TempDir(), env
	must(b, cmd.Start())
	for ; ; time.Sleep(time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		match := highWaterMark.FindSubmatch(status)
		if match == nil { // It has ended.
			must(b, cmd.Wait())
			return peak
		}
		kb, _ := strconv.ParseFloat(string(match[1]), 64)
		peak = kb / 1024
	}
}
