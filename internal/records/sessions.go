package records

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"nod/auto"
	"nod/presence"
	"nod/session"
	"nod/store"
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
}

// Session is a stored session during one transition.
type Session struct {
	*session.Tx
	Key string
}

// Transition is one change to a session.
type Transition struct {
	Key     string
	Entries []string                         // Those that Apply is known to read.
	Create  func() (*session.Session, error) // If set, makes the session when there is none.
	// Apply does no I/O. It may run more than once, each time on a fresh copy. If it fails, nothing commits.
	Apply func(Session) error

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
	if key == "" {
		return nil
	}
	err := ss.Update(ctx, key, func(s Session) error {
		apply(s)
		return nil
	})
	if errors.Is(err, ErrNoSession) {
		return nil
	}
	return err
}

// Run applies a transition to the stored session until its commit meets no conflict.
func (ss *Sessions) Run(ctx context.Context, tr Transition) error {
	attempts := 0
	return ss.DB.retryOnConflict(ctx, tr.Key, func() error {
		attempts++
		s, stored, err := ss.apply(ctx, &tr)
		if err != nil || s.Discarded() {
			return err
		}
		if s.Rechecking() {
			s.Recheck(ss.Directory.Locate(ctx, s.People.Owner))
		}
		if s.MayForward() {
			s.Forward(ss.Directory.StandIns(ctx, s.People.Owner))
		}
		change, err := s.End()
		if err != nil {
			return err
		}
		ss.DB.watch(s)
		trim, err := ss.DB.lastEventBefore(ctx, tr.Key, tr.trimBefore, trimPage)
		if err != nil {
			return err
		}
		changed := len(change.Entries) > 0 || trim > 0 || !bytes.Equal(change.Data, stored.Data)
		if changed {
			err = ss.commit(ctx, s, change, store.Commit{Expect: stored.Revision, Life: stored.Life, Trim: trim})
		}
		// An earlier attempt may have met its own commit, whose reply was lost.
		if err == nil && (changed || attempts > 1) {
			ss.Committed(s, change)
		}
		return err
	})
}

// apply runs the transition again until it has been given all that it needs.
func (ss *Sessions) apply(ctx context.Context, tr *Transition) (s Session, stored store.Record, err error) {
	given := session.Given{Seats: map[session.Seat]session.Membership{}}
	for {
		if given.Entries == nil {
			if stored, err = ss.DB.Store.Load(ctx, tr.Key, tr.Entries...); err != nil {
				return s, stored, fmt.Errorf("load session: %w", err)
			}
			// Standing grants are read after the session, so that none outlasts a denial that it shows.
			given = session.Given{Entries: make(map[string][]byte, len(tr.Entries)), Seats: given.Seats}
			for _, name := range tr.Entries {
				given.Entries[name] = stored.Entries[name]
			}
		}
		if s, err = ss.begin(ctx, tr, stored, given); err != nil {
			return s, stored, err
		}
		err = tr.Apply(s)
		switch needs := s.Needs(); {
		case len(needs.Entries) > 0:
			tr.Entries = slices.Concat(tr.Entries, needs.Entries)
			given.Entries = nil
		case len(needs.Seats) > 0:
			for _, seat := range needs.Seats {
				given.Seats[seat] = ss.Directory.Belongs(ctx, seat)
			}
		case needs.Standing:
			standing, err := Load[session.Standing](ctx, ss.DB, standingKey(s))
			if err != nil {
				return s, stored, err
			}
			given.Standing = &standing
		default:
			return s, stored, err
		}
	}
}

func (ss *Sessions) begin(
	ctx context.Context, tr *Transition, stored store.Record, given session.Given,
) (Session, error) {
	record, err := ss.decode(ctx, tr, stored)
	if err != nil {
		return Session{}, err
	}
	if given.People, err = ss.Directory.People(ctx, record); err != nil {
		return Session{}, err
	}
	now := time.Now()
	given.UpSince, given.Life = ss.DB.UpSince(), stored.Life
	return Session{record.Begin(ss.Settings, given, now), tr.Key}, nil
}

func (ss *Sessions) decode(ctx context.Context, tr *Transition, stored store.Record) (*session.Session, error) {
	switch {
	case stored.Revision != "":
		return session.Decode(stored.Data)
	case tr.Create != nil:
		record, err := tr.Create()
		if err == nil {
			record.Checked, err = Load[auto.Mode](ctx, ss.DB, modeKey(tr.Key))
		}
		return record, err
	}
	ss.DB.watched.Delete(tr.Key)
	return nil, ErrNoSession
}

func (ss *Sessions) commit(ctx context.Context, s Session, change session.Change, c store.Commit) error {
	c.Key, c.Data, c.Entries, c.WakeAt, c.Quiet = s.Key, change.Data, change.Entries, change.WakeAt, !change.News
	for _, e := range change.Events {
		line, err := json.Marshal(e)
		if err != nil {
			return fmt.Errorf("encode audit event: %w", err)
		}
		c.Events = append(c.Events, line)
	}
	// This comes first, so that no standing grant outlasts a denial or a revoke.
	if change.EndsGrants() && s.Workspace != "" {
		if _, err := Change(ctx, ss.DB, standingKey(s), change.EndGrants); err != nil {
			return err
		}
	}
	if err := ss.DB.commit(ctx, c); err != nil {
		return fmt.Errorf("commit session: %w", err)
	}
	if change.News {
		ss.DB.hints.notify(s.Key)
	}
	return nil
}

// standingKey is the record of what "Always allow here" has given for the session's owner and workspace.
func standingKey(s Session) string {
	return standingPrefix + session.HashID(s.People.Owner+"\x00"+s.Workspace)
}

// KeepStanding saves the grant of a call that was always allowed, once that has committed. It
// reports whether the grant stands.
func (ss *Sessions) KeepStanding(ctx context.Context, s Session, c *session.Call) (stands bool, err error) {
	_, err = Change(ctx, ss.DB, standingKey(s), func(kept *session.Standing) { stands = kept.Keep(c) })
	return stands && err == nil, err
}

// NoteRecent adds a session to the short list of its owner's that status shows.
func (ss *Sessions) NoteRecent(ctx context.Context, owner, key string) error {
	_, err := Change(ctx, ss.DB, recentPrefix+session.HashID(owner), func(keys *[]string) {
		if !slices.Contains(*keys, key) {
			*keys = append((*keys)[max(0, len(*keys)+1-maxRecentSessions):], key)
		}
	})
	return err
}

// Recent returns the keys of an owner's latest sessions, newest first.
func (ss *Sessions) Recent(ctx context.Context, owner string) ([]string, error) {
	keys, err := Load[[]string](ctx, ss.DB, recentPrefix+session.HashID(owner))
	slices.Reverse(keys)
	return keys, err
}
