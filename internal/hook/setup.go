package hook

import (
	_ "embed" // For the plugin's source.
	"encoding/json"
	"slices"
	"strings"
	"time"
)

const (
	maxCardTTL = 8 * time.Hour
	// gateTimeout leaves the longest card time to expire, and the hook time to say so.
	gateTimeout = maxCardTTL + 5*time.Minute
	// reportTimeout is for events that are only passed on. The hook gives up on those well before.
	reportTimeout = 30 * time.Second
)

// Event is one of an agent's events that the hook must be registered for, with no matcher.
type Event struct {
	Name    string
	Timeout time.Duration // For the agent's settings, which Gemini CLI takes in milliseconds and the rest in seconds.
	// Gates is true when the event decides whether a call runs. Only such an event may be set to
	// block when the hook fails: any other would block prompts.
	Gates bool
}

// Status is for an agent to show while an event that gates is running.
const Status = "Asking nod. If this stays, a card is waiting in your chat with nod, or at nod's terminal"

// Agents returns the names that `nod hook` takes.
func Agents() []string { return []string{"claude", "codex", "gemini", "opencode", "deepagents"} }

// Events returns what to register for an agent. opencode has none: it loads Plugin.
func Events(agent string) []Event {
	gate := func(name string) Event { return Event{Name: name, Timeout: gateTimeout, Gates: true} }
	report := func(name string) Event { return Event{Name: name, Timeout: reportTimeout} }
	shared := []Event{report("UserPromptSubmit"), gate("PreToolUse"), gate("PermissionRequest"), report("PostToolUse"), report("Stop")}
	switch agent {
	case "claude", "deepagents":
		return append(shared, report("PostToolUseFailure"))
	case "codex":
		return shared
	case "gemini":
		return []Event{report("BeforeAgent"), gate("BeforeTool"), report("AfterTool"), report("AfterAgent")}
	}
	return nil
}

// Args returns the words to put after nod's path, the same for every event. They tell the hook
// the timeout in Events; without it, the hook denies before the agent's default one.
func Args(agent string) []string {
	return []string{"hook", agent, "--timeout=" + strings.TrimSuffix(gateTimeout.String(), "0s")}
}

//go:embed opencode.js
var plugin string

// Plugin returns the source of opencode's plugin. command starts nod: its absolute path, after
// `env NAME=VALUE` if it needs a variable.
func Plugin(command ...string) string {
	argv, _ := json.Marshal(slices.Concat(command, Args("opencode"))) //nolint:errchkjson // Strings always encode.
	return strings.Replace(plugin, `["nod", "hook", "opencode"]`, string(argv), 1)
}
