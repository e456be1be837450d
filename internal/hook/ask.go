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
	of, err := x.fingerprint()
	if err != nil {
		return noOpinion, err
	}
	var a attempt
	// Without its state a call is still gated, at worst with a needless card.
	s, _ := x.remember(func(s *state) {
		x.followTranscript(s)
		a = x.attemptAt(of, s)
	})
	x.toolUseID = a.ToolUseID
	if x.agent.complete != nil {
		if x.input, err = x.agent.complete(ctx, x.event); err != nil {
			return noOpinion, err
		}
	}
	c := x.agent.translate(x.event, s)
	c.ID, c.Claim, c.Subagent = a.ID, a.Claim, c.Subagent || len(s.Subagents) > 0
	ownTool := c.OwnState && c.Tool != "task"
	if x.kind == askedAgain && ownTool {
		return noOpinion, nil // Here the agent's prompt is the tool: a question, or a plan to approve.
	}
	outcome, err := x.submit(ctx, s, c)
	if err == nil && x.agent.widen != nil && x.agent.widen(x.event, &c, outcome) {
		c.ID += "-wider"
		outcome, err = x.submit(ctx, s, c)
	}
	if err == nil && outcome.WantsResult {
		x.noteReleased(c.ID)
	}
	if err == nil && x.kind == called {
		err = x.noteAllowed(a, c)
	}
	switch {
	case err != nil, outcome.Reason == "unchecked", ownTool:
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
		if kept := s.attempt(a.ID); kept != nil && kept.AllowedAt.IsZero() {
			kept.AllowedAt = time.Now()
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
	a := attempt{Of: of, ToolUseID: x.toolUseID, ID: x.agent.Name + "-" + rand.Text(), Claim: rand.Text()}
	if x.agent.asksAgain() && a.ToolUseID != "" {
		s.Attempts = append(s.Attempts, a)
	}
	return a
}

func (x exchange) submit(ctx context.Context, s state, c call) (gate.Outcome, error) {
	events := x.waiting(ctx, s)
	if x.agent.settle != nil && x.subagent == "" && x.turn != "" && !slices.Contains(s.Turns, x.turn) {
		events = append(events, uncounted(digest("unseen", x.turn), unshown))
	}
	if task, _ := c.Args["prompt"].(string); c.Tool == "task" && task != "" && !x.agent.reportsTasks {
		events = append(events, client.Event{Type: "subagent_prompt", Text: ends(task)})
	}
	c.Sight = client.Look(c.Call)
	outcome, err := x.api.Ask(ctx, x.sessionOf(s), events, c.Call, x.tell)
	if err != nil {
		return outcome, err
	}
	x.delivered(s.Prompts)
	return outcome, client.Consent(outcome, c.Facts(), client.Look(c.Call).Facts())
}
