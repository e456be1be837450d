package faketelegram

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/internal/testkit/testwait"
)

// Chat is a direct chat, a group, or one topic of either.
type Chat struct {
	testwait.Board[Message]
	server *Server
	id     int64
	topic  int
}

// room is a chat with all its topics, which share its message ids.
type room struct {
	topics     map[int]bool
	lastID     int
	fromBot    []*Message
	fromUsers  map[int]object
	members    map[int64]object
	migratedTo int64
}

// Chat opens a chat under nod's name for it: "telegram:1001", "telegram:-100200" or
// "telegram:-100200:2493". The bot cannot write to a chat or topic that was never opened.
func (s *Server) Chat(name string) *Chat {
	s.t.Helper()
	chat, topic, hasTopic := strings.Cut(strings.TrimPrefix(name, "telegram:"), ":")
	c := &Chat{server: s}
	var err error
	if c.id, err = strconv.ParseInt(chat, 10, 64); err == nil && hasTopic {
		c.topic, err = strconv.Atoi(topic)
	}
	if err != nil {
		s.t.Fatalf("open chat %q: %v", name, err)
	}

	s.mu.Lock()
	defer s.mu.UnlockChanged()
	if s.rooms[c.id] == nil {
		s.rooms[c.id] = &room{topics: map[int]bool{0: true}, fromUsers: map[int]object{}, members: map[int64]object{}}
	}
	r := s.rooms[c.id]
	r.topics[c.topic] = true
	r.lastID = max(r.lastID, c.topic) // A topic's id is that of its first message.
	c.Board = testwait.NewBoard(s.mu, name, func() []*Message {
		return slices.DeleteFunc(slices.Clone(r.fromBot), func(m *Message) bool { return m.chat.topic != c.topic })
	})
	return c
}

// Option changes a message that a user sends.
type Option func(c *Chat, message map[string]any)

// With sets any field of the Bot API's Message; nil removes it.
func With(field string, value any) Option {
	return func(_ *Chat, m object) {
		if m[field] = value; value == nil {
			delete(m, field)
		}
	}
}

// At dates the message.
func At(t time.Time) Option { return With("date", t.Unix()) }

// Forwarded makes the message someone else's, passed on.
func Forwarded() Option {
	return With("forward_origin", object{"type": "hidden_user", "date": 1, "sender_user_name": "Someone"})
}

// FromBot makes the sender a bot.
func FromBot() Option {
	return func(_ *Chat, m object) { m["from"].(object)["is_bot"] = true }
}

// ReplyTo makes the message a reply to one of the bot's or a user's.
func ReplyTo(messageID int) Option {
	return func(c *Chat, m object) {
		r := c.server.rooms[c.id]
		parent := maps.Clone(r.fromUsers[messageID])
		if own := r.find(messageID); own != nil {
			parent = own.object()
		}
		if parent == nil {
			c.server.t.Errorf("chat %d has no message %d to reply to", c.id, messageID)
		}
		delete(parent, "reply_to_message")
		m["reply_to_message"] = parent
		if c.id < 0 && c.topic == 0 {
			m["message_thread_id"] = messageID // A thread of replies, which is no topic.
		}
	}
}

// Send writes a message as a user, with the mentions and commands in it marked.
func (c *Chat) Send(from int64, text string, options ...Option) Update {
	s := c.server
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	r := s.rooms[c.id]
	r.lastID++
	m := c.message(r.lastID, user(from), s.now())
	setText(m, text)
	for _, option := range options {
		option(c, m)
	}
	r.fromUsers[r.lastID] = m
	return s.enqueue(Update{MessageID: r.lastID, kind: "message", body: m})
}

// Edit changes the text of what Send sent.
func (c *Chat) Edit(sent Update, text string) Update {
	s := c.server
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	m := maps.Clone(sent.body)
	m["edit_date"] = s.now().Unix()
	setText(m, text)
	return s.enqueue(Update{MessageID: sent.MessageID, kind: "edited_message", body: m})
}

// Delete removes one of the bot's messages. A later click on it finds it inaccessible.
func (c *Chat) Delete(m Message) {
	c.server.mu.Lock()
	defer c.server.mu.UnlockChanged()
	r := c.server.rooms[c.id]
	r.fromBot = slices.DeleteFunc(r.fromBot, func(own *Message) bool { return own.ID == m.ID })
}

// Migrate turns the group into a supergroup, which has another id and numbers its messages afresh.
func (c *Chat) Migrate(name string) *Chat {
	next := c.server.Chat(name)
	c.server.mu.Lock()
	defer c.server.mu.UnlockChanged()
	c.server.rooms[c.id].migratedTo = next.id
	return next
}

func (r *room) find(id int) *Message {
	if i := slices.IndexFunc(r.fromBot, func(m *Message) bool { return m.ID == id }); i >= 0 {
		return r.fromBot[i]
	}
	return nil
}

func (c *Chat) object() object {
	if c.id > 0 {
		return object{"id": c.id, "type": "private"}
	}
	return object{"id": c.id, "type": "supergroup", "title": "Group"}
}

func (c *Chat) message(id int, from object, at time.Time) object {
	m := object{"message_id": id, "from": from, "chat": c.object(), "date": at.Unix()}
	if c.topic != 0 {
		m["message_thread_id"], m["is_topic_message"] = c.topic, true
		// Whatever replies to nothing else replies to the message that opened the topic.
		m["reply_to_message"] = object{
			"message_id": c.topic, "from": botUser(), "chat": c.object(), "date": 1,
			"forum_topic_created": object{"name": "Topic", "icon_color": 0},
		}
	}
	return m
}

var marked = regexp.MustCompile(`\B@\w+|\B/\w+(@\w+)?`)

func setText(m object, text string) {
	m["text"] = text
	delete(m, "entities")
	var entities []Entity
	for _, at := range marked.FindAllStringIndex(text, -1) {
		if strings.HasPrefix(text[at[1]:], "/") {
			continue // A path.
		}
		e := Entity{Type: "mention", Offset: units(text[:at[0]]), Length: at[1] - at[0]}
		if text[at[0]] == '/' {
			e.Type = "bot_command"
		}
		entities = append(entities, e)
		m["entities"] = entities
	}
}
