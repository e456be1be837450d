package hook

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"nod/auto/action"
	"nod/internal/client"
	"nod/internal/gate"
)

// Codex is OpenAI's Codex CLI.
var Codex = Agent{
	Name: "codex", Title: "Codex", Program: "codex", Tested: "0.177.3",
	Settings: Settings{
		Variable: "CODEX_HOME", Home: ".codex", Project: ".codex", File: "hooks.json", OnFailure: true,
		Todo: "Restart Codex and trust nod's hooks with /hooks, now and after each change. " +
			"Until then it skips them, and calls run unchecked.",
		ProjectTodo: "Trust this project in Codex.",
		Limits: []string{
			"What it types into a running program, such as a shell that was allowed, never reaches a hook.",
			"In a version that ignores onFailure, a call goes on when its hook is killed or missing.",
		},
	},
	Events: commonEvents(
		Event{Name: "Stop", kind: finished}, // A headless run ends without waiting for one in the background.
		Event{Name: "Stop", kind: finished, Background: &Background{Async: true}},
	),
	defaultTimeout: 10 * time.Minute, form: codexForm, reportsTasks: true,
	complete: shellInput, widen: leaveSandbox,
	relay: codexRelay, attended: inCodexTerminal,
	ownFolders: codexFolders, addedFolders: codexAddedFolders,
	tools: sync.OnceValue(codexTools),
}

func codexTools() tools {
	return toolTable(
		tools{
			// All but the command comes from the transcript. The event's cwd is the workdir already.
			"Bash": {
				fixed: "shell", args: "command=command", switches: "tty",
				harmless: "workdir description justification prefix_rule login timeout_ms yield_time_ms max_output_tokens",
			},
			"apply_patch": {fixed: "edit", args: "patch=command", harmless: "description", shape: patchPaths},
			"view_image":  {fixed: "read", args: "path=path", harmless: "detail"},

			"request_user_input": {own: true, asks: codexQuestion},
		},
		// Some models' tools have a namespace, which the hook gets with no separator.
		each(tool{
			fixed: "task", args: "prompt=message", own: true,
			harmless: "agent_type task_name model reasoning_effort service_tier fork_context fork_turns",
		}, "spawn_agent collaborationspawn_agent"),
		each(ownState, `update_plan get_goal update_goal request_user_input_async
			send_message_to_user_async wait_agent list_agents list_agent_models close_agent clocksleep clockcurr_time
			collaborationwait_agent collaborationlist_agents collaborationsend_message collaborationfollowup_task
			collaborationinterrupt_agent`),
		each(judged, "create_goal"),
	)
}

var codexForm = form{
	deny: claudeForm.deny,
	allow: func(k kind) object {
		if k == called {
			return object{} // Codex counts "allow" here as a failed hook.
		}
		return claudeForm.allow(k)
	},
}

// These are how Codex's shell tool asks to run outside the sandbox.
const sandboxArg, leavesSandbox = "sandbox_permissions", "require_escalated"

// leaveSandbox is for when Codex gives a reason to leave its sandbox, for a call that passed with
// no card as one that stays inside.
func leaveSandbox(e event, c *call, first gate.Outcome) bool {
	script, _ := c.Args["script"].(string)
	shown := c.Args[sandboxArg] != nil || strings.Contains(script, leavesSandbox)
	wantsOut := e.kind == askedAgain && c.Tool == "shell" && e.input["description"] != nil
	if !wantsOut || shown || first.Reason == "owner" || first.Reason == "unchecked" {
		return false
	}
	c.Args[sandboxArg], c.Args["justification"] = leavesSandbox, e.input["description"]
	return true
}

func codexFolders(at site) action.AgentFolders {
	return action.AgentFolders{Library: existing(
		at.own("skills"), at.own("memories"), at.inHome(".agents/skills"), at.workspace+"/.codex/skills",
	)}
}

var codexRelay = relay{
	twin: true,
	ready: func(x exchange) bool {
		_, err := exec.LookPath("codex")
		return err == nil && inCodexTerminal(x)
	},
	send: func(ctx context.Context, x exchange, prompt string) (response, error) {
		queue := exec.CommandContext(ctx, "codex", "queue", "--thread="+x.session, "--message="+prompt)
		if output, err := queue.CombinedOutput(); err != nil {
			return response{}, fmt.Errorf("give Codex the owner's reply: %w: %.200s", err, output)
		}
		return response{}, nil
	},
}

var codexQuestion = &asking{
	questions: listedQuestions,
	receipts: func(e event, asked []question) []client.Event {
		var result struct {
			Answers map[string]struct{ Answers []string }
		}
		convert(e.response, &result)
		return picks(asked, func(_ int, q question) string { return strings.Join(result.Answers[q.ID].Answers, ", ") })
	},
}
