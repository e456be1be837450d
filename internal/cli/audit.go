package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path"
	"syscall"
	"time"

	"nod/internal/cli/audit"
	"nod/internal/cli/report"
	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/inert"
)

// asAdmin runs a command against the server, with the admin token.
func asAdmin(run func(context.Context, *client.Client) error) error {
	settings, err := config.LoadClient(os.Environ())
	if err != nil {
		return err
	}
	c := client.NewAdmin(settings)
	defer c.Close()
	if err := run(context.Background(), c); err != nil {
		return errors.New(inert.Line(err.Error()))
	}
	return nil
}

type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

func (f jsonFlag) print(value fmt.Stringer, err error) error {
	switch {
	case err != nil:
		return err
	case f.JSON:
		return inert.JSON(os.Stdout, value)
	}
	_, err = fmt.Print(value)
	return err
}

type statusCommand struct {
	Output jsonFlag `embed:""`
}

func (s *statusCommand) Run() error {
	return asAdmin(func(ctx context.Context, c *client.Client) error { return s.Output.print(report.ReadStatus(ctx, c)) })
}

// rangeFlags pick sessions and a stretch of time.
type rangeFlags struct {
	Session string `placeholder:"ID" help:"Only this session."`
	Owner   string `placeholder:"NAME" help:"Only this owner's sessions."`
	Since   string `placeholder:"WHEN" help:"From this long ago (2h, 7d), or from this date and time (2026-01-31, \"2026-01-31 14:00\")."`
	Until   string `placeholder:"WHEN" help:"Before this time, written in the same way."`
}

func (r rangeFlags) filter() (f audit.Filter, err error) {
	f.Session, f.Owner = r.Session, r.Owner
	if f.Since, err = audit.ParseTime(r.Since, time.Now()); err != nil {
		return f, statusError{exitUsage, fmt.Errorf("--since %w", err)}
	}
	if f.Until, err = audit.ParseTime(r.Until, time.Now()); err != nil {
		return f, statusError{exitUsage, fmt.Errorf("--until %w", err)}
	}
	if !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return f, statusError{exitUsage, errors.New("--since must be earlier than --until")}
	}
	return f, nil
}

type reportCommand struct {
	Range  rangeFlags `embed:""`
	Output jsonFlag   `embed:""`
}

func (r *reportCommand) Run() error {
	filter, err := r.Range.filter()
	if err != nil {
		return err
	}
	return asAdmin(func(ctx context.Context, c *client.Client) error {
		return r.Output.print(report.Read(ctx, c, filter))
	})
}

type auditCommand struct {
	Range    rangeFlags `embed:""`
	Call     string     `placeholder:"ID" help:"Only this call."`
	Tool     string     `placeholder:"GLOB" help:"Only these tools, such as shell or 'github.*'."`
	Approver string     `placeholder:"NAME" help:"Only what this person approved or denied: an owner's name, or else an account."`
	Type     []string   `enum:"call,shadow,grant,retry_grant,question,revoke,mode,new,pause,suspend,resume,recover,notice,reply,card,vote,vote_lapsed,escalate,result" help:"Any of: ${enum}."`
	Status   []string   `enum:"judging,rechecking,pending,approved,claimed,refused" help:"Any of: ${enum}. A claimed call is one that was released to run."`
	Reason   []string   `enum:"rule,read,routine,authorized,grant,owner,unchecked,denied,expired,away,model_down,paused,cancelled,undeliverable" help:"Any of: ${enum}."`
	Last     *uint      `short:"n" placeholder:"N" help:"Only the last N events or rows so far."`
	Follow   bool       `short:"f" help:"Go on printing events as they happen."`
	JSON     bool       `xor:"format" help:"Print a JSON object on each line."`
	CSV      bool       `xor:"format" help:"Print CSV that is safe to open in a spreadsheet, with a row for each call."`
	Events   bool       `help:"With --csv, a row for each event, as with --type or --follow."`
}

func (a *auditCommand) Validate() error {
	if _, err := path.Match(a.Tool, ""); err != nil {
		return errors.New("--tool is not a valid glob")
	}
	if a.Follow && a.Range.Until != "" {
		return errors.New("--follow has no end, so it takes no --until")
	}
	return nil
}

func (a *auditCommand) Run() error {
	filter, err := a.Range.filter()
	if err != nil {
		return err
	}
	filter.Call, filter.Tool, filter.Types, filter.Statuses, filter.Reasons = a.Call, a.Tool, a.Type, a.Status, a.Reason
	filter.Approver = a.Approver
	if a.CSV && !a.Events && !a.Follow && len(a.Type) == 0 {
		return a.printCalls(filter)
	}
	printer := audit.Text(os.Stdout)
	if a.JSON {
		printer = audit.JSON(os.Stdout)
	} else if a.CSV {
		printer = audit.CSV(os.Stdout)
	}
	return asAdmin(func(ctx context.Context, c *client.Client) error {
		reader := audit.NewReader(c, filter)
		entries, err := reader.Next(ctx)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		if err := printer(lastOf(entries, a.Last)); err != nil || !a.Follow {
			return err
		}
		return reader.Follow(ctx, printer, os.Stderr)
	})
}

func (a *auditCommand) printCalls(filter audit.Filter) error {
	return asAdmin(func(ctx context.Context, c *client.Client) error {
		entries, err := audit.NewReader(c, audit.Filter{Session: filter.Session, Owner: filter.Owner}).Next(ctx)
		if err != nil {
			return err
		}
		return audit.CallsCSV(os.Stdout, lastOf(audit.Calls(entries, filter), a.Last))
	})
}

func lastOf[T any](list []T, n *uint) []T {
	if n == nil || *n >= uint(len(list)) {
		return list
	}
	return list[uint(len(list))-*n:]
}
