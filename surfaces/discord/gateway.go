package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages

	handshakeTimeout = 30 * time.Second
	// maxSilence is two of Discord's heartbeats. The library would wait for five.
	maxSilence = 90 * time.Second
	// maxHandshakeWrites ends a connection on which the library identifies again and again, as it
	// does at once whenever Discord refuses a session. A handshake with a proxy and TLS takes about 8.
	maxHandshakeWrites = 12
)

var errNotReady = errors.New("the gateway started no session")

// closeReasons are what to do about the close codes that another try will not mend.
var closeReasons = map[int]error{
	4004: errBadToken,
	4010: errors.New("the Discord gateway rejected nod's shard"),
	4011: errors.New("the Discord bot is in too many servers for one connection; give nod a bot of its own"),
	4012: errors.New("the Discord gateway no longer serves this version of its API; upgrade nod"),
	4013: errors.New("the Discord gateway does not know nod's intents; upgrade nod"),
	4014: errors.New("the Discord gateway does not allow nod's intents; check the Bot page of the developer portal"),
}

// gateway is the state of one Run. The library speaks the protocol and resumes sessions. It is not
// left to reconnect, since it would go on after Run and pay no heed to the quota of sessions.
type gateway struct {
	*receiver
	session *discordgo.Session // Nil when the next connection starts a new one.

	mu      sync.Mutex
	current *connection // Nil once Run is ending.
	began   time.Time   // Since when the session has lost nothing.
}

// connection is one socket's life.
type connection struct {
	open    context.Context
	hangUp  context.CancelCauseFunc
	working func(...any)
	ready   atomic.Bool
	closed  chan struct{} // Signals that the library has let go of the socket.
}

func (s *surface) Run(ctx context.Context, in surfaces.Inbox) error {
	queue := inbound.Start(ctx, inbound.Options{Inbox: in, Hearing: &s.Hearing, Log: s.log, Sleep: s.sleep})
	g := &gateway{receiver: &receiver{surface: s, in: in, queue: queue}}
	inbound.Connection{Platform: "Discord", Hearing: &s.Hearing, Log: s.log, Sleep: s.sleep, Now: s.now}.Keep(ctx, g.serve)
	g.setCurrent(nil)
	queue.Stop()
	return nil
}

func (g *gateway) setCurrent(c *connection) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.current = c
}

// serve makes one connection, and returns why it ended.
func (g *gateway) serve(ctx context.Context, working func(...any)) error {
	if err := g.awaitQuota(ctx); err != nil {
		return err
	}
	c := &connection{working: working, closed: make(chan struct{}, 1)}
	c.open, c.hangUp = context.WithCancelCause(ctx)
	defer c.hangUp(nil)
	g.setCurrent(c)
	defer g.setCurrent(&connection{open: c.open, hangUp: c.hangUp})

	err := g.listen(c)
	if c.ready.Load() || errors.Is(err, websocket.ErrBadHandshake) {
		return err
	}
	g.quota.spend(g.now()) // It may have identified.
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		g.session = nil
		if reason := closeReasons[closed.Code]; reason != nil {
			return fmt.Errorf("%w (close code %d)", reason, closed.Code)
		}
	}
	return errors.New(g.api.scrub(err.Error(), ""))
}

func (g *gateway) listen(c *connection) error {
	if g.session == nil {
		g.session = g.newSession()
	}
	session := g.session
	session.Client = &http.Client{Transport: &trip{ctx: c.open, base: g.api.base}, CheckRedirect: inbound.NoRedirect}
	session.Dialer = &websocket.Dialer{Proxy: g.proxy, NetDialContext: g.dialer(c, session)}
	patience := time.AfterFunc(g.handshakeTimeout, func() {
		if !c.ready.Load() {
			c.hangUp(errNotReady)
		}
	})
	defer patience.Stop()

	// Open takes no context, and deadlocks if Discord's first word is to reconnect.
	opened := make(chan error, 1)
	go func() { opened <- session.Open() }()
	select {
	case err := <-opened:
		if err != nil {
			return fmt.Errorf("connect to the gateway: %w", err)
		}
	case <-c.open.Done():
		g.session = nil
		return context.Cause(c.open)
	}
	// The library takes a second to close, which a stopping nod does not wait for.
	select {
	case <-c.closed:
	case <-g.queue.Stopping().Done():
	}
	c.hangUp(inbound.ErrClosed)
	return context.Cause(c.open)
}

