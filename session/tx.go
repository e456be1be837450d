package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

	evidenceAtStart origin.Index
	question        *judge.Case // For the call that it has submitted, if that is to be judged.

	gathered
	waiting   []Wait // As it began.
	denied    []auto.Profile
	regretted []auto.Grant
	revoked   bool
	clarify   *Clarification
	discarded bool
	err       error
}

// gathered is what the transitions of one commit have in common.
type gathered struct {
	committedWaits []Wait
	guessed        []string
	written        map[string][]byte
	events         []Event
	decisions      []Decision
}

// Begin starts a transition, and first applies every deadline that has passed, so that no
// transition depends on a timer having fired.
func (s *Session) Begin(settings Settings, given Given, now time.Time) *Tx {
	return s.begin(gathered{committedWaits: s.waits(), written: map[string][]byte{}}, settings, given, now)
}

// Then starts a transition that commits together with this one, which must be complete and end no grants.
func (t *Tx) Then(settings Settings, given Given, now time.Time) *Tx {
	t.dropSentPosts()
	return t.begin(t.gathered, settings, given, now)
}

func (s *Session) begin(earlier gathered, settings Settings, given Given, now time.Time) *Tx {
	for _, c := range s.Calls {
		c.isNew = false
	}
	settings.OnAway = cmp.Or(s.OnAway, settings.OnAway)
	settings.OnDown = cmp.Or(s.OnDown, settings.OnDown)
	settings.CardTTL = cmp.Or(s.CardTTL, settings.CardTTL)
	settings.AllowUnchecked = settings.AllowUnchecked && !given.People.Member
	t := &Tx{
		Session: s, Settings: settings, People: given.People,
		evidenceAtStart: s.Evidence,
		now:             now.UTC(), given: given, waiting: s.waits(), gathered: earlier,
	}
	t.migrate()
	t.restore()
	t.expire()
	t.checkLife()
	t.checkLoss()
	return t
}

// Name is what people know the session by.
func (t *Tx) Name() string {
	return cmp.Or(t.Title, t.ID)
}

// Needs is what the transition read and was not given.
func (t *Tx) Needs() Needs {
	return t.needs
}

// Incomplete reports whether the transition has Needs. If so, its result means nothing: load them and run it again.
func (t *Tx) Incomplete() bool {
	return len(t.needs.Entries) > 0 || t.needs.Standing || len(t.needs.Seats) > 0
}

// Err is why the transition cannot commit, if an entry could not be read or written.
func (t *Tx) Err() error {
	return t.err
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

	denied    []auto.Profile
	regretted []auto.Grant
	revoked   bool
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
		Data: data, Entries: t.written, Events: t.events, WakeAt: t.wakeAt(), News: len(t.Moved()) > 0,
		Decisions: t.decisions, denied: t.denied, regretted: t.regretted, revoked: t.revoked,
	}, nil
}
