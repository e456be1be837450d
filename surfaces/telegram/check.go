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
	me, err := api.me(ctx)
	switch {
	case isBadToken(err):
		return "", nil, explain(err)
	case err != nil:
		return "", nil, fmt.Errorf("cannot reach Telegram; check the network and telegram.api_url: %w", err)
	}
	if !me.CanReadAllGroupMessages {
		notes = append(notes, `privacy mode is on, which matters only in a group: there the bot misses a bare "yes" `+
			"and plain mentions. To turn it off, send /setprivacy to BotFather, then add the bot to the group again")
	}
	var webhook tgbotapi.WebhookInfo // Its URL may hold a secret, so it is not shown.
	err = api.use(ctx, sendTimeout, func(bot *tgbotapi.BotAPI) (err error) {
		webhook, err = bot.GetWebhookInfo()
		return err
	})
	if err != nil {
		notes = append(notes, "could not tell whether the bot has a webhook, which would keep messages from nod: "+
			err.Error())
	}
	if webhook.IsSet() {
		return "@" + me.UserName, notes, errors.New("the bot has a webhook, so nod gets no message or click: " +
			"give nod a bot of its own, or call the Bot API's deleteWebhook")
	}
	return "@" + me.UserName, notes, nil
}
