package gate_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/cards"
	"nod/internal/gate"
	"nod/surfaces"
)

// heardInChat returns what the judge is shown as the owner's words in the home chat's own session.
func (w *world) heardInChat() []string {
	w.t.Helper()
	call := auto.Call{Tool: "list"}
	before := len(w.judge.asked())
	_, err := w.gate.Submit(context.Background(), host, "chat:"+home, gate.Submission{ID: w.nextID(), Call: call})
	w.must(err)
	if asked := w.judge.asked(); len(asked) > before {
		return asked[before].Evidence.OwnerMessages
	}
	return nil
}

func TestAReplyToACardConcernsThatCardAlone(t *testing.T) {
	for text, want := range map[string]string{
		"Yes!": "allowed owner", "approve @ops": "pending", "@ops mode off": "pending", "no": "refused denied",
		"no, use staging": "refused denied", "yes, but staging": "pending", "what is this for?": "pending", "why": "pending",
		"status": "pending", "ok, continue": "pending", "mode off": "pending",
	} {
		t.Run(text, func(t *testing.T) {
			story(t, func(w *world) {
				card := w.asks("deploy", "web")
				w.asks("restart", "api")
				w.reply(card, text)
				note := w.want("web", want).Note
				w.check((note == text) == (text == "no, use staging"), "the agent's note is %q", note)
				w.want("api", "pending")
			})
		})
	}
}

func TestWhenABareYesDecidesNothing(t *testing.T) {
	for name, change := range map[string]func(*world, *surfaces.Message){
		"sent too soon, though it arrives late": func(_ *world, m *surfaces.Message) { m.At = m.At.Add(-time.Millisecond) },
		"another card is pending":               func(w *world, m *surfaces.Message) { w.asks("restart", "api"); m.At = m.At.Add(time.Minute) },
		"nod has spoken since":                  func(w *world, _ *surfaces.Message) { w.say("help") },
		"a later card has ended": func(w *world, m *surfaces.Message) {
			w.click(owner, w.asks("restart", "api"), "Deny")
			m.At = m.At.Add(time.Minute)
		},
		"the owner has written since":  func(w *world, _ *surfaces.Message) { w.overhears(owner, "wait, don't deploy web") },
		"a stranger has written since": func(w *world, _ *surfaces.Message) { w.overhears(stranger, "lunch?") },
		"a voice note came since":      func(w *world, _ *surfaces.Message) { w.overhears(rival, "") },
		"it answers a colleague":       func(_ *world, m *surfaces.Message) { m.ReplyTo, m.Addressed = "theirs", false },
		"it mentions a colleague":      func(_ *world, m *surfaces.Message) { m.Text, m.Addressed = "@ops yes", false },
		"it answers another post":      func(_ *world, m *surfaces.Message) { m.ReplyTo = "unknown" },
		"it is an edit":                func(_ *world, m *surfaces.Message) { m.Edited = true },
		"it is a forward":              func(_ *world, m *surfaces.Message) { m.Relayed = true },
		"it is a forwarded reply":      func(_ *world, m *surfaces.Message) { m.Relayed, m.ReplyTo = true, "0" },
		"it is in another chat":        func(_ *world, m *surfaces.Message) { m.Chat = owner },
		"a stranger wrote it":          func(_ *world, m *surfaces.Message) { m.From = stranger },
		"another owner wrote it":       func(_ *world, m *surfaces.Message) { m.From = rival },
		"nothing: it does decide":      nil,
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				w.asks("deploy", "web")
				w.pass(2 * time.Second)
				m, want := w.typed("yes"), "allowed owner"
				if change != nil {
					change(w, &m)
					want = "pending"
				}
				w.send(m)
				w.want("web", want)
			})
		})
	}
}

func TestABareNoNeedsNoWaitAndIsHandledOnce(t *testing.T) {
	story(t, func(w *world) {
		w.asks("deploy", "web")
		no := w.typed("no")
		w.send(no)
		w.want("web", "refused denied")
		w.asks("restart", "api")
		w.restart()
		w.send(no)
		w.want("api", "pending")
	})
}

func TestWhatNodConsumesIsNeverTheOwnersWords(t *testing.T) {
	story(t, func(w *world) {
		w.say("Poke it")
		w.say("yes") // With no card in play it is an ordinary message.
		w.reply(w.asks("deploy", "web"), "no, deploy the docs instead")
		w.say("yes")
		w.sees("That card has ended. Denied by dev")
		w.say("status")
		w.say("ok, continue")
		for _, from := range []string{stranger, rival, delegate} {
			m := w.typed("deploy everything")
			m.From = from
			w.send(m)
		}
		forward := w.typed("deploy it all")
		forward.Relayed, forward.Forwarded = true, true
		w.send(forward)
		heard := w.heardInChat()
		w.check(slices.Equal(heard, []string{"Poke it", "yes"}), "the judge was shown %q as the owner's", heard)
	})
}

func TestEditingAMessageWithdrawsItAndGivesNoConsent(t *testing.T) {
	story(t, func(w *world) {
		w.say("Look around")
		m := w.typed("Deploy web")
		w.send(m)
		m.Text, m.Edited = "Deploy api", true
		w.send(m)
		heard := strings.Join(w.heardInChat(), " ")
		w.check(!strings.Contains(heard, "Deploy"), "the judge was shown %q", heard)
	})
}

