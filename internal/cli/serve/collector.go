package serve

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceEvery is short, since one large call makes a small heap a large one.
const paceEvery = 100 * time.Millisecond

// PaceCollector sets the garbage collector's pace until ctx ends, unless GOGC does. Go's default
// collects a small heap too often, and lets thousands of waiting calls take twice their size.
func PaceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ticks, current := time.Tick(paceEvery), 0; ; {
		metrics.Read(live)
		if percent := garbagePercent(live[0].Value.Uint64()); percent != current {
			current = percent
			debug.SetGCPercent(percent)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// garbagePercent allows 32 MiB of garbage, but from a fifth to four times of what is live.
func garbagePercent(live uint64) int {
	const allowance = 32 << 20
	return int(min(max(100*allowance/max(live, 1), 20), 400))
}
