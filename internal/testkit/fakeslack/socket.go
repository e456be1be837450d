package fakeslack

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets = 10
	pingEvery  = 5 * time.Second
)

// Update is something that a user did.
type Update struct {
	MessageID string // Of the message that was sent, edited or clicked.

	envelope *envelope
	press    *press
}

// envelope waits for a socket, and goes out again on the next until it is acknowledged. Slack
// would drop a click instead, and show a warning; here the user presses again.
type envelope struct {
	id, kind string
	payload  any
	attempts int
	on       *socket
	sent     time.Time
	acked    bool
}

type socket struct {
	conn    *websocket.Conn
	leaving string // The reason for a disconnect frame that is yet to be sent.
}

// Inject sends any payload in an envelope of a kind such as "events_api" or "interactive".
func (s *Server) Inject(kind string, payload any) Update {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	return s.enqueue(kind, payload)
}

// Redeliver hands the bot the same message or click again, in a new envelope.
func (s *Server) Redeliver(u Update) Update {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	u.envelope = s.enqueue(u.envelope.kind, u.envelope.payload).envelope
	u.envelope.attempts = 1
	if u.press != nil {
		u.press = s.track(&press{user: u.press.user, on: u.press.on})
	}
	return u
}

// Acked reports whether the bot has acknowledged the update.
func (s *Server) Acked(u Update) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return u.envelope.acked
}

// WaitAck waits until the bot has acknowledged the update.
func (s *Server) WaitAck(u Update) {
	s.t.Helper()
	s.mu.Wait("an acknowledgement", func() bool { return u.envelope.acked })
}

// WaitHandled waits until the bot has acknowledged every update so far. nod acknowledges a message once
// it is handled, unless that takes seconds.
func (s *Server) WaitHandled() {
	s.t.Helper()
	s.mu.Wait("the bot to acknowledge its updates", func() bool { return len(s.envelopes) == 0 })
}

// WaitConnected waits until the bot has a socket.
func (s *Server) WaitConnected() {
	s.t.Helper()
	s.mu.Wait("a socket", func() bool { return len(s.sockets) > 0 })
}

// DropSocket cuts every socket with no warning.
func (s *Server) DropSocket() {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.dropSockets()
}

// Disconnect asks the bot to replace its sockets, for a reason such as "refresh_requested".
func (s *Server) Disconnect(reason string) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	for _, sock := range s.sockets {
		sock.leaving = reason
	}
	s.sockets = nil
}

func (s *Server) dropSockets() {
	for _, sock := range s.sockets {
		_ = sock.conn.Close() // The bot may have closed it first.
	}
	s.sockets = nil
}

func (s *Server) enqueue(kind string, payload any) Update {
	e := &envelope{id: s.nextID("envelope-"), kind: kind, payload: payload}
	s.envelopes = append(s.envelopes, e)
	return Update{envelope: e}
}

func (s *Server) event(event object) Update {
	return s.enqueue("events_api", object{
		"type": "event_callback", "team_id": "T0TEST", "event_id": s.nextID("Ev"),
		"event_time": s.now().Unix(), "event": event,
	})
}

func (s *Server) messageEvent(r *room, m object) Update {
	if s.needScope(r.scope()) != nil {
		return Update{envelope: &envelope{}}
	}
	return s.event(with(m, object{"channel": r.id, "channel_type": r.kind(), "event_ts": m["ts"]}))
}

func (s *Server) openConnection(url.Values) (object, *Failure) {
	ticket := s.nextID("ticket-")
	s.tickets[ticket] = true
	base := "ws" + strings.TrimSuffix(strings.TrimPrefix(s.URL, "http"), "/api")
	return object{"url": base + "/link?ticket=" + ticket}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	s.serving.Add(1)
	defer s.serving.Done()
	ticket := r.URL.Query().Get("ticket")
	s.mu.Lock()
	valid := s.tickets[ticket] && len(s.sockets) < maxSockets
	delete(s.tickets, ticket)
	s.mu.Unlock()
	if !valid {
		http.Error(w, "the ticket is not good, or there are too many sockets", http.StatusUnauthorized)
		return
	}
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	sock := &socket{conn: conn}
	s.mu.Lock()
	if !s.revoked[s.AppToken] {
		s.sockets = append(s.sockets, sock)
	} else {
		sock.leaving = "link_disabled"
	}
	s.mu.UnlockChanged()

	hungUp := make(chan struct{})
	s.serving.Go(func() {
		defer close(hungUp)
		s.readAcks(conn)
	})
	s.write(sock, hungUp)
	_ = conn.Close() // It may have been dropped.

	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == sock })
}

func (s *Server) readAcks(conn *websocket.Conn) {
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if conn.ReadJSON(&ack) != nil {
			return
		}
		s.mu.Lock()
		s.envelopes = slices.DeleteFunc(s.envelopes, func(e *envelope) bool {
			e.acked = e.id == ack.ID
			return e.acked
		})
		s.mu.UnlockChanged()
	}
}

func (s *Server) write(sock *socket, hungUp <-chan struct{}) {
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	err := sock.conn.WriteJSON(object{"type": "hello", "num_connections": 1})
	for err == nil {
		frames, changed := s.framesFor(sock)
		for _, frame := range frames {
			err = sock.conn.WriteMessage(websocket.TextMessage, []byte(frame)) // An error would repeat.
		}
		select {
		case <-changed:
		case <-ping.C:
			err = sock.conn.WriteMessage(websocket.PingMessage, nil)
		case <-hungUp:
			return
		case <-s.closed:
			return
		}
	}
}

// framesFor gives the newest socket whatever is not under way on another.
func (s *Server) framesFor(sock *socket) (frames []string, changed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sock.leaving != "" {
		frames, sock.leaving = []string{encode(object{"type": "disconnect", "reason": sock.leaving})}, ""
	}
	if len(s.sockets) == 0 || sock != s.sockets[len(s.sockets)-1] {
		return frames, s.mu.Changed()
	}
	for _, e := range s.envelopes {
		if !slices.Contains(s.sockets, e.on) {
			frames = append(frames, encode(object{
				"type": e.kind, "envelope_id": e.id, "payload": e.payload, "retry_attempt": e.attempts,
			}))
			e.on, e.sent = sock, s.now()
			e.attempts++
		}
	}
	return frames, s.mu.Changed()
}

// Unheard runs meanwhile, for a bot that is not connected, and gives up on the events of that time,
// as Slack does after a few minutes.
func (s *Server) Unheard(meanwhile func()) {
	s.mu.Lock()
	before := slices.Clone(s.envelopes)
	s.mu.Unlock()
	meanwhile()
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.envelopes = slices.DeleteFunc(s.envelopes, func(e *envelope) bool { return !slices.Contains(before, e) })
}
