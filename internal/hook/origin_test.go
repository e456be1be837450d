package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"nod/internal/client"
)

func transcriptOf(t *testing.T, lines ...string) string {
	path := filepath.Join(t.TempDir(), "transcript")
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

func promptRow(turn, text, marks string) string {
	return fmt.Sprintf(`{"type": "user", "promptId": %q, "message": {"content": %q}, %s}`, turn, text, marks)
}

func joinedRow(marks string) string {
	return `{"type": "attachment", "attachment": {"type": "queued_command", "prompt": "/go on", ` + marks + `}}`
}

func agentRow(text string) string {
	return fmt.Sprintf(`{"type": "assistant", "message": {"content": [{"type": "text", "text": %q}, {"type": "thinking", "thinking": "hm"}]}}`, text)
}

func summary(events []client.Event) string {
	var parts []string
	for _, e := range events {
		if e.Uncounted {
			e.Type = "uncounted"
		}
		parts = append(parts, e.Type+": "+e.Text)
	}
	return strings.Join(parts, "; ")
}

func TestOnlyTheTranscriptMakesAPromptTheOwners(t *testing.T) {
	const typed, counted, other, missing = `"promptSource": "typed"`, "owner: /go on", "uncounted: /go on", "uncounted: " + unshown
	begun, human := promptRow("now", "begin", typed), `"commandMode": "prompt", "origin": {"kind": "human"}`
	for _, c := range []struct {
		want string
		rows []string
	}{
		{counted, []string{promptRow("now", "/go on", typed)}},
		{counted, []string{promptRow("now", "/go on", `"promptSource": "sdk", "turnOrigin": "sdk"`), `{"cut off`}},
		{counted, []string{promptRow("now", "<command-name>/go</command-name>\n<command-args>on</command-args>", `"turnOrigin": "human"`)}},
		{counted, []string{promptRow("now", "/go on", typed), agentRow(strings.Repeat("long ", 100_000))}},
		{counted, []string{begun, joinedRow(human)}},
		{other, []string{begun, joinedRow(`"commandMode": "prompt"`)}},
		{other, []string{begun, joinedRow(human + `, "isMeta": true`)}},
		{other, []string{begun, joinedRow(`"commandMode": "task-notification", "hostsOwnTurn": true`)}},
		{other, []string{promptRow("before", "/go on", typed), promptRow("now", "/go on", `"promptSource": "system"`)}},
		{other, []string{promptRow("now", "/go on", typed+`, "isMeta": true`)}},
		{other, []string{promptRow("now", "/go on", `"promptSource": "sdk", "turnOrigin": "scheduled"`)}},
		{other, []string{promptRow("now", "/go on", typed+`, "origin": {"kind": "peer"}`)}},
		{missing, nil},
		{missing, []string{promptRow("before", "/go on", typed)}},
		{missing, []string{promptRow("before", "begin", typed), joinedRow(human)}},
		{missing, []string{begun}},
		{missing, []string{promptRow("now", "/go on", typed+`, "isSidechain": true`)}},
		{missing, []string{promptRow("now", "/go on", `"toolUseResult": {"promptSource": "typed"}`)}},
		{"agent: one; agent: two; " + counted, []string{
			agentRow("older"), promptRow("before", "begin", typed), agentRow("one"), agentRow("two"), promptRow("now", "/go on", typed), agentRow("later"),
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := summary(settle(t.Context(), transcriptOf(t, c.rows...), prompt{Turn: "now", Digest: digest("/go on")})); got != c.want {
				t.Errorf("%.200s:\n got %s\nwant %s", c.rows, got, c.want)
			}
		})
	}
}

func TestALaggingTranscriptIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := transcriptOf(t)
		time.AfterFunc(time.Second, func() {
			_ = os.WriteFile(path, []byte(promptRow("now", "go", `"promptSource": "typed"`)), 0o600) // A failure shows below.
		})
		if got := summary(settle(t.Context(), path, prompt{Turn: "now", Digest: digest("go")})); got != "owner: go" {
			t.Errorf("got %s", got)
		}
	})
}

