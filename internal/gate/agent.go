package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"nod/cards"
	"nod/session"
	"nod/surfaces"
)

// AgentPrefix starts the store keys that belong to the Agent.
const AgentPrefix = "agent/"

const maxEarlierMessages = 30

// Agent is the chat agent, as the gate sees it. It works in the sessions that are a chat's own.
// Its methods return quickly; after an error the same thing is handed over again.
type Agent interface {
	// Hear takes a message that nod did not consume. Auto has it already.
	Hear(ctx context.Context, sessionID string, m Heard) error
	// Stop ends the session's turn. With forget, the conversation goes too.
	Stop(ctx context.Context, sessionID string, forget bool) error
	// Resume says that the session's pause has ended.
	Resume(ctx context.Context, sessionID string) error
	// Wake says that one of the agent's keys is due.
	Wake(ctx context.Context, key string) error
}

// Heard is a message for the agent. Its text is not masked.
type Heard struct {
	ID   string
	From string // An account.
	Text string
	// Owner is true for the owner's own words to the agent, which start a turn. All else is content.
	Owner bool
	// Earlier is what the thread held before nod was called into it, oldest first. It is content.
	Earlier []Heard
}

// Say posts the agent's lines in the session's own chat, split to fit, and returns once they are
// there. It masks nothing: see Mask.
func (g *Gate) Say(ctx context.Context, sessionID string, lines []cards.Line, quiet bool) error {
	chatID, err := g.ownChat(ctx, sessionID)
	if err != nil {
		return err
	}
	for _, card := range cards.Split(lines, g.fits(chatID)) {
		card.Quiet = quiet
		j := g.postJob(chatID, card, !quiet)
		j.done = make(chan error, 1)
		g.enqueue(chatID, j)
		select {
		case err = <-j.done:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("post the agent's message: %w", err)
		}
	}
	return nil
}

// Typing shows for a few seconds that the agent is at work, where the platform can.
func (g *Gate) Typing(ctx context.Context, sessionID string) error {
	chatID, err := g.ownChat(ctx, sessionID)
	if err != nil {
		return err
	}
	return g.withSurface(ctx, chatID, func(ctx context.Context, s surfaces.Surface) error {
		if typist, ok := s.(surfaces.Typist); ok {
			return typist.Typing(ctx, chatID)
		}
		return nil
	})
}

// Mask hides the secrets in text that the agent is about to show.
func (g *Gate) Mask(text string) string {
	return g.masker.Mask(text)
}

func (g *Gate) ownChat(ctx context.Context, sessionID string) (chatID string, err error) {
	err = g.update(ctx, sessionKey(sessionID), func(s scene) error {
		if chatID = g.local(s.Chat); chatID == "" {
			return errors.New("the session has no chat of its own")
		}
		return nil
	})
	return chatID, err
}

// earlier reads what a thread held before this message, if the platform can. A failure costs only context.
func (h *heard) earlier(ctx context.Context) (messages []Heard) {
	err := h.withSurface(ctx, h.Chat, func(ctx context.Context, s surfaces.Surface) error {
		archive, ok := s.(surfaces.Archive)
		if !ok {
			return nil
		}
		found, err := archive.Earlier(ctx, h.Chat, h.ID, maxEarlierMessages)
		for _, m := range found {
			messages = append(messages, Heard{ID: m.ID, From: m.From, Text: m.Text})
		}
		return err
	})
	h.warn("read the thread's earlier messages", err)
	return messages
}

// resumeAgent tells the agent when a commit has ended the pause of one of its sessions.
func (g *Gate) resumeAgent(s scene, events []session.Event) {
	if g.cfg.Agent != nil && s.Chat != "" && slices.ContainsFunc(events, func(e session.Event) bool { return e.Type == "resume" }) {
		id := s.ID
		g.spawn(func(ctx context.Context) { g.warn("resume the agent", g.cfg.Agent.Resume(ctx, id)) })
	}
}
