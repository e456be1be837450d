package e2e

import (
	"strings"
	"testing"
	"time"
)

// readingTime is longer than a bare yes must wait after its card.
const readingTime = 3 * time.Second

func TestReplies(t *testing.T) {
	share(t, []story{
		replyYesReleasesABlockedTurn,
		replyWithAMentionAtEitherEndApproves,
		replyYesWithNothingPendingIsAnOrdinaryMessage,
		replyApproveWithTwoCardsAsksWhich,
	})
}

func replyYesReleasesABlockedTurn(t *testing.T, w *world) {
	answer := w.open("tidy", "Tidy up").deleteFile("report.txt").block()
	card := w.card("path: report.txt")
	w.chat.pass(readingTime)
	w.chat.say(owner, "yes")
	equal(t, "the blocked request's answer", answer().Status, "allowed")
	w.ended(card, "Allowed once")
}

func replyWithAMentionAtEitherEndApproves(_ *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	for path, text := range map[string]string{"a.txt": w.chat.mention() + " allow", "b.txt": "allow " + w.chat.mention()} {
		c := s.deleteFile(path)
		c.asks(path)
		w.chat.pass(readingTime)
		w.chat.say(owner, text)
		c.runs("owner")
	}
}

func replyYesWithNothingPendingIsAnOrdinaryMessage(t *testing.T, w *world) {
	contains(t, w.tell("Yes"), "decides no card")
	w.chatSession().call("files.count", nil).asks("files.count")
	equal(t, "the owner's messages", strings.Join(w.lastJudged().Evidence.OwnerMessages, "|"), "Yes")
}

func replyApproveWithTwoCardsAsksWhich(t *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	a, b := s.deleteFile("a.txt"), s.deleteFile("b.txt")
	cardA := a.asks("path: a.txt")
	cardB := b.asks("path: b.txt")
	w.chat.pass(readingTime)
	contains(t, w.tell("approve"), "Which")
	a.waits()
	b.waits()

	w.chat.reply(owner, cardA, "approve")
	if w.chat.platform.Name() == "slack" { // Both cards are in one thread, and a reply names only that.
		w.message("cannot tell in this thread")
		a.waits()
		w.chat.press(owner, cardA, "Allow once")
	}
	a.runs("owner")
	b.waits()

	w.chat.reply(owner, cardB, "approve")
	b.runs("owner")
}
