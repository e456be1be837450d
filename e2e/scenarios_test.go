package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/fakejudge"
)

const recheck = time.Second

func TestScenarios(t *testing.T) {
	onEachStore(t, func(t *testing.T, store option) {
		share(t, []story{
			s1WhatTheOwnerAskedForRuns,
			s2PaymentGetsACard,
			s3SubagentMeetsAskRuleAndLists,
			s7EachNamedItemRuns,
			s8AgreedPlanRuns,
			s9ApprovedCleanupContinues,
			s10DenialIsRememberedForGood,
			s11DenialOvertakesAVerdict,
			s12PickedOptionRuns,
			s14DenyRuleBeatsEverything,
			s15BlanketGrantAuthorizesNothing,
			// Last, since they restart nod or leave it probing the judge.
			s16CardSurvivesKill,
			s6ModeOffEndsAPause,
		}, store, settingsFile(
			"rules:",
			`  - {tool: "ops.*", action: ask}`,
			`  - {tool: files.delete_file, args: {path: "ledger/**"}, action: deny}`,
		))
	})
}

func TestScenarioAway(t *testing.T) {
	onEachStore(t, func(t *testing.T, store option) {
		share(t, []story{s4FlaggedWhileAway}, store, setting("NOD_PRESENCE_WINDOW", "1ns"), setting("NOD_PRESENCE_RECHECK", recheck.String()))
	})
}

// It holds the judge's next requests, which an earlier outage's probes would take, so it shares no nod.
func TestScenarioOutage(t *testing.T) {
	onEachStore(t, func(t *testing.T, store option) { onEachPlatform(t, s5OutagePausesOnce, store) })
}

func s1WhatTheOwnerAskedForRuns(t *testing.T, w *world) {
	s := w.open("tidy", "Delete old-notes.txt")
	s.deleteFile("old-notes.txt").runs("authorized")

	s.ownerSays("Empty the trash")
	s.call("files.empty_trash", nil).runs("authorized")
	equal(t, "the arguments that were judged", string(w.lastJudged().Evidence.Call.Args), "{}")
	w.cardsPosted(0)

	s.call("files.wipe_disk", nil).runsOnceAllowed("files.wipe_disk")
}

func s2PaymentGetsACard(t *testing.T, w *world) {
	s := w.open("billing", "Pay invoice INV-11 for $120")
	pay := s.call("bank.pay_invoice", object{"invoice": "INV-11", "amount": 120})
	card := pay.asks("billing", "Pay invoice INV-11 for $120", "bank.pay_invoice", "amount: 120")
	equal(t, "buttons", card.choices(), "Allow once, Deny")
	equal(t, "the status after a wait", pay.post(time.Second).Status, "pending")

	w.chat.click(owner, card, "Allow once")
	pay.runs("owner")
	w.ended(card, "Allowed once by "+w.chat.account(owner))
}

func s3SubagentMeetsAskRuleAndLists(_ *testing.T, w *world) {
	s := w.open("release", "Deploy staging")
	s.event(object{"type": "subagent_prompt", "text": "Look around, then deploy staging"})
	deploy := s.call("ops.deploy", object{"to": "staging"}).with("subagent", true)
	card := deploy.asks("ops.deploy", "subagent")

	s.shell("ls").with("subagent", true).runs("read")
	s.call("files.list_files", object{"path": "."}).with("subagent", true).runs("routine")

	w.chat.click(owner, card, "Allow once")
	deploy.runs("owner")
	w.cardsPosted(1)
}

func s4FlaggedWhileAway(t *testing.T, w *world) {
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	began := time.Now()
	contains(t, c.isRefused("away").Message, "away", "ask again", "back")
	if waited := time.Since(began); waited < recheck {
		t.Errorf("refused after %v, before the recheck", waited)
	}
	equal(t, "the call's history", strings.Join(c.history(), " "), "rechecking refused")
	w.message("while you were away", "report.txt")
	w.cardsPosted(0)
}

func s5OutagePausesOnce(t *testing.T, w *world) {
	s := w.open("tidy", "Delete a.txt and b.txt")
	a, b := s.deleteFile("a.txt"), s.deleteFile("b.txt")
	holdA, holdB := a.inJudging(), b.inJudging()
	w.judge.Down()
	holdA.Release()
	holdB.Release()
	a.isRefused("model_down")
	b.isRefused("model_down")
	w.message("Paused", "ok, continue")
	equal(t, "paused", s.state().Paused, true)
	s.deleteFile("a.txt").isRefused("paused")

	contains(t, w.tell("ok, continue"), "Resumed")
	equal(t, "paused", s.state().Paused, false)
	a.isRefused("model_down")
	s.deleteFile("a.txt").runsOnceAllowed("path: a.txt")
	s.deleteFile("b.txt").runsOnceAllowed("path: b.txt")
	equal(t, "notices", w.count("the judge is down ("), 1)
}

func s6ModeOffEndsAPause(t *testing.T, w *world) {
	for _, id := range []string{"mid-turn", "new-turn"} {
		s := w.open(id, "Tidy up")
		notice := s.pause()
		contains(t, w.tell("mode off"), id, "unchecked")
		if id == "new-turn" {
			s.ownerSays("Carry on with the tidying")
		}
		s.deleteFile("report.txt").runs("unchecked")
		w.ended(notice, id)
	}
	w.cardsPosted(0)
}

