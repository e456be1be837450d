package outbox

import (
	"context"
	"slices"
	"time"

	"nod/internal/records"
	"nod/internal/work"
	"nod/surfaces"
)

const terminalsKey = "terminals"

// terminals says until when each replica's terminal counts as there, by its chat. Each is a chat
// of its own, "console:ID", and keeps its cards for as long as its process lives.
type terminals map[string]time.Time

// AnnounceTerminal tells the other replicas of this process's terminal.
func (o *Sender) AnnounceTerminal(ctx context.Context) error {
	_, err := o.noteTerminal(ctx, time.Now().Add(records.LeaseTTL))
	return err
}

// noteTerminal says until when this process's terminal is there, and returns all that are known.
func (o *Sender) noteTerminal(ctx context.Context, until time.Time) (terminals, error) {
	if !o.DB.Replicated || !o.Surfaces.HasTerminal() {
		return records.Load[terminals](ctx, o.DB, terminalsKey)
	}
	return records.Change(ctx, o.DB, terminalsKey, func(known *terminals) {
		if *known == nil {
			*known = terminals{}
		}
		(*known)[o.DB.Terminal] = until.UTC()
	})
}

// gone reports whether another terminal's process has ended. Once the store is back from an
// outage, each has time to say that it has not.
func (o *Sender) gone(known terminals, chat string) bool {
	until := known[chat]
	lapsed := time.Now().After(until) && time.Since(o.DB.UpSince()) > records.LeaseRenew+time.Second
	return !o.DB.Replicated || until.IsZero() || lapsed
}

// attended reports whether this process has a terminal at which someone can answer.
func (o *Sender) attended(ctx context.Context) bool {
	if !o.Surfaces.HasTerminal() {
		return false
	}
	active, _ := o.Surfaces[surfaces.Console].Active(ctx, surfaces.Console)
	return active
}

// KeepTerminal keeps this terminal known, and takes the cards of those that are gone.
func (o *Sender) KeepTerminal(ctx context.Context) {
	if o.DB.Replicated && o.attended(ctx) { // The state may have come from the embedded store.
		o.Tasks.Warn("take a terminal's cards", o.adoptAll(ctx, surfaces.Console))
	}
	for again := true; again; again = o.DB.Replicated && work.Sleep(ctx, records.LeaseRenew) {
		known, _ := o.noteTerminal(ctx, time.Now().Add(records.LeaseTTL)) // The sweep reports a store that is down.
		for other, until := range known {
			if other != o.DB.Terminal && o.gone(known, other) {
				o.Tasks.Warn("take a terminal's cards", o.retireTerminal(ctx, other, until))
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = o.noteTerminal(ctx, time.Time{}) // If this fails, it counts as there a little longer.
}

// retireTerminal takes a terminal's cards and forgets it, or leaves both to one that is attended.
func (o *Sender) retireTerminal(ctx context.Context, other string, until time.Time) error {
	c, _, err := o.DB.LoadChat(ctx, other)
	if err != nil || (len(c.Open) > 0 && !o.attended(ctx)) {
		return err
	}
	if err := o.adoptAll(ctx, other); err != nil {
		return err
	}
	_, err = records.Change(ctx, o.DB, terminalsKey, func(known *terminals) {
		if (*known)[other].Equal(until) {
			delete(*known, other)
		}
	})
	return err
}

func (o *Sender) adoptAll(ctx context.Context, from string) error {
	c, _, err := o.DB.LoadChat(ctx, from)
	for _, key := range c.Sessions() {
		if err == nil {
			err = o.Sessions.Visit(ctx, key, func(s records.Session) { s.Move(from, o.DB.Terminal) })
		}
	}
	return err
}

// deliverElsewhere deals with what a session owes to another process's terminal. If that is
// gone, this process's takes it, or else it is undeliverable.
func (o *Sender) deliverElsewhere(ctx context.Context, key, chat string) error {
	known, err := records.Load[terminals](ctx, o.DB, terminalsKey)
	if err != nil || !o.gone(known, chat) {
		return err
	}
	attended := o.attended(ctx)
	return o.Sessions.Visit(ctx, key, func(s records.Session) {
		if attended {
			s.Move(chat, o.DB.Terminal)
			return
		}
		for _, p := range slices.Clone(s.Posts) {
			s.Undeliverable(p.ID, chat, p.Version, "the terminal that it was meant for has closed")
		}
	})
}
