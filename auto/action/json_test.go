package action_test

import (
	"strings"
	"testing"

	"nod/auto/action"
)

func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

func TestCanonical(t *testing.T) {
	for args, want := range map[string]string{
		"": "{}", " null ": "{}", "{ }": "{}", nested(64): nested(64),
		`{"b": [1.0, 1e2, -0], "a": {"d": null, "c": true}}`: `{"a":{"c":true,"d":null},"b":[1.0,1e2,-0]}`,
		`{"n":12345678901234567890123}`:                      `{"n":12345678901234567890123}`,
		`{"a":"<&>\u0041\ud83d\ude00\ufffd"}`:                "{\"a\":\"<&>A😀\ufffd\"}",
		`{"a:":"\\ud800\":{"}`:                               `{"a:":"\\ud800\":{"}`,
	} {
		if got, err := action.Canonical([]byte(args)); err != nil || string(got) != want {
			t.Errorf("Canonical(%s) = %s, %v; want %s", args, got, err, want)
		}
	}
}

func TestCanonicalRefusesWhatCouldBeReadTwoWays(t *testing.T) {
	for args, want := range map[string]string{
		`[]`: "object", `"a"`: "object", `{"a":1,"a":1}`: "duplicate", `{"a":[{"b":1,"\u0062":2}]}`: "duplicate",
		nested(65): "64", "{\"a\":\"\xff\"}": "UTF-8", `{"a":"\ud800"}`: "surrogate", `{"a":"\udc00\ud800"}`: "surrogate",
		`{"\ud800\u0041":1}`: "surrogate", `{"a":1}{}`: "valid JSON", `{"a":`: "valid JSON", `{"a":"\u12`: "valid JSON",
	} {
		if _, err := action.Canonical([]byte(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Canonical(%q): %v, want an error about %s", args, err, want)
		}
	}
}
