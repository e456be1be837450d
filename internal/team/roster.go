// Package team knows the people whom nod serves: who they are, who may decide for whom, and
// whether they are here.
package team

import (
	"slices"

	"nod/session"
	"nod/surfaces"
)

// unnamedOwner stands for the one person whom nod serves when the settings name nobody.
const unnamedOwner = "owner"

// Owner is a person whose consent counts.
type Owner struct {
	Name      string
	Accounts  []string // Such as "telegram:1001".
	Home      string   // The chat for cards. Empty means the direct chat with the first account.
	Delegates []string // Owners' names, or accounts, that may decide for this owner.
}

// Roster is today's owners.
type Roster []Owner

// Find looks an owner up by name or account. Sessions from before the settings named anybody
// belong to the only owner, if there is just one.
func (r Roster) Find(who string) (Owner, bool) {
	for _, o := range r {
		if o.Name == who || slices.Contains(o.Accounts, who) {
			return o, true
		}
	}
	if who == unnamedOwner && len(r) == 1 {
		return r[0], true
	}
	return Owner{}, false
}

// Identify says who has this account, and whether they are an owner or a delegate.
func (r Roster) Identify(account string) (session.Person, bool) {
	if account == surfaces.Console && len(r) > 0 {
		return session.Person{Name: r[0].Name, Account: account, Shown: "the terminal"}, true
	}
	p := session.Person{Name: account, Account: account, Shown: account}
	for _, o := range r {
		if slices.Contains(o.Accounts, account) {
			if p.Name = o.Name; o.Name != unnamedOwner {
				p.Shown = o.Name
			}
			return p, true
		}
	}
	return p, slices.ContainsFunc(r, func(o Owner) bool { return slices.Contains(o.Delegates, account) })
}

// Person is the owner with this name or account, or else someone who has just that account.
func (r Roster) Person(who string) Owner {
	if o, ok := r.Find(who); ok {
		return o
	}
	return Owner{Name: who, Accounts: []string{who}}
}

// ActedFor lists someone, and the owners whose delegate they are.
func (r Roster) ActedFor(who session.Person) []Owner {
	people := []Owner{r.Person(who.Name)}
	for _, o := range r {
		if slices.ContainsFunc(r.delegates(o), func(d Owner) bool { return d.Name == who.Name }) {
			people = append(people, o)
		}
	}
	return people
}

func (r Roster) delegates(o Owner) (delegates []Owner) {
	for _, who := range o.Delegates {
		delegates = append(delegates, r.Person(who))
	}
	return delegates
}
