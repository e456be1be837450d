package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
	"nod/internal/team"
	"nod/surfaces"
)

const (
	ana, anaElsewhere = "telegram:11", "discord:11"
	bo, cy, kim       = "telegram:12", "telegram:13", "telegram:14"
	member            = "telegram:21"

	financeChat, leadsChat = "telegram:-200", "telegram:-300"
	staff, auditors        = "telegram:-900", "telegram:-901" // Groups that the platform keeps.
)

// directory is a platform that knows who is in its groups.
type directory struct {
	*memSurface
	groups  map[string][]string
	down    bool
	lookups int
}

func (d *directory) change(edit func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	edit()
}

func (d *directory) IsMember(_ context.Context, group, account string) (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lookups++; d.down {
		return false, errors.New("it answered 502")
	}
	return slices.Contains(d.groups[group], account), nil
}

func (*directory) CheckGroup(context.Context, string) error { return nil }
func (*directory) CheckChat(context.Context, string) error  { return nil }

func (*directory) Link(_ context.Context, _, message string) (string, error) {
	return "https://chat.example/" + message, nil
}

// teamWorld has refunds approved by two of finance, where bo and cy are through the platform's group.
type teamWorld struct {
	*world
	platform *directory
}

func refunds(change ...func(*auto.Approval)) auto.Rule {
	rule := auto.Rule{Tool: "stripe.*", Action: "ask", Approval: auto.Approval{Approvers: "finance", Quorum: 2}}
	for _, edit := range change {
		edit(&rule.Approval)
	}
	return rule
}

func withRules(rules ...auto.Rule) func(*gate.Config) {
	return func(c *gate.Config) { c.Policy.Rules = rules }
}

func withGroup(name, chat string, members ...string) func(*gate.Config) {
	return func(c *gate.Config) { c.Team.Groups[name] = team.Group{Members: members, Chat: chat} }
}

func teamStory(t *testing.T, tell func(teamWorld), options ...func(*gate.Config)) {
	t.Helper()
	platform := &directory{groups: map[string][]string{staff: {member}, auditors: {bo, cy}}}
	usual := func(c *gate.Config) {
		platform.memSurface = c.Surfaces["telegram"].(*memSurface)
		c.Surfaces["telegram"] = platform
		c.Owners = append(c.Owners, team.Owner{Name: "ana", Accounts: []string{ana, anaElsewhere}})
		c.Policy.Rules = []auto.Rule{refunds()}
		c.Team = team.Settings{
			Groups: map[string]team.Group{
				"finance": {Members: []string{"ana", auditors}, Chat: financeChat},
				"leads":   {Members: []string{kim}, Chat: leadsChat},
			},
			Members: team.Members{Who: []string{staff}, Tools: []string{"stripe.*", "tickets.*"}},
		}
	}
	story(t, func(w *world) { tell(teamWorld{w, platform}) }, append([]func(*gate.Config){usual}, options...)...)
}

// refund submits a call that needs approvers, and returns their card.
func (w teamWorld) refund(id string) message {
	w.t.Helper()
	w.want(w.submit("stripe.refund", id), "pending")
	return w.cardIn(financeChat)
}

func (w teamWorld) liveCards(chat string) []message {
	return slices.DeleteFunc(w.chat.all(), func(m message) bool { return m.chat != chat || len(m.Buttons) == 0 })
}

// cardIn returns the one live card in a chat.
func (w teamWorld) cardIn(chat string) message {
	w.t.Helper()
	found := w.liveCards(chat)
	w.check(len(found) == 1, "%s has %d live cards, want one", chat, len(found))
	return found[0]
}

func (w teamWorld) answers(from string, card message, label, want string) {
	w.t.Helper()
	answer := w.click(from, card, label)
	w.check(strings.Contains(answer, want), "%s pressed %s and was told %q, want %q", from, label, answer, want)
}

func (w teamWorld) counts(from string, card message) {
	w.t.Helper()
	w.answers(from, card, "Allow once", "is counted")
}

func (w teamWorld) completes(from string, card message) {
	w.t.Helper()
	w.answers(from, card, "Allow once", "Allowed once by")
}

func (w teamWorld) hasNoVote(from string, card message) {
	w.t.Helper()
	w.answers(from, card, "Allow once", "not yours")
	w.answers(from, card, "Deny", "not yours")
}

func (w teamWorld) reload(options ...func(*gate.Config)) {
	w.t.Helper()
	groups := w.cfg.Team.Groups
	w.cfg.Team.Groups = map[string]team.Group{}
	for name, group := range groups {
		w.cfg.Team.Groups[name] = group
	}
	for _, option := range options {
		option(&w.cfg)
	}
	w.must(w.gate.Reload(context.Background(), w.cfg.Policy.Rules, "", w.cfg.Owners, w.cfg.Team))
}

func (w teamWorld) logged(parts ...string) {
	w.t.Helper()
	log := w.audit()
	for _, part := range parts {
		w.check(strings.Contains(log, part), "the audit log lacks %s:\n%s", part, log)
	}
}

func (w teamWorld) writes(from, chat, text string, edit ...func(*surfaces.Message)) {
	w.t.Helper()
	m := surfaces.Message{
		ID: w.nextID(), Chat: chat, From: from, Text: text, At: time.Now(), Addressed: true, Direct: from == chat,
	}
	for _, change := range edit {
		change(&m)
	}
	w.send(m)
}

// callIn posts or polls a call in any session.
func (w teamWorld) callIn(session, tool, target string) (gate.Outcome, error) {
	call := auto.Call{Tool: tool, Args: json.RawMessage(`{"name":"` + target + `"}`)}
	return w.gate.Submit(context.Background(), host, session, gate.Submission{ID: tool + target, Claim: "mine", Call: call})
}

func (w teamWorld) wantIn(session, tool, target, want string) {
	w.t.Helper()
	_, err := w.callIn(session, tool, target)
	w.must(err)
	w.pass(gathering)
	outcome, err := w.callIn(session, tool, target)
	w.must(err)
	w.is(outcome, want)
}

func noDelegate(c *gate.Config) { c.Owners[0].Delegates = nil }
