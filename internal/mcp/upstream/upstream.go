// Package upstream connects to an MCP server, for the proxy and for the chat agent alike.
//
// On its connections, a response's Error is a *jsonrpc.Error only when the server sent it.
package upstream

import (
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/config"
)

// MaxMessageBytes bounds one message, in either direction.
const MaxMessageBytes = mcp.DefaultMaxLineLength

var (
	// ErrNotSent marks a request that certainly did not run. After any other failure nobody can tell.
	ErrNotSent = errors.New("the server did not take it")

	errTooLarge = fmt.Errorf("it is over %d MiB", MaxMessageBytes>>20)
)

// Server says how to reach a server.
type Server struct {
	config.ToolServer
	Stderr io.Writer // Gets all that a command prints besides messages, from several goroutines.
}

// Dial starts the server's command, or prepares requests to its URL. Closing the connection ends
// every process that it started.
func Dial(s Server) (mcp.Connection, error) {
	if s.URL != "" {
		return newRemote(s), nil
	}
	return startProcess(s)
}
