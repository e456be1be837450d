package gate_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
	"nod/internal/records"
	"nod/internal/team"
	"nod/surfaces"
)

func TestTwoOfAGroupApproveACallOnce(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.check(strings.Contains(card.Text(), "Asked by dev"), "the card names nobody:\n%s", card.Text())
		w.check(card.data("Allow for session") == "" && len(w.liveCards(home)) == 0, "a grant or an owner's card is offered")
		w.check(w.sees("waits for approval").chat == home, "the requester was not told")
		w.counts(ana, card)
		w.count("Approved so far by ana", 2)
		w.want("r1", "pending")
		w.completes(bo, card)
		w.want("r1", "allowed owner")
		w.is(w.post(gate.Submission{ID: "r1", Claim: "another"}), "refused already_claimed")
		w.count("Allowed once by ana, "+bo, 2)
		w.answers(cy, card, "Deny", "has ended")
		w.logged(`"requester":"dev","approvers":["ana","` + bo + `"],"link":"https://chat.example/` + card.id + `"`)
		w.refund("r2")
	})
}

func TestNothingOfTheRequestersStandsInForApprovers(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.judge.think(askedFor, false)
		w.click(owner, w.asks("mail.send", "unheard-of"), "Allow once")
		w.say("mode off")
		w.want(w.submit("mail.send", "other"), "allowed unchecked")
		w.say("away")
		card := w.refund("r1")
		for _, who := range []string{owner, delegate, surfaces.Console, rival, stranger, kim} {
			w.hasNoVote(who, card)
			for _, choice := range []string{"o", "s", "a", "O"} { // The buttons of an owner's card, made up.
				_, err := w.tryClick(who, card, strings.TrimSuffix(card.data("Allow once"), "y")+choice)
				w.must(err)
			}
			w.writes(who, financeChat, "yes", func(m *surfaces.Message) { m.ReplyTo = card.id })
		}
		w.reply(w.sees("waits for approval"), "yes")
		w.pass(time.Minute)
		w.say("yes")
		w.check(!w.post(gate.Submission{ID: "r1", Desk: true}).Desk, "the agent's own prompt may answer")
		w.count("0 of 2", 2)

		w.say("stop")
		w.want("r1", "refused cancelled")
		w.check(len(w.liveCards(financeChat)) == 0, "the card outlived its call")
	}, withGroup("finance", financeChat, "dev", delegate, "ana", bo),
		withRules(refunds(), auto.Rule{Tool: "stripe.*", Action: "allow"}))
}

func TestSelfApproveCountsTheRequesterButNeverTheTerminal(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.hasNoVote(surfaces.Console, card)
		w.hasNoVote(delegate, card)
		w.counts(owner, card)
		w.completes(ana, card)
		w.want("r1", "allowed owner")
	}, withGroup("finance", financeChat, "dev", "ana"), withRules(refunds(func(a *auto.Approval) { a.SelfApprove = true })))
}

func TestAQuorumCountsPeople(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(ana, card)
		w.counts(ana, card)
		w.counts(anaElsewhere, card)
		w.hasNoVote("discord:77", card) // It could be the requester's.
		w.want("r1", "pending")
		w.check(strings.Count(w.audit(), `"type":"vote"`) == 1, "one person has several votes:\n%s", w.audit())
	}, withGroup("finance", financeChat, "ana", "discord:77", bo))
}

func TestUnlistedAccountsOnTwoPlatformsMayBeOnePerson(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(bo, card)
		w.counts("discord:77", card)
		w.want("r1", "pending")
		w.completes(cy, card)
	}, withGroup("finance", financeChat, "discord:77", bo, cy),
		func(c *gate.Config) { c.Owners[0].Accounts = []string{owner, "discord:1"} })
}

func TestOneDenialEndsIt(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(ana, card)
		w.writes(bo, financeChat, "no, wrong invoice", func(m *surfaces.Message) { m.ReplyTo = card.id })
		o := w.want("r1", "refused denied")
		w.check(strings.Contains(o.Note, "wrong invoice") && strings.Contains(o.Message, "An approver"), "told %+v", o)
		w.answers(cy, card, "Allow once", "has ended")
		w.count("Denied by "+bo, 2)
	})
}

func TestOnlyAYesToTheCardItselfIsAVote(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		under := func(m *surfaces.Message) { m.ReplyTo, m.UnderRoot = card.id, true }
		w.pass(10 * time.Second)
		w.writes(ana, financeChat, "yes")
		w.writes(ana, financeChat, "yes", under, func(m *surfaces.Message) { m.Relayed = true })
		w.count("0 of 2", 2)
		w.writes(cy, financeChat, "Is this the March invoice?", under)
		w.writes(ana, financeChat, "yes", under)
		w.count("0 of 2", 2)
		w.writes(bo, financeChat, "yes", func(m *surfaces.Message) { m.ReplyTo = card.id })
		w.count("1 of 2", 2)
	})
}

