package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/config"
)

const (
	startTimeout = time.Minute // npx may have to download the server first.
	pingTimeout  = 5 * time.Second
	// The wait before a restart doubles, from the first of these to the second.
	minRestartWait = 200 * time.Millisecond
	maxRestartWait = 30 * time.Second

	maxTools            = 512
	maxNameBytes        = 128 // As the MCP specification advises.
	maxDescriptionBytes = 8 << 10
	maxInstructionBytes = 8 << 10
)

// server is one MCP server, through all its restarts.
type server struct {
	config.ToolServer
	timeout time.Duration
	log     *slog.Logger
	mask    func(string) string

	tried  chan struct{} // Closed once the first start has succeeded or failed.
	once   sync.Once
	wanted chan struct{} // Asks for a restart ahead of time.

	mu    sync.Mutex
	tools []Tool // Nil until it has listed them.
	link  *link  // Nil while it is down.
	up    chan struct{}

	instructions string
}

// link is one connection.
type link struct {
	session *mcp.ClientSession
	doubted chan struct{} // Asks for a check that the server still answers.
	gone    chan struct{} // Closed once no new call can get this link.
}

func nudge(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

func (s *server) supervise(ctx context.Context) {
	for wait := minRestartWait; ; wait = min(2*wait, maxRestartWait) {
		began, printed := time.Now(), &tail{}
		err := s.serve(ctx, printed)
		s.once.Do(func() { close(s.tried) })
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > maxRestartWait {
			wait = minRestartWait
		}
		s.log.Warn("a tool server stopped or did not start; nod tries again", "error", s.describe(err), "stderr", printed.lastLines(s.mask))
		select {
		case <-time.After(wait):
		case <-s.wanted:
		case <-ctx.Done():
			return
		}
	}
}

// describe leaves out the server's URL, which may hold a key.
func (s *server) describe(err error) string {
	text := err.Error()
	if s.URL != "" {
		text = quotedURL.ReplaceAllString(text, "its URL")
	}
	return s.mask(text)
}

// serve starts the server, and returns why it is of no more use.
func (s *server) serve(ctx context.Context, printed *tail) error {
	transport, kill := s.transport(printed)
	defer kill()
	changed := make(chan struct{}, 1)
	client := mcp.NewClient(&mcp.Implementation{Name: "nod", Version: "1"}, &mcp.ClientOptions{
		Capabilities:           &mcp.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { nudge(changed) },
		MultiRoundTrip:         &mcp.MultiRoundTripOptions{Disabled: true}, // One approval, one request.
	})
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	session, err := client.Connect(starting, transport, nil)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	defer func() {
		defer time.AfterFunc(3*exitPatience, kill).Stop() // Close waits for a write that is blocked.
		_ = session.Close()                               // How a server ends when told to is of no interest.
	}()
	if err := s.list(starting, session); err != nil {
		return err
	}
	l := &link{session, make(chan struct{}, 1), make(chan struct{})}
	s.setLink(l)
	defer close(l.gone)
	defer s.setLink(nil)
	s.once.Do(func() { close(s.tried) })

	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case cause := <-ended:
			err = errors.Join(errors.New("the connection ended"), cause)
		case <-changed:
			err = s.list(ctx, session)
		case <-l.doubted:
			err = answers(ctx, session, kill)
		}
	}
	return err
}

// answers tells a server with one slow tool from one that hangs as a whole.
func answers(ctx context.Context, session *mcp.ClientSession, kill func()) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, kill)() // Nothing else ends a write to a server that does not read.
	if err := session.Ping(ctx, nil); err != nil && ctx.Err() != nil {
		return errors.New("it no longer answers")
	}
	return nil
}

func (s *server) setLink(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link = l; l != nil {
		close(s.up)
	} else {
		s.up = make(chan struct{})
	}
}

func (s *server) list(ctx context.Context, session *mcp.ClientSession) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	tools, seen := []Tool{}, 0
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			return fmt.Errorf("list its tools: %w", err)
		}
		if seen++; seen > maxTools {
			return fmt.Errorf("it has more than %d tools", maxTools)
		}
		t := s.adopt(listed)
		unreadable := func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }
		if t.Name == "" || len(t.Name) > maxNameBytes || strings.ContainsFunc(t.Name, unreadable) ||
			slices.ContainsFunc(tools, func(other Tool) bool { return other.Alias() == t.Alias() }) {
			s.log.Warn("a tool is left out: its name is empty, too long, used twice, or has a space or an invisible character", "number", seen)
			continue
		}
		tools = append(tools, t)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools, s.instructions = tools, clip(session.InitializeResult().Instructions, maxInstructionBytes)
	return nil
}

func (s *server) adopt(listed *mcp.Tool) Tool {
	schema, _ := listed.InputSchema.(map[string]any)
	// OpenAI refuses the whole request over one schema that lacks these.
	whole := map[string]any{"type": "object", "properties": map[string]any{}}
	for key, value := range schema {
		if key != "type" && value != nil {
			whole[key] = value
		}
	}
	encoded, _ := json.Marshal(whole) // It came from JSON.
	return Tool{
		Server: s.Name, Name: listed.Name, Schema: encoded,
		Description: clip(listed.Description, maxDescriptionBytes),
		ReadOnly:    s.Trusted && listed.Annotations != nil && listed.Annotations.ReadOnlyHint,
	}
}

func clip(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}
