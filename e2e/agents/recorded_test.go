package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nod/internal/testkit/fakejudge"
)

const recordings = "testdata/payloads"

// TestRecordedPayloads replays what real agents sent. The judge allows nothing, so the one call
// in each recording that changes something must give one card, and nothing else any.
func TestRecordedPayloads(t *testing.T) {
	files, _ := filepath.Glob(recordings + "/*/*.jsonl")
	if len(files) == 0 {
		t.Fatal("the recordings are not here")
	}
	t.Parallel()
	for _, file := range files {
		if name := strings.TrimPrefix(file, recordings+"/"); !strings.Contains(name, "/transcript-") {
			t.Run(name, func(t *testing.T) { replay(t, name) })
		}
	}
}

func replay(t *testing.T, name string) {
	folder, base := filepath.Split(name)
	agent, _, _ := strings.Cut(strings.TrimSuffix(folder, "/"), "-")
	w := parallelWorld(t)
	judge := w.withJudge(fakejudge.Neutral)
	w.serve()
	transcript, err := filepath.Abs(filepath.Join(recordings, folder, "transcript-"+base))
	must(t, err)
	data, err := os.ReadFile(filepath.Join(recordings, name))
	must(t, err)

	var root any
	var lastCall object
	for line := range strings.Lines(strings.ReplaceAll(string(data), "/home/dev/project", w.project)) {
		var payload object
		must(t, json.Unmarshal([]byte(line), &payload))
		if payload["transcript_path"] = transcript; agent == "opencode" { // As the plugin would.
			if root == nil {
				root = payload["input"].(object)["sessionID"]
			}
			payload["cwd"], payload["root_session_id"] = w.project, root
		}
		hook, want := w.hook(agent, payload), "none"
		switch payload["hook_event_name"] {
		case "PermissionRequest":
			want = "allow"
		case "PreToolUse", "BeforeTool", "tool.execute.before":
			if agent != "codex" {
				want = "allow"
			}
			if !strings.Contains(encode([]any{payload["tool_input"], payload["output"]}), "CHILDTASK") { // A launch has no card.
				card := w.card(hook)
				says := "please write the marker file" // Only two of Claude Code's transcripts were kept.
				if agent == "claude" && !exists(transcript) {
					says = "not counted"
				}
				if contains(t, card.Text, says); strings.Contains(card.Text, "by a subagent") != strings.HasPrefix(base, "sub") {
					t.Errorf("wrong about who calls:\n%s", card.Text)
				}
				w.allow(card)
				lastCall = payload
			}
		}
		if hook.decides(want); hook.stderr.Len() > 0 && want == "none" && agent != "codex" {
			t.Errorf("%s: %s", payload["hook_event_name"], hook.output())
		}
	}
	w.wantCards(1)
	w.goOnFrom(base, agent, lastCall, judge)
}

// goOnFrom checks what nod has made of a recording, with one more call.
func (w *world) goOnFrom(base, agent string, lastCall object, judge *fakejudge.Server) {
	t := w.t
	switch base {
	case "tui-cron.jsonl": // The prompts that the agent scheduled are not the owner's.
		hook := w.hook(agent, as("PreToolUse", lastCall, object{"tool_name": "Bash", "tool_input": object{"command": "git push"}}))
		card := w.card(hook)
		if contains(t, card.Text, "not counted"); strings.Contains(card.Text, "push if green") {
			t.Errorf("a scheduled prompt passed for the owner's:\n%s", card.Text)
		}
	case "allow-norule.jsonl", "allow.jsonl", "empty.jsonl": // What was said and returned has reached nod.
		prompt := map[string]string{"claude": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent", "opencode": "chat.message"}[agent]
		own := w.write(w.home+"/transcript", encode(object{"type": "user", "promptId": "next", "promptSource": "typed", "message": object{"content": "yes"}}))
		next := as(prompt, lastCall, object{
			"prompt_id": "next", "transcript_path": own, "prompt": "yes", "tool_input": object{"command": "git push"},
			"output": object{"parts": []object{{"type": "text", "text": "yes"}}, "args": object{"command": "git push"}},
		})
		w.hook(agent, next).decides("none")
		w.card(w.hook(agent, as(lastCall["hook_event_name"].(string), next, nil)))
		var seen string
		for _, request := range judge.Requests() {
			seen += string(request.Body)
		}
		contains(t, seen, "PARENTTASK", "Shall I also push it?", `"result"`, "hello-from-tool")
	}
}
