package outbox

import (
	"nod/cards"
	"nod/internal/records"
	"nod/session"
)

// render shows a post as the session stands now.
func render(s records.Session, p *session.Post, fits cards.Fits) cards.Card {
	switch p.Kind {
	case session.NoticePost:
		return cards.Notice{
			Title: s.Name(), Cause: p.Cause, Continue: buttonData(s, p.ID, session.Continue),
			Paused: s.Paused(), Recovered: !s.Open(p),
		}.Card()
	case session.DigestPost:
		return digest(s, p).Card(fits)
	case session.QuestionPost:
		if q := s.QuestionByRef(p.ID); q != nil && q.Plan {
			return plan(s, q).Card(fits)
		} else if q != nil {
			return question(s, q).Card()
		}
	case session.TurnPost:
		if n := s.NoticeByRef(p.ID); n != nil {
			return turn(s, n).Card(fits)
		}
	case session.LostPost:
		if p.Lost == nil {
			return cards.Card{Lines: cards.Reply(cards.RanAllTheSame, s.Name(), p.Cause)}
		}
		return cards.LostReply(s.Name(), p.Lost.Text, p.Lost.Collected)
	default:
		if c := s.Referred(p); c != nil {
			return referred(s, p, c, fits)
		}
		if calls := s.Card(p.ID); len(calls) == 1 {
			return approval(s, calls[0]).Card(fits)
		} else if len(calls) > 1 {
			return batch(s, calls).Card(fits)
		}
	}
	return cards.Card{} // The transition will run again, with the entries that it needs.
}

func heading(s records.Session, c *session.Call) cards.Heading {
	return cards.Heading{Title: s.Name(), Request: c.Request, Uncounted: c.Uncounted}
}

func approval(s records.Session, c *session.Call) cards.Approval {
	a := cards.Approval{
		Heading: heading(s, c), Call: s.Shown(c), Why: c.Why, Ending: endedAs(c),
		GrantTTL: s.Settings.GrantTTL, CardTTL: c.CardTTL,
		AllowOnce:    buttonData(s, c.Ref, session.AllowOnce),
		AllowSession: buttonData(s, c.Ref, session.AllowForSession),
		Deny:         buttonData(s, c.Ref, session.Deny),
		SeeAll:       buttonData(s, c.Ref, session.SeeAll),
	}
	if c.Offer != nil {
		a.Covers, a.Work = cards.Covers(*c.Offer), c.Offer.Work
	}
	if s.OffersAlways() {
		a.AllowAlways = buttonData(s, c.Ref, session.AllowAlways)
	}
	return a
}

func batch(s records.Session, calls []*session.Call) cards.Batch {
	first := calls[0]
	b := cards.Batch{
		Heading: heading(s, first), CardTTL: first.CardTTL,
		AllowAll: buttonData(s, first.Ref, session.AllowAll), DenyAll: buttonData(s, first.Ref, session.DenyAll),
	}
	for _, c := range calls {
		b.Items = append(b.Items, cards.BatchItem{
			Call: s.Shown(c), Why: c.Why, Ending: endedAs(c),
			Allow: buttonData(s, c.Ref, session.AllowOnce), Deny: buttonData(s, c.Ref, session.Deny),
		})
	}
	return b
}

func endedAs(c *session.Call) *cards.Ending {
	if c.Status == session.Pending {
		return nil
	}
	return new(c.Ending())
}

func question(s records.Session, q *session.Question) cards.Question {
	shown := cards.Question{
		Title: s.Name(), Text: q.Text, Options: q.Options, CardTTL: q.CardTTL,
		Ended: q.Ended, Selected: q.Selected, By: q.By, Typed: q.Typed, Withdrawn: q.Withdrawn,
		FreeText: q.FreeText, Multiple: q.Multiple,
	}
	for i := range q.Options {
		shown.Data = append(shown.Data, numberedData(s, q.Ref, session.Pick, i+1))
	}
	return shown
}

// ShowsWhole reports whether each of the session's chats takes a question's card.
func (o *Sender) ShowsWhole(s records.Session, q *session.Question) bool {
	open := question(s, q)
	open.Ended = false
	return o.Surfaces.Fits(s.People.Chats...)(open.Card())
}

func digest(s records.Session, p *session.Post) cards.Digest {
	d := cards.Digest{Title: s.Name(), Earlier: p.Digest.Earlier}
	for _, item := range p.Digest.Items {
		c := s.Call(item.Call)
		if c == nil {
			continue
		}
		shown := cards.DigestItem{
			Number: item.Number, Call: s.Shown(c), Why: c.Why, Granted: item.Granted,
			SeeAll: buttonData(s, item.Ref, session.SeeAll),
		}
		if c.Retryable && s.Open(p) {
			shown.Retry = buttonData(s, item.Ref, session.AllowRetry)
		}
		d.Items = append(d.Items, shown)
	}
	return d
}

// SendWhole queues all of a call's arguments, from the part that the vote names.
func (o *Sender) SendWhole(s records.Session, v session.Vote, call cards.Call) {
	more := func(from int) string { return numberedData(s, v.Ref, v.Choice, from) }
	o.Send(v.Chat, cards.Whole(call, v.Number, more, o.Surfaces.Fits(v.Chat)))
}

// Clarify queues an answer that asks what a reply to one of a session's cards meant.
func (o *Sender) Clarify(sessionKey, chat, root string, answer session.Answer) {
	s, c := records.Session{Key: sessionKey}, answer.Clarify
	allow, deny := buttonData(s, c.Post, session.AllowAll), numberedData(s, c.Post, session.DenyWithNote, c.Note)
	card := cards.Clarify(answer.Lines, c.Calls, allow, deny)
	if !o.Surfaces.Fits(chat)(card) { // The card that it answers lists the calls too.
		card.Lines = card.Lines[:1]
	}
	card.ReplyTo = root
	o.Send(chat, []cards.Card{card})
}
