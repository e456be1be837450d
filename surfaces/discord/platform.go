package discord

import (
	"context"
	"log/slog"

	"nod/surfaces"
)

// Platform describes Discord.
var Platform = surfaces.Platform{
	Name:      "discord",
	Title:     "Discord",
	Account:   `[1-9]\d{0,18}`,
	Chat:      `[1-9]\d{0,18}`,
	ExampleID: "1001",
	IDHint:    "the numeric id and not the @name",
	ChatHint:  "the channel discord:2002",
	TokenHelp: "At https://discord.com/developers/applications, create an application,\n" +
		"and choose Reset Token on its Bot page.",
	Exclusive: true,
	New: func(a surfaces.Access, log *slog.Logger) (surfaces.Surface, error) {
		return New(Options{Token: a.Token, APIURL: a.APIURL, Log: log})
	},
	Check: func(ctx context.Context, a surfaces.Access) (string, []string, error) {
		return Check(ctx, Options{Token: a.Token, APIURL: a.APIURL})
	},
}
