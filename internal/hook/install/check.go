package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nod/internal/config"
	"nod/internal/hook"
	"nod/internal/lazy"
)

// Installed is nod's hook in one agent's settings.
type Installed struct {
	Agent, Path string
	Faults      error // Each says what to do.
	Notes       []string
}

// Check finds the hooks in the user's own settings, and changes nothing. dataDir is the server's data
// folder, or "" if that is not known.
func Check(ctx context.Context, agents []hook.Agent, environ []string, dataDir string) (found []Installed) {
	s := &Setup{Environ: environ}
	for _, known := range agents {
		a := agent{known}
		path, err := s.settingsPath(a, false)
		if err != nil {
			continue // The agent has no settings to find.
		}
		f, err := readFile(path)
		if err == nil && !a.hasPlugin() && strings.Contains(f.text, " hook "+a.Name) {
			_, err = a.settle(f, nil)
		}
		if err != nil {
			err = fmt.Errorf("%w. Mend the file, or %s may run no hook", err, a.Title)
			found = append(found, Installed{Agent: a.Title, Path: path, Faults: err})
		} else if a.installedIn(f) {
			found = append(found, Installed{a.Title, path, s.faults(a, f, dataDir), s.versionNotes(ctx, a)})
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
		errs = append(errs, fmt.Errorf("%s: run nod hook install %s", fmt.Sprintf(format, args...), a.Name))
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
	client, err := config.LoadClient(slices.Concat(s.Environ, []string{"NOD_DATA_DIR="}, start))
	if err == nil && client.URL == "" && dataDir != "" && filepath.Clean(client.DataDir) != dataDir {
		again("the hook looks for nod in %s, but data_dir is %s", client.DataDir, dataDir)
	}
	return errors.Join(errs...)
}

var pluginStart = lazy.Regexp(`(\[".*"),"hook","`)

// installedStart returns the words with which a file's hook starts nod, or none.
func (a agent) installedStart(f file) (start []string) {
	if a.hasPlugin() {
		match := pluginStart().FindStringSubmatch(f.text)
		if match == nil || json.Unmarshal([]byte(match[1]+"]"), &start) != nil {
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

var (
	oneWord   = lazy.Regexp(shellWord)
	quotation = lazy.Regexp(`'([^']*)'|"([^"]*)"|\\(.)`)
)

// wordsBefore undoes shellLine.
func wordsBefore(end, line string) []string {
	words := oneWord().FindAllString(line, -1)
	for i, word := range words {
		words[i] = quotation().ReplaceAllString(word, "$1$2$3")
	}
	return words[:max(0, slices.Index(words, end))]
}
