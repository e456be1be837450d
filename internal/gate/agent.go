package gate

import (
	"context"
	"errors"

	"nod/cards"
	"nod/internal/records"
	"nod/surfaces"
)

// Say posts the chat agent's lines in the session's own chat, split to fit, and returns once they
// are there. It masks nothing: see Mask.
func (g *Gate) Say(ctx context.Context, sessionID string, lines []cards.Line, quiet bool) error {
	chat, err := g.ownChat(ctx, sessionID)
	if err != nil {
		return err
	}
	return g.outbox.Say(ctx, chat, lines, quiet)
}

// Typing shows for a few seconds that the agent is at work, where the platform can.
func (g *Gate) Typing(ctx context.Context, sessionID string) error {
	chat, err := g.ownChat(ctx, sessionID)
	if err != nil {
		return err
	}
	return g.outbox.Call(ctx, chat, func(ctx context.Context, s surfaces.Surface) error {
		if typist, ok := s.(surfaces.Typist); ok {
			return typist.Typing(ctx, chat)
		}
		return nil
	})
}

// Mask hides the secrets in text that the agent is about to show.
func (g *Gate) Mask(text string) string {
	return g.masker.Mask(text)
}

func (g *Gate) ownChat(ctx context.Context, sessionID string) (chat string, err error) {
	err = g.update(ctx, Caller{}, records.SessionKey(sessionID), func(s records.Session) error {
		if chat = g.db.Local(s.Chat); chat == "" {
			return errors.New("the session has no chat of its own")
		}
		return nil
	})
	return chat, err
}
