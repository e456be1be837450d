package doctor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"nod/internal/team"
	"nod/surfaces"
)

const platformTimeout = 20 * time.Second

// team checks that nod can tell who is in each group, and reach it.
func (d *doctor) team(ctx context.Context) {
	if members := d.cfg.Team.Members; len(members.Who) > 0 {
		notes, fault := d.checkPeople(ctx, members.Who)
		d.tell("members", strings.Join(members.Who, ", "), notes, fault)
	}
	for _, name := range slices.Sorted(maps.Keys(d.cfg.Team.Groups)) {
		group := d.cfg.Team.Groups[name]
		notes, fault := d.checkPeople(ctx, group.Members)
		summary := name + " (" + strings.Join(group.Members, ", ") + ")"
		if group.Chat != "" {
			summary += "; nod can post in " + group.Chat
			fault = errors.Join(fault, d.askPlatform(ctx, group.Chat, surfaces.Directory.CheckChat))
		}
		if fault != nil {
			fault = fmt.Errorf("%s: %w", name, fault)
		}
		d.tell("groups", summary, notes, fault)
	}
	for i, rule := range d.cfg.Rules {
		for _, o := range d.cfg.Owners {
			if rule.Approval.Approvers != "" && !d.cfg.Team.CanMeet(rule.Approval, o, d.cfg.Owners) {
				note := fmt.Sprintf("rule %d cannot be met when %s asks: too few others may approve", i+1, o.Name)
				d.tell("groups", "", []string{note}, nil)
			}
		}
	}
}

func (d *doctor) checkPeople(ctx context.Context, people []string) (notes []string, fault error) {
	for _, who := range people {
		if surfaces.IsGroup(who) {
			fault = errors.Join(fault, d.askPlatform(ctx, who, surfaces.Directory.CheckGroup))
		} else if !slices.ContainsFunc(team.Roster(d.cfg.Owners).Person(who).Accounts, d.cfg.Serves) {
			notes = append(notes, who+" has no account on a platform that is on")
		}
	}
	return notes, fault
}

// askPlatform runs a check of a chat or a group on its platform.
func (d *doctor) askPlatform(
	ctx context.Context, address string, check func(surfaces.Directory, context.Context, string) error,
) error {
	ctx, cancel := context.WithTimeout(ctx, platformTimeout)
	defer cancel()
	for _, p := range d.cfg.Platforms() {
		if p.Name != surfaces.NameOf(address) {
			continue
		}
		surface, err := p.New(p.Access, slog.New(slog.DiscardHandler))
		if directory, ok := surface.(surfaces.Directory); ok && err == nil {
			err = check(directory, ctx, address)
		}
		return err
	}
	return fmt.Errorf("%s is on a platform that has no token", address)
}
