package gate

import (
	"cmp"
	"context"
	"slices"

	"nod/cards"
	"nod/session"
	"nod/surfaces"
)

// stranger handles a message from someone who is neither an owner nor a delegate.
func (h *heard) stranger(ctx context.Context) ([]cards.Line, error) {
	if account, err := h.pairedAccount(ctx); err != nil {
		return nil, err
	} else if h.pairs() && account == "" && h.Direct {
		return h.pair(ctx, h.Message)
	}
	if h.chat.Own != "" {
		err := h.updateIfAny(ctx, h.chat.Own, func(s scene) error { h.hear(s, "other"); return nil })
		if err != nil {
			return nil, err
		}
	}
	answer := h.tellOnce(say("nod serves only its owners, and %s is not one of them.", h.From))
	if key := h.addressed(); key != "" && answer != nil {
		err := h.updateIfAny(ctx, key, func(s scene) error { answer = h.notYours(s); return nil })
		return answer, err
	}
	return answer, nil
}

// addressed is the key of the session that the message is about, or "".
func (h *heard) addressed() string {
	if h.repliesTo != nil {
		return h.repliesTo.Session
	}
	return cmp.Or(h.chat.LastSession, h.chat.Own)
}

// ordinary adds a message that nod did not consume to the chat's own session. It is consent
// only there, and only in the owner's own words.
func (h *heard) ordinary(ctx context.Context, owners roster) ([]cards.Line, error) {
	id := chatSessionPrefix + h.Chat
	key := cmp.Or(h.chat.Own, sessionKey(id))
	owner, isOwner := owners.find(h.from.name)
	if i := slices.IndexFunc(owners, func(o Owner) bool { return o.Home == h.Chat }); i >= 0 && owner.Home != h.Chat {
		owner, isOwner = owners[i], true
	}
	if !isOwner && h.chat.Own == "" {
		return nil, nil
	}
	var answer []cards.Line
	err := h.run(ctx, transition{
		key: key,
		create: func(roster) (*session.Session, error) {
			s := session.New(id, owner.Name)
			s.Chat, s.Title = h.Chat, "this chat"
			return s, nil
		},
		apply: func(s scene) error {
			if h.Relayed || (s.owner().Name != h.from.name && h.From != surfaces.Console) {
				h.hear(s, "other")
			} else {
				h.hear(s, "owner")
			}
			if !s.obeys(h.from) {
				answer = h.notYours(s)
			} else if h.Addressed {
				answer = say("Noted. It decides no card. Send help for what nod understands.")
			}
			return nil
		},
	})
	h.chat.Own = key
	return answer, err
}

func (h *heard) hear(s scene, kind string) {
	if h.Text != "" && s.Once(h.once()) {
		event := h.said(kind, h.Text)
		event.ID = h.ID
		s.Hear(event)
	}
}
