package records

import (
	"context"
	"slices"

	"nod/session"
)

// standingKey is the record of what "Always allow here" has given for the session's owner and workspace.
func standingKey(s Session) string {
	return standingPrefix + session.HashID(s.People.Owner+"\x00"+s.Workspace)
}

// workspacesKey is the list of an owner's standingKeys, which outlast the sessions that lead to them.
func workspacesKey(owner string) string {
	return workspacesPrefix + session.HashID(owner)
}

// KeepStanding saves the grant of a call that was always allowed, once that has committed. It
// reports whether the grant stands.
func (ss *Sessions) KeepStanding(ctx context.Context, s Session, c *session.Call) (stands bool, err error) {
	key := standingKey(s)
	_, err = Change(ctx, ss.DB, workspacesKey(s.People.Owner), func(keys *[]string) {
		if !slices.Contains(*keys, key) {
			*keys = append(*keys, key)
		}
	})
	if err == nil {
		_, err = Change(ctx, ss.DB, key, func(kept *session.Standing) { stands = kept.Keep(c) })
	}
	return stands && err == nil, err
}

// RevokeStanding ends an owner's standing grants in every workspace, and reports whether there were any.
func (ss *Sessions) RevokeStanding(ctx context.Context, owner string) (ended bool, err error) {
	keys, err := Load[[]string](ctx, ss.DB, workspacesKey(owner))
	for _, key := range keys {
		if err == nil {
			err = ss.endStanding(ctx, key, func(s *session.Standing) {
				ended = ended || len(s.Grants) > 0
				s.Revoke()
			})
		}
	}
	return ended, err
}

func (ss *Sessions) endStanding(ctx context.Context, key string, end func(*session.Standing)) error {
	standing, err := Change(ctx, ss.DB, key, end)
	if err == nil {
		ss.takeBacks.note(key, session.TakenBack{Count: standing.Ends})
	}
	return err
}

// loadStanding ends the grants if the store has lost a commit that ended some.
func (ss *Sessions) loadStanding(ctx context.Context, key string) (session.Standing, error) {
	standing, err := Load[session.Standing](ctx, ss.DB, key)
	ends := ss.takeBacks.of(key).Count
	if err != nil || standing.Ends >= ends {
		return standing, err
	}
	return Change(ctx, ss.DB, key, func(s *session.Standing) {
		if s.Ends < ends {
			s.Grants, s.Ends = nil, ends
		}
	})
}
