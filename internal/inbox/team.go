package inbox

import (
	"context"
	"maps"
	"slices"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

const maxPendingShown = 30

// recognize finds out what the writer is to the team, where the settings have one.
func (m *incoming) recognize(ctx context.Context) error {
	if !m.in.Team.Settings().On() || surfaces.IsTerminal(m.Chat) {
		return nil
	}
	toWaitingLine := m.repliesTo != nil && m.repliesTo.Kind == session.WaitingPost && m.thread == nil
	if toWaitingLine && m.typed.Kind != surfaces.Command && stances[m.typed.Kind] != session.No {
		m.repliesTo = nil // It asks nothing.
	}
	if !m.Addressed && m.chat.Own == "" && m.chat.Said == 0 && len(m.chat.Open) == 0 {
		return nil // Nobody has called nod in here.
	}
	_, m.served = m.roster.Find(m.From)
	if !m.served {
		membership := m.in.Team.Belongs(ctx, session.Seat{Who: m.From})
		m.served, m.unchecked = membership == session.Inside, membership == session.Unsure
		m.known = m.known || m.served
	}
	if m.shares = m.in.Agent != nil; !m.shares {
		return nil
	}
	return m.findMine(ctx)
}

// forTeam handles what an approver may write without being served, and reports whether it did.
func (m *incoming) forTeam(ctx context.Context) (answer session.Answer, consumed bool, err error) {
	latest := m.chat.Latest
	afterOpenVote := latest != nil && latest.Kind == session.VotePost && slices.ContainsFunc(m.chat.Open, latest.SamePost)
	switch {
	case m.typed.Command == "pending" && m.Addressed && !m.known && m.inAGroup(ctx):
		answer, err = m.pending(ctx)
	case m.repliesTo != nil && m.repliesTo.Kind == session.VotePost && (m.typed.Kind != surfaces.Command || !m.known):
		answer, err = m.replyAsApprover(ctx)
	case afterOpenVote && m.typed.Kind == surfaces.Yes && m.ReplyTo == "" && (m.known || m.Addressed):
		answer = say(cards.VoteWithButtons) // Nor may it pass for a yes to the agent.
	default:
		return answer, false, nil
	}
	return answer, true, err
}

func (m *incoming) inAGroup(ctx context.Context) bool {
	for group := range m.in.Team.Settings().Groups {
		if m.in.Team.Belongs(ctx, session.Seat{Group: group, Who: m.From}) == session.Inside {
			return true
		}
	}
	return false
}

func (m *incoming) replyAsApprover(ctx context.Context) (answer session.Answer, err error) {
	message, inThread := m.forSession(), m.UnderRoot && !m.Direct
	message.ForNod = message.ForNod && (m.Direct || !leadsOrEndsWithMention.MatchString(m.Text))
	err = m.in.Sessions.Visit(ctx, m.repliesTo.Session, func(s records.Session) {
		answer = s.ReplyAsApprover(message, inThread)
	})
	if undecided := message.Stance != session.Yes && message.Stance != session.No; undecided && !inThread {
		answer = session.Answer{Lines: cards.Reply(cards.VoteWithButtons), OnlyOnce: !m.Direct}
	}
	return answer, err
}

// pending lists the cards and questions that the writer can answer.
func (m *incoming) pending(ctx context.Context) (session.Answer, error) {
	keys, err := m.sessionsNear(ctx)
	if err != nil {
		return session.Answer{}, err
	}
	var all []session.Waiting
	for _, key := range keys {
		var found []session.Waiting
		if err := m.in.Sessions.Visit(ctx, key, func(s records.Session) { found = s.WaitingFor(m.from) }); err != nil {
			return session.Answer{}, err
		}
		all = append(all, found...)
	}
	var items []cards.Waiting
	for _, w := range all[:min(len(all), maxPendingShown)] {
		if chat := m.nearest(slices.Sorted(maps.Keys(w.Messages))); chat != "" {
			w.Platform, w.Link = surfaces.NameOf(chat), m.in.Outbox.Link(ctx, chat, w.Messages[chat])
		}
		items = append(items, w.Waiting)
	}
	return session.Answer{Lines: cards.Pending(items, len(all))}, nil
}

// nearest picks, of a card's chats, the one that the writer is most likely to be able to open.
func (m *incoming) nearest(chats []string) string {
	me := m.roster.Person(m.from.Name)
	for _, chat := range slices.Concat([]string{m.Chat, me.Home}, me.Accounts, m.in.Team.ChatsAround(me), chats) {
		if slices.Contains(chats, chat) {
			return chat
		}
	}
	return ""
}

// sessionsNear lists the keys of the sessions in which something may wait for the writer.
func (m *incoming) sessionsNear(ctx context.Context) (keys []string, err error) {
	keys = m.chat.Sessions()
	var chats []string
	for _, person := range m.roster.ActedFor(m.from) {
		recent, err := m.in.Sessions.Recent(ctx, person.Name)
		if err != nil {
			return nil, err
		}
		keys, chats = append(keys, recent...), append(chats, m.in.Team.ChatsAround(person)...)
	}
	for _, chat := range slices.Compact(slices.Sorted(slices.Values(chats))) {
		record, _, err := m.in.DB.LoadChat(ctx, chat)
		if err != nil {
			return nil, err
		}
		keys = append(keys, record.Sessions(session.CardPost, session.QuestionPost, session.VotePost)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys))), nil
}

// handOver gives the cards that wait for the writer, who is now away, to their delegates.
func (m *incoming) handOver(ctx context.Context) error {
	if len(m.roster.Person(m.from.Name).Delegates) == 0 {
		return nil
	}
	chats := m.in.Team.StandIns(ctx, m.from.Name)
	keys, err := m.sessionsNear(ctx)
	for _, key := range keys {
		if err == nil {
			err = m.in.Sessions.Visit(ctx, key, func(s records.Session) {
				if s.People.Owner == m.from.Name {
					s.Forward(chats)
				}
			})
		}
	}
	return err
}
