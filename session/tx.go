package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"nod/auto"
	"nod/auto/judge"
	"nod/auto/origin"
)

// Tx is a session being changed at one instant. It gathers what must commit together.
type Tx struct {
	*Session
	Settings Settings // With the session's overrides.
	People   People

	now   time.Time
	given Given
	needs Needs

	storeRestarted  bool // Since the last commit.
	evidenceAtStart origin.Index
	question        *judge.Case // For the call that it has submitted, if that is to be judged.

	waiting   []wait
	written   map[string][]byte
	events    []Event
	decisions []Decision
	denied    []auto.Profile
	revoked   bool
	clarify   *Clarification
	discarded bool
	err       error
}

// Begin starts a transition, and first applies every deadline that has passed, so that no
// transition depends on a timer having fired.
func (s *Session) Begin(settings Settings, given Given, now time.Time) *Tx {
	settings.OnAway = cmp.Or(s.OnAway, settings.OnAway)
	settings.OnDown = cmp.Or(s.OnDown, settings.OnDown)
	settings.CardTTL = cmp.Or(s.CardTTL, settings.CardTTL)
	settings.AllowUnchecked = settings.AllowUnchecked && !given.People.Member
	t := &Tx{
		Session: s, Settings: settings, People: given.People,
		evidenceAtStart: s.Evidence,
		now:             now.UTC(), given: given, waiting: s.waits(), written: map[string][]byte{},
	}
	t.migrate()
	t.restore()
	t.expire()
	t.checkLife()
	return t
}

// Name is what people know the session by.
func (t *Tx) Name() string {
	return cmp.Or(t.Title, t.ID)
}

// wait is a live call or question, or the next reply, as a client that waits for it knows it.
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
	return append(all, wait{ref: strconv.FormatInt(s.ReplyCursor, 10)})
}

func (t *Tx) hasNews() bool {
	still := t.waits()
	return slices.ContainsFunc(t.waiting, func(w wait) bool { return !slices.Contains(still, w) })
}

// Needs is what the transition read and was not given.
func (t *Tx) Needs() Needs {
	return t.needs
}

// Incomplete reports whether the transition has Needs. If so, its result means nothing: load them and run it again.
func (t *Tx) Incomplete() bool {
	return len(t.needs.Entries) > 0 || t.needs.Standing || len(t.needs.Seats) > 0
}

// Discard says that nothing of the transition is to be committed.
func (t *Tx) Discard() {
	t.discarded = true
}

// Discarded reports whether Discard was called.
func (t *Tx) Discarded() bool {
	return t.discarded
}

// Change is what a transition commits.
type Change struct {
	Data    []byte
	Entries map[string][]byte
	Events  []Event
	WakeAt  time.Time
	News    bool // A call or question that was live has moved on.

	Decisions []Decision

	denied  []auto.Profile
	revoked bool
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
	if t.Incomplete() {
		return Change{}, errors.New("the transition read what it was not given")
	}
	t.dropSentPosts()
	data, err := json.Marshal(t.Session)
	if err != nil {
		return Change{}, fmt.Errorf("encode session: %w", err)
	}
	return Change{
		Data: data, Entries: t.written, Events: t.events, WakeAt: t.wakeAt(), News: t.hasNews(),
		Decisions: t.decisions, denied: t.denied, revoked: t.revoked,
	}, nil
}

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

func (t *Tx) get(name string, into any) bool {
	data, ok := t.written[name]
	if !ok {
		data, ok = t.given.Entries[name]
	}
	if !ok && !slices.Contains(t.needs.Entries, name) {
		t.needs.Entries = append(t.needs.Entries, name)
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
