package gate_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
	"nod/surfaces"
)

// eager has a judge that runs whatever it is shown, and a card for each flush.
func eager(c *gate.Config) {
	notifying(c)
	c.Policy.Rules = append(c.Policy.Rules, auto.Rule{Tool: "flush", Action: "ask"})
	c.Judge.(*memJudge).think(askedFor, false)
}

func (w *world) direct(text string) surfaces.Message {
	m := w.typed(text)
	m.Direct, m.Unreadable = true, text == ""
	w.send(m)
	return m
}

func (w *world) allowedCard() message {
	card := w.asks("flush", "cache")
	w.click(owner, card, "Allow once")
	w.want("cache", "allowed owner")
	w.pass(timeToRead)
	return card
}

// steersByPhone has the agent take its instruction from a message that is no reply.
func (w *world) steersByPhone(text string) surfaces.Message {
	w.finishes("s", "Done")
	w.pass(timeToRead)
	m := w.direct(text)
	w.collect("s", w.collect("s", "").Next)
	return m
}

func (w *world) stopsListening() {
	_, err := w.gate.WithdrawNotice(context.Background(), host, "s", "Done", "")
	w.must(err)
}

func TestWordsThatReachNobodyPutConsentInDoubt(t *testing.T) {
	const takeBack = "wait, leave web alone"
	for name, happens := range map[string]func(*world){
		"a reply to an ended card":   func(w *world) { w.reply(w.allowedCard(), takeBack) },
		"a no to an allowed card":    func(w *world) { w.reply(w.allowedCard(), "no!") },
		"a bare no after that card":  func(w *world) { w.allowedCard(); w.say("no!") },
		"a bare objection":           func(w *world) { w.allowedCard(); w.direct("don't deploy web") },
		"a bare voice note":          func(w *world) { w.allowedCard(); w.direct("") },
		"an unclear reply to a card": func(w *world) { w.reply(w.asks("flush", "cache"), takeBack) },
		"a reply that picks no option": func(w *world) {
			w.ask(which("q"))
			w.reply(w.sees("Question q"), takeBack)
		},
		"a reply with a quotation": func(w *world) {
			m := w.typed(takeBack)
			m.ReplyTo, m.Relayed = w.asks("flush", "cache").id, true
			w.send(m)
		},
		"a reply under several cards": func(w *world) {
			root := w.asks("flush", "cache")
			w.asks("flush", "logs")
			w.inThread(owner, root, "no, none of it")
		},
		"a reply that is not collected yet": func(w *world) { w.reply(w.finishes("s", "Done"), takeBack) },
		"a message after an instruction": func(w *world) {
			w.steersByPhone("Deploy web")
			w.stopsListening()
			w.direct(takeBack)
		},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				happens(w)
				w.want(w.submit("deploy", "web"), "pending")
				w.tell("Deploy api")
				w.want(w.submit("deploy", "api"), "allowed authorized")
			}, eager)
		})
	}
}

func TestARequestThatMayHaveBeenTakenBackDoesNotReviveWithTheNextMessage(t *testing.T) {
	for name, happens := range map[string]func(*world){
		"words that reach no agent": func(w *world) { w.allowedCard(); w.direct("changed my mind, leave web") },
		"a question about a card that is then answered": func(w *world) {
			card := w.asks("flush", "cache")
			w.reply(card, "can you leave the other one?")
			w.click(owner, card, "Allow once")
		},
		"an unclear reply, and then a yes to that card": func(w *world) {
			w.reply(w.asks("flush", "cache"), "this one is fine but leave web")
			w.click(owner, w.sees("no plain yes or no"), "Allow once")
		},
		"stop": func(w *world) { w.allowedCard(); w.say("stop") },
		"a prompt that the host lost": func(w *world) {
			w.must(w.gate.Record(context.Background(), host, "s", gate.Event{Type: "other", Text: "(gone)", Lost: true}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				happens(w)
				w.tell("Also run the tests")
				w.asks("deploy", "web")
				w.sees("You may have taken this back")
				w.tell("Deploy api")
				w.want(w.submit("deploy", "api"), "allowed authorized")
			}, eager)
		})
	}
}

