package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nod/cards"
	"nod/internal/client"
	"nod/internal/gate"
)

// inTerminal reports whether Claude Code shows its own interface, as it does not under -p or the SDK.
func inTerminal(x exchange) bool {
	return Getenv(x.Environ, "CLAUDE_CODE_ENTRYPOINT") == "cli" && Getenv(x.Environ, "CLAUDE_CODE_SESSION_ATTENDED") == "1"
}

// typedLately reports whether the owner's latest prompt was typed, and not given by a program.
func typedLately(x exchange) bool {
	for r := range rows(x.transcript) {
		if r.startsTurn() && r.byOwner() {
			return r.PromptSource != "sdk" && r.TurnOrigin != "sdk"
		}
	}
	return false
}

// claudeRelay needs the hook to be registered with asyncRewake, which makes this status wake the session.
var claudeRelay = relay{
	ready: inTerminal,
	send: func(_ context.Context, _ exchange, prompt string) (response, error) {
		return response{wake: prompt}, nil
	},
}

var claudeDesk = desk{
	ready:    onlyAPersonAnswers,
	ask:      func(reason string) object { return preToolUse("ask", reason) },
	answered: claudeAnswered,
}

// onlyAPersonAnswers holds in the modes where a hook's "ask" is known to force a prompt. In auto mode
// that is known only from the tested version on.
func onlyAPersonAnswers(x exchange) bool {
	version := make([]int, 3)
	_, err := fmt.Sscanf(Getenv(x.Environ, "AI_AGENT"), "claude-code_%d-%d-%d", &version[0], &version[1], &version[2])
	recent := err == nil && slices.Compare(version, []int{2, 1, 358}) >= 0
	return inTerminal(x) && (listed("default acceptEdits plan", x.mode) || x.mode == "auto" && recent)
}

func claudeAnswered(transcript, toolUseID string) (answered, yes bool) {
	const maxLines = 64
	lines := 0
	for line := range backwards(transcript) {
		if lines++; lines > maxLines {
			break
		}
		var r struct {
			Type, ToolUseID string
			Call            struct{ ID string }
		}
		if !bytes.Contains(line, []byte(toolUseID)) || json.Unmarshal(line, &r) != nil {
			continue
		}
		switch {
		case r.Type == "call-started" && r.ToolUseID == toolUseID:
			return true, true
		case r.Type == "declined-call" && r.Call.ID == toolUseID:
			return true, false
		case r.Type == "assistant": // It made the call. Some providers repeat their ids.
			return false, false
		}
	}
	return false, false
}

var claudeQuestion = &asking{
	questions: listedQuestions,
	receipts: func(e event, asked []question) []client.Event {
		var result struct {
			Answers      map[string]string
			AfkTimeoutMs *float64 // Set when the dialog gave up waiting.
		}
		if convert(e.response, &result); result.AfkTimeoutMs != nil {
			return nil
		}
		return picks(asked, func(_ int, q question) string { return result.Answers[q.Question] })
	},
	answer: func(e event, asked []question, answers []gate.Answer) object {
		picked, input := object{}, maps.Clone(e.input)
		for i, q := range asked {
			picked[q.Question] = q.chosen(answers[i])
		}
		input["answers"] = picked
		delete(input, "annotations") // They would pass for the owner's notes.
		return permission(object{"behavior": "allow", "updatedInput": input})
	},
}

var claudePlan = &asking{
	questions: func(input object) []question {
		if plan, _ := input["plan"].(string); strings.TrimSpace(plan) != "" {
			return []question{{Question: plan, plan: true}}
		}
		return nil
	},
	receipts: func(e event, _ []question) []client.Event {
		var result struct {
			Plan                            string
			IsAgent, AwaitingLeaderApproval bool
		}
		convert(e.response, &result)
		if strings.TrimSpace(result.Plan) == "" || len(result.Plan) > maxPromptBytes ||
			result.IsAgent || result.AwaitingLeaderApproval {
			return nil
		}
		return []client.Event{{Type: "answer", Plan: result.Plan}}
	},
	answer: func(e event, _ []question, answers []gate.Answer) object {
		if answers[0].Selected == cards.ApprovePlan {
			return permission(object{"behavior": "allow", "updatedInput": e.input})
		}
		how := cmp.Or(answers[0].Text, "Ask them what to change.")
		return permission(object{"behavior": "deny", "message": "The user wants you to keep planning. " + how})
	},
}
