package api

import (
	"strings"
	"testing"
)

func TestFoldersAndAbsentPathsAreBounded(t *testing.T) {
	s := newScene(t)
	for body, want := range map[string]string{
		`{"folders": ["src"]}`:                                    "absolute path",
		`{"folders": ["/srv/.."]}`:                                "below /",
		`{"folders": [` + strings.Repeat(`"/a", `, 32) + `"/a"]}`: "more than 32",
		`{"agent_folders": {"plans": ["~/plans"]}}`:               "agent_folders.plans",
		`{"agent_folders": {"settings": []}}`:                     "unknown field",
	} {
		s.send("host", "PUT /v1/sessions/s", body).want(400, want)
	}
	s.send("agent", "PUT /v1/sessions/s", `{"folders": ["/srv"]}`).want(403)
	s.send("host", calls, removal("a", `"absent": [""]`)).want(400, "each path in absent")
	s.send("host", calls, removal("a", `"branch": "`+strings.Repeat("b", 257)+`"`)).want(400, "branch is longer")
}
