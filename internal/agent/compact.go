package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"nod/internal/agent/model"
)

// bytesPerToken is low for English and about right for code and other scripts.
const bytesPerToken = 3

func (a *Agent) contextBytes() int { return a.cfg.ContextTokens * bytesPerToken }

// inboxBytes is how much may wait for the next step.
func (a *Agent) inboxBytes() int { return a.contextBytes() / 3 }

// room is how large a conversation may grow. The tools take their share, and a quarter of the
// context is left for the system prompt and the reply.
func (a *Agent) room(menu menu) int {
	room := a.contextBytes()*3/4 - len(menu.notes)
	for _, t := range menu.listed {
		room -= len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return max(room, a.contextBytes()/3)
}

// resultBytes is how much of one result the model gets, in a batch of this many calls.
func (a *Agent) resultBytes(calls int) int {
	return a.contextBytes() / 3 / max(calls, 2)
}

// compact replaces the older part of a thread with a summary, in the record and in t. The latest
// request stays word for word. Auto's evidence and receipts are the gate's, and are not touched.
func (r *runner) compact(ctx context.Context, task string, t *thread, room int) error {
	messages := t.Messages
	if cut := keepFrom(messages, room*2/3-sizeOf(t.Inbox...)); cut > 0 {
		older, newer := messages[:cut], messages[cut:]
		reply, err := r.complete(ctx, model.Request{Messages: []model.Message{
			{Role: model.System, Text: summarize}, {Role: model.User, Text: clip(transcript(older), room)},
		}})
		if err == nil && reply.Text == "" {
			err = modelFailure{errEmpty}
		}
		if err != nil {
			return err
		}
		messages = []message{userMessage(summaryHeading+clip(reply.Text, room/6), false)}
		if i := lastIndex(t.Messages, func(m message) bool { return m.Request }); i >= 0 && i < cut {
			messages = append(messages, older[i])
		}
		messages = append(messages, newer...)
	}
	t.Messages = messages
	_, err := r.edit(ctx, func(rec *record) {
		t := rec.thread(task)
		t.Messages, t.Compact = messages, false
	})
	return err
}

// keepFrom returns where the part that stays begins: at the model's last message if all from there
// fits, and otherwise at the first request after it that does. It never parts a call from its result.
func keepFrom(messages []message, room int) int {
	last := lastIndex(messages, func(m message) bool { return m.Role == model.Assistant })
	for i := max(last, 0); i < len(messages); i++ {
		if messages[i].Role != model.Result && sizeOf(messages[i:]...) <= room {
			return i
		}
	}
	return len(messages)
}

func lastIndex(messages []message, is func(message) bool) int {
	for i, m := range slices.Backward(messages) {
		if is(m) {
			return i
		}
	}
	return -1
}

// transcript quotes each text, so that none can pass for another speaker's.
func transcript(messages []message) string {
	var b strings.Builder
	for _, m := range messages {
		speaker := string(m.Role)
		if m.Role == model.User && !m.Request {
			speaker = "note"
		}
		if m.Text != "" {
			fmt.Fprintf(&b, "%s: %q\n", speaker, m.Text)
		}
		for _, c := range m.Calls {
			fmt.Fprintf(&b, "%s calls %s %s\n", speaker, c.Name, c.Args)
		}
	}
	return b.String()
}
