package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"nod/internal/config"
	"nod/surfaces"
)

// terminal is the choice of no platform.
const terminal = "terminal"

const appTokenVariable = "SLACK_APP_TOKEN"

var whereTokensAre = map[string]string{
	"telegram": "Send /newbot to https://t.me/BotFather, and copy the token.",
	"slack": "At https://api.slack.com/apps, create an app from nod's deploy/slack-manifest.yaml and install it.\n" +
		"The bot token (xoxb-) is under OAuth & Permissions. Make the app token (xapp-) under Basic Information,\n" +
		"with the scope connections:write.",
	"discord": "At https://discord.com/developers/applications, create an application, and choose Reset Token on its Bot page.",
}

func tokenVariable(platform string) string { return strings.ToUpper(platform) + "_BOT_TOKEN" }

func (s *Setup) platform() config.Platform {
	return config.Platform{Token: s.Token, AppToken: s.AppToken, APIURL: s.APIURL}
}

func (s *Setup) choosePlatform(ctx context.Context) (err error) {
	switch {
	case s.Platform != "":
	case s.Keyboard == nil:
		return errors.New("there is no terminal to ask in: pass --platform telegram, slack, discord or terminal")
	default:
		if s.Platform, err = s.Keyboard.choose("Where should cards go?", "telegram", "slack", "discord", terminal); err != nil {
			return err
		}
	}
	switch {
	case s.Platform == terminal && s.Token+s.AppToken+s.APIURL+s.Owner != "":
		return errors.New("the terminal takes no --token, --app-token, --api-url or --owner")
	case s.Platform == terminal:
		return nil
	case s.Platform != "slack" && s.AppToken != "":
		return errors.New("only Slack takes --app-token")
	}
	s.APIURL = cmp.Or(s.APIURL, s.known("NOD_"+strings.ToUpper(s.Platform)+"_API_URL"))
	if s.Keyboard != nil && s.Token == "" {
		s.print(whereTokensAre[s.Platform] + "\n")
	}
	for err = s.tryTokens(ctx); err != nil; err = s.tryTokens(ctx) {
		if s.Keyboard == nil || errors.Is(err, errStopped) {
			return err
		}
		s.say("That did not work: %v", err)
		s.Token, s.AppToken = "", ""
	}
	if s.AppToken != "" {
		err = s.keep(appTokenVariable, s.AppToken)
	}
	if err != nil {
		return err
	}
	return s.keep(tokenVariable(s.Platform), s.Token)
}

func (s *Setup) tryTokens(ctx context.Context) error {
	err := s.needSecret(&s.Token, "Bot token", "--token", tokenVariable(s.Platform))
	if err == nil && s.Platform == "slack" {
		err = s.needSecret(&s.AppToken, "App token", "--app-token", appTokenVariable)
	}
	if err != nil {
		return err
	}
	var notes []string
	if s.bot, notes, err = surfaces.Named(s.Platforms, s.Platform).Check(ctx, s.platform()); err != nil {
		return err
	}
	s.say("The token works: the bot is %s.", s.bot)
	for _, note := range notes {
		s.say("Note: %s", note)
	}
	return nil
}

// needSecret takes a secret from its flag, the keyboard or its variable.
func (s *Setup) needSecret(secret *string, question, flag, variable string) (err error) {
	if *secret == "" && s.Keyboard != nil {
		*secret, err = s.Keyboard.askSecret(question, s.known(variable))
	}
	if *secret = unwrapped(cmp.Or(*secret, s.known(variable)), variable); *secret == "" && err == nil {
		return fmt.Errorf("the %s is missing: set %s, or pass %s", strings.ToLower(question), variable, flag)
	}
	return err
}

// unwrapped takes off what is often pasted with a secret: spaces, quotes, its variable's name and Discord's "Bot".
func unwrapped(secret, variable string) string {
	for _, prefix := range []string{"export ", variable + "=", "Bot "} {
		secret = strings.TrimPrefix(strings.Trim(secret, " \t\r\n\u00a0\"'"), prefix)
	}
	return secret
}
