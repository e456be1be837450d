package e2e

import (
	"fmt"
	"testing"

	"nod/internal/testkit/fakemodel"
	"nod/internal/testkit/testchat"
)

func TestWordsThatGoWithARefusalMayTakeBackMore(t *testing.T) {
	shareTable(t, map[string]story{
		"a denial's note": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.reply(owner, s.card, "no, and don't delete a.txt either")
			c.isRefused("denied")
			s.deleteFile("a.txt").asks("Your note")
		},
		"Deny with this note": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.reply(owner, s.card, "I changed my mind, keep a.txt")
			w.chat.click(owner, w.card("no plain yes or no"), "Deny with this note")
			c.isRefused("denied")
			s.deleteFile("a.txt").asks("Your note")
		},
		"a plan that is sent back": func(_ *testing.T, w *world) {
			s := w.open("tidy", "Delete a.txt")
			(&question{s, object{"id": "p1", "question": "I will delete a.txt.", "plan": true}}).post(0)
			w.chat.reply(owner, w.waitFor("a plan", func(m message) bool { return m.has("Approve plan") }), "I still need it")
			s.deleteFile("a.txt").asks("Your note")
		},
		"an objection, and then Allow on another card": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.say(owner, "don't delete a.txt after all")
			w.chat.click(owner, s.card, "Allow once")
			c.runs("owner")
			s.inDoubt()
		},
		"a no that ends in a question": func(_ *testing.T, w *world) {
			s := granted(w)
			w.chat.reply(owner, w.message("Allowed for the session"), "no, wrong button, can you undo that?")
			s.inDoubt()
		},
		"a plain no takes back nothing else": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.reply(owner, s.card, "no")
			c.isRefused("denied")
			s.deleteFile("a.txt").runs("authorized")
		},
	})
}

func homeInAGroup(w *world) {
	account := w.chat.account(owner)
	w.useChat(w.chat.thread())
	noOwner(w)
	settingsFile("owners:", "  - name: me", fmt.Sprintf("    accounts: [%q]", account),
		fmt.Sprintf("    home: %q", w.chat.name()))(w)
}

func withChatAgent(script ...fakemodel.Step) option {
	return func(w *world) {
		model := fakemodel.New(w.t)
		for _, step := range script {
			model.Then(step)
		}
		w.env["NOD_AGENT_URL"], w.env["NOD_AGENT_MODEL"] = model.URL, "scripted"
	}
}

func sendVoiceNote(w *world) {
	w.chat.room.Send(w.chat.cast+owner, "", testchat.Voice)
	w.chat.room.WaitHandled()
}

func TestATakeBackWithNoMentionCountsInAGroup(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s, c := allowedButNotRun(w)
		w.chat.say(owner, "wait, don't run that")
		c.waits()
		s.inDoubt()
	}, homeInAGroup)
}

func TestRevokeAllInTheDirectChatCountsAfterAGap(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s, direct := granted(w), w.from(w.chat.direct(owner))
		direct.tell("status")
		w.stop()
		unheard(w, func() { direct.chat.send(owner, "revoke all") })
		w.serve()
		s.inDoubt()
	}, homeInAGroup)
}

func TestTheChatAgentTakesNoTakeBackFromOtherSessions(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s, c := allowedButNotRun(w)
		sendVoiceNote(w)
		c.waits()
		s.inDoubt()
	}, withChatAgent())
}

func TestAMissedNoDeniesACardThatWaits(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s, c := tidyingWithACard(w)
		replyWhileStopped(w, s.card, "no, use staging")
		c.isRefused("denied")
	})
}

func TestAYesInASlackThreadMayAnswerWhatNodMissed(t *testing.T) {
	w := start(t, on("slack"))
	s, c := tidyingWithACard(w)
	replyWhileStopped(w, s.card, "wait, don't do that")
	w.message("write it again")
	w.chat.reply(owner, s.card, "ok")
	c.waits()
}

