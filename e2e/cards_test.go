package e2e

import (
	"strings"
	"testing"

	"nod/internal/faketelegram"
)

// shortTTL leaves a loaded machine time to post the card.
const shortTTL = "6s"

func TestCardSurvivesARestart(t *testing.T) {
	w := start(t)
	c := w.open("tidy", "Tidy up").deleteFile("report.txt").with("claim", nil)
	card := c.asks("path: report.txt")
	w.stop()
	w.serve()

	w.chat.click(owner, card, "Allow once")
	c.runs("owner")
	c.isRefused("already_claimed")
	w.ended(card, "Allowed once")
}

func TestCardSettledElsewhereTellsItsOutcome(t *testing.T) {
	w := start(t)
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	w.telegram().Fail("editMessageText", 1, faketelegram.Blocked) // So that the buttons stay.
	w.chat.reply(owner, card, "no")
	c.isRefused("denied")
	w.telegram().WaitRequests("editMessageText", 1)

	contains(t, w.chat.click(owner, w.card("path: report.txt"), "Allow once"), "has ended", "Denied")
	w.ended(card, "Denied")
	c.isRefused("denied")
	equal(t, "messages about it", w.count("Denied"), 1)
}

func TestCardClickedAfterItsDeadlineSaysExpired(t *testing.T) {
	w := start(t, setting("NOD_CARD_TTL", shortTTL))
	c := w.open("tidy", "Tidy up").deleteFile("report.txt").waits()
	card := w.message("path: report.txt")
	c.isRefused("expired")

	contains(t, w.chat.click(owner, card, "Allow once"), "Expired")
	lacks(t, w.ended(card, "Expired").text, "Allowed")
	c.isRefused("expired")
}

func TestCardNobodyAnswersIsNoDenial(t *testing.T) {
	w := start(t)
	s := w.open("tidy", "Tidy up")
	s.set(object{"card_ttl": shortTTL})
	c := s.deleteFile("report.txt").waits()
	w.ended(w.message("path: report.txt"), "Expired")
	contains(t, c.isRefused("expired").Message, "another way")

	events := s.audit("call")
	last := events[len(events)-1]
	equal(t, "the audit log's reason", last.Reason, "expired")
	equal(t, "who ended it", last.By, "")

	s.ownerSays("Delete report.txt")
	s.deleteFile("report.txt").runs("authorized")
	equal(t, "owner decisions", len(w.lastJudged().Evidence.Decisions), 0)
}

func TestCardIsNobodysWhenNoOwnerIsSet(t *testing.T) {
	w := start(t)
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	w.stop()
	noOwner(w)
	w.serve()

	contains(t, w.chat.click(stranger, card, "Allow once"), "not yours")
	contains(t, w.chat.click(owner, card, "Allow once"), "not yours")
	c.waits()
}

func TestCardOfAnotherOwnerStaysLive(t *testing.T) {
	w := start(t, func(w *world) { w.env["NOD_OWNERS"] += "," + w.chat.account(colleague) })
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	for _, label := range card.buttons {
		contains(t, w.chat.click(colleague, card, label), "not yours")
	}
	w.chat.reply(colleague, card, "yes")
	c.runsOnceAllowed("path: report.txt")
}

func TestCardShowsTheCommand(t *testing.T) {
	const line = `find . -name "*.tmp" -delete && echo 'done'`
	w := start(t)
	w.open("tidy", "Tidy up").shell(line).asks("\n" + line + "\n")
}

func TestCardShowsBothEndsOfALongCommand(t *testing.T) {
	w := start(t)
	line := "touch first.txt " + strings.Repeat("🙂.txt ", 1000) + "; rm last.txt"
	w.open("tidy", "Tidy up").shell(line).runsOnceAllowed("touch first.txt", "characters left out", "; rm last.txt")
}

func TestCardMasksATokenAndTheOriginalRuns(t *testing.T) {
	w := start(t)
	p := w.run(t.TempDir(), "sh", "-c", `echo "$1"`, "deploy", githubToken)
	card := w.card("deploy", "masked")
	w.chat.click(owner, card, "Allow once")
	equal(t, "what the command got", p.exits(0).stdout.String(), githubToken+"\n")
	lacks(t, card.text+w.ended(card, "Allowed once").text, githubToken)
}

func TestCardComesOnceWhenTheSessionsChatIsHome(t *testing.T) {
	w := start(t)
	w.tell("Tidy up")
	w.chatSession().deleteFile("report.txt").runsOnceAllowed("path: report.txt")
	w.cardsPosted(1)
}
