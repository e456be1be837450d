package install

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	rulesFile = ".config/nod/nod.yaml"
	unitFile  = ".config/systemd/user/nod.service"
	editRule  = `{tool: edit, args: {path: "**"}, action: allow}`
	writeRule = `{tool: write, args: {path: "**"}, action: allow}`
)

func TestDetection(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"": {"package.json": "{", "Makefile": "test := 1\nlint ::= 2\n\tbuild: x\n# check:\n"},
		"go build, go test, go vet, golangci-lint run, make test, make lint": {"go.mod": "", ".golangci.yml": "", "Makefile": "deploy:\r\nlint test: x\r\n"},
		"cargo build, cargo test, cargo check, cargo clippy":                 {"Cargo.toml": ""},
		"npm run test, npm test, npm run lint":                               {"package.json": byteOrderMark + `{"scripts": {"lint": "x", "test": "y", "publish": "z"}}`},
		"pnpm run build, pnpm build":                                         {"package.json": `{"scripts": {"build": "x"}}`, "pnpm-lock.yaml": ""},
		"ruff check, uv run ruff check":                                      {"pyproject.toml": "[tool.ruff]", "uv.lock": ""},
		"pytest, python -m pytest, python3 -m pytest":                        {"tests/conftest.py": ""},
		"./gradlew build, ./gradlew test, ./gradlew check":                   {"build.gradle.kts": "", "gradlew": ""},
	} {
		s := newScene(t, "claude")
		for name, text := range files {
			s.write(filepath.Join(s.Dir, name), text)
		}
		var commands []string
		for _, r := range OfferedRules(s.Dir) {
			if must(t, r.Validate()); r.Tool == "shell" {
				commands = append(commands, r.Command)
			}
		}
		if got := strings.Join(commands, ", "); got != want {
			t.Errorf("%v: got %s, want %s", files, got, want)
		}
	}
}

func TestRulesJoinTheUsersFile(t *testing.T) {
	const mine = `{tool: x, action: deny}`
	block := func(indent string) string { return indent + "- " + editRule + "\n" + indent + "- " + writeRule + "\n" }
	flow := editRule + ", " + writeRule
	for before, after := range map[string]string{
		"# mine\n":                            "# mine\nrules:\n" + block("  "),
		"# mine\ndata_dir: here":              "# mine\ndata_dir: here\nrules:\n" + block("  "),
		"---\n  mode: ask\n...\n":             "---\n  mode: ask\n  rules:\n" + block("    ") + "...\n",
		"rules: # none\nmode: ask\n":          "rules: # none\n" + block("  ") + "mode: ask\n",
		"rules: [] # none\n":                  "rules: # none\n" + block("  "),
		"rules:\n# why\n- " + mine + "\n":     "rules:\n" + block("") + "# why\n- " + mine + "\n",
		"rules: &r\n    - " + mine + "\n":     "rules: &r\n" + block("    ") + "    - " + mine + "\n",
		"rules: [" + mine + "]\n":             "rules: [" + flow + ", " + mine + "]\n",
		"rules:\n  [" + mine + "]\n":          "rules:\n  [" + flow + ", " + mine + "]\n",
		"guidance: |\n  rules:\n  - none\n":   "guidance: |\n  rules:\n  - none\nrules:\n" + block("  "),
		`{"mode": "ask"}` + "\n":              `{"rules": [` + flow + `], "mode": "ask"}` + "\n",
		`{"mode": "ask", "rules": []}` + "\n": `{"mode": "ask", "rules": [` + flow + "]}\n",
		"rules:\n  - " + editRule + "\n":      "rules:\n  - " + writeRule + "\n  - " + editRule + "\n",
		byteOrderMark + "rules:\r\n- " + mine: byteOrderMark + strings.ReplaceAll("rules:\n"+block("")+"- "+mine+"\n", "\n", "\r\n"),
	} {
		s := newScene(t, "claude")
		s.AllowRules = new(true)
		s.write(rulesFile, before)
		said, err := s.tryInstall()
		if err != nil {
			t.Errorf("%q: %v", before, err)
		}
		s.wantIn(said, "executes the agent's edits", "every workspace", "Restart nod")
		s.wantFile(rulesFile, after)
		s.wantIn(s.install(), "already has the rules")
		s.wantFile(rulesFile, after)
		if left, _ := os.ReadDir(s.at(".config/nod")); len(left) != 1 {
			t.Errorf("the folder holds %v", left)
		}
	}
}

func TestRulesAreNotWrittenWhereTheyWouldChangeOtherSettings(t *testing.T) {
	for text, want := range map[string]string{
		"mode: auto\nrules: 1\n":                         "line 2",
		`{guidance: "keep these rules: [a, b] in mind"}`: "cannot add to safely",
	} {
		s := newScene(t, "claude")
		s.AllowRules = new(true)
		s.write(rulesFile, text)
		s.wantRefusal("no rule was written", want)
		s.wantFile(rulesFile, text)
	}
}

func TestOffersAreDeclinedUnlessTheAnswerIsYes(t *testing.T) {
	for typed, want := range map[string][2]bool{
		"": {}, "\n\n": {}, "y": {}, "no\nN\n": {}, "y\n\n": {true, false}, "what?\nn\n Yes\r\n": {false, true},
	} {
		s := newScene(t, "claude")
		s.Keyboard = bufio.NewReader(strings.NewReader(typed))
		s.wantIn(s.install(), editRule, "executes the agent's edits", "Start nod at login")
		if got := [2]bool{s.read(rulesFile) != "", s.read(unitFile) != ""}; got != want {
			t.Errorf("%q: got %v", typed, got)
		}
	}
	s := newScene(t, "claude")
	s.wantIn(s.install(), "--allow-rules", "--start-at-login")
	s.Keyboard, s.AllowRules, s.StartAtLogin = bufio.NewReader(strings.NewReader("y\ny\n")), new(false), new(false)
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
