package gate

import (
	"context"
	"maps"
	"slices"
	"time"

	"nod/auto"
)

// Status is how this process is doing.
type Status struct {
	Mode     auto.Mode `json:"mode"`
	Surfaces []string  `json:"surfaces"`
	// NotReceiving lists the surfaces from which no message or click arrives now.
	NotReceiving []string    `json:"not_receiving,omitempty"`
	Owners       []string    `json:"owners"`
	Rules        int         `json:"rules"`
	Judge        JudgeStatus `json:"judge"`
}

// JudgeStatus is what this process last heard from the judge.
type JudgeStatus struct {
	Name    string    `json:"name"`
	AskedAt time.Time `json:"asked_at,omitzero"` // Zero if it has not been reached since nod started.
	Error   string    `json:"error,omitempty"`
}

// Status reports on this process.
func (g *Gate) Status(ctx context.Context, c Caller) (Status, error) {
	roster, err := g.team.Roster(ctx)
	health := g.judge.health()
	status := Status{
		Mode: g.cfg.Mode, Surfaces: slices.Sorted(maps.Keys(g.cfg.Surfaces)), Owners: []string{},
		Rules: len(g.policy.Load().Rules),
		Judge: JudgeStatus{Name: health.Name, AskedAt: health.AskedAt.UTC(), Error: health.Failure},
	}
	status.NotReceiving = g.inbox.NotReceiving(ctx, g.cfg.Surfaces)
	for _, o := range roster {
		if c.mayActFor(o.Name, roster) {
			status.Owners = append(status.Owners, o.Name)
		}
	}
	return status, err
}
