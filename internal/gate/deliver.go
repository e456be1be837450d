package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"nod/cards"
	"nod/session"
	"nod/surfaces"
)

// sendUnsent queues what the session owes to each chat.
func (g *Gate) sendUnsent(s scene) {
	for _, chat := range s.UnsentChats() {
		g.queueDelivery(s.key, chat)
	}
}

func (g *Gate) queueDelivery(key, chat string) {
	g.enqueue(chat, job{name: key, send: func(ctx context.Context) error {
		if chat != g.local(chat) {
			return g.deliverElsewhere(ctx, key, chat)
		}
		return g.inChat(ctx, chat, func() error { return g.deliver(ctx, key, chat) })
	}})
}

// delivery is one version of a post, on its way to a chat.
type delivery struct {
	ref     postRef
	version int
	open    bool
	card    cards.Card
}

// deliver posts or edits the oldest thing that a session owes to a chat. Its commit queues the next.
func (g *Gate) deliver(ctx context.Context, key, chatID string) error {
	// A post that is cut off may still arrive, and nothing could edit it.
	finishing, abandon := outlasting(ctx, sendGrace)
	defer abandon()
	// A process that stalls past its lease does not go on to send.
	leaseEnd := time.Now().Add(sendLease)
	leased, cancel := context.WithDeadline(finishing, leaseEnd)
	defer cancel()
	d, err := g.nextDelivery(leased, key, chatID)
	if err != nil || d == nil {
		return err
	}
	var failure error
	isNew := d.ref.Message == ""
	if isNew {
		var posted surfaces.Posted
		posted, failure = g.postTo(leased, chatID, d.card)
		d.ref.Message, d.ref.At = posted.ID, posted.At
	} else {
		failure = g.edit(leased, chatID, d.ref.Message, d.card)
	}
	if failure != nil && !errors.Is(failure, surfaces.ErrPermanent) {
		if isNew || time.Now().Before(leaseEnd) {
			return failure
		}
		// The edit may have arrived all the same, after another replica's. Nobody knows what the message shows.
		d.version, failure = 0, nil
	}
	// The chat has it now. Say so even if nod is stopping or the store falters, or it would be posted twice.
	note := func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
		defer cancel()
		if isNew && failure == nil {
			if err := g.endSend(ctx, chatID, &d.ref); err != nil {
				return err
			}
			isNew = false
		}
		return g.noteDelivery(ctx, chatID, d, failure)
	}
	err = persist(ctx, job{send: func(ctx context.Context) error {
		err := note(ctx)
		if err != nil {
			g.awaitChat(ctx, chatID)
		}
		return err
	}})
	return cmp.Or(err, failure)
}

// awaitChat returns when the store answers for a chat. Until then, nothing can be posted there anyway.
func (g *Gate) awaitChat(ctx context.Context, chatID string) {
	for {
		if _, err := g.cfg.Store.Load(ctx, chatKey(chatID)); err == nil || !sleep(ctx, firstSendRetry) {
			return
		}
	}
}

func (g *Gate) noteDelivery(ctx context.Context, chatID string, d *delivery, failure error) error {
	if !d.open {
		if err := g.closeInChat(ctx, chatID, d.ref); err != nil {
			return err
		}
	}
	var stray *cards.Card // What to show in a message that the session will not edit.
	err := g.updateIfAny(ctx, d.ref.Session, func(s scene) error {
		stray = nil
		switch p := s.Post(d.ref.Post); {
		case failure != nil:
			if p != nil && p.Copies[chatID] != nil && p.Copies[chatID].Sender == g.id {
				s.Undeliverable(d.ref.Post, chatID, d.version, g.masker.Mask(failure.Error()))
			}
		case s.Sent(d.ref.Post, chatID, g.id, session.Copy{Message: d.ref.Message, Version: d.version}):
		case p != nil:
			stray = &cards.Card{Lines: say("This was posted twice. Use the other message.")}
		case slices.Contains(asking, d.ref.Kind):
			if final := g.render(s, &session.Post{ID: d.ref.Post, Kind: d.ref.Kind}, g.fits(chatID)); final.Text() != d.card.Text() {
				stray = &final
			}
		}
		return nil
	})
	if err == nil && stray != nil {
		g.enqueue(chatID, job{send: func(ctx context.Context) error { return g.edit(ctx, chatID, d.ref.Message, *stray) }})
	}
	return err
}