func TestEachMatchingRuleMustBeMet(t *testing.T) {
	second := auto.Rule{Tool: "*.refund", Action: "ask", Approval: auto.Approval{Approvers: "leads", Quorum: 1}}
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(ana, card)
		w.counts(bo, card)
		w.want("r1", "pending")
		w.completes(kim, w.cardIn(leadsChat))
		w.want("r1", "allowed owner")
	}, withRules(refunds(), second))
}

func TestAGroupWithNoChatIsAskedOneByOne(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.want(w.submit("stripe.refund", "r1"), "pending")
		w.check(len(w.liveCards(home)) == 0, "the requester has a card")
		w.counts(ana, w.cardIn(ana))
		w.writes(ana, ana, "stop") // It is not her session.
		w.completes(bo, w.cardIn(bo))
		w.want("r1", "allowed owner")
	}, withGroup("finance", "", "dev", "ana", bo))
}

func TestACardThatReachesNoApproverIsRefused(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.want(w.submit("stripe.refund", "r1"), "refused undeliverable")
	}, withGroup("finance", "slack:C0FIN", "slack:U0BO"))
}

func TestEscalationOutlastsTheCardsUsualTime(t *testing.T) {
	escalating := refunds(func(a *auto.Approval) { a.EscalateAfter, a.EscalateTo = 15*time.Minute, "leads" })
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(ana, card)
		w.hasNoVote(kim, card)
		w.pass(14 * time.Minute)
		w.restart()
		w.check(len(w.liveCards(leadsChat)) == 0, "it escalated early")
		w.pass(61 * time.Second)
		w.completes(kim, w.cardIn(leadsChat))
		w.want("r1", "allowed owner")
		w.logged(`"type":"escalate"`, `"approvers":["ana","`+kim+`"]`)

		w.refund("r2")
		w.pass(17*time.Minute + time.Second)
		w.want("r2", "refused expired")
		w.check(len(w.liveCards(leadsChat))+len(w.liveCards(financeChat)) == 0, "a card outlived its call")
	}, withRules(escalating))
}

func TestClicksAtOnceOnTwoReplicas(t *testing.T) {
	for name, tc := range map[string]struct{ first, second, want string }{
		"two people": {ana, bo, "allowed owner"}, "one person's two accounts": {ana, anaElsewhere, "pending"},
	} {
		t.Run(name, func(t *testing.T) {
			teamStory(t, func(w teamWorld) {
				card, here := w.refund("r1"), w.chat.inbox
				w.replica()
				var clicks sync.WaitGroup
				for from, inbox := range map[string]surfaces.Inbox{tc.first: here, tc.second: w.chat.inbox} {
					click := surfaces.Click{ID: from, From: from, Data: card.data("Allow once")}
					clicks.Go(func() {
						if _, err := inbox.Click(context.Background(), click); err != nil {
							t.Error(err)
						}
					})
				}
				clicks.Wait()
				w.want("r1", tc.want)
			}, replicated)
		})
	}
}

func TestAVoteWhoseCommitIsInDoubtCountsOnce(t *testing.T) {
	for _, f := range []fault{lostReply, lostResult, lostCommit} {
		teamStory(t, func(w teamWorld) {
			click := surfaces.Click{ID: "same", From: bo, Data: w.refund("r1").data("Allow once")}
			w.pass(time.Second)
			w.store.set(func() { w.store.next = f })
			_, _ = w.chat.inbox.Click(context.Background(), click) // The surface hands it over again.
			_, err := w.chat.inbox.Click(context.Background(), click)
			w.must(err)
			w.want("r1", "pending")
			w.check(strings.Count(w.audit(), `"type":"vote"`) == 1, "after fault %d:\n%s", f, w.audit())
		})
	}
}

func TestAVoteSurvivesARestart(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(bo, card)
		w.restart()
		w.counts(bo, card)
		w.completes(ana, card)
		w.want("r1", "allowed owner")
	})
}

