// Package hook answers a coding agent's hook events by asking nod.
package hook

import (
	"context"
	"fmt"
	"io"
	"os"
)

// Process is one run of `nod hook AGENT`.
type Process struct {
	Args    []string // One of Agents, then its flags.
	Environ []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Signals        <-chan os.Signal // Any of them withdraws the call.
}

// Run answers one event and returns the status to exit with.
func (p Process) Run(context.Context) int {
	_, _ = fmt.Fprintln(p.Stderr, "nod: this build cannot answer hooks")
	return 2
}
