package inbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"nod/internal/records"
	"nod/internal/work"
	"nod/session"
	"nod/surfaces"
)

const (
	// gapMargin allows for the platform's clock, and for a dead connection that went unnoticed.
	gapMargin = 5 * time.Minute
	// hearingPatience is how long a call waits for a surface that is connecting.
	hearingPatience = 4 * time.Second
	hearingPoll     = 100 * time.Millisecond
	// hearingBeat is how often a process that hears says so again.
	hearingBeat = 5 * time.Minute
)

// ErrNotHearing is why CatchUp fails while a platform is out of reach.
var ErrNotHearing = errors.New("nod is not receiving from the platform")

// KeepHearing records when a surface receives and when not, until ctx ends.
func (in *Inbox) KeepHearing(ctx context.Context, name string, history surfaces.History) {
	var noted, due time.Time
	for work.Sleep(ctx, hearingPoll) {
		since := history.HeardSince()
		if since.Equal(noted) && (since.IsZero() || time.Now().Before(due)) {
			continue
		}
		if _, err := in.DB.NoteHearing(ctx, name, since); err != nil {
			work.Sleep(ctx, time.Second) // The sweep reports a store that is down.
			continue
		}
		if !since.IsZero() {
			in.unreachable.Delete(name)
		}
		if !since.IsZero() && !since.Equal(noted) {
			in.Tasks.Go(func(ctx context.Context) { in.Tasks.Warn("catch up with "+name, in.catchUpAtHome(ctx, name, history)) })
		}
		noted, due = since, time.Now().Add(hearingBeat)
	}
}

// catchUpAtHome reads each owner's chat in which a card waits, since its no may have fallen in a gap.
func (in *Inbox) catchUpAtHome(ctx context.Context, name string, history surfaces.History) error {
	roster, failures := in.Team.Roster(ctx)
	for _, owner := range roster {
		for _, chat := range append([]string{owner.Home}, owner.Accounts...) {
			if surfaces.NameOf(chat) != name {
				continue
			}
			record, _, err := in.DB.LoadChat(ctx, chat)
			if err == nil && len(record.Sessions(session.CardPost)) > 0 {
				err = in.CatchUp(ctx, history, chat, Asker{Owner: owner.Name})
			}
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// Asker is the session whose call waits for CatchUp.
type Asker struct {
	Key, Owner string
	Foreign    bool // It has no chat on the platform, so a history that is lost ends none of its grants.
}

// readMark says that all of a chat had been read at some time, and since when this process heard then.
type readMark struct {
	at, heardSince time.Time
}

// SeemsCaughtUp reports, with no I/O, that CatchUp has succeeded and nothing shows a gap since. Where
// another replica receives, that holds only for a moment.
func (in *Inbox) SeemsCaughtUp(history surfaces.History, chat string) bool {
	stored, _ := in.readMarks.Load(chat)
	mark, found := stored.(readMark)
	since := history.HeardSince()
	return found && since.Equal(mark.heardSince) && (!since.IsZero() || time.Since(mark.at) < time.Second)
}

// CatchUp returns nil once all that was written in a chat has been taken into account.
func (in *Inbox) CatchUp(ctx context.Context, history surfaces.History, chat string, asker Asker) error {
	hearing, err := in.awaitHearing(ctx, surfaces.NameOf(chat), history)
	if err != nil {
		return err
	}
	mark := readMark{time.Now(), history.HeardSince()}
	if err := in.readGaps(ctx, history, chat, hearing, asker); err != nil {
		return err
	}
	in.readMarks.Store(chat, mark)
	return nil
}

func (in *Inbox) readGaps(
	ctx context.Context, history surfaces.History, chat string, hearing records.Hearing, asker Asker,
) error {
	record, _, err := in.DB.LoadChat(ctx, chat)
	readTo := cmp.Or(record.ReadTo, record.UsedAt)
	gap := hearing.After(readTo)
	if err != nil || readTo.IsZero() || gap.To.IsZero() { // Where nod has never been, no session can be addressed.
		return err
	}

	since := slices.MaxFunc([]time.Time{gap.From, readTo}, time.Time.Compare).Add(-gapMargin)
	missed, err := history.Missed(ctx, chat, since)
	onlyBeforeNod := len(hearing.Gaps) == 1 && gap.From.IsZero()
	switch lost := errors.Is(err, surfaces.ErrPermanent); {
	case err == nil:
		err = in.readMissed(ctx, chat, missed, asker)
	case lost && onlyBeforeNod:
		err = nil
	case lost && !asker.Foreign:
		in.Tasks.Warn("read what was missed, so any grants end", err)
		err = in.lose(ctx, chat, record, gap, asker)
	}
	if err != nil {
		return err
	}
	return in.DB.ChangeChat(ctx, chat, nil, func(c *records.Chat) { c.ReadTo = gap.To })
}

// awaitHearing returns a surface's gaps, once some replica receives from it. Calls wait for that only
// until one has waited in vain.
func (in *Inbox) awaitHearing(ctx context.Context, name string, history surfaces.History) (records.Hearing, error) {
	for giveUp := time.Now().Add(hearingPatience); ; {
		hearing, heard, err := in.hears(ctx, name, history)
		if heard || err != nil {
			in.unreachable.Delete(name)
			return hearing, err
		}
		if _, known := in.unreachable.Load(name); known || time.Now().After(giveUp) {
			in.unreachable.Store(name, true)
			return hearing, ErrNotHearing
		}
		if !work.Sleep(ctx, hearingPoll) {
			return hearing, ErrNotHearing
		}
	}
}

// hears returns a surface's gaps, and whether some replica receives from it now.
func (in *Inbox) hears(ctx context.Context, name string, history surfaces.History) (records.Hearing, bool, error) {
	since := history.HeardSince()
	hearing, err := in.DB.NoteHearing(ctx, name, since)
	if err != nil || !since.IsZero() {
		return hearing, true, err
	}
	heard, err := in.DB.HeardByHolder(ctx, name, hearing)
	return hearing, heard, err
}

// NotReceiving names the surfaces from which no replica is known to receive.
func (in *Inbox) NotReceiving(ctx context.Context, all surfaces.Set) (names []string) {
	for name, surface := range all {
		if history, can := surface.(surfaces.History); can {
			if _, heard, err := in.hears(ctx, name, history); !heard && err == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}
