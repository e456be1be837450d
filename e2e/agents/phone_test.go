package agents

import (
	"strings"
	"syscall"
	"testing"

	"nod/internal/testkit/faketelegram"
)

// atTerminal is a session of Claude Code as it looks to the hook when a person runs it.
func atTerminal(t *testing.T, settings ...string) *window {
	s := parallelWorld(t).serve(append(settings, "hook: {notify_after: 1ms}")...).open("claude")
	s.env = append(s.env, "CLAUDE_CODE_ENTRYPOINT=cli", "CLAUDE_CODE_SESSION_ATTENDED=1")
	s.types("Look around")
	return s
}

func (w *world) onPhone(parts ...string) faketelegram.Message {
	w.t.Helper()
	return w.chat.WaitFor(strings.Join(parts, ", "), holding(parts...))
}

func (s *window) stops(words string) *process {
	return s.ask(s.event("Stop", object{"last_assistant_message": words}), "--listen")
}

// notified starts a turn that Claude Code itself has prompted.
func (s *window) notified(text string) {
	s.turns++
	s.ask(s.event("UserPromptSubmit", object{"prompt": "<task-notification>" + text})).decides("none")
}

func TestOnlyTheOwnersReplyIsConsent(t *testing.T) {
	s := atTerminal(t)
	hook := s.stops("Done.")
	s.replyTo(s.onPhone("Done.", "It is listening"), "Delete a.txt")
	if status := hook.wait(); status != 2 {
		t.Fatalf("the hook exited with %d: %s", status, hook.output())
	}
	prompt := hook.stderr.String()
	s.notified(prompt)
	s.onPhone("has got the reply")
	s.ask(s.bash("rm a.txt")).decides("allow")

	s.notified(strings.Replace(prompt, "a.txt", "b.txt", 1))
	contains(t, s.card(s.ask(s.bash("rm b.txt"))).Text, "not counted")
}

func TestAHookThatListensLetsGo(t *testing.T) {
	s := atTerminal(t)
	for words, happens := range map[string]func(*process){
		"First.":  func(*process) { s.types("Go on") },
		"Second.": func(hook *process) { must(t, hook.cmd.Process.Signal(syscall.SIGTERM)) },
	} {
		hook := s.stops(words)
		s.onPhone(words, "It is listening")
		happens(hook)
		hook.succeeds()
		s.onPhone(words, "no longer listens")
	}

	s = newWorld(t).serve("hook: {notify_after: never}").open("claude")
	s.env = append(s.env, "CLAUDE_CODE_ENTRYPOINT=cli", "CLAUDE_CODE_SESSION_ATTENDED=1")
	s.stops("Done.").succeeds()
}

func TestTheAgentsOwnPromptStandsBesideTheCard(t *testing.T) {
	s := atTerminal(t, "mode: ask")
	asked := func(line string, more object) (object, *process) {
		call := as("PreToolUse", s.bash(line), object{"permission_mode": "default"})
		call = as("PreToolUse", call, more)
		return call, s.ask(call)
	}
	call, hook := asked("touch phone", nil)
	hook.decides("ask")
	hook = s.ask(as("PermissionRequest", call, nil))
	s.allow(s.card(hook))
	hook.decides("allow")

	call, hook = asked("touch keyboard", nil)
	hook.decides("ask")
	hook = s.ask(as("PermissionRequest", call, nil))
	s.card(hook)
	s.ask(as("PostToolUse", call, object{"tool_response": ""})).decides("none")
	hook.succeeds()
	s.onPhone("Settled at the keyboard")

	// Here nobody, or something else than a person, might answer it.
	for _, more := range []object{{"permission_mode": "auto"}, {"permission_mode": "bypassPermissions"}, {"agent_id": "a"}} {
		_, hook = asked("touch card", more)
		s.allow(s.card(hook))
		hook.decides("allow")
	}
}

func TestOnlyAPersonAtTheKeyboardAnswers(t *testing.T) {
	s := atTerminal(t)
	counts := func(response, more object) bool {
		before := strings.Count(s.audit(), "the keyboard")
		call := as("PreToolUse", s.call(askUserQuestion.tool, askUserQuestion.args), more)
		s.ask(call).decides("none")
		if more["by_nod"] == true {
			hook := s.ask(as("PermissionRequest", call, nil))
			s.replyTo(s.onPhone("Which fix?", "Waiting"), "Neither, use cents")
			hook.decides("allow", `"answers":{"Which fix?":"Neither, use cents"}`)
		}
		s.ask(as("PostToolUse", call, object{"tool_response": response})).decides("none")
		return strings.Count(s.audit(), "the keyboard") > before
	}
	picked := object{"answers": object{"Which fix?": "Round"}}
	gaveUp := object{"answers": picked["answers"], "afkTimeoutMs": 60000}
	if counts(picked, object{"by_nod": true}) || counts(picked, object{"agent_id": "a"}) || counts(gaveUp, nil) {
		t.Error("nod's answer, a subagent's or a timer's counted")
	}
	if !counts(picked, nil) {
		t.Error("the keyboard's answer did not count")
	}
	s.write(s.transcript, strings.ReplaceAll(s.rows, "typed", "sdk"))
	if counts(picked, nil) {
		t.Error("an answer in a headless run counted")
	}
}

func TestAnAgentThatWaitsForItsOwnPromptSaysSo(t *testing.T) {
	s := atTerminal(t, "mode: off")
	call := s.bash("touch a")
	s.ask(call).decides("none")
	s.ask(s.event("Notification", object{"notification_type": "idle_prompt", "message": "Idle"})).decides("none")
	s.ask(s.event("Notification", object{"notification_type": "permission_prompt", "message": "It needs you"})).decides("none")
	s.onPhone("Waiting at the keyboard", "It needs you")
	s.ask(as("PostToolUse", call, object{"tool_response": ""})).decides("none")
	s.onPhone("It needs you", "no longer listens")

	s.hook("codex", as("PermissionRequest", call, nil)).decides("none")
	s.onPhone("Waiting at the keyboard", "Codex", "Bash")
}
