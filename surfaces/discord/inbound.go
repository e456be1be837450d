package discord

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/surfaces"
)

const (
	inboxTimeout = 30 * time.Second
	maxHeldWait  = 2 * time.Second
	// maxTries is how often a click is offered to the inbox, or waits for the message before it.
	maxTries = 3

	maxChatEvents = 256 // Waiting in one chat.
	maxEvents     = 16_384
)

// inbound hands events to the inbox, in order within a chat and independently between chats.
type inbound struct {
	*surface
	in       surfaces.Inbox
	children *sync.WaitGroup

	mu      sync.Mutex
	lanes   map[string]*lane // By channel. Each has a goroutine for as long as it is here.
	waiting int              // In all lanes.
}

type lane struct {
	events     []event
	overflowed bool
}

// event is a click, or else a message. A deletion in a direct chat has no Chat yet.
type event struct {
	click   *click
	message surfaces.Message
}

// dispatch queues what a gateway event means for nod. It does no I/O.
func (b *inbound) dispatch(ctx context.Context, e discordgo.Event, bot string) {
	var err error
	switch e.Type {
	case "MESSAGE_CREATE", "MESSAGE_UPDATE":
		var m message
		if err = json.Unmarshal(e.RawData, &m); err == nil {
			b.written(ctx, &m, bot, e.Type == "MESSAGE_UPDATE")
		}
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		var d deletion
		if err = json.Unmarshal(e.RawData, &d); err == nil {
			b.deleted(ctx, d)
		}
	case "INTERACTION_CREATE":
		var i interaction
		if err = json.Unmarshal(e.RawData, &i); err == nil {
			b.clicked(ctx, &i)
		}
	}
	if err != nil {
		// What did decode might lack the very field that marks a forward.
		b.log.Warn("Skipped a malformed Discord event", "type", e.Type, "error", err)
	}
}

func (b *inbound) written(ctx context.Context, m *message, bot string, updated bool) {
	// A link's preview or a pin is an update too, but sets no time of editing.
	if !m.isFromPerson() || !m.isWritten() || (updated && m.EditedAt.IsZero()) {
		return
	}
	out := m.read(m.chat(m.Author), bot, m.Guild == "")
	if updated {
		// It withdraws consent whatever it says now, and even if Discord withholds that.
		out.Edited, out.At = true, m.EditedAt
	} else if out.Text == "" {
		return // As a reply to a card, withheld text would deny it.
	}
	b.learn(out.Chat, m.Channel)
	b.enqueue(ctx, m.Channel, event{message: out})
}

type deletion struct {
	place
	ID  string   `json:"id"`
	IDs []string `json:"ids"`
}

// deleted reports an edit to nothing. Discord says neither when nor whose message it was.
func (b *inbound) deleted(ctx context.Context, d deletion) {
	for _, id := range append(d.IDs, d.ID) {
		m := surfaces.Message{ID: id, At: b.now(), Edited: true, Direct: d.Guild == "", Addressed: d.Guild == ""}
		if !m.Direct {
			m.Chat = prefix + d.Channel
		}
		if id != "" {
			b.enqueue(ctx, d.Channel, event{message: m})
		}
	}
}

// enqueue reports whether there was room.
func (b *inbound) enqueue(ctx context.Context, channel string, e event) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.lanes[channel]
	if l == nil {
		l = &lane{}
		b.lanes[channel] = l
		b.children.Go(func() { b.drain(ctx, channel, l) })
	}
	room := 1
	if e.message.Edited {
		room = 2 // An edit takes back consent, so it is the last thing to lose.
	}
	if len(l.events) >= room*maxChatEvents || b.waiting >= room*maxEvents {
		if !l.overflowed {
			b.log.Error("Too much is waiting in a Discord chat; new messages there are dropped until nod catches up", "channel", channel)
		}
		l.overflowed = true
		return false
	}
	l.events = append(l.events, e)
	b.waiting++
	return true
}

func (b *inbound) drain(ctx context.Context, channel string, l *lane) {
	for {
		e, ok := b.next(channel, l)
		switch {
		case !ok:
			return
		case e.click != nil:
			b.handClick(e.click)
		default:
			b.handMessage(ctx, channel, l, e.message)
		}
	}
}

func (b *inbound) next(channel string, l *lane) (e event, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(l.events) == 0 {
		delete(b.lanes, channel)
		return e, false
	}
	e, l.events = l.events[0], l.events[1:]
	b.waiting--
	return e, true
}

// handMessage tries until the inbox takes the message, since Discord will not send it again.
func (b *inbound) handMessage(ctx context.Context, channel string, l *lane, m surfaces.Message) {
	wait := firstWait
	for tries := 1; ctx.Err() == nil; tries++ {
		err := b.offer(ctx, channel, m)
		if err == nil {
			return
		}
		if tries == 1 && ctx.Err() == nil {
			b.log.Warn("A Discord message is held until nod can record it", "channel", channel, "error", err)
		}
		if tries >= maxTries {
			b.turnAwayClicks(l)
		}
		b.sleep(ctx, max(wait, retryAfter(err)))
		wait = min(2*wait, maxHeldWait)
	}
	b.log.Warn("Stopped before a Discord message was recorded", "channel", channel, "message", m.ID)
}

func (b *inbound) offer(ctx context.Context, channel string, m surfaces.Message) error {
	ctx, cancel := context.WithTimeout(ctx, inboxTimeout)
	defer cancel()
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

// turnAwayClicks ends the wait of the clicks behind a held message. They may not overtake it, since
// it could be "stop", nor take effect much later.
func (b *inbound) turnAwayClicks(l *lane) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range l.events {
		if e.click != nil {
			e.click.end()
		}
	}
}
