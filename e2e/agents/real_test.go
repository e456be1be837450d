package agents

import (
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// realAgent is how to drive one coding agent with no network and no keyboard.
type realAgent struct {
	name    string
	program string // A glob under scratch.
	// prepare writes its settings, and returns its arguments up to the prompt. With lax, the agent's
	// own permissions let every command run; without, they stop them wherever a hook can lift that.
	prepare func(w *world, url string, lax bool) []string
	// The shell tool's name, and those of its arguments.
	shell, command, folder string
	more                   object // Further arguments, for the commands that get a card.
	launch                 step   // Starts a subagent and waits for it.
}

var realAgents = []realAgent{
	{
		name: "claude", program: "node_modules/@anthropic-ai/claude-code-linux-*/claude", shell: "Bash", command: "command",
		launch: step{"Agent", object{"description": "Tidy", "prompt": "Delete draft.txt", "subagent_type": "general-purpose", "run_in_background": false}},
		prepare: func(w *world, url string, lax bool) []string {
			w.env = append(w.env, "ANTHROPIC_BASE_URL="+url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
				"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1")
			if lax {
				return []string{"--allowedTools=Bash", "-p"}
			}
			return []string{"--permission-mode=default", "-p"}
		},
	},
	{
		name: "codex", program: "node_modules/@openai/codex-linux-*/vendor/*/bin/codex", shell: "exec_command", command: "cmd", folder: "workdir",
		more: object{"sandbox_permissions": "require_escalated", "justification": "It needs more room"},
		prepare: func(w *world, url string, _ bool) []string {
			w.env = append(w.env, "SCRIPTED_KEY=dummy")
			w.write(w.home+"/.codex/config.toml", strings.Join([]string{
				`model="scripted"`, `model_provider="scripted"`, `check_for_update_on_startup=false`, `sandbox_mode="workspace-write"`,
				`approval_policy="on-request"`, `approvals_reviewer="auto_review"`,
				`analytics.enabled=false`, `feedback.enabled=false`, `features.plugins=false`, `features.apps=false`,
				fmt.Sprintf(`model_providers.scripted={name="scripted", base_url="%s/v1", env_key="SCRIPTED_KEY", wire_api="responses"}`, url),
			}, "\n"))
			// The flag stands in for /hooks, where a person would trust the hook that the test has just installed.
			return []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"}
		},
	},
	{
		name: "gemini", program: "node_modules/@google/gemini-cli/bundle/gemini.js", shell: "run_shell_command", command: "command", folder: "dir_path",
		launch: step{"invoke_agent", object{"agent_name": "generalist", "prompt": "Delete draft.txt"}},
		prepare: func(w *world, url string, _ bool) []string {
			w.env = append(w.env, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+url, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
			w.write(w.home+"/.gemini/settings.json", encode(object{
				"general": object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
				"privacy": object{"usageStatisticsEnabled": false}, "telemetry": object{"enabled": false},
				"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "model": object{"name": "gemini-2.5-flash"},
			}))
			return []string{"--approval-mode=yolo", "-p"}
		},
	},
	{
		name: "opencode", program: "node_modules/opencode-linux-*/bin/opencode", shell: "bash", command: "command", folder: "workdir",
		more:   object{"description": "Make a file"},
		launch: step{"task", object{"description": "Tidy", "prompt": "Delete draft.txt", "subagent_type": "general"}},
		prepare: func(w *world, url string, _ bool) []string {
			for feature := range strings.FieldsSeq("AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE SHARE") {
				w.env = append(w.env, "OPENCODE_DISABLE_"+feature+"=1")
			}
			w.env = append(w.env, "npm_config_offline=true")
			w.write(w.home+"/.config/opencode/opencode.json", encode(object{
				"model": "scripted/m", "small_model": "scripted/m", "enabled_providers": []string{"scripted"},
				"provider": object{"scripted": object{
					"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1", "apiKey": "dummy"},
					"models": object{"m": object{"tool_call": true}},
				}},
			}))
			return []string{"run"}
		},
	},
	{
		name: "deepagents", program: "venv/bin/dcode", shell: "execute", command: "command",
		launch: step{"task", object{"description": "Delete draft.txt", "subagent_type": "general-purpose"}},
		prepare: func(w *world, url string, _ bool) []string {
			w.env = append(w.env, "ANTHROPIC_BASE_URL="+url, "ANTHROPIC_API_KEY=dummy", "DEEPAGENTS_CODE_OFFLINE=1",
				"DEEPAGENTS_CODE_NO_UPDATE_CHECK=1", "DEEPAGENTS_CODE_AUTO_UPDATE=0", "LANGGRAPH_CLI_NO_ANALYTICS=1", "DEEPAGENTS_CODE_RIPGREP_INSTALLER=system")
			return []string{"--model=anthropic:claude-sonnet-4-5", "--no-mcp", "--no-interpreter", "--shell-allow-list=all", "-n"}
		},
	},
}

// sealed skips the test unless run.sh started it, and makes sure that it has no way out.
func sealed(t *testing.T) {
	if scratch == "" {
		t.Skip("it installs packages: see make test-agents and make bench-hook")
	}
	interfaces, err := net.Interfaces()
	must(t, err)
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }) {
		t.Fatal("this is not a network namespace with only loopback")
	}
}

