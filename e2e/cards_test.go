package e2e

import (
	"strings"
	"testing"

	"nod/internal/testkit/testchat"
)

// shortTTL leaves a loaded machine time to post the card.
const shortTTL = "6s"

func TestCards(t *testing.T) {
	share(t, []story{
		cardSettledElsewhereTellsItsOutcome,
		cardOfAnotherOwnerStaysLive,
		cardShowsTheCommand,
		cardShowsBothEndsOfALongCommand,
		cardComesOnceWhenTheSessionsChatIsHome,
		cardKeepsItsButtonsWithVeryLongIDs,
	})
}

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

func cardSettledElsewhereTellsItsOutcome(t *testing.T, w *world) {
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	edits := len(w.chat.platform.Sent(testchat.Edit))
	w.chat.platform.Fail(testchat.Edit, 1, testchat.Blocked) // So that the buttons stay.
	w.chat.reply(owner, card, "no")
	c.isRefused("denied")
	eventually(t, "the edit to be refused", func() bool { return len(w.chat.platform.Sent(testchat.Edit)) > edits })

	w.clickShows(owner, w.card("path: report.txt"), "Allow once", "has ended", "Denied")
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

func cardOfAnotherOwnerStaysLive(_ *testing.T, w *world) {
	// Only a chat that both can write in has a colleague's clicks.
	w.useChat(w.chat.thread())
	w.tell(w.chat.mention() + " Tidy up")
	c := w.chatSession().deleteFile("report.txt")
	card := c.asks("path: report.txt")
	for label := range strings.SplitSeq(card.choices(), ", ") {
		w.clickShows(colleague, card, label, "not yours")
	}
	w.chat.reply(colleague, card, "yes")
	c.runsOnceAllowed("path: report.txt")
}

func cardShowsTheCommand(_ *testing.T, w *world) {
	const line = `find . -name "*.tmp" -delete && echo 'done'`
	w.open("tidy", "Tidy up").shell(line).asks("\n" + line + "\n")
}

func cardShowsBothEndsOfALongCommand(_ *testing.T, w *world) {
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

func cardComesOnceWhenTheSessionsChatIsHome(_ *testing.T, w *world) {
	w.tell("Tidy up")
	w.chatSession().deleteFile("report.txt").runsOnceAllowed("path: report.txt")
	w.cardsPosted(1)
}

func cardKeepsItsButtonsWithVeryLongIDs(t *testing.T, w *world) {
	c := w.open(strings.Repeat("session-", 100), "Tidy up").deleteFile("report.txt")
	c.id = strings.Repeat("call-", 200)
	card := c.with("id", c.id).asks("path: report.txt")
	equal(t, "buttons", card.choices(), "Allow once, Allow for session, Deny, Always allow here")
	w.chat.click(owner, card, "Allow once")
	c.runs("owner")
}
