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
)

const (
	firstWait = 250 * time.Millisecond
	maxWait   = 30 * time.Second
	// steadyAfter is how long a connection must last for the next to be opened with no wait.
	// Slack allows about one a minute, and short bursts.
	steadyAfter = time.Minute
	// stopGrace is how long a stopping Run works on what it has acknowledged.
	stopGrace = 2 * time.Second
)

var errClosed = errors.New("the socket was closed")

// receiver is the state of one Run.
type receiver struct {
	*surface
	in    surfaces.Inbox
	queue queue

	running context.Context // Ends when Run is to stop.
	work    context.Context // Ends stopGrace later.
	tasks   sync.WaitGroup
}

func (s *surface) Run(ctx context.Context, in surfaces.Inbox) error {
	running, stop := context.WithCancelCause(ctx)
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	r := &receiver{surface: s, in: in, running: running, work: work}
	r.tasks.Go(func() { stop(r.watchToken(running)) })
	stop(r.stayConnected(running))

	grace := time.AfterFunc(stopGrace, abandon)
	defer grace.Stop()
	r.tasks.Wait()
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
		if e := event.Request; e != nil && e.EnvelopeID != "" && r.accept(self, e) {
			acknowledge(ctx, socket, e.EnvelopeID)
		}
	}
}

// acknowledge gives up on a socket that has stopped writing. Slack then sends the event again.
func acknowledge(ctx context.Context, socket *socketmode.Client, envelope string) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = socket.AckCtx(ctx, envelope, nil)
}

// accept never blocks. It reports whether to acknowledge the envelope.
func (r *receiver) accept(self identity, e *socketmode.Request) bool {
	var err error
	switch e.Type {
	case socketmode.RequestTypeEventsAPI:
		var payload struct{ Event event }
		if err = json.Unmarshal(e.Payload, &payload); err == nil {
			return r.acceptEvent(self, payload.Event)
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
	return true
}

func (r *receiver) acceptEvent(self identity, e event) bool {
	if e.Type == "tokens_revoked" || e.Type == "app_uninstalled" {
		r.api.doubtToken()
	}
	m, ok := e.read(self)
	if ok && !r.enqueue(m.Chat, item{message: m}) {
		r.log.Warn("Too many Slack messages are waiting, so one is left for Slack to send again", "chat", m.Chat)
		return false
	}
	return true
}
