package inbox

import (
	"context"
	"slices"
	"strings"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// ownSessions are the keys of the chat's own session, and of the one that the message starts.
func (m *incoming) ownSessions() []string {
	if m.Thread == "" {
		return []string{m.chat.Own}
	}
	return []string{m.chat.Own, records.SessionKey(ChatSessionPrefix + m.Thread)}
}

// overhearers are the keys of the sessions that words to nod may be about, though their agents never get them.
func (m *incoming) overhearers() []string {
	switch {
	case m.repliesTo != nil:
		return []string{m.repliesTo.Session}
	case m.in.Agent != nil && m.Direct && m.chat.Own == "" && strings.HasPrefix(m.Chat, m.From+":"):
		return []string{records.SessionKey(firstID(m.From))} // It begins a thread under a message there.
	case m.in.Agent != nil && !m.mayHalt():
		if post := m.chat.Unremarked; post != nil && post.Session != m.chat.Own { // It comes right after that one's.
			return []string{post.Session}
		}
		return nil
	}
	keys := append(m.chat.Sessions(session.CardPost, session.QuestionPost, session.TurnPost), m.chat.LastSession)
	return slices.DeleteFunc(append(keys, m.recent...), func(key string) bool { return key == m.chat.Own })
}

// mayHalt reports whether a message that is no reply may be meant for other agents than the chat's own.
func (m *incoming) mayHalt() bool {
	objects := stances[m.typed.Kind] == session.No && m.chat.LastSession != m.chat.Own
	return m.Unreadable || m.typed.Command == "stop" || objects
}

// unreadable handles a voice note, a sticker or the like. It answers one that was meant for nod.
func (m *incoming) unreadable(ctx context.Context) (answer session.Answer, err error) {
	message, meant := m.forSession(), m.Addressed
	err = m.visitAll(ctx, append(m.ownSessions(), m.overhearers()...), func(s records.Session) {
		meant = (s.Miss(message) && message.ForNod) || meant
	})
	if meant {
		answer = say(cards.CannotRead)
	}
	return answer, err
}

// mayRegretGrant is for words that come right after a card, reply to nothing, and reach no agent.
func (m *incoming) mayRegretGrant(ctx context.Context, card *records.PostRef) error {
	if card == nil || m.ReplyTo != "" || !m.Addressed {
		return nil
	}
	if !m.Unreadable && (m.in.Agent != nil || card.Session == m.chat.Own) {
		return nil
	}
	return m.doubtGrant(ctx, *card)
}

// doubtGrant ends the grant that was given on a card, if the message is words that nod cannot make out.
func (m *incoming) doubtGrant(ctx context.Context, card records.PostRef) error {
	if m.typed.Kind != surfaces.Other {
		return nil
	}
	var lines []cards.Line
	message := m.forSession()
	err := m.in.Sessions.Visit(ctx, card.Session, func(s records.Session) { lines = s.DoubtGrant(card.Post, message) })
	if err == nil && lines != nil {
		m.in.Outbox.Reply(m.Chat, lines)
	}
	return err
}

// mayTakeBack tells the overhearers, and these sessions too, of words that go no further.
func (m *incoming) mayTakeBack(ctx context.Context, also ...string) error {
	if m.harmless {
		return nil
	}
	message := m.forSession()
	if m.in.Agent != nil && m.repliesTo == nil && m.chat.LastSession != m.chat.Own { // It may regret a press just before.
		if err := m.in.Sessions.Visit(ctx, m.chat.LastSession, func(s records.Session) { s.HoldBack(message) }); err != nil {
			return err
		}
	}
	return m.visitAll(ctx, append(m.overhearers(), also...), func(s records.Session) { s.Overhear(message) })
}

// visitAll visits each session once.
func (m *incoming) visitAll(ctx context.Context, keys []string, apply func(records.Session)) error {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		if err := m.in.Sessions.Visit(ctx, key, apply); err != nil {
			return err
		}
	}
	return nil
}
