package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/auto/judge/literal"
	"nod/internal/gate"
)

// overhears sends what someone wrote in the home chat to nobody in particular. With no text it is unreadable.
func (w *world) overhears(from, text string) {
	w.t.Helper()
	m := w.typed(text)
	m.From, m.Addressed, m.Unreadable = from, false, text == ""
	w.send(m)
}

func TestAnUnclearReplyDecidesNothingAndOffersBothMeanings(t *testing.T) {
	for label, want := range map[string]string{"Allow once": "allowed owner", "Deny with this note": "refused denied"} {
		t.Run(label, func(t *testing.T) {
			story(t, func(w *world) {
				card := w.asks("deploy", "web")
				w.asks("restart", "api")
				w.reply(card, "use staging")
				w.reply(card, "or rather the canary")
				w.want("web", "pending")
				w.restart()
				offer := w.sees("use staging is no plain yes or no")
				w.click(stranger, offer, label)
				w.want("web", "pending")
				w.click(owner, offer, label)
				note := w.want("web", want).Note
				w.check((note == "use staging") == (want == "refused denied"), "the agent's note is %q", note)
				w.want("api", "pending")
				w.count("use staging is no plain yes or no", 0) // Its buttons are gone.
			})
		})
	}
}

func TestAnUnreadableMessageIsAnsweredAndPutsConsentInDoubt(t *testing.T) {
	story(t, func(w *world) {
		w.say("Deploy web")
		w.overhears(rival, "")
		w.count("cannot read", 0)
		w.check(len(w.heardInChat()) == 1, "another's sticker put the owner's words in doubt")
		w.overhears(owner, "")
		w.sees("nod cannot read that")
		w.check(w.heardInChat() == nil, "the judge was asked after a voice note")
		w.say("Go on with web")
		w.check(len(w.heardInChat()) == 2, "the next message did not end the doubt")
	})
}

func TestAnUnreadableReplyLeavesAQuestionWaiting(t *testing.T) {
	story(t, func(w *world) {
		ask := func() gate.Answer {
			answer, err := w.gate.Ask(context.Background(), host, "s", gate.Question{ID: "q", Text: "Which?", Options: []string{"a", "b"}})
			w.must(err)
			return answer
		}
		ask()
		voice := w.typed("")
		voice.Unreadable, voice.ReplyTo = true, w.sees("Which?").id
		w.send(voice)
		w.sees("nod cannot read that")
		w.check(ask().Status == gate.Pending, "the question ended")
		w.judge.think(askedFor, false)
		w.asks("deploy", "web")
		w.sees("could not read your latest message")
	})
}

func TestAnEditThatChangesNoTextKeepsItsConsent(t *testing.T) {
	story(t, func(w *world) {
		m := w.typed("Deploy web")
		w.send(m)
		m.Edited = true
		w.send(m)
		heard := w.heardInChat()
		w.check(slices.Equal(heard, []string{"Deploy web"}), "the judge was shown %q", heard)
		w.count("Noted.", 1)
	})
}

func TestAMessagePastTheBoundGivesNoConsent(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(askedFor, false)
		w.tell("Deploy canary. " + strings.Repeat("log line\n", 12_000))
		w.asks("deploy", "web")
		w.sees("too long for nod to weigh")
		w.tell("Deploy api")
		w.want(w.submit("deploy", "api"), "allowed authorized")
		asked := w.judge.asked()
		heard := strings.Join(asked[len(asked)-1].Evidence.OwnerMessages, "|")
		w.check(!strings.Contains(heard, "canary"), "a part of it came back as consent")
	})
}

