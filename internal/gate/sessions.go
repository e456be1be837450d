package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"nod/cards"
	"nod/internal/inbox"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

const maxCardTTL = 7 * 24 * time.Hour

// Open creates a session, or changes one.
func (g *Gate) Open(ctx context.Context, c Caller, id string, o SessionOptions) (Session, error) {
	if err := checkOptions(id, o); err != nil {
		return Session{}, err
	}
	if err := g.checkNoSecretIn(o); err != nil {
		return Session{}, err
	}
	roster, err := g.team.Roster(ctx)
	if err != nil {
		return Session{}, err
	}
	key, workspace, title := records.SessionKey(id), cleanWorkspace(deref(o.Workspace)), g.masker.Mask(deref(o.Title))
	create := func() (*session.Session, error) {
		if strings.HasPrefix(id, inbox.ChatSessionPrefix) {
			return nil, badRequest("a session id that starts with %q is created by a message in that chat",
				inbox.ChatSessionPrefix)
		}
		if session.IsStandIn(id) {
			return nil, errNoSession
		}
		owner, isMember, err := g.ownerFor(ctx, c, deref(o.Owner), roster)
		s := session.New(session.StoredID(id, g.masker.Mask), owner.Name, time.Now())
		s.Workspace, s.Member = workspace, isMember
		return s, err
	}
	var view Session
	apply := func(s records.Session) error {
		if named := roster.Person(deref(o.Owner)); deref(o.Owner) != "" && named.Name != s.People.Owner {
			return refusal{ErrConflict, "a session's owner cannot change"}
		}
		if o.Workspace != nil && workspace != s.Workspace {
			return refusal{ErrConflict, "a session's workspace cannot change"}
		}
		if err := g.setCardChat(s, o.Chat, roster); err != nil {
			return err
		}
		if o.Title != nil {
			s.Title = title
		}
		s.OnAway, s.OnDown = cmp.Or(deref(o.OnAway), s.OnAway), cmp.Or(deref(o.OnDown), s.OnDown)
		s.CardTTL = cmp.Or(deref(o.CardTTL), s.CardTTL)
		setFolders(s.Session, o)
		s.Touch(g.db.RetentionGrain())
		view = viewOf(s)
		return nil
	}
	if err := g.run(ctx, c, records.Transition{Key: key, Create: create, Apply: apply}); err != nil {
		return Session{}, err
	}
	return view, g.sessions.NoteRecent(ctx, view.Owner, key)
}

func checkOptions(id string, o SessionOptions) error {
	if o.CardTTL != nil && (*o.CardTTL <= 0 || *o.CardTTL > maxCardTTL) {
		return badRequest("card_ttl must be more than zero and at most 7 days")
	}
	return cmp.Or(
		checkName("the session id", id, maxIDBytes),
		checkSize("title", deref(o.Title), maxTitleBytes),
		checkSize("chat", deref(o.Chat), maxIDBytes),
		checkWorkspace(o.Workspace),
		checkFolders(o),
		checkChoice("on_away", o.OnAway, "reject", "wait"),
		checkChoice("on_down", o.OnDown, "pause", "ask"),
	)
}

func cleanWorkspace(workspace string) string {
	if workspace == "" {
		return ""
	}
	return path.Clean(workspace)
}

func deref[T any](p *T) T {
	var zero T
	return *cmp.Or(p, &zero)
}

// OpenConsole opens the terminal's own session and returns its id. Each workspace has its own.
func (g *Gate) OpenConsole(ctx context.Context, workspace string) (string, error) {
	roster, err := g.team.Roster(ctx)
	if err != nil {
		return "", err
	}
	id := inbox.ChatSessionPrefix + surfaces.Console + ":" + workspace
	key := records.SessionKey(id)
	create := func() (*session.Session, error) {
		user, ok := roster.Identify(surfaces.Console)
		if !ok {
			return nil, badRequest("the terminal is not one of nod's surfaces")
		}
		s := session.New(id, user.Name, time.Now())
		s.Chat, s.Title, s.Workspace = surfaces.Console, cards.TerminalTitle(path.Base(workspace)), cleanWorkspace(workspace)
		return s, nil
	}
	var owner string
	apply := func(s records.Session) error {
		owner = s.People.Owner
		s.Touch(g.db.RetentionGrain())
		return nil
	}
	if err := g.sessions.Run(ctx, records.Transition{Key: key, Create: create, Apply: apply}); err != nil {
		return "", err
	}
	g.console.Store(&key)
	err = g.db.ChangeChat(ctx, g.db.Terminal, nil, func(c *records.Chat) { c.Own, c.LastSession = key, "" })
	return id, cmp.Or(err, g.sessions.NoteRecent(ctx, owner, key))
}

// Session describes a session.
func (g *Gate) Session(ctx context.Context, c Caller, id string) (Session, error) {
	return g.describe(ctx, c, records.SessionKey(id))
}

func (g *Gate) describe(ctx context.Context, c Caller, key string) (view Session, err error) {
	err = g.update(ctx, c, key, func(s records.Session) error {
		view = viewOf(s)
		return nil
	})
	return view, err
}

func viewOf(s records.Session) Session {
	view := Session{
		ID: s.ID, Owner: s.People.Owner, Title: s.Title, Workspace: s.Workspace, Folders: s.Folders, Chat: s.CardChat,
		Mode: s.Mode(), Paused: s.Paused(), Pending: []PendingCall{},
	}
	for _, c := range s.Undecided() {
		view.Pending = append(view.Pending, PendingCall{ID: c.ID, Tool: c.Profile.Tool, Preview: c.Preview})
	}
	return view
}

// Sessions lists the sessions that the caller may see, in a fixed order. A page may be short.
func (g *Gate) Sessions(ctx context.Context, c Caller, cursor string, limit int) (Page[Session], error) {
	page := Page[Session]{Items: []Session{}}
	if cursor != "" && len(cursor) != len(session.HashID("")) {
		return page, badRequest("cursor is not one that nod gave")
	}
	keys, err := g.cfg.Store.Keys(ctx, records.SessionPrefix, records.SessionPrefix+cursor, limit+1)
	if err != nil {
		return page, fmt.Errorf("list sessions: %w", err)
	}
	if len(keys) > limit {
		keys, page.Next = keys[:limit], strings.TrimPrefix(keys[limit-1], records.SessionPrefix)
	}
	for _, key := range keys {
		view, err := g.describe(ctx, c, key)
		if err == nil {
			page.Items = append(page.Items, view)
		} else if !errors.Is(err, ErrForbidden) && !errors.Is(err, ErrNotFound) {
			return page, err
		}
	}
	return page, nil
}

// Audit returns part of a session's audit log, oldest first.
func (g *Gate) Audit(ctx context.Context, c Caller, id, cursor string, limit int) (Page[json.RawMessage], error) {
	page := Page[json.RawMessage]{Items: []json.RawMessage{}}
	after, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 63)
	if err != nil {
		return page, badRequest("cursor is not one that nod gave")
	}
	if _, err := g.Session(ctx, c, id); err != nil {
		return page, err
	}
	events, err := g.cfg.Store.Events(ctx, records.SessionKey(id), after, limit+1)
	if err != nil {
		return page, fmt.Errorf("read the audit log: %w", err)
	}
	if len(events) > limit {
		events, page.Next = events[:limit], strconv.FormatUint(events[limit-1].Seq, 10)
	}
	for _, e := range events {
		page.Items = append(page.Items, e.Data)
	}
	return page, nil
}
