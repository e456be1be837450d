package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"nod/internal/testkit/faketelegram"
	"nod/internal/testkit/testchat"
)

// telegram is for what only this platform does.
func (w *world) telegram() *faketelegram.Server { return w.chat.platform.(testchat.Telegram).Server }

func (w *world) telegramChat(name string) chat {
	return w.chat.in(w.chat.platform.(testchat.Telegram).Open(name))
}

func telegramMessage(m message) faketelegram.Message { return m.shown.Native.(faketelegram.Message) }

func TestTelegramTopicKeepsItsCardsAndNotices(t *testing.T) {
	w := start(t)
	home, general := w.chat, w.telegramChat("telegram:-100200")
	w.useChat(w.telegramChat("telegram:-100200:2493"))
	w.tell(w.chat.mention() + " Tidy up")

	s := w.chatSession()
	s.deleteFile("report.txt").runsOnceAllowed("path: report.txt")
	s.pause()
	contains(t, w.tell("ok, continue"), "Resumed")
	equal(t, "messages outside the topic", len(home.messages())+len(general.messages()), 0)
}

func TestTelegramShowsMarkupLiterally(t *testing.T) {
	const text = "_a_ *b* [c](http://127.0.0.1/d) `e` ```f``` <b>g</b> \\_ 🙂"
	w := start(t)
	s := w.open("notes", "Tidy up")
	card := s.call("notes.save", object{"text": text}).asks(text)
	equal(t, "shown as code", slices.Contains(telegramMessage(card).Styled("code"), text), true)
	equal(t, "link previews", telegramMessage(card).Preview, false)
}

func TestTelegramFallsBackToPlainText(t *testing.T) {
	w := start(t)
	w.telegram().Fail("sendMessage", faketelegram.Always, faketelegram.BadEntities)
	w.telegram().Fail("editMessageText", faketelegram.Always, faketelegram.BadEntities)
	c := w.open("deploy", "Tidy up").shell("deploy __all__ '[a]' '`b`' " + githubToken)
	card := c.asks("deploy __all__ '[a]' '`b`' ")
	equal(t, "entities", len(telegramMessage(card).Entities), 0)

	w.chat.click(owner, card, "Allow once")
	c.runs("owner")
	lacks(t, card.text+w.ended(card, "Allowed once").text, githubToken)
}

func TestAWrongTokenIsNamedAndNodGoesOn(t *testing.T) {
	token := "4242:" + strings.Repeat("revoked", 5)
	w := start(t, setting("TELEGRAM_BOT_TOKEN", token))
	w.nod.prints("token was rejected")
	contains(t, w.ops("status").exits(0).output(), "not receiving from telegram")
	w.open("tidy", "Tidy up").deleteFile("a.txt").isRefused("undeliverable")
	lacks(t, w.nod.output(), token)
}

func TestATokenThatIsRejectedOnlyAtTheStart(t *testing.T) {
	w := prepare(t)
	w.telegram().Fail("getMe", 2, faketelegram.Unauthorized)
	w.serve()
	w.open("tidy", "Tidy up").deleteFile("a.txt").runsOnceAllowed("path: a.txt")
}

func TestTelegramPairing(t *testing.T) {
	w := start(t, noOwner)
	code := w.nod.finds(`pairing code.*code=(\w+)`)
	w.fails(w.request(http.MethodPut, "/v1/sessions/early", nil), http.StatusBadRequest, "bad_request", "no owner")

	contains(t, w.tell(code[1:]+"0"), "no owner yet")
	contains(t, w.tell(code), "Paired")

	w.stop()
	w.serve()
	home := w.chat
	w.useChat(w.telegramChat(home.account(stranger)))
	w.chat.say(stranger, code)
	w.message("only its owners")

	w.chat = home
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	contains(t, w.chat.click(stranger, c.asks("path: report.txt"), "Allow once"), "not yours")
	c.runsOnceAllowed("path: report.txt")
	lacks(t, w.nod.output(), code)
}
