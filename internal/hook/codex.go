package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"strings"
)

// These are how Codex's shell tool asks to run outside the sandbox.
const sandboxArg, leavesSandbox = "sandbox_permissions", "require_escalated"

// codexItem is a tool call in Codex's transcript.
type codexItem struct {
	Type, Name, Arguments, Input string
	CallID                       string `json:"call_id"`
}

// shellInput adds to a command what Codex keeps from its hooks: a request to leave the sandbox,
// another shell, a terminal. The transcript has that, if the session keeps one.
func shellInput(ctx context.Context, e event) object {
	if _, err := os.Stat(e.transcript); err != nil || e.toolUseID == "" {
		return e.input
	}
	input := object{}
	catchUp(ctx, func() bool {
		for line := range backwards(e.transcript) {
			var row struct{ Payload codexItem }
			if !bytes.Contains(line, []byte(`"call_id"`)) || json.Unmarshal(line, &row) != nil {
				continue
			}
			if args, ok := row.Payload.argsOf(e); ok {
				input = args
				return true
			}
		}
		return false
	})
	if input[sandboxArg] == "use_default" {
		delete(input, sandboxArg)
	}
	maps.Copy(input, e.input)
	return input
}

// argsOf reports whether the item made the call.
func (item codexItem) argsOf(e event) (object, bool) {
	if item.Type == "custom_tool_call" && item.Name == "exec" && strings.HasPrefix(e.toolUseID, "exec-") {
		// A call from a script has no item of its own, so the script is shown if it sets more than the hook is told.
		if regexp.MustCompile(`(sandbox|additional)_permissions|\b(shell|tty)["']?\s*:`).MatchString(item.Input) {
			return object{"script": item.Input}, true
		}
		return object{}, true
	}
	if item.Type != "function_call" || item.CallID != e.toolUseID {
		return nil, false
	}
	args, err := decodeInput([]byte(item.Arguments))
	command, _ := e.input["command"].(string)
	same := err == nil && args["cmd"] == command // Some providers repeat their ids.
	delete(args, "cmd")
	return args, same
}

// showsEscape reports whether a command's arguments say that it leaves the sandbox.
func showsEscape(c call) bool {
	script, _ := c.Args["script"].(string)
	return c.Args[sandboxArg] != nil || strings.Contains(script, leavesSandbox)
}