// nextDelivery renders what to send next, if anything is ready. A card's list of calls is
// committed here, before any chat has it.
func (g *Gate) nextDelivery(ctx context.Context, key, chatID string) (d *delivery, err error) {
	var wait time.Duration
	err = g.updateIfAny(ctx, key, func(s scene) error {
		d, wait = nil, 0
		p := s.NextUnsent(chatID, g.id)
		if p == nil {
			return nil
		}
		fitsAll := g.fits(slices.Collect(maps.Keys(p.Copies))...)
		var sealed bool
		if sealed, wait = s.Seal(p, func(calls []*session.Call) bool { return g.batch(s, calls).Whole(fitsAll) }); sealed {
			s.Lease(p, chatID, g.id, sendLease)
			ref := postRef{Session: key, Post: p.ID, Kind: p.Kind, Message: p.Copies[chatID].Message}
			d = &delivery{ref, p.Version, s.Open(p), g.render(s, p, g.fits(chatID))}
		}
		return nil
	})
	if wait > 0 {
		g.spawn(func(ctx context.Context) {
			if sleep(ctx, wait) {
				g.queueDelivery(key, chatID)
			}
		})
	}
	return d, err
}

// withSurface calls the surface of a chat, with a time limit.
func (g *Gate) withSurface(ctx context.Context, chatID string, call func(context.Context, surfaces.Surface) error) error {
	surface := g.surfaceOf(chatID)
	if surface == nil {
		return fmt.Errorf("%s is not one of nod's surfaces: %w", platformOf(chatID), surfaces.ErrPermanent)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return call(ctx, surface)
}

func (g *Gate) edit(ctx context.Context, chatID, message string, card cards.Card) error {
	return g.withSurface(ctx, chatID, func(ctx context.Context, s surfaces.Surface) error {
		return s.Edit(ctx, chatID, message, card)
	})
}

// postTo sends a message. endSend must follow once it has arrived.
func (g *Gate) postTo(ctx context.Context, chatID string, card cards.Card) (posted surfaces.Posted, err error) {
	ctx, cancel := context.WithTimeout(ctx, sendLease)
	defer cancel()
	if err := g.beginSend(ctx, chatID); err != nil {
		return posted, err
	}
	err = g.withSurface(ctx, chatID, func(ctx context.Context, s surfaces.Surface) (err error) {
		posted, err = s.Post(ctx, chatID, card)
		return err
	})
	return posted, err
}

// reply queues an answer to a message.
func (g *Gate) reply(chatID string, lines []cards.Line) {
	g.send(chatID, cards.Split(lines, g.fits(chatID)))
}

// send queues messages that no session keeps, so a restart may lose them.
func (g *Gate) send(chatID string, messages []cards.Card) {
	for _, card := range messages {
		g.enqueue(chatID, g.postJob(chatID, card, false))
	}
}

// postJob posts a message that no session keeps. plan says that it may hold a plan of the agent's.
func (g *Gate) postJob(chatID string, card cards.Card, plan bool) job {
	return job{send: func(ctx context.Context) error {
		return g.inChat(ctx, chatID, func() error {
			posted, err := g.postTo(ctx, chatID, card)
			if err == nil && g.cfg.Replicated {
				g.warn("note a message", g.endSend(ctx, chatID, nil))
			}
			if err == nil && plan {
				_, noted := g.changeChat(ctx, chatID, nil, func(c *chat) { c.AgentAt = posted.At })
				g.warn("note when the agent spoke", noted)
			}
			return err
		})
	}}
}
