package hook

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"nod/internal/client"
)

// exchange is one event on its way to the server.
type exchange struct {
	Process
	event
	agent   agent
	timeout budget
	api     *client.Client
	memory  memory
}

func (x exchange) sessionID() string { return x.agent.name + "-" + x.session }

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

func (x exchange) sessionIn(workspace string) client.Session {
	options := client.SessionOptions{
		Title: title(x.agent.title, workspace), OnAway: "wait", OnDown: "ask", CardTTL: x.timeout.cardTTL().String(),
	}
	if !client.IsHome(workspace) {
		options.Workspace = workspace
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
	if branch := branchOf(workspace); branch != "" {
		text += fmt.Sprintf(" (%.60s)", branch)
	}
	return client.Printable(text)
}

// branchOf reads git's files. To run git would cost more than the rest of the hook.
func branchOf(folder string) string {
	for ; ; folder = filepath.Dir(folder) {
		git := filepath.Join(folder, ".git")
		if elsewhere, ok := strings.CutPrefix(firstLine(git), "gitdir: "); ok { // A worktree or a submodule.
			git = client.Under(folder, elsewhere)
		}
		head := firstLine(git + "/HEAD")
		if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok {
			return branch
		}
		if head != "" || folder == "/" {
			return head[:min(len(head), 7)]
		}
	}
}

func firstLine(path string) string {
	file, _ := openRegular(path)
	if file == nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, maxPathBytes)) // A title can do without.
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
