package slack

import (
	"context"
	"log/slog"

	"nod/surfaces"
)

// Platform describes Slack.
var Platform = surfaces.Platform{
	Name:      "slack",
	Title:     "Slack",
	Account:   `[UW][A-Z0-9]+`,
	Chat:      `[A-Z][A-Z0-9]+(?::[\d.]+)?`,
	ExampleID: "U0123",
	IDHint:    "the member id in capitals and not the @name",
	ChatHint:  "the channel slack:C0123",
	TokenHelp: "At https://api.slack.com/apps, create an app from nod's deploy/slack-manifest.yaml and install it.\n" +
		"The bot token (xoxb-) is under OAuth & Permissions. Make the app token (xapp-) under Basic Information,\n" +
		"with the scope connections:write.",
	NeedsAppToken: true,
	Exclusive:     false, // Slack hands each event to one of a bot's connections, so every replica may have one.
	New: func(a surfaces.Access, log *slog.Logger) (surfaces.Surface, error) {
		return New(Options{BotToken: a.Token, AppToken: a.AppToken, APIURL: a.APIURL, Log: log})
	},
	Check: func(ctx context.Context, a surfaces.Access) (string, []string, error) {
		return Check(ctx, Options{BotToken: a.Token, AppToken: a.AppToken, APIURL: a.APIURL})
	},
}
