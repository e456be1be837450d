package telegram

import (
	"context"
	"log/slog"
	"strings"

	"nod/surfaces"
)

// Platform describes Telegram.
var Platform = surfaces.Platform{
	Name:      "telegram",
	Title:     "Telegram",
	Account:   `[1-9]\d{0,18}`,
	Chat:      `-?[1-9]\d{0,17}(?::[1-9]\d{0,9})?`,
	ExampleID: "1001",
	IDHint:    "the numeric id and not the @name",
	ChatHint:  "telegram:1001, the group telegram:-100200 or its topic telegram:-100200:2493",
	TokenHelp: "Send /newbot to https://t.me/BotFather, and copy the token.",
	Exclusive: true,
	PairingLink: func(bot, code string) string {
		return "https://t.me/" + strings.TrimPrefix(bot, "@") + "?start=" + code
	},
	New: func(a surfaces.Access, log *slog.Logger) (surfaces.Surface, error) {
		return New(Options{Token: a.Token, APIURL: a.APIURL, Log: log})
	},
	Check: func(ctx context.Context, a surfaces.Access) (string, []string, error) {
		return Check(ctx, Options{Token: a.Token, APIURL: a.APIURL})
	},
}
