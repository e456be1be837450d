package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"nod/internal/gate"
)

// Notice is as the HTTP API has it.
type Notice struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Stuck  bool   `json:"stuck,omitempty"`
	IfAway bool   `json:"if_away,omitempty"`
}

// Notify posts a notice, and reports whether it is live.
func (c *Client) Notify(ctx context.Context, s Session, n Notice) (bool, error) {
	var answer gate.NoticeStatus
	err := c.do(ctx, http.MethodPost, sessionPath(s.ID)+"/notices", 0, n, &answer)
	return answer.Status == "held" || answer.Status == "posted", err
}

// WithdrawNotice is Withdraw for a notice. It confirms the replies up to the cursor, if there is one.
func (c *Client) WithdrawNotice(ctx context.Context, s Session, notice, cursor string) {
	c.delete(ctx, sessionPath(s.ID)+"/notices/"+notice+"?after="+url.QueryEscape(cursor))
}

// Replies confirms the replies up to the cursor, and waits for later ones.
func (c *Client) Replies(
	ctx context.Context, s Session, cursor string, wait time.Duration,
) (gate.Page[gate.Reply], error) {
	var page gate.Page[gate.Reply]
	path := fmt.Sprintf("%s/replies?wait=%s&after=%s", sessionPath(s.ID), wait, url.QueryEscape(cursor))
	err := c.do(ctx, http.MethodGet, path, wait, nil, &page)
	return page, err
}

// Open creates the session or brings it up to date.
func (c *Client) Open(ctx context.Context, s Session) error {
	return s.send(func(options *SessionOptions) error {
		return c.do(ctx, http.MethodPut, sessionPath(s.ID), 0, options, new(struct{}))
	})
}
