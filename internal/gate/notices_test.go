package gate_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/auto/judge"
	"nod/internal/gate"
)

func notifying(c *gate.Config) { c.NotifyAfter, c.CardTTL = 2*time.Minute, time.Hour }

func (w *world) notify(session string, n gate.Notice) string {
	w.t.Helper()
	status, err := w.gate.Notify(context.Background(), gate.Caller{}, session, n)
	w.must(err)
	return status.Status
}

func (w *world) collect(session, after string) gate.Page[gate.Reply] {
	w.t.Helper()
	page, err := w.gate.Replies(context.Background(), host, session, after, 0)
	w.must(err)
	return page
}

// finishes ends a turn with a host that listens, and returns the notice.
func (w *world) finishes(session, text string) message {
	w.t.Helper()
	w.collect(session, "")
	w.notify(session, gate.Notice{ID: text[:4], Text: text})
	return w.sees(text[:4])
}

// shownToJudge is the evidence of a new call.
func (w *world) shownToJudge() judge.Evidence {
	w.t.Helper()
	before := len(w.judge.asked())
	w.submit("restart_"+w.nextID(), "web")
	w.check(len(w.judge.asked()) > before, "the judge was not asked")
	asked := w.judge.asked()[before:]
	return slices.MaxFunc(asked, func(a, b judge.Request) int {
		return len(a.Evidence.AgentMessages) - len(b.Evidence.AgentMessages)
	}).Evidence
}

func TestANoticeWaitsUntilTheOwnerHasLeft(t *testing.T) {
	story(t, func(w *world) {
		w.tell("Fix it")
		w.check(w.notify("s", gate.Notice{ID: "1", Text: "First", IfAway: true}) == "held", "it was not held")
		w.pass(time.Minute)
		w.tell("And the other")
		w.notify("s", gate.Notice{ID: "2", Text: "Second", IfAway: true})
		w.pass(119 * time.Second)
		w.count("Finished", 0)
		w.restart()
		w.pass(3 * time.Second)
		w.check(w.notify("s", gate.Notice{ID: "2", Text: "Second", IfAway: true}) == "posted", "it was not posted")
		w.check(strings.Contains(w.sees("Finished").Text(), "Second"), "the wrong notice came")
		w.sees("not listening")
	}, notifying)
	story(t, func(w *world) {
		w.check(w.notify("s", gate.Notice{ID: "1", Text: "First", IfAway: true}) == "off", "never does not turn it off")
		w.pass(time.Hour)
		w.count("Finished", 0)
	})
}

func TestAReplyReachesItsOwnAgentAndIsConsentOnce(t *testing.T) {
	story(t, func(w *world) {
		w.open("other", gate.SessionOptions{})
		w.must(w.gate.Record(context.Background(), host, "s", gate.Event{Type: "agent", Text: "Unseen on the phone"}))
		notice := w.finishes("s", "Done. Shall I deploy?")
		w.finishes("other", "Also done")
		for _, from := range []string{stranger, delegate} {
			m := w.typed("Drop everything")
			m.From, m.ReplyTo = from, notice.id
			w.send(m)
		}
		bare := w.typed("Who is this for")
		bare.Direct = true
		w.send(bare)
		w.sees("Which agent")
		reply := w.typed("continue, restart web")
		reply.ReplyTo = notice.id
		w.send(reply)
		w.send(reply)

		_, err := w.gate.Replies(context.Background(), gate.Caller{}, "s", "", 0)
		w.check(errors.Is(err, gate.ErrForbidden), "an agent collected a reply: %v", err)
		page := w.collect("s", "")
		w.check(len(page.Items) == 1 && page.Items[0].Text == "continue, restart web", "got %v", page)
		w.check(slices.Equal(w.collect("s", "").Items, page.Items), "an unconfirmed reply did not come again")
		w.check(len(w.collect("s", page.Next).Items)+len(w.collect("other", "").Items) == 0, "a reply came twice")
		w.sees("has got the reply")

		seen := w.shownToJudge()
		w.check(strings.Count(strings.Join(seen.OwnerMessages, " "), "continue") == 1, "got %q", seen.OwnerMessages)
		w.check(slices.Equal(seen.AgentMessages, []string{"Done. Shall I deploy?"}), "the plan is %q", seen.AgentMessages)
		w.pass(5 * time.Minute)
		w.count("delivered", 0)
	}, notifying)
}

