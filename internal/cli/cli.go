// Package cli has nod's commands: their flags here, and the work of the larger ones in the folders below.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"nod/internal/client"
	"nod/internal/config"
	"nod/surfaces"
)

const exitUsage = 2

type commands struct {
	Init  initCommand  `cmd:"" help:"Set up a platform, its owner and a judge, and write the settings."`
	Serve serveCommand `cmd:"" help:"Start the gate."`
	Demo  demoCommand  `cmd:"" help:"Take a tour in this terminal, with a scripted agent and judge. It needs no key."`
	Run   runCommand   `cmd:"" help:"Run a command if nod allows it: nod run -- COMMAND... Exits 77 if it does not."`
	Hook  hookCommand  `cmd:"" help:"Gate a coding agent through its hooks."`
	MCP   mcpCommand   `cmd:"" help:"Gate any MCP client: nod mcp --name NAME -- COMMAND..."`

	Doctor doctorCommand `cmd:"" help:"Check the settings, store, tokens, judge, tool servers and hooks. Exits 1 if a check fails."`
	Status statusCommand `cmd:"" help:"Show how the running server is doing, and what is waiting."`
	Audit  auditCommand  `cmd:"" help:"Print the running server's audit log."`
	Report reportCommand `cmd:"" help:"Sum up what ran, what asked, and which rules are worth adding."`

	Backup  backupCommand  `cmd:"" help:"Write all state to a file, whether nod runs or not."`
	Restore restoreCommand `cmd:"" help:"Put a backup into the store that the settings name, embedded or Redis. Stop nod first."`

	Eval    evalCommand    `cmd:"" help:"Replay labelled cases through the gate. Exits 1 if a case that should ask ran."`
	Explain explainCommand `cmd:"" help:"Show each step, guard and answer for a case, or for a call of the running server."`

	Version    versionCommand    `cmd:"" help:"Print nod's version."`
	Completion completionCommand `cmd:"" help:"Print the completion script for a shell."`
}

// settingsFlag is part of each command that reads the server's settings.
type settingsFlag struct {
	Config string `placeholder:"PATH" help:"A settings file, or the folder of nod.yaml and .env. Default: your config folder."`
}

func (f settingsFlag) source(parts Parts) (config.Source, error) {
	dir, err := client.Folder()
	return config.Source{Path: f.Config, Dir: dir, Environ: os.Environ(), Platforms: parts.Platforms}, err
}

// load says so when it passes over a file in the current folder.
func (f settingsFlag) load(parts Parts) (config.Config, error) {
	source, err := f.source(parts)
	if err != nil {
		return config.Config{}, err
	}
	cfg, err := config.Load(source)
	for _, warning := range cfg.NotRead {
		fmt.Fprintln(os.Stderr, "Warning:", warning)
	}
	return cfg, err
}

// statusError ends nod with another exit status than 1.
type statusError struct {
	status int
	error
}

// Main runs the command that the process's arguments name. It returns only if that succeeds.
func Main(parts Parts) {
	answerHook(parts.Agents, os.Args[1:])
	parser := kong.Must(&commands{}, kong.Name("nod"), kong.Bind(parts),
		kong.Vars{"platforms": strings.Join(surfaces.Names(parts.Platforms), ","), "agents": agentNames(parts.Agents)},
		kong.Description("nod stands between an AI agent and its tools. "+
			"A call runs when its owner's intent is clear; otherwise the owner gets a card."))
	args := os.Args[1:]
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(len(args), 1):], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "nod: %v (see nod --help)\n", err)
		os.Exit(exitUsage)
	}
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "nod:", err)
		if e, ok := errors.AsType[statusError](err); ok {
			os.Exit(e.status)
		}
		os.Exit(1)
	}
}
