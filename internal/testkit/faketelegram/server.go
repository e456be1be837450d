// Package faketelegram is a Bot API on loopback that rejects what the real one rejects.
//
//	tg := faketelegram.New(t) // give tg.URL and tg.Token to nod
//	home := tg.Chat("telegram:1001")
//	card := home.WaitButton("Allow once")
//	answer := tg.Click(1001, card, "Allow once")
//	home.Send(1001, "why?", faketelegram.ReplyTo(card.ID))
//	home.Wait("Allowed")
//
// Methods that wait, or that are misused, fail the test, so call them from its goroutine.
package faketelegram

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/testwait"
)

// The bot that the server plays host to.
const (
	BotID   = 4242
	BotName = "nod_test_bot"
)

type object = map[string]any

// Server is one bot's view of Telegram.
type Server struct {
	*testwait.API[Request, Failure]
	URL, Token string

	t      testing.TB
	closed chan struct{}

	mu      *testwait.Monitor
	ahead   time.Duration
	rooms   map[int64]*room
	queue   []Update
	lastID  int
	allowed []string
	poller  int // Counts calls of getUpdates; only the latest may go on.
	queries map[string]*query
	files   [][]byte
	revoked bool
	drop    func()
}

// Request is one call that the bot made.
type Request struct {
	Method string
	Params url.Values
	Error  string // Why it was refused, if it was.
}

// Failure is a refusal by the Bot API.
type Failure struct {
	Code        int
	Description string // Empty for a proxy's HTML page instead of JSON.
	RetryAfter  int    // In seconds.
	migrateTo   int64
}

// Failures to give to Fail.
var (
	TooManyRequests = Failure{Code: 429, Description: "Too Many Requests: retry after 1", RetryAfter: 1}
	BadGateway      = Failure{Code: 502}
	Blocked         = Failure{Code: 403, Description: "Forbidden: bot was blocked by the user"}
	Unauthorized    = Failure{Code: 401, Description: "Unauthorized"}
	WebhookSet      = Failure{Code: 409, Description: "Conflict: can't use getUpdates method while webhook is active"}
	// BadEntities strikes only requests that have entities.
	BadEntities = Failure{Code: 400, Description: "Bad Request: ENTITY_BOUNDS_INVALID"}
)

// Always makes Fail last until the next Fail of that method.
const Always = testwait.Always

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{
		Token:   fmt.Sprintf("%d:%s", BotID, strings.Repeat("fake-Tg", 5)),
		t:       t,
		closed:  make(chan struct{}),
		rooms:   map[int64]*room{},
		lastID:  700_000,
		queries: map[string]*query{},
	}
	s.API, s.mu = testwait.New[Request, Failure](t, "Telegram")
	mux := http.NewServeMux()
	mux.HandleFunc("/", s.serve)
	mux.HandleFunc("GET /file/{token}/documents/{id}", s.serveFile)
	server := httptest.NewServer(mux)
	s.URL, s.drop = server.URL, server.CloseClientConnections
	t.Cleanup(func() {
		close(s.closed)
		server.Close()
	})
	return s
}

// Revoke ends the token, and with it the poll that is under way.
func (s *Server) Revoke() {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.revoked = true
}

// Drop waits until the bot has polled, and cuts every connection with no warning.
func (s *Server) Drop() {
	s.t.Helper()
	s.mu.Wait("a poll", func() bool { return s.poller > 0 })
	s.drop()
}

// Advance moves Telegram's clock forward.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.ahead += d
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	token, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/bot"), "/")

	s.mu.Lock()
	result, failure := s.dispatch(r, token, method)
	request := Request{Method: method, Params: r.Form}
	if failure != nil {
		request.Error = fmt.Sprint(failure.Code, " ", failure.Description)
	}
	s.Record(method, request)
	s.mu.UnlockChanged()

	reply := object{"ok": true, "result": result}
	if failure != nil {
		if failure.Description == "" {
			http.Error(w, "<html><h1>"+http.StatusText(failure.Code)+"</h1></html>", failure.Code)
			return
		}
		reply = failure.reply()
		w.WriteHeader(failure.Code)
	}
	_ = json.NewEncoder(w).Encode(reply) // The bot may have hung up.
}

func (s *Server) dispatch(r *http.Request, token, method string) (any, *Failure) {
	notFound := &Failure{Code: 404, Description: "Not Found"}
	switch {
	case !strings.Contains(token, ":"):
		return nil, notFound
	case token != s.Token:
		return nil, &Unauthorized
	}
	if f := s.injected(method, r.Form); f != nil {
		return nil, f
	}
	switch method {
	case "getMe":
		return botUser(), nil
	case "getUpdates":
		return s.getUpdates(r.Context(), r.Form)
	case "sendMessage":
		return s.sendMessage(r.Form)
	case "editMessageText":
		return s.editMessageText(r.Form)
	case "answerCallbackQuery":
		return true, s.answerCallbackQuery(r.Form)
	case "getFile":
		return s.getFile(r.Form)
	case "getChat":
		return s.getChat(r.Form)
	case "getChatMember":
		return s.getChatMember(r.Form)
	case "setMyCommands":
		return true, checkCommands(r.Form.Get("commands"))
	}
	return nil, notFound
}

func (s *Server) injected(method string, params url.Values) *Failure {
	if s.revoked {
		return &Unauthorized
	}
	return s.Injected(method, func(f Failure) bool { return f == BadEntities && !params.Has("entities") })
}

func (f *Failure) reply() object {
	reply := object{"ok": false, "error_code": f.Code, "description": f.Description}
	switch {
	case f.RetryAfter != 0:
		reply["parameters"] = object{"retry_after": f.RetryAfter}
	case f.migrateTo != 0:
		reply["parameters"] = object{"migrate_to_chat_id": f.migrateTo}
	}
	return reply
}

func badRequest(description string) *Failure {
	return &Failure{Code: 400, Description: "Bad Request: " + description}
}

func user(id int64) object {
	return object{"id": id, "is_bot": false, "first_name": fmt.Sprint("User ", id)}
}

func botUser() object {
	return object{"id": BotID, "is_bot": true, "first_name": "nod", "username": BotName}
}
