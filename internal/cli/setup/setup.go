// Package setup is `nod init`: it gathers a platform, an owner and a judge, checks each, and writes
// the settings. It never prints a token, and writes nothing until all has worked.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nod/internal/cli/doctor"
	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/inert"
	"nod/surfaces"
)

// Answers are what the flags say. The rest is asked at the keyboard or, without one, left at its default.
type Answers struct {
	Platform                string
	Token, AppToken, APIURL string
	Owner                   string // An account, which replaces pairing.
	PairTimeout             time.Duration

	Judge                          string // "hosted", "local", "decisions" or "none"
	JudgeURL, JudgeModel, JudgeKey string

	Force bool // Replace nod.yaml, and tokens in .env.
}

// Setup is one run of `nod init`.
type Setup struct {
	Answers
	doctor.Parts

	From     config.Source // Path is the folder to write to; empty for the user's config folder.
	Keyboard *Keyboard     // Nil without a terminal.
	Out      io.Writer

	draft  *config.Draft
	chosen surfaces.Platform
	bot    string
	judge  config.Judge
}

// Run sets nod up.
func (s *Setup) Run(ctx context.Context) error {
	if err := s.gather(ctx); err != nil {
		return fmt.Errorf("%w. Nothing was written", err)
	}
	if err := s.write(); err != nil {
		return err
	}
	s.sayNext()
	return nil
}

func (s *Setup) gather(ctx context.Context) error {
	steps := []func(context.Context) error{s.open, s.choosePlatform, s.chooseOwner, s.chooseJudge, s.check}
	if s.Keyboard == nil { // A fault ends such a run, so the step that needs a person comes last.
		steps = []func(context.Context) error{s.open, s.choosePlatform, s.chooseJudge, s.chooseOwner, s.check}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Setup) open(context.Context) (err error) {
	if s.From.Path != "" && !filepath.IsAbs(s.From.Path) {
		s.From.Path = filepath.Join(s.From.Dir, s.From.Path)
	}
	if info, err := os.Stat(s.From.Path); err == nil && !info.IsDir() || strings.HasSuffix(s.From.Path, ".yaml") {
		return errors.New("--config must be a folder, to hold nod.yaml and .env")
	}
	if s.draft, err = config.NewDraft(s.From); err != nil {
		return err
	}
	if _, err := os.Lstat(s.draft.YAMLPath); err == nil {
		return s.mayReplace(s.draft.YAMLPath + " already exists")
	}
	return nil
}

// mayReplace returns an error unless the user says that something may be replaced.
func (s *Setup) mayReplace(fact string) error {
	if s.Force {
		return nil
	}
	if s.Keyboard != nil {
		if answer, err := s.Keyboard.choose(fact+". Replace it?", "no", "yes"); err != nil || answer == "yes" {
			return err
		}
	}
	return errors.New(fact + ": edit it, or pass --force to replace it")
}

// known returns a variable's value as the server would see it.
func (s *Setup) known(variable string) string { return cmp.Or(s.draft.Lookup(variable)) }

// keep puts a token in the draft of .env.
func (s *Setup) keep(variable, token string) error {
	inEnviron, inDotenv := s.draft.Lookup(variable)
	if inDotenv != "" && inDotenv != token {
		if err := s.mayReplace(s.draft.DotenvPath + " has another " + variable); err != nil {
			return err
		}
	}
	if inEnviron != "" && inEnviron != token {
		s.say("Note: the environment has another %s, which wins over .env. Unset it before you start nod.", variable)
	}
	return s.draft.SetToken(variable, token)
}

// check loads the settings as they would be written.
func (s *Setup) check(context.Context) error {
	s.draft.YAML = s.yaml()
	_, err := s.draft.Load()
	return err
}

func (s *Setup) sayNext() {
	flag := ""
	if s.From.Path != "" {
		flag = " --config " + client.Quote(s.From.Path)
	}
	if cfg, err := config.Load(s.From); err != nil {
		s.say("Note: nod cannot start from this folder: %v", err)
	} else {
		for _, warning := range cfg.Warnings {
			s.say("Note: %s", warning)
		}
	}
	s.print("\nNext:\n  nod serve" + flag + "\n")
	if s.Platform == terminal {
		s.print("and type there, for a first card:\n  run rm hello.txt\n")
	} else {
		s.print("and in another terminal, for a first card:\n  nod run -- rm hello.txt\n")
	}
	s.print("If something is amiss, nod doctor" + flag + " says what.\n")
}

// say prints one line, which may hold what a platform said.
func (s *Setup) say(format string, args ...any) {
	s.print(inert.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (s *Setup) print(text string) {
	_, _ = io.WriteString(s.Out, text) // There is nowhere else to say it.
}
