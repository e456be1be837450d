package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Once reports whether this is the first time that the session meets this message, click or event.
func (t *Tx) Once(id string) bool {
	var seen bool
	name := entryName(seenEntry, id)
	if t.get(name, &seen) || slices.Contains(t.needs.Entries, name) {
		return false
	}
	t.put(name, true)
	return true
}

// The kinds of entry. They last as long as the session.
const (
	callEntry     = "call"     // By call id: a call that has ended.
	shownEntry    = "shown"    // By call id: its full masked arguments.
	traceEntry    = "trace"    // By call id: the way that it took.
	outlineEntry  = "outline"  // By call id: what later calls need to know of one that did not run at once.
	refEntry      = "ref"      // By the ref on a card: the call's id.
	cardEntry     = "card"     // By post id: the calls on a card that has several.
	questionEntry = "question" // By question id, and by its ref: a question that has ended.
	askedEntry    = "asked"    // By call hash: the last time that it asked.
	noteEntry     = "note"     // By post id and number: a reply that may become a denial's note.
	seenEntry     = "seen"     // By the id of a message, click or event.
)

func entryName(kind, id string) string {
	return kind + "/" + HashID(id)
}

// CallEntries names the entries that posting a call reads. Loading them at once saves a round trip.
func CallEntries(id, hash string) []string {
	return []string{entryName(callEntry, id), entryName(askedEntry, hash)}
}

// IsEvidence reports whether an entry holds evidence, which any later call may need.
func IsEvidence(entry string) bool {
	return !strings.Contains(entry, "/")
}

// isMostlyNew reports whether an entry is one that is looked for to find out that it does not exist.
func isMostlyNew(entry string) bool {
	kind, _, _ := strings.Cut(entry, "/")
	return kind == callEntry || kind == askedEntry || kind == seenEntry
}

// Guessed names the entries that were taken not to exist. The transition holds only if none does.
func (t *Tx) Guessed() []string {
	return t.guessed
}

// entry is nil for one that does not exist, or that the transition was not given.
func (t *Tx) entry(name string) []byte {
	if data, ok := t.written[name]; ok {
		return data
	}
	data, ok := t.given.Entries[name]
	lacking := &t.needs.Entries
	if t.given.MayGuess && isMostlyNew(name) {
		lacking = &t.guessed
	}
	if !ok && !slices.Contains(*lacking, name) {
		*lacking = append(*lacking, name)
	}
	return data
}

func (t *Tx) get(name string, into any) bool {
	data := t.entry(name)
	if data == nil {
		return false
	}
	if err := json.Unmarshal(data, into); err != nil {
		t.err = fmt.Errorf("decode entry %s: %w", name, err)
	}
	return true
}

// Decoded keeps a session's evidence as earlier transitions decoded it. The zero value is empty.
type Decoded struct {
	entries map[string]decoded
	bytes   int
}

type decoded struct {
	from  []byte
	value reflect.Value // Nobody changes it.
}

// Bytes is about how much memory it takes.
func (d *Decoded) Bytes() int {
	const eachEntry = 400
	return d.bytes + eachEntry*len(d.entries)
}

// getEvidence is get that decodes each entry only once.
func (t *Tx) getEvidence(name string, into any) bool {
	kept, data := t.given.Evidence, t.entry(name)
	if kept == nil || data == nil {
		return t.get(name, into)
	}
	value, earlier := reflect.ValueOf(into).Elem(), kept.entries[name]
	if bytes.Equal(earlier.from, data) {
		value.Set(earlier.value)
		return true
	}
	if t.get(name, into); t.err == nil {
		if kept.entries == nil {
			kept.entries = map[string]decoded{}
		}
		kept.entries[name] = decoded{data, reflect.ValueOf(value.Interface())}
		kept.bytes += 2 * (len(data) - len(earlier.from)) // Its text, and that folded.
	}
	return true
}

func (t *Tx) put(name string, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		t.err = fmt.Errorf("encode entry %s: %w", name, err)
	}
	t.written[name] = data
}
