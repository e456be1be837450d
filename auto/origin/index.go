package origin

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
)

// Index says which entries hold a session's evidence. It is small, and meant to be stored as JSON.
// The zero value is empty, and changing a copy leaves the original alone.
type Index struct {
	Events int  `json:"events,omitempty"`
	Said   ring `json:"said,omitzero"`   // By the owner.
	Told   ring `json:"told,omitzero"`   // By the agent.
	Read   ring `json:"read,omitzero"`   // Content.
	Chosen ring `json:"chosen,omitzero"` // Decisions, picks and approved plans.
	Done   ring `json:"done,omitzero"`   // Calls that ran.

	// DoubtedTo is the last of the events that the owner may have taken back, in words that are not here.
	DoubtedTo int `json:"doubted_to,omitempty"`
}

// ring is the newest entries of one sort. Its names come round again, so that the store stays bounded.
type ring struct {
	Added int    `json:"added"`
	Sizes []byte `json:"sizes"` // Of the entries that are kept, oldest first, in units of sizeUnit.
}

const sizeUnit = 512

// ringLimits bound a ring. Together they bound what one call loads, to 1 MiB.
type ringLimits struct {
	name             string
	entries, totalKB int
}

var (
	saidLimits   = ringLimits{"said", 256, 320}
	toldLimits   = ringLimits{"told", 16, 48}
	readLimits   = ringLimits{"read", 96, 416}
	chosenLimits = ringLimits{"chosen", 32, 80}
	doneLimits   = ringLimits{"done", 128, 160}
)

// Entry is a value to store as JSON under a name, in place of any that had the name before.
type Entry struct {
	Name  string
	Value any
}

// stored is an event with its place in the session.
type stored struct {
	Event
	Seq int `json:"seq"` // Among all events.
	Nth int `json:"nth"` // In its ring.

	folding *folding // Whoever keeps the decoded entry keeps this too.
}

// Doubt notes that the owner may have taken back whatever they have asked for so far.
func (x *Index) Doubt() { x.DoubtedTo = x.Events }

// DoubtUpTo is Doubt for the events up to one.
func (x *Index) DoubtUpTo(event int) { x.DoubtedTo = max(x.DoubtedTo, event) }

// Add notes an event, and returns the entry to store with the index. An event from which nothing can
// be learnt gives an entry with no name.
func (x *Index) Add(e Event) Entry {
	e = e.bounded()
	r, limits := &x.Read, readLimits
	switch e.Type {
	case Owner, Withdrawn:
		r, limits = &x.Said, saidLimits
	case Agent, Narrowed:
		r, limits = &x.Told, toldLimits
	case Pick, PlanApproved, Approved, Denied:
		r, limits = &x.Chosen, chosenLimits
	case Ran:
		if !e.Call.teaches() {
			return Entry{}
		}
		r, limits = &x.Done, doneLimits
	}
	x.Events++
	entry := stored{Event: e, Seq: x.Events, Nth: r.Added, folding: new(folding)}
	encoded, _ := json.Marshal(entry) // It holds only strings, numbers and booleans.
	r.add(len(encoded), limits)
	return Entry{Name: limits.nameOf(entry.Nth), Value: entry}
}

func (r *ring) add(sizeBytes int, limits ringLimits) {
	r.Added++
	r.Sizes = append(slices.Clone(r.Sizes), byte(min(255, (sizeBytes+sizeUnit-1)/sizeUnit)))
	total := 0
	for _, units := range r.Sizes {
		total += int(units) * sizeUnit
	}
	for len(r.Sizes) > limits.entries || total > limits.totalKB<<10 && len(r.Sizes) > 1 {
		total -= int(r.Sizes[0]) * sizeUnit
		r.Sizes = r.Sizes[1:]
	}
}

func (r ring) first() int { return r.Added - len(r.Sizes) }

func (l ringLimits) nameOf(nth int) string { return l.name + "-" + strconv.Itoa(nth%l.entries) }

func (r ring) names(limits ringLimits) (all []string) {
	for nth := r.first(); nth < r.Added; nth++ {
		all = append(all, limits.nameOf(nth))
	}
	return all
}

// Names returns the entries that Load will ask for.
func (x Index) Names() []string {
	return slices.Concat(x.Said.names(saidLimits), x.Told.names(toldLimits), x.Read.names(readLimits),
		x.Chosen.names(chosenLimits), x.Done.names(doneLimits))
}

// load returns a ring's events since the last one that is missing, and whether those are all that it ever had.
func (r ring) load(limits ringLimits, get func(name string, into any) bool) (events []stored, whole bool) {
	events = make([]stored, len(r.Sizes))
	from := 0
	for i := range events {
		nth, entry := r.first()+i, &events[i]
		entry.folding = new(folding)
		if !get(limits.nameOf(nth), entry) || entry.Nth != nth {
			from = i + 1
		}
	}
	events = events[from:]
	return events, len(events) == r.Added
}

// digest shortens text to 64 bits, in hex.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
