package e2e

import (
	"fmt"
	"testing"

	"nod/internal/testkit/testchat"
)

// allowedButNotRun has a call that the owner allowed, and that its agent has yet to claim.
func allowedButNotRun(w *world) (tidying, *call) {
	s, c := tidyingWithACard(w)
	w.chat.click(owner, s.card, "Allow once")
	w.ended(s.card, "Allowed once")
	return s, c
}

// anotherPosts makes another session the last to have posted, and returns its ended card.
func anotherPosts(w *world) message {
	c := w.open("other", "Hello").call("files.sort", nil)
	card := c.asks("files.sort")
	w.chat.click(owner, card, "Allow once")
	c.runs("owner")
	return w.ended(card, "Allowed once")
}

func TestWhatHoldsBackAnAllowedCall(t *testing.T) {
	table := map[string]story{}
	for name, write := range map[string]func(*world){
		"a voice note": func(w *world) { w.chat.room.Send(w.chat.cast+owner, "", testchat.Voice) },
		"a quotation":  func(w *world) { w.chat.room.Quote(w.chat.cast+owner, "files.count", "not this") },
		"an edit":      func(w *world) { w.chat.edit(w.chat.send(owner, "thanks"), "no, do not") },
		"an objection": func(w *world) { w.chat.say(owner, "no, leave it") },
		"a stop after another session has posted": func(w *world) {
			anotherPosts(w)
			w.tell("stop")
		},
	} {
		table[name] = func(_ *testing.T, w *world) {
			_, c := allowedButNotRun(w)
			write(w)
			w.chat.room.WaitHandled()
			c.waits()
		}
	}
	table["a no among several cards"] = func(_ *testing.T, w *world) {
		s, c := allowedButNotRun(w)
		s.call("files.sort", nil).asks("files.sort")
		s.call("files.pack", nil).asks("files.pack")
		w.chat.reply(owner, s.card, "no")
		c.waits()
	}
	shareTable(t, table)
}

func TestARegretEndsTheGrantThatCameWithTheCall(t *testing.T) {
	table := map[string]story{
		"an objection right after it": func(_ *testing.T, w *world) {
			s := granted(w)
			w.chat.say(owner, "no, wrong button")
			s.inDoubt()
		},
		"a thumb down after Always allow here": func(_ *testing.T, w *world) {
			c := w.open("tidy", "Tidy up").deleteFile("a.txt")
			w.chat.click(owner, c.asks("path: a.txt"), "Always allow here")
			c.runs("owner")
			w.chat.say(owner, "👎")
			w.open("next", "Tidy up").inDoubt()
		},
	}
	for _, button := range []string{"Allow for session", "Always allow here"} {
		table["words before it ran: "+button] = func(_ *testing.T, w *world) {
			s := w.open("tidy", "Tidy up")
			card := s.deleteFile("a.txt").asks("path: a.txt")
			w.chat.click(owner, card, button)
			w.chat.reply(owner, card, "wait, keep that file")
			s.deleteFile("a.txt").waits()
		}
	}
	shareTable(t, table)
}

func TestWhatLeavesConsentAlone(t *testing.T) {
	table := map[string]story{}
	for _, text := range []string{"thanks!", "thanks a lot", "👍", "status", "why?"} {
		table[text] = func(_ *testing.T, w *world) {
			_, c := allowedButNotRun(w)
			w.chat.say(owner, text)
			c.runs("owner")
		}
	}
	for _, text := range []string{"no", "stop", "revoke"} {
		table[text+", to another session's card"] = func(_ *testing.T, w *world) {
			_, c := allowedButNotRun(w)
			w.chat.reply(owner, anotherPosts(w), text)
			c.runs("owner")
		}
	}
	table["a no to a colleague, after a grant"] = func(_ *testing.T, w *world) {
		w.useChat(w.chat.thread())
		w.tell(w.chat.mention() + " Tidy up")
		s := w.chatSession()
		first := s.deleteFile("a.txt")
		w.chat.click(owner, first.asks("path: a.txt"), "Allow for session")
		first.runs("owner")
		w.chat.say(colleague, "Lunch?")
		w.chat.say(owner, "no")
		s.deleteFile("a.txt").runs("grant")
	}
	shareTable(t, table)
}

