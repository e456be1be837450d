package cli

import (
	"context"
	"fmt"
	"os"

	"nod/internal/cli/setup"
	"nod/internal/config"
)

type initCommand struct {
	Config string `placeholder:"FOLDER" help:"Where to write. Default: your config folder, which nod serve finds from anywhere."`
	Force  bool   `help:"Replace nod.yaml, keeping a copy, and tokens in .env."`

	Platform    string `enum:",${platforms},terminal" default:"" placeholder:"NAME" help:"Where cards go: ${platforms} or terminal."`
	Token       string `help:"The bot token. Other users can see a flag, so prefer NAME_BOT_TOKEN."`
	AppToken    string `help:"The app token, if the platform has one. Prefer NAME_APP_TOKEN."`
	APIURL      string `name:"api-url" placeholder:"URL" help:"The platform's API, if it is not the platform's own."`
	Owner       string `placeholder:"ID" help:"Your user id on the platform, in place of pairing."`
	PairTimeout string `default:"10m" help:"How long to wait for the pairing code."`

	Judge      string `enum:",none,hosted,local,decisions" default:"" placeholder:"KIND" help:"none, hosted, local or decisions. Default: ask on a terminal, else none."`
	JudgeURL   string `placeholder:"URL" help:"Default: OpenAI's for hosted, Ollama's for local."`
	JudgeModel string `placeholder:"NAME" help:"The judge's model."`
	JudgeKey   string `help:"The judge's key. Prefer NOD_JUDGE_API_KEY."`
}

func (c *initCommand) Run(parts Parts) error {
	from, err := settingsFlag{c.Config}.source(parts)
	if err != nil {
		return err
	}
	timeout, err := config.ParsePositiveDuration(c.PairTimeout)
	if err != nil {
		return statusError{exitUsage, fmt.Errorf("--pair-timeout %w", err)}
	}
	return (&setup.Setup{
		Answers: setup.Answers{
			Platform: c.Platform, Token: c.Token, AppToken: c.AppToken, APIURL: c.APIURL,
			Owner: c.Owner, PairTimeout: timeout,
			Judge: c.Judge, JudgeURL: c.JudgeURL, JudgeModel: c.JudgeModel, JudgeKey: c.JudgeKey, Force: c.Force,
		},
		Parts:    parts.checked(),
		From:     from,
		Keyboard: setup.NewKeyboard(os.Stdin, os.Stdout), Out: os.Stdout,
	}).Run(context.Background())
}
