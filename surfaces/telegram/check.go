package telegram

import (
	"context"
	"errors"
	"fmt"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// Check asks Telegram whether the bot can serve nod. It returns the bot's @name, and notes on what
// may not work. It fetches no update, so it is safe beside Run. An error says what to do.
func Check(ctx context.Context, o Options) (bot string, notes []string, err error) {
	api, err := newClient(o.Token, o.APIURL)
	if err != nil {
		return "", nil, err
	}
	var me tgbotapi.User
	switch err := api.call(ctx, sendTimeout, "getMe", nil, &me); {
	case isBadToken(err):
		return "", nil, fmt.Errorf("the bot token was rejected by Telegram; get the current one from BotFather: %w", err)
	case err != nil:
		return "", nil, fmt.Errorf("cannot reach Telegram; check the network and telegram.api_url: %w", err)
	case me.ID == 0:
		return "", nil, errors.New("getMe names no bot: check telegram.api_url")
	}
	if !me.CanReadAllGroupMessages {
		notes = append(notes, `privacy mode is on, which matters only in a group: there the bot misses a bare "yes" and plain mentions. `+
			"To turn it off, send /setprivacy to BotFather, then add the bot to the group again")
	}
	var webhook tgbotapi.WebhookInfo // Its URL may hold a secret, so it is not shown.
	if err := api.call(ctx, sendTimeout, "getWebhookInfo", nil, &webhook); err != nil {
		notes = append(notes, fmt.Sprintf("could not tell whether the bot has a webhook, which would keep messages from nod: %v", err))
	}
	if webhook.IsSet() {
		err = errors.New("the bot has a webhook, so nod gets no message or click: give nod a bot of its own, or call the Bot API's deleteWebhook")
	}
	return "@" + me.UserName, notes, err
}
