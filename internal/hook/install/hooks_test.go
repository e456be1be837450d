package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nod/internal/hook"
)

const claudeFile = ".claude/settings.json"

func TestEachAgentsFile(t *testing.T) {
	places := map[string]struct{ user, project, variable, moved string }{
		"claude":     {claudeFile, claudeFile, "CLAUDE_CONFIG_DIR", "settings.json"},
		"codex":      {".codex/hooks.json", ".codex/hooks.json", "CODEX_HOME", "hooks.json"},
		"gemini":     {".gemini/settings.json", ".gemini/settings.json", "GEMINI_CLI_HOME", ".gemini/settings.json"},
		"deepagents": {".deepagents/hooks.json", ".deepagents/hooks.json", "DEEPAGENTS_HOME", "hooks.json"},
		"opencode":   {".config/opencode/plugins/nod.js", ".opencode/plugins/nod.js", "XDG_CONFIG_HOME", "opencode/plugins/nod.js"},
	}
	for _, a := range allAgents {
		name := a.Name
		s, p := newScene(t, name), places[name]
		cycle := func(path string) {
			s.wantIn(s.uninstall(), "is not in")
			s.wantFile(path, "")
			s.wantIn(s.install(), "Installed", s.at(path), "Left to do", "cannot enforce", "/opt/bin/nod serve")
			first := s.read(path)
			s.wantIn(s.install(), "already in")
			s.wantFile(path, first)

			s.Binary = "/new/gate"
			s.install()
			s.wantFile(path, strings.ReplaceAll(first, "/opt/bin/nod", "/new/gate"))
			s.Binary = "/opt/bin/nod"
			s.wantIn(s.uninstall(), "Removed")
			if left := s.read(path); left != "" && left != "{}\n" {
				t.Errorf("%s: uninstalling left %s", name, left)
			}
		}
		cycle(p.user)
		s.Environ = append(s.Environ, p.variable+"="+s.at("moved"))
		cycle(filepath.Join("moved", p.moved))
		s.Project = true
		cycle(filepath.Join(s.Dir, p.project))
		s.wantFile("../managers", "")
		s.wantFile(rulesFile, "")
	}
}

func TestTimeoutsAndOnFailure(t *testing.T) {
	for name, path := range map[string]string{"claude": claudeFile, "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json", "deepagents": ".deepagents/hooks.json"} {
		s := newScene(t, name)
		s.install()
		all := s.handlers(path)
		for _, e := range s.Agent.Events {
			timeout := int64(e.Timeout().Seconds())
			if name == "gemini" {
				timeout *= 1000
			}
			blocks := e.Gates() && (name == "claude" || name == "codex")
			h := all[e.Name][0]
			all[e.Name] = all[e.Name][1:]
			listens := strings.Contains(h.Command, "--listen")
			if h.Timeout != timeout || (h.OnFailure == "block") != blocks || listens != (h.Background != nil) {
				t.Errorf("%s, %s: %+v", name, e.Name, h)
			}
		}
	}
}

func runLine(t *testing.T, line string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", line)
	shell.Env, shell.Stdout, shell.Stderr = []string{"PATH=/usr/bin:/bin"}, &out, &errs
	if err := shell.Run(); shell.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), shell.ProcessState.ExitCode()
}

func TestAnOddPathReachesTheShellWhole(t *testing.T) {
	s := newScene(t, "gemini")
	s.Binary = s.at("it's \"$HOME\" `x` \\' a&b; é hook gemini/nod")
	s.script(s.Binary, `printf '%s|' "$NOD_DATA_DIR" "$@"`)
	s.write(rulesFile, "data_dir: ~/my data\n")
	s.install()
	s.wantIn(s.install(), "already in")
	line := s.handlers(".gemini/settings.json")["BeforeTool"][0].Command
	if got, _, _ := runLine(t, line); got != s.at("my data")+"|"+strings.Join(hook.Gemini.Args(), "|")+"|" || strings.Contains(line, "$HOME") {
		t.Errorf("%s printed %s", line, got)
	}
	s.Binary = "/two\nlines/nod"
	s.wantRefusal("plain UTF-8")
}

