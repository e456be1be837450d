package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/gate"
	"nod/session"
)

// Pages are small enough for the largest items to fit maxAnswerBytes.
const (
	sessionsPerPage = 25
	eventsPerPage   = 200
)

// NewAdmin is New, but with no token in settings it uses the local server's admin token.
func NewAdmin(settings config.Client) *Client {
	c := New(settings)
	c.tokenFile = datadir.AdminToken
	return c
}

// Status asks how the server is doing.
func (c *Client) Status(ctx context.Context) (s gate.Status, err error) {
	err = c.do(ctx, http.MethodGet, "/v1/status", 0, nil, &s)
	return s, err
}

// Session describes one session.
func (c *Client) Session(ctx context.Context, id string) (s gate.Session, err error) {
	err = c.do(ctx, http.MethodGet, sessionPath(id), 0, nil, &s)
	return s, err
}

// Sessions lists every session.
func (c *Client) Sessions(ctx context.Context) ([]gate.Session, error) {
	return list[gate.Session](ctx, c, "/v1/sessions", "", sessionsPerPage)
}

// Audit returns a session's events after the one with this Seq. One that is gone has none.
func (c *Client) Audit(ctx context.Context, id string, after uint64) ([]session.Event, error) {
	events, err := list[session.Event](ctx, c, sessionPath(id)+"/audit", fmt.Sprint(after), eventsPerPage)
	if hasCode(err, "not_found") {
		return nil, nil
	}
	return events, err
}

func list[T any](ctx context.Context, c *Client, path, cursor string, limit int) (all []T, err error) {
	for {
		var page gate.Page[T]
		query := fmt.Sprintf("?limit=%d&cursor=%s", limit, url.QueryEscape(cursor))
		if err := c.do(ctx, http.MethodGet, path+query, 0, nil, &page); err != nil {
			return nil, err
		}
		if all, cursor = append(all, page.Items...), page.Next; cursor == "" {
			return all, nil
		}
	}
}
