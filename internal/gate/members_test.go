package gate_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
	"nod/internal/inbox"
	"nod/internal/team"
	"nod/surfaces"
)

// ears is a chat agent that only listens.
type ears struct {
	mu      sync.Mutex
	heard   map[string][]inbox.Heard // By session.
	stopped []string                 // Sessions.
}

func (e *ears) use(c *gate.Config) { e.heard, c.Agent = map[string][]inbox.Heard{}, e }

func (e *ears) Hear(_ context.Context, id string, m inbox.Heard) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.heard[id] = append(e.heard[id], m)
	return nil
}

func (e *ears) Stop(_ context.Context, id string, _ bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stopped = append(e.stopped, id)
	return nil
}

func (*ears) Resume(context.Context, string) error { return nil }
func (*ears) Wake(context.Context, string) error   { return nil }

// transcript lists what a session's agent was given, with its requests marked.
func (e *ears) transcript(id string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	var texts []string
	for _, m := range e.heard[id] {
		for _, earlier := range m.Earlier {
			texts = append(texts, earlier.Text)
		}
		texts = append(texts, map[bool]string{true: "REQUEST "}[m.Owner]+m.Text)
	}
	return strings.Join(texts, " | ")
}

func (w teamWorld) openFor(id string, o gate.SessionOptions) error {
	_, err := w.gate.Open(context.Background(), host, id, o)
	return err
}

func TestAMemberHasOnlyTheirToolsAndStaysChecked(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.check(errors.Is(w.openFor("x", gate.SessionOptions{Owner: new(stranger)}), gate.ErrBadRequest), "a stranger is served")
		w.must(w.openFor("m", gate.SessionOptions{Owner: new(member)}))
		w.wantIn("m", "db.list", "a", "refused rule")
		w.wantIn("m", "tickets.close", "a", "pending")
		w.writes(member, member, "mode off")
		w.sees("Only an owner")
		w.wantIn("m", "tickets.close", "b", "pending")
		w.click(member, w.liveCards(member)[0], "Allow once")
		w.wantIn("m", "tickets.close", "a", "allowed owner")

		offers, err := w.gate.Offers(context.Background(), "m")
		w.must(err)
		w.check(offers("tickets.close") && !offers("db.list") && !offers("tickets.purge"), "the wrong tools are offered")
	}, withRules(auto.Rule{Tool: "db.*", Action: "allow"}, auto.Rule{Tool: "tickets.*", Action: "ask"},
		auto.Rule{Tool: "tickets.purge", Action: "deny"}))
}

func TestMembershipIsCachedBrieflyAndFailsClosed(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.must(w.openFor("m", gate.SessionOptions{Owner: new(member)}))
		w.wantIn("m", "tickets.close", "a", "allowed rule")
		w.check(w.platform.lookups == 1, "the platform was asked %d times", w.platform.lookups)

		w.platform.change(func() { w.platform.down = true })
		w.pass(30 * time.Second)
		_, err := w.callIn("m", "tickets.close", "b")
		w.check(errors.Is(err, gate.ErrBusy), "with the platform down: %v", err)

		w.platform.change(func() { w.platform.down, w.platform.groups[staff] = false, nil })
		w.pass(2 * time.Second)
		w.wantIn("m", "tickets.close", "b", "refused rule")

		w.reload(func(c *gate.Config) { c.Team = team.Settings{} })
		w.wantIn("m", "tickets.close", "c", "refused rule")
	}, withRules(auto.Rule{Tool: "tickets.*", Action: "allow"}))
}

func TestTheCallOfSomeoneWhoHasLeftDoesNotRun(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.must(w.openFor("m", gate.SessionOptions{Owner: new(member)}))
		w.wantIn("m", "stripe.refund", "a", "pending")
		w.platform.change(func() { w.platform.groups[staff] = nil })
		w.pass(30 * time.Second)
		card := w.cardIn(financeChat)
		w.counts(ana, card)
		w.completes(bo, card)
		w.wantIn("m", "stripe.refund", "a", "refused rule")
	})
}

