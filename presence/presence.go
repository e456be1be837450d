// Package presence decides whether an owner is here to answer a card.
package presence

import "time"

// Person is what nod remembers of someone, across all their accounts.
type Person struct {
	SeenAt time.Time `json:"seen_at,omitzero"`
	Away   bool      `json:"away,omitempty"` // They said so.
}

// Act notes a message or a click, which ends an explicit away.
func (p *Person) Act(now time.Time) {
	p.SeenAt, p.Away = now, false
}

// Heartbeat notes a sign of life from a program. It does not end an explicit away.
func (p *Person) Heartbeat(now time.Time) {
	p.SeenAt = now
}

// State is where an owner is. The zero value gets a card, which loses nothing.
type State int

// The states, from nearest to farthest.
const (
	Present State = iota
	Idle          // No sign of them within the window.
	Away          // They said that they are away.
)

// Sighting is a person, and a way to ask the platforms whether they are active.
type Sighting struct {
	Person Person
	Active func() (bool, error)
}

func (s Sighting) here(window time.Duration, now time.Time) bool {
	if s.Person.Away {
		return false
	}
	if now.Before(s.Person.SeenAt.Add(window)) {
		return true
	}
	active, err := s.Active()
	return active || err != nil
}

// Of says where the owner is. A delegate who is here stands in for them. A failed look-up counts as present.
func Of(owner Sighting, delegates []Sighting, window time.Duration, now time.Time) State {
	for _, s := range append([]Sighting{owner}, delegates...) {
		if s.here(window, now) {
			return Present
		}
	}
	if owner.Person.Away {
		return Away
	}
	return Idle
}

// StandIns numbers the delegates who get the owner's cards too. For an idle owner that is those who are
// here. For one who said that they are away, it is all who have not said the same.
func StandIns(owner Sighting, delegates []Sighting, window time.Duration, now time.Time) (numbers []int) {
	if owner.here(window, now) {
		return nil
	}
	for i, s := range delegates {
		if (owner.Person.Away && !s.Person.Away) || s.here(window, now) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}