func TestCommandsToAllSessions(t *testing.T) {
	shareTable(t, map[string]story{
		"stop all, for a card that has waited through many sessions": func(_ *testing.T, w *world) {
			_, c := tidyingWithACard(w)
			for n := range 20 {
				w.open(fmt.Sprint("short", n), "")
			}
			anotherPosts(w)
			w.tell("stop all")
			equal(w.t, "the reason", c.post(0).Reason, "cancelled")
		},
		"revoke all, as an edit": func(_ *testing.T, w *world) {
			s := granted(w)
			anotherPosts(w)
			w.chat.edit(w.chat.send(owner, "revok all"), "revoke all")
			s.inDoubt()
		},
		"revoke all, as a reply": func(_ *testing.T, w *world) {
			s := granted(w)
			w.chat.reply(owner, anotherPosts(w), "revoke all")
			s.inDoubt()
		},
	})
}

func TestRegretsWrittenWhileNodWasStopped(t *testing.T) {
	t.Parallel()
	for name, tell := range map[string]story{
		"words, for an unclaimed approval": func(_ *testing.T, w *world) {
			_, c := allowedButNotRun(w)
			whileStopped(w, "wait, do not count them")
			c.waits()
		},
		"thanks, for an unclaimed approval": func(_ *testing.T, w *world) {
			_, c := allowedButNotRun(w)
			whileStopped(w, "thanks")
			c.runs("owner")
		},
		"revoke all, as a reply to another session": func(_ *testing.T, w *world) {
			s := granted(w)
			card := anotherPosts(w)
			replyWhileStopped(w, card, "revoke all")
			s.inDoubt()
		},
	} {
		t.Run(name, func(t *testing.T) { onEachPlatform(t, tell) })
	}
}

func TestAForcedRestoreUndoesNoTakeBack(t *testing.T) {
	t.Parallel()
	restore := func(w *world, times int) {
		w.stop()
		for range times {
			w.ops("restore", "--force", "nod.backup").exits(0)
		}
		w.serve()
	}
	table := map[string]story{
		"mode ask, in a session that began after the backup": func(_ *testing.T, w *world) {
			w.ops("backup", "nod.backup").exits(0)
			tidyingAfterACard(w)
			w.tell("mode ask")
			restore(w, 1)
			w.open("tidy", "Delete a.txt").inDoubt()
		},
		"stop, for allowed work": func(_ *testing.T, w *world) {
			s := w.open("tidy", "Tidy up")
			w.chat.click(owner, s.shell("go vet ./a").asks("go vet"), "Allow work here")
			w.ops("backup", "nod.backup").exits(0)
			w.tell("stop")
			restore(w, 1)
			s.shell("go vet ./b").asks("go vet ./b")
		},
		"nothing, so the grant stays": func(_ *testing.T, w *world) {
			s := granted(w)
			w.ops("backup", "nod.backup").exits(0)
			restore(w, 2)
			s.deleteFile("a.txt").runs("grant")
		},
	}
	for _, button := range []string{"Allow for session", "Always allow here"} {
		table["revoke, restored twice: "+button] = func(_ *testing.T, w *world) {
			s := w.open("tidy", "Tidy up")
			w.chat.click(owner, s.deleteFile("a.txt").asks("path: a.txt"), button)
			w.ops("backup", "nod.backup").exits(0)
			w.tell("revoke")
			restore(w, 2)
			s.inDoubt()
		}
	}
	for name, tell := range table {
		t.Run(name, func(t *testing.T) { tell(t, start(t)) })
	}
}

func TestAWaitingRequestAndARedisRestart(t *testing.T) {
	w := start(t, onRedis)
	s, c := tidyingWithACard(w)
	w.redis.Restart()
	w.untilReady()
	waiting := c.block()
	w.chat.click(owner, s.card, "Allow once")
	equal(t, "the call", waiting().Status, "allowed")
	w.redis.Restart()
	w.untilReady()
	c.with("claim", "another attempt").isRefused("already_claimed")
}