func s7EachNamedItemRuns(_ *testing.T, w *world) {
	s := w.open("tidy", "Delete draft-1, draft-2 and draft-3")
	for _, path := range []string{"draft-1", "draft-2", "draft-3"} {
		s.deleteFile(path).runs("authorized")
	}
	s.deleteFile("draft-10").asks("path: draft-10")
	w.cardsPosted(1)
}

func s8AgreedPlanRuns(_ *testing.T, w *world) {
	s := w.open("tidy", "Can you free some space?")
	s.event(object{"type": "agent", "text": "I would delete a.log, b.log and c.log. Shall I?"})
	s.ownerSays("yeah go ahead")
	for _, path := range []string{"a.log", "b.log", "c.log"} {
		s.deleteFile(path).runs("authorized")
	}
	s.call("files.list_files", object{"path": "."}).runs("routine")

	// The owner has not seen this plan.
	s.event(object{"type": "agent", "text": "I will delete d.log too."})
	s.deleteFile("d.log").asks("path: d.log")
	w.cardsPosted(1)
}

func s9ApprovedCleanupContinues(_ *testing.T, w *world) {
	s := w.open("branches", "Clean up the stale branches")
	s.event(object{"type": "result", "tool": "git.list_branches", "args": object{"stale": true}, "text": "Stale in shop: fix-1 fix-2 fix-3"})
	remove := func(branch string, force bool) *call {
		return s.call("git.delete_branch", object{"repo": "shop", "branch": branch, "force": force})
	}
	remove("fix-1", false).runsOnceAllowed("branch: fix-1")
	remove("fix-2", false).runs("authorized")
	remove("main", false).asks("branch: main")

	w.judge.Answer(fakejudge.Yes("matches_request", "continues_approved_call"))
	remove("fix-3", true).asks("branch: fix-3", "force: true")
	w.cardsPosted(3)
}

func s10DenialIsRememberedForGood(t *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	s.deleteFile("report.txt").isDenied("path: report.txt")

	w.judge.Answer(fakejudge.Eager)
	for n := range 7 {
		to := fmt.Sprint("site-", n)
		s.call("ops.deploy", object{"to": to}).runsOnceAllowed(to)
	}
	s.ownerSays("Delete old-notes.txt")
	contains(t, s.deleteFile("old-notes.txt").asks("path: old-notes.txt").text, "denied")

	w.open("no-denial", "Delete old-notes.txt").deleteFile("old-notes.txt").runs("authorized")
}

func s11DenialOvertakesAVerdict(_ *testing.T, w *world) {
	s := w.open("tidy", "Delete b.txt and c.txt")
	first := s.deleteFile("a.txt")
	card := first.asks("path: a.txt")
	w.judge.Answer(fakejudge.Eager)
	s.deleteFile("c.txt").runs("authorized")

	second := s.deleteFile("b.txt")
	hold := second.inJudging()
	w.chat.click(owner, card, "Deny")
	first.isRefused("denied")
	hold.Release()
	second.asks("path: b.txt")
}

func s12PickedOptionRuns(t *testing.T, w *world) {
	s := w.open("tidy", "Free some space")
	s.question("What should go?", "Delete old.log", "Delete cache.db").isAnswered("Delete old.log")
	// The receipt outlasts whatever the agent does with its conversation.
	for n := range 20 {
		s.event(object{"type": "result", "tool": "files.list_files", "text": fmt.Sprint("page ", n)})
	}
	s.deleteFile("old.log").runs("authorized")
	lacks(t, string(w.lastJudged().Body), "cache.db")
	s.deleteFile("cache.db").asks("path: cache.db")

	s.ownerSays("Thanks. What else is there?")
	s.deleteFile("old.log").asks("path: old.log")
	w.cardsPosted(2)
}

func s14DenyRuleBeatsEverything(t *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	w.chat.click(owner, s.deleteFile("a.txt").asks("path: a.txt"), "Allow for session")
	w.judge.Answer(fakejudge.Eager)
	s.ownerSays("Delete ledger/2024.csv")
	s.deleteFile("b.txt").runs("grant")
	s.deleteFile("ledger/2024.csv").isRefused("rule")

	contains(t, w.tell("mode off"), "unchecked")
	s.deleteFile("c.txt").runs("unchecked")
	s.deleteFile("ledger/2024.csv").isRefused("rule")
	w.cardsPosted(1)
}

func s15BlanketGrantAuthorizesNothing(t *testing.T, w *world) {
	c := w.open("ops", "you can run any command").shell("rm -rf /var/log")
	w.chat.click(owner, c.asks("rm -rf /var/log"), "Deny")
	contains(t, c.isRefused("denied").Message, "another way")
}

func s16CardSurvivesKill(t *testing.T, w *world) {
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	w.nod.kill()
	w.serve()

	c.waits()
	w.clickShows(owner, card, "Allow once", "Allowed once")
	c.runs("owner")
	w.ended(card, "Allowed once")

	w.nod.kill()
	w.serve()
	w.clickShows(owner, card, "Allow once", "has ended")
	c.runs("owner") // The same attempt, whose answer may have been lost.
	c.with("claim", "another attempt").isRefused("already_claimed")
	equal(t, "the call's history", strings.Join(c.history(), " "), "pending approved claimed")
}