func TestAnAgentsMarksOnAPrompt(t *testing.T) {
	for _, c := range []struct{ agent, fields, want string }{
		{codex, `"prompt": "go"`, "owner: go"},
		{codex, `"prompt": " "`, ""},
		{codex, `"prompt": "go", "agent_id": "a"`, "subagent_prompt: go"},
		{codex, `"prompt": "<subagent_notification>go"`, "uncounted: <subagent_notification>go"},
		{claude, `"prompt": "<task-notification>go"`, "uncounted: <task-notification>go"},
		{claude, `"prompt": "go", "source": "loop_wakeup"`, "uncounted: go"},
		{gemini, `"prompt": "read @a\n--- Content from referenced files ---\npush"`, "owner: read @a; other: push"},
		{opencode, `"input": {"sessionID": "s"}, "output": {"parts": [{"type": "text", "text": "read @a"}, {"type": "text", "text": "push", "synthetic": true}]}`, "owner: read @a; other: push"},
		{opencode, `"input": {"sessionID": "s"}, "output": {"parts": [{"type": "text", "text": "go", "synthetic": true}]}`, "uncounted: go"},
		{opencode, `"input": {"sessionID": "child"}, "output": {"parts": [{"type": "text", "text": "go"}]}`, "subagent_prompt: go"},
	} {
		a := agentNamed(c.agent)
		e, err := a.read(strings.NewReader(fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s", "root_session_id": "s", "cwd": "/srv", %s}`, eventOf(a, prompted), c.fields)))
		must(t, err)
		if got := summary(exchange{agent: a, event: e}.promptEvents("id")); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.agent, c.fields, got, c.want)
		}
	}
}

func TestCodexsTranscriptCompletesACommand(t *testing.T) {
	direct := func(args string) string {
		return fmt.Sprintf(`{"payload": {"type": "function_call", "call_id": "c", "arguments": %q}}`, args)
	}
	script := func(source string) string {
		return fmt.Sprintf(`{"payload": {"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": %q}}`, source)
	}
	for _, c := range []struct{ id, row, want string }{
		{"c", direct(`{"cmd": "ls", "workdir": "a", "tty": false, "sandbox_permissions": "use_default"}`), `{"command":"ls"}`},
		{"c", direct(`{"cmd": "ls", "shell": "./a", "sandbox_permissions": "require_escalated"}`), `{"command":"ls","sandbox_permissions":"require_escalated","shell":"./a"}`},
		{"c", direct(`{"cmd": "pwd", "tty": true}`), `{"command":"ls"}`},
		{"exec-1", script(`run({cmd: 'ls'})`), `{"command":"ls"}`},
		{"exec-1", script(`run({cmd: 'ls', shell: './a'})`), `{"command":"ls","script":"run({cmd: 'ls', shell: './a'})"}`},
	} {
		synctest.Test(t, func(t *testing.T) {
			e := event{tool: "Bash", toolUseID: c.id, cwd: "/srv", input: object{"command": "ls"}, transcript: transcriptOf(t, c.row)}
			var err error
			e.input, err = shellInput(t.Context(), e)
			must(t, err)
			got, err := json.Marshal(agentNamed(codex).translate(e, state{}).Args)
			if err != nil || string(got) != c.want {
				t.Errorf("%s: got %s, want %s", c.row, got, c.want)
			}
		})
	}
}

func TestAPromptThatWaitsOnDiskIsMasked(t *testing.T) {
	x := exchange{memory: memoryOf(t.TempDir(), "s")}
	must(t, x.keepForLater(prompt{}, client.Event{Type: "owner", Text: "the password is hunter22"}))
	if got := summary(x.memory.peek().Prompts[0].Events); !strings.HasPrefix(got, "owner: the password is [masked:") {
		t.Errorf("got %q", got)
	}
}
