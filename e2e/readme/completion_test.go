package readme

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// completes loads the completion as `nod completion --help` says, and presses Tab.
func completes(t *testing.T, u user, shell string) {
	program, err := exec.LookPath(shell)
	if err != nil {
		t.Skip(shell, "is not installed")
	}
	u.t = t
	writeFile(t, filepath.Join(u.folder, "team-settings.yaml"), "")
	term := u.openTerminal()
	term.types("nod completion --help")
	load := term.shows(`(?m)^ *(.*nod completion ` + shell + `.*?) +#`)
	term.exits(0)

	if shell != "fish" {
		// Debian's own zshrc would load the completion system, which the script must do itself.
		term.types("exec " + program + map[string]string{"bash": " --norc", "zsh": " -f"}[shell])
		term.exits(0)
		term.runs(load)
	}
	for typed, want := range map[string]string{
		"nod hook uni":              "uninstall",
		"nod hook install cl":       "claude",
		"nod serve --con":           "--config",
		"nod serve --config team-":  "team-settings.yaml",
		"nod serve --config=team-":  "--config=team-settings.yaml",
		"nod eval --judge=foo":      "--judge=fooled",
		"true; nod eval --judge li": "literal",
	} {
		if shell == "fish" { // Its line editor needs a terminal that answers queries.
			contains(t, term.runs(program+" --no-config -c '"+load+`; complete -C "`+typed+`"'`), want)
			continue
		}
		// After Tab, Ctrl-A goes back to put a function that prints its arguments in nod's place.
		term.types(typed + "\t\x01nod() { printf '<%s>' \"$@\"; }; ")
		term.shows(regexp.QuoteMeta("<" + want + ">"))
		term.exits(0)
	}
}
