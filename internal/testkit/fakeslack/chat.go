package fakeslack

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"nod/internal/testkit/testwait"
)

// Chat is a direct chat, a channel, or one thread of either.
type Chat struct {
	testwait.Board[Message]
	server *Server
	room   *room
	thread string
}

// room is a channel with all its threads.
type room struct {
	id      string
	info    object // What conversations.info says beyond the defaults.
	fromBot []*Message
	all     map[string]object // By timestamp. A change replaces the object.
}

func directID(user string) string { return "D" + user[1:] }

func (r *room) direct() bool { return r.id[0] == 'D' }

func (r *room) kind() string {
	return map[byte]string{'D': "im", 'C': "channel", 'G': "group"}[r.id[0]]
}

func (r *room) scope() string {
	if r.direct() {
		return "im:history"
	}
	return r.kind() + "s:history"
}

func (s *Server) room(id string) *room {
	if s.rooms[id] == nil {
		s.rooms[id] = &room{id: id, all: map[string]object{}}
	}
	return s.rooms[id]
}

func (s *Server) meet(user string) {
	if _, known := s.active[user]; !known {
		s.active[user] = false
	}
}

func (r *room) add(m object, thread string) {
	if root := r.all[thread]; root != nil {
		r.all[thread] = with(root, object{"thread_ts": thread, "latest_reply": m["ts"]})
		m["thread_ts"], m["parent_user_id"] = thread, root["user"]
	}
	r.all[str(m, "ts")] = m
}

func (r *room) find(id string) *Message {
	if i := slices.IndexFunc(r.fromBot, func(m *Message) bool { return m.ID == id }); i >= 0 {
		return r.fromBot[i]
	}
	return nil
}

func with(o, changes object) object {
	o = maps.Clone(o)
	maps.Copy(o, changes)
	return o
}

var chatName = regexp.MustCompile(`^slack:([UWCG][A-Z0-9]+)(?::(\d+\.\d{6}))?$`)

// Chat opens a chat under nod's name for it: "slack:U1001", "slack:C200", the private "slack:G200",
// or "slack:C200:1700000000.000100". A thread with no root gets one by a bystander.
// The bot cannot write to a channel that was never opened, or to a user who was never seen.
func (s *Server) Chat(name string) *Chat {
	s.t.Helper()
	parts := chatName.FindStringSubmatch(name)
	if parts == nil {
		s.t.Fatalf("%q is not a Slack chat", name)
	}
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	id, thread := parts[1], parts[2]
	if id[0] == 'U' || id[0] == 'W' {
		s.meet(id)
		id = directID(id)
	}
	r := s.room(id)
	if thread != "" && r.all[thread] == nil {
		r.all[thread] = object{"type": "message", "ts": thread, "user": "U0BYSTANDER", "text": "A thread."}
	}
	return s.chat(r, thread)
}

// chat leaves out the messages that are only in its threads.
func (s *Server) chat(r *room, thread string) *Chat {
	c := &Chat{server: s, room: r, thread: thread}
	c.Board = testwait.NewBoard(s.mu, r.id+" "+thread, func() []*Message {
		return slices.DeleteFunc(slices.Clone(r.fromBot), func(m *Message) bool {
			return !m.chat.is(c) && (!m.Broadcast || thread != "")
		})
	})
	return c
}

func (c *Chat) is(other *Chat) bool { return c.room == other.room && c.thread == other.thread }

// Thread is the thread under one of this chat's messages.
func (c *Chat) Thread(messageID string) *Chat {
	return c.server.chat(c.room, messageID)
}

// Option changes a message that a user sends.
type Option func(c *Chat, message map[string]any)

// With sets any field of Slack's message event; nil removes it.
func With(field string, value any) Option {
	return func(_ *Chat, m object) {
		if m[field] = value; value == nil {
			delete(m, field)
		}
	}
}

// At dates the message. That is also its id, so it moves on a microsecond if the time is taken.
func At(t time.Time) Option {
	return func(c *Chat, m object) {
		at := t
		for c.room.all[timestamp(at)] != nil {
			at = at.Add(time.Microsecond)
		}
		m["ts"] = timestamp(at)
	}
}

// Forwarded makes the message someone else's, shared with no comment.
func Forwarded() Option {
	return func(_ *Chat, m object) {
		m["attachments"] = []object{{"is_share": true, "is_msg_unfurl": true, "author_id": "U0BYSTANDER", "text": m["text"]}}
		m["text"] = ""
		delete(m, "blocks")
	}
}

