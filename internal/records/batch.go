package records

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"nod/session"
	"nod/store"
)

// batch is transitions of one session that commit together. They may start from this process's copy
// of the session, and guess that an entry does not exist. Their result stands only once the store
// has vouched for all of that: by taking their commit or, if they have none, by a load.
type batch struct {
	*Sessions
	jobs []*job // It shrinks to those that can go together. The rest wait for the next batch.
	copy *cached

	loaded    bool     // Whether the copy has been loaded since the jobs came.
	wanted    []string // The entries that each load reads.
	standing  *session.Standing
	seats     map[session.Seat]session.Membership
	conflicts int
}

func (ss *Sessions) runBatch(jobs []*job) (finished []*job) {
	b := &batch{Sessions: ss, jobs: jobs, copy: ss.DB.cache.get(jobs[0].Key)}
	err := b.run()
	if len(b.copy.callEntries) > 0 && (b.copy.ofCall > maxCallEntryBytes || b.copy.record.IsAtRest()) {
		b.copy.dropCallEntries()
	}
	ss.DB.cache.put(b.copy)
	for _, j := range b.jobs {
		j.err = err
	}
	return b.jobs
}

func (b *batch) run() (err error) {
	if !b.mayGuess() || !b.copy.likelyCurrent() {
		_, err = b.load(nil)
	}
	for done := false; !done && err == nil; {
		done, err = b.attempt()
	}
	return err
}

func (b *batch) mayGuess() bool {
	return b.jobs[0].Brief && b.DB.absence != nil
}

// attempt applies the jobs once. Unless it is done, it has made ready for the next attempt.
func (b *batch) attempt() (done bool, err error) {
	s, count, failure := b.applyJobs()
	incomplete := s.Tx != nil && s.Incomplete()
	unfit := failure != nil || incomplete || s.Discarded()
	switch {
	case unfit && count > 1: // It has spoilt the record for those before it.
		b.jobs = b.jobs[:count-1]
		return false, nil
	case incomplete:
		return false, b.supply(s)
	}
	b.jobs = b.jobs[:count]
	if !unfit {
		return b.conclude(s)
	}
	if done, err = b.confirm(s); done {
		return true, failure
	}
	return false, err
}

// applyJobs stops after the first job that fails, or that no other can follow. It counts those that it ran.
func (b *batch) applyJobs() (s Session, count int, err error) {
	for _, j := range b.jobs {
		count++
		if s, err = b.begin(j, s); err == nil {
			err = j.Apply(s)
		}
		if err != nil || s.Incomplete() || s.Discarded() {
			return s, count, err
		}
		if s.Rechecking() {
			s.Recheck(b.Directory.Locate(j.ctx, s.People.Owner))
		}
		if s.MayForward() {
			s.Forward(b.Directory.StandIns(j.ctx, s.People.Owner))
		}
		// Whatever follows a denial must find the standing grants cut back.
		if s.Err() != nil || s.Incomplete() || s.EndsGrants() || *s.kept {
			break
		}
	}
	if s.Err() == nil && !s.Incomplete() {
		for _, claim := range b.DB.hints.claimsOf(s) {
			claim(s)
		}
	}
	return s, count, s.Err()
}

// begin starts a job's transition, where the one before it ended if there is one.
func (b *batch) begin(j *job, before Session) (s Session, err error) {
	if err := j.ctx.Err(); err != nil {
		return s, err
	}
	var record *session.Session
	if before.Tx != nil {
		record = before.Session
	} else if record, err = b.takeRecord(j); err != nil {
		return s, err
	}
	given := session.Given{
		UpSince: b.DB.UpSince(), Life: b.copy.life, Entries: b.copy.entries, Evidence: &b.copy.evidence,
		MayGuess: b.mayGuess(), Standing: b.standing, Seats: b.seats, TakenBack: b.takeBacks.of(j.Key),
	}
	if given.People, err = b.Directory.People(j.ctx, record); err != nil {
		return s, err
	}
	s = Session{Key: j.Key, kept: new(!j.Brief)}
	if before.Tx != nil {
		s.Tx = before.Then(b.Settings, given, time.Now())
	} else {
		s.Tx = record.Begin(b.Settings, given, time.Now())
	}
	return s, nil
}

// takeRecord returns a record that nobody else has.
func (b *batch) takeRecord(j *job) (record *session.Session, err error) {
	switch {
	case b.copy.record != nil:
		record, b.copy.record = b.copy.record, nil
		return record, nil
	case b.copy.revision != "":
		return session.Decode(b.copy.data)
	case j.Create != nil:
		if record, err = j.Create(); err == nil {
			record.Checked, err = b.keptMode(j.ctx, j.Key)
		}
		return record, err
	}
	b.DB.watched.Delete(j.Key)
	return nil, ErrNoSession
}

