package config

import (
	"regexp"
	"slices"
	"strings"

	"nod/surfaces"
)

// Platform is a chat platform with its settings.
type Platform struct {
	*surfaces.Platform
	surfaces.Access
}

// Platforms returns those that are on.
func (c Config) Platforms() []Platform {
	return slices.DeleteFunc(slices.Clone(c.AllPlatforms), func(p Platform) bool { return p.Token == "" })
}

// PlatformTitles names those that are on.
func (c Config) PlatformTitles() (titles []string) {
	for _, p := range c.Platforms() {
		titles = append(titles, p.Title)
	}
	slices.Sort(titles)
	return titles
}

// Serves reports whether the platform of an account or chat is on.
func (c Config) Serves(chat string) bool {
	name, _, _ := strings.Cut(chat, ":")
	return slices.ContainsFunc(c.Platforms(), func(p Platform) bool { return p.Name == name })
}

func (p *Platform) settings() []setting {
	settings := []setting{
		{key: p.Name + ".bot_token", alias: p.TokenVariable(), secret: true, set: token(&p.Token)},
		{key: p.Name + ".api_url", url: true, set: webURL(&p.APIURL)},
	}
	if p.NeedsAppToken {
		appToken := setting{key: p.Name + ".app_token", alias: p.AppTokenVariable(), secret: true, set: token(&p.AppToken)}
		settings = append(settings, appToken)
	}
	return settings
}

func (l *loader) checkPlatforms() error {
	for _, p := range l.AllPlatforms {
		if p.NeedsAppToken && (p.Token == "") != (p.AppToken == "") {
			_, at := l.firstSet(p.Name+".bot_token", p.Name+".app_token")
			return at.errorf("%s needs both %s and %s", p.Title, p.TokenVariable(), p.AppTokenVariable())
		}
	}
	return nil
}

// platformOf returns the platform that an account or chat starts with, if any, and what follows its name.
func (l *loader) platformOf(text string) (p *surfaces.Platform, id string) {
	name, id, _ := strings.Cut(text, ":")
	for _, known := range l.AllPlatforms {
		if known.Name == name {
			return known.Platform, id
		}
	}
	return nil, ""
}

func (l *loader) isPlatform(name string) bool {
	p, _ := l.platformOf(strings.ToLower(name))
	return p != nil
}

func (l *loader) isAccount(text string) bool {
	p, id := l.platformOf(text)
	return text == surfaces.Console || p != nil && matchesWhole(p.Account, id)
}

func (l *loader) isChat(text string) bool {
	p, id := l.platformOf(text)
	return text == surfaces.Console || p != nil && matchesWhole(p.Chat, id)
}

func matchesWhole(pattern, text string) bool {
	return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(text)
}

// accountHint says how to write an account that is not valid, and may be empty.
func (l *loader) accountHint(account string) string {
	if p, _ := l.platformOf(account); p != nil {
		return "a " + p.Title + " account is written like " + p.Name + ":" + p.ExampleID + ", with " + p.IDHint
	}
	var examples []string
	isBareID := false
	for _, p := range l.AllPlatforms {
		examples = append(examples, p.Name+":"+p.ExampleID)
		isBareID = isBareID || matchesWhole(p.Account, account)
	}
	if isBareID {
		return "put its platform before the id, as in " + strings.Join(examples, " or ")
	}
	return "an account is written like " + strings.Join(examples, " or ") + ", with the id and not the @name"
}

// chatHint says how to write a chat that is not valid.
func (l *loader) chatHint(chat string) string {
	if p, _ := l.platformOf(chat); p != nil {
		return p.ChatHint
	}
	var hints []string
	for _, p := range l.AllPlatforms {
		hints = append(hints, p.ChatHint)
	}
	return strings.Join(hints, "; ")
}
