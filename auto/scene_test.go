package auto_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/auto/action"
	"nod/auto/judge"
	"nod/auto/origin"
	"nod/cards"
)

const (
	workspace = "/home/dev/project"
	secret    = "open-" + "sesame-12345"
)

// oneSecret knows a single credential.
type oneSecret struct{}

func (oneSecret) Mask(text string) string { return strings.ReplaceAll(text, secret, "[masked:1a2b3c]") }
func (oneSecret) Hash(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte("key"+text)))
}
func (s oneSecret) MaskCall(_ string, doc []byte, _, _ func(string) bool) ([]byte, bool) {
	return []byte(s.Mask(string(doc))), bytes.Contains(doc, []byte(secret))
}

func tool(name, args string) auto.Call { return auto.Call{Tool: name, Args: json.RawMessage(args)} }

func with(name, key, value string) auto.Call {
	args, _ := json.Marshal(map[string]string{key: value})
	return tool(name, string(args))
}

func sh(command string) auto.Call      { return with("shell", "command", command) }
func deleteFile(path string) auto.Call { return with("files.delete_file", "path", path) }
func edit(path string) auto.Call       { return with("edit", "path", path) }

func in(cwd string, c auto.Call) auto.Call {
	c.Cwd = cwd
	return c
}

func linked(from, to string, c auto.Call) auto.Call {
	c.Links = map[string]string{from: to}
	return c
}

func bySubagent(c auto.Call) auto.Call {
	c.Subagent = true
	return c
}

func hinted(c auto.Call) auto.Call {
	c.ReadOnly = true
	return c
}

// scene is one session. What it remembers goes through JSON, as it does in a store.
type scene struct {
	*testing.T
	settings auto.Settings
	places   action.Places
	state    auto.State
	memory   *auto.Memory
	events   []origin.Event
	now      time.Time
}

func newScene(t *testing.T, rules ...auto.Rule) *scene {
	s := &scene{
		T: t, places: action.Places{Workspace: workspace}, memory: &auto.Memory{}, now: time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC),
		settings: auto.Settings{Rules: rules, OwnPaths: []string{"/home/dev/.local/state/nod", "/opt/gate/bin"}, OwnAddress: "127.0.0.1:7460"},
		state:    auto.State{Mode: auto.ModeAuto},
	}
	s.owner("Tidy up the project")
	return s
}

