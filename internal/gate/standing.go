package gate

import (
	"context"
	"slices"

	"nod/auto"
	"nod/session"
)

// Past this many, the oldest standing grant of a workspace ends.
const maxStandingGrants = 64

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
	grants, _, err := load[[]auto.Grant](ctx, g, s.standingKey())
	return grants, err
}

// keepStanding runs after the click has committed, so that a card which was denied meanwhile gives nothing.
func (g *Gate) keepStanding(ctx context.Context, key string, grant auto.Grant) error {
	_, err := change(ctx, g, key, func(grants *[]auto.Grant) {
		if !slices.Contains(*grants, grant) {
			*grants = append((*grants)[max(0, len(*grants)+1-maxStandingGrants):], grant)
		}
	})
	return err
}

// endStanding runs before a denial or a revoke commits, so that no standing grant outlasts it.
func (g *Gate) endStanding(ctx context.Context, s scene, c session.Change) error {
	if s.standingKey() == "" || (!c.Revoked && len(c.Denied) == 0) {
		return nil
	}
	_, err := change(ctx, g, s.standingKey(), func(grants *[]auto.Grant) {
		*grants = slices.DeleteFunc(*grants, func(grant auto.Grant) bool {
			return c.Revoked || slices.ContainsFunc(c.Denied, func(p auto.Profile) bool { return p.Ends(grant) })
		})
	})
	return err
}
