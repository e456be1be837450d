package bench

import (
	"slices"
	"testing"
	"time"
)

// The two sides of a ratio take turns this often, so that a busy moment falls on both.
const rounds = 7

func BenchmarkCalls(b *testing.B) {
	nod, bare := startNod(b), startBare(b)
	own, bareOwn := converse(b, nod.open(b, 64, nil)), bare.open(b, 64, nil)
	shared := slices.Repeat(converse(b, nod.open(b, 1, nil)), 64)
	var ownRates, sharedRates, bareRates []float64
	var ours, base []time.Duration
	for range rounds {
		bareRates = append(bareRates, rate(b, bareOwn, aRead, time.Second))
		ownRates = append(ownRates, rate(b, own, aRead, time.Second))
		sharedRates = append(sharedRates, rate(b, shared, aRead, time.Second))
		base, ours = append(base, reads(b, bareOwn[:1], 1000)...), append(ours, reads(b, own[:1], 1000)...)
	}
	report("Calls a second, 64 clients, against bare", median(ownRates), median(bareRates), "a second",
		target{atLeast: 0.5})
	report("The same, all on one session", median(sharedRates), median(bareRates), "a second", target{atLeast: 0.3})
	report("Median latency, one client, against bare", percentile(ours, 0.5), percentile(base, 0.5), "ms",
		target{atMost: 3})
}

func BenchmarkEvidence(b *testing.B) {
	nod := startGate(b)
	talked := converse(b, nod.open(b, 8, ownerName))
	var edits, plain []time.Duration
	for range rounds {
		edits, plain = append(edits, timed(b, talked, anEdit, 200)...), append(plain, reads(b, talked, 200)...)
	}
	report("A judged edit against a read", percentile(edits, 0.5), percentile(plain, 0.5), "ms", target{})
}

func BenchmarkGrowth(b *testing.B) {
	small, large := startNod(b), startNod(b)
	few, many := small.open(b, 100, nil), large.open(b, 10_000, nil)
	reads(b, few, len(few))
	reads(b, many, len(many))
	var ofFew, ofMany []time.Duration
	for range rounds {
		ofFew, ofMany = append(ofFew, reads(b, few, 1000)...), append(ofMany, reads(b, many, 1000)...)
	}
	report("10,000 sessions against 100", percentile(ofMany, 0.5), percentile(ofFew, 0.5), "ms", target{atMost: 1.5})

	old := small.open(b, 1, nil)
	reads(b, old, 9_999)
	var tenth, late []time.Duration
	for range 300 {
		tenth, late = append(tenth, reads(b, small.open(b, 1, nil), 10)[9]), append(late, reads(b, old, 1)...)
	}
	report("A session's 10,000th call against its 10th", percentile(late, 0.5), percentile(tenth, 0.5), "ms",
		target{atMost: 1.5})
}

// BenchmarkSize times the first answer. A call of 1 MB is too large to scan, so both sizes are calls that ask.
func BenchmarkSize(b *testing.B) {
	nod := startGate(b)
	times := map[int][]time.Duration{}
	for range 5 * rounds {
		for _, size := range []int{100_000, 1_000_000} {
			took, err := nod.open(b, 1, ownerName)[0].post(newCall(asks, size), "0", "pending")
			must(b, err)
			times[size] = append(times[size], took)
		}
	}
	report("A 1 MB call against a 100 KB call", percentile(times[1_000_000], 0.5), percentile(times[100_000], 0.5), "ms",
		target{atMost: 12})
}
