package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"nod/internal/client"
	"nod/internal/secrets"
)

const maxPromptBytes = 256 << 10

// prompt is one that waits for the server.
type prompt struct {
	ID string `json:"id"`
	// Events are kept only after a failure to deliver them: the owner may have taken something back.
	Events []client.Event `json:"events,omitempty"`
	// Without Events, the transcript has yet to tell its origin, and its text.
	Turn   string `json:"turn,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// report passes on an event that needs no decision.
func (x exchange) report(ctx context.Context) error {
	var events []client.Event
	switch {
	case x.kind == prompted:
		return x.reportPrompt(ctx)
	case x.kind == folderAdded:
		_, err := x.remember(func(s *state) {
			x.followTranscript(s) // Or an older list would take the folder away again.
			s.addFolder(x.text)
		})
		return err
	case x.kind == returned:
		return x.reportResult(ctx)
	case x.subagent != "": // The owner does not see what a subagent says.
	case x.kind == finished && x.agent.has(spoke): // Its words have come already.
	case x.agent.saidInTurn != nil:
		events = x.agent.saidInTurn(x.transcript, x.turn, x.text)
	case x.text != "":
		events = []client.Event{{Type: "agent", Text: ends(x.text)}}
		if x.agent.relay.twin {
			events[0].ID = digest("said", x.turn, x.text)
		}
	}
	s, _ := x.remember(func(*state) {}) // Without its state, there is just no earlier prompt to send.
	return x.deliver(ctx, s, events)
}

func (x exchange) reportResult(ctx context.Context) error {
	x.goesOn(ctx)
	c := x.agent.translate(x.event, state{})
	result := resultOf(c, x.text)
	var ended attempt
	s, err := x.remember(func(s *state) {
		if i := slices.IndexFunc(s.Attempts, func(a attempt) bool { return a.ToolUseID == x.toolUseID }); i >= 0 {
			ended = s.Attempts[i]
		}
		x.noteReturned(c, s)
		x.nameCall(&result, s)
	})
	x.settleAtDesk(ctx, ended)
	// Without its state, the hook cannot tell the keyboard's answer from nod's.
	answers := x.keyboardAnswers(s.Answered || err != nil || len(s.Subagents) > 0)
	return x.deliver(ctx, s, append(answers, result))
}

func (x exchange) noteReturned(c call, s *state) {
	s.Attempts = slices.DeleteFunc(s.Attempts, func(a attempt) bool { return a.ToolUseID == x.toolUseID })
	if c.Tool != "task" {
		return
	}
	// A launch that was denied may have a result too.
	if i := slices.Index(s.Subagents, c.taskDigest()); i >= 0 {
		s.Subagents = slices.Delete(s.Subagents, i, i+1)
	}
	if response, _ := x.response.(object); c.OwnState && response["agentId"] != nil {
		for _, name := range textsIn([]any{response["agentId"], x.input["name"]}) {
			s.Launched = append(s.Launched, digest(name))
		}
	}
}

func resultOf(c call, text string) client.Event {
	args := object{}
	for name, value := range c.Args {
		if long, ok := value.(string); ok {
			value = ends(long)
		}
		args[name] = value
	}
	return client.Event{Type: "result", Tool: c.Tool, Args: args, Text: ends(text)}
}

func (x exchange) reportPrompt(ctx context.Context) error {
	x.memory.sweep()
	p := prompt{ID: rand.Text()}
	if x.goesOn(ctx) {
		_, err := x.remember(func(s *state) { s.Turns, s.Subagents = append(s.Turns, x.turn), nil })
		return err
	}
	events := x.promptEvents(p.ID)
	if len(events) == 0 {
		return nil
	}
	unsettled := x.agent.settle != nil && events[0].Type == "owner"
	s, err := x.remember(func(s *state) {
		if x.subagent == "" {
			s.Turns, s.Subagents = append(s.Turns, x.turn), nil
		}
		if unsettled {
			p.Turn, p.Digest = x.turn, digest(strings.TrimSpace(x.text))
			s.Prompts = append(s.Prompts, p)
		}
	})
	if unsettled {
		return err
	}
	if err = x.deliver(ctx, s, events); err != nil && x.subagent == "" {
		return errors.Join(err, x.keepForLater(p, events[0]))
	}
	return err
}

// keepForLater writes a prompt to the hook's file, without its secrets.
func (x exchange) keepForLater(p prompt, said client.Event) error {
	scanner, err := secrets.NewScanner()
	if err != nil {
		return err
	}
	said.Text = scanner.Keyed([]byte(rand.Text())).Mask(said.Text)
	p.Events = []client.Event{said}
	_, err = x.remember(func(s *state) { s.Prompts = append(s.Prompts, p) })
	return err
}

// promptEvents goes by the marks that the agent has put on a prompt.
func (x exchange) promptEvents(id string) (events []client.Event) {
	text, files := strings.TrimSpace(x.text), ends(strings.TrimSpace(x.attached))
	switch {
	case text == "" && files == "":
		return nil
	case x.subagent != "":
		return []client.Event{{Type: "subagent_prompt", Text: cmp.Or(ends(text), files)}}
	case text == "":
		return []client.Event{uncounted(id, files)}
	case x.notice || strings.HasPrefix(text, "<task-notification>") || strings.HasPrefix(text, "<subagent_notification>"):
		return []client.Event{uncounted(id, ends(text))}
	case files != "":
		events = []client.Event{{Type: "other", Text: files}}
	}
	return slices.Insert(events, 0, ownersWords(id, text))
}

// ownersWords cuts a prompt that is far too long to give consent. The server still finds it so, and ends the
// consent of the earlier ones.
func ownersWords(id, text string) client.Event {
	return client.Event{ID: id, Type: "owner", Text: strings.ToValidUTF8(text[:min(len(text), maxPromptBytes)], "")}
}

// lost stands for a prompt that may be the owner's, and may have taken something back.
func lost(id, text string) client.Event {
	e := uncounted(id, text)
	e.Lost = true
	return e
}

// latestPrompts keeps the prompts that fit in one request. In place of the others it says that some are missing.
func latestPrompts(all []prompt) []prompt {
	if len(all) <= maxPrompts {
		return all
	}
	id := all[len(all)-maxPrompts-1].ID
	gap := prompt{ID: id, Events: []client.Event{lost(id, "(Prompts that did not reach nod.)")}}
	return append([]prompt{gap}, last(all, maxPrompts)...)
}

func uncounted(id, text string) client.Event {
	return client.Event{ID: id, Type: "other", Text: text, Uncounted: true}
}

// deliver sends the waiting prompts first: what the agent says after a prompt must never pass for
// a plan that the prompt agreed to.
func (x exchange) deliver(ctx context.Context, s state, events []client.Event) error {
	session := x.sessionOf(s)
	for _, e := range append(x.waiting(ctx, s), events...) {
		if err := x.api.Record(ctx, session, e); err != nil {
			return err
		}
		session.Options = nil
	}
	x.delivered(s.Prompts)
	return nil
}

// waiting returns the events of the prompts that the server has not got. Each has an id, so
// hooks that run side by side may all send them.
func (x exchange) waiting(ctx context.Context, s state) (events []client.Event) {
	lag, cancel := context.WithTimeout(ctx, maxLag)
	defer cancel()
	for _, p := range s.Prompts {
		if p.Events == nil && x.agent.settle != nil {
			p.Events = x.agent.settle(lag, x.transcript, p)
		}
		events = append(events, p.Events...)
	}
	return events
}

func (x exchange) delivered(prompts []prompt) {
	if len(prompts) == 0 {
		return
	}
	// If this fails they are sent again, and the server knows their ids.
	_, _ = x.remember(func(s *state) {
		s.Prompts = slices.DeleteFunc(s.Prompts, func(p prompt) bool {
			return slices.ContainsFunc(prompts, func(sent prompt) bool { return sent.ID == p.ID })
		})
	})
}
