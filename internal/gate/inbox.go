package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"nod/cards"
	"nod/session"
	"nod/surfaces"
)

var (
	mention                = regexp.MustCompile(`\B@\S`)
	leadsOrEndsWithMention = regexp.MustCompile(`^\W*@\S|\B@\S+\W*$`)
)

// inbox is the gate as its surfaces see it.
type inbox struct{ *Gate }

// heard is a message being handled, and what is known around it.
type heard struct {
	*Gate
	surfaces.Message
	typed     surfaces.Typed
	from      person
	chat      chat
	repliesTo *postRef

	told    bool              // The writer has been told before that this is not their thread.
	entries map[string][]byte // To write beside the chat's record.
}

// Message handles what someone wrote, once.
func (in inbox) Message(ctx context.Context, m surfaces.Message) error {
	m.Chat = in.local(m.Chat)
	return in.hearing(ctx, m.Chat, func() error {
		c, stored, err := load[chat](ctx, in.cfg.Store, chatKey(m.Chat), seenEntry(m.ID), postEntry(m.ReplyTo), toldEntry(m.From))
		if err != nil {
			return err
		}
		if m.Edited {
			return in.unsay(ctx, c, m)
		}
		if stored.Entries[seenEntry(m.ID)] != nil {
			return nil
		}
		if lives, err := in.exists(ctx, c.Own); err != nil {
			return err
		} else if !lives {
			c.Own = "" // Retention may have taken it.
		}
		h := &heard{
			Gate: in.Gate, Message: m, typed: surfaces.Read(m.Text), chat: c,
			told: stored.Entries[toldEntry(m.From)] != nil, entries: map[string][]byte{},
		}
		if entry := stored.Entries[postEntry(m.ReplyTo)]; entry != nil {
			if err := json.Unmarshal(entry, &h.repliesTo); err != nil {
				return fmt.Errorf("decode a chat's post: %w", err)
			}
		}
		answer, err := h.handle(ctx)
		if err != nil {
			return err
		}
		if len(answer) > 0 || h.from.name != "" {
			h.entries[seenEntry(m.ID)] = []byte("true")
			_, err = in.changeChat(ctx, m.Chat, h.entries, func(*chat) {})
		}
		if err == nil && len(answer) > 0 {
			in.reply(m.Chat, answer)
		}
		return err
	})
}

// unsay withdraws the consent of a message that was edited. The new text gives none.
func (in inbox) unsay(ctx context.Context, c chat, m surfaces.Message) error {
	keys := []string{c.Own}
	if m.Thread != "" {
		keys = append(keys, sessionKey(chatSessionPrefix+m.Thread))
	}
	for _, key := range keys {
		if key == "" {
			continue
		}
		if err := in.updateIfAny(ctx, key, func(s scene) error { s.Unsay(m.ID); return nil }); err != nil {
			return err
		}
	}
	// The original may yet arrive, or arrive again.
	_, err := in.changeChat(ctx, m.Chat, map[string][]byte{seenEntry(m.ID): []byte("true")}, func(*chat) {})
	return err
}

// handle returns the answer to the message, if it needs one.
func (h *heard) handle(ctx context.Context) ([]cards.Line, error) {
	owners, err := h.roster(ctx)
	if err != nil {
		return nil, err
	}
	from, known := owners.identify(h.From)
	if !known {
		return h.stranger(ctx)
	}
	h.from = from
	forNod := h.forNod()
	// Surfaces remove the bot's own mention, so in a group one that is left is a colleague's.
	aside := !h.Direct && leadsOrEndsWithMention.MatchString(h.Text)
	if !forNod || aside || h.typed.Command != "away" {
		// Afterwards, so that a card which waited for them comes after their message has been read.
		defer h.noteActivity(ctx, from.name)
	}
	if forNod && !aside && h.repliesTo != nil && h.repliesTo.Kind == session.QuestionPost {
		if picks, err := h.namesOption(ctx, *h.repliesTo); err != nil {
			return nil, err
		} else if picks {
			return h.replyToPost(ctx, *h.repliesTo) // Even if the option is a command's word.
		}
	}
	switch {
	case h.Relayed && h.repliesTo != nil:
		return say("A forward or a quotation decides nothing. Use the buttons, or reply in your own words."), nil
	case aside && h.repliesTo != nil:
		return say("That seems to be meant for someone else, so it decides nothing."), nil
	case !forNod || aside:
		return h.ordinary(ctx, owners)
	case h.typed.Kind == surfaces.Command:
		return h.command(ctx, owners)
	case h.typed.Kind == surfaces.Resume:
		if answer, consumed, err := h.resume(ctx); consumed || err != nil {
			return answer, err
		}
	case h.repliesTo != nil:
		return h.replyToPost(ctx, *h.repliesTo)
	case h.typed.Kind == surfaces.Yes || h.typed.Kind == surfaces.No:
		if answer, consumed, err := h.bareAnswer(ctx); consumed || err != nil {
			return answer, err
		}
	}
	return h.ordinary(ctx, owners)
}

// forNod reports whether the message is the writer's own words, and for nobody else. What answers
// or mentions a colleague is not for nod, whatever it says.
func (h *heard) forNod() bool {
	return !h.Relayed && (h.Addressed || (h.ReplyTo == "" && !mention.MatchString(h.Text)))
}

// once names the message among all that a session may meet.
func (h *heard) once() string {
	return "message/" + h.Chat + "/" + h.ID
}

// act applies the message to a session, once, if its writer may decide there.
func (h *heard) act(ctx context.Context, key string, apply func(scene) []cards.Line) ([]cards.Line, error) {
	var answer []cards.Line
	err := h.updateIfAny(ctx, key, func(s scene) error {
		if !s.obeys(h.from) {
			answer = h.notYours(s)
		} else if s.Once(h.once()) {
			answer = apply(s)
		}
		return nil
	})
	return answer, err
}

// notYours tells the writer, once, whose thread this is.
func (h *heard) notYours(s scene) []cards.Line {
	return h.tellOnce(say("This thread is %s's. Only they and their delegates can decide here.", s.owner().Name))
}

func (h *heard) tellOnce(lines []cards.Line) []cards.Line {
	if h.told || !h.Addressed {
		return nil
	}
	h.entries[toldEntry(h.From)] = []byte("true")
	return lines
}

// Repost sends a chat's open posts again.
func (in inbox) Repost(ctx context.Context, chatID string) error {
	chatID = in.local(chatID)
	return in.inChat(ctx, chatID, func() error {
		c, err := in.changeChat(ctx, chatID, nil, func(c *chat) { c.Latest = nil })
		for _, key := range c.sessionsWith(postKinds...) {
			if err == nil {
				err = in.updateIfAny(ctx, key, func(s scene) error { s.Repost(chatID); return nil })
			}
		}
		return err
	})
}

// Offset returns what SetOffset saved.
func (in inbox) Offset(ctx context.Context, name string) (string, error) {
	value, _, err := load[string](ctx, in.cfg.Store, offsetPrefix+digest(name))
	return value, err
}

// SetOffset saves how far a surface has read.
func (in inbox) SetOffset(ctx context.Context, name, value string) error {
	_, err := change(ctx, in.Gate, offsetPrefix+digest(name), func(saved *string) { *saved = value })
	return err
}
