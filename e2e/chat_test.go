package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nod/internal/testkit/testchat"
)

// message is one of nod's messages, as it was when it was read.
type message struct {
	id      string
	text    string
	buttons []string
	quiet   bool
	shown   testchat.Message
}

func (m message) has(label string) bool { return slices.Contains(m.buttons, label) }

// choices lists the buttons that every platform has.
func (m message) choices() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(m.buttons), func(label string) bool { return strings.HasSuffix(label, "with a note") }), ", ")
}

func (m message) says(parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(m.text, part) })
}

// waitFor returns the newest message that matches, once there is one.
func (w *world) waitFor(what string, match func(message) bool) (found message) {
	w.t.Helper()
	w.nod.waitUntil(what, func() bool {
		for _, found = range slices.Backward(w.chat.messages()) {
			if match(found) {
				return true
			}
		}
		return false
	})
	return found
}

func (w *world) message(parts ...string) message {
	w.t.Helper()
	return w.waitFor(fmt.Sprintf("a message with %q", parts), func(m message) bool { return m.says(parts...) })
}

// card waits for a live card that shows these texts.
func (w *world) card(parts ...string) message {
	w.t.Helper()
	return w.waitFor(fmt.Sprintf("a card with %q", parts), func(m message) bool { return m.has("Allow once") && m.says(parts...) })
}

// ended waits until a message has lost its buttons and says how it ended.
func (w *world) ended(was message, how string) message {
	w.t.Helper()
	return w.waitFor(fmt.Sprintf("%q, with no buttons, on %q", how, was.text), func(m message) bool {
		return m.id == was.id && len(m.buttons) == 0 && m.says(how)
	})
}

// clickShows presses a button, and waits until whoever did has been shown these texts.
func (w *world) clickShows(from person, on message, label string, parts ...string) {
	w.t.Helper()
	click := w.chat.press(from, on, label)
	w.nod.waitUntil(fmt.Sprintf("%q after a click, which first showed %q", parts, click.Seen()), func() bool {
		return message{text: click.Seen()}.says(parts...)
	})
}

// tell sends the owner's message and returns the text of nod's answer.
func (w *world) tell(text string) string {
	w.t.Helper()
	before := w.chat.messages()
	w.chat.say(owner, text)
	return w.waitFor("an answer to "+text, func(m message) bool {
		return len(m.buttons) == 0 && !slices.ContainsFunc(before, func(old message) bool { return old.id == m.id })
	}).text
}

// count says how many messages hold text. A chat's messages keep their order, so asking for help
// first flushes those that are on their way.
func (w *world) count(text string) (n int) {
	w.t.Helper()
	w.tell(w.chat.mention() + " help")
	for _, m := range w.chat.messages() {
		if m.says(text) {
			n++
		}
	}
	return n
}

// cardsPosted counts the cards in the chat, live or ended.
func (w *world) cardsPosted(want int) {
	w.t.Helper()
	w.tell(w.chat.mention() + " help")
	others := func(m message) bool { return !approvalCard.MatchString(m.text) }
	equal(w.t, "cards in the chat", len(slices.DeleteFunc(w.chat.messages(), others)), want)
}

var approvalCard = regexp.MustCompile(`(?s)\nWhy: .*\nWaiting for you| · .*(Allowed|allowed here|Denied|not run)`)

// useChat makes c the chat that the test looks at, and shows it if the test fails.
func (w *world) useChat(c chat) {
	w.chat = c
	w.t.Cleanup(func() {
		if w.t.Failed() {
			for _, m := range c.messages() {
				w.t.Logf("%s shows %q %q", c.name(), m.text, m.buttons)
			}
		}
	})
}
