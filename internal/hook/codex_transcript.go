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

// codexItem is a tool call in Codex's transcript.
type codexItem struct {
	Type, Name, Arguments, Input string
	CallID                       string `json:"call_id"`
}

// shellInput adds to a command what Codex keeps from its hooks: a request to leave the sandbox,
// another shell, a terminal. The transcript has that, if the session keeps one.
func shellInput(ctx context.Context, e event) (object, error) {
	if _, err := os.Stat(e.transcript); err != nil || e.toolUseID == "" || e.tool != "Bash" {
		return e.input, nil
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
	return input, nil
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

// codexAddedFolders finds the folders that the sandbox of a turn may write to.
func codexAddedFolders(line []byte) (folders []string, lists bool) {
	var row struct {
		Type    string
		Payload struct {
			Profile struct {
				FileSystem struct {
					Entries []struct {
						Access string
						Path   struct{ Path string }
					}
				} `json:"file_system"`
			} `json:"permission_profile"`
		}
	}
	if !bytes.Contains(line, []byte(`"turn_context"`)) || json.Unmarshal(line, &row) != nil || row.Type != "turn_context" {
		return nil, false
	}
	for _, entry := range row.Payload.Profile.FileSystem.Entries {
		if entry.Access == "write" {
			folders = append(folders, entry.Path.Path)
		}
	}
	return folders, true
}

// inCodexTerminal reads how the session began.
func inCodexTerminal(x exchange) bool {
	file, _ := openRegular(x.transcript)
	if file == nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var first struct{ Payload struct{ Originator string } }
	return json.NewDecoder(file).Decode(&first) == nil && first.Payload.Originator == "codex-tui"
}
