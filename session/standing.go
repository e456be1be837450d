package session

import (
	"slices"

	"nod/auto"
)

// Past this many, the oldest standing grant of a workspace ends.
const maxStandingGrants = 64

// Standing is what "Always allow here" has given for one owner and workspace. It is a record of its own.
type Standing struct {
	Grants []auto.Grant `json:"grants"`
	Ends   uint64       `json:"ends"`             // Counts the denials and revokes.
	Listed bool         `json:"listed,omitempty"` // Its owner's list of workspaces has it.
}

// OffersAlways reports whether the session's cards offer standing grants, and whether those count in it.
func (t *Tx) OffersAlways() bool {
	return t.Settings.AllowAlways && t.Workspace != ""
}

func (t *Tx) standing() Standing {
	if !t.OffersAlways() {
		return Standing{}
	}
	if t.given.Standing == nil {
		t.needs.Standing = true
		return Standing{}
	}
	return *t.given.Standing
}

// Keep adds the grant of a call that was always allowed, and reports whether it stands. It adds
// nothing once a denial or a revoke has come between.
func (s *Standing) Keep(c *Call) bool {
	if s.Ends == c.Ends && !slices.ContainsFunc(s.Grants, c.Offer.Same) {
		s.Grants = append(s.Grants[max(0, len(s.Grants)+1-maxStandingGrants):], *c.Offer)
	}
	return slices.ContainsFunc(s.Grants, c.Offer.Same)
}

// Revoke ends all the grants.
func (s *Standing) Revoke() {
	s.Grants = nil
	s.Ends++
}

// EndsGrants reports whether EndGrants must be applied to the standing grants before the transition commits.
func (t *Tx) EndsGrants() bool {
	return t.revoked || len(t.denied) > 0 || len(t.regretted) > 0
}

// EndGrants removes the standing grants that the change's denials, regrets or revoke end.
func (c Change) EndGrants(s *Standing) {
	s.Ends++
	s.Grants = slices.DeleteFunc(s.Grants, func(grant auto.Grant) bool {
		denied := slices.ContainsFunc(c.denied, func(p auto.Profile) bool { return p.Ends(grant) })
		return c.revoked || denied || slices.ContainsFunc(c.regretted, grant.Same)
	})
}
