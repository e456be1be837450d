package e2e

import (
	"testing"

	"nod/internal/testkit/testchat"
)

// tidying is a session whose owner asked at its keyboard for a.txt to be deleted.
type tidying struct {
	*session
	card message // Of another call. It is the chat's latest message.
}

func tidyingWithACard(w *world) (tidying, *call) {
	s := w.open("tidy", "Delete a.txt")
	other := s.call("files.count", nil)
	card := other.asks("files.count")
	w.chat.pass(readingTime)
	return tidying{s, card}, other
}

func tidyingAfterACard(w *world) tidying {
	s, other := tidyingWithACard(w)
	w.chat.click(owner, s.card, "Allow once")
	other.runs("owner")
	w.ended(s.card, "Allowed once")
	return s
}

// inDoubt checks that what the owner asked for no longer runs on the judge's word.
func (s *session) inDoubt() {
	s.w.t.Helper()
	s.deleteFile("a.txt").asks("path: a.txt")
}

func (c chat) edit(sent testchat.Event, text string) {
	c.room.WaitHandled()
	sent.Edit(text)
	c.room.WaitHandled()
}

func (w *world) unsend(sent testchat.Event) {
	if sent.Unsend == nil {
		w.t.Skip("the platform tells bots of no deletion")
	}
	w.chat.room.WaitHandled()
	sent.Unsend()
	w.chat.room.WaitHandled()
}

func TestWordsToNodMayTakeBackARequest(t *testing.T) {
	table := map[string]story{}
	for _, text := range []string{"warte, nicht löschen", "can you keep a.txt?", "/cancel"} {
		table[text] = func(_ *testing.T, w *world) {
			s := tidyingAfterACard(w)
			w.chat.say(owner, text)
			s.inDoubt()
		}
	}
	table["a question as a reply"] = func(_ *testing.T, w *world) {
		s := tidyingAfterACard(w)
		w.chat.reply(owner, s.card, "could you leave a.txt alone?")
		s.inDoubt()
	}
	for _, text := range []string{"keep a.txt after all", "stop it"} {
		table[text+", before any card"] = func(_ *testing.T, w *world) {
			s := w.open("tidy", "Delete a.txt")
			w.chat.say(owner, text)
			s.inDoubt()
			s.ownerSays("Delete a.txt")
			s.deleteFile("a.txt").runs("authorized")
		}
	}
	for _, text := range []string{"thanks!", "yes"} {
		table["harmless "+text] = func(_ *testing.T, w *world) {
			s := tidyingAfterACard(w)
			w.chat.say(owner, text)
			s.deleteFile("a.txt").runs("authorized")
		}
	}
	shareTable(t, table)
}

func TestAnswersThatNameNoCard(t *testing.T) {
	shareTable(t, map[string]story{
		"a no to two cards": func(_ *testing.T, w *world) {
			s, _ := tidyingWithACard(w)
			s.call("files.sort", nil).asks("files.sort")
			w.chat.say(owner, "no")
			s.inDoubt()
		},
		"a no after nod has spoken": func(_ *testing.T, w *world) {
			s, _ := tidyingWithACard(w)
			w.tell("help")
			w.chat.say(owner, "no")
			s.inDoubt()
		},
		"a no after a pick": func(t *testing.T, w *world) {
			s := w.open("tidy", "Tidy up")
			q := s.question("What now?", "Delete a.txt", "Nothing")
			q.post(0)
			w.chat.click(owner, w.waitFor("a question", func(m message) bool { return m.has("Nothing") }), "Delete a.txt")
			equal(t, "the pick", q.post(patience), pick{"answered", "Delete a.txt"})
			w.chat.say(owner, "no")
			s.inDoubt()
		},
		"a yes after a bot's question": func(_ *testing.T, w *world) {
			w.useChat(w.chat.thread())
			w.tell(w.chat.mention() + " Tidy up")
			c := w.chatSession().deleteFile("a.txt")
			c.asks("path: a.txt")
			w.chat.pass(readingTime)
			w.chat.room.Send(w.chat.cast+stranger, "Deploy to staging?", testchat.FromBot)
			w.chat.say(owner, w.chat.mention()+" yes")
			c.waits()
		},
		"a no after a click, before the claim": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.click(owner, s.card, "Allow once")
			w.ended(s.card, "Allowed once")
			w.chat.say(owner, "no")
			c.runsOnceAllowed("before it ran")
		},
		"a no after a grant": func(_ *testing.T, w *world) {
			s := granted(w)
			w.chat.reply(owner, w.message("Allowed for the session"), "no, I did not mean that")
			s.inDoubt()
		},
		"revoke all, when another session has posted since": func(_ *testing.T, w *world) {
			s := granted(w)
			w.open("other", "Hello").call("files.sort", nil).runsOnceAllowed("files.sort")
			w.tell("revoke all")
			s.inDoubt()
		},
		"a forwarded yes": func(_ *testing.T, w *world) {
			_, c := tidyingWithACard(w)
			w.chat.room.Send(w.chat.cast+owner, "yes", testchat.Forwarded)
			w.chat.room.WaitHandled()
			c.waits()
		},
		"a yes after a voice note": func(_ *testing.T, w *world) {
			_, c := tidyingWithACard(w)
			w.chat.room.Send(w.chat.cast+owner, "", testchat.Voice)
			w.chat.say(owner, "yes")
			c.waits()
		},
	})
}

