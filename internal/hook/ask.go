package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"nod/internal/client"
	"nod/internal/gate"
)

// maxTwinLag is how late a second copy of the hook, from other settings, may ask about the same call.
const maxTwinLag = time.Second

// ask returns an error unless the server allows the call.
func (x exchange) ask(ctx context.Context) (verdict, error) {
	t := x.agent.toolOf(x.event)
	if x.kind == askedAgain && t.own && t.fixed == "" {
		return noOpinion, nil // Here the agent's prompt is the tool: a question, or a plan to approve.
	}
	if x.agent.name == gemini && t.fixed != "" {
		if err := checkGeminiPaths(x.event); err != nil {
			return noOpinion, err
		}
	}
	of, err := x.fingerprint()
	if err != nil {
		return noOpinion, err
	}
	var a attempt
	// Without its state a call is still gated, at worst with a needless card.
	s, _ := x.remember(func(s *state) { a = x.attemptAt(of, s) })
	x.toolUseID = a.ToolUseID
	if x.agent.name == codex && t.fixed == "shell" {
		x.input = shellInput(ctx, x.event)
	}
	c := x.agent.translate(x.event)
	c.ID, c.Claim, c.Subagent = a.ID, a.Claim, c.Subagent || len(s.Subagents) > 0
	outcome, err := x.submit(ctx, s, c)
	if err == nil && x.escapesUnseen(c, outcome) {
		c.ID, c.Args[sandboxArg], c.Args["justification"] = a.ID+"-unconfined", leavesSandbox, x.input["description"]
		outcome, err = x.submit(ctx, s, c)
	}
	if err == nil && x.kind == called {
		err = x.noteAllowed(a, c)
	}
	switch {
	case err != nil, outcome.Reason == "unchecked", t.own && t.fixed == "":
		return noOpinion, err
	case x.planning && outcome.Reason != "owner" && outcome.Reason != "read":
		return noOpinion, nil // To allow would lift the owner's plan mode.
	}
	return allow, nil
}

// noteAllowed fails only if a subagent would then go unnoticed.
func (x exchange) noteAllowed(a attempt, c call) error {
	launches := c.Tool == "task" && x.agent.hidesSubagents
	_, err := x.remember(func(s *state) {
		if i := slices.IndexFunc(s.Attempts, func(b attempt) bool { return b.ID == a.ID }); i >= 0 && s.Attempts[i].AllowedAt.IsZero() {
			s.Attempts[i].AllowedAt = time.Now()
		}
		if launches {
			s.Subagents = append(s.Subagents, c.taskDigest())
		}
	})
	if launches {
		return err
	}
	return nil
}

// fingerprint is the same for both of the agent's questions about one call.
func (x exchange) fingerprint() (string, error) {
	input := maps.Clone(x.input)
	if x.agent.toolOf(x.event).fixed != "" {
		delete(input, "description") // Codex adds one the second time.
	}
	data, err := json.Marshal(input)
	if err != nil {
		return "", fmt.Errorf("encode the tool's input: %w", err)
	}
	return digest(x.turn, x.subagent, x.cwd, x.tool, string(data)), nil
}

// attemptAt finds the call that the agent is asking about again, or notes a new one. The server
// gives the same id and claim the same answer, so the second question needs no second card.
func (x exchange) attemptAt(of string, s *state) attempt {
	for _, a := range slices.Backward(s.Attempts) {
		// Some providers repeat their ids, and a call that is still running has not returned.
		twin := a.ToolUseID == x.toolUseID && (a.AllowedAt.IsZero() || time.Since(a.AllowedAt) < maxTwinLag)
		if a.Of == of && (x.kind == askedAgain || twin) {
			return a
		}
	}
	a := attempt{Of: of, ToolUseID: x.toolUseID, ID: x.agent.name + "-" + rand.Text(), Claim: rand.Text()}
	if x.agent.asksAgain && a.ToolUseID != "" {
		s.Attempts = append(s.Attempts, a)
	}
	return a
}

// escapesUnseen reports whether Codex now gives a reason to leave its sandbox, for a call that
// passed with no card as one that stays inside.
func (x exchange) escapesUnseen(c call, first gate.Outcome) bool {
	return x.agent.name == codex && x.kind == askedAgain && c.Tool == "shell" && x.input["description"] != nil &&
		!showsEscape(c) && first.Reason != "owner" && first.Reason != "unchecked"
}

func (x exchange) submit(ctx context.Context, s state, c call) (gate.Outcome, error) {
	events := x.waiting(ctx, s)
	if x.agent.name == claude && x.subagent == "" && x.turn != "" && !slices.Contains(s.Turns, x.turn) {
		events = append(events, uncounted(digest("unseen", x.turn), unshown))
	}
	// Codex and opencode report a subagent's prompt themselves.
	if task, _ := c.Args["prompt"].(string); c.Tool == "task" && task != "" && x.agent.name != codex && x.agent.name != opencode {
		events = append(events, client.Event{Type: "subagent_prompt", Text: ends(task)})
	}
	c.Links = c.links()
	outcome, err := x.api.Ask(ctx, x.sessionIn(s.Workspace), events, c.Call, x.tell)
	if err != nil {
		return outcome, err
	}
	x.delivered(s.Prompts)
	return outcome, client.Consent(outcome, c.Links, c.links())
}
