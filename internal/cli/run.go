package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"nod/internal/client"
)

type runCommand struct {
	Session string   `placeholder:"ID" help:"Use this session instead of the current folder's."`
	Command []string `arg:"" passthrough:"partial" help:"The program and its arguments. No shell reads them."`
}

// passedThrough takes the words from the process's own arguments, where no parser has changed them.
func passedThrough(parsed []string) []string {
	argv := os.Args[len(os.Args)-len(parsed):]
	if len(argv) > 0 && argv[0] == "--" {
		return argv[1:]
	}
	return argv
}

func (r *runCommand) Validate() error {
	if argv := passedThrough(r.Command); len(argv) == 0 || argv[0] == "" {
		return errors.New("expected a command, as in: nod run -- ls -l")
	}
	return nil
}

func (r *runCommand) Run(parts Parts) error {
	dir, err := client.Folder()
	if err != nil {
		fmt.Fprintln(os.Stderr, "nod: Not run:", err)
		os.Exit(client.ExitRefused)
	}
	os.Exit(client.Command{
		Argv: passedThrough(r.Command), Session: r.Session, Dir: dir, Environ: os.Environ(), Platforms: parts.Platforms,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: client.Signals(),
	}.Run(context.Background()))
	return nil
}
