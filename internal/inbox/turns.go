package inbox

import (
	"context"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
)

// answersTurn reports whether the message replies to an agent's notice.
func (m *incoming) answersTurn() bool {
	return m.repliesTo != nil && m.repliesTo.Kind.TakesInstruction()
}

// bareInstruction handles a direct message that replies to nothing. It is for an agent only if that
// one alone listens here, and its notice is the chat's latest message. With none listening it consumes nothing.
func (m *incoming) bareInstruction(ctx context.Context) (answer session.Answer, consumed bool, err error) {
	if m.in.Agent != nil || !m.Direct || m.ReplyTo != "" {
		return answer, false, nil
	}
	var listening []string
	for _, key := range m.chat.Sessions(session.TurnPost) {
		var listens bool
		err := m.in.Sessions.Visit(ctx, key, func(s records.Session) { listens = s.Notice != nil && s.Listening() })
		if err != nil {
			return answer, false, err
		}
		if listens {
			listening = append(listening, key)
		}
	}
	latest := m.chat.LastWord()
	switch {
	case len(listening) == 0:
		return answer, false, nil
	case len(listening) > 1, latest == nil, latest.Kind != session.TurnPost, latest.Session != listening[0],
		m.At.Sub(latest.At) < minReadingTime:
		return say(cards.WhichAgent), true, m.mayTakeBack(ctx)
	}
	m.repliesTo = latest
	answer, err = m.apply(ctx, latest.Session, session.OnTurnReply)
	return answer, true, err
}
