package outbox

import (
	"context"
	"slices"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// renderIn is render for one of a post's chats.
func renderIn(s records.Session, p *session.Post, chat string, fits cards.Fits) cards.Card {
	if !slices.Contains(p.StandIns, chat) {
		return render(s, p, fits)
	}
	return cards.ForDelegate(s.People.Owner, fits, func(fits cards.Fits) cards.Card { return render(s, p, fits) })
}

// referred shows a post about a call that approvers decide.
func referred(s records.Session, p *session.Post, c *session.Call, fits cards.Fits) cards.Card {
	switch {
	case p.Kind == session.WaitingPost:
		return s.Tally(c).Line(s.Name(), c.Profile.Tool, endedAs(c))
	case p.ID != c.Card:
		return cards.Card{Lines: cards.Reply(cards.AskedAgain), Summary: cards.AskedAgain}
	}
	a := approval(s, c)
	a.AllowOnce, a.Deny = buttonData(s, c.Ref, session.Approve), buttonData(s, c.Ref, session.Reject)
	a.SeeAll = buttonData(s, c.Ref, session.Inspect)
	return s.Tally(c).Card(a, fits)
}

// wantsLink reports whether the audit log is to have a post's address. That is for teams.
func wantsLink(s records.Session, p *session.Post) bool {
	return s.People.Team != nil && (p.Kind == session.CardPost || p.Kind == session.VotePost)
}

// Link returns the address of a message, or "" if it has none or the platform does not say.
func (o *Sender) Link(ctx context.Context, chat, message string) (link string) {
	linker, ok := o.Surfaces.Of(chat).(surfaces.Linker)
	if !ok {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	link, err := linker.Link(ctx, chat, message)
	o.Tasks.Warn("find a card's link", err)
	return link
}

func (o *Sender) noteLink(chat string, ref records.PostRef) {
	o.Tasks.Go(func(ctx context.Context) {
		if link := o.Link(ctx, chat, ref.Message); link != "" {
			err := o.Sessions.Visit(ctx, ref.Session, func(s records.Session) { s.Linked(ref.Post, link) })
			o.Tasks.Warn("note a card's link", err)
		}
	})
}
