package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	firstWait = 250 * time.Millisecond
	maxWait   = 30 * time.Second
	// steadyAfter is how long a connection must last for the next to be opened with no wait.
	// Slack allows about one a minute, and short bursts.
	steadyAfter = time.Minute
	// ackWait is how long a message's acknowledgement waits for it to be handled. Until then a crash
	// loses nothing, since Slack sends it again. Slack allows 3 s.
	ackWait = 2 * time.Second
)

var errClosed = errors.New("the socket was closed")

// receiver is the state of one Run.
type receiver struct {
	*surface
	in    surfaces.Inbox
	queue *inbound.Queue
}

func (s *surface) Run(ctx context.Context, in surfaces.Inbox) error {
	running, stop := context.WithCancelCause(ctx)
	queue := inbound.Start(running, inbound.Options{Inbox: in, Log: s.log, Sleep: s.sleep})
	r := &receiver{surface: s, in: in, queue: queue}
	queue.Go(func(context.Context) { stop(r.watchToken(running)) })
	stop(r.stayConnected(running))
	queue.Stop()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

func rejectedBotToken(err error) error {
	return fmt.Errorf("the bot token was rejected by Slack; reinstall the app and copy the token from OAuth & Permissions: %w", err)
}

// watchToken returns an error once the bot token is revoked. The socket would outlive it.
func (r *receiver) watchToken(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.api.doubt:
			if _, err := r.api.authenticate(ctx); failureOf(err).badToken() {
				return rejectedBotToken(err)
			}
		}
	}
}

// stayConnected returns when ctx ends or a token is rejected.
func (r *receiver) stayConnected(ctx context.Context) error {
	var wait time.Duration
	trouble := "not connected yet"
	for ctx.Err() == nil {
		self, err := r.api.authenticate(ctx)
		if failureOf(err).badToken() {
			return rejectedBotToken(err)
		}
		var since time.Time
		if err == nil {
			err = r.listen(ctx, self, func() {
				if trouble != "" {
					r.log.Info("Connected to Slack", "bot", "@"+self.name, "workspace", self.team)
				}
				since, trouble = r.now(), ""
			})
		}
		switch f := failureOf(err); {
		case ctx.Err() != nil:
			return nil
		case f.badToken(), f.is("missing_scope"):
			return fmt.Errorf("the app token was rejected by Slack; make one with the scope connections:write under Basic Information: %w", err)
		case !since.IsZero() && r.now().Sub(since) >= steadyAfter:
			wait = 0 // Slack replaces every socket after a few hours.
			continue
		case err.Error() != trouble:
			trouble = err.Error()
			r.log.Warn("Cannot receive from Slack; trying again", "error", err)
		}
		wait = longer(wait)
		r.sleep(ctx, max(wait, failureOf(err).retryAfter))
	}
	return nil
}

func longer(wait time.Duration) time.Duration { return min(max(2*wait, firstWait), maxWait) }

// listen serves one connection, and returns why it ended.
func (r *receiver) listen(ctx context.Context, self identity, connected func()) error {
	const method = "apps.connections.open"
	// The library redials at once and without end, so its second request is held back for good.
	var opened atomic.Bool
	socket := socketmode.New(r.api.library(func(request *http.Request) (*http.Response, error) {
		if opened.Swap(true) {
			<-request.Context().Done()
			return nil, errClosed
		}
		return r.api.do(request)
	}))
	ctx, cancel := context.WithCancel(ctx)
	var library sync.WaitGroup
	defer library.Wait()
	defer cancel()
	var fatal error
	library.Go(func() {
		fatal = socket.RunContext(ctx)
		cancel()
	})

	for {
		var event socketmode.Event
		select {
		case event = <-socket.Events:
		case <-ctx.Done():
			library.Wait()
			return r.api.describe(method, fatal)
		}
		switch data := event.Data.(type) {
		case *slack.ConnectingEvent:
			if data.ConnectionCount > 0 {
				return errClosed
			}
		case *slack.ConnectionErrorEvent:
			return r.api.describe(method, data.ErrorObj)
		case *socketmode.ConnectedEvent:
			connected()
		case *socketmode.ErrorBadMessage:
			// One block that the library does not know is enough for this.
			if request := new(socketmode.Request); json.Unmarshal(data.Message, request) == nil {
				event.Request = request
			}
		}
		if e := event.Request; e != nil && e.EnvelopeID != "" {
			r.receive(ctx, socket, self, e)
		}
	}
}

// receive acknowledges a message once it is handled or has waited long enough, and all else at once.
func (r *receiver) receive(ctx context.Context, socket *socketmode.Client, self identity, e *socketmode.Request) {
	m, isMessage := r.accept(self, e)
	if !isMessage {
		acknowledge(ctx, socket, e.EnvelopeID)
		return
	}
	handled := make(chan struct{})
	queued := r.queue.Message(m.Chat, m, func(ctx context.Context, m surfaces.Message) error {
		err := r.in.Message(ctx, m)
		if err == nil {
			close(handled)
		}
		return err
	})
	if !queued {
		return // Slack sends it again.
	}
	r.queue.Go(func(context.Context) {
		select {
		case <-handled:
		case <-time.After(r.ackWait):
		case <-ctx.Done():
			return
		}
		acknowledge(ctx, socket, e.EnvelopeID)
	})
}

// acknowledge gives up on a socket that has stopped writing. Slack then sends the event again.
func acknowledge(ctx context.Context, socket *socketmode.Client, envelope string) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = socket.AckCtx(ctx, envelope, nil)
}

// accept never blocks. It takes care of a click, and returns a message.
func (r *receiver) accept(self identity, e *socketmode.Request) (surfaces.Message, bool) {
	var err error
	switch e.Type {
	case socketmode.RequestTypeEventsAPI:
		var payload struct{ Event event }
		if err = json.Unmarshal(e.Payload, &payload); err == nil {
			if payload.Event.Type == "tokens_revoked" || payload.Event.Type == "app_uninstalled" {
				r.api.doubtToken()
			}
			return payload.Event.read(self)
		}
	case socketmode.RequestTypeInteractive:
		var payload interaction
		if err = json.Unmarshal(e.Payload, &payload); err == nil {
			r.acceptInteraction(payload)
		}
	}
	if err != nil {
		// What did decode might lack the very field that marks a bot or a shared message.
		r.log.Warn("Skipped a malformed Slack event", "envelope", e.EnvelopeID, "error", err)
	}
	return surfaces.Message{}, false
}
