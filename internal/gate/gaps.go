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

// catchUp reads what was missed in some chats. Those on platforms where the session has none may be out of reach.
func (g *Gate) catchUp(ctx context.Context, key string, people session.People, chats []string) caughtUp {
	isForeign := func(chat string) bool {
		samePlatform := func(own string) bool { return surfaces.NameOf(own) == surfaces.NameOf(chat) }
		return !slices.ContainsFunc(people.Chats, samePlatform)
	}
	own, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	state := allRead
	for _, chat := range chats {
		if !isForeign(chat) && !g.readMissed(own, chat, inbox.Asker{Key: key, Owner: people.Owner}) {
			state = behind
		}
	}
	for _, chat := range chats {
		if isForeign(chat) {
			g.tryForeign(ctx, chat, inbox.Asker{Key: key, Owner: people.Owner, Foreign: true})
		}
	}
	return state
}

// tryForeign leaves a chat alone for a while once it could not be read, unless its platform has connected since.
func (g *Gate) tryForeign(ctx context.Context, chat string, asker inbox.Asker) {
	const patience, rereadAfter = 2 * time.Second, time.Minute
	stored, _ := g.unread.Load(chat)
	failedAt, _ := stored.(time.Time)
	connectedAt := g.cfg.Surfaces.Of(chat).(surfaces.History).HeardSince()
	if time.Since(failedAt) < rereadAfter && !connectedAt.After(failedAt) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !g.readMissed(ctx, chat, asker) {
		g.unread.Store(chat, time.Now())
	}
}

func (g *Gate) readMissed(ctx context.Context, chat string, asker inbox.Asker) (ok bool) {
	err := g.inbox.CatchUp(ctx, g.cfg.Surfaces.Of(chat).(surfaces.History), chat, asker)
	if !errors.Is(err, inbox.ErrNotHearing) { // The surface has said why.
		g.tasks.Warn("catch up with "+chat, err)
	}
	return err == nil
}
