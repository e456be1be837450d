package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"nod/internal/client"
	"nod/internal/hook"
)

type hookCommand struct {
	Install   installCommand   `cmd:"" help:"Put the hook into a coding agent's settings."`
	Uninstall uninstallCommand `cmd:"" help:"Take the hook out of a coding agent's settings."`
	Answer    answerCommand    `cmd:"" default:"withargs" help:"Answer one event on standard input: nod hook AGENT."`
}

type answerCommand struct {
	Agent   string `arg:"" enum:"${agents}" help:"One of: ${enum}."`
	Timeout string `placeholder:"DURATION" help:"The hook's timeout in the agent's settings. It denies before that."`
	Listen  bool   `help:"At the end of a turn, wait for a reply from the chat. Only for a hook that runs in the background."`
}

// Run serves only a command line that names this command, as no agent's settings do.
func (c *answerCommand) Run(parts Parts) error {
	answerHook(parts.Agents, slices.DeleteFunc(os.Args[1:], func(word string) bool { return word == "answer" }))
	return statusError{exitUsage, errors.New("put the agent's name right after the word hook")}
}

// answerHook does not return when args are `hook AGENT ...`. It goes before the parser, whose way
// of failing would block prompts, and in some agents let a call run.
func answerHook(agents []hook.Agent, args []string) {
	if len(args) < 2 || args[0] != "hook" || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return
	}
	agent, ok := hook.Find(agents, args[1])
	if !ok {
		return
	}
	os.Exit(hook.Process{
		Agent: agent, Flags: args[2:], Environ: os.Environ(),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: client.Signals(),
	}.Run(context.Background()))
}

func agentNames(agents []hook.Agent) string {
	var names []string
	for _, a := range agents {
		names = append(names, a.Name)
	}
	return strings.Join(names, ",")
}
