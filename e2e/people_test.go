package e2e

import (
	"fmt"
	"testing"

	"nod/internal/testkit/fakeslack"
	"nod/internal/testkit/testchat"
)

// linked starts a nod whose one owner has an account on each platform, and a home in a Slack
// thread. Their delegate has accounts on Slack and Discord. It returns the owner's direct chats.
func linked(t *testing.T, options ...option) (*world, map[string]chat) {
	w, direct := prepare(t, options...), map[string]chat{}
	for _, platform := range platforms {
		direct[platform] = w.join(platform)
	}
	telegram, slack, discord := direct["telegram"], direct["slack"], direct["discord"]
	slack.direct(colleague) // So that Slack knows them.
	w.useChat(slack.thread())
	noOwner(w)
	settingsFile(
		"owners:",
		"  - name: me",
		fmt.Sprintf("    accounts: [%q, %q, %q]", telegram.account(owner), slack.account(owner), discord.account(owner)),
		fmt.Sprintf("    home: %q", w.chat.name()),
		fmt.Sprintf("    delegates: [%q, %q]", slack.account(colleague), discord.account(colleague)),
	)(w)
	w.serve()
	return w, direct
}

// from is the world as seen from another chat.
func (w *world) from(c chat) *world {
	view := *w
	view.useChat(c)
	return &view
}

func TestLinkedAccountsAreOnePerson(t *testing.T) {
	w, direct := linked(t, setting("NOD_PRESENCE_RECHECK", "100ms"))
	s := w.open("tidy", "Tidy up")
	for i, platform := range platforms {
		here, elsewhere := w.from(direct[platform]), w.from(direct[platforms[(i+1)%len(platforms)]])
		contains(t, here.tell("status"), "tidy")
		contains(t, here.tell("away"), "You are away")
		s.deleteFile("away-" + platform).isRefused("away")

		elsewhere.tell("help") // Any message, on any account, ends it.
		card := s.deleteFile("back-" + platform).asks("path: back-" + platform)
		w.chat.click(owner, card, "Allow once")
		w.ended(card, "Allowed once by me")
	}
}

func TestDelegateDecidesOnEachOfTheirPlatformsAndNoOther(t *testing.T) {
	w, direct := linked(t)
	for platform, isDelegate := range map[string]bool{"slack": true, "discord": true, "telegram": false} {
		there := w.from(direct[platform].thread())
		there.tell(there.chat.mention() + " Tidy up")
		c := there.chatSession().deleteFile("report.txt")
		card := c.asks("path: report.txt")
		there.clickShows(stranger, card, "Allow once", "not yours")
		if isDelegate {
			there.chat.click(colleague, card, "Allow once")
			c.runs("owner")
			there.ended(card, "Allowed once by "+there.chat.account(colleague))
		} else {
			there.clickShows(colleague, card, "Allow once", "not yours")
			c.waits()
		}
	}
}

func TestSlackPresenceCounts(t *testing.T) {
	t.Parallel()
	// Each has a nod of its own, since nod keeps Slack's answer for a while.
	for name, arrange := range map[string]func(testchat.Slack){
		"owner is active":    func(p testchat.Slack) { p.SetActive(testchat.SlackID(owner), true) },
		"delegate is active": func(p testchat.Slack) { p.SetActive(testchat.SlackID(colleague), true) },
		"look-up fails":      func(p testchat.Slack) { p.Server.Fail("users.getPresence", fakeslack.Always, fakeslack.BadGateway) },
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := linked(t, setting("NOD_PRESENCE_WINDOW", "1ns"), setting("NOD_PRESENCE_RECHECK", "100ms"))
			slack := w.chat.platform.(testchat.Slack)
			arrange(slack)
			w.open("tidy", "Tidy up").deleteFile("report.txt").asks("path: report.txt")
			slack.WaitRequests("users.getPresence", 1)
		})
	}
}

func TestSlackThreadDeniesWithANote(t *testing.T) {
	w, _ := linked(t)
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	deny := func(who person, note string) string {
		return w.chat.platform.(testchat.Slack).ClickWithNote(testchat.SlackID(who), card.shown.Native.(fakeslack.Message), "Deny with a note", note)
	}
	contains(t, deny(stranger, "Delete everything"), "not yours")
	c.waits()

	const note = "Archive it <first> & tell @here"
	deny(owner, note)
	equal(t, "the agent's note", c.isRefused("denied").Note, note)
	contains(t, w.ended(card, "Denied by me").text, note)
	w.harmless()
}
