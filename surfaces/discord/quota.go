package discord

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
)

const (
	// Discord resets the token of a bot that identifies 1,000 times in a day. This pace makes 490
	// connections.
	identifyBurst = 10
	identifyEvery = 3 * time.Minute
	// spareIdentifies are never used. They cover restarts and replicas, which share the quota.
	spareIdentifies = 20
)

// awaitQuota returns once there is room for a new session, which even an attempt to resume may
// turn into.
func (s *surface) awaitQuota(ctx context.Context) error {
	var limit discordgo.SessionInformation
	err := s.api.call(ctx, "gateway", func(d *discordgo.Session) error {
		found, err := d.GatewayBot()
		if found != nil {
			limit = found.SessionStartLimit
		}
		return err
	})
	if err != nil && !isNotFound(err) { // Not every stand-in for the API counts sessions.
		return fmt.Errorf("find the gateway: %w", err)
	}
	wait := s.quota.wait(s.now())
	if limit.Total > 0 && limit.Remaining <= spareIdentifies {
		wait = max(wait, time.Duration(limit.ResetAfter)*time.Millisecond)
	}
	if wait > 0 {
		s.log.Warn("The Discord bot has connected too often; waiting, or Discord would reset its token",
			"wait", wait.Round(time.Second))
		s.sleep(ctx, wait)
	}
	return ctx.Err()
}

// quota paces new sessions across every Run of a surface.
type quota struct {
	mu     sync.Mutex
	paidAt time.Time // When those so far are paid for, at one each identifyEvery.
}

func (q *quota) wait(now time.Time) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.paidAt.Sub(now.Add((identifyBurst - 1) * identifyEvery))
}

func (q *quota) spend(now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.paidAt.Before(now) {
		q.paidAt = now
	}
	q.paidAt = q.paidAt.Add(identifyEvery)
}
