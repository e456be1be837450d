// Package demo is a guided tour of nod in a terminal. The gate, the chat agent's loop and the files
// are real. The agent's model and the judge are scripted, so it needs no key.
package demo

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/auto"
	"nod/internal/agent"
	"nod/internal/agent/seal"
	"nod/internal/gate"
	"nod/internal/secrets"
	"nod/store"
	"nod/surfaces"
)

// Options are the parts that only a command may choose.
type Options struct {
	In        io.Reader
	OpenStore func(dataDir string) (store.Store, error)
	// Terminal returns the surface that reads from in, and a writer that does not break into its cards.
	Terminal func(in io.Reader) (surfaces.Surface, io.Writer)
}

var errOver = errors.New("the tour is over")

// Run gives the tour, until its end, the end of the input or the end of ctx. It leaves no file behind.
func Run(ctx context.Context, o Options) (err error) {
	dir, err := os.MkdirTemp("", "nod-demo-")
	if err != nil {
		return fmt.Errorf("make the demo's folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	state, err := o.OpenStore(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, state.Close()) }()
	scanner, err := secrets.NewScanner()
	if err != nil {
		return err
	}
	sealer, err := seal.New(scanner, rand.Text())
	if err != nil {
		return err
	}

	typed, keyboard := io.Pipe()
	defer func() { _ = typed.Close() }() // Closing a pipe cannot fail.
	terminal, out := o.Terminal(typed)
	t := &tour{dir: dir, out: out, keyboard: keyboard, lines: readLines(o.In), rested: make(chan struct{}, 1)}
	t.terminal = &watchedTerminal{Surface: terminal, notices: make(chan int64, 1)}
	log := slog.New(slog.DiscardHandler)
	chat := agent.New(agent.Config{
		Store: state, Model: &t.stage, Sealer: sealer, Log: log, MaxSteps: 10, ContextTokens: 32000, Rested: t.rest,
	})
	const long = time.Hour // Nothing expires while someone reads.
	t.gate, err = gate.New(ctx, gate.Config{
		Store: state, Surfaces: map[string]surfaces.Surface{surfaces.Console: t.terminal},
		Scanner: scanner, Log: log, Agent: chat,
		Judge: &t.stage, JudgeName: "scripted", JudgeTimeout: time.Minute,
		Mode: auto.ModeAuto, AllowUnchecked: true, OnAway: "wait", OnDown: "pause",
		PresenceWindow: long, PresenceRecheck: time.Second, CardTTL: long, ApprovalTTL: long, GrantTTL: long,
	})
	if err != nil {
		return err
	}
	chat.Attach(t.gate, &t.stage)

	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, func() { _ = typed.Close() })
	for _, run := range []func(context.Context) error{t.gate.Run, chat.Run, t.run} {
		group.Go(func() error { return run(ctx) })
	}
	if err := group.Wait(); !errors.Is(err, errOver) {
		return err
	}
	return nil
}

// readLines never stops reading: a read from a terminal cannot be interrupted.
func readLines(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for r := bufio.NewReader(in); ; {
			line, err := r.ReadString('\n')
			if err != nil {
				return
			}
			lines <- strings.TrimSpace(line)
		}
	}()
	return lines
}

// tour is the narrator. It stands between the keyboard and the terminal surface.
type tour struct {
	stage    stage
	gate     *gate.Gate
	terminal *watchedTerminal
	dir      string
	out      io.Writer
	keyboard io.Writer
	lines    <-chan string
	rested   chan struct{}
}

func (t *tour) rest() {
	select {
	case t.rested <- struct{}{}:
	default:
	}
}

func (t *tour) say(format string, args ...any) {
	_, _ = fmt.Fprintf(t.out, format+"\n", args...) // There is nowhere else to say it.
}

// pass types a line into the terminal surface.
func (t *tour) pass(line string) error {
	if _, err := fmt.Fprintln(t.keyboard, line); err != nil {
		return errOver
	}
	return nil
}

func (t *tour) run(ctx context.Context) error {
	t.say(opening, t.dir)
	for n, s := range scenes {
		if err := t.play(ctx, n+1, s); err != nil {
			return err
		}
	}
	if err := t.playPhone(ctx, len(scenes)+1); err != nil {
		return err
	}
	t.say(closing)
	return errOver
}

// play gives each scene a folder and a session of its own, so that no answer in one spoils the next.
func (t *tour) play(ctx context.Context, number int, s scene) error {
	folder := filepath.Join(t.dir, s.folder)
	err := os.Mkdir(folder, 0o700)
	for _, name := range s.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	if err != nil {
		return fmt.Errorf("make the demo's files: %w", err)
	}
	if _, err := t.gate.OpenConsole(ctx, folder); err != nil {
		return err
	}
	t.say("\n══ %d of %d: %s\n%s\nFiles in %s: %s", number, len(scenes)+1, s.title, s.about, s.folder, listing(folder))
	for _, b := range s.beats {
		t.stage.set(folder, s.judgeDown, b)
		if err := t.await(ctx, b); err != nil {
			return err
		}
	}
	t.say("Files in %s now: %s", s.folder, listing(folder))
	return nil
}

// await passes on what is typed until the agent has played the beat.
func (t *tour) await(ctx context.Context, b beat) error {
	offered := false
	offer := func() {
		offered = true
		t.say("\nPress Enter to send: %s", b.line)
	}
	for offer(); ; {
		select {
		case <-ctx.Done():
			return errOver
		case <-t.rested:
			if t.stage.played() {
				return nil
			} else if !offered {
				offer()
			}
		case line, open := <-t.lines:
			if !open {
				return errOver
			}
			if line == "" && offered && !t.stage.played() {
				line, offered = b.line, false
				t.say("> %s", line)
			}
			if err := t.pass(line); err != nil {
				return err
			}
		}
	}
}
