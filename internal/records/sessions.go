package records

import (
	"context"
	"errors"
	"slices"
	"time"

	"nod/presence"
	"nod/session"
)

const maxRecentSessions = 20

// ErrNoSession means that a key holds no session.
var ErrNoSession = errors.New("there is no such session")

// Directory knows the people around a session.
type Directory interface {
	People(ctx context.Context, s *session.Session) (session.People, error)
	Locate(ctx context.Context, owner string) presence.State
	StandIns(ctx context.Context, owner string) (chats []string)
	Belongs(ctx context.Context, seat session.Seat) session.Membership
}

// Sessions loads a session, applies a transition and commits what changed.
type Sessions struct {
	DB        *DB
	Directory Directory
	Settings  session.Settings
	// Committed is told of each commit, and of one that may have been made. It must not block.
	Committed func(Session, session.Change)

	takeBacks takeBacks
}

// Session is a stored session during one transition.
type Session struct {
	*session.Tx
	Key string

	kept *bool
}

// Keep lets the caller of a brief transition use the session after Apply has returned.
func (s Session) Keep() {
	*s.kept = true
}

// Transition is one change to a session.
type Transition struct {
	Key     string
	Entries func() []string                  // If set, names those that Apply is known to read.
	Create  func() (*session.Session, error) // If set, makes the session when there is none.
	// Apply does no I/O. It may run more than once, each time on a fresh copy. If it fails, nothing commits.
	Apply func(Session) error
	// Brief saves a load, and lets transitions share a commit. Apply may then first run on a session that is long
	// out of date, so only its last run may count. Nothing that it reached through the session may be used later.
	Brief bool

	trimBefore time.Time // If set, the audit events from before it go.
}

// SessionKey is the key of the session with this id.
func SessionKey(id string) string {
	return SessionPrefix + session.HashID(id)
}

// Update is Run for the usual transition.
func (ss *Sessions) Update(ctx context.Context, key string, apply func(Session) error) error {
	return ss.Run(ctx, Transition{Key: key, Apply: apply})
}

// Visit is Update for a key from a hint, whose session may not exist.
func (ss *Sessions) Visit(ctx context.Context, key string, apply func(Session)) error {
	return ss.visit(ctx, Transition{Key: key}, apply)
}

// VisitBriefly is Visit with a brief transition.
func (ss *Sessions) VisitBriefly(ctx context.Context, key string, apply func(Session)) error {
	return ss.visit(ctx, Transition{Key: key, Brief: true}, apply)
}

func (ss *Sessions) visit(ctx context.Context, tr Transition, apply func(Session)) error {
	if tr.Key == "" {
		return nil
	}
	tr.Apply = func(s Session) error {
		apply(s)
		return nil
	}
	if err := ss.Run(ctx, tr); !errors.Is(err, ErrNoSession) {
		return err
	}
	return nil
}

// Run applies a transition to the stored session until its commit meets no conflict.
func (ss *Sessions) Run(ctx context.Context, tr Transition) error {
	return ss.DB.queues.await(&job{Transition: tr, ctx: ctx, done: make(chan struct{})}, ss.runBatch)
}

// Glimpse returns a session as this process last saw it, which may be long ago, or nil.
func (ss *Sessions) Glimpse(key string) *session.Glimpse {
	return ss.DB.cache.get(key).glimpse.Load()
}

// NoteRecent adds a session to the short list of its owner's that status shows.
func (ss *Sessions) NoteRecent(ctx context.Context, owner, key string) error {
	const staysListedSeconds = 60 // A hook opens its session again with each call.
	listedAt, now := &ss.DB.cache.get(key).listedAt, time.Now().Unix()
	if now-listedAt.Load() < staysListedSeconds {
		return nil
	}
	_, err := Change(ctx, ss.DB, recentPrefix+session.HashID(owner), func(keys *[]string) {
		if !slices.Contains(*keys, key) {
			*keys = append((*keys)[max(0, len(*keys)+1-maxRecentSessions):], key)
		}
	})
	if err == nil {
		listedAt.Store(now)
	}
	return err
}

// Recent returns the keys of an owner's latest sessions, newest first.
func (ss *Sessions) Recent(ctx context.Context, owner string) ([]string, error) {
	keys, err := Load[[]string](ctx, ss.DB, recentPrefix+session.HashID(owner))
	slices.Reverse(keys)
	return keys, err
}
