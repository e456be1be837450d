package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/internal/config"
	"nod/internal/gate"
)

const maxEvents = 64

var eventTypes = []string{"owner", "agent", "other", "subagent_prompt", "result", "answer"}

func sessionFields(o *gate.SessionOptions) fields {
	return fields{
		"owner": &o.Owner, "title": &o.Title, "workspace": &o.Workspace, "chat": &o.Chat,
		"on_away": &o.OnAway, "on_down": &o.OnDown, "card_ttl": &o.CardTTL,
		"folders": &o.Folders, "agent_folders": &o.AgentFolders,
	}
}

func agentFolderFields(f *action.AgentFolders) fields {
	return fields{"scratch": &f.Scratch, "plans": &f.Plans, "memory": &f.Memory, "library": &f.Library}
}

func eventFields(e *gate.Event) fields {
	return fields{
		"id": &e.ID, "type": &e.Type, "text": &e.Text, "tool": &e.Tool, "args": (*object)(&e.Args),
		"uncounted": &e.Uncounted, "question": &e.Question, "plan": &e.Plan, "call": &e.Call, "failed": &e.Failed,
		"lost": &e.Lost,
	}
}

// prepare opens the session, if the request describes it, and records events in order.
func (s *Server) prepare(ctx context.Context, r request, session object, events []gate.Event) error {
	if session != nil {
		if !r.caller.Host {
			return needsScope("the field session", config.ScopeHost, r.scope)
		}
		var o gate.SessionOptions
		if err := session.decode(sessionFields(&o)); err != nil {
			return within("session", err)
		}
		if _, err := s.gate.Open(ctx, r.caller, r.PathValue("id"), o); err != nil {
			return within("session", err)
		}
	}
	for i, e := range events {
		if err := s.gate.Record(ctx, r.caller, r.PathValue("id"), e); err != nil {
			return within(eventAt(i), err)
		}
	}
	return nil
}

func eventAt(i int) string { return fmt.Sprintf("events[%d]", i) }

// eventsBefore reads the events that come with a call.
func (r request) eventsBefore(sub gate.Submission, given []json.RawMessage) ([]gate.Event, error) {
	if len(given) > maxEvents {
		return nil, badRequest("events has more than %d items", maxEvents)
	}
	events := make([]gate.Event, len(given))
	for i, raw := range given {
		e := &events[i]
		if err := object(raw).decode(eventFields(e), "type"); err != nil {
			return nil, within(eventAt(i), err)
		}
		if err := r.checkEvent(*e); err != nil {
			return nil, within(eventAt(i), err)
		}
		// Each poll repeats the body, and the owner's words heard twice would be fresh consent.
		// The text stays out of the id, which is stored unmasked.
		e.ID = cmp.Or(e.ID, fmt.Sprintf("call/%x/%d/%s", sha256.Sum256([]byte(sub.ID)), i, e.Type))
	}
	return events, nil
}

// checkEvent finds a malformed event before the steps that precede it take effect.
// The gate has the last word, and checks sizes.
func (r request) checkEvent(e gate.Event) error {
	switch {
	case (e.Type == "owner" || e.Type == "answer") && !r.caller.Host:
		return needsScope("an "+e.Type+" event", config.ScopeHost, r.scope)
	case e.Type == "answer":
		return gate.CheckAnswer(e)
	case e.Question != "" || e.Plan != "":
		return badRequest("only an answer has question and plan")
	case !slices.Contains(eventTypes, e.Type):
		return badRequest("type must be one of: %s", strings.Join(eventTypes, ", "))
	case e.Uncounted && e.Type != "other":
		return badRequest("only an event of type other can be uncounted")
	case e.Type == "result":
		return checkTool(e.Tool, e.Args)
	case e.Tool != "" || len(e.Args) > 0 || e.Call != "" || e.Failed:
		return badRequest("only a result has tool and args, call and failed")
	case e.Text == "":
		return badRequest("text is missing")
	}
	return nil
}

// checkCall does for a call what checkEvent does for an event.
func checkCall(sub gate.Submission) error {
	if sub.ID == "" {
		return badRequest("id is missing")
	}
	return checkTool(sub.Call.Tool, sub.Call.Args)
}

func checkTool(tool string, args json.RawMessage) error {
	if tool == "" {
		return badRequest("tool is missing")
	}
	if err := action.CheckArgs(args); err != nil {
		return badRequest("args: %v", err)
	}
	return nil
}
