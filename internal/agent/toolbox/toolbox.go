// Package toolbox keeps the chat agent's MCP servers running, and calls their tools.
package toolbox

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"nod/internal/config"
	"nod/internal/mcp/upstream"
)

// ErrNotSent marks a call that certainly did not run. After any other error nobody can tell.
var ErrNotSent = upstream.ErrNotSent

// Tool is a server's tool.
type Tool struct {
	Server      string          `json:"server"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	ReadOnly    bool            `json:"read_only,omitempty"` // Only ever set for a trusted server.
	Destructive bool            `json:"destructive,omitempty"`
	Schema      json.RawMessage `json:"-"`
}

// Result is what a tool answered.
type Result struct {
	Text   string
	Failed bool
}

// Options say which servers to run.
type Options struct {
	Servers  []config.ToolServer
	Timeout  time.Duration // For each call.
	OwnPaths []string      // As in auto.Settings.
	Log      *slog.Logger
	Mask     func(string) string // For what a server prints or answers, before it is logged.
}

// Toolbox is safe for concurrent use.
type Toolbox struct {
	servers  []*server
	ownPaths []string
}

// New starts nothing. Run must follow.
func New(o Options) *Toolbox {
	b := &Toolbox{ownPaths: o.OwnPaths}
	for _, s := range o.Servers {
		b.servers = append(b.servers, &server{
			Server:  upstream.Server{ToolServer: s},
			timeout: o.Timeout, log: o.Log.With("server", s.Name), mask: o.Mask,
			tried: make(chan struct{}), up: make(chan struct{}), wanted: make(chan struct{}, 1),
		})
	}
	return b
}

// Run keeps every server running until ctx ends, and then stops them.
func (b *Toolbox) Run(ctx context.Context) error {
	var all sync.WaitGroup
	for _, s := range b.servers {
		all.Go(func() { s.supervise(ctx) })
	}
	all.Wait()
	return nil
}

// List returns the tools, and the names of the servers that have never listed theirs. It waits for
// each server's first start. A server that is being restarted keeps its tools.
func (b *Toolbox) List(ctx context.Context) (tools []Tool, missing []string) {
	for _, s := range b.servers {
		select {
		case <-s.tried:
		case <-ctx.Done():
		}
		s.mu.Lock()
		if tools = append(tools, s.tools...); s.tools == nil {
			missing = append(missing, s.Name)
		}
		s.mu.Unlock()
	}
	return tools, missing
}

// Instructions returns, by server, the start of what it says about using its tools. Call List first.
// These are a server's words, never the owner's.
func (b *Toolbox) Instructions() map[string]string {
	all := map[string]string{}
	for _, s := range b.servers {
		s.mu.Lock()
		if s.instructions != "" {
			all[s.Name] = s.instructions
		}
		s.mu.Unlock()
	}
	return all
}

// Call makes one attempt to run a tool, with exactly these arguments. An error's text is for the owner.
func (b *Toolbox) Call(ctx context.Context, t Tool, args json.RawMessage) (Result, error) {
	s := b.server(t)
	if s == nil {
		return Result{}, fmt.Errorf("%w: it is no longer in the settings", ErrNotSent)
	}
	return s.call(ctx, t.Name, args)
}

// Links is upstream.Server.Links for a tool's server.
func (b *Toolbox) Links(t Tool, args json.RawMessage) map[string]string {
	if s := b.server(t); s != nil {
		return s.Links(args, b.ownPaths)
	}
	return nil
}

func (b *Toolbox) server(t Tool) *server {
	if i := slices.IndexFunc(b.servers, func(s *server) bool { return s.Name == t.Server }); i >= 0 {
		return b.servers[i]
	}
	return nil
}