// supply fetches what the first job read and was not given.
func (b *batch) supply(s Session) (err error) {
	ctx := b.jobs[0].ctx
	switch needs := s.Needs(); {
	case len(needs.Entries) > 0:
		_, err = b.load(slices.Concat(needs.Entries, s.Guessed()))
	case len(needs.Seats) > 0:
		if b.seats == nil {
			b.seats = map[session.Seat]session.Membership{}
		}
		for _, seat := range needs.Seats {
			b.seats[seat] = b.Directory.Belongs(ctx, seat)
		}
	default:
		b.standing = new(session.Standing)
		*b.standing, err = b.loadStanding(ctx, s)
	}
	return b.failing(err)
}

// failing spares the other jobs an error that only means that the first one's caller has gone.
func (b *batch) failing(err error) error {
	if err != nil && b.jobs[0].ctx.Err() != nil {
		b.jobs = b.jobs[:1]
	}
	return err
}

// load brings the copy up to date. It reports whether the record was so already, and none of names exists.
func (b *batch) load(names []string) (asGuessed bool, err error) {
	b.wanted = append(b.wanted, names...)
	for _, j := range b.jobs {
		if j.Entries != nil {
			b.wanted = append(b.wanted, j.Entries()...)
		}
	}
	slices.Sort(b.wanted)
	b.wanted = slices.Compact(b.wanted)
	stored, err := b.DB.Store.Load(b.jobs[0].ctx, b.copy.key, b.wanted...)
	if err != nil {
		b.DB.noteUnreachable(b.jobs[0].ctx)
		return false, b.failing(fmt.Errorf("load session: %w", err))
	}
	b.loaded = true
	b.DB.hints.forgetEchoes(b.copy.key)
	current := b.copy.refresh(stored)
	if !current {
		b.standing = nil // They are read after the session, so that none outlasts a denial that it shows.
	}
	for _, name := range b.wanted {
		b.copy.setEntry(name, stored.Entries[name])
	}
	exists := func(name string) bool { return stored.Entries[name] != nil }
	return current && !slices.ContainsFunc(names, exists), nil
}

// confirm reports whether the store holds what a transition started from.
func (b *batch) confirm(s Session) (bool, error) {
	var guessed []string
	if s.Tx != nil {
		guessed = s.Guessed()
	}
	if b.loaded && len(guessed) == 0 {
		return true, nil
	}
	return b.load(guessed)
}

// conclude commits what the jobs changed, and tells of it.
func (b *batch) conclude(s Session) (done bool, err error) {
	first := b.jobs[0]
	change, err := s.End()
	if err != nil {
		return true, err
	}
	trim, err := b.DB.lastEventBefore(first.ctx, first.Key, first.trimBefore, trimPage)
	if err != nil {
		return true, err
	}
	changed := len(change.Entries) > 0 || trim > 0 || !bytes.Equal(change.Data, b.copy.data)
	if !changed || s.EndsGrants() { // Standing grants end before the commit, so it cannot vouch for that.
		if confirmed, err := b.confirm(s); !confirmed {
			return false, err
		}
	}
	if changed {
		err = b.commit(s, change, trim)
	}
	if errors.Is(err, store.ErrConflict) && b.conflicts < maxConflicts {
		b.conflicts++
		b.standing = nil
		_, err = b.load(s.Guessed())
		return false, err
	}
	if err != nil {
		b.copy.forget()
		return true, err
	}
	b.DB.watch(s)
	b.takeBacks.note(s.Key, s.TakenBack())
	glimpse := s.Glimpse()
	b.copy.glimpse.Store(glimpse)
	b.DB.hints.settle(s.Key, glimpse, changed && change.News)
	if changed || b.conflicts > 0 { // An earlier attempt may have met its own commit, whose reply was lost.
		b.Committed(s, change)
	}
	if !*s.kept {
		b.copy.record = s.Session
	}
	return true, nil
}

func (b *batch) commit(s Session, change session.Change, trim uint64) error {
	ctx := context.WithoutCancel(b.jobs[0].ctx)
	c := store.Commit{
		Key: s.Key, Expect: b.copy.revision, Life: b.copy.life, Trim: trim,
		Data: change.Data, Entries: change.Entries, WakeAt: change.WakeAt, Quiet: !change.News,
	}
	for _, e := range change.Events {
		line, err := json.Marshal(e)
		if err != nil {
			return fmt.Errorf("encode audit event: %w", err)
		}
		c.Events = append(c.Events, line)
	}
	// This comes first, so that no standing grant outlasts a denial or a revoke.
	if s.EndsGrants() && s.Workspace != "" {
		ctx, cancel := context.WithTimeout(ctx, CommitTimeout)
		defer cancel()
		if _, err := b.changeStanding(ctx, standingKey(s), change.EndGrants); err != nil {
			return err
		}
	}
	if change.News {
		b.DB.hints.expectEcho(s.Key)
	}
	if err := b.DB.commit(ctx, b.copy, c, s.Guessed()); err != nil {
		b.DB.hints.forgetEchoes(s.Key)
		return fmt.Errorf("commit session: %w", err)
	}
	for name, data := range change.Entries {
		b.copy.setEntry(name, data)
	}
	return nil
}
