package inbox

import (
	"cmp"
	"context"
	"slices"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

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
			err = cmp.Or(m.regretLate(ctx, missed), m.doubtLate(ctx))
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

// regretLate is for a message that replies to a card or came right after it, since a grant may have been given.
func (m *incoming) regretLate(ctx context.Context, missed []surfaces.Message) error {
	if m.repliesTo != nil {
		return m.doubtGrant(ctx, *m.repliesTo)
	}
	card := m.chat.LastWordAt(m.At)
	if card == nil {
		return nil
	}
	isBetween := func(other surfaces.Message) bool {
		return other.From != m.From && other.At.After(card.At) && other.At.Before(m.At)
	}
	if slices.ContainsFunc(missed, isBetween) {
		return nil
	}
	if stances[m.typed.Kind] != session.No {
		return m.mayRegretGrant(ctx, card)
	}
	_, _, err := m.bareObjection(ctx, card)
	return err
}

// doubtLate handles missed words. They stay unseen, since the platform may yet bring them.
func (m *incoming) doubtLate(ctx context.Context) error {
	late := m.forSession()
	late.ID = "missed/" + m.ID
	keys := append(m.overhearers(), m.chat.Own, m.chat.LastSession, m.addressed())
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
		var since []string
		for _, other := range missed {
			if other.ID != m.ID && !other.At.Before(post.At) && (!m.UnderRoot || other.ReplyTo == m.ReplyTo) {
				since = append(since, seenEntry(other.ID))
			}
		}
		if err != nil || since == nil {
			return err
		}
		_, seen, err := m.in.DB.LoadChat(ctx, m.Chat, since...)
		follows = !m.UnderRoot || slices.ContainsFunc(since, func(name string) bool { return seen[name] == nil })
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
	if err := m.aimRevoke(ctx); err != nil {
		return err
	}
	keys, err := m.in.sessionsAround(ctx, m.chat, asker.Key, asker.Owner, m.from.Name)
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

// lose ends the grants that a message in a gap could have ended: the asker's, and those of whoever's home the chat is.
func (in *Inbox) lose(ctx context.Context, chat string, record records.Chat, gap records.Gap, asker Asker) error {
	roster, err := in.Team.Roster(ctx)
	if err != nil {
		return err
	}
	owners := []string{asker.Owner}
	for _, owner := range roster {
		if owner.Home == chat && owner.Name != asker.Owner {
			owners = append(owners, owner.Name)
		}
	}
	keys, err := in.sessionsAround(ctx, record, asker.Key, owners...)
	if err == nil && record.Said > 0 {
		keys, err = in.withSharers(ctx, chat, keys)
	}
	ended := false
	for _, owner := range owners {
		revoked, failure := in.Sessions.RevokeStanding(ctx, owner)
		ended, err = ended || revoked, cmp.Or(err, failure)
	}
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
func (in *Inbox) sessionsAround(
	ctx context.Context, chat records.Chat, key string, owners ...string,
) ([]string, error) {
	keys := chat.Sessions(session.CardPost, session.QuestionPost, session.TurnPost)
	keys = append(keys, key, chat.Own, chat.LastSession)
	for _, owner := range owners {
		recent, err := in.Sessions.Recent(ctx, owner)
		if err != nil {
			return nil, err
		}
		granted, err := in.Sessions.Granted(ctx, owner)
		if err != nil {
			return nil, err
		}
		keys = slices.Concat(keys, recent, granted)
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}
