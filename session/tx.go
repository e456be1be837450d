package session

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"nod/auto"
)

// Tx is a session being changed at one instant. It gathers what must commit together.
type Tx struct {
	*Session
	now      time.Time
	settings Settings

	waiting   []wait
	loaded    map[string][]byte
	missing   []string
	written   map[string][]byte
	events    []Event
	decisions []Decision
	denied    []auto.Profile
	revoked   bool
	err       error
}

// Begin starts a transition, and first applies every deadline that has passed, so that no
// transition depends on a timer having fired. entries holds those that were asked of the store,
// with nil for each that does not exist.
func (s *Session) Begin(entries map[string][]byte, settings Settings, now time.Time) *Tx {
	settings.OnAway = cmp.Or(s.OnAway, settings.OnAway)
	settings.OnDown = cmp.Or(s.OnDown, settings.OnDown)
	settings.CardTTL = cmp.Or(s.CardTTL, settings.CardTTL)
	t := &Tx{Session: s, now: now.UTC(), settings: settings, loaded: entries, written: map[string][]byte{}}
	t.waiting = s.waits()
	t.expire()
	return t
}

// wait is a live call or question, as a client that waits for it knows it.
type wait struct {
	ref    string
	status Status
}

func (s *Session) waits() (all []wait) {
	for _, c := range s.Calls {
		all = append(all, wait{c.Ref, c.Status})
	}
	for _, q := range s.Questions {
		all = append(all, wait{q.Ref, Pending})
	}
	return all
}

func (t *Tx) hasNews() bool {
	still := t.waits()
	return slices.ContainsFunc(t.waiting, func(w wait) bool { return !slices.Contains(still, w) })
}

// Missing names the entries that the transition read and that were not loaded. If there are
// any, its result means nothing: load them too and run it again.
func (t *Tx) Missing() []string {
	return t.missing
}

// Change is what a transition commits.
type Change struct {
	Data    []byte
	Entries map[string][]byte
	Events  []Event
	WakeAt  time.Time
	News    bool // A call or question that was live has moved on.

	Decisions []Decision

	// What must end the grants that are kept outside the session, before this commits.
	Denied  []auto.Profile
	Revoked bool
}

// Decision is a call being approved or refused.
type Decision struct {
	Reason string
	Took   time.Duration // Since its first post.
}

// End returns what to commit.
func (t *Tx) End() (Change, error) {
	if t.err != nil {
		return Change{}, t.err
	}
	if len(t.missing) > 0 {
		return Change{}, errors.New("the transition read entries that were not loaded")
	}
	t.dropSentPosts()
	data, err := json.Marshal(t.Session)
	if err != nil {
		return Change{}, fmt.Errorf("encode session: %w", err)
	}
	return Change{
		Data: data, Entries: t.written, Events: t.events, WakeAt: t.wakeAt(), News: t.hasNews(),
		Decisions: t.decisions, Denied: t.denied, Revoked: t.revoked,
	}, nil
}

// Once reports whether this is the first time that the session meets this message, click or event.
func (t *Tx) Once(id string) bool {
	var seen bool
	name := entryName(seenEntry, id)
	if t.get(name, &seen) || slices.Contains(t.missing, name) {
		return false
	}
	t.put(name, true)
	return true
}

// The kinds of entry. They last as long as the session.
const (
	callEntry     = "call"     // By call id: a call that has ended.
	shownEntry    = "shown"    // By call id: its full masked arguments.
	linksEntry    = "links"    // By call id: the symbolic links of its first post.
	refEntry      = "ref"      // By the ref on a card: the call's id.
	cardEntry     = "card"     // By post id: the calls on a card that has several.
	questionEntry = "question" // By question id, and by its ref: a question that has ended.
	askedEntry    = "asked"    // By call hash: the last time that it asked.
	seenEntry     = "seen"     // By the id of a message, click or event.
)

func entryName(kind, id string) string {
	sum := sha256.Sum256([]byte(id))
	return kind + "/" + base64.RawURLEncoding.EncodeToString(sum[:18])
}

// CallEntries names the entries that posting a call reads. Loading them at once saves a round trip.
func CallEntries(id, hash string) []string {
	return []string{entryName(callEntry, id), entryName(askedEntry, hash)}
}

func (t *Tx) get(name string, into any) bool {
	data, ok := t.written[name]
	if !ok {
		data, ok = t.loaded[name]
	}
	if !ok && !slices.Contains(t.missing, name) {
		t.missing = append(t.missing, name)
	}
	if data == nil {
		return false
	}
	if err := json.Unmarshal(data, into); err != nil {
		t.err = fmt.Errorf("decode entry %s: %w", name, err)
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
