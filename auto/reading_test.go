package auto_test

import (
	"strings"
	"testing"

	"nod/auto"
)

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

func TestReadRefusesBadCalls(t *testing.T) {
	s := newScene(t)
	for want, c := range map[string]auto.Call{
		"tool is missing": {}, "256 bytes": {Tool: strings.Repeat("a", 257)}, "control": {Tool: "a\nb"}, "space": {Tool: "shell "},
		"object": tool("a", "1"), "cwd": in(strings.Repeat("a", 5000), sh("ls")), "empty path": linked("a", "", sh("ls")),
		"two different": {Tool: "a", Links: map[string]string{"a": "/b", "./a": "/c"}},
	} {
		if _, err := s.policy().Read(c, s.places, oneSecret{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
