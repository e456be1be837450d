package session

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"nod/auto"
	"nod/cards"
)

// maxReadPreviewBytes, as JSON, keeps what an ended read leaves under 1,500 bytes. Reads are most of all calls.
const maxReadPreviewBytes = 140

// end moves a call from the record to an entry. That holds what keeps its id from running twice,
// what why and nod explain show, and what its card or its place in a digest needs.
func (t *Tx) end(c *Call) {
	t.Calls = slices.DeleteFunc(t.Calls, func(live *Call) bool { return live == c })
	t.auditStatus(c)
	kept := *c
	if c.Reason != reasonAway { // A digest may yet grant it a retry.
		kept.Profile = auto.Profile{Hash: c.Profile.Hash, Tool: c.Profile.Tool}
	}
	kept.SubmittedAt, kept.AbandonAfter, kept.AbandonAt, kept.Batch = time.Time{}, 0, time.Time{}, ""
	if c.Card == "" && c.Reason != reasonAway {
		kept.Offer, kept.HasLinks = nil, false
		t.dropShown(c)
	}
	if c.isNew { // It ends as it comes, so one entry serves.
		name := entryName(traceEntry, c.ID)
		kept.Trace = t.written[name]
		delete(t.written, name)
	}
	t.put(entryName(callEntry, c.ID), kept)
}

// dropShown forgets the arguments of a call that nobody was shown.
func (t *Tx) dropShown(c *Call) {
	name := entryName(shownEntry, c.ID)
	if c.isNew {
		delete(t.written, name)
	} else {
		t.put(name, struct{}{}) // A store cannot delete one entry.
	}
}

// readPreview is the start and the end of a read's arguments.
func readPreview(s Submission) string {
	preview, whole := s.Preview, cmp.Or(string(s.Shown.Args), s.Preview)
	for units := maxReadPreviewBytes; units > 0 && encodedBytes(preview) > maxReadPreviewBytes; units -= 10 {
		preview = cards.Clip(whole, units).String()
	}
	return preview
}

func encodedBytes(text string) int {
	encoded, _ := json.Marshal(text) // Text always encodes.
	return len(encoded)
}
