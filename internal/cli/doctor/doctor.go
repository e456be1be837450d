// Package doctor checks an installation, with or without a running server, and says what to do
// about each fault. It changes no setting or record, and posts nothing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"nod/auto/judge"
	"nod/internal/config"
	"nod/internal/hook"
	"nod/internal/hook/install"
	"nod/internal/inert"
	"nod/internal/secrets"
	"nod/store"
)

// Parts are what only the command may import.
type Parts struct {
	Agents    []hook.Agent
	OpenStore func(context.Context, config.Config) (store.Store, error)
	NewJudge  func(j config.Judge, secrets ...string) (judge.Judge, error)
}

type doctor struct {
	Parts
	cfg    config.Config
	masker *secrets.Masker
	out    io.Writer
	faults int
}

// Run prints each finding as it is made. It returns an error if any is a fault.
func Run(ctx context.Context, from config.Source, parts Parts, out io.Writer) error {
	cfg, settingsErr := config.Load(from)
	scanner, err := secrets.NewScanner(cfg.Secrets...)
	if err != nil {
		return err
	}
	d := &doctor{Parts: parts, cfg: cfg, masker: scanner.Keyed(nil), out: out}
	if settingsErr != nil {
		d.tell("settings", "", nil,
			fmt.Errorf("%w\nmend that, and run nod doctor again for the checks that need the settings", settingsErr))
	} else {
		d.settings()
		d.owners()
		d.store(ctx, d.server(ctx))
		d.platforms(ctx)
		d.team(ctx)
		d.judge(ctx)
		d.agent(ctx, d.toolServers(ctx))
	}
	d.hooks(ctx, from.Environ)
	if d.faults > 0 {
		return fmt.Errorf("checks that failed: %d", d.faults)
	}
	d.print("\nNo check failed.")
	return nil
}

// tell prints one check: its summary or else each line of its fault, and then its notes.
func (d *doctor) tell(subject, summary string, notes []string, fault error) {
	row := func(mark, text string) { d.print(fmt.Sprintf("%-5s %-9s %s", mark, subject, inert.Line(text))) }
	if fault != nil {
		d.faults++
		for line := range strings.Lines(fault.Error()) {
			row("FAIL", line)
		}
	} else if summary != "" {
		row("ok", summary)
	}
	for _, note := range notes {
		row("note", note)
	}
}

func (d *doctor) print(line string) {
	_, _ = fmt.Fprintln(d.out, line) // There is nowhere else to say it.
}

func (d *doctor) settings() {
	notes := slices.Clone(d.cfg.Warnings)
	for _, path := range d.cfg.Files {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := os.ReadFile(path) // It was read just now.
		secret := slices.ContainsFunc(d.cfg.Secrets, func(s string) bool { return strings.Contains(string(text), s) })
		if mode := info.Mode().Perm(); mode&0o002 != 0 {
			notes = append(notes, fmt.Sprintf("every user can change %s: run chmod o-w on it", path))
		} else if secret && mode&0o004 != 0 {
			notes = append(notes, fmt.Sprintf("every user can read the secrets in %s: run chmod 600 on it", path))
		}
	}
	summary := "no nod.yaml or .env was found; nod init writes them"
	if len(d.cfg.Files) > 0 {
		summary = "read " + strings.Join(d.cfg.Files, ", ")
	}
	d.tell("settings", summary, notes, nil)
}

// owners checks that each owner's cards have somewhere to go.
func (d *doctor) owners() {
	served := d.cfg.Serves
	switch {
	case len(d.cfg.Owners) > 0:
	case len(d.cfg.Platforms()) > 0:
		note := "none is set, so the owner is whoever sends, or has sent, the pairing code from nod's log"
		d.tell("owners", "", []string{note}, nil)
	default:
		d.tell("owners", "whoever is at nod's terminal", nil, nil)
	}
	for _, o := range d.cfg.Owners {
		var notes []string
		var fault error
		if o.Home != "" && o.Home != "console" && !served(o.Home) {
			notes = append(notes, fmt.Sprintf("cards do not go to %s, since its platform has no token", o.Home))
		}
		if reached := slices.ContainsFunc(o.Accounts, served); !reached && !d.cfg.Console {
			fault = fmt.Errorf("%s has no account on %s, and so can answer no card: add one under owners",
				o.Name, strings.Join(d.cfg.PlatformTitles(), " or "))
		} else if !reached && !slices.Contains(o.Accounts, "console") {
			notes = append(notes, fmt.Sprintf("cards for %s go only to nod's terminal: set the token of their platform", o.Name))
		}
		d.tell("owners", o.Name+" ("+strings.Join(o.Accounts, ", ")+")", notes, fault)
	}
}

func (d *doctor) platforms(ctx context.Context) {
	for _, p := range d.cfg.Platforms() {
		bot, notes, err := p.Check(ctx, p.Access)
		d.tell(p.Name, "the token is that of "+bot, notes, err)
	}
}

func (d *doctor) judge(ctx context.Context) {
	j := d.cfg.Judge
	if j.Kind == config.JudgeLiteral {
		d.tell("judge", "literal, which needs no model and approves only plain orders", nil, nil)
		return
	}
	began := time.Now()
	err := d.probeJudge(ctx, j, judge.LongProbe(), d.cfg.Secrets...)
	took := time.Since(began).Round(time.Millisecond)
	var notes []string
	if err == nil && took > j.Timeout/2 {
		notes = append(notes,
			fmt.Sprintf("that was one question, and a call has about ten: raise judge.timeout from %s", j.Timeout))
	}
	d.tell("judge", fmt.Sprintf("%s answered in %s", j.Name(), took), notes, err)
}

// CheckJudge makes one real request. Its error says what to do.
func (p Parts) CheckJudge(ctx context.Context, j config.Judge) error {
	return p.probeJudge(ctx, j, judge.Probe())
}

func (p Parts) probeJudge(ctx context.Context, j config.Judge, probe judge.Request, known ...string) error {
	model, err := p.NewJudge(j, known...)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	_, err = probe.Send(ctx, model)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, judge.ErrPartial):
		return fmt.Errorf("%s gave no verdict on a long session: %w", j.Name(), err)
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not answer within %s: check that it is up, or raise judge.timeout", j.Name(), j.Timeout)
	}
	return fmt.Errorf("%s gave no verdict (%w): check that it is up, and judge.url, judge.model and judge.api_key",
		j.Name(), err)
}

func (d *doctor) hooks(ctx context.Context, environ []string) {
	found := install.Check(ctx, d.Agents, environ, d.cfg.DataDir)
	if len(found) == 0 {
		d.tell("hooks", "none in your own settings; nod hook install AGENT adds one", nil, nil)
	}
	for _, h := range found {
		d.tell("hooks", h.Agent+", in "+h.Path, h.Notes, h.Faults)
	}
}