func TestAMissedNoRightAfterAGrantEndsIt(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s := granted(w)
		whileStopped(w, "no")
		w.tell("status")
		s.inDoubt()
	})
}

func TestWhatNodHeardInASlackThreadBlocksNoYesAfterARestart(t *testing.T) {
	w := start(t, on("slack"))
	s, c := tidyingWithACard(w)
	w.chat.reply(owner, s.card, "why")
	whileStopped(w)
	w.chat.reply(owner, s.card, "yes")
	c.runs("owner")
}

func TestAMissedRevokeIsItsWritersInASharedHome(t *testing.T) {
	sharedHome := func(w *world) {
		first, second := w.chat.account(owner), w.chat.account(colleague)
		w.chat.direct(colleague)
		w.useChat(w.chat.thread())
		noOwner(w)
		const line = "  - {name: %s, accounts: [%q], home: %q}"
		settingsFile("owners:", fmt.Sprintf(line, "first", first, w.chat.name()),
			fmt.Sprintf(line, "second", second, w.chat.name()))(w)
	}
	onEachPlatform(t, func(_ *testing.T, w *world) {
		open := func(id string, who person) *session {
			s := w.session(id)
			s.set(object{"workspace": workspace, "owner": w.chat.account(who)})
			s.ownerSays("Tidy up")
			return s
		}
		theirs := open("theirs", colleague)
		c := theirs.deleteFile("a.txt")
		card := c.asks("path: a.txt")
		w.chat.click(colleague, card, "Allow for session")
		c.runs("owner")
		w.ended(card, "Allowed")
		open("mine", owner).call("files.sort", nil).asks("files.sort")

		w.stop()
		unheard(w, func() { w.chat.send(colleague, w.chat.mention()+" revoke all") })
		w.serve()
		w.message("revoke")
		theirs.inDoubt()
	}, sharedHome)
}

func TestWordsAfterAGrantMayRegretIt(t *testing.T) {
	table := map[string]story{
		"thanks": func(_ *testing.T, w *world) {
			s := granted(w)
			w.chat.reply(owner, w.message("Allowed for the session"), "thanks!")
			s.deleteFile("a.txt").runs("grant")
		},
	}
	for name, write := range map[string]func(*world){
		"a reply":      func(w *world) { w.chat.reply(owner, w.message("Allowed for the session"), "oops, I meant once") },
		"a message":    func(w *world) { w.chat.say(owner, "ask me before deleting anything else") },
		"a voice note": sendVoiceNote,
	} {
		table[name] = func(_ *testing.T, w *world) {
			s := granted(w)
			write(w)
			w.message("the grant from that card has ended")
			s.inDoubt()
		}
	}
	shareTable(t, table)
}

func TestAMissedWaitHoldsBackACallBesideTheChatAgent(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		w.tell("mode auto") // That begins the chat's own session.
		_, c := allowedButNotRun(w)
		whileStopped(w, "wait, I need to check first")
		c.waits()
	}, withChatAgent(fakemodel.Step{Text: "Fine."}))
}

func TestAMissedNoToAColleagueEndsNoGrant(t *testing.T) {
	w := start(t, on("slack"), homeInAGroup)
	s := granted(w)
	w.message("Allowed for the session")
	w.stop()
	unheard(w, func() {
		w.chat.send(stranger, "Are you coming to lunch?")
		w.chat.send(owner, "no")
	})
	w.serve()
	s.deleteFile("a.txt").runs("grant")
}

func TestAfterARestoreNodDoesNotSayThatItNeverActed(t *testing.T) {
	w := start(t, on("slack"))
	s, c := tidyingWithACard(w)
	w.ops("backup", "nod.backup").exits(0)
	w.chat.reply(owner, s.card, "yes")
	c.runs("owner")
	w.stop()
	w.ops("restore", "--force", "nod.backup").exits(0)
	w.serve()
	w.message("or has been restored")
}
