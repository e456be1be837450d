package hook

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"nod/internal/client"
)

// exchange is one event on its way to the server.
type exchange struct {
	Process
	event
	flags
	agent  Agent
	api    *client.Client
	memory memory
}

func (x exchange) sessionID() string { return x.agent.Name + "-" + x.session }

// remember changes the session's state. The first folder that it sees is the workspace for good,
// wherever the agent goes from there.
func (x exchange) remember(edit func(*state)) (state, error) {
	return x.memory.change(func(s *state) {
		if s.Workspace == "" {
			s.Workspace = client.RealPath(cmp.Or(x.projectFolder(), x.cwd))
		}
		edit(s)
	})
}

func (x exchange) projectFolder() string {
	if folder := Getenv(x.Environ, x.agent.projectVariable); filepath.IsAbs(folder) {
		return folder
	}
	return ""
}

func (x exchange) sessionOf(s state) client.Session {
	options := client.SessionOptions{
		Title: title(x.agent.Title, s.Workspace), OnAway: "wait", OnDown: "ask", CardTTL: x.timeout.cardTTL().String(),
	}
	if !client.IsHome(s.Workspace) {
		options.Workspace = s.Workspace
	}
	if x.kind.gates() { // Only a call needs them.
		options.Folders, options.AgentFolders = s.folders(client.RealPath(x.cwd)), x.agentFolders(s.Workspace)
	}
	return client.Session{ID: x.sessionID(), Options: &options}
}

// title tells one window from another.
func title(agent, workspace string) string {
	text := agent
	if host, err := os.Hostname(); err == nil {
		host, _, _ = strings.Cut(host, ".")
		text += fmt.Sprintf(" on %.40s", host)
	}
	text += fmt.Sprintf(", in %.60s", filepath.Base(workspace))
	if branch := client.Branch(workspace); branch != "" {
		text += fmt.Sprintf(" (%.60s)", branch)
	}
	return client.Printable(text)
}
