// Package install puts nod's hook into a coding agent's settings, and takes it out again.
package install

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nod/internal/config"
	"nod/internal/hook"
	"nod/surfaces"
)

// Setup is one run of `nod hook install` or `nod hook uninstall`.
type Setup struct {
	Agent   hook.Agent
	Project bool // Use the settings in Dir, and not the user's.
	// The answers to the offers. Nil asks at the Keyboard or, without one, declines.
	StartAtLogin, AllowSteps *bool

	Binary   string // nod's absolute path.
	Dir      string // The current folder.
	OS       string // As runtime.GOOS.
	Environ  []string
	Keyboard *bufio.Reader
	Out      io.Writer

	Platforms []surfaces.Platform // To read nod's settings.

	todo []string
}

// Install registers the hook, makes the offers, and says what is left to do.
func (s *Setup) Install(ctx context.Context) error {
	a, f, err := s.open()
	if err != nil {
		return err
	}
	known, err := s.loadSettings()
	if err != nil {
		return err
	}
	start, err := s.startWords(known)
	if err != nil {
		return err
	}
	text, err := a.withHooks(f, start)
	if err != nil {
		return fmt.Errorf("%w. Nothing was changed", err)
	}
	changed, err := f.replace(text)
	if err != nil {
		return err
	}
	if changed {
		s.say("Installed nod's hook for %s in %s.", a.Title, f.path)
	} else {
		s.say("nod's hook for %s is already in %s.", a.Title, f.path)
	}

	s.todo = a.obstacles(f)
	stepsErr := s.offerSteps(known)
	handled, loginErr := s.offerLogin(ctx, known, start)
	if !handled && !known.running() && s.getenv("NOD_URL") == "" {
		s.todo = append(s.todo, "Start nod, or every tool call is denied: "+shellLine(start...)+" serve")
	}
	s.list("Left to do:", slices.Concat(s.todo, s.reachingNod(a, known), s.agentsPart(a, f)))
	s.list("What "+a.Title+" cannot enforce:", append(slices.Clone(a.Settings.Limits),
		"Code that runs as you, a test included, can change these settings. nod is no sandbox."))
	return errors.Join(stepsErr, loginErr)
}

// Uninstall removes the hook. nod.yaml and the start at login stay, since other agents may use them.
func (s *Setup) Uninstall() error {
	a, f, err := s.open()
	if err != nil {
		return err
	}
	removed := a.installedIn(f)
	if !a.hasPlugin() {
		var text string
		if text, err = a.settle(f, nil); err != nil {
			return fmt.Errorf("%w. Nothing was changed", err)
		}
		_, err = f.replace(text)
	} else if removed {
		err = os.Remove(f.path)
	}
	switch {
	case err != nil:
		return err
	case removed:
		s.say("Removed nod's hook from %s. Restart %s. nod.yaml stays as it is.", f.path, a.Title)
	default:
		s.say("nod's hook is not in %s.", f.path)
	}
	if other, command := s.otherCopy(a, f); other != "" {
		s.say("It is still in %s. To remove that: %s", other, command)
	}
	if svc, err := s.service(); err == nil {
		if unit, _ := readFile(svc.path); strings.Contains(unit.text, serviceMark) {
			s.say("nod still starts at login. To end that: %s", svc.remove)
		}
	}
	return nil
}

func (s *Setup) open() (agent, file, error) {
	a := agent{s.Agent}
	path, err := s.settingsPath(a, s.Project)
	if err != nil {
		return a, file{}, err
	}
	f, err := readFile(path)
	return a, f, err
}

// otherCopy finds the hook in the user's settings when f is the project's, and the other way round.
func (s *Setup) otherCopy(a agent, f file) (path, uninstall string) {
	path, err := s.settingsPath(a, !s.Project)
	if err != nil {
		return "", ""
	}
	other, err := readFile(path)
	if err != nil || path == f.path || os.SameFile(other.info, f.info) || !a.installedIn(other) {
		return "", ""
	}
	if uninstall = "nod hook uninstall " + a.Name; !s.Project {
		uninstall += " --project"
	}
	return path, uninstall
}

// agentsPart is what the user must do in and around the agent.
func (s *Setup) agentsPart(a agent, f file) (todo []string) {
	if other, command := s.otherCopy(a, f); other != "" {
		todo = append(todo,
			fmt.Sprintf("Keep one copy of the hook, or a call may be checked twice. The other is in %s: %s", other, command))
	}
	if s.Project {
		todo = append(todo, "Keep this change out of version control: it names a path on this machine.")
		if a.Settings.ProjectTodo != "" {
			todo = append(todo, a.Settings.ProjectTodo)
		}
	}
	return append(todo, a.Settings.Todo)
}

