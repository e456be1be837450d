package slack

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	presenceTimeout = 750 * time.Millisecond // A session is locked meanwhile.
	presenceLife    = 10 * time.Second       // Slack allows about 50 look-ups a minute.
)

// presenceCache keeps failures too, so that a slow Slack costs one wait and not one for each call.
type presenceCache struct {
	sightings sync.Map // By user.
	lookups   singleflight.Group
}

type sighting struct {
	active bool
	err    error
	until  time.Time
}

func (s *surface) Active(ctx context.Context, account string) (bool, error) {
	user, _, thread, _ := parseChat(account)
	if user == "" || thread != "" {
		return false, fmt.Errorf("%q is not of the form slack:U0123", account)
	}
	active, err, _ := s.presence.lookups.Do(user, func() (any, error) {
		cached, _ := s.presence.sightings.Load(user)
		seen, _ := cached.(sighting)
		if !s.now().Before(seen.until) {
			seen = s.lookUp(ctx, user)
			s.presence.sightings.Store(user, seen)
		}
		return seen.active, seen.err
	})
	return active.(bool), err
}

func (s *surface) lookUp(ctx context.Context, user string) (seen sighting) {
	// Others share the result, so one caller's leaving must not spoil it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), presenceTimeout)
	defer cancel()
	seen.err = s.api.call(ctx, "users.getPresence", func(ctx context.Context) error {
		answer, err := s.api.web.GetUserPresenceContext(ctx, user)
		if err != nil {
			return err
		}
		if seen.active = answer.Presence == "active"; !seen.active && answer.Presence != "away" {
			return errEmptyAnswer
		}
		return nil
	})
	seen.until = s.now().Add(max(presenceLife, failureOf(seen.err).retryAfter))
	return seen
}
