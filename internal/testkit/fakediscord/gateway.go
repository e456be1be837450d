package fakediscord

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"nod/internal/testkit/testwait"

	"github.com/gorilla/websocket"
)

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11

	intentGuildMessages  = 1 << 9
	intentDirectMessages = 1 << 12
	privilegedIntents    = 1<<1 | 1<<8 | 1<<15
	knownIntents         = 1<<26 - 1

	maxFrameBytes = 4096
	maxIdentifies = 1000 // In a day. One more resets the token.
)

var badToken = Failure{Code: 4004, Description: "Authentication failed."}

type gateway struct {
	links      map[*link]bool
	sessions   map[string]*session
	interval   time.Duration
	identifies int
	offline    bool
}

// link is one socket. All writing happens under the server's lock.
type link struct {
	conn    *websocket.Conn
	session *session
	mute    bool
}

type session struct {
	id      string
	intents int
	events  []object // All that were dispatched; the first has sequence number 1.
	heard   int      // The sequence number in the latest heartbeat.
	link    *link
}

func (l *link) send(frame object) {
	if !l.mute {
		// If either fails, the reader finds the socket dead.
		_ = l.conn.SetWriteDeadline(time.Now().Add(testwait.Patience))
		_ = l.conn.WriteJSON(frame)
	}
}

func (se *session) dispatch(kind string, data any) {
	encoded, _ := json.Marshal(data) // As it is now, for a later Resume.
	frame := object{"op": opDispatch, "s": len(se.events) + 1, "t": kind, "d": json.RawMessage(encoded)}
	if se.events = append(se.events, frame); se.link != nil {
		se.link.send(frame)
	}
}

func (s *Server) address(path string) string { return "ws" + strings.TrimPrefix(s.URL, "http") + path }

func (s *Server) getGateway(call) (any, *Failure) {
	return object{"url": s.address("/gateway"), "shards": 1, "session_start_limit": object{
		"total": maxIdentifies, "remaining": maxIdentifies - s.identifies,
		"reset_after": time.Hour.Milliseconds(), "max_concurrency": 1,
	}}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	l := s.accept(w, r)
	if l == nil {
		return
	}
	defer s.sockets.Done()
	for {
		_, frame, err := l.conn.ReadMessage()
		s.mu.Lock()
		switch {
		case err != nil:
			if l.session != nil && websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
				delete(s.sessions, l.session.id)
			}
			s.drop(l)
		case s.links[l] && !l.mute:
			s.receive(l, frame, r.URL.Path)
		}
		s.mu.UnlockChanged()
		if err != nil {
			return
		}
	}
}

func (s *Server) accept(w http.ResponseWriter, r *http.Request) *link {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	f := s.Injected(Connect, nil)
	if s.offline {
		f = &BadGateway
	}
	s.record(Request{Method: Connect, URL: r.URL.RequestURI()}, f)
	if f != nil && *f != Silence {
		f.write(w)
		return nil
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return nil // The upgrader has answered.
	}
	l := &link{conn: conn, mute: f != nil}
	s.links[l] = true
	s.sockets.Add(1)
	if query := r.URL.Query(); !slices.Contains([]string{"9", "10"}, query.Get("v")) || query.Get("encoding") != "json" {
		s.refuse(l, Failure{Code: 4012, Description: "Invalid API version."})
	}
	l.send(object{"op": opHello, "d": object{"heartbeat_interval": s.interval.Milliseconds()}})
	return l
}

func (s *Server) receive(l *link, raw []byte, path string) {
	var frame struct {
		Op int
		D  json.RawMessage
	}
	if len(raw) > maxFrameBytes || json.Unmarshal(raw, &frame) != nil {
		s.refuse(l, Failure{Code: 4002, Description: "Error while decoding payload."})
		return
	}
	switch frame.Op {
	case opHeartbeat:
		if l.session != nil {
			_ = json.Unmarshal(frame.D, &l.session.heard) // It is null before the first event.
		}
		l.send(object{"op": opHeartbeatAck})
	case opIdentify, opResume:
		method := map[int]string{opIdentify: Identify, opResume: Resume}[frame.Op]
		f := s.start(l, method, frame.D)
		s.record(Request{Method: method, URL: path, Body: frame.D}, f)
		if f != nil {
			s.refuse(l, *f)
		}
	default:
		s.refuse(l, Failure{Code: 4001, Description: "Unknown opcode."})
	}
}

// start handles Identify and Resume.
func (s *Server) start(l *link, method string, data []byte) *Failure {
	var d struct {
		Token      string
		Intents    *int
		Properties map[string]string
		SessionID  string `json:"session_id"`
		Seq        int
	}
	err := json.Unmarshal(data, &d)
	if method == Identify {
		s.identifies++
		s.revoked = s.revoked || s.identifies > maxIdentifies
	}
	switch {
	case err != nil || (method == Identify && d.Properties == nil):
		return &Failure{Code: 4002, Description: "Error while decoding payload."}
	case s.revoked || strings.TrimPrefix(d.Token, "Bot ") != s.Token:
		return &badToken
	case l.session != nil:
		return &Failure{Code: 4005, Description: "Already authenticated."}
	}
	if f := s.Injected(method, nil); f != nil {
		return f
	}
	if method == Resume {
		return s.resume(l, s.sessions[d.SessionID], d.Seq)
	}
	switch {
	case d.Intents == nil || *d.Intents&^knownIntents != 0:
		return &Failure{Code: 4013, Description: "Invalid intent(s)."}
	case *d.Intents&privilegedIntents != 0:
		return &Failure{Code: 4014, Description: "Disallowed intent(s)."}
	}
	l.session = &session{id: fmt.Sprintf("%x", s.newID()), intents: *d.Intents, link: l}
	s.sessions[l.session.id] = l.session
	l.session.dispatch("READY", object{
		"v": 9, "user": botUser(), "guilds": []object{{"id": guildID, "unavailable": true}},
		"session_id": l.session.id, "resume_gateway_url": s.address("/resume"), "application": object{"id": applicationID},
	})
	return nil
}

