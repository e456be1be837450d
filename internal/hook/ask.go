package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"nod/internal/client"
	"nod/internal/gate"
)

// maxTwinLag is how late a second copy of the hook, from other settings, may ask about the same call.
const maxTwinLag = time.Second

// ask returns an error unless the server allows the call, or lets the agent's own prompt ask too.
func (x exchange) ask(ctx context.Context) (response, error) {
	of, err := x.fingerprint()
	if err != nil {
		return response{}, err
	}
	var a attempt
	s, unkept := x.remember(func(s *state) {
		x.followTranscript(s)
		a = x.attemptAt(of, s)
	})
	x.toolUseID = a.ToolUseID
	if x.agent.complete != nil {
		if x.input, err = x.agent.complete(ctx, x.event); err != nil {
			return response{}, err
		}
	}
	c := x.agent.translate(x.event, s)
	c.ID, c.Claim, c.Subagent = a.ID, a.Claim, c.Subagent || len(s.Subagents) > 0
	if x.kind == askedAgain && c.isOwnTool() {
		return x.putToOwner(ctx, a), nil // Here the agent's prompt is the tool: a question, or a plan to approve.
	}
	// Without its state a call is still gated, but only by its card.
	c.Desk = unkept == nil && s.attempt(a.ID) != nil && x.showsPrompt() && !c.isOwnTool()
	c.Sight = client.Look(c.Call)
	outcome, err := x.submit(ctx, s, a, c)
	if err == nil && x.agent.widen != nil && x.agent.widen(x.event, &c, outcome) {
		c.ID += "-wider"
		c.Sight = client.Look(c.Call)
		outcome, err = x.submit(ctx, s, attempt{}, c)
	}
	if err == nil && outcome.WantsResult {
		x.noteReleased(c.ID)
	}
	if err == nil && x.kind == called {
		err = x.notePassed(a, c, outcome)
	}
	switch {
	case errors.Is(err, errSettled):
		return response{}, nil
	case err != nil:
		return response{}, err
	}
	return x.passing(ctx, c, outcome), nil
}

func (x exchange) showsPrompt() bool {
	return x.kind == called && x.subagent == "" && x.agent.desk.ready != nil && x.agent.desk.ready(x)
}

// passing is the response for a call that is not denied.
func (x exchange) passing(ctx context.Context, c call, outcome gate.Outcome) response {
	if how := x.agent.toolOf(x.event).asks; how != nil && how.answer == nil {
		x.tellOfQuestions(ctx, how.questions(x.input))
	}
	if x.kind == askedAgain && outcome.Reason == "unchecked" && !x.agent.has(stuck) {
		x.tellStuck(ctx, "It needs your permission for "+x.tool+".")
	}
	switch {
	case outcome.Status == gate.Pending:
		return response{body: x.agent.desk.ask("nod asks. " + outcome.Message + " The first answer wins.")}
	case outcome.Reason == "unchecked", c.isOwnTool():
		return response{}
	case x.mode == "plan" && outcome.Reason != "owner" && outcome.Reason != "read":
		return response{} // To allow would lift the owner's plan mode.
	}
	return response{body: x.agent.form.allow(x.kind)}
}

// notePassed fails only if a subagent would then go unnoticed, or a card would be left with nobody waiting.
func (x exchange) notePassed(a attempt, c call, outcome gate.Outcome) error {
	launches, atDesk := c.Tool == "task" && x.agent.hidesSubagents, outcome.Status == gate.Pending
	_, err := x.remember(func(s *state) {
		if kept := s.attempt(a.ID); kept != nil && kept.AllowedAt.IsZero() {
			kept.AllowedAt, kept.Facts, kept.AtDesk = time.Now(), factsOf(c), atDesk
		}
		if launches {
			s.Subagents = append(s.Subagents, c.taskDigest())
		}
		if x.agent.toolOf(x.event).asks != nil && x.subagent == "" {
			s.Answered = false
		}
	})
	if launches || atDesk {
		return err
	}
	return nil
}

func factsOf(c call) string { return digest(fmt.Sprint(c.Facts())) }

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

// submit returns no error if the call is allowed, or if it waits and the agent's own prompt may answer it.
func (x exchange) submit(ctx context.Context, s state, a attempt, c call) (outcome gate.Outcome, err error) {
	if a.AtDesk && x.kind == askedAgain {
		outcome, err = x.awaitBesideDesk(ctx, s, a, c)
	} else {
		outcome, err = x.post(ctx, s, c)
	}
	switch {
	case err != nil:
		return outcome, err
	case outcome.Status == gate.Pending && c.Desk:
		return outcome, nil
	case outcome.Status == gate.Allowed && x.kind == askedAgain && a.Facts != "" && a.Facts != factsOf(c):
		return outcome, client.ErrChanged
	}
	return outcome, client.Consent(outcome, c.Facts(), client.Look(c.Call).Facts())
}

// post sends a call, after the prompts that the server has not got.
func (x exchange) post(ctx context.Context, s state, c call) (gate.Outcome, error) {
	events := x.eventsBefore(ctx, s, c)
	if len(s.Prompts) > 0 && x.agent.settle != nil { // That has waited for the transcript, which may list folders too.
		if later, err := x.remember(x.followTranscript); err == nil {
			s.Added = later.Added
		}
	}
	outcome, err := x.api.Ask(ctx, x.sessionOf(s), events, c.Call, x.tell)
	if err == nil {
		x.delivered(s.Prompts)
	}
	return outcome, err
}

func (x exchange) eventsBefore(ctx context.Context, s state, c call) []client.Event {
	events := x.waiting(ctx, s)
	if x.agent.settle != nil && x.subagent == "" && x.turn != "" && !slices.Contains(s.Turns, x.turn) {
		events = append(events, uncounted(digest("unseen", x.turn), unshown))
	}
	if task, _ := c.Args["prompt"].(string); c.Tool == "task" && task != "" && !x.agent.reportsTasks {
		events = append(events, client.Event{Type: "subagent_prompt", Text: ends(task)})
	}
	return events
}
