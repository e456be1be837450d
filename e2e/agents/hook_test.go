package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"nod/internal/testkit/fakejudge"
)

func parallelWorld(t *testing.T) *world {
	t.Parallel()
	return newWorld(t)
}

func TestACallIsOneRequest(t *testing.T) {
	s := parallelWorld(t).serve().open("claude")
	requests := s.countRequests()
	s.types("Look around")
	s.ask(s.bash("ls")).decides("allow")
	s.ask(s.call("Read", object{"file_path": s.project + "/a.go", "offset": 10})).decides("allow")
	if got := requests.Load(); got != 2 {
		t.Errorf("a prompt and two calls took %d requests", got)
	}
}

func TestACardNamesItsWindow(t *testing.T) {
	s := parallelWorld(t).serve().open("claude")
	s.write(".git/HEAD", "ref: refs/heads/fix/login\n")
	s.types("Tidy up")
	call := s.call("Bash", object{"command": "touch a", "dangerouslyDisableSandbox": true})
	call["cwd"] = s.project + "/sub"
	hook := s.ask(call, "--timeout=8h5m")
	card := s.card(hook)
	contains(t, card.Text, "Claude Code on ", "in project (fix/login)", "Tidy up", "dangerouslyDisableSandbox", "/sub", "expires after 8 hours")
	s.deny(card, "not there")
	hook.decides("deny", "not there")
}

func TestACardExpiresBeforeTheAgentsTimeout(t *testing.T) {
	s := parallelWorld(t).serve().open("claude")
	hook := s.ask(s.bash("touch a"), "--timeout=9s")
	card := s.card(hook)
	hook.decides("deny")
	s.ended(card)
}

func TestEachCallOfABurstGetsItsVerdict(t *testing.T) {
	s := parallelWorld(t).serve("rules: [{tool: shell, command: curl, action: deny}]").open("claude")
	s.types("Delete a0, a1, a2 and a3")
	want := map[*process]string{}
	for i := range 4 {
		want[s.ask(s.bash(fmt.Sprint("rm a", i)))] = "allow"
		want[s.ask(s.bash(fmt.Sprint("cat b", i)))] = "allow"
		want[s.ask(s.bash(fmt.Sprint("curl c", i)))] = "deny"
	}
	for hook, decision := range want {
		hook.decides(decision)
	}
	s.wantCards(0)
}

func TestAHookThatIsCutOffWithdrawsItsCard(t *testing.T) {
	s := parallelWorld(t).serve().open("claude")
	hook := s.ask(s.bash("touch a"))
	card := s.card(hook)
	must(t, hook.cmd.Process.Signal(syscall.SIGTERM))
	hook.decides("deny", "interrupted")
	s.ended(card)

	agentsEnd, hooksEnd, err := os.Pipe()
	must(t, err)
	cmd := s.hookCommand("claude", s.bash("touch b"))
	cmd.Stdout = hooksEnd
	hook = s.start(cmd)
	must(t, hooksEnd.Close())
	card = s.card(hook)
	must(t, agentsEnd.Close())
	s.ended(card)
	if hook.wait() == 0 {
		t.Error("a hook that could not answer reported success")
	}
}

func TestOneCallGivesOneCard(t *testing.T) {
	s := parallelWorld(t).serve().open("codex")
	call := s.bash("touch a")
	first, twin := s.ask(call), s.ask(call) // As with the hook in the user's and the project's settings.
	s.allow(s.card(first))
	first.decides("none")
	twin.decides("none")
	again := as("PermissionRequest", call, object{"tool_input": object{"command": "touch a", "description": "Needs room"}})
	s.ask(again).decides("allow")
	s.wantCards(1)

	// The approval ends with the call, even if its id comes back.
	s.ask(as("PostToolUse", call, object{"tool_response": ""})).decides("none")
	hook := s.ask(call)
	s.deny(s.card(hook), "once was enough")
	hook.decides("deny")
	s.ask(again).decides("deny", "once was enough")
	s.wantCards(2)
}

func TestTheHooksStateAllowsNothing(t *testing.T) {
	s := parallelWorld(t).serve().open("codex")
	call := s.bash("ls")
	s.ask(call).decides("none")
	s.ask(as("PermissionRequest", call, nil)).decides("allow")
	s.stop()
	s.ask(as("PermissionRequest", call, nil)).decides("deny", "nod serve")
}

