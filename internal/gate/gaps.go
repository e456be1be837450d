package gate

import (
	"context"
	"time"

	"nod/internal/inbox"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// catchUpLimit is how long a call waits for nod to read what it missed. Then it gets a card.
const catchUpLimit = 8 * time.Second

// caughtUp is whether nod has read all that was written in a session's chats.
type caughtUp int

const (
	notChecked caughtUp = iota
	allRead
	behind
)

// chatsToRead lists the chats to catch up with before a call is claimed. If that has failed, the
// call gets a card.
func (g *Gate) chatsToRead(s records.Session, c *session.Call, state caughtUp) (found []string) {
	if state == allRead || !s.RestsOnChat(c) {
		return nil
	}
	if state == behind {
		s.AskAfterGap(c)
		return nil
	}
	for _, chat := range s.People.Chats {
		if _, can := g.cfg.Surfaces.Of(chat).(surfaces.History); can {
			found = append(found, chat)
		}
	}
	return found
}

func (g *Gate) catchUp(ctx context.Context, asker inbox.Asker, chats []string) caughtUp {
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	for _, chat := range chats {
		history := g.cfg.Surfaces.Of(chat).(surfaces.History)
		if err := g.inbox.CatchUp(ctx, history, chat, asker); err != nil {
			g.tasks.Warn("catch up with "+chat+", so a call gets a card", err)
			return behind
		}
	}
	return allRead
}
