package gate

import (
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
	d, err := g.nextDelivery(ctx, key, chatID)
	if err != nil || d == nil {
		return err
	}
	var failure error
	if d.ref.Message == "" {
		_, failure = g.postTo(ctx, chatID, d.card, &d.ref)
	} else {
		failure = g.edit(ctx, chatID, d.ref.Message, d.card)
	}
	if failure != nil && !errors.Is(failure, surfaces.ErrPermanent) {
		return failure
	}
	// The chat has it now. Say so even if nod is stopping, or it would be posted twice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	if !d.open {
		if err := g.closeInChat(ctx, chatID, d.ref); err != nil {
			return err
		}
	}
	err = g.update(ctx, key, func(s scene) error {
		if failure == nil {
			s.Sent(d.ref.Post, chatID, session.Copy{Message: d.ref.Message, Version: d.version})
		} else {
			s.Undeliverable(d.ref.Post, chatID, d.version, g.masker.Mask(failure.Error()))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return failure
}

// nextDelivery renders what to send next, if anything is ready. A card's list of calls is
// committed here, before any chat has it.
func (g *Gate) nextDelivery(ctx context.Context, key, chatID string) (d *delivery, err error) {
	var wait time.Duration
	err = g.update(ctx, key, func(s scene) error {
		d, wait = nil, 0
		p := s.NextUnsent(chatID, g.courier.name())
		if p == nil {
			return nil
		}
		fitsAll := g.fits(slices.Collect(maps.Keys(p.Copies))...)
		var sealed bool
		if sealed, wait = s.Seal(p, func(calls []*session.Call) bool { return g.batch(s, calls).Whole(fitsAll) }); sealed {
			s.Lease(p, chatID, g.courier.name(), sendLease)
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

// postTo sends a message and keeps the chat's record in step. ref is nil for a mere reply.
func (g *Gate) postTo(ctx context.Context, chatID string, card cards.Card, ref *postRef) (surfaces.Posted, error) {
	// If nod dies after sending, a bare "yes" to this message must not reach the card before it.
	if _, err := change(ctx, g, chatKey(chatID), func(c *chat) { c.Latest = nil }); err != nil {
		return surfaces.Posted{}, err
	}
	var posted surfaces.Posted
	err := g.withSurface(ctx, chatID, func(ctx context.Context, s surfaces.Surface) (err error) {
		posted, err = s.Post(ctx, chatID, card)
		return err
	})
	if err != nil || ref == nil {
		return posted, err
	}
	ref.Message, ref.At = posted.ID, posted.At
	return posted, g.openInChat(context.WithoutCancel(ctx), chatID, *ref)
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
			posted, err := g.postTo(ctx, chatID, card, nil)
			if err == nil && plan {
				_, noted := change(ctx, g, chatKey(chatID), func(c *chat) { c.AgentAt = posted.At })
				g.warn("note when the agent spoke", noted)
			}
			return err
		})
	}}
}
