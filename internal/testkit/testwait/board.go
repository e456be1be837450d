package testwait

import (
	"fmt"
	"slices"
	"strings"
)

// Message is one of the bot's messages, as it was when it was read.
type Message interface {
	Button(label string) (data string, ok bool)
	Look() Look
}

// Look is what tells messages and their versions apart.
type Look struct {
	ID    any
	Text  string
	Edits int
}

// Board is the bot's messages in one chat.
type Board[M Message] struct {
	mu   *Monitor
	chat string
	list func() []*M
}

// NewBoard calls list, which gives the messages oldest first, only with the lock held.
func NewBoard[M Message](mu *Monitor, chat string, list func() []*M) Board[M] {
	return Board[M]{mu, chat, list}
}

// Messages lists the bot's messages here, oldest first, as they are now.
func (b Board[M]) Messages() []M {
	return b.MessagesAfter(0)
}

// MessagesAfter is Messages without the first few.
func (b Board[M]) MessagesAfter(count int) (list []M) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range b.list()[count:] {
		list = append(list, *m)
	}
	return list
}

// Wait waits until one of the bot's messages here contains text, and returns the newest that does.
func (b Board[M]) Wait(text string) M {
	b.mu.t.Helper()
	return b.WaitFor(fmt.Sprintf("a message with %q", text), func(m M) bool {
		return strings.Contains(m.Look().Text, text)
	})
}

// WaitButton waits until one of the bot's messages here has this button, and returns the newest.
func (b Board[M]) WaitButton(label string) M {
	b.mu.t.Helper()
	return b.WaitFor(fmt.Sprintf("a button %q", label), func(m M) bool {
		_, ok := m.Button(label)
		return ok
	})
}

// WaitEdit waits until m has been edited since it was read, and returns it as it is now.
func (b Board[M]) WaitEdit(m M) M {
	b.mu.t.Helper()
	was := m.Look()
	return b.WaitFor(fmt.Sprintf("an edit of %q", was.Text), func(now M) bool {
		return now.Look().ID == was.ID && now.Look().Edits > was.Edits
	})
}

// WaitFor waits until one of the bot's messages here matches, and returns the newest that does.
// match must not call the server.
func (b Board[M]) WaitFor(what string, match func(M) bool) (found M) {
	b.mu.t.Helper()
	b.mu.Wait(what+" in "+b.chat, func() bool {
		for _, m := range slices.Backward(b.list()) {
			if found = *m; match(found) {
				return true
			}
		}
		return false
	})
	return found
}
