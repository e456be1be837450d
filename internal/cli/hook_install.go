package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"golang.org/x/term"

	"nod/internal/client"
	"nod/internal/hook"
	"nod/internal/hook/install"
)

type uninstallCommand struct {
	Agent   string `arg:"" enum:"${agents}" help:"One of: ${enum}."`
	Project bool   `help:"Use the settings of the project in the current folder, not your own."`
}

type installCommand struct {
	Where        uninstallCommand `embed:""`
	StartAtLogin *bool            `negatable:"" help:"Start nod at login, with systemd or launchd. Default: ask."`
	AllowRules   *bool            `negatable:"" help:"Set auto.steps to run, for every workspace. Default: ask."`
}

func (c *installCommand) Run(parts Parts) error {
	setup, err := c.Where.setup(parts)
	if err != nil {
		return err
	}
	if setup.Binary, err = ownPath(); err != nil {
		return fmt.Errorf("find nod's own path: %w", err)
	}
	setup.StartAtLogin, setup.AllowSteps = c.StartAtLogin, c.AllowRules
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		setup.Keyboard = bufio.NewReader(os.Stdin)
	}
	return setup.Install(context.Background())
}

func (c *uninstallCommand) Run(parts Parts) error {
	setup, err := c.setup(parts)
	if err != nil {
		return err
	}
	return setup.Uninstall()
}

func (c *uninstallCommand) setup(parts Parts) (*install.Setup, error) {
	dir, err := client.Folder()
	agent, _ := hook.Find(parts.Agents, c.Agent) // The parser has checked the name.
	return &install.Setup{
		Agent: agent, Project: c.Project, Platforms: parts.Platforms,
		Dir: dir, OS: runtime.GOOS, Environ: os.Environ(), Out: os.Stdout,
	}, err
}

// ownPath prefers the path that nod was started by. If that is a package manager's link, it
// outlasts the version that it leads to.
func ownPath() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	started, err := exec.LookPath(os.Args[0])
	if err != nil || !filepath.IsAbs(started) {
		return binary, nil
	}
	a, _ := os.Stat(started)
	if b, _ := os.Stat(binary); os.SameFile(a, b) {
		return started, nil
	}
	return binary, nil
}
