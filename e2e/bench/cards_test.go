package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"
)

const asks = "jobs.start"

type release struct {
	at  time.Time
	err error
}

// park has each session wait on a card. It returns the clicks that allow them.
func (s server) park(b *testing.B, sessions []session, released chan<- release) (clicks []json.RawMessage) {
	const step = 200 // More at once would overflow the listener's backlog.
	for i, waiter := range sessions {
		go func() {
			_, err := waiter.run(asking)
			released <- release{time.Now(), err}
		}()
		endsStep := (i+1)%step == 0 || i+1 == len(sessions)
		for began := time.Now(); endsStep && len(clicks) <= i; time.Sleep(20 * time.Millisecond) {
			if time.Since(began) > time.Minute {
				b.Fatalf("%d calls have %d cards", i+1, len(clicks))
			}
			clicks = append(clicks, s.cards(b)...)
		}
	}
	return clicks
}

func BenchmarkClick(b *testing.B) {
	nod, bare := startGate(b), startBare(b)
	sessions, bareOne := converse(b, nod.open(b, owners, ownerName)), bare.open(b, 1, nil)
	released := make(chan release, len(sessions))
	var ours, base []time.Duration
	// Both sides start from rest, as a click does.
	const rest = 5 * time.Millisecond
	for len(ours) < 1000 {
		for _, click := range nod.park(b, sessions, released) {
			time.Sleep(rest)
			began := time.Now()
			_, err := nod.send(http.MethodPost, "/click", click)
			must(b, err)
			r := <-released
			must(b, r.err)
			ours = append(ours, r.at.Sub(began))
			time.Sleep(rest)
			base = append(base, reads(b, bareOne, 1)...)
		}
	}
	report("Click to release, p99, against bare's p99", percentile(ours, 0.99), percentile(base, 0.99), "ms",
		target{atMost: 10})
}

func BenchmarkCycles(b *testing.B) {
	python := os.Getenv("NOD_BENCH_PYTHON")
	if python == "" {
		b.Skip("NOD_BENCH_PYTHON must name a Python that has LangGraph; make bench sets it")
	}
	// A card gathers calls for 300 ms before it is posted, so it takes many clients to keep nod busy.
	sessions := converse(b, startGate(b).open(b, 1000, ownerName))
	var ours, base []float64
	for range 3 {
		ours = append(ours, rate(b, sessions, allowedAtOnce, 8*time.Second))
		time.Sleep(2 * time.Second) // The last cards are being edited.
		script := exec.Command(python, "cycles.py", b.TempDir())
		script.Env, script.Stderr = []string{}, os.Stderr
		out, err := script.Output()
		must(b, err)
		var theirs float64
		_, err = fmt.Sscan(string(out), &theirs)
		must(b, err)
		base = append(base, theirs)
	}
	report("Ask, decide and resume, against LangGraph", median(ours), median(base), "a second", target{atLeast: 5})
}

func BenchmarkWaiting(b *testing.B) {
	const waiting = 10_000
	nod := startGate(b)
	sessions := nod.open(b, waiting, ownerName)
	before := nod.residentKB(b)
	released := make(chan release, waiting)
	nod.park(b, sessions, released)
	time.Sleep(5 * time.Second) // Polls make garbage, which counts too.
	each := (nod.residentKB(b) - before) / waiting
	if len(released) > 0 {
		b.Fatalf("a call stopped waiting: %v", (<-released).err)
	}
	state("Memory for each of 10,000 waiting calls, in KB", each, target{atMost: 50})
}
