package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/gate"
)

// Explain asks the server for the way of a call. An empty session or call means the latest.
// With no token in settings, it uses the local server's admin token.
func Explain(ctx context.Context, settings config.Client, session, call string) (e gate.Explanation, err error) {
	c := New(settings)
	defer c.Close()
	if settings.Token == "" {
		if c.settings.URL, _, err = c.server(); err != nil {
			return e, err
		}
		if c.settings.Token, err = datadir.Dir(settings.DataDir).Read(datadir.AdminToken); err != nil {
			return e, fmt.Errorf("set NOD_API_TOKEN to an admin token, since the server has left none: %w", err)
		}
	}
	query := url.Values{}
	for name, value := range map[string]string{"session": session, "call": call} {
		if value != "" {
			query.Set(name, value)
		}
	}
	err = c.do(ctx, http.MethodGet, "/v1/explain?"+query.Encode(), 0, nil, &e)
	return e, err
}