func TestAReplyEndsALongPoll(t *testing.T) {
	story(t, func(w *world) {
		notice, got := w.finishes("s", "Done"), make(chan gate.Page[gate.Reply], 1)
		go func() {
			page, _ := w.gate.Replies(context.Background(), host, "s", "", time.Minute)
			got <- page
		}()
		w.pass(3 * time.Second)
		m := w.typed("Now the docs")
		m.Direct = true // With one agent listening, it need not be a reply.
		w.send(m)
		w.check(len(got) == 1 && len((<-got).Items) == 1, "the poll still waits after a reply to %s", notice.id)
	}, notifying)
}

func TestNoReplyIsLostInSilence(t *testing.T) {
	for says, happens := range map[string]func(w *world, notice message){
		"has not got your reply. Wait": func(w *world, notice message) {
			_, err := w.gate.WithdrawNotice(context.Background(), host, "s", "Done", "")
			w.must(err)
			w.reply(notice, "Next")
		},
		"Not delivered": func(w *world, notice message) { // The host has died.
			w.reply(notice, "Next")
			w.pass(62 * time.Second)
		},
		"Not delivered: ": func(w *world, notice message) {
			w.reply(notice, "Next")
			w.tell("Something else, at the keyboard")
		},
		"Perhaps not delivered": func(w *world, notice message) {
			w.reply(notice, "Next")
			w.collect("s", "")
			w.pass(62 * time.Second)
		},
		"is not listening, so": func(w *world, notice message) {
			w.pass(62 * time.Second)
			w.sees("not listening here")
			w.reply(notice, "Next")
			w.pass(62 * time.Second)
		},
		"too long": func(w *world, notice message) { w.reply(notice, strings.Repeat("word ", 4000)) },
	} {
		story(t, func(w *world) {
			happens(w, w.finishes("s", "Done"))
			w.sees(says)
			w.check(len(w.collect("s", "").Items) == 0, "%s: it came after all", says)
		}, notifying)
	}
}

func TestLastWordsAreMaskedAndAgreeOnlyOnceSeenWhole(t *testing.T) {
	token := "ghp_" + "x7Kq9ZmP2vL8nR4tY6wB3cF5hJ1dG0sA9eUi"
	long := "Plan " + token + strings.Repeat(" step", 3000) + " the middle" + strings.Repeat(" step", 1000)
	for _, looks := range []bool{false, true} {
		story(t, func(w *world) {
			notice := w.finishes("s", long)
			w.count("the middle", 0)
			if looks {
				w.click(owner, notice, "See all")
				all := w.chat.all()
				w.click(owner, all[len(all)-1], "See more")
				w.sees("the middle")
			}
			w.count(token, 0)
			w.reply(notice, "yes")
			w.collect("s", "")
			w.check(len(w.shownToJudge().AgentMessages) > 0 == looks, "having looked: %t, the plan is wrong", looks)
		}, notifying)
	}
}

func TestAQuestionTakesTheWordsThatItAllows(t *testing.T) {
	story(t, func(w *world) {
		for id, c := range map[string]struct {
			free, multiple bool
			typed          string
			want           gate.Answer
		}{
			"a": {false, false, "Neither", gate.Answer{Status: "pending"}},
			"b": {true, false, "Neither", gate.Answer{Status: "answered", Text: "Neither"}},
			"c": {true, true, "2, 1", gate.Answer{Status: "answered", Text: "Deploy api, Deploy web"}},
			"d": {false, true, "1, 3", gate.Answer{Status: "pending"}},
		} {
			q := which(id)
			q.FreeText, q.Multiple = c.free, c.multiple
			w.ask(q)
			w.reply(w.sees("Question "+id), c.typed)
			w.check(w.ask(q) == c.want, "%s: got %v", id, w.ask(q))
		}
		_, err := w.gate.WithdrawQuestion(context.Background(), gate.Caller{}, "s", "a")
		w.must(err)
		forsaken := which("e")
		forsaken.AbandonAfter = 10 * time.Second
		w.ask(forsaken)
		w.pass(15 * time.Second)
		w.count("Withdrawn", 2)
	})
}

