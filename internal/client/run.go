package client

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"nod/internal/config"
	"nod/internal/gate"
	"nod/surfaces"
)

// Command is a program to run once nod allows it.
type Command struct {
	Argv    []string // Not empty.
	Session string   // Empty for the session of Dir.
	Dir     string   // As from Folder.
	Environ []string
	// Platforms say which variables hold a bot's tokens, which the program does not get.
	Platforms []surfaces.Platform

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals withdraw the call while it waits, and go to the program once it runs.
	Signals <-chan os.Signal
}

// Folder returns the real path of the current folder. With no link in it, a relative path means
// the same to nod as to the program.
func Folder() (string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("find the current folder: %w", err)
	}
	return dir, nil
}

// IsHome reports whether a real path is the user's home folder, which cannot be a workspace.
// The server knows only the usual places for one.
func IsHome(dir string) bool { return ExpandHome("~") == dir }

// Signals catches the signals that would end this process. One that is ignored, as under nohup,
// stays ignored for the program too.
func Signals() <-chan os.Signal {
	signals := make(chan os.Signal, 8)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals
}

// Run asks nod, runs the program only if it is allowed, and returns the status to exit with.
func (c Command) Run(ctx context.Context) int {
	settings, err := config.LoadClient(c.Environ)
	if err != nil {
		c.tell("Not run: " + err.Error())
		return ExitRefused
	}
	api := New(settings)
	defer api.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	asked := make(chan error, 1)
	go func() { asked <- c.ask(ctx, api) }()
	select {
	case sig := <-c.Signals:
		cancel()
		<-asked // Whatever the answer was, the command must not run.
		c.tell("Not run: interrupted.")
		number, _ := sig.(syscall.Signal)
		return exitSignal + int(number)
	case err := <-asked:
		if err != nil {
			c.tell("Not run: " + err.Error())
			return ExitRefused
		}
	}

	_, token, _ := api.server() // It was found a moment ago.
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env = c.Dir, config.WithoutSecrets(c.Environ, []string{token}, c.Platforms)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	status, err := execute(cmd, c.Signals)
	if err != nil {
		c.tell("Allowed, but it could not start: " + err.Error())
	}
	return status
}

func (c Command) tell(message string) {
	_, _ = fmt.Fprintln(c.Stderr, "nod:", Printable(message)) // There is nowhere else to say it.
}

// ask returns nil only when the call is allowed.
func (c Command) ask(ctx context.Context, api *Client) error {
	line := Quote(c.Argv...)
	links := LineLinks(c.Dir, line)
	// JSON would replace such bytes, and the card would show something else than what runs.
	if !utf8.ValidString(strings.Join(slices.AppendSeq(append([]string{c.Dir}, c.Argv...), maps.Values(links)), " ")) {
		return errors.New("the command or its folder is not valid UTF-8, so a card could not show it exactly")
	}
	session, err := c.open(ctx, api)
	if err != nil {
		return err
	}
	outcome, err := api.Ask(ctx, Session{ID: session}, nil, Call{
		ID: "run-" + rand.Text(), Claim: rand.Text(),
		Tool: "shell", Args: map[string]any{"command": line}, Cwd: c.Dir, Links: links,
	}, c.tell)
	if err != nil {
		return err
	}
	return Consent(outcome, links, LineLinks(c.Dir, line))
}

// Consent returns nil when a call is allowed and its paths still lead where nod was told.
func Consent(outcome gate.Outcome, linksThen, linksNow map[string]string) error {
	if outcome.Status != gate.Allowed {
		return errors.New(refusal(outcome))
	}
	if !maps.Equal(linksThen, linksNow) {
		return errors.New("a symbolic link in the call changed while it waited")
	}
	return nil
}

// open returns the session's id. A session that exists stays as it is.
func (c Command) open(ctx context.Context, api *Client) (string, error) {
	id := c.Session
	if id == "" {
		sum := sha256.Sum256([]byte(c.Dir))
		id = fmt.Sprintf("run-%x", sum[:8])
	}
	path := sessionPath(id)
	var session gate.Session
	err := api.do(ctx, http.MethodGet, path, 0, nil, &session)
	if !hasCode(err, "not_found") {
		return id, err
	}
	options := map[string]string{"title": "nod run in " + Printable(filepath.Base(c.Dir)), "on_away": "wait"}
	if !IsHome(c.Dir) {
		options["workspace"] = c.Dir
	}
	err = api.do(ctx, http.MethodPut, path, 0, options, &session)
	if err != nil && !hasCode(err, "conflict") { // A conflict: another folder has just opened it.
		return "", fmt.Errorf("open a session: %w", err)
	}
	return id, nil
}
