package team

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"nod/internal/records"
	"nod/internal/work"
	"nod/presence"
	"nod/session"
	"nod/surfaces"
)

// Directory joins the owners of the settings to what the store and the platforms know of them.
// SetOwners must come first.
type Directory struct {
	DB             *records.DB
	Surfaces       surfaces.Set
	Tasks          *work.Group
	PresenceWindow time.Duration

	owners atomic.Pointer[Roster]
	paired atomic.Pointer[string]
}

// SetOwners puts owners in force. With none, the terminal's user or the paired account is the owner.
func (d *Directory) SetOwners(ctx context.Context, owners Roster) error {
	d.owners.Store(&owners)
	return d.offerPairing(ctx)
}

// Roster returns today's owners.
func (d *Directory) Roster(ctx context.Context) (Roster, error) {
	if owners := *d.owners.Load(); len(owners) > 0 {
		return owners, nil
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

// People says who may decide in a session, and where its cards go.
func (d *Directory) People(ctx context.Context, s *session.Session) (session.People, error) {
	roster, err := d.Roster(ctx)
	owner := roster.ownerOf(s.Owner)
	people := session.People{
		Owner:    owner.Name,
		Accounts: slices.Concat(owner.Accounts, []string{surfaces.Console}),
		Chats:    d.chatsFor(owner, s.Chat),
	}
	for _, delegate := range roster.delegates(owner) {
		people.Delegates = append(people.Delegates, delegate.Accounts...)
	}
	return people, err
}

// chatsFor lists where a session's cards go: its own chat or else the owner's home, and the terminal.
func (d *Directory) chatsFor(o Owner, own string) []string {
	var chats []string
	for _, chat := range append([]string{own, o.Home}, o.Accounts...) {
		if !surfaces.IsTerminal(chat) && d.Surfaces.Of(chat) != nil {
			chats = append(chats, chat)
			break
		}
	}
	if d.Surfaces.HasTerminal() {
		chats = append(chats, d.DB.Terminal)
	}
	return chats
}

// Note changes what is known of a person's presence.
func (d *Directory) Note(ctx context.Context, name string, note func(*presence.Person, time.Time)) error {
	_, err := records.Change(ctx, d.DB, presenceKey(name), func(p *presence.Person) { note(p, time.Now().UTC()) })
	d.DB.WakeWatched()
	return err
}

// NoteActivity notes a message or a click. What they did stands even if this fails.
func (d *Directory) NoteActivity(ctx context.Context, name string) {
	d.Tasks.Warn("note presence", d.Note(ctx, name, (*presence.Person).Act))
}

// Locate looks an owner up. A failed look-up counts as present.
func (d *Directory) Locate(ctx context.Context, name string) presence.State {
	roster, err := d.Roster(ctx)
	if err != nil {
		return presence.Present
	}
	owner := roster.ownerOf(name)
	var sightings []presence.Sighting
	for _, who := range append([]Owner{owner}, roster.delegates(owner)...) {
		p, err := records.Load[presence.Person](ctx, d.DB, presenceKey(who.Name))
		if err != nil {
			return presence.Present
		}
		active := func() (bool, error) { return d.active(ctx, who) }
		sightings = append(sightings, presence.Sighting{Person: p, Active: active})
	}
	return presence.Of(sightings[0], sightings[1:], d.PresenceWindow, time.Now())
}

func (d *Directory) active(ctx context.Context, o Owner) (bool, error) {
	for _, account := range append([]string{surfaces.Console}, o.Accounts...) {
		if surface := d.Surfaces.Of(account); surface != nil {
			if active, err := surface.Active(ctx, account); active || err != nil {
				return active, err
			}
		}
	}
	return false, nil
}

func presenceKey(name string) string {
	return records.PresencePrefix + session.HashID(name)
}
