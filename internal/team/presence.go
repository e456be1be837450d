package team

import (
	"context"
	"time"

	"nod/internal/records"
	"nod/presence"
	"nod/session"
	"nod/surfaces"
)

// Signs of life that are closer together than this part of the window are not worth a commit each.
const presenceGrains = 100

// Note changes what is known of a person's presence.
func (d *Directory) Note(ctx context.Context, name string, note func(*presence.Person, time.Time)) error {
	_, err := records.Change(ctx, d.DB, presenceKey(name), func(p *presence.Person) {
		before := *p
		note(p, time.Now().UTC())
		if later := p.SeenAt.Sub(before.SeenAt); later > 0 && later < d.PresenceWindow/presenceGrains {
			p.SeenAt = before.SeenAt
		}
	})
	d.DB.WakeWatched()
	return err
}

// NoteActivity notes a message or a click. What they did stands even if this fails.
func (d *Directory) NoteActivity(ctx context.Context, name string) {
	d.Tasks.Warn("note presence", d.Note(ctx, name, (*presence.Person).Act))
}

// Locate looks an owner up. A failed look-up counts as present.
func (d *Directory) Locate(ctx context.Context, name string) presence.State {
	_, seen, err := d.sight(ctx, name)
	if err != nil {
		return presence.Present
	}
	return presence.Of(seen[0], seen[1:], d.PresenceWindow, time.Now())
}

// StandIns lists the chats of the delegates who get an owner's cards now.
func (d *Directory) StandIns(ctx context.Context, name string) (chats []string) {
	people, seen, err := d.sight(ctx, name)
	if d.Tasks.Warn("look for delegates", err); err != nil {
		return nil
	}
	for _, i := range presence.StandIns(seen[0], seen[1:], d.PresenceWindow, time.Now()) {
		if chat := d.chatOf(people[1+i]); chat != "" {
			chats = append(chats, chat)
		}
	}
	return chats
}

// sight returns an owner and then their delegates, and what is known of each.
func (d *Directory) sight(ctx context.Context, name string) (people []Owner, seen []presence.Sighting, err error) {
	roster, err := d.Roster(ctx)
	if err != nil {
		return nil, nil, err
	}
	owner := roster.Person(name)
	people = append([]Owner{owner}, roster.delegates(owner)...)
	for _, who := range people {
		p, err := records.Load[presence.Person](ctx, d.DB, presenceKey(who.Name))
		if err != nil {
			return nil, nil, err
		}
		seen = append(seen, presence.Sighting{Person: p, Active: func() (bool, error) { return d.active(ctx, who) }})
	}
	return people, seen, nil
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
