package inbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"nod/cards"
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
	case lost:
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

func (in *Inbox) readMissed(ctx context.Context, chat string, missed []surfaces.Message, asker Asker) error {
	askAgain := false
	for _, message := range missed {
		m, seen, err := in.load(ctx, message)
		switch {
		case err != nil:
		case m.Edited && seen != nil:
			err = in.Message(ctx, message)
		case seen != nil || !m.known:
		case m.takesBack() != nil:
			err = m.takeBackLate(ctx, asker)
		case m.deniesCard(ctx):
			err = in.Message(ctx, message)
		default:
			err = m.doubtLate(ctx)
			askAgain = askAgain || m.Addressed && m.typed.Kind != surfaces.Pleasantry
		}
		if err != nil {
			return err
		}
	}
	if askAgain {
		in.Outbox.Reply(chat, cards.Reply(cards.MissedMessage))
	}
	return nil
}

// doubtLate handles missed words. They stay unseen, since the platform may yet bring them.
func (m *incoming) doubtLate(ctx context.Context) error {
	late := m.forSession()
	late.ID = "missed/" + m.ID
	keys := append(m.overhearers(), m.chat.Own, m.addressed())
	return m.visitAll(ctx, keys, func(s records.Session) { s.Handle(late, session.OnMissed) })
}

// deniesCard reports whether the message is a no to one card, which is safe to obey late.
func (m *incoming) deniesCard(ctx context.Context) bool {
	if m.repliesTo == nil || m.Edited || stances[m.typed.Kind] != session.No || m.aimInThread(ctx) != nil {
		return false
	}
	return m.unsure == "" && m.repliesTo.Kind == session.CardPost
}

// followsMissed reports whether someone may have written since a post, while nod was not listening. For a
// message in a thread, only that thread counts.
func (m *incoming) followsMissed(ctx context.Context, post records.PostRef) (follows bool) {
	err := m.in.Outbox.Call(ctx, m.Chat, func(ctx context.Context, s surfaces.Surface) error {
		history, can := s.(surfaces.History)
		if !can || !history.HeardSince().After(post.At) {
			return nil
		}
		missed, err := history.Missed(ctx, m.Chat, post.At)
		follows = slices.ContainsFunc(missed, func(other surfaces.Message) bool {
			return other.ID != m.ID && !other.At.Before(post.At) && (!m.UnderRoot || other.ReplyTo == m.ReplyTo)
		})
		return err
	})
	return follows || err != nil
}

// takesBack returns the part of a command that is safe to obey late and out of order, if it has one.
func (m *incoming) takesBack() session.Handler {
	switch name := m.typed.Command; {
	case !m.forNod():
		return nil
	case name == "revoke":
		return session.OnRevoke
	case name == "stop":
		return session.OnMissedStop
	case name == "mode" && m.typed.Arg == "ask":
		return session.OnMode
	case name == "mode" && m.typed.Arg == "auto":
		return session.OnMissedAuto
	case name == "new": // Forgetting would end later denials too.
		return func(t *session.Tx, m session.Message) []cards.Line {
			session.OnMissedStop(t, m)
			return session.OnRevoke(t, m)
		}
	}
	return nil
}

// takeBackLate applies a missed command to every session that it may have addressed: others may
// have posted in the chat since.
func (m *incoming) takeBackLate(ctx context.Context, asker Asker) error {
	keys, err := m.in.sessionsAround(ctx, m.chat, asker)
	if m.repliesTo != nil && !m.toAll() {
		keys = []string{m.repliesTo.Session}
	}
	revoked, failure := m.revokeStanding(ctx)
	obeyed, err := revoked != nil, cmp.Or(err, failure)
	for _, key := range keys {
		if err == nil {
			var answer session.Answer
			answer, err = m.apply(ctx, key, m.takesBack())
			obeyed = obeyed || (len(answer.Lines) > 0 && !answer.OnlyOnce)
		}
	}
	if err != nil || !obeyed {
		return err
	}
	return m.finish(ctx, say(cards.MissedTakeBack, m.typed.Command))
}

// lose ends the grants that a message in a gap could have ended.
func (in *Inbox) lose(ctx context.Context, chat string, record records.Chat, gap records.Gap, asker Asker) error {
	keys, err := in.sessionsAround(ctx, record, asker)
	if err == nil && record.Said > 0 {
		keys, err = in.withSharers(ctx, chat, keys)
	}
	ended, failure := in.Sessions.RevokeStanding(ctx, asker.Owner)
	err = cmp.Or(err, failure)
	for _, key := range keys {
		err = cmp.Or(err, in.Sessions.Visit(ctx, key, func(s records.Session) {
			if s.Once("lost/"+chat+"/"+gap.To.String()) && session.OnLost(s.Tx) {
				ended = true
			}
		}))
	}
	if err == nil && ended {
		in.Outbox.Reply(chat, cards.Reply(cards.LostMessages))
	}
	return err
}

// sessionsAround lists the keys of the sessions that a command in a chat may have been for.
func (in *Inbox) sessionsAround(ctx context.Context, chat records.Chat, asker Asker) ([]string, error) {
	recent, err := in.Sessions.Recent(ctx, asker.Owner)
	waiting := chat.Sessions(session.CardPost, session.QuestionPost, session.TurnPost)
	keys := slices.Concat([]string{asker.Key, chat.Own, chat.LastSession}, waiting, recent)
	slices.Sort(keys)
	return slices.Compact(keys), err
}
