package report

import "time"

var meanings = map[string]string{
	"rule": "a rule", "read": "a provable read", "routine": "a routine read, by the judge",
	"authorized": "asked for, by the judge",
	"grant":      "a grant", "unchecked": "unchecked, in mode off or shadow",
}

func (r Report) String() string {
	if r.Calls == 0 {
		return "There are no calls to report on.\n"
	}
	var b page
	b.line("Calls: %d", r.Calls)
	b.share("Ran by themselves", r.Ran, r.Calls, meanings)
	b.share("Got a card", r.Asked, r.Calls, nil)
	b.share("Refused with no card", r.Refused, r.Calls, nil)
	if r.Undecided > 0 {
		b.line("\nStill being checked: %d", r.Undecided)
	}
	if len(r.AsksMost) > 0 {
		b.line("\nWhat asks most")
	}
	for _, a := range r.AsksMost {
		b.line("%6d  %s (%d allowed, %d denied). %s", a.Cards, a.Kind, a.Allowed, a.Denied, a.Why)
	}
	if len(r.Answers) > 0 {
		b.line("\nHow long answers take")
	}
	for _, a := range r.Answers {
		b.line("%6d  by %s: half within %s, nine in ten within %s, the slowest %s",
			a.Cards, a.By, seconds(a.MedianSeconds), seconds(a.P90Seconds), seconds(a.MaxSeconds))
	}
	if total := sum(r.Shadow.Ran) + r.Shadow.Asked; total > 0 {
		b.share("In mode shadow, Auto would have run", r.Shadow.Ran, total, meanings)
		b.line("\nIn mode shadow, Auto would have asked: %d (%d%%)", r.Shadow.Asked, percent(r.Shadow.Asked, total))
		for _, a := range r.Shadow.AsksMost {
			b.line("%6d  %s. %s", a.Cards, a.Kind, a.Why)
		}
	}
	if len(r.Rules) == 0 {
		b.line("\nNo rule is worth adding yet.")
		return b.String()
	}
	b.line("\nRules worth adding, under rules in nod.yaml. Each holds in every workspace, and with any further arguments.")
	for _, s := range r.Rules {
		b.line("  - %s # allowed %d times", s.Rule, s.Allowed)
	}
	return b.String()
}

// share writes a heading with its part of the total, and its counts.
func (p *page) share(heading string, counts map[string]int, total int, names map[string]string) {
	p.line("\n%s: %d (%d%%)", heading, sum(counts), percent(sum(counts), total))
	for _, key := range largestFirst(counts, func(n int) int { return n }) {
		if name, ok := names[key]; ok {
			p.line("%6d  %s", counts[key], name)
		} else {
			p.line("%6d  %s", counts[key], key)
		}
	}
}

func sum(counts map[string]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func percent(part, total int) int { return (200*part + total) / (2 * total) }

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(100 * time.Millisecond)
}