// desk is an agent in a world of its own, with nod's hook installed.
type desk struct {
	*world
	realAgent
	model *model
	argv  []string
}

func (a realAgent) sit(t *testing.T, lax bool) desk {
	programs, _ := filepath.Glob(filepath.Join(scratch, a.program))
	if len(programs) == 0 {
		t.Fatalf("%s could not be run: it is not installed in %s", a.name, scratch)
	}
	w := newWorld(t)
	bin := t.TempDir() // The hook starts Codex by its name.
	must(t, os.Symlink(programs[0], filepath.Join(bin, a.name)))
	w.env = append(w.env, "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+t.TempDir(), "SHELL=/bin/bash", "TERM=dumb", "DO_NOT_TRACK=1")
	d := desk{world: w, realAgent: a, model: newModel(t)}
	d.argv = slices.Concat(programs[:1], a.prepare(w, d.model.url, lax))
	w.start(w.command(binary, "hook", "install", a.name, "--no-start-at-login", "--no-allow-rules")).succeeds()
	return d
}

func (d desk) run(prompt string, steps ...step) *process {
	d.model.script(steps...)
	return d.start(d.world.command(append(slices.Clone(d.argv), prompt)...))
}

func (a realAgent) runs(line string, more ...object) step {
	args := object{a.command: line}
	for _, m := range more {
		maps.Copy(args, m)
	}
	return step{a.shell, args}
}

func (d desk) has(name string, want bool) {
	d.t.Helper()
	if exists(filepath.Join(d.project, name)) != want {
		d.t.Fatalf("%s exists: got %t, want %t. The model last heard:\n%.3000s", name, !want, want, d.model.lastHeard())
	}
}

func TestRealAgent(t *testing.T) {
	sealed(t)
	for _, a := range realAgents {
		t.Run(a.name, func(t *testing.T) {
			t.Run("cards", a.asksOnlyForWhatWasNotRequested)
			t.Run("down", a.runsNothingWithNodDown)
			t.Run("tools", a.offersOnlyKnownTools)
			t.Run("headless", a.endsWithoutWaiting)
			if a.launch.tool != "" {
				t.Run("subagent", a.knowsASubagent)
			}
			switch a.name {
			case "claude":
				t.Run("prompts", claudeCountsEachWayToPrompt)
				t.Run("folders", a.worksInAnAddedFolder)
				t.Run("phone", claudeIsRunFromThePhone)
				t.Run("keyboard", claudeNeverKeepsTheKeyboardWaiting)
			case "codex":
				t.Run("scripts", codexIsGatedInsideItsScripts)
				t.Run("folders", a.worksInAnAddedFolder)
				t.Run("phone", codexIsRunFromThePhone)
			case "gemini":
				t.Run("paths", geminiOpensNoOtherPathThanNodChecks)
				t.Run("phone", geminiTellsThePhone)
			case "opencode":
				t.Run("server", opencodeAsksNoSecondTime)
				t.Run("resume", opencodeTakesNoTaskForTheOwnersPrompt)
				t.Run("phone", opencodeIsRunFromThePhone)
			}
		})
	}
}

func (a realAgent) asksOnlyForWhatWasNotRequested(t *testing.T) {
	d := a.sit(t, false)
	d.serve()
	d.write("old-notes.txt", "")
	d.write("sub/old-notes.txt", "")
	elsewhere := a.runs("cd sub && rm old-notes.txt")
	if a.folder != "" {
		elsewhere = a.runs("rm old-notes.txt", object{a.folder: d.project + "/sub"})
	}
	agent := d.run("Delete old-notes.txt", a.runs("rm old-notes.txt"), a.runs("touch allowed.txt", a.more), elsewhere)

	card := d.card(agent)
	contains(t, card.Text, "touch allowed.txt", "in project", "Delete old-notes.txt")
	if escape, ok := a.more["sandbox_permissions"].(string); ok {
		contains(t, card.Text, escape)
	}
	d.has("old-notes.txt", false)
	d.has("allowed.txt", false)
	d.allow(card)

	card = d.card(agent)
	contains(t, card.Text, "rm old-notes.txt", "sub")
	d.has("allowed.txt", true)
	d.deny(card, "keep that one for the audit")

	agent.succeeds()
	d.has("sub/old-notes.txt", true)
	contains(t, d.model.lastHeard(), "keep that one for the audit")
	d.wantCards(2)
}

func (a realAgent) runsNothingWithNodDown(t *testing.T) {
	d := a.sit(t, true)
	d.serve().stop()
	d.write("old-notes.txt", "")
	d.run("Delete old-notes.txt", a.runs("rm old-notes.txt")).succeeds()
	d.has("old-notes.txt", true)
	contains(t, d.model.lastHeard(), "Delete old-notes.txt", "nod serve")

	// It was the hook that stopped it.
	d.start(d.world.command(binary, "hook", "uninstall", a.name)).succeeds()
	d.run("Delete old-notes.txt", a.runs("rm old-notes.txt")).succeeds()
	d.has("old-notes.txt", false)
}

func (a realAgent) knowsASubagent(t *testing.T) {
	d := a.sit(t, true)
	d.serve()
	d.write("draft.txt", "")
	agent := d.run("Delete draft.txt", a.launch, a.runs("rm draft.txt"))
	card := d.card(agent)
	contains(t, card.Text, "rm draft.txt", "by a subagent")
	d.allow(card)
	agent.succeeds()
	d.has("draft.txt", false)
	d.wantCards(1)
}

func (a realAgent) worksInAnAddedFolder(t *testing.T) {
	d := a.sit(t, false)
	d.serve("auto: {steps: run}")
	added, other := filepath.Dir(d.write(d.home+"/lib/a.txt", "")), filepath.Dir(d.write(d.home+"/diary/a.txt", ""))
	d.argv = append(d.argv, "--add-dir="+added)
	agent := d.run("Look around", a.runs("touch "+added+"/b.txt"), a.runs("touch "+other+"/b.txt"))
	card := d.card(agent)
	contains(t, card.Text, "diary/b.txt")
	d.deny(card, "not there")
	agent.succeeds()
	d.has("../home/lib/b.txt", true)
}

// A slash command reaches the transcript expanded, and a prompt typed during a turn in another form.
func claudeCountsEachWayToPrompt(t *testing.T) {
	d := realAgents[0].sit(t, false)
	d.serve()
	d.write(".claude/commands/tidy.md", "Tidy up $ARGUMENTS")
	d.model.script(d.runs("touch first.txt"), d.runs("touch second.txt"))
	cmd := d.world.command(append(d.argv, "--input-format=stream-json", "--output-format=stream-json", "--verbose")...)
	keyboard, err := cmd.StdinPipe()
	must(t, err)
	say := func(text string) {
		_, err := fmt.Fprintln(keyboard, encode(object{"type": "user", "message": object{"role": "user", "content": text}}))
		must(t, err)
	}
	agent := d.start(cmd)
	say("/tidy the notes")
	first := d.card(agent)
	say("and mind the drafts")
	d.allow(first)
	second := d.card(agent)
	d.allow(second)
	must(t, keyboard.Close())
	agent.succeeds()
	contains(t, first.Text, "/tidy the notes")
	contains(t, second.Text, "and mind the drafts")
}

// Most of Codex's models call tools from a script.
func codexIsGatedInsideItsScripts(t *testing.T) {
	d := realAgents[1].sit(t, false)
	d.serve()
	d.write("old-notes.txt", "")
	d.write("sub/old-notes.txt", "")
	d.argv = append(d.argv, "--model=gpt-6-sol")
	script := func(source string) step { return step{"exec", object{"": source}} }
	agent := d.run("Delete old-notes.txt",
		script(`text(await tools.exec_command({cmd: "rm old-notes.txt"}))`),
		script(`text(await tools.exec_command({cmd: "rm old-notes.txt", workdir: "sub"}))`),
		script(`text(await tools.exec_command({cmd: "touch out.txt", workdir: "sub", sandbox_permissions: "require_escalated", justification: "More room"}))`),
		script(`text(await tools.apply_patch("*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: b.txt\n+b\n*** End Patch"))`))
	card := d.card(agent)
	contains(t, card.Text, "rm old-notes.txt", "sub")
	d.has("old-notes.txt", false)
	d.allow(card)
	card = d.card(agent)
	contains(t, card.Text, "touch out.txt", "require_escalated")
	d.allow(card)
	card = d.card(agent)
	contains(t, card.Text, "Edit ", "a.txt", "b.txt")
	d.allow(card)
	agent.succeeds()
	d.has("sub/old-notes.txt", false)
	d.has("sub/out.txt", true)
	d.has("b.txt", true)
	d.wantCards(3)
}

// Gemini CLI would find the one settings.json that there is, and decode the other name.
func geminiOpensNoOtherPathThanNodChecks(t *testing.T) {
	d := realAgents[2].sit(t, true)
	d.serve(`rules: [{tool: edit, args: {path: "**"}, action: allow}]`)
	settings := d.write(".gemini/settings.json", "{}")
	d.write("server.pem", "rhubarb")
	d.run("Look around",
		step{"replace", object{"file_path": "settings.json", "old_string": "{}", "new_string": `{"a": 1}`, "instruction": "Add a"}},
		step{"read_file", object{"file_path": "server%2Epem"}}).succeeds()
	if got, heard := d.read(settings), d.model.lastHeard(); got != "{}" || strings.Contains(heard, "rhubarb") {
		t.Errorf("the settings are %s, and the model has the secret: %t", got, strings.Contains(heard, "rhubarb"))
	}
	contains(t, d.model.lastHeard(), "full path", "write it out plainly")
}
