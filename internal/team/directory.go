package team

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"nod/auto"
	"nod/internal/records"
	"nod/internal/work"
	"nod/session"
	"nod/surfaces"
)

// Directory joins the people of the settings to what the store and the platforms know of them.
// Set must come first.
type Directory struct {
	DB             *records.DB
	Surfaces       surfaces.Set
	Tasks          *work.Group
	PresenceWindow time.Duration

	current atomic.Pointer[inForce]
	paired  atomic.Pointer[string]
	answers answers
}

// inForce is what a reload replaces, all at once.
type inForce struct {
	owners   Roster
	settings Settings
	team     *session.Team
}

// Set puts owners, groups and members in force. With no owners, the terminal's user or the paired
// account is the owner.
func (d *Directory) Set(ctx context.Context, owners Roster, settings Settings, rules []auto.Rule) error {
	d.current.Store(&inForce{owners, settings, d.describe(settings, owners, rules)})
	return d.offerPairing(ctx)
}

// Settings returns today's groups and members.
func (d *Directory) Settings() Settings {
	return d.current.Load().settings
}

// Roster returns today's owners.
func (d *Directory) Roster(ctx context.Context) (Roster, error) {
	return d.roster(ctx, d.current.Load())
}

func (d *Directory) roster(ctx context.Context, now *inForce) (Roster, error) {
	if len(now.owners) > 0 {
		return now.owners, nil
	}
	account, err := d.pairedAccount(ctx)
	switch {
	case err != nil:
		return nil, err
	case account != "":
		return Roster{{Name: unnamedOwner, Accounts: []string{account}}}, nil
	case d.Surfaces.HasTerminal():
		return Roster{{Name: unnamedOwner}}, nil
	}
	return nil, nil
}

// People says who may decide in a session, and where its cards go. It asks no platform.
func (d *Directory) People(ctx context.Context, s *session.Session) (session.People, error) {
	now := d.current.Load()
	roster, err := d.roster(ctx, now)
	owner, listed := roster.Find(s.Owner)
	people := session.People{Team: now.team}
	switch mayBeMember := len(now.settings.Members.Who) > 0 && strings.Contains(s.Owner, ":"); {
	case listed:
	case s.Member || mayBeMember:
		owner, people.Member, people.Tools = roster.Person(s.Owner), true, now.settings.Members.Tools
	default: // With a name and nothing else, nobody can decide for them.
		owner, people.Gone = Owner{Name: s.Owner}, true
	}
	people.Owner, people.Accounts = owner.Name, slices.Concat(owner.Accounts, []string{surfaces.Console})
	chat := s.Chat
	if s.CardChat != "" && d.MayPostIn(s.CardChat, owner) {
		chat = s.CardChat
	}
	if !d.serves(chat) {
		chat = d.chatOf(owner)
	}
	if chat != "" {
		people.Chats = append(people.Chats, chat)
	}
	if d.Surfaces.HasTerminal() {
		people.Chats = append(people.Chats, d.DB.Terminal)
	}
	for _, delegate := range roster.delegates(owner) {
		people.Delegates = append(people.Delegates, delegate.Accounts...)
	}
	return people, err
}

// serves reports whether a chat or an account is on a platform that is on.
func (d *Directory) serves(address string) bool {
	return isOnPlatform(address) && d.Surfaces.Of(address) != nil
}

// chatOf is where someone's cards go: their home, or else their first direct chat. It may be empty.
func (d *Directory) chatOf(o Owner) string {
	chats := append([]string{o.Home}, o.Accounts...)
	if i := slices.IndexFunc(chats, d.serves); i >= 0 {
		return chats[i]
	}
	return ""
}

// ChatsAround lists the chats that the settings give to someone, and to the groups.
func (d *Directory) ChatsAround(o Owner) []string {
	chats := append([]string{o.Home}, o.Accounts...)
	for _, group := range d.Settings().Groups {
		chats = append(chats, group.Chat)
	}
	slices.Sort(chats)
	return slices.DeleteFunc(slices.Compact(chats), func(chat string) bool { return !d.serves(chat) })
}

// MayPostIn reports whether a host may have an owner's cards go to a chat: one of ChatsAround, or a
// thread of one. Anywhere else they could be shown to anyone who can reach the bot.
func (d *Directory) MayPostIn(chat string, o Owner) bool {
	return slices.ContainsFunc(d.ChatsAround(o), func(known string) bool {
		thread, isBelow := strings.CutPrefix(chat, known+":")
		return chat == known || (isBelow && thread != "" && strings.Trim(thread, "0123456789.") == "")
	})
}