func TestVotesAreCountedAgainAtTheClaim(t *testing.T) {
	for name, meanwhile := range map[string]func(teamWorld){
		"the platform drops a voter": func(w teamWorld) {
			w.platform.change(func() { w.platform.groups[auditors] = []string{cy} })
		},
		"a reload drops a voter": func(w teamWorld) { w.reload(withGroup("finance", financeChat, "ana", cy)) },
		"a reload raises the quorum": func(w teamWorld) {
			w.reload(withRules(refunds(func(a *auto.Approval) { a.Quorum = 3 })))
		},
		"the voters turn out to be one person": func(w teamWorld) {
			w.reload(func(c *gate.Config) {
				c.Owners = []team.Owner{c.Owners[0], {Name: "ana", Accounts: []string{ana, bo}}}
			})
		},
		"a voter turns out to be the requester": func(w teamWorld) {
			w.reload(func(c *gate.Config) {
				c.Owners = []team.Owner{{Name: "dev", Accounts: []string{owner, bo}, Home: home}, c.Owners[2]}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			teamStory(t, func(w teamWorld) {
				first := w.refund("r1")
				w.counts(ana, first)
				w.completes(bo, first)
				meanwhile(w)
				w.want("r1", "pending")
				second := w.cardIn(financeChat)
				w.check(w.sees("has a newer card").id == first.id, "the first card still says that it was allowed")
				w.completes(cy, second)
				w.want("r1", "allowed owner")
			})
		})
	}
}

func TestAVoterWhoLeavesDoesNotHelpTheNext(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(bo, card)
		w.platform.change(func() { w.platform.groups[auditors] = nil })
		w.counts(ana, card)
		w.want("r1", "pending")
		w.logged(`"type":"vote_lapsed"`)
	})
}

func TestNothingRunsWhileThePlatformCannotSayWhoIsInAGroup(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(bo, card)
		w.platform.change(func() { w.platform.down = true })
		w.answers(cy, card, "Allow once", "could not ask")
		w.completes(ana, card)
		w.want("r1", "pending")
		w.platform.change(func() { w.platform.down = false })
		w.want("r1", "allowed owner")
	})
}

func TestARuleThatComesByReloadTakesBackTheOwnersYes(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		own := w.asks("stripe.refund", "r1")
		w.click(owner, own, "Allow once")
		w.reload(withRules(refunds()))
		w.want("r1", "pending")
		w.answers(owner, own, "Allow once", "not yours")
		card := w.cardIn(financeChat)
		w.counts(ana, card)
		w.reload(withRules()) // A call keeps the approvers that it has.
		w.want("r1", "pending")
		w.completes(bo, card)
		w.want("r1", "allowed owner")
	}, withRules(auto.Rule{Tool: "stripe.*", Action: "ask"}))
}

func TestARenamedRequesterCannotApproveTheirOwnCall(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.reload(withGroup("finance", financeChat, "devi", "ana"), func(c *gate.Config) {
			c.Owners = []team.Owner{{Name: "devi", Accounts: []string{owner}}, c.Owners[2]}
		})
		w.hasNoVote(owner, card)
	})
}

func TestVotesAreSpentWhenTheStoreMayHaveLostTheClaim(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		w.store.set(func() { w.store.life = "first" })
		first := w.refund("r1")
		w.counts(ana, first)
		w.completes(bo, first)
		w.store.set(func() { w.store.life = "second" })
		w.want("r1", "pending")
		w.check(len(w.liveCards(home)) == 0, "the requester has a card")
		w.answers(cy, first, "Allow once", "does not know")
		second := w.cardIn(financeChat)
		w.counts(cy, second)
		w.completes(ana, second)
		w.want("r1", "allowed owner")
	})
}

func TestUnlessInExemptsAGroupForAsLongAsOneIsInIt(t *testing.T) {
	rules := []auto.Rule{{Tool: "db.*", Action: "deny", UnlessIn: "leads"}, {Tool: "db.*", Action: "ask"}}
	teamStory(t, func(w teamWorld) {
		w.want(w.submit("db.drop", "a"), "refused rule")
		w.reload(withGroup("leads", "", "dev"))
		w.click(owner, w.asks("db.drop", "b"), "Allow once")
		w.want("b", "allowed owner")
		w.click(owner, w.asks("db.drop", "c"), "Allow once")
		w.reload(withGroup("leads", "", kim))
		w.want("c", "refused rule")
	}, withRules(rules...))
}

func TestARestoredCallHasNoVotes(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		first := w.refund("r1")
		w.counts(ana, first)
		putBack := w.snapshot(records.Restorable)
		w.completes(bo, first)
		w.want("r1", "allowed owner")
		w.kill()
		putBack()
		w.start()
		w.want("r1", "pending")
		second := w.cardIn(financeChat)
		w.check(strings.Contains(second.Text(), "restored"), "the card does not warn:\n%s", second.Text())
		w.counts(cy, second)
		w.want("r1", "pending")
	})
}

func TestAnApproversNoHoldsBackACallThatHasNotRun(t *testing.T) {
	teamStory(t, func(w teamWorld) {
		card := w.refund("r1")
		w.counts(ana, card)
		w.completes(bo, card)
		w.writes(bo, financeChat, "no, wrong invoice", func(m *surfaces.Message) { m.ReplyTo = card.id })
		w.want("r1", "pending")
	})
}
