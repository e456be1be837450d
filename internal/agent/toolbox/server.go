package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/mcp/upstream"
)

const (
	startTimeout = time.Minute // npx may have to download the server first.
	pingTimeout  = 5 * time.Second
	// The wait before a restart doubles, from the first of these to the second.
	minRestartWait = 200 * time.Millisecond
	maxRestartWait = 30 * time.Second

	maxTools            = 512
	maxListedTools      = 10_000 // With those that the settings leave out.
	maxNameBytes        = 128    // As the MCP specification advises.
	maxDescriptionBytes = 8 << 10
	maxInstructionBytes = 8 << 10
)

// server is one MCP server, through all its restarts.
type server struct {
	upstream.Server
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
		s.log.Warn("a tool server stopped or did not start; nod tries again",
			"error", s.mask(err.Error()), "stderr", printed.lastLines(s.mask))
		select {
		case <-time.After(wait):
		case <-s.wanted:
		case <-ctx.Done():
			return
		}
	}
}

// serve starts the server, and returns why it is of no more use.
func (s *server) serve(ctx context.Context, printed *tail) error {
	target := s.Server
	target.Stderr = printed
	conn, err := upstream.Dial(target)
	if err != nil {
		return fmt.Errorf("start it: %w", err)
	}
	kill := func() { _ = conn.Close() } // How a server ends when told to is of no interest.
	defer kill()
	changed := make(chan struct{}, 1)
	client := mcp.NewClient(&mcp.Implementation{Name: "nod", Version: "1"}, &mcp.ClientOptions{
		Capabilities:           &mcp.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { nudge(changed) },
		MultiRoundTrip:         &mcp.MultiRoundTripOptions{Disabled: true}, // One approval, one request.
	})
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	session, err := client.Connect(starting, connection{conn}, nil)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	defer func() {
		kill() // The session's Close would wait for a write that is blocked.
		_ = session.Close()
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
		seen++
		picked := s.picks(listed.Name)
		if seen > maxListedTools || picked && len(tools) == maxTools {
			return fmt.Errorf("it has more than %d tools: pick some with its setting tools", maxTools)
		}
		if !picked {
			continue
		}
		t := s.adopt(listed)
		unreadable := func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }
		if t.Name == "" || len(t.Name) > maxNameBytes || strings.ContainsFunc(t.Name, unreadable) ||
			slices.ContainsFunc(tools, func(other Tool) bool { return other.Alias() == t.Alias() }) {
			s.log.Warn("a tool is left out: its name is empty, too long, used twice, or has a space or an invisible character",
				"number", seen)
			continue
		}
		tools = append(tools, t)
	}
	for _, glob := range s.Tools {
		if !slices.ContainsFunc(tools, func(t Tool) bool { return matches(glob, t.Name) }) {
			s.log.Warn("an item of the setting tools matches none of the server's tools", "item", glob)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools, s.instructions = tools, clip(session.InitializeResult().Instructions, maxInstructionBytes)
	return nil
}

func (s *server) picks(name string) bool {
	return len(s.Tools) == 0 || slices.ContainsFunc(s.Tools, func(glob string) bool { return matches(glob, name) })
}

// matches lets * match a slash too.
func matches(glob, name string) bool {
	ok, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return ok // The settings hold only well-formed globs.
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
	hints := cmp.Or(listed.Annotations, &mcp.ToolAnnotations{})
	return Tool{
		Server: s.Name, Name: listed.Name, Schema: encoded,
		Description: clip(listed.Description, maxDescriptionBytes),
		ReadOnly:    s.Trusted && hints.ReadOnlyHint,
		Destructive: upstream.Destroys(hints),
	}
}

func clip(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}