func TestOnlyAMemberStartsATurn(t *testing.T) {
	agent := &ears{}
	teamStory(t, func(w teamWorld) {
		w.writes(stranger, stranger, "hello")
		w.writes(member, member, "one")
		w.platform.change(func() { w.platform.down = true })
		w.pass(30 * time.Second)
		w.writes(member, member, "two")
		w.sees("could not ask the platform")
		w.platform.change(func() { w.platform.down, w.platform.groups[staff] = false, nil })
		w.pass(30 * time.Second)
		w.writes(member, member, "three")
		got := agent.transcript("chat:" + member)
		w.check(got == "REQUEST one | two | three" && len(agent.heard) == 1, "the agent heard %q, and %v", got, agent.heard)
	}, agent.use)
}

const (
	thread                      = "telegram:-500"
	firstSession, secondSession = "chat:" + thread, "chat:" + thread + "#" + member
)

func (w teamWorld) agentIn(session string, e gate.Event) {
	w.t.Helper()
	w.must(w.gate.Record(context.Background(), host, session, e))
}

func TestEachInAThreadHasASessionThatHearsTheOthers(t *testing.T) {
	agent := &ears{}
	teamStory(t, func(w teamWorld) {
		w.writes(owner, thread, "a1")
		w.agentIn(firstSession, gate.Event{Type: "result", Tool: "db.query", Text: "salaries"})
		w.agentIn(firstSession, gate.Event{Type: "agent", Text: "to a"})
		w.writes(stranger, thread, "s1")
		w.writes(member, thread, "aside", func(m *surfaces.Message) { m.Addressed = false })
		w.writes(member, thread, "b1")
		w.agentIn(secondSession, gate.Event{Type: "agent", Text: "to b"})
		w.writes(owner, thread, "a2")
		w.writes(member, thread, "b2")
		for id, want := range map[string]string{
			firstSession:  "REQUEST a1 | s1 | aside | b1 | to b | REQUEST a2",
			secondSession: "a1 | to a | s1 | aside | REQUEST b1 | a2 | REQUEST b2",
		} {
			w.check(agent.transcript(id) == want, "%s heard %q, want %q", id, agent.transcript(id), want)
		}
		for i := range 40 {
			w.writes(owner, thread, fmt.Sprint("more", i))
		}
		w.writes(member, thread, "b3")
		got := agent.transcript(secondSession)
		w.check(strings.Contains(got, "b2 | more8 | ") && strings.HasSuffix(got, "more39 | REQUEST b3"), "it heard %q", got)
	}, agent.use)
}

func TestInAThreadNobodysWordsOrGrantsCoverAnothersCall(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.judge.think(askedFor, false)
		w.writes(owner, thread, "Close the ticket t-100")
		w.writes(member, thread, "Close the ticket t-200")
		w.wantIn(firstSession, "tickets.close", "t-100", "allowed authorized")
		w.wantIn(secondSession, "tickets.close", "t-100", "pending")
		w.hasNoVote(owner, w.cardIn(thread))
		w.writes(member, thread, "stop")
		w.wantIn(secondSession, "tickets.close", "t-100", "refused cancelled")

		w.judge.think(notAsked, false)
		w.writes(owner, thread, "Look at t-300 and t-301")
		w.writes(member, thread, "Look at t-301")
		w.wantIn(firstSession, "tickets.update", "t-300", "pending")
		w.click(owner, w.cardIn(thread), "Allow for session")
		w.wantIn(firstSession, "tickets.update", "t-301", "allowed grant")
		w.writes(owner, thread, "mode off")
		w.wantIn(secondSession, "tickets.update", "t-301", "pending")
	}, (&ears{}).use)
}

func TestAYesAfterTheAgentAnsweredSomeoneElseAgreesToNoPlan(t *testing.T) {
	for overtaken, want := range map[bool]string{false: "allowed authorized", true: "pending"} {
		teamStory(t, func(w teamWorld) {
			w.judge.think(askedFor, false)
			w.writes(owner, thread, "What is stale?")
			w.writes(member, thread, "And mine?")
			w.agentIn(firstSession, gate.Event{Type: "agent", Text: "Shall I close the ticket t-100?"})
			if overtaken {
				w.agentIn(secondSession, gate.Event{Type: "agent", Text: "Shall I close the ticket t-200?"})
			}
			w.writes(owner, thread, "yes, close it")
			w.wantIn(firstSession, "tickets.close", "t-100", want)
		}, (&ears{}).use)
	}
}

