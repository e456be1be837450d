package e2e

import (
	"testing"

	"nod/internal/testkit/fakediscord"
	"nod/internal/testkit/faketelegram"
	"nod/internal/testkit/testchat"
)

// granted opens a session whose owner has let it delete a.txt.
func granted(w *world) *session {
	s := w.open("tidy", "Tidy up")
	first := s.deleteFile("a.txt")
	w.chat.click(owner, first.asks("path: a.txt"), "Allow for session")
	first.runs("owner")
	return s
}

// unheard lets people write what the platform will not bring to nod. Telegram does bring it, once nod polls.
func unheard(w *world, write func()) {
	if w.chat.platform.Name() == "telegram" {
		write()
	} else {
		w.chat.platform.Unheard(write)
	}
}

func replyWhileStopped(w *world, to message, text string) {
	w.stop()
	unheard(w, func() { w.chat.room.Reply(owner, to.shown, text) })
	w.serve()
}

func whileStopped(w *world, texts ...string) {
	w.stop()
	unheard(w, func() {
		for _, text := range texts {
			w.chat.send(owner, text)
		}
	})
	w.serve()
}

func TestARevokeWrittenWhileNodWasStoppedHolds(t *testing.T) {
	t.Parallel()
	for _, platform := range testchat.Names {
		t.Run(platform, func(t *testing.T) {
			w := start(t, on(platform))
			s := granted(w)
			whileStopped(w, "hello")
			s.deleteFile("a.txt").runs("grant")
			whileStopped(w, "revoke")
			s.deleteFile("a.txt").asks("path: a.txt")
		})
	}
}

func TestAMissedRevokeHoldsThoughAnotherSessionHasPostedSince(t *testing.T) {
	w := start(t, on("discord"), onRedis)
	s := granted(w)
	whileStopped(w, "revoke")
	w.open("other", "Tidy up").deleteFile("b.txt").asks("path: b.txt")
	s.deleteFile("a.txt").asks("path: a.txt")
}

func TestNoGrantCountsUntilTheHistoryIsRead(t *testing.T) {
	w := start(t, on("discord"))
	s, discord := granted(w), w.chat.platform.(testchat.Discord)
	discord.Server.Fail(fakediscord.ListMessages, fakediscord.Always, fakediscord.BadGateway)
	whileStopped(w)
	waiting := s.deleteFile("a.txt")
	w.chat.click(owner, waiting.asks("may have missed"), "Allow once")
	waiting.runs("owner")

	discord.Server.Fail(fakediscord.ListMessages, 0, fakediscord.BadGateway)
	s.deleteFile("a.txt").runs("grant")
}

func TestGrantsEndWhenTheHistoryCanNeverBeRead(t *testing.T) {
	w := start(t, on("discord"))
	s := granted(w)
	w.chat.platform.(testchat.Discord).Server.Fail(fakediscord.ListMessages, 1, fakediscord.MissingAccess)
	whileStopped(w)
	s.deleteFile("a.txt").asks("path: a.txt")
	w.message("has ended your grants")
}

func TestAWaitingCardOutlastsARejectedToken(t *testing.T) {
	w := start(t)
	waiting := w.open("tidy", "Tidy up").deleteFile("a.txt")
	card := waiting.asks("path: a.txt")
	w.chat.platform.(testchat.Telegram).Server.Fail("getUpdates", 1, faketelegram.Unauthorized)
	w.nod.prints("token was rejected")
	w.chat.click(owner, card, "Allow once")
	waiting.runs("owner")
}