func TestNeitherTheAgentsRemarkNorTheTargetsNameRevivesARequest(t *testing.T) {
	for _, next := range []string{"continue", "Summarise web for me"} {
		story(t, func(w *world) {
			w.must(w.gate.Record(context.Background(), host, "s", gate.Event{Type: "agent", Text: "Next I will deploy web."}))
			w.allowedCard()
			w.direct("not yet")
			w.tell(next)
			w.asks("deploy", "web")
		}, eager)
	}
}

func TestTheJudgeIsToldWhichRequestsAreInDoubt(t *testing.T) {
	story(t, func(w *world) {
		w.allowedCard()
		w.direct("not yet")
		w.tell("Restart web after all")
		seen := w.shownToJudge().OwnerMessages
		w.check(strings.Contains(seen[0], "may have withdrawn") && seen[len(seen)-1] == "Restart web after all", "got %q", seen)
	}, eager)
}

func TestWordsThatTakeNothingBackCostNoCard(t *testing.T) {
	for name, happens := range map[string]func(*world){
		"a second yes": func(w *world) { w.reply(w.allowedCard(), "yes") },
		"small talk":   func(w *world) { w.allowedCard(); w.direct("good morning") },
		"a second no": func(w *world) {
			card := w.asks("flush", "cache")
			w.reply(card, "no")
			w.reply(card, "no")
		},
		"a reply that picks no option, and then a pick": func(w *world) {
			w.ask(which("q"))
			w.reply(w.sees("Question q"), "the first one")
			w.reply(w.sees("Question q"), "1")
		},
		"an instruction that is collected": func(w *world) { w.steersByPhone("Deploy web") },
		"a stranger's words":               func(w *world) { w.inThread(stranger, w.allowedCard(), "no, stop") },
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				happens(w)
				w.want(w.submit("deploy", "web"), "allowed authorized")
			}, eager)
		})
	}
}

func TestStopTakesBackAnInstructionThatTheAgentHasNotGot(t *testing.T) {
	for _, command := range []string{"stop", "new"} {
		story(t, func(w *world) {
			notice := w.finishes("s", "Done")
			w.reply(notice, "Deploy web")
			w.reply(notice, command)
			w.check(len(w.collect("s", "").Items) == 0, "it came after %s", command)
			w.want(w.submit("deploy", "web"), "pending")
		}, eager)
	}
}

func TestEditingAnInstructionWithdrawsItWhoeverHasPostedSince(t *testing.T) {
	story(t, func(w *world) {
		m := w.steersByPhone("Deploy zeta-9")
		w.stopsListening()
		w.open("other", gate.SessionOptions{})
		w.finishes("other", "Over there")
		m.Text, m.Edited = "Deploy nothing", true
		w.send(m)
		w.want(w.submit("deploy", "zeta-9"), "pending")
	}, eager)
}

func TestAYesInAThreadMayAnswerWhatWasWrittenBeforeIt(t *testing.T) {
	for name, c := range map[string]struct{ from, text, want string }{
		"a colleague's question": {stranger, "Lunch?", "pending"},
		"a colleague's no":       {rival, "don't", "pending"},
		"a take-back":            {owner, "wait, don't deploy web", "pending"},
		"a colleague's yes":      {stranger, "yes", "allowed owner"},
		"one's own question":     {owner, "what is this for?", "allowed owner"},
	} {
		for _, isFirst := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				story(t, func(w *world) {
					var root message
					if isFirst {
						root = w.asks("deploy", "web")
					} else {
						root = w.allowedCard()
						w.asks("deploy", "web")
					}
					w.pass(timeToRead)
					w.inThread(c.from, root, c.text)
					w.inThread(owner, root, "ok")
					w.want("web", c.want)
				})
			})
		}
	}
}

