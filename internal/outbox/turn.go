package outbox

import (
	"nod/cards"
	"nod/internal/records"
	"nod/session"
)

func turn(s records.Session, n *session.Notice) cards.Turn {
	return cards.Turn{
		Title: s.Name(), Words: s.Text(n.Ref), Stuck: n.Stuck,
		Listening: s.Listening(), Ended: n.Ended, RepliedBy: n.RepliedBy,
		Dismiss: buttonData(s, n.Ref, session.Dismiss), SeeAll: buttonData(s, n.Ref, session.SeeText),
	}
}

func plan(s records.Session, q *session.Question) cards.Plan {
	p := cards.Plan{Question: question(s, q), SeeAll: buttonData(s, q.Ref, session.SeeText)}
	p.Text = s.Text(q.Ref)
	return p
}

// ShowsWholeNotice reports whether each of the session's chats takes all of a notice's text, listening or not.
func (o *Sender) ShowsWholeNotice(s records.Session, n *session.Notice) bool {
	shown, fits := turn(s, n), o.Surfaces.Fits(s.People.Chats...)
	listening := shown
	shown.Listening, listening.Listening = false, true
	return shown.Whole(fits) && listening.Whole(fits)
}

// ShowsWholePlan reports whether each of the session's chats takes all of a plan on its card.
func (o *Sender) ShowsWholePlan(s records.Session, q *session.Question) bool {
	return plan(s, q).Whole(o.Surfaces.Fits(s.People.Chats...))
}

// SendText queues the portion of an agent's text that the vote names.
func (o *Sender) SendText(s records.Session, v session.Vote, text string) {
	more := numberedData(s, v.Ref, session.SeeText, v.Number+1)
	o.Send(v.Chat, cards.WholeText(s.Name(), text, v.Number, more, o.Surfaces.Fits(v.Chat)))
}
