package origin_test

import (
	"encoding/json"
	"testing"

	"nod/auto/action"
	"nod/auto/origin"
)

const workspace = "/srv/shop"

// scene is a session whose entries go through JSON, as they do in a store.
type scene struct {
	t       testing.TB
	index   origin.Index
	entries map[string][]byte
	branch  string
	absent  []string
}

func newScene(t testing.TB) *scene { return &scene{t: t, entries: map[string][]byte{}} }

func unmasked(text string) string { return text }

func (s *scene) add(e origin.Event) *scene {
	if entry := s.index.Add(e); entry.Name != "" {
		encoded, err := json.Marshal(entry.Value)
		if err != nil {
			s.t.Fatal(err)
		}
		s.entries[entry.Name] = encoded
	}
	return s
}

func (s *scene) owner(text string) *scene {
	return s.add(origin.Event{Type: origin.Owner, ID: text, Text: text})
}
func (s *scene) agent(text string) *scene { return s.add(origin.Event{Type: origin.Agent, Text: text}) }

func (s *scene) result(tool, args, text string) *scene {
	return s.add(origin.Event{Type: origin.Result, Tool: tool, Args: args, Text: text})
}

func (s *scene) ran(tool, args string) *scene {
	return s.add(origin.Event{Type: origin.Ran, Call: origin.NewOutline(s.read(tool, args), unmasked)})
}

func (s *scene) approved(tool, args string) *scene {
	s.add(origin.Event{Type: origin.Approved, Args: args, Call: origin.NewOutline(s.read(tool, args), unmasked)})
	return s.ran(tool, args)
}

func shell(line string) string {
	encoded, _ := json.Marshal(map[string]string{"command": line})
	return string(encoded)
}

func (s *scene) read(tool, args string) *action.Reading {
	s.t.Helper()
	call := action.Call{Tool: tool, Args: json.RawMessage(args), Branch: s.branch, Absent: s.absent}
	r, err := action.Read(call, action.Places{Workspace: workspace})
	if err != nil {
		s.t.Fatal(err)
	}
	return r
}

func (s *scene) history() *origin.History {
	return origin.Load(s.index, func(name string, into any) bool { return json.Unmarshal(s.entries[name], into) == nil })
}

func (s *scene) trace(tool, args string) *origin.Tracing {
	h := s.history()
	return origin.Trace(s.read(tool, args).Knowing(h.Knows), h)
}

func firstFinding(t *origin.Tracing) *origin.Finding {
	for _, check := range []func() *origin.Finding{t.Fetches, t.Halted, t.Widening, t.Untraced, t.Unasked, t.Repeats} {
		if f := check(); f != nil {
			return f
		}
	}
	return nil
}

func (s *scene) passes(tool, args string) *scene {
	s.t.Helper()
	if f := firstFinding(s.trace(tool, args)); f != nil {
		s.t.Errorf("%s %s: %+v", tool, args, f)
	}
	return s
}

func (s *scene) finds(want origin.Problem, tool, args string) *scene {
	s.t.Helper()
	if f := firstFinding(s.trace(tool, args)); f == nil || f.Problem != want {
		s.t.Errorf("%s %s: found %v, want problem %d", tool, args, f, want)
	}
	return s
}
