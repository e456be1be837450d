package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"nod/auto/action"
	"nod/internal/gate"
)

const (
	withdrawTimeout = 3 * time.Second
	abandonAfter    = 90 * time.Second
)

// Session names a session. With Options, a request first creates or updates it.
type Session struct {
	ID      string
	Options *SessionOptions
}

// SessionOptions, Event and Call are as the HTTP API has them.
type (
	// SessionOptions leaves an empty field as it is.
	SessionOptions struct {
		Title     string `json:"title,omitempty"`
		Workspace string `json:"workspace,omitempty"`
		OnAway    string `json:"on_away,omitempty"`
		OnDown    string `json:"on_down,omitempty"`
		CardTTL   string `json:"card_ttl,omitempty"`

		Folders      *[]string            `json:"folders,omitempty"`
		AgentFolders *action.AgentFolders `json:"agent_folders,omitempty"`
	}

	// Event is something that was said or returned.
	Event struct {
		ID        string         `json:"id,omitempty"`
		Type      string         `json:"type"`
		Text      string         `json:"text,omitempty"`
		Tool      string         `json:"tool,omitempty"`
		Args      map[string]any `json:"args,omitempty"`
		Uncounted bool           `json:"uncounted,omitempty"`
		Lost      bool           `json:"lost,omitempty"`
		Call      string         `json:"call,omitempty"`
		Failed    bool           `json:"failed,omitempty"`
		Question  string         `json:"question,omitempty"`
		Plan      string         `json:"plan,omitempty"`
	}

	// Call is a call to ask about.
	Call struct {
		ID       string         `json:"id"`
		Claim    string         `json:"claim"`
		Tool     string         `json:"tool"`
		Args     map[string]any `json:"args,omitempty"`
		Cwd      string         `json:"cwd,omitempty"`
		Subagent bool           `json:"subagent,omitempty"`
		OwnState bool           `json:"own_state,omitempty"`
		Desk     bool           `json:"desk,omitempty"`
		Sight

		Says        string `json:"says,omitempty"` // The agent's own words about the call, for its card.
		Description string `json:"description,omitempty"`
		ReadOnly    bool   `json:"read_only,omitempty"`
		Destructive bool   `json:"destructive,omitempty"`

		AbandonAfter time.Duration `json:"-"` // Zero for 90 seconds.
	}
)

// Record posts an event.
func (c *Client) Record(ctx context.Context, s Session, e Event) error {
	return s.send(func(options *SessionOptions) error {
		body := struct {
			Event
			Session *SessionOptions `json:"session,omitempty"`
		}{e, options}
		return c.do(ctx, http.MethodPost, sessionPath(s.ID)+"/events", 0, body, new(struct{}))
	})
}

// Ask posts events and then a call, in one request, and waits until the call is allowed or refused.
// With Desk, it also returns once a card waits that the agent's own prompt may answer.
// It tells each new message of the wait once, and withdraws the call when it returns an error.
func (c *Client) Ask(
	ctx context.Context, s Session, events []Event, call Call, tell func(message string),
) (gate.Outcome, error) {
	outcome, err := c.Await(ctx, s, events, call, tell)
	if err != nil {
		c.Withdraw(ctx, s, call.ID)
	}
	return outcome, err
}

// Await is Ask, but leaves the call as it is when it returns an error.
func (c *Client) Await(
	ctx context.Context, s Session, events []Event, call Call, tell func(message string),
) (gate.Outcome, error) {
	calls := sessionPath(s.ID) + "/calls"
	return await(ctx, call.ID, func(ctx context.Context, wait time.Duration) (outcome gate.Outcome, err error) {
		err = s.send(func(options *SessionOptions) error {
			body := struct {
				Call
				AbandonAfter string          `json:"abandon_after"`
				Session      *SessionOptions `json:"session,omitempty"`
				Events       []Event         `json:"events,omitempty"`
			}{call, fmt.Sprintf("%gs", cmp.Or(call.AbandonAfter, abandonAfter).Seconds()), options, events}
			return c.do(ctx, http.MethodPost, fmt.Sprintf("%s?wait=%s", calls, wait), wait, body, &outcome)
		})
		if err == nil {
			s.Options, events = nil, nil
		}
		return outcome, err
	}, tell)
}

// Withdraw takes a call's card away, even if ctx has ended. If it cannot, the card is abandoned or expires.
func (c *Client) Withdraw(ctx context.Context, s Session, call string) {
	c.delete(ctx, sessionPath(s.ID)+"/calls/"+call)
}

// SettleAtDesk is Withdraw for a call whose answer at the agent's own prompt was "yes" or "no".
func (c *Client) SettleAtDesk(ctx context.Context, s Session, call, answer string) {
	c.delete(ctx, sessionPath(s.ID)+"/calls/"+call+"?desk="+answer)
}

func (c *Client) delete(ctx context.Context, path string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	_ = c.do(ctx, http.MethodDelete, path, 0, nil, new(struct{}))
}

// send makes a request, and again without the workspace if the session began in another one.
func (s Session) send(request func(*SessionOptions) error) error {
	err := request(s.Options)
	if s.Options == nil || s.Options.Workspace == "" || !hasCode(err, "conflict") {
		return err
	}
	options := *s.Options
	options.Workspace, options.Folders, options.AgentFolders = "", nil, nil // They go with the workspace.
	return request(&options)
}
