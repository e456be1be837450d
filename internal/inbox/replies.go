package inbox

import (
	"context"
	"time"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// A bare yes sent sooner than this after a card was probably meant for something else.
const minReadingTime = 2 * time.Second

// namesOption reports whether the message replies to a question with one of its options.
func (m *incoming) namesOption(ctx context.Context) (names bool, err error) {
	if m.repliesTo == nil || m.unsure != "" || m.repliesTo.Kind != session.QuestionPost {
		return false, nil
	}
	err = m.in.Sessions.Visit(ctx, m.repliesTo.Session, func(s records.Session) {
		q := s.QuestionByRef(m.repliesTo.Post)
		names = q != nil && q.Named(m.Text) != 0
	})
	return names, err
}

// bareAnswer handles a yes or no that replies to no card. With no card in play it consumes nothing.
func (m *incoming) bareAnswer(ctx context.Context) (answer session.Answer, consumed bool, err error) {
	waiting, err := m.waitingPosts(ctx)
	if err != nil {
		return answer, false, err
	}
	latest := m.chat.Latest
	if m.ReplyTo != "" || (latest != nil && !latest.Kind.Asks()) {
		latest = nil
	}
	followsPost := latest != nil && m.chat.LastWord() != nil
	var unsure []cards.Line
	switch {
	case len(waiting) == 0 && latest == nil:
		return answer, false, nil
	case len(waiting) == 0 && m.typed.Kind == surfaces.No && followsPost && latest.Kind == session.CardPost:
		// It may regret a yes.
	case len(waiting) == 0:
		// The chat's list is only a hint: say how the card ended, and decide nothing.
		m.typed.Kind, m.Text = surfaces.Question, ""
	case len(waiting) > 1:
		unsure = cards.WhichOf(len(waiting))
	case !followsPost || !latest.SamePost(waiting[0]):
		unsure = cards.Reply(cards.WhichCard)
	case (m.typed.Kind == surfaces.Yes || latest.Kind == session.QuestionPost) && m.At.Sub(latest.At) < minReadingTime:
		unsure = cards.Reply(cards.WhichCardJustCame)
	case m.mayAllow(*latest) && m.followsMissed(ctx, *latest):
		unsure = cards.Reply(cards.WhichCard)
	}
	if unsure != nil {
		err := m.mayTakeBack(ctx, m.chat.Sessions(session.CardPost, session.QuestionPost)...)
		return session.Answer{Lines: unsure}, true, err
	}
	m.repliesTo = latest
	answer, err = m.apply(ctx, latest.Session, session.OnReply)
	return answer, true, err
}

// bareObjection handles a no with more words that replies to nothing, if it comes right after a grant's card.
func (m *incoming) bareObjection(
	ctx context.Context, latest *records.PostRef,
) (answer session.Answer, consumed bool, err error) {
	if m.ReplyTo != "" || latest == nil {
		return answer, false, nil
	}
	err = m.in.Sessions.Visit(ctx, latest.Session, func(s records.Session) {
		consumed = s.People.Obeys(m.from) && s.GaveGrant(latest.Post)
	})
	if err != nil || !consumed {
		return answer, false, err
	}
	if answer, err = m.apply(ctx, latest.Session, session.OnRevoke); err != nil {
		return answer, true, err
	}
	return answer, true, m.mayTakeBack(ctx, latest.Session, m.chat.Own)
}

// waitingPosts asks the sessions which of the chat's cards and questions still wait.
func (m *incoming) waitingPosts(ctx context.Context) (all []records.PostRef, err error) {
	for _, key := range m.chat.Sessions(session.CardPost, session.QuestionPost) {
		var waiting []records.PostRef
		err := m.in.Sessions.Visit(ctx, key, func(s records.Session) {
			waiting = nil
			for _, p := range s.Posts {
				if p.Kind.Asks() && s.Open(p) && p.Copies[m.Chat] != nil {
					waiting = append(waiting, records.PostRef{Session: key, Post: p.ID})
				}
			}
		})
		if err != nil {
			return nil, err
		}
		all = append(all, waiting...)
	}
	return all, nil
}

// resume ends the pause of every session whose notice is in this chat. Only to an agent that has
// met no pause is "ok, continue" an ordinary message.
func (m *incoming) resume(ctx context.Context) (answer session.Answer, consumed bool, err error) {
	message, paused := m.forSession(), m.chat.Sessions(session.NoticePost)
	consumed = m.in.Agent == nil || m.repliesTo != nil || len(paused) > 0
	for _, key := range append(paused, m.chat.Own) {
		var resumed cards.Line
		err := m.in.Sessions.Visit(ctx, key, func(s records.Session) {
			consumed = consumed || s.WasPaused
			if line := s.Continue(message); line != nil {
				resumed = line
			}
		})
		if err != nil {
			return answer, true, err
		}
		if resumed != nil {
			answer.Lines = append(answer.Lines, resumed)
		}
	}
	if answer.Lines == nil && m.Addressed {
		answer = say(cards.NothingPaused)
	}
	return answer, consumed, nil
}
