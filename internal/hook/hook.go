// Package hook answers a coding agent's hook events by asking nod.
//
// Most agents run the tool when a hook fails, so every way out of here is an answer.
package hook

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"nod/internal/client"
	"nod/internal/config"
)

const (
	minTimeout = 2 * time.Second
	// reportPatience is how long a prompt or a result may be held up by a server that does not answer.
	reportPatience = 5 * time.Second
	// windDown is the most that work gets, once it is told to stop, to withdraw its card.
	windDown = 4 * time.Second
)

var errInterrupted = errors.New("the hook was interrupted")

// Process is one run of `nod hook AGENT`.
type Process struct {
	Agent   Agent
	Flags   []string
	Environ []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Signals        <-chan os.Signal // Any of them withdraws the call.
}

// budget is the agent's timeout for the hook. A card expires first, then the hook denies.
type budget time.Duration

func (b budget) margin() time.Duration   { return min(time.Duration(b)/6, time.Minute) }
func (b budget) deadline() time.Duration { return time.Duration(b) - b.margin() }
func (b budget) cardTTL() time.Duration  { return min(b.deadline()-b.margin(), maxCardTTL) }

// Run answers one event and returns the status to exit with.
func (p Process) Run(ctx context.Context) int {
	given, badFlags := parseFlags(p.Flags, p.Agent.defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, given.timeout.deadline(),
		errors.New("there was no decision before the agent's own timeout; do not try another way, and tell the owner"))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go p.watch(ctx, stop)

	e, err := guarded(ctx, 0, func() (event, error) { return p.Agent.read(p.Stdin) })
	if err = errors.Join(err, badFlags); err != nil || e.kind == ignored {
		return p.answer(e.kind, response{}, err)
	}
	if waits := e.kind.gates() || e.kind == questioned || e.kind == finished && given.listens; !waits {
		ctx, cancel = context.WithTimeoutCause(ctx, reportPatience, errors.New("nod did not answer in time"))
		defer cancel()
	}
	r, err := guarded(ctx, min(windDown, given.timeout.margin()/2), func() (response, error) {
		settings, err := config.LoadClient(p.Environ)
		if err != nil {
			return response{}, err
		}
		x := exchange{Process: p, agent: p.Agent, event: e, flags: given, api: client.New(settings)}
		defer x.api.Close()
		x.memory = memoryOf(settings.DataDir, x.sessionID())
		return x.handle(ctx)
	})
	return p.answer(e.kind, r, err)
}

func (x exchange) handle(ctx context.Context) (response, error) {
	switch x.kind {
	case called, askedAgain:
		return x.ask(ctx)
	case questioned:
		return x.putToOwner(ctx, attempt{}), nil
	case finished:
		return x.finish(ctx)
	case stuck:
		_, err := x.notify(ctx, client.Notice{Text: x.text, Stuck: true}, false)
		return response{}, err
	default:
		return response{}, x.report(ctx)
	}
}

type flags struct {
	timeout budget
	listens bool // The agent goes on while this hook runs.
}

// parseFlags returns flags that are fit for use even with an error.
func parseFlags(args []string, fallback time.Duration) (flags, error) {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	timeout, listens := set.Duration("timeout", fallback, ""), set.Bool("listen", false, "")
	err := set.Parse(args)
	switch {
	case err != nil:
	case set.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", set.Arg(0))
	case *timeout < minTimeout:
		err = fmt.Errorf("--timeout must be at least %s", minTimeout)
	default:
		return flags{budget(*timeout), *listens}, nil
	}
	err = fmt.Errorf("the hook's command line is wrong (`nod hook install` writes it): %w", err)
	return flags{timeout: budget(fallback)}, err
}

// guarded turns a panic in work, or the end of ctx, into an error. Work that has not returned
// within grace of that is left behind: the process is about to exit.
func guarded[T any](ctx context.Context, grace time.Duration, work func() (T, error)) (T, error) {
	var none, value T
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("nod's hook crashed: %v", cause)
			}
		}()
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return value, err
		}
	case <-ctx.Done():
		select {
		case <-done: // Whatever the work came to, it is too late.
		case <-time.After(grace):
		}
	}
	return none, context.Cause(ctx)
}

// watch stops the hook on a signal, or once nobody is left to read its answer: an agent may die,
// or kill only the shell that it started the hook with.
func (p Process) watch(ctx context.Context, stop context.CancelCauseFunc) {
	parent := os.Getppid()
	ticks := time.NewTicker(time.Second)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.Signals:
			stop(errInterrupted)
		case <-ticks.C:
			if os.Getppid() != parent || hungUp(p.Stdout) {
				stop(errInterrupted)
			}
		}
	}
}

func hungUp(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	fds := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(fds, 0)
	return err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}

func (p Process) tell(message string) {
	_, _ = fmt.Fprintln(p.Stderr, "nod:", client.Printable(message)) // There is nowhere else to say it.
}
