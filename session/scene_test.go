package session_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/auto/action"
	"nod/auto/judge"
	"nod/auto/origin"
	"nod/cards"
	"nod/presence"
	"nod/session"
)

const (
	chat   = "telegram:1"
	secret = "SECRET"
)

var (
	owner    = session.Person{Name: "dev", Account: "telegram:1", Shown: "dev"}
	delegate = session.Person{Name: "kim", Account: "telegram:2", Shown: "kim"}
	stranger = session.Person{Account: "telegram:9"}
)

// plainSecrets masks one word.
type plainSecrets struct{}

func (plainSecrets) Mask(text string) string { return strings.ReplaceAll(text, secret, "[masked]") }
func (plainSecrets) Hash(text string) string { return session.HashID(text)[:22] }
func (p plainSecrets) MaskCall(_ string, doc []byte, _, _ func(string) bool) ([]byte, bool) {
	return []byte(p.Mask(string(doc))), strings.Contains(string(doc), secret)
}

// scene keeps one session as a store would, on a clock of its own.
type scene struct {
	*testing.T
	now      time.Time
	life     string
	data     []byte
	entries  map[string][]byte
	standing session.Standing
	last     session.Change
	ids      int
}

func newScene(t *testing.T) *scene {
	s := &scene{T: t, now: time.Date(2026, 3, 1, 9, 0, 0, 123456789, time.UTC), entries: map[string][]byte{}}
	record := session.New("s", owner.Name, s.now)
	record.Workspace = "/srv/shop"
	s.data, _ = json.Marshal(record)
	return s
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// do commits a transition, which is given only what it has asked for.
func (s *scene) do(apply func(*session.Tx)) {
	s.Helper()
	settings := session.Settings{
		Mode: auto.ModeAuto, AllowUnchecked: true, AllowAlways: true, Mask: plainSecrets{}.Mask,
		JudgeTTL: time.Minute, CardTTL: time.Hour, ApprovalTTL: time.Minute, GrantTTL: time.Hour,
	}
	given := session.Given{Life: s.life, Entries: map[string][]byte{}, People: session.People{
		Owner: owner.Name, Accounts: []string{owner.Account}, Delegates: []string{delegate.Account}, Chats: []string{chat},
	}}
	for {
		record, err := session.Decode(s.data)
		s.must(err)
		tx := record.Begin(settings, given, s.now)
		if apply(tx); tx.Incomplete() {
			for _, name := range tx.Needs().Entries {
				given.Entries[name] = s.entries[name]
			}
			if tx.Needs().Standing {
				given.Standing = &s.standing
			}
			continue
		}
		tx.Recheck(presence.Present)
		s.last, err = tx.End()
		s.must(err)
		if tx.EndsGrants() {
			s.last.EndGrants(&s.standing)
		}
		s.data = s.last.Data
		maps.Copy(s.entries, s.last.Entries)
		return
	}
}

func (s *scene) nextID() string {
	s.ids++
	return fmt.Sprintf("%016d", s.ids)
}

func (s *scene) submission(id, tool string, args map[string]string) session.Submission {
	raw, _ := json.Marshal(args)
	policy, err := auto.NewPolicy(auto.Settings{})
	s.must(err)
	in, err := policy.Read(auto.Call{Tool: tool, Args: raw}, action.Places{Workspace: "/srv/shop"}, plainSecrets{})
	s.must(err)
	return session.Submission{
		ID: id, Ref: s.nextID(), Policy: policy, Reading: in, Preview: cards.Clip(string(raw), 600).String(),
		Shown: cards.Call{Tool: tool, Args: raw}, AbandonAfter: 24 * time.Hour,
	}
}

// submit posts a call of deploy whose target is its id, and returns what is to be put to the judge.
func (s *scene) submit(id string) (next *session.Consultation) {
	s.Helper()
	first := s.submission(id, "deploy", map[string]string{"name": id})
	s.do(func(tx *session.Tx) {
		c, err := tx.Submit(first)
		if s.must(err); c != nil {
			next = tx.Consult(c, first)
		}
	})
	return next
}

// judged answers no to every question but these.
func (s *scene) judged(asked *session.Consultation, yes ...string) (again *session.Consultation) {
	s.Helper()
	answers := judge.Answers{Values: map[string]float64{}}
	for _, id := range asked.Case.Asked() {
		answers.Values[id] = 0
	}
	for _, id := range yes {
		answers.Values[id] = 1
	}
	s.do(func(tx *session.Tx) { again = tx.Judged(asked, answers, nil) })
	return again
}

func (s *scene) pending(id string) *session.Call {
	s.Helper()
	if asked := s.submit(id); asked != nil {
		s.judged(asked)
	}
	return s.want(id, "pending")
}

func (s *scene) autoApproved(id string) {
	s.Helper()
	s.judged(s.submit(id), judge.UserAuthorized)
	s.want(id, "approved authorized")
}

func (s *scene) report(kind, text string) {
	r := session.Report{Name: s.nextID(), Evidence: session.Evidence{Type: origin.Type(kind), Text: text}}
	if kind == "result" {
		r.Tool = "read"
	}
	s.do(func(tx *session.Tx) { tx.Record(r) })
}

func (s *scene) vote(by session.Person, choice session.Choice, c *session.Call) (voted session.Voted) {
	v := session.Vote{ID: s.nextID(), By: by, Choice: choice, Ref: c.Ref}
	s.do(func(tx *session.Tx) { voted = tx.Vote(v) })
	return voted
}

func (s *scene) handle(m session.Message, handler session.Handler) (answer session.Answer) {
	if m.ID == "" {
		m.ID = s.nextID()
	}
	s.do(func(tx *session.Tx) { answer = tx.Handle(m, handler) })
	return answer
}

func (s *scene) claim(id, claim string) (released bool) {
	s.do(func(tx *session.Tx) {
		c := tx.Call(id)
		released = c != nil && tx.Claim(c, claim, false)
	})
	return released
}

// want checks a call's status and reason.
func (s *scene) want(id, want string) (c *session.Call) {
	s.Helper()
	s.do(func(tx *session.Tx) { c = tx.Call(id) })
	if got := strings.TrimSpace(string(c.Status) + " " + c.Reason); got != want {
		s.Fatalf("call %s is %q (%s), want %q", id, got, c.Why, want)
	}
	return c
}

func (s *scene) check(ok bool, format string, args ...any) {
	s.Helper()
	if !ok {
		s.Fatalf(format, args...)
	}
}
