// Package fakeslack is Slack's Web API and Socket Mode on loopback. It rejects what the real ones reject.
//
//	sl := fakeslack.New(t) // give sl.URL, sl.BotToken and sl.AppToken to nod
//	home := sl.Chat("slack:U1001")
//	card := home.WaitButton("Allow once")
//	answer := sl.Click("U1001", card, "Allow once")
//	home.Send("U1001", "why?", fakeslack.ReplyTo(card.ID))
//	home.Wait("Allowed")
//
// Methods that wait, or that are misused, fail the test, so call them from its goroutine.
package fakeslack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"nod/internal/testkit/testwait"
)

// The app that the server plays host to.
const (
	BotID   = "U0NODBOT" // Its user.
	BotName = "nod"
	TeamID  = "T0TEST"
	appBot  = "B0NODBOT"
)

// Scopes are those of the app's manifest.
var Scopes = []string{
	"chat:write", "im:write", "im:history", "channels:history", "groups:history", "users:read",
	"files:read", "channels:read", "groups:read",
}

type object = map[string]any

// Server is one app's view of Slack.
type Server struct {
	*testwait.API[Request, Failure]
	URL, BotToken, AppToken string

	t       testing.TB
	closed  chan struct{}
	serving sync.WaitGroup

	mu      *testwait.Monitor
	ahead   time.Duration
	lastTS  int64
	lastID  int
	scopes  []string
	revoked map[string]bool
	active  map[string]bool // Every user who is known.
	rooms   map[string]*room
	users   map[string]object // What users.info says beyond the defaults.
	files   [][]byte

	tickets   map[string]bool
	sockets   []*socket
	envelopes []*envelope
	presses   []*press
}

// Request is one call that the bot made.
type Request struct {
	Method string
	Params url.Values // Without the token. Of a JSON body, objects stay JSON.
	Error  string     // Why it was refused, if it was.
}

// Failure is a refusal by the Web API.
type Failure struct {
	Code        int    // The HTTP status. Default: 200, as for most of Slack's refusals.
	Description string // Slack's error. Empty for a proxy's HTML page instead of JSON.
	RetryAfter  int    // In seconds.
	detail      string
	needed      string
	silent      bool
}

// Failures to give to Fail.
var (
	TooManyRequests = Failure{Code: 429, Description: "ratelimited", RetryAfter: 1}
	BadGateway      = Failure{Code: 502}
	InternalError   = Failure{Description: "internal_error"}
	Blocked         = Failure{Description: "not_in_channel"}
	Unauthorized    = Failure{Description: "invalid_auth"}
	// BadBlocks strikes only requests that have rich text.
	BadBlocks = Failure{Description: "invalid_blocks"}
	// NoAnswer holds the request until the bot gives up.
	NoAnswer = Failure{Code: 504, silent: true}
)

// Always makes Fail last until the next Fail of that method.
const Always = testwait.Always

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{
		BotToken: "xox" + "b-" + strings.Repeat("fakeBot", 4),
		AppToken: "xa" + "pp-" + strings.Repeat("fakeApp", 4),
		t:        t,
		closed:   make(chan struct{}),
		scopes:   slices.Clone(Scopes),
		revoked:  map[string]bool{},
		active:   map[string]bool{},
		rooms:    map[string]*room{},
		users:    map[string]object{BotID: {"is_bot": true}},
		tickets:  map[string]bool{},
	}
	s.API, s.mu = testwait.New[Request, Failure](t, "Slack")
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serve)
	mux.HandleFunc("GET /link", s.serveSocket)
	mux.HandleFunc("GET /files-pri/{id}", s.serveFile)
	server := httptest.NewServer(mux)
	s.URL = server.URL + "/api"
	t.Cleanup(func() {
		close(s.closed)
		server.Close()
		s.serving.Wait()
	})
	return s
}

// Revoke ends BotToken, which Slack tells the app in an event, or AppToken, which drops its sockets.
func (s *Server) Revoke(token string) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	if s.revoked[token] = true; token == s.AppToken {
		s.dropSockets()
	} else {
		s.event(object{"type": "tokens_revoked", "tokens": object{"bot": []string{BotID}}})
	}
}

// RemoveScope takes a scope from the bot token, and with it the events that need it.
func (s *Server) RemoveScope(scope string) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.scopes = slices.DeleteFunc(s.scopes, func(have string) bool { return have == scope })
}

// SetActive sets a user's presence. Users start as away.
func (s *Server) SetActive(user string, active bool) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.active[user] = active
}

// Advance moves Slack's clock forward.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.ahead += d
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead) }

// nextTS is the time as a timestamp that nothing has had before.
func (s *Server) nextTS() string {
	s.lastTS = max(s.lastTS+1, s.now().UnixMicro())
	return timestamp(time.UnixMicro(s.lastTS))
}

func timestamp(t time.Time) string { return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000) }

func (s *Server) nextID(prefix string) string {
	s.lastID++
	return fmt.Sprintf("%s%08d", prefix, s.lastID)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	method := r.PathValue("method")
	params, token, failure := readRequest(r)

	s.mu.Lock()
	var reply object
	if failure == nil {
		reply, failure = s.dispatch(method, token, params)
	}
	request := Request{Method: method, Params: params}
	if failure != nil {
		request.Error = strings.TrimSpace(cmp.Or(failure.Description, strconv.Itoa(failure.Code)) + " " + failure.detail)
	} else {
		reply["ok"] = true
	}
	s.Record(method, request)
	body := encode(reply)
	s.mu.UnlockChanged()

	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if failure != nil {
		if failure.silent {
			select {
			case <-r.Context().Done():
			case <-s.closed:
			}
		}
		if failure.RetryAfter != 0 {
			w.Header().Set("Retry-After", strconv.Itoa(failure.RetryAfter))
		}
		w.WriteHeader(cmp.Or(failure.Code, http.StatusOK))
		body = encode(object{"ok": false, "error": failure.Description, "needed": failure.needed})
		if failure.Description == "" {
			body = "<html><h1>" + http.StatusText(failure.Code) + "</h1></html>"
		}
	}
	_, _ = io.WriteString(w, body) // The bot may have hung up.
}

// readRequest takes a token from a form, but never from JSON or the URL.
func readRequest(r *http.Request) (params url.Values, token string, _ *Failure) {
	token = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	body, err := io.ReadAll(r.Body)
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		if params, _ = url.ParseQuery(string(body) + "&" + query(r)); err != nil {
			return params, "", refuse("request_timeout")
		}
		token = cmp.Or(params.Get("token"), token)
		params.Del("token")
		return params, token, nil
	}
	params = url.Values{}
	var fields object
	if len(body) > 0 && json.Unmarshal(body, &fields) != nil {
		return params, "", refuse("invalid_json")
	}
	for name, value := range fields {
		text, ok := value.(string)
		if !ok {
			text = encode(value)
		}
		params.Set(name, text)
	}
	return params, token, nil
}

func refuse(code string) *Failure { return &Failure{Description: code} }

func encode(v any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSpace(b.String())
}

// query is the arguments in a request's URL, where Slack takes any but the token.
func query(r *http.Request) string {
	arguments := r.URL.Query()
	arguments.Del("token")
	return arguments.Encode()
}
