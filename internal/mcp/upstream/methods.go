package upstream

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ToolsChanged is the notification after which what is known of a server's tools is stale.
const ToolsChanged = "notifications/tools/list_changed"

const (
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodCancelled   = "notifications/cancelled"
	methodDiscover    = "server/discover"
	methodListen      = "subscriptions/listen" // It is answered only when the server ends it.
)

// Cancels returns the id of the request that a notification cancels.
func Cancels(notification *jsonrpc.Request) (jsonrpc.ID, bool) {
	var params struct {
		RequestID any `json:"requestId"`
	}
	if notification.Method != methodCancelled || json.Unmarshal(notification.Params, &params) != nil {
		return jsonrpc.ID{}, false
	}
	id, err := jsonrpc.MakeID(params.RequestID)
	return id, err == nil && id.IsValid()
}

// Destroys reports whether a server states that a tool destroys. The hint's default of true does
// not count.
func Destroys(hints *mcp.ToolAnnotations) bool {
	return hints.DestructiveHint != nil && *hints.DestructiveHint
}