func (g *gateway) newSession() *discordgo.Session {
	session := g.api.newSession()
	session.Identify.Intents = intents
	session.ShouldReconnectOnError, session.StateEnabled, session.SyncEvents = false, false, true
	// Its typed events arrive empty when they hold one component that it does not know.
	session.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) { g.handle(e) })
	session.AddHandler(func(*discordgo.Session, *discordgo.Disconnect) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.current != nil {
			select {
			case g.current.closed <- struct{}{}:
			default:
			}
		}
	})
	return session
}

// handle never waits for the inbox, so that a click is acknowledged however slow that is.
func (g *gateway) handle(e *discordgo.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c, bot := g.current, g.bot.Load()
	if c == nil {
		return
	}
	switch {
	case e.Type == "READY":
		var ready struct{ User user }
		if json.Unmarshal(e.RawData, &ready) != nil || ready.User.ID == "" {
			c.hangUp(errNotReady)
			return
		}
		g.bot.Store(&ready.User)
		g.quota.spend(g.now())
		g.began = g.now()
		g.markReady(c, ready.User)
	case bot == nil: // Nothing else comes before it.
	case e.Type == "RESUMED":
		g.markReady(c, *bot)
	case !g.dispatch(e, bot.ID):
		g.began = g.now()
		g.markReady(c, *bot)
	}
}

func (g *gateway) markReady(c *connection, bot user) {
	if c.open.Err() != nil {
		return
	}
	g.Hear(g.began)
	if !c.ready.Swap(true) {
		c.working("bot", "@"+bot.Name)
	}
}

// proxy is the dialer's one look at the address, which the library has asked the API for.
func (g *gateway) proxy(r *http.Request) (*url.URL, error) {
	if r.URL.Scheme != "https" && g.api.base.Scheme == "https" {
		return nil, fmt.Errorf("%s has no TLS, so it is no gateway to trust with the token", r.URL.Host)
	}
	return http.ProxyFromEnvironment(r)
}

// dialer makes sockets that end with c.
func (g *gateway) dialer(
	c *connection, session *discordgo.Session,
) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(c.open, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(c.open, func() { _ = conn.Close() }) // It may be closed already.
		return &socket{Conn: conn, of: c, session: session, hearing: &g.Hearing, maxSilence: g.maxSilence}, nil
	}
}

// socket adds the bounds that the library lacks.
type socket struct {
	net.Conn
	of         *connection
	session    *discordgo.Session
	hearing    *inbound.Hearing
	maxSilence time.Duration
	writes     atomic.Int64
}

func (s *socket) Read(p []byte) (int, error) {
	_ = s.SetReadDeadline(time.Now().Add(s.maxSilence)) // If it fails, so does the read.
	n, err := s.Conn.Read(p)
	if err != nil && s.of.ready.Load() && s.of.open.Err() == nil {
		s.cut()
	}
	return n, err
}

// cut keeps the library from saying goodbye. That would give up the session, and with it the
// presses that Discord keeps until it is resumed.
func (s *socket) cut() {
	s.hearing.Hear(time.Time{})
	_ = s.Close() // It may be closed already.
}

func (s *socket) Write(p []byte) (int, error) {
	if s.writes.Add(1) > maxHandshakeWrites && !s.of.ready.Load() {
		s.of.hangUp(errNotReady)
		return 0, errNotReady
	}
	// TLS hides Discord's close frame and the goodbye that answers it. But once a session is ready,
	// the goodbye is all that the library writes while it holds its lock.
	if s.of.ready.Load() && s.of.open.Err() == nil {
		if s.session.TryRLock() {
			s.session.RUnlock()
		} else {
			s.cut()
		}
	}
	return s.Conn.Write(p)
}
