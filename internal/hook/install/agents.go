package install

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nod/internal/hook"
)

// agent is a coding agent, with what edits its settings.
type agent struct{ hook.Agent }

func (a agent) hasPlugin() bool { return a.Settings.Plugin != "" }

// plugin returns the plugin's source, with the words that start nod in place of its bare name.
func (a agent) plugin(start []string) string {
	argv, _ := json.Marshal(slices.Concat(start, a.Args())) //nolint:errchkjson // Strings always encode.
	return strings.Replace(a.Settings.Plugin, fmt.Sprintf(`["nod", "hook", %q]`, a.Name), string(argv), 1)
}

// wrotePlugin reports whether a file is a plugin of nod's, of any version.
func (a agent) wrotePlugin(f file) bool { return strings.Contains(f.text, "nod hook install "+a.Name) }

// settingsPath returns the agent's file for the project, or for the user.
func (s *Setup) settingsPath(a agent, project bool) (string, error) {
	in := a.Settings
	if project {
		return filepath.Join(s.Dir, in.Project, in.File), nil
	}
	base, err := s.folder(in.Variable, in.Home)
	return filepath.Join(base, in.Folder, in.File), err
}
