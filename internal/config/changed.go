package config

import (
	"reflect"
	"slices"
	"strings"
)

// fieldKeys names the setting of each field whose own name does not spell it. "" is no setting.
var fieldKeys = map[string]string{
	"Tokens": "api.tokens", "Telegram.Token": "telegram.bot_token", "Slack.Token": "slack.bot_token", "Discord.Token": "discord.bot_token",
	"Agent.Servers": "mcp_servers", "Subagents": "auto.subagents", "OnAway": "presence.on_away",
	"Files": "", "Places": "", "Secrets": "", "Warnings": "",
}

// Changed names the settings that differ, and never their values.
func Changed(before, after Config) []string {
	return changedIn("", reflect.ValueOf(before), reflect.ValueOf(after))
}

func changedIn(prefix string, before, after reflect.Value) (keys []string) {
	for i := range before.NumField() {
		field, a, b := prefix+before.Type().Field(i).Name, before.Field(i), after.Field(i)
		if a.Kind() == reflect.Struct {
			keys = append(keys, changedIn(field+".", a, b)...)
		} else if key := keyOf(field); key != "" && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			keys = append(keys, key)
		}
	}
	return keys
}

func keyOf(field string) string {
	if key, ok := fieldKeys[field]; ok {
		return key
	}
	letters, settings := strings.NewReplacer(".", "", "_", "").Replace, newLoader(nil).settings
	if i := slices.IndexFunc(settings, func(s setting) bool { return strings.EqualFold(letters(s.key), letters(field)) }); i >= 0 {
		return settings[i].key
	}
	return field
}
