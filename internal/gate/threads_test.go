package gate_test

import (
	"fmt"
	"testing"
	"time"

	"nod/internal/gate"
)

const timeToRead = 3 * time.Second

// inThread writes under a root as on Slack, where a reply names no card.
func (w *world) inThread(from string, root message, text string) {
	w.t.Helper()
	m := w.typed(text)
	m.From, m.ReplyTo, m.UnderRoot = from, root.id, true
	w.send(m)
}

func TestEachSessionsPostsStayUnderItsFirst(t *testing.T) {
	story(t, func(w *world) {
		w.open("other", gate.SessionOptions{})
		root, othersRoot := w.asks("deploy", "web"), w.finishes("other", "Over there")
		w.restart()
		card, notice := w.asks("deploy", "api"), w.finishes("s", "Done here")
		w.check(root.posted.ReplyTo == "" && othersRoot.posted.ReplyTo == "", "a first post is a reply")
		w.check(card.posted.ReplyTo == root.id && notice.posted.ReplyTo == root.id, "a post left its session's thread")
		w.check(w.finishes("other", "Again there").posted.ReplyTo == othersRoot.id, "a post joined another's thread")
	}, notifying)
}

func TestALongSessionBeginsANewThread(t *testing.T) {
	story(t, func(w *world) {
		var roots []int
		for n := range 32 {
			if w.asks("deploy", fmt.Sprint("host", n)).posted.ReplyTo == "" {
				roots = append(roots, n)
			}
		}
		w.check(fmt.Sprint(roots) == "[0 30]", "threads began at %v", roots)
		w.pass(8 * time.Hour)
		w.say("I am back")
		w.check(w.asks("deploy", "late").posted.ReplyTo == "", "a card went under yesterday's")
	})
}

func TestARootThatTakesNoRepliesIsReplaced(t *testing.T) {
	story(t, func(w *world) {
		w.chat.delete(w.asks("deploy", "web"))
		root := w.asks("deploy", "api")
		w.check(root.posted.ReplyTo == "" && w.asks("deploy", "db").posted.ReplyTo == root.id, "no new thread began")
	})
}

func TestAYesUnderARootPicksNoneOfSeveralCards(t *testing.T) {
	story(t, func(w *world) {
		root, second := w.asks("deploy", "web"), w.asks("deploy", "api")
		w.pass(timeToRead)
		w.inThread(owner, root, "yes")
		w.check(w.sees("cannot tell in this thread").posted.ReplyTo == root.id, "the answer left the thread")
		w.want("web", "pending")
		w.want("api", "pending")

		w.click(owner, second, "Allow once")
		w.inThread(owner, root, "yes") // It may be meant for the card that has just ended.
		w.want("web", "pending")
	})
}

func TestAYesUnderARootIsForTheLatestCardOnceItCouldBeRead(t *testing.T) {
	story(t, func(w *world) {
		root := w.asks("deploy", "web")
		w.click(owner, root, "Allow once")
		w.asks("deploy", "api")
		w.inThread(owner, root, "yes")
		w.sees("only just arrived")
		w.want("api", "pending")
		w.pass(timeToRead)
		w.inThread(owner, root, "yes")
		w.want("api", "allowed owner")

		w.asks("deploy", "db")
		w.pass(timeToRead)
		w.inThread(stranger, root, "Lunch?")
		w.inThread(owner, root, "yes")
		w.inThread(owner, root, "yes")
		w.want("db", "pending")
		w.inThread(owner, root, "no, not the database")
		w.want("db", "refused denied")
	})
}

func TestAReplyUnderARootReachesTheAgentWhenNothingAsks(t *testing.T) {
	story(t, func(w *world) {
		root := w.asks("deploy", "web")
		w.click(owner, root, "Allow once")
		w.finishes("s", "Done. Shall I drop the old one?")
		w.inThread(owner, root, "yes") // It may be meant for the card.
		w.sees("crossed with the agent's notice")
		w.pass(timeToRead)
		w.inThread(owner, root, "Now the docs")
		page := w.collect("s", "")
		w.check(len(page.Items) == 1 && page.Items[0].Text == "Now the docs", "got %v", page)

		w.click(owner, w.asks("deploy", "docs"), "Allow once")
		w.pass(timeToRead)
		w.inThread(owner, root, "yes")
		w.sees("That card has ended")
		w.inThread(owner, root, "And the changelog")
		page = w.collect("s", page.Next)
		w.check(len(page.Items) == 1 && page.Items[0].Text == "And the changelog", "got %v", page)
	}, notifying)
}
