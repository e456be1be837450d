package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// scopes are those of the app's manifest, and what is lost without each.
var scopes = []struct {
	name, lost string
	needed     bool
}{
	{"chat:write", "nod cannot post", true},
	{"im:write", "nod cannot open a direct chat", true},
	{"im:history", "nod cannot read direct messages", true},
	{"channels:history", "nod cannot read replies in public channels", false},
	{"groups:history", "nod cannot read replies in private channels", false},
	{"users:read", "nod cannot see whether you are active, or who is a member", false},
	{"files:read", "nod cannot read attached files", false},
	{"channels:read", "nod doctor cannot check a public channel", false},
	{"groups:read", "nod doctor cannot check a private channel", false},
}

// Check asks Slack whether both tokens work, and have their scopes. It returns the bot's @name, and
// notes on what may not work. It opens no socket, so it is safe beside Run. An error says what to do.
func Check(ctx context.Context, o Options) (bot string, notes []string, err error) {
	api, err := newClient(o)
	if err != nil {
		return "", nil, err
	}
	unreachable := func(f failure) error {
		return fmt.Errorf("cannot reach Slack; check the network and slack.api_url: %w", f)
	}
	self, err := api.web.AuthTestContext(ctx)
	if err != nil {
		f := api.describe("auth.test", err)
		if f.badToken() {
			return "", nil, rejectedBotToken(f)
		}
		return "", nil, unreachable(f)
	}
	notes, errs := checkScopes(self.Header.Get("X-OAuth-Scopes"))
	if self.BotID == "" {
		errs = append(errs, errors.New("the bot token is not a bot's: "+
			"copy the Bot User OAuth Token, which starts with xoxb-"))
	}
	if _, _, err := api.web.StartSocketModeContext(ctx); err != nil {
		if f := api.describe("apps.connections.open", err); f.permanent() {
			errs = append(errs, fmt.Errorf("the app token does not work; turn on Socket Mode, "+
				"and make one with the scope connections:write under Basic Information: %w", f))
		} else {
			errs = append(errs, unreachable(f))
		}
	}
	return "@" + self.User, notes, errors.Join(errs...)
}

func checkScopes(header string) (notes []string, errs []error) {
	have := strings.Fields(strings.ReplaceAll(header, ",", " "))
	if len(have) == 0 {
		return []string{"the bot token's scopes were not reported, so they were not checked"}, nil
	}
	for _, scope := range scopes {
		text := fmt.Sprintf("the bot token lacks the scope %s, so %s: "+
			"add it under OAuth & Permissions, and reinstall the app", scope.name, scope.lost)
		switch {
		case slices.Contains(have, scope.name):
		case scope.needed:
			errs = append(errs, errors.New(text))
		default:
			notes = append(notes, text)
		}
	}
	return notes, errs
}
