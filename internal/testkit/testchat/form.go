package testchat

import (
	"encoding/json"
	"net/url"
	"slices"
)

// fromForm reads a form whose named fields hold JSON.
func fromForm(form url.Values, encoded ...string) map[string]any {
	fields := map[string]any{}
	for name := range form {
		var value any
		if !slices.Contains(encoded, name) || json.Unmarshal([]byte(form.Get(name)), &value) != nil {
			value = form.Get(name)
		}
		fields[name] = value
	}
	return fields
}