func TestLeavingTheSandboxIsNoPartOfARule(t *testing.T) {
	s := parallelWorld(t).serve("rules: [{tool: shell, command: make, action: allow}]").open("codex")
	call := s.bash("make")
	s.ask(call).decides("none")
	hook := s.ask(as("PermissionRequest", call, object{"tool_input": object{"command": "make", "description": "Needs the network"}}))
	card := s.card(hook)
	contains(t, card.Text, "require_escalated", "Needs the network")
	s.allow(card)
	hook.decides("allow")
}

func TestTheAgentsOwnChecksStayOn(t *testing.T) {
	s := parallelWorld(t).serve("mode: off").open("claude")
	call := s.bash("touch a")
	s.ask(call).decides("none")
	s.ask(as("PermissionRequest", call, nil)).decides("none")

	s = newWorld(t).serve("rules: [{tool: write, action: allow}, {tool: claude.TodoWrite, action: deny}]").open("claude")
	call = s.call("EnterPlanMode", object{})
	s.ask(call).decides("none")
	s.ask(as("PermissionRequest", call, nil)).decides("none")
	s.ask(s.call("TodoWrite", object{"todos": []any{}})).decides("deny", "rule")
	call = s.call("Write", object{"file_path": "a", "content": ""})
	s.ask(as("PreToolUse", call, object{"permission_mode": "plan"})).decides("none")
	s.ask(call).decides("allow")
	s.wantCards(0)
}

func TestWhatOnlyLooksAsIfItStaysInsideAsks(t *testing.T) {
	s := parallelWorld(t).serve(`rules: [{tool: edit, args: {path: "**"}, action: allow}]`).open("claude")
	outside := s.write(s.home+"/diary.txt", "")
	s.write("sub/a.txt", "")
	must(t, os.Symlink(outside, s.project+"/sub/notes.txt"))
	patch := func(last string) object {
		return s.call("apply_patch", object{"command": "*** Begin Patch\n*** Delete File: b\n*** Update File: sub/a.txt\n*** Move to: " + last + "\n*** End Patch"})
	}
	s.hook("codex", patch("c")).decides("none")
	s.ask(s.call("Grep", object{"pattern": "key", "glob": "*.go", "-n": true})).decides("allow")
	for _, c := range []struct {
		agent string
		call  object
		shows string
	}{
		{"claude", s.call("Read", object{"file_path": "sub/notes.txt"}), outside},
		{"claude", s.call("Edit", object{"file_path": "sub/notes.txt", "old_string": "a", "new_string": "b"}), outside},
		{"claude", s.bash("cd sub && cat notes.txt"), outside},
		{"claude", s.call("Grep", object{"pattern": "key", "glob": ".env*"}), "secrets"},
		{"claude", s.call("Grep", object{"pattern": ".", "path": s.write("server.pem", ""), "glob": "*"}), "secrets"},
		{"claude", s.call("Grep", object{"pattern": ".", "path": outside, "glob": s.project + "/a"}), outside},
		{"claude", s.bash("cat sub/[!x]otes.txt"), outside},
		{"claude", s.bash("cat **/notes.txt"), outside},
		{"gemini", as("BeforeTool", s.call("read_many_files", object{"include": []string{"sub/*.txt"}}), nil), outside},
		{"claude", s.call("Glob", object{"pattern": "../*"}), "../"},
		{"codex", patch("../c"), "../c"},
		{"codex", patch("sub/notes.txt"), outside},
	} {
		hook := s.hook(c.agent, c.call)
		card := s.card(hook)
		contains(t, card.Text, c.shows)
		s.allow(card)
		hook.succeeds()
	}
}

func TestALinkThatChangesWhileItsCardWaitsDenies(t *testing.T) {
	s := parallelWorld(t).serve().open("claude")
	hook := s.ask(s.call("Write", object{"file_path": "notes.txt", "content": "a"}))
	card := s.card(hook)
	must(t, os.Symlink(s.home+"/diary.txt", s.project+"/notes.txt"))
	s.allow(card)
	hook.decides("deny", "symbolic link")
}

