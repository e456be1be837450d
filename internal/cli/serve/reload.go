package serve

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"nod/internal/config"
	"nod/internal/gate"
)

// Reloader answers SIGHUP.
type Reloader struct {
	from    config.Source
	signals chan os.Signal
	streams int // How many standard streams were on the terminal at the start.
}

// NewReloader holds SIGHUP for Run from now on, so that one during start-up does not end nod.
func NewReloader(from config.Source) *Reloader {
	r := &Reloader{from: from, signals: make(chan os.Signal, 1), streams: terminalStreams()}
	signal.Notify(r.signals, syscall.SIGHUP)
	return r
}

// Run reloads at each SIGHUP until ctx ends. A terminal that closes sends one too, and then Run calls stop.
func (r *Reloader) Run(ctx context.Context, g *gate.Gate, running config.Config, log *slog.Logger, stop func()) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.signals:
		}
		if terminalStreams() < r.streams {
			stop()
			return nil
		}
		next, err := r.load(running)
		if err != nil {
			log.Error("could not reload the settings; the old rules, guidance and owners stay in force", "error", err)
			continue
		}
		if err := g.Reload(ctx, next.Rules, next.Guidance, next.Owners, next.Team); err != nil {
			log.Error("could not offer pairing after a reload; send SIGHUP again", "error", err)
		}
		for _, warning := range next.Warnings {
			if !slices.Contains(running.Warnings, warning) {
				log.Warn(warning)
			}
		}
		running.Rules, running.Guidance, running.Owners, running.Files = next.Rules, next.Guidance, next.Owners, next.Files
		running.Team = next.Team
		if others := config.Changed(running, next); len(others) > 0 {
			log.Warn("these changed settings need a restart", "settings", strings.Join(others, ", "))
		}
		log.Info("reloaded rules, guidance and owners",
			"rules", len(next.Rules), "owners", len(next.Owners), "groups", len(next.Team.Groups),
			"files", strings.Join(next.Files, ", "))
	}
}

// load refuses a file that is gone, or empty as after a failed save: its deny rules would go unnoticed.
func (r *Reloader) load(running config.Config) (config.Config, error) {
	next, err := config.Load(r.from)
	if err != nil {
		return next, err
	}
	for _, path := range running.Files {
		if !slices.Contains(next.Files, path) {
			return next, fmt.Errorf("%s is gone or is empty: put that right, or restart nod", path)
		}
	}
	return next, nil
}

// terminalStreams counts the standard streams that are terminals, while the process still has one of its own.
func terminalStreams() (n int) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0
	}
	_ = tty.Close() // Nothing was written.
	for _, fd := range []int{syscall.Stdin, syscall.Stdout, syscall.Stderr} {
		if term.IsTerminal(fd) {
			n++
		}
	}
	return n
}
