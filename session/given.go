package session

import (
	"slices"
	"time"

	"nod/auto"
)

// Settings is what the operator set.
type Settings struct {
	Mode           auto.Mode
	AllowUnchecked bool
	AllowAlways    bool
	OnAway         string
	OnDown         string

	JudgeTTL    time.Duration // How long judging may take before it is presumed dead.
	Recheck     time.Duration
	CardTTL     time.Duration
	ApprovalTTL time.Duration
	GrantTTL    time.Duration

	YesAt, NoAt float64             // The judge's thresholds, for a call's trace.
	Mask        func(string) string // Hides the secrets in a text.
}

// Given is what a transition is told of the world outside the record.
type Given struct {
	People  People
	UpSince time.Time // Since when clients have been able to poll.
	Life    string    // Names the run of the store that the record was loaded from.
	// TakenBack is the session's, as this process last saw it.
	TakenBack TakenBack

	MayGuess bool     // An entry that mostly does not exist may be taken not to. See Guessed.
	Evidence *Decoded // Optional.

	// These are loaded when a transition needs them.
	Entries  map[string][]byte // Those that were asked of the store, with nil for each that does not exist.
	Standing *Standing
	Seats    map[Seat]Membership
}

// Needs is what a transition read and was not given.
type Needs struct {
	Entries  []string
	Standing bool
	Seats    []Seat
}

// People is who is around a session, as the settings have them today.
type People struct {
	Owner     string   // The owner's name.
	Accounts  []string // The owner's.
	Delegates []string // The accounts of those who may decide for the owner.
	Chats     []string // Where the session's cards go.

	Gone   bool     // The settings no longer have the owner.
	Member bool     // The owner is served only through members.who.
	Tools  []string // A member's, as globs.
	Team   *Team
}

// Person is someone on one of their accounts.
type Person struct {
	Name    string // An owner's name, or else the account.
	Account string
	Shown   string // How cards and the audit log name them.
}

// Obeys reports whether someone may decide and give commands in the session.
func (p People) Obeys(who Person) bool {
	return p.owns(who) || slices.Contains(p.Delegates, who.Account)
}

func (p People) owns(who Person) bool {
	return slices.Contains(p.Accounts, who.Account)
}
