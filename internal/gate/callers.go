package gate

import (
	"cmp"
	"context"
	"errors"

	"nod/internal/records"
	"nod/internal/team"
	"nod/presence"
)

var (
	errNoSession = refusal{ErrNotFound, "there is no such session: create it with PUT /v1/sessions/{id}"}
	errNoCall    = refusal{ErrNotFound, "the session has no such call"}
	errTied      = refusal{ErrForbidden, "this token is tied to another owner"}
)

// mayActFor reports whether the caller's token is not tied to another owner.
func (c Caller) mayActFor(owner string, roster team.Roster) bool {
	tied, ok := roster.Find(c.Owner)
	return c.Owner == "" || (ok && tied.Name == owner)
}

// pickOwner resolves the owner that a request names, or the only one that it can mean.
func (c Caller) pickOwner(who string, roster team.Roster) (team.Owner, error) {
	who = cmp.Or(who, c.Owner)
	switch {
	case len(roster) == 0:
		return team.Owner{}, badRequest("nod has no owner yet: send the pairing code from its log to the bot, or set owners")
	case who == "" && len(roster) > 1:
		return team.Owner{}, badRequest("owner is missing, and nod has more than one")
	case who == "":
		return roster[0], nil
	}
	owner, ok := roster.Find(who)
	switch {
	case !c.mayActFor(owner.Name, roster):
		return team.Owner{}, errTied
	case !ok:
		return team.Owner{}, badRequest("owner is not the name or account of one of nod's owners")
	}
	return owner, nil
}

// update is run for the usual transition.
func (g *Gate) update(ctx context.Context, c Caller, key string, apply func(records.Session) error) error {
	return g.run(ctx, c, records.Transition{Key: key, Apply: apply})
}

// run makes a transition for a caller, in a session that they may use.
func (g *Gate) run(ctx context.Context, c Caller, tr records.Transition) error {
	roster, err := g.team.Roster(ctx)
	if err != nil {
		return err
	}
	apply := tr.Apply
	tr.Apply = func(s records.Session) error {
		isMembers := s.People.Member && c.Owner == s.People.Owner
		if !isMembers && !c.mayActFor(s.People.Owner, roster) {
			return errTied
		}
		return apply(s)
	}
	if err = g.sessions.Run(ctx, tr); errors.Is(err, records.ErrNoSession) {
		return errNoSession
	}
	return err
}

// Heartbeat notes that an owner is at their machine.
func (g *Gate) Heartbeat(ctx context.Context, c Caller, who string) error {
	roster, err := g.team.Roster(ctx)
	if err != nil {
		return err
	}
	owner, _, err := g.ownerFor(ctx, c, who, roster)
	if err != nil {
		return err
	}
	return g.team.Note(ctx, owner.Name, (*presence.Person).Heartbeat)
}
