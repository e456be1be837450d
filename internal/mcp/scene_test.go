package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/mcp/upstream"
)

const patience = time.Minute

// peer is one end of a connection to the proxy, for a test to play.
type peer struct {
	t     *testing.T
	out   io.WriteCloser
	lines chan string
}

// newPeer returns a peer, and the proxy's end.
func newPeer(t *testing.T) (*peer, io.ReadCloser, io.WriteCloser) {
	fromProxy, proxyOut := io.Pipe()
	proxyIn, toProxy := io.Pipe()
	p := &peer{t, toProxy, make(chan string, 100)}
	go func() {
		for lines := bufio.NewScanner(fromProxy); lines.Scan(); {
			p.lines <- lines.Text()
		}
	}()
	return p, proxyIn, proxyOut
}

func (p *peer) writes(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.out, line+"\n"); err != nil {
		p.t.Fatal(err)
	}
}

// says sends a message with these members.
func (p *peer) says(format string, args ...any) {
	p.t.Helper()
	p.writes(`{"jsonrpc":"2.0",` + fmt.Sprintf(format, args...) + `}`)
}

// hears returns the next message, which must hold these parts.
func (p *peer) hears(parts ...string) string {
	p.t.Helper()
	line := next(p.t, p.lines)
	for _, part := range parts {
		if !strings.Contains(line, part) {
			p.t.Fatalf("%s is missing from %s", part, line)
		}
	}
	return line
}

func next[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case item := <-from:
		return item
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// desk stands in for the HTTP API. Tools named read_* and ok run at once, and all else gets a card.
type desk struct {
	cards chan string // The id of each new card.

	mu       sync.Mutex
	outcomes map[string]string
	log      []string // Each request that was new.
}

func (d *desk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var posted struct{ ID, Tool string }
	_ = json.Unmarshal(body, &posted)
	d.mu.Lock()
	defer d.mu.Unlock()
	kind := path.Base(r.URL.Path)
	if d.outcomes[posted.ID] == "" {
		d.log = append(d.log, r.Method+" "+kind+" "+string(body))
	}
	switch {
	case kind != "calls" && kind != "questions":
		_, _ = io.WriteString(w, "{}")
		return
	case d.outcomes[posted.ID] != "":
	case posted.Tool == "files.ok" || strings.HasPrefix(posted.Tool, "files.read_"):
		d.outcomes[posted.ID] = allowed
	default:
		d.outcomes[posted.ID] = `"status":"pending","message":"Asked in chat."`
		d.cards <- posted.ID
	}
	_, _ = fmt.Fprintf(w, `{"id":%q,%s}`, posted.ID, d.outcomes[posted.ID])
}

const (
	allowed = `"status":"allowed"`
	denied  = `"status":"refused","reason":"denied","message":"The owner denied it.","note":"Not today"`
	expired = `"status":"refused","reason":"expired"`
)

func (d *desk) ends(id, outcome string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outcomes[id] = outcome
}

// got returns the requests that start with prefix.
func (d *desk) got(prefix string) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.log), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

type scene struct {
	t              *testing.T
	client, server *peer
	desk           *desk
	api            *httptest.Server
	ended          chan error
}

const someTools = `{"name":"ok"},{"name":"drop","description":"Drops it","annotations":{"destructiveHint":true}},` +
	`{"name":"read_it","annotations":{"readOnlyHint":true}}`

// newScene runs a proxy whose client has listed someTools.
func newScene(t *testing.T, trusted bool) *scene {
	t.Parallel()
	s := &scene{t: t, desk: &desk{cards: make(chan string, 10), outcomes: map[string]string{}}, ended: make(chan error, 1)}
	s.api = httptest.NewServer(s.desk)
	t.Cleanup(s.api.Close)
	var clientIn, serverIn io.ReadCloser
	var clientOut, serverOut io.WriteCloser
	s.client, clientIn, clientOut = newPeer(t)
	s.server, serverIn, serverOut = newPeer(t)
	conn, _ := (&sdk.IOTransport{Reader: serverIn, Writer: serverOut}).Connect(context.Background())
	target := upstream.Server{ToolServer: config.ToolServer{Name: "files", Trusted: trusted}}
	api := client.New(config.Client{URL: s.api.URL, Token: "token"})
	go func() { s.ended <- relay(t.Context(), target, conn, api, upstream.NewLines(clientIn, clientOut)) }()

	s.client.says(`"id":0,"method":"tools/list"`)
	s.server.hears("tools/list")
	s.server.says(`"id":0,"result":{"tools":[%s]}`, someTools)
	s.client.hears(someTools, `"name":"ask_owner"`)
	return s
}

func (s *scene) calls(id int, tool, rest string) {
	s.t.Helper()
	s.client.says(`"id":%d,"method":"tools/call","params":{"name":%q%s}`, id, tool, rest)
}

// waits makes a call, and returns once it is told of its card.
func (s *scene) waits(id int, tool, args string) {
	s.t.Helper()
	s.calls(id, tool, fmt.Sprintf(`,"arguments":%s,"_meta":{"progressToken":%d}`, args, id))
	s.client.hears(fmt.Sprintf(`"progress":1,"progressToken":%d`, id))
}

func (s *scene) card() string { s.t.Helper(); return next(s.t, s.desk.cards) }

func (s *scene) cancels(id int) {
	s.client.says(`"method":"notifications/cancelled","params":{"requestId":%d}`, id)
}

// quiet checks that nothing is on its way to either side.
func (s *scene) quiet() {
	s.t.Helper()
	s.client.says(`"id":"quiet","method":"ping"`)
	s.server.hears(`"quiet"`)
	s.server.says(`"id":"quiet","result":{}`)
	s.client.hears(`"quiet"`)
}

func (s *scene) wantCards(n int) {
	s.t.Helper()
	if got := s.desk.got("POST calls"); len(got) != n {
		s.t.Fatalf("the gate got %q", got)
	}
}
