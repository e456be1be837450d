package session

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nod/auto"
	"nod/cards"
)

// terminal is the platform of whoever is at nod's own keyboard.
const terminal = "console"

// Team is the groups of the settings, as they are today. It is nil unless groups or members are set.
type Team struct {
	Groups map[string]Group
	Owners map[string]string // The owners' names, by account.
	Exempt []string          // The groups that some rule exempts.
}

// Group says where a group's cards go: to its chat, or else to each of its members.
type Group struct {
	Chat    string
	Members []Addressee
}

// Addressee is a person's chat, and the account with which they would answer there.
type Addressee struct {
	Account, Chat string
}

// Seat asks whether someone is in a group.
type Seat struct {
	Group string // Empty for members.who.
	Who   string // An owner's name, or an account.
	Fresh bool   // No cached answer will do.
}

// Membership is the answer to a Seat.
type Membership int

// The answers. Unsure means that the platform could not be asked.
const (
	Unsure Membership = iota
	Outside
	Inside
)

func (t *Tx) belongs(seat Seat) Membership {
	answer, given := t.given.Seats[seat]
	if !given && !slices.Contains(t.needs.Seats, seat) {
		t.needs.Seats = append(t.needs.Seats, seat)
	}
	return answer
}

// ExemptGroups lists the groups that the owner is known to be in, of those that some rule exempts.
func (t *Tx) ExemptGroups() (groups []string) {
	if t.People.Team == nil {
		return nil
	}
	for _, group := range t.People.Team.Exempt {
		if t.belongs(Seat{Group: group, Who: t.People.Owner}) == Inside {
			groups = append(groups, group)
		}
	}
	return groups
}

// Served says whether nod still serves the session's owner, if that is as a member.
func (t *Tx) Served() Membership {
	if !t.People.Member {
		return Inside
	}
	return t.belongs(Seat{Who: t.People.Owner})
}

// MayUse reports whether a tool is for the session's owner. A member has only members.tools.
func (p People) MayUse(tool string) bool {
	names := func(glob string) bool { return doublestar.MatchUnvalidated(glob, tool) }
	return !p.Member || slices.ContainsFunc(p.Tools, names)
}

func barredVerdict() verdict {
	refusal := auto.Verdict{Action: auto.Refuse, Reason: reasonRule, Step: auto.StepDenyRule}
	return verdict{Verdict: refusal, why: cards.WhyNotForMembers}
}

// personOf is the same for all of an owner's accounts. listed is false for an account of nobody's.
func (p People) personOf(account string) (person string, listed bool) {
	if p.Team != nil && p.Team.Owners[account] != "" {
		return p.Team.Owners[account], true
	}
	return account, false
}

// mayVote reports whether an account's vote could count, whichever groups it is in.
func (p People) mayVote(account string, selfApprove bool) bool {
	if p.Team == nil || p.Gone || platformOf(account) == terminal {
		return false
	}
	if p.Obeys(Person{Account: account}) && !selfApprove {
		return false
	}
	// Anywhere else, an account that no owner lists could be the requester's own.
	samePlatform := func(own string) bool { return platformOf(own) == platformOf(account) }
	_, listed := p.personOf(account)
	return listed || slices.ContainsFunc(p.Accounts, samePlatform)
}

func platformOf(account string) string {
	platform, _, _ := strings.Cut(account, ":")
	return platform
}