func (s *Server) resume(l *link, se *session, seq int) *Failure {
	switch {
	case se == nil:
		return &InvalidSession
	case seq < 1 || seq > len(se.events):
		return &Failure{Code: 4007, Description: "Invalid seq."}
	case se.link != nil:
		s.drop(se.link)
	}
	l.session, se.link = se, l
	for _, frame := range se.events[seq:] {
		l.send(frame)
	}
	se.dispatch("RESUMED", object{})
	return nil
}

// refuse sends a failure's op or close code. The bot has to hang up by itself.
func (s *Server) refuse(l *link, f Failure) {
	se := l.session
	if se != nil && (f.op == opInvalidSession || f.Code == 4007 || f.Code == 4009) {
		delete(s.sessions, se.id)
	}
	switch {
	case f.op != 0:
		l.send(object{"op": f.op, "d": false})
	case f.Code != 0:
		frame := websocket.FormatCloseMessage(f.Code, f.Description)
		// If it fails, the reader finds the socket dead.
		_ = l.conn.WriteControl(websocket.CloseMessage, frame, time.Now().Add(testwait.Patience))
	}
	l.detach()
	if f.op == opInvalidSession {
		l.session = nil // The socket stays good for an Identify.
		return
	}
	l.mute = true
}

func (l *link) detach() {
	if l.session != nil && l.session.link == l {
		l.session.link = nil
	}
}

func (s *Server) drop(l *link) {
	l.detach()
	delete(s.links, l)
	_ = l.conn.Close() // It may be closed already.
}

func (s *Server) connected() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.sessions)), func(se *session) bool { return se.link != nil })
}

// lockConnected takes the lock once the bot can hear, or is meant not to.
func (s *Server) lockConnected() {
	s.t.Helper()
	s.mu.LockWhen("the bot to connect", func() bool { return s.offline || s.connected() })
}

// Drop cuts every socket without a word. Sessions can be resumed.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	for l := range s.links {
		s.drop(l)
	}
}

// Offline drops the connected bot and keeps it out while meanwhile runs. What users do in that time
// reaches the bot only if it resumes its session.
func (s *Server) Offline(meanwhile func()) {
	s.t.Helper()
	s.lockConnected()
	s.offline = true
	s.mu.UnlockChanged()
	s.Drop()
	meanwhile()
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.offline = false
}

// Interrupt strikes the connected bot with Reconnect, InvalidSession, Silence or a close code.
func (s *Server) Interrupt(f Failure) {
	s.t.Helper()
	s.After(f, func() {})
}

// After is Interrupt, and keeps the bot out while meanwhile runs.
func (s *Server) After(f Failure, meanwhile func()) {
	s.t.Helper()
	s.lockConnected()
	s.offline = true
	for l := range s.links {
		s.refuse(l, f)
	}
	s.mu.UnlockChanged()
	meanwhile()
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.offline = false
}

// Revoke resets the token: sockets close with 4004, and requests get 401.
func (s *Server) Revoke() {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.revoked = true
	for l := range s.links {
		s.refuse(l, badToken)
	}
}

// Heartbeat sets the interval that new connections are told to keep.
func (s *Server) Heartbeat(every time.Duration) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.interval = every
}

// SetIdentifies says how many of the day's 1,000 sessions were started already.
func (s *Server) SetIdentifies(n int) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.identifies = n
}

// WaitReceived waits until the bot has read every event so far. Discord never learns whether one
// was handled: to know that, send another to the same chat and wait for its effect.
func (s *Server) WaitReceived() {
	s.t.Helper()
	asked := map[*link]int{}
	s.mu.Wait("the bot to read its events", func() bool {
		done := s.connected()
		for l := range s.links {
			if se := l.session; se != nil && se.link == l && se.heard < len(se.events) {
				if done = false; asked[l] < len(se.events) {
					asked[l] = len(se.events)
					l.send(object{"op": opHeartbeat})
				}
			}
		}
		return done
	})
}

// Update is something that a user did.
type Update struct {
	ID        int // Of the interaction, for a click.
	MessageID int // Of the message that was sent, edited, deleted or clicked.

	kind   string
	intent int // That a session needs, to be told.
	body   any
}

// Redeliver hands the bot the same message or click again, in a new event.
func (s *Server) Redeliver(u Update) Update {
	s.t.Helper()
	s.lockConnected()
	defer s.mu.UnlockChanged()
	return s.publish(u)
}

// Dispatch sends any event, whatever the bot's intents.
func (s *Server) Dispatch(kind string, data any) {
	s.t.Helper()
	s.Redeliver(Update{kind: kind, body: data})
}

func (s *Server) publish(u Update) Update {
	for _, se := range s.sessions {
		if se.intents&u.intent == u.intent {
			se.dispatch(u.kind, u.body)
		}
	}
	return u
}

// Unheard runs meanwhile while no bot is connected, as after nod has stopped. What users do in
// that time is only in the channels' history.
func (s *Server) Unheard(meanwhile func()) {
	s.mu.Lock()
	s.offline = true
	clear(s.sessions)
	s.mu.UnlockChanged()
	s.Drop()
	meanwhile()
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.offline = false
}
