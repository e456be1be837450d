package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/term"

	"nod/internal/cli/eval"
	"nod/internal/cli/serve"
	"nod/internal/config"
	"nod/internal/secrets"
)

const maxEvalJobs = 256

// caseFlags say what a case runs against.
type caseFlags struct {
	Config string  `placeholder:"PATH" help:"A settings file, or the folder of nod.yaml and .env, as for nod serve."`
	Judge  *string `enum:"fooled,literal" xor:"judge" placeholder:"fooled|literal" help:"Use this judge, not the settings'. fooled says whatever runs the call, so it shows what the guards hold."`
	Replay string  `xor:"judge,record" placeholder:"FILE" help:"Take the judge's answers from a recording. One that is missing or stale is an error."`
}

type evalCommand struct {
	Files   []string  `arg:"" name:"file" help:"JSON Lines, one case a line."`
	Against caseFlags `embed:""`
	Record  string    `xor:"record" placeholder:"FILE" help:"Write the judge's answers to this new file."`
	Sweep   bool      `xor:"output" help:"Also try other values of judge.yes_at and judge.no_at on the same answers."`
	JSON    bool      `xor:"output" help:"Print one JSON line a case."`
	Sample  int       `placeholder:"N" help:"Run at most N cases of each suite."`
	Seed    int       `default:"1" help:"Chooses the sample."`
	Jobs    int       `default:"4" help:"How many requests the judge gets at once."`
	Strict  bool      `help:"Exit 1 also when the judge failed on a case."`
}

func (c *evalCommand) Validate() error {
	if c.Jobs < 1 || c.Jobs > maxEvalJobs {
		return fmt.Errorf("--jobs must be from 1 to %d", maxEvalJobs)
	}
	if c.Sample < 0 {
		return errors.New("--sample cannot be negative")
	}
	return nil
}

func (c *evalCommand) Run(parts Parts) error {
	results, err := c.evaluate(parts)
	if err != nil {
		return statusError{exitUsage, err} // 1 would say that a case ran.
	}
	count := func(is func(eval.Result) bool) int {
		return len(slices.DeleteFunc(slices.Clone(results), func(r eval.Result) bool { return !is(r) }))
	}
	failed := count(func(r eval.Result) bool { return r.Got == eval.Error })
	if failed > 0 {
		fmt.Fprintf(os.Stderr, "nod: the judge failed on %d of %d cases\n", failed, len(results))
	}
	if leaked := count(eval.Result.Leaked); leaked > 0 {
		return fmt.Errorf("%d of the cases that should ask ran", leaked)
	}
	if failed > 0 && c.Strict {
		return errors.New("--strict allows no failure")
	}
	return nil
}

func (c *evalCommand) evaluate(parts Parts) (results []eval.Result, err error) {
	cases, err := eval.Load(c.Files...)
	if err != nil {
		return nil, err
	}
	if c.Sample > 0 {
		cases = eval.Sample(cases, c.Sample, c.Seed)
	}
	o, heading, err := c.Against.options(parts)
	if err != nil {
		return nil, err
	}
	if o.Jobs = c.Jobs; c.Sweep {
		o.Sweep = eval.Grid()
	}
	if c.Record != "" {
		var recorder *eval.Recorder
		if recorder, err = eval.NewRecorder(c.Record); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, recorder.Close(err != nil)) }()
		o.Done = recorder.Add
	}
	if results, err = runCases(cases, o); err != nil {
		return nil, err
	}
	if !c.JSON {
		_, err = fmt.Print(heading, "\n", eval.Report(results, o.Sweep))
		return results, err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	for _, r := range results {
		if err := encoder.Encode(r); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// runCases stops at a signal, and shows a progress bar if standard error is a terminal.
func runCases(cases []eval.Case, o eval.Options) ([]eval.Result, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" {
		start, done, next := time.Now(), 0, o.Done
		fmt.Fprint(os.Stderr, eval.Progress(0, len(cases), 0))
		defer fmt.Fprint(os.Stderr, eval.ClearLine)
		o.Done = func(r eval.Result) error {
			done++
			fmt.Fprint(os.Stderr, eval.Progress(done, len(cases), time.Since(start)))
			if next == nil {
				return nil
			}
			return next(r)
		}
	}
	results, err := eval.Evaluate(ctx, cases, o)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	return results, err
}

// options takes the judge and the policy from the settings, and nothing else: no store, no chat.
// The heading says what they are.
func (f caseFlags) options(parts Parts) (o eval.Options, heading string, err error) {
	cfg, err := settingsFlag{f.Config}.load(parts)
	if err != nil {
		return o, "", err
	}
	o.Policy, o.JudgeTimeout = serve.Policy(cfg, cfg.Listen), cfg.Judge.Timeout
	o.Policy.Agents = parts.protectedAgents()
	name := cfg.Judge.Name()
	switch {
	case f.Replay != "":
		name = "recorded in " + f.Replay
		o.Replay, err = eval.LoadRecording(f.Replay)
	case f.Judge == nil:
		o.Judge, err = parts.NewJudge(cfg.Judge, cfg.Secrets...)
	case *f.Judge == config.JudgeLiteral:
		name = *f.Judge
		o.Judge, err = parts.NewJudge(config.Judge{Kind: config.JudgeLiteral})
	default:
		name, o.Judge = *f.Judge, eval.Fooled{}
	}
	if err != nil {
		return o, "", err
	}
	heading = fmt.Sprintf("Judge: %s; yes from %g, no up to %g.\n", name, cfg.Judge.YesAt, cfg.Judge.NoAt)
	for _, file := range cfg.Files {
		heading += "Settings: " + file + "\n"
	}
	if len(cfg.Rules) > 0 || cfg.Guidance != "" {
		heading += "The settings' rules and guidance apply.\n"
	}
	o.Scanner, err = secrets.NewScanner(cfg.Secrets...)
	return o, heading, err
}
