package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Far more is kept and masked than is logged, so that the cut cannot leave half a secret.
const (
	keptBytes   = 32 << 10
	loggedBytes = 1 << 10
)

// connection keeps from the SDK's client what it would spoil in a response.
type connection struct{ mcp.Connection }

// answerError is a response's error. The SDK would take some of a server's codes for its own.
type answerError struct{ cause error }

func (e answerError) Error() string      { return e.cause.Error() }
func (e answerError) As(target any) bool { return errors.As(e.cause, target) }

func (c connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok && response.Error != nil {
		response.Error = answerError{response.Error}
	} else if ok {
		response.Result = quoteStructured(response.Result)
	}
	return message, err
}

// quoteStructured turns a result's structured content into its text. The SDK would round long numbers.
func quoteStructured(result json.RawMessage) json.RawMessage {
	const key = "structuredContent"
	var fields map[string]json.RawMessage
	if !bytes.Contains(result, []byte(key)) || json.Unmarshal(result, &fields) != nil || fields[key] == nil {
		return result
	}
	fields[key], _ = json.Marshal(string(fields[key])) // Both came from JSON.
	quoted, _ := json.Marshal(fields)
	return quoted
}

// tail keeps the end of what a server prints.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-keptBytes):]
	return len(p), nil
}

func (t *tail) lastLines(mask func(string) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := mask(string(t.kept))
	return strings.TrimSpace(text[max(0, len(text)-loggedBytes):])
}
