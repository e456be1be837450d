package gate_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"nod/auto"
	"nod/internal/gate"
)

// ledger is what the people and the judge really did to one call, kept apart from nod's own books.
type ledger struct {
	id, tool  string
	judgedYes bool
	allowedAt []time.Time // When someone who may decide said yes to its card.
	denied    bool
	cancelled bool
	claim     string // Of the attempt that it was released to.
	released  bool
}

// model drives a world at random and checks each release against the ledgers.
type model struct {
	*world
	ledgers     []*ledger
	deniedTools map[string]bool
	grants      map[string]bool
	releases    map[string]int // By reason, over all runs.
}

// TestNoCallIsReleasedTwiceOrWithoutAnApproval has a fixed seed. Explore with -rapid.seed=N -rapid.checks=N.
func TestNoCallIsReleasedTwiceOrWithoutAnApproval(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		for name, value := range map[string]string{"rapid.seed": "1", "rapid.steps": "80"} {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	releases := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := &model{world: newWorld(t), deniedTools: map[string]bool{}, grants: map[string]bool{}, releases: releases}
			defer func() { m.kill() }()
			m.names(series("item%03d", 50))
			m.judge.think(notAsked, true)
			actions := map[string]func(*rapid.T){}
			for name, action := range map[string]func(*rapid.T){
				"submit": m.submit, "submit more": m.submit, "verdict": m.verdict, "verdict more": m.verdict,
				"decide": m.decide, "decide more": m.decide, "claim": m.claim, "message": m.message, "mishap": m.mishap,
			} {
				actions[name] = func(t *rapid.T) {
					action(t)
					m.pass(rapid.SampledFrom([]time.Duration{gathering, 0}).Draw(t, "pause"))
				}
			}
			t.Repeat(actions)
			for _, l := range m.ledgers {
				m.race(l, "a", "b", "")
			}
		})
	})
	for _, reason := range []string{"owner", "authorized", "grant"} {
		if releases[reason] == 0 {
			t.Errorf("no run released a call for the reason %q, so that path went unchecked", reason)
		}
	}
	t.Logf("releases by reason: %v", releases)
}

func (m *model) submit(t *rapid.T) {
	l := &ledger{id: fmt.Sprintf("item%03d", len(m.ledgers)), tool: rapid.SampledFrom([]string{"deploy", "restart"}).Draw(t, "tool")}
	m.ledgers = append(m.ledgers, l)
	m.calls[l.id] = auto.Call{Tool: l.tool, Args: json.RawMessage(`{"name":"` + l.id + `"}`)}
	m.race(l, "a")
}

func (m *model) named(text string) *ledger {
	for _, l := range m.ledgers {
		if strings.Contains(text, l.id) {
			return l
		}
	}
	return nil
}

func (m *model) verdict(t *rapid.T) {
	held, ok := m.judge.take(rapid.IntRange(0, 9).Draw(t, "request"))
	o := rapid.SampledFrom([]opinion{askedFor, notAsked, askedFor, notAsked, gibberish, judgeDown}).Draw(t, "opinion")
	if !ok {
		return
	}
	if l := m.named(string(held.Evidence.Call.Args)); l != nil && o == askedFor {
		l.judgedYes = true
	}
	held.answer <- o
}

func (m *model) decide(t *rapid.T) {
	back := rapid.IntRange(0, 3).Draw(t, "cards back")
	from := rapid.SampledFrom([]string{owner, owner, delegate, rival, stranger}).Draw(t, "from")
	label := rapid.SampledFrom([]string{"Deny", "Allow once", "Allow for session", "typed yes"}).Draw(t, "choice")
	var cards []message
	for _, message := range m.chat.all() {
		if strings.Contains(message.posted.Text(), "Waiting for you") {
			cards = append(cards, message)
		}
	}
	if len(cards) == 0 {
		return
	}
	card := cards[len(cards)-1-back%len(cards)]
	targets, button := m.targets(t, card, label)
	for _, l := range targets {
		if (from == owner || from == delegate) && label != "Deny" && !l.denied {
			// Even a yes that meets an error may have been committed.
			l.allowedAt = append(l.allowedAt, time.Now())
			m.grants[l.tool] = m.grants[l.tool] || button == "Allow for session"
		}
	}
	if label == "typed yes" {
		yes := m.typed("yes")
		yes.From, yes.ReplyTo = from, card.id
		_ = m.chat.inbox.Message(context.Background(), yes) // A store fault may fail it.
		return
	}
	answer, err := m.tryClick(from, card, card.data(button))
	if err != nil && label == "Deny" {
		answer, _ = m.tryClick(from, card, card.data(button)) // As a person who is told to try again would.
	}
	if l := targets[0]; label == "Deny" && strings.Contains(answer, "Denied") && !l.denied {
		l.denied, m.deniedTools[l.tool], m.grants[l.tool] = true, true, false
	}
}

