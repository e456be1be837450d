package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
)

// leavesSandbox is how Codex's shell tool asks to run outside the sandbox.
const sandboxArg, leavesSandbox = "sandbox_permissions", "require_escalated"

// shellInput adds to a command what Codex keeps from its hooks, such as the folder that it runs in.
// The transcript has that, if the session keeps one.
func shellInput(ctx context.Context, e event) object {
	if _, err := os.Stat(e.transcript); err != nil || e.toolUseID == "" {
		return e.input
	}
	input := object{"where": "unknown: Codex's transcript does not show this call"}
	catchUp(ctx, func() bool {
		for line := range backwards(e.transcript) {
			var item struct {
				Payload struct {
					Type, Arguments string
					CallID          string `json:"call_id"`
				}
			}
			if !bytes.Contains(line, []byte(e.toolUseID)) || json.Unmarshal(line, &item) != nil ||
				item.Payload.Type != "function_call" || item.Payload.CallID != e.toolUseID {
				continue
			}
			args, err := decodeInput([]byte(item.Payload.Arguments))
			command, _ := e.input["command"].(string)
			if err != nil || args["cmd"] != command && args["command"] != command {
				return false // An earlier call with the same id.
			}
			delete(args, "cmd")
			input = args
			return true
		}
		return false
	})
	if input[sandboxArg] == "use_default" {
		delete(input, sandboxArg)
	}
	maps.Copy(input, e.input)
	return input
}