func TestPendingListsWhatWaitsForTheWriter(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		own := w.asks("deploy", "d1")
		card := w.refund("r1")
		w.counts(ana, card)
		for who, want := range map[string]string{
			owner:    "Waiting for you:\ndeploy, asked by dev: https://chat.example/" + own.id,
			delegate: "Waiting for you:\ndeploy, asked by dev: https://chat.example/" + own.id,
			bo:       "Waiting for you:\nstripe.refund, asked by dev: https://chat.example/" + card.id,
			ana:      "Nothing waits for you.", kim: "Nothing waits for you.",
			stranger: "nod serves only its owners, and " + stranger + " is not one of them.",
		} {
			w.writes(who, who, "pending")
			all := w.chat.all()
			w.check(all[len(all)-1].Text() == want, "%s was told %q, want %q", who, all[len(all)-1].Text(), want)
		}
	}, withRules(refunds(), auto.Rule{Tool: "deploy", Action: "ask"}))
}

func TestADelegateGetsTheCardsOfAnOwnerWhoIsAway(t *testing.T) {
	story(t, func(plain *world) {
		w := teamWorld{world: plain}
		w.asks("deploy", "d1")
		w.say("away")
		card := w.cardIn(delegate)
		w.check(strings.Contains(card.Text(), "For dev, who is away"), "the card does not say whose it is:\n%s", card.Text())
		w.click(delegate, card, "Allow once")
		w.want("d1", "allowed owner")

		w.want(w.submit("files.delete", "unheard-of"), "pending") // The delegate is here, so it is not refused.
		w.click(delegate, w.cardIn(delegate), "Deny")
		w.say("back")
		w.asks("deploy", "d2")
	}, withRules(auto.Rule{Tool: "deploy", Action: "ask"}))
}

func TestAHostMaySendCardsOnlyToAChatOfTheSettings(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		for _, chat := range []string{stranger, rival, financeChat + "0", financeChat + ":x", "console", "slack:C0FIN"} {
			w.check(errors.Is(w.openFor("s", gate.SessionOptions{Chat: &chat}), gate.ErrBadRequest), "%s was accepted", chat)
		}
		w.must(w.openFor("s", gate.SessionOptions{Chat: new(leadsChat + ":77")}))
		card := w.asks("deploy", "d1")
		w.check(card.chat == leadsChat+":77", "the card went to %s", card.chat)
		w.hasNoVote(kim, card)
		w.reload(withGroup("leads", "", kim))
		w.check(w.asks("deploy", "d2").chat == home, "cards go to a chat that the settings no longer have")
	}, withRules(auto.Rule{Tool: "deploy", Action: "ask"}))
}

func TestATeamsAuditLogSaysWhetherACallWorked(t *testing.T) {
	rules := withRules(auto.Rule{Tool: "build", Action: "allow"}, auto.Rule{Tool: "wipe", Action: "deny"})
	results := func(w teamWorld) (wanted bool, log string) {
		wanted = w.want(w.submit("build", "good"), "allowed rule").WantsResult
		w.submit("build", "bad")
		w.submit("wipe", "refused")
		for _, id := range []string{"good", "good", "bad", "refused", "unknown"} {
			w.agentIn("s", gate.Event{Type: "result", Tool: "build", Call: id, Failed: id != "good"})
		}
		return wanted, w.audit()
	}
	teamStory(t, func(w teamWorld) {
		wanted, log := results(w)
		w.check(wanted && strings.Count(log, `"type":"result"`) == 2, "wanted: %v\n%s", wanted, log)
		w.logged(`"call":"good","tool":"build","requester":"dev","result":"worked"`, `"result":"failed"`)
	}, rules)
	story(t, func(w *world) {
		wanted, log := results(teamWorld{world: w})
		w.check(!wanted && !strings.Contains(log, "result") && !strings.Contains(log, "requester"), "with no team:\n%s", log)
	}, rules)
}

func TestStopAllEndsEveryTurnOfTheChatAgent(t *testing.T) {
	agent := &ears{}
	story(t, func(w *world) {
		elsewhere := w.typed("Tidy up")
		elsewhere.Chat += ":topic"
		w.send(elsewhere)
		w.say("stop all")
		w.check(len(agent.stopped) == 2, "it stopped %v", agent.stopped)
	}, agent.use)
}
