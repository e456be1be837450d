// Package fakediscord is Discord's REST API and gateway on loopback. It rejects what the real ones
// reject, and shows the bot only what its intents allow.
//
//	dc := fakediscord.New(t) // give dc.URL and dc.Token to nod
//	home := dc.Chat("discord:1001")
//	card := home.WaitButton("Allow once")
//	answer := dc.Click(1001, card, "Allow once")
//	home.Send(1001, "why?", fakediscord.ReplyTo(card.ID))
//	home.Wait("Allowed")
//
// Discord keeps nothing for a bot that has no session, so what a user does first waits until the bot
// is connected. After a restart, wait for the new session with WaitRequests(Identify, n).
//
// Methods that wait, or that are misused, fail the test, so call them from its goroutine.
package fakediscord

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"nod/internal/testkit/testwait"
)

// The bot that the server plays host to, and how a message mentions it.
const (
	BotID   = 4242
	BotName = "nod_test_bot"
	Mention = "<@4242>"
)

// The methods, for Fail and Requests. Those of the REST API have their names in Discord's spec.
const (
	PostMessage  = "create_message"
	EditMessage  = "update_message"
	ListMessages = "list_messages"
	Typing       = "trigger_typing_indicator"
	GetChannel   = "get_channel"
	OpenDirect   = "create_dm"
	GetMe        = "get_my_user"
	GetGateway   = "get_bot_gateway"
	GetAddress   = "get_gateway"
	GetGuild     = "get_guild"
	GetMember    = "get_guild_member"
	ListRoles    = "list_guild_roles"
	Acknowledge  = "create_interaction_response"
	FollowUp     = "execute_webhook"

	Connect  = "connect" // Opening the gateway's socket.
	Identify = "identify"
	Resume   = "resume"
)

type object = map[string]any

// Server is one bot's view of Discord.
type Server struct {
	*testwait.API[Request, Failure]
	URL, Token string

	t       testing.TB
	sockets sync.WaitGroup

	mu      *testwait.Monitor
	ahead   time.Duration
	lastID  int
	chats   map[string]*Chat // By channel id.
	presses map[string]*press
	members map[string][]string // Their roles, by user id.
	files   [][]byte
	revoked bool
	limit   rateLimit
	gateway
}

// Request is one call that the bot made.
type Request struct {
	Method string
	URL    string // The path and query.
	Body   json.RawMessage
	Error  string // Why it was refused, if it was.
}

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{
		Token:   strings.Join([]string{"NDI0Mg", "fake", strings.Repeat("fake-Dc", 4)}, "."),
		t:       t,
		chats:   map[string]*Chat{},
		members: map[string][]string{fmt.Sprint(BotID): {}},
		presses: map[string]*press{},
		gateway: gateway{links: map[*link]bool{}, sessions: map[string]*session{}, interval: 41250 * time.Millisecond},
	}
	s.API, s.mu = testwait.New[Request, Failure](t, "Discord")
	server := httptest.NewServer(s.routes())
	s.URL = server.URL
	t.Cleanup(func() {
		server.Close()
		s.Drop()
		s.sockets.Wait()
	})
	return s
}

// Advance moves Discord's clock forward.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.ahead += d
}

func (s *Server) record(r Request, f *Failure) {
	if f != nil {
		r.Error = fmt.Sprint(f.Code, " ", f.Description)
	}
	s.Record(r.Method, r)
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead).Truncate(time.Millisecond).UTC() }

// newID makes a snowflake: the milliseconds since 2015, and 22 bits that keep it unique.
func (s *Server) newID() int {
	const epochMillis = 1420070400000
	s.lastID = max(s.lastID+1, int(s.now().UnixMilli()-epochMillis)<<22)
	return s.lastID
}

// call is a request to the REST API, and the headers of its answer.
type call struct {
	*http.Request
	body   []byte
	header http.Header
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(verb, path, method string, handle func(call) (any, *Failure)) {
		for _, version := range []string{"v9", "v10"} {
			mux.HandleFunc(verb+" /api/"+version+path, func(w http.ResponseWriter, r *http.Request) {
				s.serve(w, r, method, handle)
			})
		}
	}
	route("POST", "/channels/{channel}/messages", PostMessage, s.postMessage)
	route("PATCH", "/channels/{channel}/messages/{message}", EditMessage, s.editMessage)
	route("GET", "/channels/{channel}/messages", ListMessages, s.listMessages)
	route("POST", "/channels/{channel}/typing", Typing, s.typing)
	route("GET", "/channels/{channel}", GetChannel, s.getChannel)
	route("POST", "/users/@me/channels", OpenDirect, s.openDirect)
	route("GET", "/users/@me", GetMe, func(call) (any, *Failure) { return botUser(), nil })
	route("GET", "/guilds/{guild}", GetGuild, inGuild(getGuild))
	route("GET", "/guilds/{guild}/roles", ListRoles, inGuild(func(call) (any, *Failure) { return roles, nil }))
	route("GET", "/guilds/{guild}/members/{user}", GetMember, inGuild(s.getMember))
	mux.HandleFunc("GET /attachments/{id}", s.serveFile)
	route("GET", "/gateway/bot", GetGateway, s.getGateway)
	route("GET", "/gateway", GetAddress, func(call) (any, *Failure) { return object{"url": s.address("/gateway")}, nil })
	route("POST", "/interactions/{id}/{token}/callback", Acknowledge, s.acknowledge)
	route("POST", "/webhooks/{application}/{token}", FollowUp, s.followUp)
	mux.HandleFunc("GET /gateway", s.serveSocket)
	mux.HandleFunc("GET /gateway/", s.serveSocket)
	mux.HandleFunc("GET /resume", s.serveSocket)
	return mux
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, method string, handle func(call) (any, *Failure)) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The bot hung up.
	}
	s.mu.Lock()
	result, f := s.dispatch(call{r, body, w.Header()}, method, handle)
	encoded, _ := json.Marshal(result) // It holds only what JSON can.
	s.record(Request{Method: method, URL: r.URL.RequestURI(), Body: body}, f)
	s.mu.UnlockChanged()

	switch {
	case f != nil:
		f.write(w)
	case result == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(encoded) // The bot may have hung up.
	}
}

func (s *Server) dispatch(c call, method string, handle func(call) (any, *Failure)) (any, *Failure) {
	open := method == Acknowledge || method == FollowUp || method == GetAddress
	switch {
	case !strings.HasPrefix(c.UserAgent(), "DiscordBot ("):
		return nil, &Failure{Code: http.StatusForbidden}
	case !open && (s.revoked || c.Header.Get("Authorization") != "Bot "+s.Token):
		return nil, &Unauthorized
	case (len(c.body) > 0) != (c.Header.Get("Content-Type") == "application/json"):
		return nil, &Failure{Code: 400, Description: "400: Bad Request"}
	}
	f := s.Injected(method, nil)
	if f == nil {
		return handle(c)
	}
	if f.Applied {
		_, _ = handle(c) // Its answer is what gets lost.
	}
	return nil, f
}

func user(id int64) object {
	return object{"id": fmt.Sprint(id), "username": fmt.Sprint("user", id), "discriminator": "0", "avatar": nil}
}

func botUser() object {
	bot := user(BotID)
	bot["username"], bot["bot"] = BotName, true
	return bot
}
