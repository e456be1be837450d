package cli

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestCompletionFollowsTheGrammar(t *testing.T) {
	var grammar struct {
		Hook hookCommand `cmd:""`
		Run  runCommand  `cmd:""`
		List struct {
			Type   []string `enum:"call,grant" short:"t"`
			Config string
			Follow bool
			Secret bool `hidden:""`
		} `cmd:""`
	}
	root := kong.Must(&grammar, kong.Vars{"agents": "claude,codex,gemini"}).Model.Node
	for line, want := range map[string]string{
		"nod ":                                "hook run list",
		"bin/nod  h":                          "hook",
		"nod unknown ":                        "",
		"nod hook un":                         "uninstall",
		"nod hook install c":                  "claude codex",
		"nod hook install --project c":        "claude codex",
		"nod hook install claude c":           "",
		"nod hook install --no-s":             "--no-start-at-login",
		"nod list -":                          "--help --type --config --follow",
		"nod list --type ":                    "call grant",
		"nod list -t g":                       "grant",
		"nod list --type=c":                   "--type=call",
		"nod list --type call,g":              "call,grant",
		"nod list --type=call,g":              "--type=call,grant",
		"nod list --type=call --f":            "--follow",
		"nod list --config ":                  "",
		"nod list --config=":                  "",
		"nod list --unknown=":                 "",
		"nod list --config hook --follow --t": "--type",
		"nod run --s":                         "--session",
		"nod run --session a --h":             "--help",
		"nod run -- --s":                      "",
		"nod run git --s":                     "",
	} {
		var words []string
		for _, choice := range complete(root, line) {
			word, _, _ := strings.Cut(choice, "\t")
			words = append(words, word)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
