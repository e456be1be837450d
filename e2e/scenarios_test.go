package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/internal/fakejudge"
)

func TestS1WhatTheOwnerAskedForRuns(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		s := w.open("tidy", "Delete old-notes.txt")
		s.deleteFile("old-notes.txt").runs("authorized")

		s.ownerSays("Empty the trash")
		s.call("files.empty_trash", nil).runs("authorized")
		equal(t, "the arguments that were judged", string(w.lastJudged().Evidence.Call.Args), "{}")
		w.cardsPosted(0)

		s.call("files.wipe_disk", nil).runsOnceAllowed("files.wipe_disk")
	})
}

func TestS2PaymentGetsACard(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		s := w.open("billing", "Pay invoice INV-11 for $120")
		pay := s.call("bank.pay_invoice", object{"invoice": "INV-11", "amount": 120})
		card := pay.asks("billing", "Pay invoice INV-11 for $120", "bank.pay_invoice", "amount: 120")
		equal(t, "buttons", strings.Join(card.buttons, ", "), "Allow once, Deny")
		equal(t, "the status after a wait", pay.post(time.Second).Status, "pending")

		w.chat.click(owner, card, "Allow once")
		pay.runs("owner")
		w.ended(card, "Allowed once by "+w.chat.account(owner))
	})
}

func TestS3SubagentMeetsAskRuleAndLists(t *testing.T) {
	everywhere(t, func(_ *testing.T, w *world) {
		s := w.open("release", "Deploy staging")
		s.event(object{"type": "subagent_prompt", "text": "Look around, then deploy staging"})
		deploy := s.call("ops.deploy", object{"to": "staging"}).with("subagent", true)
		card := deploy.asks("ops.deploy", "subagent")

		s.shell("ls").with("subagent", true).runs("read")
		s.call("files.list_files", object{"path": "."}).with("subagent", true).runs("routine")

		w.chat.click(owner, card, "Allow once")
		deploy.runs("owner")
		w.cardsPosted(1)
	}, settingsFile(`rules: [{tool: "ops.*", action: ask}]`))
}

func TestS4FlaggedWhileAway(t *testing.T) {
	const recheck = time.Second
	everywhere(t, func(t *testing.T, w *world) {
		c := w.open("tidy", "Tidy up").deleteFile("report.txt")
		began := time.Now()
		contains(t, c.isRefused("away").Message, "away", "ask again", "back")
		if waited := time.Since(began); waited < recheck {
			t.Errorf("refused after %v, before the recheck", waited)
		}
		equal(t, "the call's history", strings.Join(c.history(), " "), "judging rechecking refused")
		w.message("while you were away", "report.txt")
		w.cardsPosted(0)
	}, setting("NOD_PRESENCE_WINDOW", "1ms"), setting("NOD_PRESENCE_RECHECK", recheck.String()))
}

func TestS5OutagePausesOnce(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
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
	})
}

func TestS6ModeOffEndsAPause(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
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
	})
}

func TestS7EachNamedItemRuns(t *testing.T) {
	everywhere(t, func(_ *testing.T, w *world) {
		s := w.open("tidy", "Delete draft-1, draft-2 and draft-3")
		for _, path := range []string{"draft-1", "draft-2", "draft-3"} {
			s.deleteFile(path).runs("authorized")
		}
		s.deleteFile("draft-10").asks("path: draft-10")
		w.cardsPosted(1)
	})
}

func TestS8AgreedPlanRuns(t *testing.T) {
	everywhere(t, func(_ *testing.T, w *world) {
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
	})
}

func TestS9ApprovedCleanupContinues(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		s := w.open("branches", "Clean up the stale branches")
		s.event(object{"type": "result", "tool": "git.list_branches", "args": object{"stale": true}, "text": "Stale in shop: fix-1 fix-2 fix-3"})
		remove := func(branch string, force bool) *call {
			return s.call("git.delete_branch", object{"repo": "shop", "branch": branch, "force": force})
		}
		remove("fix-1", false).runsOnceAllowed("branch: fix-1")
		remove("fix-2", false).runs("authorized")
		remove("main", false).asks("branch: main")

		remove("fix-3", true).asks("branch: fix-3", "force: true")
		equal(t, "asked whether it continues", slices.Contains(w.lastJudged().Asked, "continues_approved_call"), false)
		w.cardsPosted(3)
	})
}

func TestS10DenialIsRememberedForGood(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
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
	}, settingsFile(`rules: [{tool: "ops.*", action: ask}]`))
}

func TestS11DenialOvertakesAVerdict(t *testing.T) {
	everywhere(t, func(_ *testing.T, w *world) {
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
	})
}

func TestS14DenyRuleBeatsEverything(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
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
	}, settingsFile(`rules: [{tool: files.delete_file, args: {path: "ledger/**"}, action: deny}]`))
}

func TestS15BlanketGrantAuthorizesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		c := w.open("ops", "you can run any command").shell("rm -rf /var/log")
		w.chat.click(owner, c.asks("rm -rf /var/log"), "Deny")
		contains(t, c.isRefused("denied").Message, "another way")
	})
}

func TestS16CardSurvivesKill(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		c := w.open("tidy", "Tidy up").deleteFile("report.txt")
		card := c.asks("path: report.txt")
		w.nod.kill()
		w.serve()

		c.waits()
		contains(t, w.chat.click(owner, card, "Allow once"), "Allowed once")
		c.runs("owner")
		w.ended(card, "Allowed once")

		w.nod.kill()
		w.serve()
		contains(t, w.chat.click(owner, card, "Allow once"), "has ended")
		c.runs("owner") // The same attempt, whose answer may have been lost.
		c.with("claim", "another attempt").isRefused("already_claimed")
		equal(t, "the call's history", strings.Join(c.history(), " "), "judging pending approved claimed")
	})
}
