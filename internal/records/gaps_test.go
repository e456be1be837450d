package records

import (
	"testing"
	"time"
)

func TestAGapIsWhatLiesBetweenTwoHearings(t *testing.T) {
	hour := func(n int) time.Time { return time.Unix(1_800_000_000, 0).Add(time.Duration(n) * time.Hour).UTC() }
	var h Hearing
	h.note("a", hour(-24), hour(0))
	h.note("a", hour(-24), hour(100))
	h.note("b", hour(123-24), hour(123)) // The platform kept all since a stopped.
	if gap := h.After(hour(0)); gap != (Gap{}) {
		t.Errorf("a short stop left %v", gap)
	}
	for day := range 2 * maxGaps {
		h.note("c", hour(200+48*day), hour(224+48*day))
	}
	want := Gap{From: hour(123), To: hour(200 + 48*(2*maxGaps-1))}
	if gap := h.After(hour(0)); gap != want || len(h.Gaps) > maxGaps || h.After(want.To) != (Gap{}) {
		t.Errorf("got %v of %d gaps, want %v", gap, len(h.Gaps), want)
	}
}
