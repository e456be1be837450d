package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"

	"nod/auto"
	"nod/internal/gate"
)

// Terminal runs what is typed after "run" at the server's own terminal.
type Terminal struct {
	Gate    *gate.Gate
	Dir     string   // The workspace, as from Folder.
	Environ []string // For the commands, so without nod's secrets.
}

// Open opens the terminal's session and returns its id.
func (t *Terminal) Open(ctx context.Context) (string, error) {
	if IsHome(t.Dir) {
		return t.Gate.OpenConsole(ctx, "~")
	}
	return t.Gate.OpenConsole(ctx, t.Dir)
}

// Run submits a shell line, runs it only if it is allowed, and says what happened.
func (t *Terminal) Run(ctx context.Context, line string, out io.Writer) {
	say := func(text string) { _, _ = fmt.Fprintln(out, text) } // There is nowhere else to say it.
	outcome, err := t.ask(ctx, line)
	if err != nil {
		if ctx.Err() == nil {
			say("Not run: " + err.Error())
		}
		return
	}
	say(outcome.Message)

	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	cmd := exec.CommandContext(ctx, shell, "-c", "--", line)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.Dir, t.Environ, out, out
	// With no terminal of its own, it cannot read the answer to a card.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // A child left in the background keeps the output open.
	switch status, err := execute(cmd, nil); {
	case err != nil:
		say("It could not start: " + err.Error())
	case status != 0:
		say(fmt.Sprintf("Exit status %d.", status))
	}
}

func (t *Terminal) ask(ctx context.Context, line string) (gate.Outcome, error) {
	session, err := t.Open(ctx)
	if err != nil {
		return gate.Outcome{}, err
	}
	args, err := json.Marshal(map[string]string{"command": line})
	if err != nil {
		return gate.Outcome{}, fmt.Errorf("encode the command: %w", err)
	}
	call := shellCall(t.Dir, line)
	sub := gate.Submission{
		ID: call.ID, Claim: call.Claim, AbandonAfter: abandonAfter,
		Call: auto.Call{
			Tool: call.Tool, Args: args, Cwd: t.Dir,
			Links: call.Links, Unchecked: call.Unchecked, Absent: call.Absent, Branch: call.Branch,
		},
	}
	// The card shows in this terminal, so there is no need to say where it is.
	outcome, err := await(ctx, sub.ID, func(ctx context.Context, wait time.Duration) (gate.Outcome, error) {
		sub.Wait = wait
		return t.Gate.Submit(ctx, gate.Caller{Host: true}, session, sub)
	}, func(string) {})
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
		defer cancel()
		_, failed := t.Gate.Withdraw(ctx, gate.Caller{}, session, sub.ID)
		if failed != nil && !errors.Is(failed, gate.ErrNotFound) {
			err = errors.Join(err, fmt.Errorf("withdraw the call: %w", failed))
		}
		return outcome, err
	}
	return outcome, Consent(outcome, call.Facts(), Look(call).Facts())
}
