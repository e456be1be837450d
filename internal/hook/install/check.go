package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nod/auto/shell"
	"nod/internal/config"
	"nod/internal/lazy"
)

// Installed is nod's hook in one agent's settings.
type Installed struct {
	Agent, Path string
	Faults      error // Each says what to do.
}

// Check finds the hooks in the user's own settings, and changes nothing. dataDir is the server's data
// folder, or "" if that is not known.
func Check(environ []string, dataDir string) (found []Installed) {
	s := &Setup{Environ: environ}
	for _, a := range agents {
		path, err := s.settingsPath(a, false)
		if err != nil {
			continue // The agent has no settings to find.
		}
		f, err := readFile(path)
		if err == nil && !a.plugin && strings.Contains(f.text, " hook "+a.name) {
			_, err = a.settle(f, nil)
		}
		if err != nil {
			found = append(found, Installed{a.title, path, fmt.Errorf("%w. Mend the file, or %s may run no hook", err, a.title)})
		} else if a.installedIn(f) {
			found = append(found, Installed{a.title, path, s.faults(a, f, dataDir)})
		}
	}
	return found
}

func (s *Setup) faults(a agent, f file, dataDir string) error {
	var errs []error
	for _, obstacle := range a.obstacles(f) {
		errs = append(errs, errors.New(obstacle))
	}
	again := func(format string, args ...any) {
		errs = append(errs, fmt.Errorf("%s: run nod hook install %s", fmt.Sprintf(format, args...), a.name))
	}
	start := a.installedStart(f)
	if text, err := a.withHooks(f, start); err != nil || text != f.text || len(start) == 0 {
		again("the hook in %s is incomplete, changed or from another version of nod", f.path)
	}
	if len(start) == 0 {
		return errors.Join(errs...)
	}
	if _, err := exec.LookPath(start[len(start)-1]); err != nil {
		again("the hook starts %s, which is gone or cannot be run", start[len(start)-1])
	}
	hook, err := config.LoadClient(slices.Concat(s.Environ, []string{"NOD_DATA_DIR="}, start))
	if err == nil && hook.URL == "" && dataDir != "" && filepath.Clean(hook.DataDir) != dataDir {
		again("the hook looks for nod in %s, but data_dir is %s", hook.DataDir, dataDir)
	}
	return errors.Join(errs...)
}

var pluginStart = lazy.Regexp(`(\[".*"),"hook","opencode"`)

// installedStart returns the words with which a file's hook starts nod, or none.
func (a agent) installedStart(f file) (start []string) {
	if a.plugin {
		if match := pluginStart().FindStringSubmatch(f.text); match == nil || json.Unmarshal([]byte(match[1]+"]"), &start) != nil {
			return nil
		}
		return start
	}
	root, _ := newDocument(f).root() // It was read before.
	for _, event := range root.get("hooks").items() {
		for _, g := range event.items() {
			for _, h := range g.get("hooks").items() {
				if command := h.get("command").text(); a.owns(command) {
					return wordsBefore("hook", command)
				}
			}
		}
	}
	return nil
}

func wordsBefore(end, line string) (words []string) {
	if commands := shell.Parse(line).Commands; len(commands) > 0 {
		for _, word := range commands[0].Words {
			if word.Text == end {
				return words
			}
			words = append(words, word.Text)
		}
	}
	return nil
}