func TestWithoutOnFailureAFailedHookStillDeniesCallsAndNotPrompts(t *testing.T) {
	for name, c := range map[string][3]string{
		"gemini":     {".gemini/settings.json", "BeforeTool", "BeforeAgent"},
		"deepagents": {".deepagents/hooks.json", "PreToolUse", "UserPromptSubmit"},
	} {
		s := newScene(t, name)
		s.Binary = s.at("nod")
		s.install()
		all := s.handlers(c[0])
		for _, failure := range []string{"", "exit 1", "kill -9 $$", "echo Not run: denied >&2; exit 2"} {
			if failure != "" { // At first there is no binary.
				s.script("nod", failure)
			}
			if _, why, status := runLine(t, all[c[1]][0].Command); status != 2 || strings.Count(why, "Not run") != 1 {
				t.Errorf("%s, %q: a call got status %d and %q", name, failure, status, why)
			}
			if _, _, status := runLine(t, all[c[2]][0].Command); status != 0 {
				t.Errorf("%s, %q: a prompt got status %d", name, failure, status)
			}
		}
	}
}

const othersHooks = `{
    "z": 1.50,
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "other hook claude"}]}
        ],
        "PreCompact": []
    },
    "a": "caf\u00e9 <&>"
}
`

func TestAllElseIsKeptByteForByte(t *testing.T) {
	for name, text := range map[string]string{
		"other hooks":     othersHooks,
		"BOM and CRLF":    byteOrderMark + strings.ReplaceAll(othersHooks, "\n", "\r\n"),
		"tabs":            strings.ReplaceAll(othersHooks, "    ", "\t"),
		"one line":        `{"model":"x","hooks":{"Stop":[{"hooks":[{"command":"node hook claude"}]}]}}`,
		"comments":        "// top\n{\n  /* a */ \"a\": 1 // one\n  // two\n} // end",
		"only a comment":  "{\n  // nothing yet\n}\n",
		"trailing commas": "{\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": []}, // mine\n    ],\n  },\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "claude")
			s.write(claudeFile, text)
			s.install()
			all := s.handlers(claudeFile)
			for _, e := range hook.Claude.Events {
				if h := all[e.Name]; len(h) == 0 || !strings.HasPrefix(h[len(h)-1].Command, "/opt/bin/nod hook claude") {
					t.Errorf("%s has %+v", e.Name, h)
				}
			}
			got := s.read(claudeFile)
			for _, mark := range []string{"\n", "\r\n", "\n\t", "\n "} {
				if strings.Contains(got, mark) != strings.Contains(text, mark) || strings.Contains(text, "\r") && strings.Count(got, "\n") != strings.Count(got, "\r") {
					t.Errorf("the layout changed at %q:\n%q", mark, got)
				}
			}
			s.uninstall()
			s.wantFile(claudeFile, text)
		})
	}
}

func TestCommentsAnywhereSurvive(t *testing.T) {
	const ours = `{ "command" : "nod-old" }`
	tokens := strings.Fields(`{ "a" : [ 1 ] , "hooks" : { "Gone" : [ { "hooks" : [ OURS ] } ] , "Stop" : [ { "matcher" : "x" , "hooks" : [ OURS , ` + ours + ` , OURS ] } ] , } }`)
	claude := agent{hook.Claude}
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for _, token := range tokens {
			text += rapid.SampledFrom([]string{"", "", "", " ", "\n", "/* kept */", " // kept\n"}).Draw(t, "gap") + token
		}
		text = strings.ReplaceAll(text, "OURS", `{"command": "nod hook claude"}`)
		installed, err := claude.withHooks(file{text: text}, []string{"/bin/nod"})
		if err != nil || strings.Count(installed, "hook claude") != len(hook.Claude.Events) {
			t.Fatal(err, installed)
		}
		removed, err := claude.settle(file{text: installed}, nil)
		if err != nil || strings.Count(removed, "kept") != strings.Count(text, "kept") || strings.Contains(removed, "hook claude") || !strings.Contains(removed, "nod-old") {
			t.Fatal(err, removed)
		}
	})
}

func TestEmptyFilesAndNulls(t *testing.T) {
	for _, text := range []string{"", " \n", "{}", `{"hooks": null}`, `{"hooks": {"PreToolUse": null, "Stop": []}}`} {
		s := newScene(t, "claude")
		s.write(claudeFile, text)
		s.install()
		if all := s.handlers(claudeFile); len(all) != len(hook.Claude.Events) {
			t.Errorf("%q became %+v", text, all)
		}
	}
}

func TestABrokenFileIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":          "line 3",
		"{\n\"key\": hunter2}":            "line 2",
		"{\"a\": [1,\n":                   "not valid JSON",
		"\n[]":                            "line 2: the settings must be a JSON object",
		"{\n\"hooks\": []}":               `line 2: "hooks" must be an object`,
		"{\"hooks\": {\n\"Stop\": {}}}":   "line 2: hooks.Stop must be a list",
		"{\"hooks\": {},\n\"hooks\": {}}": `line 2: "hooks" is there twice`,
		"{\"hooks\": {\"Stop\": [],\n\"St\\u006fp\": []}}": `line 2: "Stop" is there twice`,
		"{\n\"a\": \"caf\xe9\"}":                           "line 2: this is not UTF-8",
		"\xff\xfe{\x00}\x00":                               "save the file as UTF-8",
		strings.Repeat("[", maxFileBytes):                  "nested",
		strings.Repeat(" ", maxFileBytes+1):                "larger than 1 MiB",
	} {
		s := newScene(t, "claude")
		s.AllowSteps, s.StartAtLogin = new(true), new(true)
		s.write(claudeFile, text)
		s.wantRefusal(s.at(claudeFile), want)
		if _, err := s.tryInstall(); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows the file's text: %v", err)
		}
		s.wantFile(claudeFile, text)
		s.wantFile(rulesFile, "")
		s.wantFile("../managers", "")
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	s := newScene(t, "claude")
	must(t, os.MkdirAll(s.at("dotfiles/claude"), 0o755))
	must(t, os.Symlink("dotfiles/claude", s.at(".claude")))
	must(t, os.Symlink("../real.json", s.at(claudeFile)))
	s.install() // The link leads nowhere yet.
	s.wantIn(s.read("dotfiles/real.json"), "PreToolUse")

	must(t, os.Chmod(s.at("dotfiles/real.json"), 0o664))
	s.uninstall()
	s.wantFile("dotfiles/real.json", "{}\n")
	info, err := os.Stat(s.at(claudeFile))
	must(t, err)
	left, err := filepath.Glob(s.at("dotfiles/*"))
	must(t, err)
	if _, err := os.Readlink(s.at(claudeFile)); err != nil || info.Mode() != 0o664 || !slices.Equal(left, []string{s.at("dotfiles/claude"), s.at("dotfiles/real.json")}) {
		t.Errorf("link: %v, mode: %s, files: %v", err, info.Mode(), left)
	}

	must(t, os.Chmod(s.at("dotfiles/real.json"), 0o444))
	s.wantRefusal("read-only")
}

func TestAChangeMadeMeanwhileIsNotLost(t *testing.T) {
	s := newScene(t, "claude")
	f, err := readFile(s.at(claudeFile))
	must(t, err)
	s.write(claudeFile, "theirs")
	if _, err := f.replace("ours"); err == nil {
		t.Error("no error")
	}
	s.wantFile(claudeFile, "theirs")
}

func TestSomeoneElsesPluginStays(t *testing.T) {
	const path = ".config/opencode/plugins/nod.js"
	s := newScene(t, "opencode")
	s.write(path, "mine")
	s.wantRefusal("not nod's plugin")
	s.uninstall()
	s.wantFile(path, "mine")
}

func TestWhatKeepsHooksFromRunningIsSaid(t *testing.T) {
	for text, want := range map[string]string{
		`{"disableAllHooks": true}`:           "Remove disableAllHooks",
		`{"hooksConfig": {"enabled": false}}`: "Remove hooksConfig.enabled",
		byteOrderMark + "{}":                  "byte-order mark",
		`{"a": 1,}`:                           "trailing commas",
		"// mine\n{}":                         "Remove the comments",
	} {
		s := newScene(t, "claude")
		s.write(claudeFile, text)
		s.wantIn(s.install(), want)
	}
	s := newScene(t, "codex")
	s.write(rulesFile, "mode: auto\nlisen: x\n")
	s.wantIn(s.install(), "trust nod's hooks", "nod.yaml, line 2")
	s.Project = true
	s.wantIn(s.install(), "Keep one copy", "version control")
	s.wantIn(s.uninstall(), "still in "+s.at(".codex/hooks.json"))
}
