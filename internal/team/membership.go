package team

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"nod/session"
	"nod/surfaces"
)

const (
	lookupTimeout = 3 * time.Second
	answerTTL     = 30 * time.Second
	// failureTTL keeps a platform that is down from being asked at every poll.
	failureTTL = 2 * time.Second
	// Past this many answers, those that have lapsed are dropped.
	maxAnswers = 4096
)

// Belongs says whether someone is in a group today, on any of their accounts.
func (d *Directory) Belongs(ctx context.Context, seat session.Seat) session.Membership {
	now := d.current.Load()
	members := now.settings.Members.Who
	if seat.Group != "" {
		members = now.settings.Groups[seat.Group].Members
	}
	roster, err := d.Roster(ctx)
	if err != nil {
		return session.Unsure
	}
	person := roster.Person(seat.Who)
	names := func(member string) bool { return member == person.Name || slices.Contains(person.Accounts, member) }
	if slices.ContainsFunc(members, names) && !surfaces.IsGroup(seat.Who) {
		return session.Inside
	}
	result := session.Outside
	for _, group := range members {
		for _, account := range person.Accounts {
			if !surfaces.IsGroup(group) || surfaces.NameOf(group) != surfaces.NameOf(account) {
				continue
			}
			switch d.askPlatform(ctx, question{group, account}, seat.Fresh) {
			case session.Inside:
				return session.Inside
			case session.Unsure:
				result = session.Unsure
			}
		}
	}
	return result
}

func (d *Directory) askPlatform(ctx context.Context, q question, fresh bool) session.Membership {
	platform, ok := d.Surfaces.Of(q.group).(surfaces.Directory)
	if !ok {
		return session.Outside
	}
	if cached, ok := d.answers.get(q); ok && !fresh {
		return cached
	}
	asking, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found := answer{membership: session.Outside, askedAt: time.Now()}
	switch isMember, err := platform.IsMember(asking, q.group, q.account); {
	case ctx.Err() != nil:
		return session.Unsure
	case err != nil:
		d.Tasks.Warn("ask who is in "+q.group, err)
		found = answer{membership: session.Unsure, askedAt: time.Now()}
	case isMember:
		found.membership = session.Inside
	}
	d.answers.put(q, found)
	return found.membership
}

type question struct{ group, account string }

type answer struct {
	membership session.Membership
	askedAt    time.Time
}

func (a answer) lapsed() bool {
	if a.membership == session.Unsure {
		return time.Since(a.askedAt) >= failureTTL
	}
	return time.Since(a.askedAt) >= answerTTL
}

// answers is what the platforms have lately said.
type answers struct {
	mu   sync.Mutex
	kept map[question]answer
}

func (c *answers) get(q question) (session.Membership, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a, ok := c.kept[q]
	return a.membership, ok && !a.lapsed()
}

func (c *answers) put(q question, a answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kept == nil {
		c.kept = map[question]answer{}
	}
	if len(c.kept) >= maxAnswers {
		maps.DeleteFunc(c.kept, func(_ question, a answer) bool { return a.lapsed() })
	}
	if !a.askedAt.Before(c.kept[q].askedAt) { // A slow yes must not undo a later no.
		c.kept[q] = a
	}
}
