package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// restartPatience is how long a call that was allowed waits for its server to come back.
const restartPatience = 10 * time.Second

func (s *server) call(ctx context.Context, name string, args json.RawMessage) (Result, error) {
	l := s.await(ctx)
	if l == nil || ctx.Err() != nil {
		return Result{}, fmt.Errorf("%w: it is not running", ErrNotSent)
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { nudge(l.doubted) })()
	answer, err := l.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args})
	if err == nil {
		return read(answer), nil
	}
	if failed, ok := errors.AsType[answerError](err); ok {
		return s.failure(failed.cause)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return Result{}, ctx.Err()
	}
	nudge(l.doubted)
	if ctx.Err() != nil {
		return Result{}, fmt.Errorf("it did not answer within %s", s.timeout)
	}
	s.log.Warn("a tool call got no answer", "error", s.mask(err.Error()))
	select { // If the server has died, the next call must wait for its restart.
	case <-l.gone:
	case <-time.After(pingTimeout):
	case <-ctx.Done():
	}
	return Result{}, errors.New("its server stopped, or its answer was broken")
}

// failure is the outcome of a call whose response holds an error.
func (s *server) failure(err error) (Result, error) {
	if refusal, fromServer := errors.AsType[*jsonrpc.Error](err); fromServer {
		return Result{Text: refusal.Message, Failed: true}, nil
	}
	s.log.Warn("a tool call failed", "error", s.mask(err.Error()))
	return Result{}, err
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
	if structured, ok := answer.StructuredContent.(string); ok && !repeats(parts, structured) {
		parts = append(parts, structured)
	}
	return Result{Text: strings.Join(parts, "\n"), Failed: answer.IsError}
}

// repeats reports whether a result's text holds its structured content: whole, or the value of its only field.
func repeats(parts []string, structured string) bool {
	whole := decode(structured)
	inner := whole
	if fields, ok := whole.(map[string]any); ok && len(fields) == 1 {
		inner = slices.Collect(maps.Values(fields))[0]
	}
	return whole == nil || slices.ContainsFunc(parts, func(part string) bool {
		value := decode(part)
		return inner == part || value != nil && (reflect.DeepEqual(value, whole) || reflect.DeepEqual(value, inner))
	})
}

// decode returns nil for text that does not start with JSON.
func decode(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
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
