package team

import (
	"slices"

	"nod/auto"
	"nod/session"
	"nod/surfaces"
)

// Settings is the groups, and the people whom nod serves beside its owners.
type Settings struct {
	Groups  map[string]Group
	Members Members
}

// Group is people whom rules can name.
type Group struct {
	Members []string // Owners' names, accounts, and groups that a platform keeps, such as "slack:*".
	Chat    string   // For its cards. Empty means each member's own chat.
}

// Members are served without being listed as owners.
type Members struct {
	Who   []string // Accounts, and groups that a platform keeps.
	Tools []string // Globs.
}

// On reports whether any of it is set.
func (s Settings) On() bool {
	return len(s.Groups) > 0 || len(s.Members.Who) > 0
}

// CanMeet reports whether enough people could ever approve a requester's call. A platform's group
// may grow to any size.
func (s Settings) CanMeet(a auto.Approval, requester Owner, owners Roster) bool {
	requesters := []string{requester.Name}
	for _, delegate := range owners.delegates(requester) {
		requesters = append(requesters, delegate.Name)
	}
	voters := map[string]bool{}
	add := func(o Owner) {
		if slices.ContainsFunc(o.Accounts, isOnPlatform) && (a.SelfApprove || !slices.Contains(requesters, o.Name)) {
			voters[o.Name] = true
		}
	}
	for _, member := range slices.Concat(s.Groups[a.Approvers].Members, s.Groups[a.EscalateTo].Members) {
		owner, listed := owners.Find(member)
		switch {
		case listed:
			add(owner)
		case requester.isOn(member) && surfaces.IsGroup(member):
			return true
		case requester.isOn(member):
			add(owners.Person(member))
		case surfaces.IsGroup(member):
			for _, o := range owners {
				if o.isOn(member) {
					add(o)
				}
			}
		}
	}
	return len(voters) >= max(a.Quorum, 1)
}

func isOnPlatform(account string) bool {
	return !surfaces.IsTerminal(account)
}

// isOn reports whether the owner has an account on the platform of an account, chat or group.
func (o Owner) isOn(address string) bool {
	return slices.ContainsFunc(o.Accounts, func(a string) bool { return surfaces.NameOf(a) == surfaces.NameOf(address) })
}

// describe is the settings as a transition takes them.
func (d *Directory) describe(s Settings, owners Roster, rules []auto.Rule) *session.Team {
	if !s.On() {
		return nil
	}
	team := &session.Team{Groups: map[string]session.Group{}, Owners: map[string]string{}}
	for _, o := range owners {
		for _, account := range o.Accounts {
			team.Owners[account] = o.Name
		}
	}
	for name, group := range s.Groups {
		team.Groups[name] = d.addressees(group, owners)
	}
	for _, rule := range rules {
		if rule.UnlessIn != "" && !slices.Contains(team.Exempt, rule.UnlessIn) {
			team.Exempt = append(team.Exempt, rule.UnlessIn)
		}
	}
	return team
}

func (d *Directory) addressees(group Group, owners Roster) (to session.Group) {
	if d.serves(group.Chat) {
		return session.Group{Chat: group.Chat}
	}
	for _, member := range group.Members {
		person := owners.Person(member)
		if chat := d.chatOf(person); chat != "" && !surfaces.IsGroup(member) {
			account := person.Accounts[max(0, slices.IndexFunc(person.Accounts, d.serves))]
			to.Members = append(to.Members, session.Addressee{Account: account, Chat: chat})
		}
	}
	return to
}
