package records

import (
	"context"
	"slices"

	"nod/session"
)

// workspaces lists an owner's standing grants, which outlast the sessions that lead to them.
type workspaces struct {
	Keys []string `json:"keys"`
	// Revoked is true once all were revoked. That holds for those of format 1 too, which no list had.
	Revoked bool `json:"revoked,omitempty"`
}

func workspacesKey(owner string) string {
	return workspacesPrefix + session.HashID(owner)
}

// standingKey is the record of what "Always allow here" has given for the session's owner and workspace.
func standingKey(s Session) string {
	return standingPrefix + session.HashID(s.People.Owner+"\x00"+s.Workspace)
}

// KeepStanding saves the grant of a call that was always allowed, once that has committed. It
// reports whether the grant stands.
func (ss *Sessions) KeepStanding(ctx context.Context, s Session, c *session.Call) (stands bool, err error) {
	_, err = ss.listStanding(ctx, s, func(kept *session.Standing) { stands = kept.Keep(c) })
	return stands && err == nil, err
}

// listStanding is changeStanding, once the session's workspace is on its owner's list.
func (ss *Sessions) listStanding(
	ctx context.Context, s Session, edit func(*session.Standing),
) (session.Standing, error) {
	key := standingKey(s)
	list, err := Change(ctx, ss.DB, workspacesKey(s.People.Owner), func(w *workspaces) {
		if !slices.Contains(w.Keys, key) {
			w.Keys = append(w.Keys, key)
		}
	})
	if err != nil {
		return session.Standing{}, err
	}
	return ss.changeStanding(ctx, key, func(standing *session.Standing) {
		if list.Revoked && !standing.Listed {
			standing.Grants = nil
		}
		standing.Listed = true
		edit(standing)
	})
}

// RevokeStanding ends an owner's standing grants in every workspace, and reports whether it found any.
func (ss *Sessions) RevokeStanding(ctx context.Context, owner string) (ended bool, err error) {
	list, err := Change(ctx, ss.DB, workspacesKey(owner), func(w *workspaces) { w.Revoked = true })
	for _, key := range list.Keys {
		if err == nil {
			_, err = ss.changeStanding(ctx, key, func(s *session.Standing) {
				ended = ended || len(s.Grants) > 0
				s.Revoke()
			})
		}
	}
	return ended, err
}

// changeStanding first ends the grants if the store has lost a commit that ended some.
func (ss *Sessions) changeStanding(
	ctx context.Context, key string, edit func(*session.Standing),
) (session.Standing, error) {
	ends := ss.takeBacks.of(key).Count
	standing, err := Change(ctx, ss.DB, key, func(s *session.Standing) {
		if s.Ends < ends {
			s.Grants, s.Ends = nil, ends
		}
		edit(s)
	})
	if err == nil {
		ss.takeBacks.note(key, session.TakenBack{Count: standing.Ends})
	}
	return standing, err
}

func (ss *Sessions) loadStanding(ctx context.Context, s Session) (session.Standing, error) {
	key := standingKey(s)
	ends := ss.takeBacks.of(key).Count
	standing, err := Load[session.Standing](ctx, ss.DB, key)
	if err != nil || standing.Ends >= ends && (standing.Listed || len(standing.Grants) == 0) {
		return standing, err
	}
	return ss.listStanding(ctx, s, func(*session.Standing) {})
}
