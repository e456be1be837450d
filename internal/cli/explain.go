package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"nod/internal/cli/eval"
	"nod/internal/cli/explain"
	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/gate"
)

type explainCommand struct {
	File    string    `arg:"" optional:"" help:"A file of cases. Without one, the call is the running server's."`
	Case    string    `arg:"" optional:"" help:"The id of a case in it."`
	Against caseFlags `embed:"" group:"For a case:"`
	Session string    `group:"For a call of the running server:" placeholder:"ID" help:"Default: the session of the server's latest call."`
	Call    string    `group:"For a call of the running server:" placeholder:"ID" help:"Default: the session's latest call."`
	JSON    bool      `help:"Print JSON."`
}

func (c *explainCommand) Validate() error {
	if c.File != "" && c.Session+c.Call != "" {
		return errors.New("--session and --call name a call of the running server, so they take no file")
	}
	if c.File == "" && c.Against != (caseFlags{}) {
		return errors.New("--config, --judge and --replay are for a case: name its file")
	}
	return nil
}

func (c *explainCommand) Run(parts Parts) error {
	find := c.pastCall
	if c.File != "" {
		find = func() (gate.Explanation, string, error) { return c.oneCase(parts) }
	}
	e, text, err := find()
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(e)
	}
	_, err = fmt.Print(text)
	return err
}

func (c *explainCommand) oneCase(parts Parts) (e gate.Explanation, text string, err error) {
	defer func() {
		if err != nil {
			err = statusError{exitUsage, err}
		}
	}()
	cases, err := eval.Load(c.File)
	if err != nil {
		return e, "", err
	}
	found, err := eval.Find(cases, c.Case)
	if err != nil {
		return e, "", err
	}
	o, _, err := c.Against.options(parts)
	if err != nil {
		return e, "", err
	}
	results, err := runCases([]eval.Case{found}, o)
	if err != nil {
		return e, "", err
	}
	r := results[0]
	return r.Explanation, explain.Case(r.Explanation, r.ID, r.Expect, r.Got, r.Reason), nil
}

func (c *explainCommand) pastCall() (e gate.Explanation, text string, err error) {
	settings, err := config.LoadClient(os.Environ())
	if err != nil {
		return e, "", err
	}
	e, err = client.Explain(context.Background(), settings, c.Session, c.Call)
	return e, explain.Call(e), err
}
