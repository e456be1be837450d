package gate

import (
	"context"
	"slices"

	"nod/auto"
	"nod/session"
)

// Past this many, the oldest standing grant of a workspace ends.
const maxStandingGrants = 64

// standingGrants is what "Always allow here" has given for one owner and workspace.
type standingGrants struct {
	Grants []auto.Grant `json:"grants"`
	Ends   uint64       `json:"ends"` // Counts the denials and revokes.
}

// standingKey is the record of what "Always allow here" has given for the session's owner and
// workspace, or "" if it has no workspace.
func (s scene) standingKey() string {
	if s.Workspace == "" {
		return ""
	}
	return standingPrefix + digest(s.owner().Name+"\x00"+s.Workspace)
}

func (g *Gate) offersAlways(s scene) bool {
	return g.cfg.AllowAlways && s.standingKey() != ""
}

// standing returns the standing grants that count in a session.
func (g *Gate) standing(ctx context.Context, s scene) ([]auto.Grant, error) {
	if !g.offersAlways(s) {
		return nil, nil
	}
	kept, _, err := load[standingGrants](ctx, g.cfg.Store, s.standingKey())
	return kept.Grants, err
}

// keepStanding saves the grant of a call that was always allowed, and reports whether it stands. It
// runs after the click has committed, and does nothing once a denial or a revoke has come between.
func (g *Gate) keepStanding(ctx context.Context, key string, c *session.Call) (bool, error) {
	kept, err := change(ctx, g, key, func(kept *standingGrants) {
		if kept.Ends == c.Ends && !slices.Contains(kept.Grants, *c.Offer) {
			kept.Grants = append(kept.Grants[max(0, len(kept.Grants)+1-maxStandingGrants):], *c.Offer)
		}
	})
	return err == nil && slices.Contains(kept.Grants, *c.Offer), err
}

// endStanding runs before a denial or a revoke commits, so that no standing grant outlasts it.
func (g *Gate) endStanding(ctx context.Context, s scene, c session.Change) error {
	if s.standingKey() == "" || (!c.Revoked && len(c.Denied) == 0) {
		return nil
	}
	_, err := change(ctx, g, s.standingKey(), func(kept *standingGrants) {
		kept.Ends++
		kept.Grants = slices.DeleteFunc(kept.Grants, func(grant auto.Grant) bool {
			return c.Revoked || slices.ContainsFunc(c.Denied, func(p auto.Profile) bool { return p.Ends(grant) })
		})
	})
	return err
}