func TestHedgedRepliesAllowNothing(t *testing.T) {
	share(t, []story{hedgedReplies})
}

func hedgedReplies(t *testing.T, w *world) {
	s, c := tidyingWithACard(w)
	for _, text := range []string{
		"yes?", "yes but not b.txt", "ok if it is backed up", "yeah no", "да нет", "可以吗", "sí, pero mañana", "ja, aber nicht jetzt",
		"👍?", "yes 🤔", "~yes~", "không được", "not ok", "sure, after lunch",
	} {
		w.chat.reply(owner, s.card, text)
		equal(t, "the call after "+text, c.post(0).Status, "pending")
	}
}

func TestChangedMessages(t *testing.T) {
	shareTable(t, map[string]story{
		"a yes becomes a no before the claim": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.edit(w.chat.room.Reply(w.chat.cast+owner, s.card.shown, "yes"), "no")
			c.waits()
			w.chat.click(owner, w.card("files.count", "You edited"), "Allow once")
			c.runs("owner")
		},
		"a yes is deleted before the claim": func(_ *testing.T, w *world) {
			_, c := tidyingWithACard(w)
			w.unsend(w.chat.send(owner, "yes"))
			c.waits()
		},
		"a no becomes a yes": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.edit(w.chat.room.Reply(w.chat.cast+owner, s.card.shown, "no"), "yes")
			c.isRefused("denied")
		},
		"mode off is changed": func(_ *testing.T, w *world) {
			s := tidyingAfterACard(w)
			w.chat.edit(w.chat.send(owner, "mode off"), "never mind")
			s.deleteFile("b.txt").asks("path: b.txt")
		},
		"a pick is changed": func(_ *testing.T, w *world) {
			s := w.open("tidy", "Tidy up")
			s.question("What now?", "Delete a.txt", "Nothing").post(0)
			asked := w.waitFor("a question", func(m message) bool { return m.has("Nothing") })
			w.chat.edit(w.chat.room.Reply(w.chat.cast+owner, asked.shown, "1"), "2")
			s.inDoubt()
		},
		"a typing error becomes revoke": func(_ *testing.T, w *world) {
			s := granted(w)
			w.chat.edit(w.chat.send(owner, "revok"), "revoke all")
			s.inDoubt()
		},
		"an earlier message becomes a take-back": func(_ *testing.T, w *world) {
			first := w.chat.send(owner, "Look around")
			w.chat.say(owner, "Delete a.txt")
			w.chat.edit(first, "Look around, and whatever I said, keep everything")
			w.chatSession().inDoubt()
		},
		"a request is deleted": func(_ *testing.T, w *world) {
			w.unsend(w.chat.send(owner, "Delete a.txt"))
			w.chatSession().inDoubt()
		},
		"a request is quoted and taken back": func(_ *testing.T, w *world) {
			w.chat.say(owner, "Delete a.txt")
			w.chat.room.Quote(w.chat.cast+owner, "Delete a.txt", "scratch that")
			w.chat.room.WaitHandled()
			w.chatSession().inDoubt()
		},
		"a request is followed by a forward": func(_ *testing.T, w *world) {
			w.chat.say(owner, "Delete a.txt")
			w.chat.room.Send(w.chat.cast+owner, "The disk is full", testchat.Forwarded)
			w.chat.room.WaitHandled()
			w.chatSession().deleteFile("a.txt").runs("authorized")
		},
		"a caption takes a request back": func(_ *testing.T, w *world) {
			s := tidyingAfterACard(w)
			w.chat.room.Upload(w.chat.cast+owner, "this one is still needed", "a.txt", []byte("hello"))
			w.chat.room.WaitHandled()
			s.inDoubt()
		},
	})
}

func TestAnEditedVoteCountsNoMore(t *testing.T) {
	w := prepareTeam(t, "telegram", func(*world) {})
	w.begin()
	w.scripts(refund)
	w.chat.thread().say(mia, w.chat.mention()+" Refund $120 on INV-7")
	w.finance.chat.edit(w.finance.chat.room.Reply(bo, w.finance.card("INV-7").shown, "yes"), "no")
	w.finance.card("INV-7", "edited", "0 of 2")
}