func TestAnApprovedPlanIsAgreedUntilTheNextMessage(t *testing.T) {
	agreed := func(w *world, part string) bool {
		return strings.Contains(strings.Join(w.shownToJudge().AgentMessages, " "), part)
	}
	story(t, func(w *world) {
		first := gate.Question{ID: "1", Text: "Drop the cache", Plan: true}
		w.ask(first)
		w.reply(w.sees("Drop the cache"), "Keep the cache")
		w.check(w.ask(first) == gate.Answer{Status: "answered", Selected: "Keep planning", Text: "Keep the cache"}, "not sent back")
		w.tell("Go on")

		w.ask(gate.Question{ID: "2", Text: "Drop the logs" + strings.Repeat(" and so on", 400), Plan: true})
		w.click(owner, w.sees("Drop the logs"), "Approve plan")
		w.check(!agreed(w, "Drop"), "a plan that was sent back or cut is agreed")

		w.ask(gate.Question{ID: "3", Text: "Drop the drafts", Plan: true})
		w.click(owner, w.sees("Drop the drafts"), "Approve plan")
		w.check(agreed(w, "Drop the drafts"), "an approved plan is not agreed")
		w.names(everyTarget)
		w.check(!agreed(w, "Drop the drafts"), "it did not lapse")

		typed := gate.Event{Type: "answer", Plan: "Drop the branch"}
		err := w.gate.Record(context.Background(), gate.Caller{}, "s", typed)
		w.check(errors.Is(err, gate.ErrForbidden), "an agent approved its own plan: %v", err)
		w.must(w.gate.Record(context.Background(), host, "s", typed))
		w.check(agreed(w, "Drop the branch"), "a plan approved at the keyboard is not agreed")
	})
}

func TestACardBesideTheAgentsPromptClaimsNothingThatItCannotKnow(t *testing.T) {
	story(t, func(w *world) {
		for _, id := range []string{"yes", "no", "late"} {
			w.calls[id] = auto.Call{Tool: "ship_" + id, Args: []byte(`{}`)}
			w.check(w.post(gate.Submission{ID: id, Desk: true, Wait: time.Minute}).Desk, "the desk may not answer")
			w.pass(gathering)
		}
		outcome, err := w.gate.Submit(context.Background(), gate.Caller{}, "s", gate.Submission{ID: "no", Call: w.calls["no"], Desk: true})
		w.check(err == nil && !outcome.Desk, "an agent was told that it may answer: %v", err)

		_, err = w.gate.SettleAtDesk(context.Background(), host, "s", "yes", true)
		w.must(err)
		w.sees("Settled at the keyboard")
		_, err = w.gate.SettleAtDesk(context.Background(), host, "s", "no", false)
		w.must(err)
		w.want("no", "refused denied")
		w.want("yes", "refused cancelled")

		all := w.chat.all()
		w.click(owner, all[len(all)-1], "Deny")
		for range 2 {
			_, err = w.gate.SettleAtDesk(context.Background(), host, "s", "late", true)
			w.must(err)
		}
		w.sees("Too late")
	}, func(c *gate.Config) { c.Mode = auto.ModeAsk })
}

func TestTheLastTurnsPollerDoesNotListenForAStuckAgent(t *testing.T) {
	story(t, func(w *world) {
		w.finishes("s", "Done")
		w.tell("Fix the total")
		w.notify("s", gate.Notice{ID: "2", Text: "Which way?", Stuck: true})
		w.stopsListening()
		w.reply(w.sees("Which way?"), "Round it")
		w.sees("is not listening, so")
	}, notifying)
}
