package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"nod/internal/inbox"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// catchUpLimit is how long a call waits for nod to read what it missed. Then it gets a card.
const catchUpLimit = 8 * time.Second

const rereadAfter = 30 * time.Second

// caughtUp is whether nod has read all that was written in a session's chats.
type caughtUp int

const (
	notChecked caughtUp = iota
	allRead
	behind
)

// chatsToRead lists the chats to catch up with before a call is claimed. If that has failed, a call
// that rests on the chat gets a card. Any other goes on, so that a platform's outage stops no agent.
func (g *Gate) chatsToRead(s records.Session, c *session.Call, state caughtUp) (found []string) {
	if state == allRead || !c.Stoppable() {
		return nil
	}
	if state == behind {
		s.AskAfterGap(c)
		return nil
	}
	for _, chat := range chatsAround(s.People) {
		history, can := g.cfg.Surfaces.Of(chat).(surfaces.History)
		if can && (s.RestsOnChat(c) || !g.inbox.SeemsCaughtUp(history, chat)) {
			found = append(found, chat)
		}
	}
	return found
}

// chatsAround adds to a session's chats the owner's direct ones, where "revoke all" reaches it too.
func chatsAround(people session.People) []string {
	chats := slices.Clip(people.Chats)
	for _, account := range people.Accounts {
		if !slices.Contains(chats, account) {
			chats = append(chats, account)
		}
	}
	return chats
}

// catchUp reads what was missed in some chats. One on a platform where the session has none may be out of reach,
// and is then left alone for a while.
func (g *Gate) catchUp(ctx context.Context, key string, people session.People, chats []string) caughtUp {
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	state := allRead
	for _, chat := range chats {
		samePlatform := func(own string) bool { return surfaces.NameOf(own) == surfaces.NameOf(chat) }
		asker := inbox.Asker{Key: key, Owner: people.Owner, Foreign: !slices.ContainsFunc(people.Chats, samePlatform)}
		failedAt, failed := g.unread.Load(chat)
		if asker.Foreign && failed && time.Since(failedAt.(time.Time)) < rereadAfter {
			continue
		}
		err := g.inbox.CatchUp(ctx, g.cfg.Surfaces.Of(chat).(surfaces.History), chat, asker)
		if err != nil && asker.Foreign {
			g.unread.Store(chat, time.Now())
		} else if err != nil {
			state = behind
		}
		if !errors.Is(err, inbox.ErrNotHearing) { // The surface has said why.
			g.tasks.Warn("catch up with "+chat, err)
		}
	}
	return state
}
