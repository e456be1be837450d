package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"nod/surfaces/internal/inbound"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
)

// The library's Session.Open is not used. It can deadlock on its first frame, hides close codes,
// identifies at once and without limit after op 9, and closes with the code that forbids Resume,
// so that a "stop" or an edit sent while the socket was down would be lost.

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11

	closeToResume    = 4000 // Any code but 1000 and 1001 keeps the session.
	closeBadSequence = 4007
	closeTimedOut    = 4009

	intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages

	handshakeTimeout = 30 * time.Second
	writeTimeout     = 5 * time.Second
	maxFrameBytes    = 64 << 20 // A large guild arrives in one frame.
)

var (
	errReconnect      = errors.New("the gateway asked for a new connection")
	errInvalidSession = errors.New("the gateway gave up the session")
	errSilent         = errors.New("the gateway stopped answering heartbeats")
)

// gateway is the state of one Run.
type gateway struct {
	*surface
	receiver *receiver

	session  session
	sequence atomic.Int64 // Of the session's latest event.
	readyAt  time.Time    // When the current connection began to work.
	trouble  string       // The last failure that was logged.
}

// session is what Resume needs.
type session struct {
	ID   string `json:"session_id"`
	URL  string `json:"resume_gateway_url"`
	User user   `json:"user"`
}

// socket is one connection.
type socket struct {
	*websocket.Conn
	writing sync.Mutex
	owed    atomic.Bool // A heartbeat is not acknowledged yet.
}

func (s *socket) send(op int, data any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return errors.Join(s.SetWriteDeadline(time.Now().Add(writeTimeout)), s.WriteJSON(map[string]any{"op": op, "d": data}))
}

// connect serves one connection, and returns why it ended.
func (g *gateway) connect(ctx context.Context) error {
	address, err := g.locate(ctx)
	if err != nil {
		return err
	}
	// A session's own host may be gone for good. A connection that works brings it back.
	g.session.URL = ""
	conn, err := g.dial(ctx, address)
	if err != nil {
		return err
	}
	s := &socket{Conn: conn}
	open, hangUp := context.WithCancelCause(ctx)
	var children sync.WaitGroup
	children.Go(func() {
		<-open.Done()
		code := closeToResume
		if ctx.Err() != nil {
			code = websocket.CloseNormalClosure
		}
		// Both fail on a connection that is dead already.
		_ = s.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
		_ = s.Close()
	})

	interval, err := g.greet(s)
	if err == nil {
		children.Go(func() { g.beat(open, s, interval, hangUp) })
		err = g.listen(s, address)
	}
	hangUp(err)
	children.Wait()
	if _, said := errors.AsType[*websocket.CloseError](err); said {
		return err
	}
	return context.Cause(open)
}

func (g *gateway) dial(ctx context.Context, address string) (*websocket.Conn, error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "wss" && (u.Scheme != "ws" || g.api.base.Scheme != "http")) {
		return nil, fmt.Errorf("%q is not a gateway address to trust with the token", address)
	}
	u.RawQuery = "v=" + discordgo.APIVersion + "&encoding=json"
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: g.handshakeTimeout}
	conn, _, err := dialer.DialContext(ctx, u.String(), nil) //nolint:bodyclose // The dialer documents that its body needs no closing.
	if err != nil {
		return nil, fmt.Errorf("connect to the gateway: %w", err)
	}
	conn.SetReadLimit(maxFrameBytes)
	// The default would echo the code of Discord's close, and 1000 or 1001 from us ends the session.
	conn.SetCloseHandler(func(int, string) error { return nil })
	return conn, nil
}

// greet answers Hello with Resume or Identify, and returns the time between heartbeats.
func (g *gateway) greet(s *socket) (time.Duration, error) {
	var hello struct {
		Op   int `json:"op"`
		Data struct {
			Millis float64 `json:"heartbeat_interval"`
		} `json:"d"`
	}
	// The deadline holds until the session is ready.
	if err := errors.Join(s.SetReadDeadline(time.Now().Add(g.handshakeTimeout)), s.ReadJSON(&hello)); err != nil {
		return 0, fmt.Errorf("wait for the gateway's Hello: %w", err)
	}
	interval := time.Duration(hello.Data.Millis * float64(time.Millisecond))
	if hello.Op != opHello || interval <= 0 {
		return 0, fmt.Errorf("the gateway began with op %d, and not with a Hello", hello.Op)
	}
	if g.session.ID != "" {
		return interval, s.send(opResume, map[string]any{"token": g.api.token, "session_id": g.session.ID, "seq": g.sequence.Load()})
	}
	g.sequence.Store(0)
	g.quota.spend(g.now())
	return interval, s.send(opIdentify, map[string]any{
		"token": g.api.token, "intents": intents,
		"properties": map[string]string{"os": runtime.GOOS, "browser": "nod", "device": "nod"},
	})
}

func (g *gateway) beat(ctx context.Context, s *socket, interval time.Duration, hangUp func(error)) {
	for inbound.Sleep(ctx, rand.N(interval)); ctx.Err() == nil; inbound.Sleep(ctx, interval) {
		if s.owed.Swap(true) {
			hangUp(errSilent)
			return
		}
		_ = g.heartbeat(s) // If it fails, the reader learns why, or the next beat finds it owed.
	}
}

func (g *gateway) heartbeat(s *socket) error {
	if n := g.sequence.Load(); n > 0 {
		return s.send(opHeartbeat, n)
	}
	return s.send(opHeartbeat, nil)
}

// listen never waits for the inbox, so that a click is acknowledged however slow that is.
func (g *gateway) listen(s *socket, address string) error {
	for {
		var e discordgo.Event
		err := s.ReadJSON(&e)
		if err != nil {
			return fmt.Errorf("read from the gateway: %w", err)
		}
		switch e.Operation {
		case opHeartbeatAck:
			s.owed.Store(false)
		case opHeartbeat:
			err = g.heartbeat(s)
		case opReconnect:
			err = errReconnect
		case opInvalidSession:
			if err = errInvalidSession; string(e.RawData) != "true" { // It says whether Resume may still work.
				g.session = session{}
			}
		case opDispatch:
			if e.Type == "READY" || e.Type == "RESUMED" {
				err = g.ready(s, e, address)
			} else if g.session.ID != "" {
				g.receiver.dispatch(e, g.session.User.ID)
			}
			g.sequence.Store(max(e.Sequence, g.sequence.Load()))
		}
		if err != nil {
			return err
		}
	}
}

func (g *gateway) ready(s *socket, e discordgo.Event, address string) error {
	if e.Type == "RESUMED" {
		g.session.URL = address
		if g.trouble != "" {
			g.log.Info("Discord works again")
		}
	} else {
		var fresh session
		if json.Unmarshal(e.RawData, &fresh) != nil || fresh.ID == "" || fresh.User.ID == "" {
			return errors.New("the gateway's READY names no session or no bot")
		}
		g.session = fresh
		g.bot.Store(&fresh.User.ID)
		g.log.Info("Connected to Discord", "bot", "@"+fresh.User.Name)
	}
	g.readyAt, g.trouble = g.now(), ""
	return s.SetReadDeadline(time.Time{})
}