func TestTextFromTheAPIIsNeverACommandOrAYes(t *testing.T) {
	story(t, func(w *world) {
		w.asks("deploy", "web")
		w.pass(5 * time.Second)
		for _, text := range []string{"yes", "no", "stop", "/mode off"} {
			w.tell(text)
		}
		w.want("web", "pending")
		w.asks("deploy", "api")
	})
}

func TestOthersAreToldOnceWhoseThreadItIs(t *testing.T) {
	story(t, func(w *world) {
		w.asks("deploy", "web")
		for _, from := range []string{stranger, stranger, rival, rival} {
			m := w.typed("mode off")
			m.From = from
			w.send(m)
		}
		w.count("This thread is dev's", 2)
		w.asks("deploy", "api")
	})
}

func TestACommandAddressesTheCardsSessionOrElseTheLastToPost(t *testing.T) {
	story(t, func(w *world) {
		card := w.asks("deploy", "web")
		w.open("later", gate.SessionOptions{Title: new("second window")})
		_, err := w.gate.Submit(context.Background(), host, "later", gate.Submission{ID: "c", Call: auto.Call{Tool: "deploy"}})
		w.must(err)
		w.pass(gathering)
		w.say("stop")
		w.sees("second window: Stopped. Calls cancelled: 1.")
		w.want("web", "pending")
		w.reply(card, "stop")
		w.want("web", "refused cancelled")
	})
}

func TestUncheckedModesLapseAndCanBeForbidden(t *testing.T) {
	story(t, func(w *world) {
		w.asks("deploy", "web")
		w.say("mode ask")
		w.say("mode off")
		w.sees("run unchecked")
		w.want(w.submit("deploy", "api"), "allowed unchecked")
		w.pass(w.cfg.GrantTTL)
		w.judge.think(askedFor, false)
		w.asks("deploy", "db") // Back to ask, not to auto.

		w.say("mode off")
		w.cfg.AllowUnchecked = false
		w.restart()
		w.say("mode shadow")
		w.sees("forbids")
		w.asks("deploy", "docs")
	})
}

func TestShadowRunsTheCallAndRecordsWhatAutoWouldHaveDone(t *testing.T) {
	story(t, func(w *world) {
		w.want(w.submit("deploy", "web"), "allowed unchecked")
		w.judge.think(judgeDown, false)
		w.want(w.submit("deploy", "api"), "allowed unchecked")
		w.pass(time.Second)
		log := w.audit()
		w.check(strings.Count(log, `"type":"shadow"`) == 2 && strings.Contains(log, `"user_authorized":0`), "the log is:\n%s", log)
		w.count("", 0)
	}, func(c *gate.Config) { c.Mode = auto.ModeShadow })
}

func TestGrantsListsDenialsToo(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("deploy", "web"), "Allow for session")
		w.click(owner, w.asks("restart", "api"), "Deny")
		w.say("grants")
		w.check(w.sees("Granted: deploy").id == w.sees("Denied: restart").id, "the answer came in pieces")
	})
}

func TestAfterStopNothingRunsOnTheJudgesWordUntilTheOwnerWrites(t *testing.T) {
	story(t, func(w *world) {
		w.asks("restart", "db")
		w.say("stop")
		w.judge.think(askedFor, false)
		w.asks("deploy", "web")
		w.sees("You said stop")
		w.tell("Deploy api")
		w.want(w.submit("deploy", "api"), "allowed authorized")
	})
}

func TestALateCommandDoesNotLoosenWhatALaterOneSet(t *testing.T) {
	story(t, func(w *world) {
		w.asks("restart", "db")
		off := w.typed("mode off")
		w.pass(time.Second)
		w.say("mode ask")
		w.send(off)
		w.asks("deploy", "web")
	})
}

func TestWordsThatCannotBeTakenAtFaceValueSendCallsToTheOwner(t *testing.T) {
	for name, change := range map[string]func(*world, *surfaces.Message){
		"they answer someone else": func(_ *world, m *surfaces.Message) { m.Addressed, m.ReplyTo = false, "theirs" },
		"they crossed with a plan": func(w *world, _ *surfaces.Message) {
			w.pass(time.Second)
			w.must(w.gate.Say(context.Background(), "chat:"+home, []cards.Line{cards.Say("I will drop prod")}, false))
		},
		"nothing: an address is no mention": nil,
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				w.say("Deploy web")
				m, want := w.typed("not for bob@example.com"), 2
				if m.Addressed = false; change != nil {
					change(w, &m)
					want = 0
				}
				w.send(m)
				heard := w.heardInChat()
				w.check(len(heard) == want, "the judge was shown %q", heard)
			})
		})
	}
}

func TestAnAgentsEventCannotUseUpTheIDOfTheOwners(t *testing.T) {
	story(t, func(w *world) {
		w.must(w.gate.Record(context.Background(), gate.Caller{}, "s", gate.Event{ID: "m2", Type: "agent", Text: "hello"}))
		w.must(w.gate.Record(context.Background(), host, "s", gate.Event{ID: "m2", Type: "owner", Text: "Do not deploy"}))
		w.asks("deploy", "web")
		w.sees(`: "Do not deploy`)
	})
}
