package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"nod/internal/client"
	"nod/internal/gate"
)

const (
	// A card outlives the request that it was posted for, and a poll would claim its approval.
	// So nothing polls it meanwhile, and it must not count as abandoned.
	keepCard = 24 * time.Hour

	maxClientNameRunes = 60
)

// session is the proxy's session at the gate.
type session struct {
	api        *client.Client
	id, server string
	clientName atomic.Pointer[string]
	opened     atomic.Bool

	tickets tickets
	reports reports
}

func newSession(api *client.Client, server string) *session {
	return &session{api: api, id: "mcp-" + server + "-" + rand.Text()[:12], server: server}
}

// noteClient reads the client's name from its first requests.
func (s *session) noteClient(r *jsonrpc.Request) {
	if s.clientName.Load() != nil {
		return
	}
	type info struct{ Name, Title string }
	var params struct {
		ClientInfo info
		Meta       struct {
			ClientInfo info `json:"io.modelcontextprotocol/clientInfo"`
		} `json:"_meta"`
	}
	_ = json.Unmarshal(r.Params, &params) // A client need not say.
	named := cmp.Or(params.ClientInfo, params.Meta.ClientInfo)
	if name := cmp.Or(named.Title, named.Name); name != "" {
		s.clientName.Store(new(fmt.Sprintf("%.*s", maxClientNameRunes, client.Printable(name))))
	}
}

// named says how a request names the session: with its options, until the gate has it.
func (s *session) named() client.Session {
	if s.opened.Load() {
		return client.Session{ID: s.id}
	}
	title := *cmp.Or(s.clientName.Load(), new("An MCP client")) + " with " + s.server
	// nod hears nothing that the owner types in the client, so it cannot know that they are there.
	return client.Session{ID: s.id, Options: &client.SessionOptions{Title: title, OnAway: "wait"}}
}

// ask returns a call's outcome. If ctx ends first, its card stays for the same call to join.
func (s *session) ask(ctx context.Context, c *toolCall, call client.Call, tell func(string)) (gate.Outcome, error) {
	key := string(c.hash[:]) + string(encode(call.Links))
	var outcome gate.Outcome
	err := s.wait(ctx, key, s.api.Withdraw, func(t *ticket) (stale bool, err error) {
		call.ID, call.Claim, call.AbandonAfter = t.id, t.claim, keepCard
		outcome, err = s.api.Await(t.polling, s.named(), nil, call, t.noting(tell))
		return outcome.Status == gate.Refused && outcome.Reason != "denied", err
	})
	return outcome, err
}

// pick is ask for a question.
func (s *session) pick(ctx context.Context, c *toolCall, q client.Question, tell func(string)) (string, error) {
	var picked string
	err := s.wait(ctx, string(c.hash[:]), s.api.WithdrawQuestion, func(t *ticket) (stale bool, err error) {
		q.ID = t.id
		picked, err = s.api.Pick(t.polling, s.named(), q, t.noting(tell))
		return picked == "", err
	})
	return picked, err
}

// withdrawal ends a card.
type withdrawal func(ctx context.Context, s client.Session, id string)

// poll waits for a card's outcome. An outcome is stale if a request that finds it there should start afresh.
type poll func(*ticket) (stale bool, err error)

// wait polls with the ticket that an earlier request left, or else with a new one.
func (s *session) wait(ctx context.Context, key string, withdraw withdrawal, poll poll) error {
	if err := s.sendReports(ctx); err != nil {
		return err
	}
	for {
		t := s.tickets.take(ctx, key, withdraw)
		stale, err := poll(t)
		s.opened.Store(err == nil)
		if errors.Is(err, client.ErrUnreachable) {
			t.leave(err) // The gate may have it all the same.
		}
		if err = cmp.Or(s.tickets.redeem(t), err); err != nil || !stale || !t.joined || t.waited.Load() {
			return err
		}
	}
}

// close withdraws the session's cards. Every request's context has ended.
func (s *session) close(ctx context.Context) {
	var all sync.WaitGroup
	for _, t := range s.tickets.drain() {
		all.Go(func() { t.withdraw(ctx, client.Session{ID: s.id}, t.id) })
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWordsPatience)
	defer cancel()
	_ = s.sendReports(ctx) // No call will follow them.
	all.Wait()
}
