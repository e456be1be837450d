package main

import (
	"context"
	"os"

	"nod/internal/cli/doctor"
	"nod/internal/config"
	"nod/surfaces/discord"
	"nod/surfaces/slack"
	"nod/surfaces/telegram"
)

var checkedParts = doctor.Parts{CheckPlatform: checkPlatform, OpenStore: openStore, NewJudge: newJudge}

type doctorCommand struct {
	settingsFlag
}

func (d *doctorCommand) Run() error {
	source, err := d.source()
	if err != nil {
		return err
	}
	return doctor.Run(context.Background(), source, checkedParts, os.Stdout)
}

func checkPlatform(ctx context.Context, name string, p config.Platform) (bot string, notes []string, err error) {
	switch name {
	case "slack":
		return slack.Check(ctx, slack.Options{BotToken: p.Token, AppToken: p.AppToken, APIURL: p.APIURL})
	case "discord":
		return discord.Check(ctx, discord.Options{Token: p.Token, APIURL: p.APIURL})
	}
	return telegram.Check(ctx, telegram.Options{Token: p.Token, APIURL: p.APIURL})
}