// reachingNod is what the user must do for the hook to find the server.
func (s *Setup) reachingNod(a agent, known settings) (todo []string) {
	if known.err != nil {
		todo = append(todo, fmt.Sprintf("Mend nod's settings, then install again: %v", known.err))
	}
	if strings.Contains(s.Binary, "/go-build") {
		todo = append(todo, "Install again from a lasting copy of nod: this one is in Go's build folder.")
	}
	if s.getenv("NOD_URL") != "" {
		todo = append(todo,
			"Set NOD_URL and NOD_API_TOKEN wherever you start "+a.Title+": they were not written to its settings.")
	} else if known.APIToken != "" {
		todo = append(todo,
			"Set NOD_API_TOKEN wherever you start "+a.Title+": with api.token set, nod leaves no token for the hook.")
	}
	return todo
}

// settings is nod's settings from the user's config folder, never from the project.
type settings struct {
	config.Config
	folder string
	err    error // Why they could not be loaded. Only DataDir is set then.
}

func (s *Setup) loadFrom(folder string, environ []string) (config.Config, error) {
	from := config.Source{Dir: folder, Environ: environ, Platforms: s.Platforms}
	if _, err := os.Stat(folder); err == nil {
		from.Path = folder
	}
	return config.Load(from)
}

func (s *Setup) loadSettings() (settings, error) {
	base := ".config"
	if s.OS == "darwin" {
		base = "Library/Application Support"
	}
	base, err := s.folder("XDG_CONFIG_HOME", base)
	if err != nil {
		return settings{}, err
	}
	client, err := config.LoadClient(s.Environ)
	if err != nil {
		return settings{}, err
	}
	known := settings{folder: filepath.Join(base, "nod")}
	if known.Config, known.err = s.loadFrom(known.folder, s.Environ); known.err != nil {
		known.DataDir = client.DataDir
	}
	return known, nil
}

// startWords returns the words that start nod. They name an unusual data folder, since an agent
// need not be started with this shell's variables, and the hook reads no settings file.
func (s *Setup) startWords(known settings) ([]string, error) {
	usual, err := config.LoadClient([]string{"HOME=" + s.getenv("HOME")})
	if err != nil {
		return nil, err
	}
	words := []string{s.Binary}
	if known.DataDir != usual.DataDir {
		if strings.Contains(s.Binary, "=") {
			return nil, fmt.Errorf("env cannot start %s: move it to a path with no =", s.Binary)
		}
		words = []string{"env", "NOD_DATA_DIR=" + known.DataDir, s.Binary}
	}
	for _, word := range append(slices.Clone(words), known.folder) {
		if !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			return nil, fmt.Errorf("%q cannot be written to a settings file: use a path that is plain UTF-8 text", word)
		}
	}
	return words, nil
}

func (s *Setup) getenv(name string) string { return hook.Getenv(s.Environ, name) }

// folder returns the folder in a variable or, if that is not set, the one under the home folder.
func (s *Setup) folder(variable, underHome string) (string, error) {
	switch value, home := s.getenv(variable), s.getenv("HOME"); {
	case filepath.IsAbs(value):
		return value, nil
	case value != "":
		return "", fmt.Errorf("%s must be a full path", variable)
	case filepath.IsAbs(home):
		return filepath.Join(home, underHome), nil
	}
	return "", errors.New("there is no home folder: set HOME")
}

// agrees makes an offer. Its explanation is shown before a question, and before a yes by flag.
func (s *Setup) agrees(flag *bool, explanation, question, hint string) bool {
	switch {
	case flag != nil && !*flag:
		return false
	case flag == nil && s.Keyboard == nil:
		s.say("%s", hint)
		return false
	}
	s.say("\n%s", explanation)
	if flag != nil {
		return true
	}
	for {
		_, _ = fmt.Fprintf(s.Out, "%s [y/N] ", question)
		line, err := s.Keyboard.ReadString('\n')
		switch answer := strings.ToLower(strings.TrimSpace(line)); {
		case err != nil, answer == "", answer == "n", answer == "no":
			return false
		case answer == "y", answer == "yes":
			return true
		}
	}
}

func (s *Setup) say(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Out, format+"\n", args...) // There is nowhere else to say it.
}

func (s *Setup) list(heading string, items []string) {
	s.say("\n%s\n  - %s", heading, strings.Join(items, "\n  - "))
}
