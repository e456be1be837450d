package gate

import (
	"context"
	"strings"
	"time"
)

const (
	sweepEvery = 500 * time.Millisecond
	sweepBatch = 100
	// A due session that commits nothing, or fails, comes back after this long.
	sweepHold = 5 * time.Second
)

// sweepUntilDone wakes sessions whose deadline has come, and those that are watched.
func (g *Gate) sweepUntilDone(ctx context.Context) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		keys, err := g.cfg.Store.Due(ctx, time.Now(), sweepHold, sweepBatch)
		if err != nil && !failing {
			g.warn("reach the store; calls get an error until it is back", err)
		} else if err == nil && failing {
			g.cfg.Log.Info("the store is back")
		}
		if failing = err != nil; failing {
			g.markUp() // Nobody can poll now, so this time does not count towards abandon_after.
		} else {
			g.sweep(ctx, keys)
		}
		if len(keys) == sweepBatch {
			continue
		}
		select {
		case <-ticker.C:
		case <-g.sweepNow:
		case <-ctx.Done():
		}
	}
}

func (g *Gate) sweep(ctx context.Context, due []string) {
	for key := range g.watched.Range {
		due = append(due, key.(string))
	}
	for _, key := range due {
		if ctx.Err() != nil {
			return
		}
		if strings.HasPrefix(key, AgentPrefix) {
			if g.cfg.Agent != nil {
				g.warn("wake the agent", g.cfg.Agent.Wake(ctx, key))
			}
			continue
		}
		var probe bool
		err := g.updateIfAny(ctx, key, func(s scene) error {
			probe = s.TakeProbe()
			g.sendUnsent(s)
			return nil
		})
		g.warn("wake a session", err)
		if err == nil && probe {
			g.spawn(func(ctx context.Context) { g.probe(ctx, key) })
		}
	}
}
