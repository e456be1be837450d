package install

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"nod/internal/hook"
	"nod/internal/lazy"
)

// Endings for agents that cannot be told what a failed hook means. Both obey exit status 2 with
// a reason, and Gemini CLI would block a prompt whose hook is missing.
const (
	orDeny = ` || { [ $? = 2 ] || echo "Not run: the hook of nod failed. ` +
		`If nod has moved, install the hook again." >&2; exit 2; }`
	orGoOn = ` || true`
)

// handler is one hook in an agent's settings.
type handler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
	Status    string `json:"statusMessage,omitempty"`
	Name      string `json:"name,omitempty"`
	*hook.Background
}

// handler returns what to register for an event. start is the words that start nod.
func (a agent) handler(e hook.Event, start []string) handler {
	line := shellLine(slices.Concat(start, a.Args(), e.Args())...)
	h := handler{Type: "command", Command: line, Timeout: int64(e.Timeout().Seconds()), Background: e.Background}
	switch {
	case a.Settings.OnFailure && e.Gates():
		h.OnFailure = "block"
	case e.Gates():
		h.Command += orDeny
	case !a.Settings.OnFailure:
		h.Command += orGoOn
	}
	if e.Gates() {
		h.Status = hook.Status
	}
	if a.Settings.Milliseconds {
		h.Timeout = e.Timeout().Milliseconds()
	}
	if a.Settings.ShowsName {
		h.Name, h.Status = cmp.Or(h.Status, "nod"), ""
	}
	return h
}

var plainWord = lazy.Regexp(`^[\w/.,:=+@-]+$`)

// shellLine quotes words. It ends the quotes after a $, since Gemini CLI replaces $NAME before any
// shell sees it, and leaves a backslash outside them, where fish reads it as other shells do.
func shellLine(words ...string) string {
	quote := strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`, `$`, `$''`)
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + quote.Replace(word) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

const shellWord = `(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>()])+`

var (
	hookCommand = lazy.Regexp(`^(?:env (?:` + shellWord + ` )+?)?(` + shellWord + `)` +
		` hook (\w+)((?: --[\w=.-]+)*)( \|\| .*)?$`)
	nodsName = lazy.Regexp(`^nod($|[^a-z])`)
)

// owns reports whether a command is nod's hook, wherever the binary was. Other tools also have
// a subcommand "hook AGENT", so it takes nod's name or nod's exact arguments.
func (a agent) owns(command string) bool {
	parts := hookCommand().FindStringSubmatch(command)
	if parts == nil || parts[2] != a.Name {
		return false
	}
	flags := strings.TrimSuffix(parts[3], " --listen")
	program := filepath.Base(strings.Trim(parts[1], `'"`))
	return nodsName().MatchString(program) || "hook "+parts[2]+flags == shellLine(a.Args()...)
}
