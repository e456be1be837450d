package install

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	rulesFile = ".config/nod/nod.yaml"
	unitFile  = ".config/systemd/user/nod.service"
)

func TestTheSettingJoinsTheUsersFile(t *testing.T) {
	const block = "auto:\n  steps: run\n"
	for before, after := range map[string]string{
		"# steps: ask\n":                     "# steps: ask\n" + block,
		"# mine\ndata_dir: here":             "# mine\ndata_dir: here\n" + block,
		"---\n  mode: ask\n...\n":            "---\n  mode: ask\n  auto:\n    steps: run\n...\n",
		"auto: # none\nmode: ask\n":          "auto: # none\n  steps: run\nmode: ask\n",
		"auto:\n    subagents: assess\n":     "auto:\n    steps: run\n    subagents: assess\n",
		"auto:\n  steps: 'ask' # for now\n":  "auto:\n  steps: 'run' # for now\n",
		"auto: {subagents: assess}\n":        `auto: {"steps": "run", subagents: assess}` + "\n",
		"guidance: |\n  auto:\n  none\n":     "guidance: |\n  auto:\n  none\n" + block,
		`{"mode": "ask"}` + "\n":             `{"auto": {"steps": "run"}, "mode": "ask"}` + "\n",
		byteOrderMark + "mode: ask\r\n# end": byteOrderMark + "mode: ask\r\n# end\r\nauto:\r\n  steps: run\r\n",
	} {
		s := newScene(t, "claude")
		s.AllowSteps = new(true)
		s.write(rulesFile, before)
		said, err := s.tryInstall()
		if err != nil {
			t.Errorf("%q: %v", before, err)
		}
		s.wantIn(said, "executes the agent's edits", "every workspace", "Restart nod")
		s.wantFile(rulesFile, after)
		s.wantIn(s.install(), "already set to run")
		s.wantFile(rulesFile, after)
		if left, _ := os.ReadDir(s.at(".config/nod")); len(left) != 1 {
			t.Errorf("the folder holds %v", left)
		}
	}
}

func TestTheSettingIsNotWrittenWhereItWouldChangeOthers(t *testing.T) {
	for text, want := range map[string]string{
		"mode: auto\nrules: 1\n":               "line 2",
		`{guidance: "for such steps: ask me"}`: "cannot add to safely",
	} {
		s := newScene(t, "claude")
		s.AllowSteps = new(true)
		s.write(rulesFile, text)
		s.wantRefusal("auto.steps was not set", want)
		s.wantFile(rulesFile, text)
	}
}

func TestANewerAgentIsNoted(t *testing.T) {
	for prints, want := range map[string]string{
		"2.1.358 (Claude Code)": "", "2.1.99": "", "2.10.0 (Claude Code)": "2.10.0 is newer than 2.1.358", "oops": "gave none",
	} {
		s := newScene(t, "claude")
		s.install()
		s.script("../bin/claude", "echo '"+prints+"'")
		found := Check(t.Context(), allAgents, append(s.Environ, "PATH="+s.at("../bin")), "")
		if notes := strings.Join(found[0].Notes, ""); !strings.Contains(notes, want) || (notes == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", prints, notes, want)
		}
	}
}

func TestOffersAreDeclinedUnlessTheAnswerIsYes(t *testing.T) {
	for typed, want := range map[string][2]bool{
		"": {}, "\n\n": {}, "y": {}, "no\nN\n": {}, "y\n\n": {true, false}, "what?\nn\n Yes\r\n": {false, true},
	} {
		s := newScene(t, "claude")
		s.Keyboard = bufio.NewReader(strings.NewReader(typed))
		s.wantIn(s.install(), "auto.steps: run", "executes the agent's edits", "Start nod at login")
		if got := [2]bool{s.read(rulesFile) != "", s.read(unitFile) != ""}; got != want {
			t.Errorf("%q: got %v", typed, got)
		}
	}
	s := newScene(t, "claude")
	s.wantIn(s.install(), "--allow-rules", "--start-at-login")
	s.Keyboard, s.AllowSteps, s.StartAtLogin = bufio.NewReader(strings.NewReader("y\ny\n")), new(false), new(false)
	s.install()
	s.wantFile(rulesFile, "")
	s.wantFile(unitFile, "")
}

func (s *scene) setPlatform() {
	s.write(".config/nod/.env", "TELEGRAM_BOT_TOKEN=1234567:"+strings.Repeat("x", 35)+"\n")
	s.write("Library/Application Support/nod/.env", s.read(".config/nod/.env"))
}

func TestSystemd(t *testing.T) {
	const enabled = "systemctl --user daemon-reload\nsystemctl --user enable nod.service\n"
	s := newScene(t, "claude")
	s.Binary, s.StartAtLogin = "/100% mine/nod", new(true)
	s.wantIn(s.install(), "no terminal for its cards")
	s.wantIn(s.read(unitFile), `ExecStart="/100%% mine/nod" "serve" "--config" "`+s.at(".config/nod")+`"`+"\n")
	s.wantFile("../managers", enabled)

	s.setPlatform()
	s.wantIn(s.install(), "Started nod")
	ran := enabled + enabled + "systemctl --user start nod.service\n"
	s.wantFile("../managers", ran)

	s.Binary, s.StartAtLogin = "/moved/nod", nil
	s.Environ = append(s.Environ, "NOD_DATA_DIR="+s.at("$data"))
	s.install()
	s.wantIn(s.read(unitFile), `ExecStart="/usr/bin/env" "NOD_DATA_DIR=`+s.at("$$data")+`" "/moved/nod" "serve"`)
	s.wantIn(s.uninstall(), "disable --now nod.service")
	s.wantFile("../managers", ran)

	s.StartAtLogin = new(true)
	s.write("$data/address", "http://127.0.0.1:1")
	s.wantIn(s.install(), "seems to be running")
	s.wantFile("../managers", ran+enabled)

	s.script("../bin/systemctl", "echo no bus >&2; exit 1")
	s.wantRefusal("not enabled", "no bus")
	s.write(unitFile, "mine")
	s.wantIn(s.install(), "did not write it")
	s.wantFile(unitFile, "mine")
}

func TestLaunchd(t *testing.T) {
	const path = "Library/LaunchAgents/nod.plist"
	s := newScene(t, "claude")
	s.OS, s.Environ, s.Binary, s.StartAtLogin = "darwin", s.Environ[:1], "/a & <b>/nod", new(true)
	s.setPlatform()
	s.install()
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	must(t, xml.Unmarshal([]byte(s.read(path)), &plist))
	if !slices.Equal(plist.Arguments, []string{s.Binary, "serve", "--config", s.at("Library/Application Support/nod")}) {
		t.Errorf("it starts %q", plist.Arguments)
	}
	s.wantFile("../managers", fmt.Sprintf("launchctl enable gui/%d/nod\nlaunchctl bootstrap gui/%[1]d %s\n", os.Getuid(), s.at(path)))
}
