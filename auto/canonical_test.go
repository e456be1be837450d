package auto_test

import (
	"strings"
	"testing"

	"nod/auto"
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
		if got, err := auto.Canonical([]byte(args)); err != nil || string(got) != want {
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
		if _, err := auto.Canonical([]byte(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Canonical(%q): %v, want an error about %s", args, err, want)
		}
	}
}

func TestFingerprintIsOfToolFolderAndRawArguments(t *testing.T) {
	s := newScene(t)
	hash := func(c auto.Call) string {
		got, err := auto.Fingerprint(c, workspace, oneSecret{})
		if err != nil || got != s.profile(c).Hash {
			t.Fatalf("%s: %q, %v differs from the profile's", describe(c), got, err)
		}
		return got
	}
	base := hash(tool("a", `{"x":1,"y":"`+secret+`"}`))
	if hash(in("sub/..", tool("a", `{ "y":"`+secret+`", "x":1}`))) != base {
		t.Error("the same call has another fingerprint")
	}
	for _, c := range []auto.Call{
		tool("A", `{"x":1,"y":"`+secret+`"}`), tool("a", `{"x":1.0,"y":"`+secret+`"}`),
		tool("a", `{"x":1,"y":"[masked:1a2b3c]"}`), in("sub", tool("a", `{"x":1,"y":"`+secret+`"}`)),
	} {
		if hash(c) == base {
			t.Errorf("%s has another call's fingerprint", describe(c))
		}
	}
}

func TestInspectRefusesBadCalls(t *testing.T) {
	for want, c := range map[string]auto.Call{
		"tool is missing": {}, "256 bytes": {Tool: strings.Repeat("a", 257)}, "control": {Tool: "a\nb"}, "space": {Tool: "shell "},
		"object": tool("a", "1"), "cwd": in(strings.Repeat("a", 5000), sh("ls")), "empty path": linked("a", "", sh("ls")),
		"two different": {Tool: "a", Links: map[string]string{"a": "/b", "./a": "/c"}},
	} {
		if _, err := (auto.Policy{}).Inspect(c, workspace, oneSecret{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