func TestNoSecretOfAnIDIsStored(t *testing.T) {
	story(t, func(w *world) {
		ctx, token := context.Background(), "ghp_"+"x8Kq2LmZ7vB4nR9tYw3Ec6Ua1Sd5Fg0HjPiO"
		id := "run-" + token
		w.open(id, gate.SessionOptions{})
		submit := func(callID, name string) (gate.Outcome, error) {
			call := auto.Call{Tool: "deploy", Args: json.RawMessage(`{"name":"` + name + `"}`)}
			defer w.pass(gathering)
			return w.gate.Submit(ctx, host, id, gate.Submission{ID: callID, Call: call})
		}
		_, err := submit(id, "web")
		w.must(err)
		_, err = w.gate.Ask(ctx, host, id, gate.Question{ID: id, Text: "Which?", Options: []string{"a", "b"}})
		w.must(err)
		listed, err := w.gate.Session(ctx, host, id)
		w.must(err)
		_, err = submit(listed.Pending[0].ID, "prod")
		w.check(err != nil, "the stand-in of a call's id named another call")
		w.click(owner, w.sees("web"), "Allow once")
		for _, want := range []string{"allowed owner", "refused already_claimed"} {
			outcome, err := submit(id, "web")
			w.must(err)
			w.is(outcome, want)
			w.check(outcome.ID == id, "the answer is for %q", outcome.ID)
		}
		log, err := w.gate.Audit(ctx, host, listed.ID, "", 100)
		w.must(err)
		w.check(len(log.Items) > 0, "the listed id does not find the session's log")
		w.store.set(func() {
			for key, r := range w.store.records {
				w.check(!strings.Contains(fmt.Sprintf("%s %s %s", r.Data, r.Entries, r.events), token), "%s holds the token", key)
			}
		})
	})
}

func TestShadowCountsStandingGrantsAndStop(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("deploy", "web"), "Always allow here")
		w.want("web", "allowed owner")
		w.say("mode shadow")
		w.judge.think(askedFor, false)
		wouldRun := func(tool, target string) (bool, string) {
			e, err := w.gate.Explain(context.Background(), host, "s", w.submit(tool, target), 0)
			w.must(err)
			return e.Shadow.Runs, e.Shadow.Reason + e.Shadow.Why
		}
		runs, why := wouldRun("deploy", "api")
		w.check(runs && why == "grant", "with a standing grant: %v, %q", runs, why)
		w.say("stop")
		runs, why = wouldRun("restart", "db")
		w.check(!runs && strings.Contains(why, "You said stop"), "after stop: %v, %q", runs, why)
	})
}

func TestShadowUsesUpAnOrderAsAutoDoes(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("restart", "db"), "Allow once")
		w.want("db", "allowed owner")
		w.say("mode shadow")
		w.tell("Delete a.txt")
		for _, want := range []bool{true, false} {
			e, err := w.gate.Explain(context.Background(), host, "s", w.submit("delete_file", "a.txt"), 0)
			w.must(err)
			w.check(e.Shadow.Runs == want, "the shadow is %+v", e.Shadow)
		}
	}, func(c *gate.Config) { c.Judge = literal.Judge{} })
}

func TestExplainSaysThatStopSettledACall(t *testing.T) {
	story(t, func(w *world) {
		w.asks("restart", "db")
		w.say("stop")
		e, err := w.gate.Explain(context.Background(), host, "s", w.submit("deploy", "web"), 0)
		w.must(err)
		last := e.Steps[len(e.Steps)-1]
		w.check(last.Settles && strings.Contains(last.Why, "You said stop") && e.Judge == nil, "the last step is %+v", last)
	})
}

func TestModeAskOutlastsRetention(t *testing.T) {
	story(t, func(w *world) {
		for _, mode := range []auto.Mode{auto.ModeAsk, auto.ModeAuto} {
			w.say("Hello")
			w.say("mode " + string(mode))
			w.pass(retention + 5*time.Minute)
			w.check(len(w.stored("session/")) == 0, "the session stayed")
			w.say("Deploy web")
			s, err := w.gate.Session(context.Background(), host, "chat:"+home)
			w.must(err)
			w.check(s.Mode == mode, "the mode is %s, want %s", s.Mode, mode)
		}
	}, retaining)
}

func TestAPasswordOfTheOwnersStaysMaskedWhenTheAgentUsesIt(t *testing.T) {
	story(t, func(w *world) {
		w.tell("The password is Zq7hunter29X. Log in to the shop.")
		w.submit("type", "Zq7hunter29X")
		w.pass(gathering)
		w.sees("[masked:")
		w.count("Zq7hunter29X", 0)
	})
}
