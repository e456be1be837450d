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
	for _, sig := range []os.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2,
	} {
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
	var report func(failed bool)
	go func() {
		var err error
		report, err = c.ask(ctx, api)
		asked <- err
	}()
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
	report(err != nil || status != 0)
	return status
}

func (c Command) tell(message string) {
	_, _ = fmt.Fprintln(c.Stderr, "nod:", Printable(message)) // There is nowhere else to say it.
}

// ask returns no error only when the call is allowed. report is for when the program has ended.
func (c Command) ask(ctx context.Context, api *Client) (report func(failed bool), err error) {
	call := shellCall(c.Dir, Quote(c.Argv...))
	// JSON would replace such bytes, and the card would show something else than what runs.
	shown := slices.AppendSeq(append([]string{c.Dir}, c.Argv...), maps.Values(call.Links))
	if !utf8.ValidString(strings.Join(shown, " ")) {
		return nil, errors.New("the command or its folder is not valid UTF-8, so a card could not show it exactly")
	}
	session, err := c.open(ctx, api)
	if err != nil {
		return nil, err
	}
	outcome, err := api.Ask(ctx, session, nil, call, c.tell)
	if err != nil {
		return nil, err
	}
	report = func(failed bool) {
		if !outcome.WantsResult {
			return
		}
		ctx, cancel := context.WithTimeout(ctx, withdrawTimeout)
		defer cancel()
		result := Event{Type: "result", Tool: call.Tool, Call: call.ID, Failed: failed}
		if err := api.Record(ctx, session, result); err != nil {
			c.tell("It ran, but the audit log does not say how it ended: " + err.Error())
		}
	}
	return report, Consent(outcome, call.Facts(), Look(call).Facts())
}

func shellCall(dir, line string) Call {
	call := Call{
		ID: "run-" + rand.Text(), Claim: rand.Text(), Tool: "shell", Args: map[string]any{"command": line}, Cwd: dir,
	}
	call.Sight = Look(call)
	return call
}

// open returns the session. One that exists stays as it is, but for the worktrees of the folder's own.
func (c Command) open(ctx context.Context, api *Client) (Session, error) {
	s := Session{ID: c.Session}
	options := SessionOptions{Title: "nod run in " + Printable(filepath.Base(c.Dir)), OnAway: "wait"}
	options.Folders = new(FurtherFolders(c.Dir, c.Dir, nil))
	if !IsHome(c.Dir) {
		options.Workspace = c.Dir
	}
	if s.ID == "" {
		sum := sha256.Sum256([]byte(c.Dir))
		s.ID = fmt.Sprintf("run-%x", sum[:8])
	}
	var existing gate.Session
	err := api.do(ctx, http.MethodGet, sessionPath(s.ID), 0, nil, &existing)
	if err == nil && c.Session == "" && !slices.Equal(existing.Folders, *options.Folders) {
		// A token that may not change the session still runs commands, with the folders that it has.
		_ = api.do(ctx, http.MethodPut, sessionPath(s.ID), 0, SessionOptions{Folders: options.Folders}, &existing)
	}
	if !hasCode(err, "not_found") {
		return s, err
	}
	err = api.do(ctx, http.MethodPut, sessionPath(s.ID), 0, options, new(gate.Session))
	if err != nil && !hasCode(err, "conflict") { // A conflict: another folder has just opened it.
		return s, fmt.Errorf("open a session: %w", err)
	}
	return s, nil
}
