package agents

import (
	"fmt"
	"strings"
	"testing"
)

func TestAHookedCallWaitsForApproversAndReportsItsResult(t *testing.T) {
	t.Parallel()
	const approver = owner + 1
	w := newWorld(t).serve(fmt.Sprintf(`groups: {leads: {members: ["telegram:%d"]}}`, approver),
		`rules: [{command: "make deploy", action: ask, approvers: leads}]`)
	hook := func(event, more string) *process {
		cmd := w.command(binary, "hook", "claude")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s", "cwd": %q, `+
			`"tool_use_id": "t1", "tool_name": "Bash", "tool_input": {"command": "make deploy"}%s}`, event, w.project, more))
		return w.start(cmd)
	}
	w.chat = w.telegram.Chat(fmt.Sprint("telegram:", approver))
	asking := hook("PreToolUse", "")
	card := w.card(asking)
	data, _ := card.Button("Allow once")
	w.telegram.Press(approver, card, data)
	contains(t, asking.succeeds().output(), `"allow"`)

	hook("PostToolUseFailure", `, "error": "Exit code 2"`).succeeds()
	contains(t, w.start(w.command(binary, "audit", "--csv")).succeeds().output(), fmt.Sprintf(",telegram:%d,", approver), ",failed,")
}
