package gate

import (
	"context"
	"slices"
	"time"

	"nod/session"
	"nod/surfaces"
)

const terminalsKey = "terminals"

// terminals says until when each replica's terminal counts as there, by its chat. Each is a chat
// of its own, "console:ID", and keeps its cards for as long as its process lives.
type terminals map[string]time.Time

func isTerminal(chat string) bool {
	return platformOf(chat) == surfaces.Console
}

// local turns the name of a terminal into that of this process's.
func (g *Gate) local(chat string) string {
	if isTerminal(chat) {
		return g.terminal
	}
	return chat
}

// noteTerminal says until when this process's terminal is there, and returns all that are known.
func (g *Gate) noteTerminal(ctx context.Context, until time.Time) (terminals, error) {
	if !g.cfg.Replicated || !g.hasConsole() {
		known, _, err := load[terminals](ctx, g.cfg.Store, terminalsKey)
		return known, err
	}
	return change(ctx, g, terminalsKey, func(known *terminals) {
		if *known == nil {
			*known = terminals{}
		}
		(*known)[g.terminal] = until.UTC()
	})
}

// gone reports whether another terminal's process has ended. Once the store is back from an
// outage, each has time to say that it has not.
func (g *Gate) gone(known terminals, chat string) bool {
	until := known[chat]
	return !g.cfg.Replicated || until.IsZero() || (time.Now().After(until) && time.Since(*g.upSince.Load()) > leaseTTL/2)
}

// attended reports whether this process has a terminal at which someone can answer.
func (g *Gate) attended(ctx context.Context) bool {
	if !g.hasConsole() {
		return false
	}
	active, _ := g.surfaceOf(g.terminal).Active(ctx, surfaces.Console)
	return active
}

// keepTerminal keeps this terminal known, and takes the cards of those that are gone.
func (g *Gate) keepTerminal(ctx context.Context) {
	if g.cfg.Replicated && g.attended(ctx) { // The state may have come from the embedded store.
		g.warn("take a terminal's cards", g.adoptAll(ctx, surfaces.Console))
	}
	for again := true; again; again = g.cfg.Replicated && sleep(ctx, leaseRenew) {
		known, _ := g.noteTerminal(ctx, time.Now().Add(leaseTTL)) // The sweep reports a store that is down.
		for other, until := range known {
			if other != g.terminal && g.gone(known, other) {
				g.warn("take a terminal's cards", g.retireTerminal(ctx, other, until))
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = g.noteTerminal(ctx, time.Time{}) // If this fails, it counts as there a little longer.
}

// retireTerminal takes a terminal's cards and forgets it, or leaves both to one that is attended.
func (g *Gate) retireTerminal(ctx context.Context, other string, until time.Time) error {
	c, _, err := load[chat](ctx, g.cfg.Store, chatKey(other))
	if err != nil || (len(c.Open) > 0 && !g.attended(ctx)) {
		return err
	}
	if err := g.adoptAll(ctx, other); err != nil {
		return err
	}
	_, err = change(ctx, g, terminalsKey, func(known *terminals) {
		if (*known)[other].Equal(until) {
			delete(*known, other)
		}
	})
	return err
}

func (g *Gate) adoptAll(ctx context.Context, from string) error {
	c, _, err := load[chat](ctx, g.cfg.Store, chatKey(from))
	for _, key := range c.sessionsWith(postKinds...) {
		if err == nil {
			err = g.updateIfAny(ctx, key, func(s scene) error { s.Move(from, g.terminal); return nil })
		}
	}
	return err
}

// deliverElsewhere deals with what a session owes to another process's terminal. If that is
// gone, this process's takes it, or else it is undeliverable.
func (g *Gate) deliverElsewhere(ctx context.Context, key, chat string) error {
	known, _, err := load[terminals](ctx, g.cfg.Store, terminalsKey)
	if err != nil || !g.gone(known, chat) {
		return err
	}
	attended := g.attended(ctx)
	return g.updateIfAny(ctx, key, func(s scene) error {
		if attended {
			s.Move(chat, g.terminal)
			return nil
		}
		for _, p := range slices.Clone(s.Posts) {
			s.Undeliverable(p.ID, chat, p.Version, "the terminal that it was meant for has closed")
		}
		return nil
	})
}

// showsHere reports whether a replica's terminal shows one of the session's posts. No other
// replica can edit that, so this one keeps an eye on the session.
func (g *Gate) showsHere(s scene) bool {
	return g.cfg.Replicated && slices.ContainsFunc(s.Posts, func(p *session.Post) bool { return p.Copies[g.terminal] != nil })
}
