// Package audit reads the audit logs of a server's sessions, and prints them.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"nod/internal/client"
	"nod/internal/gate"
	"nod/internal/inert"
	"nod/session"
)

const (
	followPause = time.Second
	// restFactor keeps a follower from taking more than a fifth of the server's time.
	restFactor = 4
)

// Server is where the logs come from.
type Server interface {
	Session(ctx context.Context, id string) (gate.Session, error)
	Sessions(ctx context.Context) ([]gate.Session, error)
	Audit(ctx context.Context, id string, after uint64) ([]session.Event, error)
}

// Entry is an event and whose it is.
type Entry struct {
	Session string `json:"session"`
	Owner   string `json:"owner"`
	session.Event
}

// Filter picks the entries that match all of its parts. The zero value picks all.
type Filter struct {
	Session, Owner           string
	Call, Approver           string
	Tool                     string // A glob.
	Types, Statuses, Reasons []string
	Since, Until             time.Time
}

// Sessions lists those that the filter's Session and Owner pick.
func (f Filter) Sessions(ctx context.Context, from Server) (all []gate.Session, err error) {
	if f.Session == "" {
		all, err = from.Sessions(ctx)
	} else {
		all = make([]gate.Session, 1)
		all[0], err = from.Session(ctx, f.Session)
	}
	ofAnother := func(s gate.Session) bool { return f.Owner != "" && !strings.EqualFold(s.Owner, f.Owner) }
	return slices.DeleteFunc(all, ofAnother), err
}

// Covers reports whether t is from Since on, and before Until.
func (f Filter) Covers(t time.Time) bool {
	return !t.Before(f.Since) && (f.Until.IsZero() || t.Before(f.Until))
}

func (f Filter) picks(e session.Event) bool {
	among := func(values []string, value string) bool { return len(values) == 0 || slices.Contains(values, value) }
	// As in a rule, * also matches a slash. A bad glob matches nothing.
	tool, _ := path.Match(strings.ReplaceAll(f.Tool, "/", "\x00"), strings.ReplaceAll(e.Tool, "/", "\x00"))
	decided := func(name string) bool { return e.Call != "" && strings.EqualFold(name, f.Approver) }
	if f.Approver != "" && !decided(e.By) && !slices.ContainsFunc(e.Approvers, decided) {
		return false
	}
	return f.Covers(e.Time) && (f.Call == "" || e.Call == f.Call) && (f.Tool == "" || tool) &&
		among(f.Types, e.Type) && among(f.Statuses, string(e.Status)) && among(f.Reasons, e.Reason)
}

// Reader hands out each entry once.
type Reader struct {
	from   Server
	filter Filter
	seen   map[string]uint64 // By session, the Seq of its latest event.
}

// NewReader starts at the oldest event.
func NewReader(from Server, filter Filter) *Reader {
	return &Reader{from: from, filter: filter, seen: map[string]uint64{}}
}

// Next returns what is new, oldest first. After an error it also returns what it had read by then.
func (r *Reader) Next(ctx context.Context) ([]Entry, error) {
	sessions, err := r.filter.Sessions(ctx, r.from)
	if err != nil {
		return nil, err
	}
	// A session's own order stands even where replicas' clocks differ.
	type dated struct {
		Entry
		at time.Time
	}
	var found []dated
	for _, s := range sessions {
		var events []session.Event
		if events, err = r.from.Audit(ctx, s.ID, r.seen[s.ID]); err != nil {
			break
		}
		var at time.Time
		for _, e := range events {
			if r.seen[s.ID] = e.Seq; e.Time.After(at) {
				at = e.Time
			}
			if r.filter.picks(e) {
				found = append(found, dated{Entry{s.ID, s.Owner, e}, at})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b dated) int { return a.at.Compare(b.at) })
	entries := make([]Entry, len(found))
	for i := range found {
		entries[i] = found[i].Entry
	}
	return entries, err
}

// Follow prints new entries until ctx ends. It waits out a server that is gone, and says so in notes.
func (r *Reader) Follow(ctx context.Context, to Printer, notes io.Writer) error {
	for pause, gone := followPause, false; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		began := time.Now()
		entries, err := r.Next(ctx)
		took := time.Since(began)
		if err := to(entries); err != nil {
			return err
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			pause = max(followPause, restFactor*took)
		case !errors.Is(err, client.ErrUnreachable):
			return err
		case !gone:
			_, _ = fmt.Fprintf(notes, "nod: %s. Trying again.\n", inert.Line(err.Error())) // There is nowhere else to say it.
		}
		gone = err != nil
	}
}
