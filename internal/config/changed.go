package config

import (
	"reflect"
	"strings"
)

// fieldKeys names the setting of each field whose own name does not spell it. "" is no setting.
var fieldKeys = map[string]string{
	"Tokens": "api.tokens", "Steps": "auto.steps", "NotifyAfter": "hook.notify_after",
	"Agent.Servers": "mcp_servers", "Subagents": "auto.subagents", "OnAway": "presence.on_away",
	"Team.Groups": "groups", "Team.Members.Who": "members.who", "Team.Members.Tools": "members.tools",
	"AllPlatforms": "", "Files": "", "Places": "", "Secrets": "", "Warnings": "", "NotRead": "",
}

// Changed names the settings that differ, and never their values.
func Changed(before, after Config) []string {
	keys := changedIn("", reflect.ValueOf(before), reflect.ValueOf(after))
	for i, old := range before.AllPlatforms {
		now := after.AllPlatforms[i]
		if old.Token != now.Token {
			keys = append(keys, old.Name+".bot_token")
		}
		if old.AppToken != now.AppToken {
			keys = append(keys, old.Name+".app_token")
		}
		if old.APIURL != now.APIURL {
			keys = append(keys, old.Name+".api_url")
		}
	}
	return keys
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
	letters := strings.NewReplacer(".", "", "_", "").Replace
	for _, s := range newLoader(nil, nil).settings {
		if strings.EqualFold(letters(s.key), letters(field)) {
			return s.key
		}
	}
	return field
}
