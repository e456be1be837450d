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

// Identify says who has this account, or false for a stranger.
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
	if slices.ContainsFunc(r, func(o Owner) bool { return slices.Contains(o.Delegates, account) }) {
		return p, true
	}
	return session.Person{Account: account}, false
}

// ownerOf is a session's owner as the settings have them today. If they are gone, it has a name
// and nothing else, so that nobody can decide for them.
func (r Roster) ownerOf(name string) Owner {
	if o, ok := r.Find(name); ok {
		return o
	}
	return Owner{Name: name}
}

// delegates resolves an owner's delegates. One who is no owner has just an account.
func (r Roster) delegates(o Owner) []Owner {
	var delegates []Owner
	for _, who := range o.Delegates {
		d, ok := r.Find(who)
		if !ok {
			d = Owner{Name: who, Accounts: []string{who}}
		}
		delegates = append(delegates, d)
	}
	return delegates
}
