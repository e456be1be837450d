package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nod/auto"
	"nod/internal/lazy"
	"nod/internal/team"
	"nod/surfaces"
)

const maxQuorum = 20

var groupName = lazy.Regexp(`^\pL[\pL\pN_-]{0,31}$`)

func (l *loader) addGroup(item field) error {
	if !groupName().MatchString(item.key) {
		return item.at.errorf("a group's name must be up to 32 letters, digits, - and _, and start with a letter")
	}
	var g team.Group
	if err := fieldsOf("a group", item.value, map[string]any{"members": &g.Members, "chat": &g.Chat}); err != nil {
		return err
	}
	if l.Team.Groups == nil {
		l.Team.Groups, l.groupsAt = map[string]team.Group{}, map[string]place{}
	}
	l.Team.Groups[item.key], l.groupsAt[item.key] = g, item.at
	return nil
}

func (l *loader) setMembers(who []string) error {
	for i := range who {
		if who[i] = foldPlatform(who[i]); !l.isPeople(who[i]) {
			return fmt.Errorf("item %d is neither an account nor %s (%s)", i+1, platformGroups, l.accountHint(who[i]))
		}
	}
	l.Team.Members.Who = who
	return nil
}

func (l *loader) setMemberTools(globs []string) error {
	for i, glob := range globs {
		if !doublestar.ValidatePattern(glob) || pasted().MatchString(glob) {
			return fmt.Errorf(`item %d is not a tool's name or a glob, such as "tickets.*"`, i+1)
		}
	}
	l.Team.Members.Tools = globs
	return nil
}

const platformGroups = `a platform's group: "slack:*", "discord:GUILD:ROLE" or a Telegram group's "telegram:-ID"`

// isPeople reports whether text is an account on a platform, or a group that one keeps.
func (l *loader) isPeople(text string) bool {
	return surfaces.IsGroup(text) || (l.isAccount(text) && text != surfaces.Console)
}

// approvalFields are a rule's keys about groups.
func approvalFields(rule *auto.Rule) map[string]any {
	a := &rule.Approval
	escalate := func(f field) error {
		keys := map[string]any{"after": checked(duration(&a.EscalateAfter)), "to": &a.EscalateTo}
		err := fieldsOf("escalate", f.value, keys)
		if err == nil && (a.EscalateAfter == 0 || a.EscalateTo == "") {
			return f.at.errorf("escalate needs both after and to, such as {after: 15m, to: leads}")
		}
		return err
	}
	return map[string]any{
		"approvers": &a.Approvers, "quorum": checked(wholeNumber(&a.Quorum, 1, maxQuorum)),
		"self_approve": checked(boolean(&a.SelfApprove)), "escalate": escalate, "unless_in": &rule.UnlessIn,
	}
}

// completeApproval checks what a rule says by itself of approvers.
func completeApproval(rule *auto.Rule) error {
	switch a := &rule.Approval; {
	case *a == auto.Approval{}:
	case a.Approvers == "":
		return errors.New("quorum, self_approve and escalate need approvers")
	case rule.Action != "ask":
		return errors.New("approvers needs action: ask")
	case a.EscalateTo == a.Approvers:
		return errors.New("it escalates to its own approvers: name another group")
	default:
		a.Quorum = max(a.Quorum, 1)
	}
	return nil
}

func (l *loader) checkTeam() error {
	for _, name := range slices.Sorted(maps.Keys(l.Team.Groups)) {
		if err := l.checkGroup(name); err != nil {
			return l.groupsAt[name].errorf("the group %s: %w", name, err)
		}
	}
	switch members := l.Team.Members; {
	case len(members.Who) == 0 && len(members.Tools) > 0:
		return l.origins["members.tools"].errorf("members.tools needs members.who")
	case len(members.Who) > 0 && len(l.Owners) == 0:
		return l.origins["members.who"].errorf("members needs owners: list at least yourself there")
	case len(members.Who) > 0 && len(members.Tools) == 0:
		l.warnf("%s: members can use no tool until members.tools names some", l.origins["members.who"])
	}
	for i, rule := range l.Rules {
		if err := l.checkRuleGroups(rule); err != nil {
			return l.rulesAt[i].errorf("rule %d: %w", i+1, err)
		}
	}
	return nil
}

func (l *loader) checkGroup(name string) error {
	g := l.Team.Groups[name]
	if len(g.Members) == 0 {
		return errors.New("members is missing")
	}
	for i, member := range g.Members {
		if folded := foldPlatform(member); l.isPeople(folded) {
			g.Members[i] = folded
		} else if folded == surfaces.Console || !l.isOwner(member) {
			return fmt.Errorf("member %d is not an owner's name, an account or %s (%s)",
				i+1, platformGroups, l.accountHint(folded))
		}
	}
	if g.Chat = foldPlatform(g.Chat); g.Chat != "" && (!l.isChat(g.Chat) || g.Chat == surfaces.Console) {
		return fmt.Errorf("chat must be a chat, such as %s", l.chatHint(g.Chat))
	}
	l.Team.Groups[name] = g
	return nil
}

func (l *loader) checkRuleGroups(rule auto.Rule) error {
	a := rule.Approval
	named := map[string]string{"approvers": a.Approvers, "escalate": a.EscalateTo, "unless_in": rule.UnlessIn}
	for _, key := range slices.Sorted(maps.Keys(named)) {
		name := named[key]
		group, exists := l.Team.Groups[name]
		switch {
		case name == "":
		case !exists && len(l.Team.Groups) == 0:
			return fmt.Errorf("%s names a group, and the settings have no groups", key)
		case !exists:
			return fmt.Errorf("%s must be one of groups: %s", key, strings.Join(slices.Sorted(maps.Keys(l.Team.Groups)), ", "))
		case key != "unless_in" && group.Chat == "" && slices.ContainsFunc(group.Members, surfaces.IsGroup):
			return fmt.Errorf("the group %s needs a chat for its cards, since nod cannot list a platform's group", name)
		}
	}
	canMeet := func(requester team.Owner) bool { return l.Team.CanMeet(a, requester, l.Owners) }
	if a.Approvers != "" && !slices.ContainsFunc(l.Requesters(), canMeet) {
		return fmt.Errorf("it could never be met: %s has fewer than %d who may approve. The requester and their "+
			"delegates do not count without self_approve, and an account that no owner lists counts only on the "+
			"requester's platform", a.Approvers, a.Quorum)
	}
	return nil
}

// Requesters stands for everyone who could ask: the owners, the members, and whoever may pair.
func (c Config) Requesters() []team.Owner {
	all := slices.Clone(c.Owners)
	for _, who := range c.Team.Members.Who {
		if surfaces.IsGroup(who) {
			who = surfaces.NameOf(who) + ":anyone"
		}
		all = append(all, team.Roster(c.Owners).Person(who))
	}
	if len(c.Owners) == 0 {
		for _, p := range c.AllPlatforms {
			all = append(all, team.Roster(nil).Person(p.Name+":anyone"))
		}
	}
	return all
}
