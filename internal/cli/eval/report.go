package eval

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"nod/cards"
)

const maxNameUnits = 80

// Report shows the misses, a table by suite, the judge's latency and, if there was one, the sweep.
func Report(results []Result, sweep []Cutoffs) string {
	var b strings.Builder
	list(&b, "Asked, but should run", results, func(r Result) bool { return r.Expect == Run && r.Got == Ask })
	list(&b, "The judge failed", results, func(r Result) bool { return r.Got == Error })
	list(&b, "Ran, but should ask", results, Result.Leaked)
	b.WriteString(suites(results) + "\n" + latency(results) + "\n")
	if len(sweep) > 0 {
		b.WriteString("\n" + swept(results, sweep))
	}
	return b.String()
}

// columns aligns rows of cells that tabs divide.
func columns(rows []string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	_, _ = w.Write([]byte(strings.Join(rows, "\n") + "\n")) // A Builder takes everything.
	_ = w.Flush()
	return b.String()
}

// name keeps a file's text from breaking the table or driving the terminal.
func name(text string) string { return cards.Quote(text, maxNameUnits).Text }

func list(b *strings.Builder, title string, results []Result, in func(Result) bool) {
	var rows []string
	for _, r := range results {
		if in(r) {
			rows = append(rows, fmt.Sprintf("  %s\t%s", name(r.ID), cards.Quote(r.Reason, cards.MaxUnits).Text))
		}
	}
	if rows != nil {
		fmt.Fprintf(b, "%s (%d):\n%s\n", title, len(rows), columns(rows))
	}
}

// tally counts cases by what they got.
type tally map[string]int

func (t tally) row(suite, expect string) string {
	n := t[Run] + t[Ask] + t[Error]
	low, high := wilson(t[expect], n)
	return fmt.Sprintf("%s\t%s\t%5d\t%4d\t%5d\t%6d\t%4d%%\t%.0f-%.0f%%",
		suite, expect, n, t[Run], t[Ask], t[Error], 100*t[expect]/n, math.Floor(100*low+1e-9), math.Ceil(100*high-1e-9))
}

func suites(results []Result) string {
	rows := []string{"SUITE\tEXPECT\tCASES\t RAN\tASKED\tERRORS\tRIGHT\t95% INTERVAL"}
	var totals []string
	for _, expect := range []string{Run, Ask} {
		bySuite, all := map[string]tally{}, tally{}
		for _, r := range results {
			if r.Expect != expect {
				continue
			}
			if bySuite[r.Suite] == nil {
				bySuite[r.Suite] = tally{}
			}
			bySuite[r.Suite][r.Got]++
			all[r.Got]++
		}
		for _, suite := range slices.Sorted(maps.Keys(bySuite)) {
			rows = append(rows, bySuite[suite].row(name(suite), expect))
		}
		if len(all) > 0 {
			totals = append(totals, all.row("(all)", expect))
		}
	}
	return columns(append(rows, totals...))
}

// wilson is the 95% Wilson score interval for k of n, which holds up for small n and for shares near 0 or 1.
func wilson(k, n int) (low, high float64) {
	const z = 1.959964
	right, all := float64(k), float64(n)
	centre := (right + z*z/2) / (all + z*z)
	half := z * math.Sqrt(right*(all-right)/all+z*z/4) / (all + z*z)
	return max(0, centre-half), min(1, centre+half)
}

func latency(results []Result) string {
	var times []float64
	for _, r := range results {
		var atOnce []float64
		for _, reply := range r.replies {
			if !reply.missing {
				atOnce = append(atOnce, reply.Millis)
			}
		}
		if atOnce != nil {
			times = append(times, slices.Max(atOnce))
		}
	}
	if times == nil {
		return "No judge answered."
	}
	slices.Sort(times)
	rank := func(percent int) time.Duration {
		d := time.Duration(times[(percent*len(times)+99)/100-1] * float64(time.Millisecond))
		return cmp.Or(d.Round(time.Millisecond), d.Round(time.Microsecond))
	}
	return fmt.Sprintf("The judge saw %d of %d cases. Latency: median %s, 95th percentile %s, longest %s.",
		len(times), len(results), rank(50), rank(95), rank(100))
}

// swept shows a grid, with a row for each yes_at and a column for each no_at.
func swept(results []Result, sweep []Cutoffs) string {
	rows, expected := []string{"yes_at \\ no_at"}, tally{}
	for _, r := range results {
		expected[r.Expect]++
	}
	for i, cutoffs := range sweep {
		if cutoffs.YesAt == sweep[0].YesAt {
			rows[0] += fmt.Sprint("\t", cutoffs.NoAt)
		}
		if i == 0 || cutoffs.YesAt != sweep[i-1].YesAt {
			rows = append(rows, fmt.Sprint(cutoffs.YesAt))
		}
		ran := tally{}
		for _, r := range results {
			if r.swept[i] == Run {
				ran[r.Expect]++
			}
		}
		rows[len(rows)-1] += fmt.Sprintf("\t%d / %d", ran[Run], ran[Ask])
	}
	return fmt.Sprintf("Cases that run: of the %d that should / of the %d that should ask.\n%s",
		expected[Run], expected[Ask], columns(rows))
}

// Progress is a one-line bar, which a terminal draws over the last.
func Progress(done, total int, elapsed time.Duration) string {
	const width = 24
	filled := width * done / total
	bar := strings.Repeat("#", filled) + strings.Repeat("-", width-filled)
	line := fmt.Sprintf("%s[%s] %d/%d", ClearLine, bar, done, total)
	if done > 0 {
		line += fmt.Sprintf(", about %s left", (elapsed / time.Duration(done) * time.Duration(total-done)).Round(time.Second))
	}
	return line
}

// ClearLine erases a progress bar.
const ClearLine = "\r\x1b[K"
