package gate

import (
	"context"

	"nod/auto"
)

// terms is the part of Config that can change while nod runs.
type terms struct {
	policy auto.Policy
	owners []Owner
}

// Reload puts new rules, guidance and owners in force. A call that was already submitted keeps its
// way, but meets the new deny rules when it is claimed.
func (g *Gate) Reload(ctx context.Context, rules []auto.Rule, guidance string, owners []Owner) error {
	policy := g.cfg.Policy
	policy.Rules, policy.Guidance = rules, guidance
	g.terms.Store(&terms{policy, owners})
	return g.offerPairing(ctx)
}
