package records

import (
	"context"
	"slices"
	"time"
)

const (
	hearingPrefix = "hearing/" // Followed by a surface's name.
	maxGaps       = 32
	// hearingGrain is how stale Hearing.Until may be. That only makes a gap seem to start sooner.
	hearingGrain = 10 * time.Minute
)

// Hearing is when nod has received all that was written on one surface.
type Hearing struct {
	By    string    `json:"by,omitempty"` // The process that hears now.
	Until time.Time `json:"until,omitzero"`
	Gaps  []Gap     `json:"gaps,omitempty"` // Oldest first.
}

// Gap is a time in which messages may have been lost. The first has no From: nod had not run yet.
type Gap struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to"`
}

// After returns one gap that spans all those which end after readTo. Its To is zero if none does.
func (h Hearing) After(readTo time.Time) Gap {
	first := slices.IndexFunc(h.Gaps, func(g Gap) bool { return g.To.After(readTo) })
	if first < 0 {
		return Gap{}
	}
	return Gap{From: h.Gaps[first].From, To: h.Gaps[len(h.Gaps)-1].To}
}

func (h *Hearing) note(process string, since, now time.Time) {
	if since.IsZero() {
		if h.By == process {
			h.By = ""
		}
		return
	}
	isGap := since.After(h.Until)
	if isGap {
		h.Gaps = append(h.Gaps, Gap{From: h.Until, To: since.UTC()})
	}
	if len(h.Gaps) > maxGaps { // The first stays, since it alone says that nothing was lost.
		h.Gaps[2].From = h.Gaps[1].From
		h.Gaps = slices.Delete(h.Gaps, 1, 2)
	}
	if isGap || h.By == "" || now.Sub(h.Until) >= hearingGrain {
		h.Until = now.UTC()
	}
	h.By = process
}

// NoteHearing records that this process has received all that was written on a surface from since
// on or, if that is zero, that it receives nothing.
func (db *DB) NoteHearing(ctx context.Context, surface string, since time.Time) (Hearing, error) {
	return Change(ctx, db, hearingPrefix+surface, func(h *Hearing) { h.note(db.Process, since, time.Now()) })
}

// HeardByHolder reports whether the replica that has a surface's lease receives from it.
func (db *DB) HeardByHolder(ctx context.Context, surface string, h Hearing) (bool, error) {
	if !db.Replicated || h.By == "" {
		return false, nil
	}
	l, err := Load[lease](ctx, db, leasePrefix+surface)
	return l.Holder == h.By && time.Now().Before(l.Until), err
}
