package client

import (
	"context"
	"net/http"
	"net/url"

	"nod/internal/config"
	"nod/internal/gate"
)

// Explain is Client.Explain, for one question as an admin.
func Explain(ctx context.Context, settings config.Client, session, call string) (gate.Explanation, error) {
	c := NewAdmin(settings)
	defer c.Close()
	return c.Explain(ctx, session, call)
}

// Explain asks the server for the way of a call. An empty session or call means the latest.
func (c *Client) Explain(ctx context.Context, session, call string) (e gate.Explanation, err error) {
	query := url.Values{}
	for name, value := range map[string]string{"session": session, "call": call} {
		if value != "" {
			query.Set(name, value)
		}
	}
	err = c.do(ctx, http.MethodGet, "/v1/explain?"+query.Encode(), 0, nil, &e)
	return e, err
}