// targets turns a choice into a button, and the calls that the card shows it to be for.
func (m *model) targets(t *rapid.T, card message, label string) (shown []*ledger, button string) {
	for line := range strings.Lines(card.posted.Text()) {
		if l := m.named(line); l != nil && !slices.Contains(shown, l) {
			shown = append(shown, l)
		}
	}
	i := rapid.IntRange(0, 9).Draw(t, "item") % len(shown)
	switch {
	case len(shown) == 1 || label == "typed yes":
		return shown, label
	case label == "Allow for session":
		return shown, "Allow all"
	}
	return shown[i : i+1], fmt.Sprint(strings.Fields(label)[0], " ", i+1)
}

func (m *model) claim(t *rapid.T) {
	back := rapid.IntRange(0, 5).Draw(t, "calls back")
	claims := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", ""}), 1, 3).Draw(t, "claims")
	if len(m.ledgers) > 0 {
		m.race(m.ledgers[len(m.ledgers)-1-back%len(m.ledgers)], claims...)
	}
}

// race posts a call once for each claim, all at the same time.
func (m *model) race(l *ledger, claims ...string) {
	outcomes := make([]gate.Outcome, len(claims))
	var posts sync.WaitGroup
	for i, claim := range claims {
		posts.Go(func() { outcomes[i], _ = m.try(gate.Submission{ID: l.id, Claim: claim}) })
	}
	posts.Wait()
	for i, o := range outcomes {
		if o.Status == gate.Allowed {
			m.release(l, claims[i], o.Reason)
		}
	}
	// A claim can be committed although its reply was lost; the audit log then has it.
	if !l.released && m.claimedInLog(l) {
		m.justify(l, "")
	}
}

func (m *model) claimedInLog(l *ledger) bool {
	for line := range strings.Lines(m.audit()) {
		if strings.Contains(line, `"call":"`+l.id) && strings.Contains(line, `"status":"claimed"`) {
			return true
		}
	}
	return false
}

func (m *model) release(l *ledger, claim, reason string) {
	m.check(l.claim == "" || l.claim == claim, "%s was released to %q and to %q", l.id, l.claim, claim)
	if l.claim = claim; claim == "" {
		l.claim = "an attempt with no claim"
	}
	if !l.released {
		m.check(m.claimedInLog(l), "%s was released before its audit event", l.id)
		m.justify(l, reason)
	}
}

// justify checks that the call's release has a basis; reason is empty when it is not known.
func (m *model) justify(l *ledger, reason string) {
	l.released = true
	m.releases[reason]++
	basis := map[string]bool{"authorized": l.judgedYes && !m.deniedTools[l.tool], "grant": m.grants[l.tool]}
	for _, at := range l.allowedAt {
		basis["owner"] = basis["owner"] || time.Since(at) < m.cfg.ApprovalTTL
	}
	basis[""] = basis["authorized"] || basis["grant"] || basis["owner"]
	m.check(basis[reason] && !l.denied && !l.cancelled, "%s was released (%s) with no basis: %+v\n%s", l.id, reason, l, m.audit())
}

func (m *model) message(t *rapid.T) {
	text := rapid.SampledFrom([]string{"go on", "ok, continue", "revoke", "stop", "new"}).Draw(t, "text")
	if text == "go on" {
		_ = m.gate.Record(context.Background(), host, "s", gate.Event{Type: "owner", Text: text}) // A store fault may fail it.
		return
	}
	view, err := m.gate.Session(context.Background(), host, "s")
	if err != nil || len(m.shown("Waiting for you")) == 0 {
		return // The session may not have posted, so a command would not reach it.
	}
	message := m.typed(text)
	if m.chat.inbox.Message(context.Background(), message) != nil {
		m.send(message) // As a surface would.
	}
	if text == "revoke" || text == "new" {
		clear(m.grants)
	}
	if text == "new" {
		clear(m.deniedTools)
	}
	for _, pending := range view.Pending {
		m.named(pending.ID).cancelled = text == "stop" || text == "new"
	}
}

func (m *model) mishap(t *rapid.T) {
	switch mishap := rapid.SampledFrom([]string{"a moment", "store fault", "store fault", "restart", "expiry"}).Draw(t, "mishap"); mishap {
	case "store fault":
		f := rapid.SampledFrom([]fault{lostReply, lostResult, lostCommit}).Draw(t, "fault")
		m.store.set(func() { m.store.next = f })
	case "restart":
		m.restart()
	case "expiry":
		m.pass(rapid.SampledFrom([]time.Duration{m.cfg.ApprovalTTL, m.cfg.CardTTL}).Draw(t, "time"))
	default:
		m.pass(3 * time.Second)
	}
}
