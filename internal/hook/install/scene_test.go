package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"nod/internal/hook"
	"nod/surfaces"
	"nod/surfaces/slack"
	"nod/surfaces/telegram"
)

// scene is a user with an empty home and an empty project. The only programs on their PATH are
// a systemctl and a launchctl that note their arguments.
type scene struct {
	t *testing.T
	Setup
	root, home string
}

var allAgents = []hook.Agent{hook.Claude, hook.Codex, hook.Gemini, hook.Opencode, hook.DeepAgents}

func agentNamed(name string) hook.Agent {
	a, _ := hook.Find(allAgents, name)
	return a
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newScene(t *testing.T, agent string) *scene {
	root := t.TempDir()
	s := &scene{t: t, root: root, home: filepath.Join(root, "home")}
	s.Setup = Setup{Agent: agentNamed(agent), Binary: "/opt/bin/nod", Dir: filepath.Join(root, "project"), OS: "linux"}
	s.Platforms = []surfaces.Platform{telegram.Platform, slack.Platform}
	s.Environ = []string{"HOME=" + s.home, "XDG_CONFIG_HOME=" + s.at(".config")}
	for _, manager := range []string{"systemctl", "launchctl"} {
		s.script(filepath.Join(root, "bin", manager), `echo `+manager+` "$@" >> `+shellLine(s.at("../managers")))
	}
	t.Setenv("PATH", filepath.Join(root, "bin"))
	return s
}

// at returns a path under the home folder.
func (s *scene) at(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.home, name)
}

func (s *scene) write(name, text string) {
	must(s.t, os.MkdirAll(filepath.Dir(s.at(name)), 0o755))
	must(s.t, os.WriteFile(s.at(name), []byte(text), 0o644))
}

func (s *scene) script(name, body string) {
	s.write(name, "#!/bin/sh\n"+body+"\n")
	must(s.t, os.Chmod(s.at(name), 0o755))
}

// read returns a file's text, or "" if there is none.
func (s *scene) read(name string) string {
	data, err := os.ReadFile(s.at(name))
	if !os.IsNotExist(err) {
		must(s.t, err)
	}
	return string(data)
}

func (s *scene) tryInstall() (string, error) {
	var out strings.Builder
	s.Out = &out
	err := s.Install(s.t.Context())
	return out.String(), err
}

func (s *scene) install() string {
	s.t.Helper()
	said, err := s.tryInstall()
	must(s.t, err)
	return said
}

func (s *scene) uninstall() string {
	s.t.Helper()
	var out strings.Builder
	s.Out = &out
	must(s.t, s.Uninstall())
	return out.String()
}

func (s *scene) wantRefusal(parts ...string) {
	s.t.Helper()
	_, err := s.tryInstall()
	if err == nil {
		s.t.Fatalf("no error; want %q", parts)
	}
	s.wantIn(err.Error(), parts...)
}

func (s *scene) wantIn(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (s *scene) wantFile(name, want string) {
	s.t.Helper()
	if got := s.read(name); got != want {
		s.t.Errorf("%s is\n%q\nwant\n%q", name, got, want)
	}
}

// handlers reads a settings file as an agent would, and returns each event's handlers.
func (s *scene) handlers(name string) map[string][]handler {
	s.t.Helper()
	text, err := hujson.Standardize([]byte(strings.TrimPrefix(s.read(name), byteOrderMark) + "\n"))
	must(s.t, err)
	var settings struct{ Hooks map[string][]group }
	must(s.t, json.Unmarshal(text, &settings))
	all := map[string][]handler{}
	for event, groups := range settings.Hooks {
		for _, g := range groups {
			all[event] = append(all[event], g.Hooks...)
		}
	}
	return all
}
