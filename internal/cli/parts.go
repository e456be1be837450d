package cli

import (
	"context"
	"io"
	"path"

	"nod/auto"
	"nod/auto/judge"
	"nod/internal/cli/doctor"
	"nod/internal/config"
	"nod/internal/hook"
	"nod/store"
	"nod/surfaces"
)

// Parts are the backends that nod is built with. Only cmd/nod imports them.
type Parts struct {
	Version   string // Empty if the linker set none.
	OpenStore func(context.Context, config.Config) (store.Store, error)
	NewJudge  func(j config.Judge, secrets ...string) (judge.Judge, error)
	Platforms []surfaces.Platform
	Agents    []hook.Agent
	// NewTerminal reads from in. run, which may be nil, serves a line "run COMMAND".
	NewTerminal func(in io.Reader, run func(ctx context.Context, command string, out io.Writer)) Terminal
}

// Terminal is the surface of nod's own terminal.
type Terminal interface {
	surfaces.Surface
	// Writer wraps w, so that nothing written to it breaks into a card.
	Writer(w io.Writer) io.Writer
}

func (p Parts) checked() doctor.Parts {
	return doctor.Parts{Agents: p.Agents, OpenStore: p.OpenStore, NewJudge: p.NewJudge}
}

// protectedAgents names what no call may touch of each agent, or it could edit its own hook away.
func (p Parts) protectedAgents() (all []auto.Agent) {
	for _, agent := range p.Agents {
		folders := []string{path.Join(agent.Settings.Home, agent.Settings.Folder), agent.Settings.Project}
		all = append(all, auto.Agent{Program: agent.Program, Folders: folders})
	}
	return all
}
