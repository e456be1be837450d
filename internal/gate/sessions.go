package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/session"
	"nod/surfaces"
)

// chatSessionPrefix starts the id of a chat's own session, which only that chat can create.
const chatSessionPrefix = "chat:"

const (
	maxCardTTL        = 7 * 24 * time.Hour
	maxRecentSessions = 20
)

// Open creates a session, or changes one.
func (g *Gate) Open(ctx context.Context, c Caller, id string, o SessionOptions) (Session, error) {
	if err := checkOptions(id, o); err != nil {
		return Session{}, err
	}
	workspace := cleanWorkspace(deref(o.Workspace))
	title := g.masker.Mask(deref(o.Title))
	var view Session
	err := g.run(ctx, transition{
		key: sessionKey(id),
		create: func(owners roster) (*session.Session, error) {
			if strings.HasPrefix(id, chatSessionPrefix) {
				return nil, badRequest("a session id that starts with %q is created by a message in that chat", chatSessionPrefix)
			}
			owner, err := owners.pick(c, deref(o.Owner))
			s := session.New(id, owner.Name)
			s.Workspace = workspace
			return s, err
		},
		apply: func(s scene) error {
			if err := s.admits(c); err != nil {
				return err
			}
			if named, _ := s.owners.find(deref(o.Owner)); deref(o.Owner) != "" && named.Name != s.owner().Name {
				return refusal{ErrConflict, "a session's owner cannot change"}
			}
			if o.Workspace != nil && workspace != s.Workspace {
				return refusal{ErrConflict, "a session's workspace cannot change"}
			}
			if o.Title != nil {
				s.Title = title
			}
			s.OnAway, s.OnDown = cmp.Or(deref(o.OnAway), s.OnAway), cmp.Or(deref(o.OnDown), s.OnDown)
			s.CardTTL = cmp.Or(deref(o.CardTTL), s.CardTTL)
			setFolders(s.Session, o)
			s.Touch(g.retentionGrain())
			view = s.view()
			return nil
		},
	})
	if err != nil {
		return Session{}, err
	}
	return view, g.noteRecent(ctx, view.Owner, sessionKey(id))
}

func checkOptions(id string, o SessionOptions) error {
	if o.CardTTL != nil && (*o.CardTTL <= 0 || *o.CardTTL > maxCardTTL) {
		return badRequest("card_ttl must be more than zero and at most 7 days")
	}
	return cmp.Or(
		checkName("the session id", id, maxIDBytes),
		checkSize("title", deref(o.Title), maxTitleBytes),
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
	id := chatSessionPrefix + surfaces.Console + ":" + workspace
	var owner string
	err := g.run(ctx, transition{
		key: sessionKey(id),
		create: func(owners roster) (*session.Session, error) {
			p, ok := owners.identify(surfaces.Console)
			if !ok {
				return nil, badRequest("the terminal is not one of nod's surfaces")
			}
			s := session.New(id, p.name)
			s.Chat, s.Title, s.Workspace = surfaces.Console, "terminal, in "+path.Base(workspace), cleanWorkspace(workspace)
			return s, nil
		},
		apply: func(s scene) error {
			owner = s.owner().Name
			s.Touch(g.retentionGrain())
			return nil
		},
	})
	if err != nil {
		return "", err
	}
	g.console.Store(new(sessionKey(id)))
	_, err = g.changeChat(ctx, g.terminal, nil, func(c *chat) { c.Own, c.LastSession = sessionKey(id), "" })
	return id, cmp.Or(err, g.noteRecent(ctx, owner, sessionKey(id)))
}

// noteRecent keeps the short list of an owner's sessions that status shows.
func (g *Gate) noteRecent(ctx context.Context, owner, key string) error {
	_, err := change(ctx, g, recentPrefix+digest(owner), func(keys *[]string) {
		if !slices.Contains(*keys, key) {
			*keys = append((*keys)[max(0, len(*keys)+1-maxRecentSessions):], key)
		}
	})
	return err
}

// Session describes a session.
func (g *Gate) Session(ctx context.Context, c Caller, id string) (Session, error) {
	return g.describe(ctx, c, sessionKey(id))
}

func (g *Gate) describe(ctx context.Context, c Caller, key string) (view Session, err error) {
	err = g.update(ctx, key, func(s scene) error {
		view = s.view()
		return s.admits(c)
	})
	if err != nil {
		return Session{}, err
	}
	return view, nil
}

func (s scene) view() Session {
	view := Session{
		ID: s.ID, Owner: s.owner().Name, Title: s.Title, Workspace: s.Workspace,
		Mode: s.Mode(), Paused: s.Paused(), Pending: []PendingCall{},
	}
	for _, c := range s.Calls {
		if c.Status != session.Approved {
			view.Pending = append(view.Pending, PendingCall{ID: c.ID, Tool: c.Profile.Tool, Preview: c.Preview})
		}
	}
	return view
}

// Sessions lists the sessions that the caller may see, in a fixed order. A page may be short.
func (g *Gate) Sessions(ctx context.Context, c Caller, cursor string, limit int) (Page[Session], error) {
	page := Page[Session]{Items: []Session{}}
	if cursor != "" && len(cursor) != len(digest("")) {
		return page, badRequest("cursor is not one that nod gave")
	}
	keys, err := g.cfg.Store.Keys(ctx, sessionPrefix, sessionPrefix+cursor, limit+1)
	if err != nil {
		return page, fmt.Errorf("list sessions: %w", err)
	}
	if len(keys) > limit {
		keys, page.Next = keys[:limit], strings.TrimPrefix(keys[limit-1], sessionPrefix)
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
	events, err := g.cfg.Store.Events(ctx, sessionKey(id), after, limit+1)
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
