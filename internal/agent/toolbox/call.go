package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// restartPatience is how long a call that was allowed waits for its server to come back.
const restartPatience = 10 * time.Second

// The SDK reports its own transport's failures as JSON-RPC errors too, so only these count as answers.
var answerCodes = []int64{jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams, jsonrpc.CodeInternalError}

func (s *server) call(ctx context.Context, name string, args json.RawMessage) (Result, error) {
	l := s.await(ctx)
	if l == nil || ctx.Err() != nil {
		return Result{}, ErrNotSent
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { nudge(l.doubted) })()
	answer, err := l.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args})
	if err == nil {
		return read(answer), nil
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && slices.Contains(answerCodes, refusal.Code) {
		return Result{Text: refusal.Message, Failed: true}, nil
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return Result{}, ctx.Err()
	}
	nudge(l.doubted)
	if ctx.Err() != nil {
		return Result{}, fmt.Errorf("it did not answer within %s", s.timeout)
	}
	s.log.Warn("a tool call got no answer", "error", s.describe(err))
	select { // If the server has died, the next call must wait for its restart.
	case <-l.gone:
	case <-time.After(pingTimeout):
	case <-ctx.Done():
	}
	return Result{}, errors.New("its server stopped, or its answer was broken or over 16 MiB")
}

// await returns the connection, or nil if the server stays down.
func (s *server) await(ctx context.Context) *link {
	giveUp := time.After(min(restartPatience, s.timeout))
	for {
		s.mu.Lock()
		l, up := s.link, s.up
		s.mu.Unlock()
		if l != nil {
			return l
		}
		nudge(s.wanted)
		select {
		case <-up:
		case <-giveUp:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func read(answer *mcp.CallToolResult) Result {
	if answer.NeedsInput() {
		return Result{Text: "The tool asked for more input, which nod cannot give.", Failed: true}
	}
	var parts []string
	for _, content := range answer.Content {
		parts = append(parts, textOf(content))
	}
	if len(parts) == 0 && answer.StructuredContent != nil {
		encoded, _ := json.Marshal(answer.StructuredContent) // It came from JSON.
		parts = append(parts, string(encoded))
	}
	return Result{Text: strings.Join(parts, "\n"), Failed: answer.IsError}
}

func textOf(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ResourceLink:
		return c.URI
	case *mcp.EmbeddedResource:
		if c.Resource != nil && c.Resource.Text != "" {
			return c.Resource.Text
		}
	}
	return "[An image, a sound or a file, which nod does not pass on.]"
}