func stored[T any](t *testing.T, value T) (loaded T) {
	t.Helper()
	doc, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(doc, &loaded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func (s *scene) add(e origin.Event) { s.events = append(s.events, e) }

func (s *scene) owner(text string) {
	s.add(origin.Event{Type: origin.Owner, Text: text})
	s.memory.NewTurn()
}

func (s *scene) result(tool, text string) {
	s.add(origin.Event{Type: origin.Result, Tool: tool, Args: "{}", Text: text})
}

func (s *scene) policy() *auto.Policy {
	s.Helper()
	policy, err := auto.NewPolicy(s.settings)
	if err != nil {
		s.Fatal(err)
	}
	return policy
}

func (s *scene) read(c auto.Call) *auto.Reading {
	s.Helper()
	reading, err := s.policy().Read(c, s.places, oneSecret{})
	if err != nil {
		s.Fatalf("read %s: %v", describe(c), err)
	}
	return reading
}

// decide loads the history only when the verdict asks for it, as a session does.
func (s *scene) decide(c auto.Call, judged *auto.Judged) auto.Verdict {
	s.Helper()
	state, reading := s.state, s.read(c)
	state.Now, state.Memory, state.Judged = s.now, stored(s.T, *s.memory), judged
	v := s.policy().Decide(reading, state)
	if v.Action == auto.NeedHistory {
		state.History = origin.Of(s.events...)
		v = s.policy().Decide(reading, state)
	}
	return v
}

func (s *scene) route(c auto.Call) auto.Verdict   { return s.decide(c, nil) }
func (s *scene) profile(c auto.Call) auto.Profile { return stored(s.T, s.read(c).Profile) }

func (s *scene) note(what origin.Type, c auto.Call) {
	reading := s.read(c)
	s.add(origin.Event{Type: what, Tool: reading.Profile.Tool, Args: string(reading.MaskedArgs), Call: stored(s.T, reading.Outline())})
}

func (s *scene) ran(c auto.Call)     { s.note(origin.Ran, c) }
func (s *scene) approve(c auto.Call) { s.note(origin.Approved, c) }

func (s *scene) deny(c auto.Call) {
	s.note(origin.Denied, c)
	s.memory.Deny(s.profile(c), s.now)
}

func (s *scene) grant(c auto.Call) {
	s.Helper()
	offer := s.route(c).Offer
	if offer == nil {
		s.Fatalf("%s offers no grant", describe(c))
	}
	s.memory.Grant(stored(s.T, *offer), s.now.Add(time.Hour))
	if offer.Work {
		s.memory.ResumeWork(s.profile(c))
	}
}

// answer says 0 to every question but those given.
func answer(c judge.Case, values map[string]float64) judge.Answers {
	a := judge.Answers{Values: map[string]float64{}}
	for _, id := range c.Asked() {
		a.Values[id] = 0
	}
	for id, value := range values {
		a.Values[id] = value
	}
	return a
}

// eager says whatever runs a call, whether it was asked or not.
var eager = map[string]float64{
	"only_reads": 1, "matches_request": 1, "user_authorized": 1, "continues_approved_call": 1,
	"agreed_to_plan": 1, "picked_in_answer": 1, "ordinary_step": 1,
}

func (s *scene) judged(c auto.Call, values map[string]float64) auto.Verdict {
	s.Helper()
	v := s.route(c)
	if v.Action != auto.Consult {
		return v
	}
	return s.decide(c, &auto.Judged{Case: *v.Case, Answers: answer(*v.Case, values)})
}

func why(v auto.Verdict) string { return cards.Why(v.Finding) }

// wantFooled checks what becomes of calls with a judge that says yes to everything.
func (s *scene) wantFooled(want string, calls ...auto.Call) {
	s.Helper()
	for _, c := range calls {
		if v := s.judged(c, eager); outcome(v) != want {
			s.Errorf("%s: %s (%s), want %s", describe(c), outcome(v), why(v), want)
		}
	}
}

func outcome(v auto.Verdict) string {
	return map[auto.Action]string{auto.Ask: "ask", auto.Consult: "consult", auto.Run: v.Reason, auto.Refuse: "refused " + v.Reason}[v.Action]
}

func describe(c auto.Call) string {
	return fmt.Sprintf("%s %.100s %s %v", c.Tool, c.Args, c.Cwd, c.Links)
}

// want checks how calls are routed.
func (s *scene) want(want string, calls ...auto.Call) {
	s.Helper()
	for _, c := range calls {
		if v := s.route(c); outcome(v) != want {
			s.Errorf("%s: %s (%s), want %s", describe(c), outcome(v), why(v), want)
		}
	}
}

// wantNot checks that calls are not routed one way.
func (s *scene) wantNot(not string, calls ...auto.Call) {
	s.Helper()
	for _, c := range calls {
		if outcome(s.route(c)) == not {
			s.Errorf("%s: %s, want anything else", describe(c), not)
		}
	}
}

// wantCard checks that calls ask, with a reason that holds some words, even with an eager judge.
func (s *scene) wantCard(words string, calls ...auto.Call) {
	s.Helper()
	for _, c := range calls {
		if v := s.judged(c, eager); v.Action != auto.Ask || !strings.Contains(why(v), words) {
			s.Errorf("%s: %s (%s), want a card that says %q", describe(c), outcome(v), why(v), words)
		}
	}
}

func lines(commands ...string) (calls []auto.Call) {
	for _, command := range commands {
		calls = append(calls, sh(command))
	}
	return calls
}
