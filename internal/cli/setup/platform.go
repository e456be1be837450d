package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"nod/surfaces"
)

// terminal is the choice of no platform.
const terminal = "terminal"

func (s *Setup) access() surfaces.Access {
	return surfaces.Access{Token: s.Token, AppToken: s.AppToken, APIURL: s.APIURL}
}

func (s *Setup) choosePlatform(ctx context.Context) (err error) {
	names := surfaces.Names(s.From.Platforms)
	switch {
	case s.Platform != "":
	case s.Keyboard == nil:
		return fmt.Errorf("there is no terminal to ask in: pass --platform %s or terminal", strings.Join(names, ", "))
	default:
		if s.Platform, err = s.Keyboard.choose("Where should cards go?", append(names, terminal)...); err != nil {
			return err
		}
	}
	s.chosen = surfaces.Named(s.From.Platforms, s.Platform)
	switch {
	case s.Platform == terminal && s.Token+s.AppToken+s.APIURL+s.Owner != "":
		return errors.New("the terminal takes no --token, --app-token, --api-url or --owner")
	case s.Platform == terminal:
		return nil
	case !s.chosen.NeedsAppToken && s.AppToken != "":
		return fmt.Errorf("%s takes no --app-token", s.chosen.Title)
	}
	s.APIURL = cmp.Or(s.APIURL, s.known("NOD_"+strings.ToUpper(s.Platform)+"_API_URL"))
	if s.Keyboard != nil && s.Token == "" {
		s.print(s.chosen.TokenHelp + "\n")
	}
	for err = s.tryTokens(ctx); err != nil; err = s.tryTokens(ctx) {
		if s.Keyboard == nil || errors.Is(err, errStopped) {
			return err
		}
		s.say("That did not work: %v", err)
		s.Token, s.AppToken = "", ""
	}
	if s.AppToken != "" {
		err = s.keep(s.chosen.AppTokenVariable(), s.AppToken)
	}
	if err != nil {
		return err
	}
	return s.keep(s.chosen.TokenVariable(), s.Token)
}

func (s *Setup) tryTokens(ctx context.Context) error {
	err := s.needSecret(&s.Token, "Bot token", "--token", s.chosen.TokenVariable())
	if err == nil && s.chosen.NeedsAppToken {
		err = s.needSecret(&s.AppToken, "App token", "--app-token", s.chosen.AppTokenVariable())
	}
	if err != nil {
		return err
	}
	var notes []string
	if s.bot, notes, err = s.chosen.Check(ctx, s.access()); err != nil {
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