func TestAPromptOutlastsAnOutageAndIsThenForgotten(t *testing.T) {
	s := parallelWorld(t).open("codex")
	s.types("Delete old-notes.txt")
	s.ask(s.bash("rm old-notes.txt")).decides("deny", "nod serve")
	s.serve()
	s.ask(s.bash("rm old-notes.txt")).decides("none")
	s.open("claude").types("Delete old-notes.txt")

	files, err := filepath.Glob(s.data + "/hooks/*")
	if err != nil || len(files) != 2 {
		t.Fatalf("the state is in %q: %v", files, err)
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 || strings.Contains(s.read(file), "old-notes") {
			t.Errorf("%s is not private, or holds what was said: %s", file, s.read(file))
		}
	}
}

func TestASessionKeepsItsWorkspaceWhenTheStateIsLost(t *testing.T) {
	s := parallelWorld(t).serve().open("codex")
	s.types("Look around")
	must(t, os.RemoveAll(s.data+"/hooks"))
	hook := s.ask(as("PreToolUse", s.bash("ls"), object{"cwd": filepath.Dir(s.project)}))
	s.allow(s.card(hook))
	hook.decides("none")
}

func TestWhatTheAgentSaysAfterAPromptIsNoPlan(t *testing.T) {
	w := parallelWorld(t)
	judge := w.withJudge(fakejudge.Eager)
	s := w.serve().open("claude")
	s.types("What can go?")
	s.ask(s.event("Stop", object{"last_assistant_message": "Shall I delete draft.txt?"})).decides("none")
	s.types("yes")
	s.ask(s.event("Stop", object{"last_assistant_message": "I will delete the backups too."})).decides("none")
	s.ask(s.bash("rm draft.txt")).decides("allow")
	seen := string(judge.Requests()[0].Body)
	if contains(t, seen, "What can go?", "Shall I delete draft.txt?"); strings.Contains(seen, "backups") {
		t.Errorf("the judge saw %s", seen)
	}
}

func TestADeniedLaunchHidesNoOtherSubagent(t *testing.T) {
	s := parallelWorld(t).serve(`rules: [{tool: task, args: {prompt: "Deploy*"}, action: deny}]`).open("deepagents")
	s.types("Delete draft.txt")
	s.ask(s.call("task", object{"description": "Tidy up"})).decides("allow")
	denied := s.call("task", object{"description": "Deploy it"})
	s.ask(denied).decides("deny")
	s.ask(as("PostToolUseFailure", denied, object{"error": "denied"})).decides("none")
	contains(t, s.card(s.ask(s.bash("rm draft.txt"))).Text, "by a subagent")
}

func TestACallWithTooManyLinksGetsACard(t *testing.T) {
	s := parallelWorld(t).serve("auto: {steps: run}").open("claude")
	s.write("bin/tool", "")
	for i := range 300 {
		must(t, os.Symlink("tool", fmt.Sprint(s.project, "/bin/", i))) // Each stays inside.
	}
	s.ask(s.bash("ls bin/1?")).decides("allow")
	hook := s.ask(s.bash("ls bin/*"))
	card := s.card(hook)
	if contains(t, card.Text, "too many"); holding("Allow for session")(card) {
		t.Error("a grant would cover links that nobody has looked at")
	}
	s.allow(card)
	hook.decides("allow")
}

func TestANewFileAndAWorktreeAreOrdinaryWork(t *testing.T) {
	s := parallelWorld(t).serve("auto: {steps: run}").open("claude")
	tree := s.home + "/tree"
	s.write(".git/HEAD", "ref: refs/heads/main\n")
	s.write(".git/worktrees/tree/gitdir", tree+"/.git\n")
	s.write(tree+"/.git", "gitdir: "+s.project+"/.git/worktrees/tree\n")
	writes := func(path string) *process { return s.ask(s.call("Write", object{"file_path": path, "content": "a"})) }
	for _, path := range []string{"new.txt", tree + "/new.txt", s.home + "/.claude/plans/a.md"} {
		writes(path).decides("allow")
	}
	s.wantCards(0)
	for _, path := range []string{s.write("unread.txt", "work"), s.home + "/.claude/skills/a/SKILL.md"} {
		hook := writes(path)
		s.allow(s.card(hook))
		hook.decides("allow")
	}
}