// FromBot makes the sender another app.
func FromBot() Option { return With("bot_id", "B0OTHER") }

// ReplyTo puts the message in the thread of one of the bot's or a user's. Slack has no reply to
// one message, so if that is in a thread already, this is just the thread's next.
func ReplyTo(messageID string) Option {
	return func(c *Chat, m object) {
		parent := c.room.all[messageID]
		if parent == nil {
			c.server.t.Errorf("channel %s has no message %s to reply to", c.room.id, messageID)
		}
		m["thread_ts"] = cmp.Or(str(parent, "thread_ts"), messageID)
	}
}

// Send writes a message as a user. It is marked up as Slack would: "@nod", "@U1002" and "@here"
// become mentions, a URL a link, 👍 and ✅ their names, and a line that starts with ">" a quotation.
func (c *Chat) Send(from, text string, options ...Option) Update {
	s := c.server
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.meet(from)
	m := with(typed(text), object{"type": "message", "ts": s.nextTS(), "user": from})
	for _, option := range options {
		option(c, m)
	}
	c.room.add(m, cmp.Or(str(m, "thread_ts"), c.thread))
	u := s.messageEvent(c.room, m)
	u.MessageID = str(m, "ts")
	return u
}

// Edit changes the text of what Send sent. The same text makes the event that an unfurled link does.
func (c *Chat) Edit(sent Update, text string) Update {
	s := c.server
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	before := c.room.all[sent.MessageID]
	after := with(before, typed(text))
	if after["text"] != before["text"] {
		after["edited"] = object{"user": before["user"], "ts": s.nextTS()}
	}
	c.room.all[sent.MessageID] = after
	u := s.messageEvent(c.room, s.changedEvent(before, after))
	u.MessageID = sent.MessageID
	return u
}

func (s *Server) changedEvent(before, after object) object {
	return object{
		"type": "message", "subtype": "message_changed", "hidden": true, "ts": s.nextTS(),
		"message": after, "previous_message": before,
	}
}

// Unsend deletes what Send sent.
func (c *Chat) Unsend(sent Update) Update { return c.remove(sent.MessageID) }

// Delete removes one of the bot's messages.
func (c *Chat) Delete(m Message) { c.remove(m.ID) }

// remove leaves a tombstone in the place of a thread's root.
func (c *Chat) remove(id string) Update {
	s, r := c.server, c.room
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	before := r.all[id]
	delete(r.all, id)
	r.fromBot = slices.DeleteFunc(r.fromBot, func(own *Message) bool { return own.ID == id })
	event := object{
		"type": "message", "subtype": "message_deleted", "hidden": true, "ts": s.nextTS(),
		"deleted_ts": id, "previous_message": before,
	}
	if before["thread_ts"] == id {
		r.all[id] = object{
			"type": "message", "subtype": "tombstone", "ts": id, "thread_ts": id,
			"user": "USLACKBOT", "text": "This message was deleted.",
		}
		event = s.changedEvent(before, r.all[id])
	}
	u := s.messageEvent(r, event)
	u.MessageID = id
	return u
}

var (
	escape     = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	marked     = regexp.MustCompile(`https?://\S+|\B@(?:` + BotName + `|here|channel|everyone|[UW][A-Z0-9]+)\b|👍|✅`)
	emojiNames = map[string]string{"👍": "+1", "✅": "white_check_mark"}
)

// typed is a message's text and blocks, as Slack's own client makes them.
func typed(text string) object {
	var elements []object
	markup := marked.ReplaceAllStringFunc(escape.Replace(text), func(found string) string {
		switch name := found[1:]; {
		case emojiNames[found] != "":
			code := fmt.Sprintf("%x", []rune(found)[0])
			elements = append(elements, object{"type": "emoji", "name": emojiNames[found], "unicode": code})
			return ":" + emojiNames[found] + ":"
		case name == BotName:
			return "<@" + BotID + ">"
		case name == "here", name == "channel", name == "everyone":
			return "<!" + name + ">"
		}
		return "<" + found + ">"
	})
	part := object{"type": "rich_text_section", "elements": append(elements, object{"type": "text", "text": text})}
	if strings.Contains("\n"+text, "\n>") {
		part["type"] = "rich_text_quote"
	}
	return object{"text": markup, "blocks": []object{{"type": "rich_text", "elements": []object{part}}}}
}
