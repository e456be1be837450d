package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"nod/presence"
	"nod/surfaces"
)

// unnamedOwner stands for the one person whom nod serves when the settings name nobody.
const unnamedOwner = "owner"

// roster is today's owners.
type roster []Owner

func (g *Gate) roster(ctx context.Context) (roster, error) {
	if owners := g.terms.Load().owners; len(owners) > 0 {
		return owners, nil
	}
	account, err := g.pairedAccount(ctx)
	switch {
	case err != nil:
		return nil, err
	case account != "":
		return roster{{Name: unnamedOwner, Accounts: []string{account}}}, nil
	case g.hasConsole():
		return roster{{Name: unnamedOwner}}, nil
	}
	return nil, nil
}

// find looks an owner up by name or account. Sessions from before the settings named anybody
// belong to the only owner, if there is just one.
func (r roster) find(who string) (Owner, bool) {
	for _, o := range r {
		if o.Name == who || slices.Contains(o.Accounts, who) {
			return o, true
		}
	}
	if who == unnamedOwner && len(r) == 1 {
		return r[0], true
	}
	return Owner{}, false
}

// person is an owner or a delegate, on one of their accounts.
type person struct {
	name    string // An owner's name, or else the account.
	account string
}

// identify says who has this account, or false for a stranger.
func (r roster) identify(account string) (person, bool) {
	if account == surfaces.Console && len(r) > 0 {
		return person{r[0].Name, account}, true
	}
	for _, o := range r {
		if slices.Contains(o.Accounts, account) {
			return person{o.Name, account}, true
		}
	}
	return person{account, account}, slices.ContainsFunc(r, func(o Owner) bool { return slices.Contains(o.Delegates, account) })
}

// String names the person on cards and in the audit log.
func (p person) String() string {
	switch {
	case p.account == surfaces.Console:
		return "the terminal"
	case p.name == unnamedOwner:
		return p.account
	}
	return p.name
}

// delegates resolves an owner's delegates. One who is no owner has just an account.
func (r roster) delegates(o Owner) []Owner {
	var delegates []Owner
	for _, who := range o.Delegates {
		d, ok := r.find(who)
		if !ok {
			d = Owner{Name: who, Accounts: []string{who}}
		}
		delegates = append(delegates, d)
	}
	return delegates
}

// obeys reports whether p may decide and give commands in the session.
func (s scene) obeys(p person) bool {
	owner := s.owner()
	return p.account == surfaces.Console || slices.ContainsFunc(append(s.owners.delegates(owner), owner), func(o Owner) bool {
		return slices.Contains(o.Accounts, p.account)
	})
}

// admits checks that the caller's token is not tied to another owner.
func (s scene) admits(c Caller) error {
	if o, ok := s.owners.find(c.Owner); c.Owner != "" && (!ok || o.Name != s.owner().Name) {
		return refusal{ErrForbidden, "this token is tied to another owner"}
	}
	return nil
}

// pick resolves the owner that a request names, or the only one that it can mean.
func (r roster) pick(c Caller, who string) (Owner, error) {
	who = cmp.Or(who, c.Owner)
	switch {
	case len(r) == 0:
		return Owner{}, badRequest("nod has no owner yet: send the pairing code from its log to the bot, or set owners")
	case who == "" && len(r) > 1:
		return Owner{}, badRequest("owner is missing, and nod has more than one")
	case who == "":
		return r[0], nil
	}
	o, ok := r.find(who)
	if tied, _ := r.find(c.Owner); c.Owner != "" && (!ok || tied.Name != o.Name) {
		return Owner{}, refusal{ErrForbidden, "this token is tied to another owner"}
	}
	if !ok {
		return Owner{}, badRequest("owner is not the name or account of one of nod's owners")
	}
	return o, nil
}

func (g *Gate) hasConsole() bool {
	return g.cfg.Surfaces[surfaces.Console] != nil
}

// surfaceOf returns the surface of a chat or an account, or nil if it is not on.
func (g *Gate) surfaceOf(address string) surfaces.Surface {
	return g.cfg.Surfaces[platformOf(address)]
}

func platformOf(address string) string {
	name, _, _ := strings.Cut(address, ":")
	return name
}

// chatsFor lists where a session's cards go: its own chat or else the owner's home, and the terminal.
func (g *Gate) chatsFor(o Owner, own string) []string {
	var chats []string
	for _, chat := range append([]string{own, o.Home}, o.Accounts...) {
		if !isTerminal(chat) && g.surfaceOf(chat) != nil {
			chats = append(chats, chat)
			break
		}
	}
	if g.hasConsole() {
		chats = append(chats, g.terminal)
	}
	return chats
}

// Heartbeat notes that an owner is at their machine.
func (g *Gate) Heartbeat(ctx context.Context, c Caller, owner string) error {
	owners, err := g.roster(ctx)
	if err != nil {
		return err
	}
	o, err := owners.pick(c, owner)
	if err != nil {
		return err
	}
	return g.notePresence(ctx, o.Name, (*presence.Person).Heartbeat)
}

func (g *Gate) notePresence(ctx context.Context, name string, note func(*presence.Person, time.Time)) error {
	_, err := change(ctx, g, presencePrefix+digest(name), func(p *presence.Person) { note(p, time.Now().UTC()) })
	for range g.watched.Range {
		nudge(g.sweepNow)
		break
	}
	return err
}

// whereIs looks the owner up. A failed look-up counts as present.
func (g *Gate) whereIs(ctx context.Context, o Owner, owners roster) presence.State {
	var sightings []presence.Sighting
	for _, who := range append([]Owner{o}, owners.delegates(o)...) {
		p, _, err := load[presence.Person](ctx, g.cfg.Store, presencePrefix+digest(who.Name))
		if err != nil {
			return presence.Present
		}
		sightings = append(sightings, presence.Sighting{Person: p, Active: func() (bool, error) { return g.active(ctx, who) }})
	}
	return presence.Of(sightings[0], sightings[1:], g.cfg.PresenceWindow, time.Now())
}

func (g *Gate) active(ctx context.Context, o Owner) (bool, error) {
	for _, account := range append([]string{surfaces.Console}, o.Accounts...) {
		if surface := g.surfaceOf(account); surface != nil {
			if active, err := surface.Active(ctx, account); active || err != nil {
				return active, err
			}
		}
	}
	return false, nil
}

// noteActivity notes a message or a click. What they did stands even if this fails.
func (g *Gate) noteActivity(ctx context.Context, name string) {
	g.warn("note presence", g.notePresence(ctx, name, (*presence.Person).Act))
}
