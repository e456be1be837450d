package agent

import (
	"fmt"
	"slices"
	"strings"

	"nod/internal/agent/model"
	"nod/internal/inbox"
)

// thread is a conversation with the model: the root's or a subagent's.
type thread struct {
	Messages []message `json:"messages,omitempty"`
	Inbox    []message `json:"inbox,omitempty"` // What arrived since the last step.
	Batch    []*call   `json:"batch,omitempty"` // The calls of the last message, until all are done.
	Compact  bool      `json:"compact,omitempty"`
}

type message struct {
	model.Message
	Request bool `json:"request,omitempty"` // The owner's words or a task's prompt.
}

func userMessage(text string, request bool) message {
	return message{model.Message{Role: model.User, Text: text}, request}
}

// sizeOf estimates what messages take up in a request, in bytes.
func sizeOf(messages ...message) (n int) {
	const overhead, opaqueBytesPerByte = 16, 2 // What is encrypted takes less room than its length.
	for _, m := range messages {
		n += overhead + len(m.Text) + (len(m.Details)+len(m.Items))/opaqueBytesPerByte
		if m.Reasoning != nil {
			n += len(*m.Reasoning)
		}
		for _, c := range m.Calls {
			n += overhead + len(c.ID) + len(c.Name) + len(c.Args)
		}
	}
	return n
}

// receive adds a request to the inbox, and reports whether there was room for it.
func (t *thread) receive(text string, room int) bool {
	return t.admit(userMessage(text, true), room)
}

// overhear adds someone else's words, quoted so that they cannot pass for the owner's or nod's.
func (t *thread) overhear(m inbox.Heard, room int) {
	t.admit(userMessage(fmt.Sprintf(overheard, m.From, clip(m.Text, room/8)), false), room)
}

// note adds nod's own words.
func (t *thread) note(text string) {
	if last := lastOf(t.Inbox, 1); len(last) == 0 || last[0].Text != text {
		t.Inbox = append(t.Inbox, userMessage(text, false))
	}
}

// admit makes room by dropping the oldest of what is no request.
func (t *thread) admit(m message, room int) bool {
	inbox := slices.Clone(t.Inbox)
	for sizeOf(inbox...)+len(m.Text) > room {
		i := slices.IndexFunc(inbox, func(m message) bool { return !m.Request })
		if i < 0 {
			return false
		}
		inbox = slices.Delete(inbox, i, i+1)
	}
	inbox = append(inbox, m)
	t.Inbox = inbox
	return true
}

// closeBatch gives the model the result of each call.
func (t *thread) closeBatch() {
	for _, c := range t.Batch {
		result := model.Message{Role: model.Result, CallID: c.ModelID, Text: c.Result}
		t.Messages = append(t.Messages, message{Message: result})
	}
	t.Batch = nil
}

// clip keeps the two ends of a text, and says how much is left out.
func clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	head, tail := text[:maxBytes-maxBytes/4], text[len(text)-maxBytes/4:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, len(text)-maxBytes, tail), "")
}
