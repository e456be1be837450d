package cli

import (
	"context"
	"os"
	"slices"

	"nod/internal/client"
	"nod/internal/hook"
)

type hookCommand struct {
	Install   installCommand   `cmd:"" help:"Put the hook into a coding agent's settings."`
	Uninstall uninstallCommand `cmd:"" help:"Take the hook out of a coding agent's settings."`

	Claude     agentCommand `cmd:"" help:"Answer one Claude Code event, read from standard input."`
	Codex      agentCommand `cmd:"" help:"Answer one Codex event."`
	Gemini     agentCommand `cmd:"" help:"Answer one Gemini CLI event."`
	Opencode   agentCommand `cmd:"" help:"Answer one event from nod's opencode plugin."`
	Deepagents agentCommand `cmd:"" help:"Answer one deepagents event."`
}

// agentCommand is only for the help text: answerHook runs in its place.
type agentCommand struct {
	Timeout string `placeholder:"DURATION" help:"The hook's timeout in the agent's settings, if it is not the agent's default. The hook denies before it."`
}

// answerHook does not return when args are `hook AGENT ...`. It goes before the parser, whose way
// of failing would block prompts, and in some agents let a call run.
func answerHook(args []string) {
	if len(args) < 2 || args[0] != "hook" || !slices.Contains(hook.Agents(), args[1]) ||
		slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return
	}
	os.Exit(hook.Process{
		Args: args[1:], Environ: os.Environ(),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: client.Signals(),
	}.Run(context.Background()))
}
