package slack

import (
	"context"
	"encoding/json"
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

// ackWait is how long a message's acknowledgement waits for it to be handled. Until then a crash
// loses nothing, since Slack sends it again. Slack allows 3 s.
const ackWait = 2 * time.Second

// receiver is the state of one Run.
type receiver struct {
	*surface
	in    surfaces.Inbox
	queue *inbound.Queue
}

func (s *surface) Run(ctx context.Context, in surfaces.Inbox) error {
	queue := inbound.Start(ctx, inbound.Options{Inbox: in, Hearing: &s.Hearing, Log: s.log, Sleep: s.sleep})
	defer queue.Stop()
	r := &receiver{surface: s, in: in, queue: queue}
	inbound.Connection{Platform: "Slack", Hearing: &s.Hearing, Log: s.log, Sleep: s.sleep, Now: s.now}.Keep(ctx, r.serve)
	return nil
}

func rejectedBotToken(err error) error {
	return fmt.Errorf("the bot token was rejected by Slack; "+
		"reinstall the app and copy the token from OAuth & Permissions: %w", err)
}

// serve connects, and returns why it could not or no longer receives.
func (r *receiver) serve(ctx context.Context, working func(...any)) error {
	self, err := r.api.authenticate(ctx)
	if err == nil {
		err = r.listen(ctx, self, func() {
			r.Hear(r.now())
			working("bot", "@"+self.name, "workspace", self.team)
		})
	}
	switch f := failureOf(err); {
	case f.badToken() && f.method == "auth.test":
		return rejectedBotToken(err)
	case f.badToken(), f.is("missing_scope"):
		return fmt.Errorf("the app token was rejected by Slack; "+
			"make one with the scope connections:write under Basic Information: %w", err)
	}
	return classify(err)
}

// listen serves one connection, and returns why it ended.
func (r *receiver) listen(ctx context.Context, self identity, connected func()) error {
	const method = "apps.connections.open"
	// The library redials at once and without end, so its second request is held back for good.
	var opened atomic.Bool
	socket := socketmode.New(r.api.library(func(request *http.Request) (*http.Response, error) {
		if opened.Swap(true) {
			<-request.Context().Done()
			return nil, inbound.ErrClosed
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
		case <-r.api.doubt: // The socket would outlive the bot's token, and bring nothing.
			if _, err := r.api.authenticate(ctx); failureOf(err).badToken() {
				return err
			}
		case <-ctx.Done():
			library.Wait()
			return r.api.describe(method, fatal)
		}
		switch data := event.Data.(type) {
		case *slack.ConnectingEvent:
			if data.ConnectionCount > 0 {
				return inbound.ErrClosed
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
	written := r.accept(self, e)
	m, isMessage := written.read(self)
	if !isMessage {
		acknowledge(ctx, socket, e.EnvelopeID)
		return
	}
	handled := make(chan struct{})
	offer := func(ctx context.Context, m surfaces.Message) error {
		err := r.in.Message(ctx, m)
		if err == nil {
			close(handled)
		}
		return err
	}
	// Slack shows nod all of a channel, where most files are none of its business.
	if inThread := written.Thread != ""; m.Addressed || inThread && m.From != "" {
		offer = inbound.WithFiles(written.uploads(), r.api.download, offer)
	} else {
		m.Files = append(inbound.Unread(written.uploads()), m.Files...)
	}
	if !r.queue.Message(m.Chat, m, offer) {
		r.Hear(r.now())
		return // Slack sends it again, but only for a few minutes.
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

// accept never blocks. It takes care of a click, and returns an event.
func (r *receiver) accept(self identity, e *socketmode.Request) event {
	var err error
	switch e.Type {
	case socketmode.RequestTypeEventsAPI:
		var payload struct{ Event event }
		if err = json.Unmarshal(e.Payload, &payload); err == nil {
			if payload.Event.Type == "tokens_revoked" || payload.Event.Type == "app_uninstalled" {
				r.api.doubtToken()
			}
			return payload.Event
		}
	case socketmode.RequestTypeInteractive:
		var payload interaction
		if err = json.Unmarshal(e.Payload, &payload); err == nil {
			r.acceptInteraction(payload, self)
		}
	}
	if err != nil {
		// What did decode might lack the very field that marks a bot or a shared message.
		r.log.Warn("Skipped a malformed Slack event", "envelope", e.EnvelopeID, "error", err)
	}
	return event{}
}
