package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"
)

const permissions = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages |
	discordgo.PermissionSendMessagesInThreads | discordgo.PermissionReadMessageHistory

// Check asks Discord whether the bot can serve nod. It returns the bot's @name, and notes on what
// may not work. It opens no gateway session, so it is safe beside Run. An error says what to do.
func Check(ctx context.Context, o Options) (bot string, notes []string, err error) {
	api, err := newClient(o.Token, o.APIURL, time.Now)
	if err != nil {
		return "", nil, err
	}
	me, err := api.me(ctx)
	switch {
	case errors.Is(err, errBadToken):
		return "", nil, errBadToken
	case err != nil:
		return "", nil, fmt.Errorf("cannot reach Discord; check the network and discord.api_url: %w", err)
	}
	var app struct {
		ID       string `json:"id"`
		Endpoint string `json:"interactions_endpoint_url"`
		Servers  int    `json:"approximate_guild_count"`
	}
	settings := raw(http.MethodGet, discordgo.EndpointApplication("@me"), nil, &app)
	if err := api.call(ctx, "application", settings); err != nil {
		notes = append(notes, fmt.Sprintf("could not read the application's settings: %v", err))
	} else if app.Servers == 0 {
		notes = append(notes, fmt.Sprintf("the bot seems to be in no server, "+
			"and can write only to people who share one with it. "+
			"Add it at https://discord.com/oauth2/authorize?client_id=%s&scope=bot&permissions=%d", app.ID, permissions))
	}
	if app.Endpoint != "" {
		err = errors.New("button presses go to the application's Interactions Endpoint URL and not to nod: " +
			"empty it in the developer portal")
	}
	return "@" + me.Name, notes, err
}
