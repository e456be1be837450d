package fakeslack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	triggerLife = 3 * time.Second
	maxTitle    = 24
	maxMetadata = 3000
)

// press is a click or a submitted modal, and what came of it.
type press struct {
	user     string
	on       Message
	edits    int // Of the message, when it was pressed.
	trigger  string
	envelope *envelope

	answer *Message
	told   []string // Every ephemeral message to the user in that chat since.
	view   object
	inputs []input
	over   bool // Click has returned an edit for it.
}

func (p *press) awaitsAnswer() bool { return p.answer == nil && p.view == nil && !p.over }

func (s *Server) track(p *press) *press {
	if now := p.on.chat.room.find(p.on.ID); now != nil {
		p.edits = now.Edits
	}
	// Nothing ties an ephemeral message to a click, so it goes to the latest that has none.
	s.presses = slices.Insert(s.presses, 0, p)
	return p
}

// Click presses the first button with this label, as m showed it, and waits for what the user sees
// first: an ephemeral answer, or the text of m after an edit. For the answer alone, use Press and
// Answer. An m from before an edit clicks like a phone that has not caught up.
func (s *Server) Click(from string, m Message, label string) string {
	s.t.Helper()
	return s.outcome(s.PressButton(from, m, label))
}

// ClickWithNote is Click for a button that opens a modal: it fills in the note and submits it.
func (s *Server) ClickWithNote(from string, m Message, label, note string) string {
	s.t.Helper()
	return s.outcome(s.Submit(s.PressButton(from, m, label), note))
}

func (s *Server) outcome(u Update) (seen string) {
	s.t.Helper()
	p := u.press
	s.mu.Wait("an answer or an edit after a click", func() bool {
		if now := p.on.chat.room.find(p.on.ID); p.answer != nil {
			seen, p.over = p.answer.Text, true
		} else if now != nil && now.Edits > p.edits {
			seen, p.over = now.Text, true
		}
		return p.over
	})
	return seen
}

// Seen waits for what follows a Press, and returns all of it so far: ephemeral messages to that
// user there, and the text of the message if it was edited.
func (s *Server) Seen(press Update) string {
	s.t.Helper()
	p := press.press
	var seen []string
	s.mu.Wait("an answer or an edit after a click", func() bool {
		seen = slices.Clone(p.told)
		if now := p.on.chat.room.find(p.on.ID); now != nil && now.Edits > p.edits {
			seen = append(seen, now.Text)
		}
		return len(seen) > 0
	})
	return strings.Join(seen, "\n")
}

// PressButton presses the first button with this label, and does not wait.
func (s *Server) PressButton(from string, m Message, label string) Update {
	s.t.Helper()
	b := m.button(func(b Button) bool { return b.Label == label })
	if b.action == "" {
		s.t.Fatalf("no button %q among %v on %q", label, m.Buttons, m.Text)
	}
	return s.push(from, m, b)
}

// Press sends any data as a click on m, and does not wait.
func (s *Server) Press(from string, m Message, data string) Update {
	b := m.button(func(b Button) bool { return b.Data == data })
	return s.push(from, m, cmp.Or(b, Button{Label: "Button", Data: data, action: "other"}))
}

func (s *Server) push(from string, m Message, b Button) Update {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.meet(from)
	r := m.chat.room
	p := s.track(&press{user: from, on: m, trigger: s.nextID("trigger-")})
	container := object{"type": "message", "message_ts": m.ID, "channel_id": r.id, "is_ephemeral": false}
	if m.chat.thread != "" {
		container["thread_ts"] = m.chat.thread
	}
	u := s.enqueue("interactive", object{
		"type": "block_actions", "user": object{"id": from}, "trigger_id": p.trigger,
		"channel": object{"id": r.id}, "container": container, "message": r.all[m.ID],
		"actions": []object{{
			"type": "button", "block_id": "auto", "action_id": b.action, "action_ts": s.nextTS(),
			"value": b.Data, "text": object{"type": "plain_text", "text": b.Label},
		}},
	})
	u.MessageID, u.press, p.envelope = m.ID, p, u.envelope
	return u
}

// Answer waits for the ephemeral message that answers a Press or a Submit.
func (s *Server) Answer(press Update) string {
	s.t.Helper()
	s.mu.Wait("the answer to a click", func() bool { return press.press.answer != nil })
	return press.press.answer.Text
}

// Submit waits for the modal that a press opens, and submits it with note in its input.
func (s *Server) Submit(opened Update, note string) Update {
	s.t.Helper()
	p := opened.press
	s.mu.Wait("a modal", func() bool { return p.view != nil })
	if len(p.inputs) != 1 || note == "" || units(note) > p.inputs[0].maxLength {
		s.t.Fatalf("a modal with the inputs %v does not take the note %q", p.inputs, note)
	}
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	values := object{p.inputs[0].block: object{p.inputs[0].action: object{"type": "plain_text_input", "value": note}}}
	u := s.enqueue("interactive", object{
		"type": "view_submission", "user": object{"id": p.user}, "trigger_id": s.nextID("trigger-"),
		"view": with(p.view, object{"state": object{"values": values}}),
	})
	u.MessageID, u.press = p.on.ID, s.track(&press{user: p.user, on: p.on})
	return u
}

func (s *Server) openView(params url.Values) (object, *Failure) {
	i := slices.IndexFunc(s.presses, func(p *press) bool {
		return p.trigger != "" && p.trigger == params.Get("trigger_id")
	})
	var view object
	switch {
	case i < 0:
		return nil, refuse("invalid_trigger_id")
	case s.presses[i].view != nil:
		return nil, refuse("exchanged_trigger_id")
	case s.now().Sub(s.presses[i].envelope.sent) > triggerLife:
		return nil, refuse("expired_trigger_id")
	case json.Unmarshal([]byte(params.Get("view")), &view) != nil:
		return nil, refuse("invalid_arguments")
	}
	blocks, _ := view["blocks"].([]any)
	l := readBlocks(blocks, true)
	l.need(view["type"] == "modal" && len(blocks) > 0, "not a modal with blocks")
	l.only(view, "title", "submit", "close", "blocks", "callback_id", "private_metadata")
	l.need(units(str(view, "private_metadata")) <= maxMetadata, "metadata too long")
	l.need(units(str(view, "callback_id")) <= maxID, "id too long")
	for field, required := range map[string]bool{"title": true, "submit": len(l.inputs) > 0, "close": false} {
		if required || view[field] != nil {
			l.textObject(view[field], maxTitle, false)
		}
	}
	if l.problem != "" {
		return nil, &Failure{Description: "invalid_arguments", detail: l.problem}
	}
	view["id"] = s.nextID("V")
	s.presses[i].view, s.presses[i].inputs = view, l.inputs
	return object{"view": view}, nil
}
