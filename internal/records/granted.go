package records

import (
	"context"
	"maps"
	"slices"
	"time"

	"nod/session"
)

// grantedUntil says, by key, how long each of an owner's sessions may hold a grant.
type grantedUntil map[string]time.Time

// NoteGranted lists a session that has just been given a grant, so that "revoke all" finds it however many
// sessions begin after it.
func (ss *Sessions) NoteGranted(ctx context.Context, owner, key string) error {
	now := time.Now().UTC()
	_, err := Change(ctx, ss.DB, grantedPrefix+session.HashID(owner), func(list *grantedUntil) {
		if *list == nil {
			*list = grantedUntil{}
		}
		maps.DeleteFunc(*list, func(_ string, until time.Time) bool { return until.Before(now) })
		(*list)[key] = now.Add(max(ss.Settings.GrantTTL, session.RetryTTL))
	})
	return err
}

// Granted returns the keys of an owner's sessions that may hold a grant.
func (ss *Sessions) Granted(ctx context.Context, owner string) ([]string, error) {
	list, err := Load[grantedUntil](ctx, ss.DB, grantedPrefix+session.HashID(owner))
	return slices.Collect(maps.Keys(list)), err
}
