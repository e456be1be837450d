package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	firstWait  = 250 * time.Millisecond
	maxWait    = 30 * time.Second
	steadyTime = time.Minute // A connection that lasted this long ends the backoff.

	// Discord resets the token of a bot that identifies 1,000 times in a day. This pace makes 490.
	identifyBurst = 10
	identifyEvery = 3 * time.Minute
	// spareIdentifies are never used. They cover restarts and replicas, which share the quota.
	spareIdentifies = 20
)

var errBadToken = errors.New("the bot token was rejected by Discord; reset it on the Bot page of the developer portal")

// fatalCloses are the close codes after which Discord says not to connect again.
var fatalCloses = map[int]error{
	4004: errBadToken,
	4010: errors.New("the Discord gateway rejected nod's shard"),
	4011: errors.New("the Discord bot is in too many servers for one connection; give nod a bot of its own"),
	4012: errors.New("the Discord gateway no longer serves this version of its API; upgrade nod"),
	4013: errors.New("the Discord gateway does not know nod's intents; upgrade nod"),
	4014: errors.New("the Discord gateway does not allow this bot nod's intents; check the Bot page of the developer portal"),
}

func (s *surface) Run(ctx context.Context, in surfaces.Inbox) error {
	select {
	case earlier := <-s.api.rejected:
		s.log.Debug("Trying a Discord token that was rejected before", "error", earlier)
	default:
	}
	running, stop := context.WithCancelCause(ctx)
	queue := inbound.Start(running, inbound.Options{Inbox: in, Log: s.log, Sleep: s.sleep})
	queue.Go(func(context.Context) {
		select {
		case err := <-s.api.rejected:
			stop(err)
		case <-running.Done():
		}
	})
	g := &gateway{surface: s, receiver: &receiver{surface: s, in: in, queue: queue}}
	stop(g.supervise(running))
	queue.Stop()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

// supervise connects again and again, until ctx ends or Discord says not to.
func (g *gateway) supervise(ctx context.Context) error {
	var wait time.Duration
	for ctx.Err() == nil {
		g.readyAt = time.Time{}
		err := g.connect(ctx)
		if errors.Is(err, errBadToken) || ctx.Err() != nil {
			return err
		}
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			if fatal := fatalCloses[closed.Code]; fatal != nil {
				return fmt.Errorf("%w (close code %d)", fatal, closed.Code)
			}
			if closed.Code == closeBadSequence || closed.Code == closeTimedOut {
				g.session = session{}
			}
		}

		if !g.readyAt.IsZero() && g.now().Sub(g.readyAt) >= steadyTime {
			wait = 0
		}
		// Discord ends healthy connections every few hours, which is worth no warning.
		routine := wait == 0 && !g.readyAt.IsZero()
		if trouble := g.api.scrub(err.Error(), ""); !routine && trouble != g.trouble {
			g.trouble = trouble
			g.log.Warn("Cannot receive from Discord; trying again", "error", trouble)
		}
		if wait = min(max(2*wait, firstWait), maxWait); errors.Is(err, errInvalidSession) {
			wait = max(wait, time.Second) // As Discord asks.
		}
		g.sleep(ctx, max(wait, retryAfter(err)))
	}
	return nil
}

// locate returns the gateway's address, once the quota has room for a new session if one is needed.
func (g *gateway) locate(ctx context.Context) (string, error) {
	if g.session.URL != "" {
		return g.session.URL, nil
	}
	var found discordgo.GatewayBotResponse
	err := g.api.call(ctx, request{method: http.MethodGet, url: discordgo.EndpointGatewayBot, bucket: "gateway"}, &found)
	if refusalOf(err).status == http.StatusNotFound { // Not every stand-in for the API counts sessions.
		err = g.api.call(ctx, request{method: http.MethodGet, url: discordgo.EndpointGateway, bucket: "gateway"}, &found)
	}
	if err != nil {
		return "", fmt.Errorf("find the gateway: %w", err)
	}
	if g.session.ID != "" {
		return found.URL, nil
	}
	wait := g.quota.wait(g.now())
	if limit := found.SessionStartLimit; limit.Total > 0 && limit.Remaining <= spareIdentifies {
		wait = max(wait, time.Duration(limit.ResetAfter)*time.Millisecond)
	}
	if wait > 0 {
		g.log.Warn("The Discord bot has connected too often; waiting, or Discord would reset its token", "wait", wait.Round(time.Second))
		g.sleep(ctx, wait)
	}
	return found.URL, ctx.Err()
}

// quota paces Identify across every Run of a surface.
type quota struct {
	mu     sync.Mutex
	paidAt time.Time // When those so far are paid for, at one each identifyEvery.
}

func (q *quota) wait(now time.Time) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.paidAt.Sub(now.Add((identifyBurst - 1) * identifyEvery))
}

func (q *quota) spend(now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.paidAt.Before(now) {
		q.paidAt = now
	}
	q.paidAt = q.paidAt.Add(identifyEvery)
}
