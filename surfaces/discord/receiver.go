package discord

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/bwmarrin/discordgo"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

// receiver turns the gateway's events into messages and clicks. Each channel is a lane of its queue.
type receiver struct {
	*surface
	in    surfaces.Inbox
	queue *inbound.Queue
}

// dispatch queues what a gateway event means for nod. It does no I/O, and reports whether nothing
// was lost.
func (b *receiver) dispatch(e *discordgo.Event, bot string) bool {
	var err error
	switch e.Type {
	case "MESSAGE_CREATE", "MESSAGE_UPDATE":
		var m message
		if err = json.Unmarshal(e.RawData, &m); err == nil {
			return b.written(&m, bot, e.Type == "MESSAGE_UPDATE")
		}
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		var d deletion
		if err = json.Unmarshal(e.RawData, &d); err == nil {
			b.deleted(d)
		}
	case "INTERACTION_CREATE":
		var i interaction
		if err = json.Unmarshal(e.RawData, &i); err == nil {
			b.clicked(&i)
		}
	}
	if err != nil {
		// What did decode might lack the very field that marks a forward.
		b.log.Warn("Skipped a malformed Discord event", "type", e.Type, "error", err)
	}
	return err == nil
}

func (b *receiver) written(m *message, bot string, updated bool) bool {
	if m.interjects(bot) && m.Guild != "" && !updated {
		return b.queue.Message(prefix+m.Channel, m.read(prefix+m.Channel, bot, false).Interjection(), b.in.Message)
	}
	// A link's preview or a pin is an update too, but sets no time of editing.
	if !m.isFromPerson() || !m.isWritten() || (updated && m.EditedAt.IsZero()) {
		return true
	}
	out := m.received(m.chat(m.Author), bot, m.Guild == "", updated)
	b.learn(out.Chat, m.Channel)
	return b.queue.Message(prefix+m.Channel, out, inbound.WithFiles(m.uploads(), b.api.download, b.in.Message))
}

type deletion struct {
	place
	ID  string   `json:"id"`
	IDs []string `json:"ids"`
}

// deleted reports an edit to nothing. Discord says neither when nor whose message it was.
func (b *receiver) deleted(d deletion) {
	for _, id := range append(d.IDs, d.ID) {
		m := surfaces.Message{ID: id, At: b.now(), Edited: true, Direct: d.Guild == "", Addressed: d.Guild == ""}
		if !m.Direct {
			m.Chat = prefix + d.Channel
		}
		if id != "" {
			b.queue.Message(prefix+d.Channel, m, func(ctx context.Context, m surfaces.Message) error {
				return b.offerDeletion(ctx, d.Channel, m)
			})
		}
	}
}

// offerDeletion first finds out whose direct chat it was in.
func (b *receiver) offerDeletion(ctx context.Context, channel string, m surfaces.Message) error {
	if m.Chat == "" {
		chat, err := b.directChat(ctx, channel)
		if errors.Is(err, surfaces.ErrPermanent) {
			b.log.Warn("Skipped a deletion in an unknown Discord chat", "error", err)
			return nil
		} else if err != nil {
			return err
		}
		m.Chat, m.From = chat, chat // There, people can delete only their own messages.
	}
	return b.in.Message(ctx, m)
}