func TestAYesToAColleagueIsNoInstruction(t *testing.T) {
	story(t, func(w *world) {
		root := w.finishes("s", "Done. Shall I deploy web?")
		w.pass(timeToRead)
		w.inThread(stranger, root, "Lunch?")
		w.inThread(owner, root, "yes")
		w.check(len(w.collect("s", "").Items) == 0, "the agent got the yes")
		w.inThread(owner, root, "Deploy web")
		w.check(len(w.collect("s", "").Items) == 1, "the agent did not get the instruction")
	}, notifying)
}

func TestTheRequestersNoCancelsACallThatWaitsForApprovers(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("web")
		all := w.chat.all()
		line := all[slices.IndexFunc(all, func(m message) bool { return m.chat == home })]
		w.counts(ana, card)
		w.writes(rival, home, "no", func(m *surfaces.Message) { m.ReplyTo = line.id })
		w.want("web", "pending")
		w.reply(line, "no, wrong invoice")
		w.click(bo, card, "Allow once")
		w.want("web", "refused cancelled")
	})
}

// patchy is a platform that drops what is written while nod is down, and keeps a history.
type patchy struct {
	*memSurface
	since  time.Time
	missed []surfaces.Message
	lost   bool
}

func (p *patchy) use(c *gate.Config) {
	p.memSurface, p.since = c.Surfaces["telegram"].(*memSurface), time.Now()
	c.Surfaces["telegram"] = p
}

func (p *patchy) HeardSince() time.Time { return p.since }

func (p *patchy) Missed(context.Context, string, time.Time) ([]surfaces.Message, error) {
	if p.lost {
		return nil, surfaces.ErrPermanent
	}
	return p.missed, nil
}

// gap stops nod while the owner writes these, each in reply to a message or to "".
func (p *patchy) gap(w *world, replyTo string, texts ...string) {
	w.pass(time.Second)
	w.kill()
	for _, text := range texts {
		m := w.typed(text)
		m.ReplyTo = replyTo
		p.missed = append(p.missed, m)
	}
	w.pass(timeToRead)
	p.since = time.Now()
	w.start()
}

func TestAGapHidesNoTakeBack(t *testing.T) {
	for name, happens := range map[string]func(*world, *patchy){
		"mode ask after mode off": func(w *world, p *patchy) {
			w.reply(w.allowedCard(), "mode off")
			p.gap(w, "", "mode ask")
		},
		"mode off, and a history that is lost": func(w *world, p *patchy) {
			w.reply(w.allowedCard(), "mode off")
			w.judge.think(notAsked, false)
			p.gap(w, "")
			p.lost = true
		},
		"stop after an instruction": func(w *world, p *patchy) {
			w.steersByPhone("Deploy web")
			p.gap(w, "", "stop")
		},
		"a reply after an instruction": func(w *world, p *patchy) {
			w.steersByPhone("Deploy web")
			p.gap(w, w.sees("Done").id, "wait, leave web alone")
		},
		"words after an instruction": func(w *world, p *patchy) {
			w.steersByPhone("Deploy web")
			p.gap(w, "", "wait, leave web alone")
		},
	} {
		t.Run(name, func(t *testing.T) {
			platform := &patchy{}
			story(t, func(w *world) {
				happens(w, platform)
				outcome := w.post(gate.Submission{ID: w.submit("deploy", "web"), Claim: "mine"})
				w.check(outcome.Status != gate.Allowed, "it ran as %s", outcome.Reason)
			}, eager, platform.use)
		})
	}
}

func TestABareYesAfterAGapCountsOnlyIfNothingWasMissed(t *testing.T) {
	for want, missed := range map[string][]string{"pending": {"wait, don't deploy web"}, "allowed owner": nil} {
		platform := &patchy{}
		story(t, func(w *world) {
			w.asks("deploy", "web")
			platform.gap(w, "", missed...)
			w.say("ok")
			w.want("web", want)
		}, platform.use)
	}
}

func TestMissedWordsHoldBackNoCallThatWasAllowedLater(t *testing.T) {
	platform := &patchy{}
	story(t, func(w *world) {
		w.allowedCard()
		platform.gap(w, "", "what is going on")
		w.pass(2 * time.Minute)
		w.click(owner, w.asks("deploy", "late"), "Allow once")
		w.want("late", "allowed owner")
	}, platform.use)
}
