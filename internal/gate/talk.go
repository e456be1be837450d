package gate

import (
	"cmp"
	"context"
	"slices"

	"nod/auto"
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
		if _, err := h.overhear(ctx, h.chat.Own, nil); err != nil {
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
	if h.cfg.Agent != nil {
		return cmp.Or(h.chat.Own, h.chat.LastSession)
	}
	return cmp.Or(h.chat.LastSession, h.chat.Own)
}

// ordinary adds a message that nod did not consume to the chat's own session.
func (h *heard) ordinary(ctx context.Context, owners roster) ([]cards.Line, error) {
	chatID, key := h.Chat, h.chat.Own
	if h.cfg.Agent != nil && h.Thread != "" {
		chatID, key = h.Thread, ""
	}
	var earlier []Heard
	if key == "" {
		if !h.Addressed {
			return nil, nil // Nobody has called nod in here.
		}
		if h.cfg.Agent != nil && chatID == h.Chat && !h.Direct {
			earlier = h.earlier(ctx)
		}
		var err error
		if key, err = h.openOwn(ctx, owners, chatID); err != nil || key == "" {
			return nil, err
		}
	}
	return h.overhear(ctx, key, earlier)
}

// openOwn starts a chat's own session and returns its key, or "" if it would have no owner. It
// belongs to the owner whose home the chat is, or else to the writer.
func (h *heard) openOwn(ctx context.Context, owners roster, chatID string) (string, error) {
	owner, isOwner := owners.find(h.from.name)
	if i := slices.IndexFunc(owners, func(o Owner) bool { return o.Home == chatID }); i >= 0 && owner.Home != chatID {
		owner, isOwner = owners[i], true
	}
	if !isOwner {
		return "", nil
	}
	record := func(roster) (*session.Session, error) {
		s := session.New(chatSessionPrefix+chatID, owner.Name)
		s.Chat, s.Title = chatID, "chat on "+platformOf(chatID)
		return s, nil
	}
	key := sessionKey(chatSessionPrefix + chatID)
	if err := h.run(ctx, transition{key: key, create: record, apply: func(scene) error { return nil }}); err != nil {
		return "", err
	}
	if chatID == h.Chat {
		h.chat.Own = key
	}
	_, err := h.changeChat(ctx, chatID, nil, func(c *chat) { c.Own = key })
	return key, cmp.Or(err, h.noteRecent(ctx, owner.Name, key))
}

// weigh deals with a message from the owner that cannot be taken at face value.
func (h *heard) weigh(s scene) {
	switch {
	case h.Relayed:
		s.Epoch++ // A verdict under way has not seen it.
	case !h.forNod():
		s.Distrust("Your latest message was not addressed to nod, and may take back what you asked for.")
	case h.Thread == "" && h.At.Before(h.chat.AgentAt):
		s.Distrust("Your message crossed with the agent's, so you had not seen its latest plan.")
	}
}

// overhear gives the message to a chat's own session and then to the agent. It is consent only
// there, and only in the owner's own words to nod.
func (h *heard) overhear(ctx context.Context, key string, earlier []Heard) (answer []cards.Line, err error) {
	if h.Text == "" {
		return nil, nil
	}
	var events []auto.Event
	for _, m := range earlier {
		events = append(events, h.said("other", cmp.Or(m.Text, "(no text)")))
	}
	event := h.said("other", h.Text)
	var sessionID string
	err = h.updateIfAny(ctx, key, func(s scene) error {
		sessionID, event.Type, event.ID = s.ID, "other", h.ID
		fromOwner := h.From == surfaces.Console || slices.Contains(s.owner().Accounts, h.From)
		if fromOwner && h.forNod() {
			event.Type = "owner"
		}
		if s.Once(h.once()) {
			for _, e := range append(events, event) {
				s.Hear(e)
			}
			if fromOwner {
				h.weigh(s)
			}
		}
		switch {
		case h.from.name == "":
		case !s.obeys(h.from):
			answer = h.notYours(s)
		case h.cfg.Agent == nil && h.Addressed:
			answer = say("Noted. It decides no card. Send help for what nod understands.")
		case event.Type != "owner" && !h.Relayed && h.Addressed:
			answer = h.tellOnce(say("You can answer cards and give commands here, but the agent takes requests only from %s.", s.owner().Name))
		}
		return nil
	})
	if err == nil && h.cfg.Agent != nil && sessionID != "" {
		err = h.cfg.Agent.Hear(ctx, sessionID, Heard{ID: h.ID, From: h.From, Text: h.Text, Owner: event.Type == "owner", Earlier: earlier})
	}
	return answer, err
}
