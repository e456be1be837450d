package fakediscord

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/internal/testkit/testwait"
)

const (
	guildID       = "77"
	applicationID = "4243"

	textChannel, directChannel, publicThread = 0, 1, 11
)

// Chat is a direct chat, or a channel or thread of the one guild.
type Chat struct {
	testwait.Board[Message]
	server *Server
	name   string
	id     string // Of the channel.
	kind   int
	user   int64 // In a direct chat.

	history   []object // Everybody's messages, oldest first, with nothing withheld.
	fromBot   []*Message
	denied    int64 // The permissions that the bot lacks here.
	postsLeft int
	resetAt   time.Time
}

// Chat opens the direct chat with a user, under nod's name for it: "discord:1001". If Channel or
// Thread has opened that name, it returns that. The bot cannot write to what was never opened.
func (s *Server) Chat(name string) *Chat { return s.open(name, directChannel) }

// Channel opens a text channel, such as "discord:2002". There the bot gets the text of only those
// messages that ping it, by a Mention or a reply.
func (s *Server) Channel(name string) *Chat { return s.open(name, textChannel) }

// Thread opens a thread, which is a channel of its own.
func (s *Server) Thread(name string) *Chat { return s.open(name, publicThread) }

func (s *Server) open(name string, kind int) *Chat {
	s.t.Helper()
	id, err := strconv.ParseInt(strings.TrimPrefix(name, "discord:"), 10, 64)
	if err != nil {
		s.t.Fatalf("open chat %q: %v", name, err)
	}
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	for _, c := range s.chats {
		if c.name == name {
			return c
		}
	}
	c := &Chat{server: s, name: name, id: fmt.Sprint(id), kind: kind}
	if kind == directChannel {
		c.id, c.user = fmt.Sprint(s.newID()), id
	}
	c.Board = testwait.NewBoard(s.mu, name, func() []*Message { return c.fromBot })
	s.chats[c.id] = c
	return c
}

// ChannelID is Discord's id of the channel. For a direct chat it is not the user's.
func (c *Chat) ChannelID() string { return c.id }

// Option changes a message that a user sends.
type Option func(c *Chat, message map[string]any)

// With sets any field of Discord's Message; nil removes it.
func With(field string, value any) Option {
	return func(_ *Chat, m object) {
		if m[field] = value; value == nil {
			delete(m, field)
		}
	}
}

// At dates the message.
func At(t time.Time) Option { return With("timestamp", t) }

// Forwarded makes the message someone else's, passed on.
func Forwarded() Option {
	return func(_ *Chat, m object) {
		m["message_reference"] = object{"type": 1, "channel_id": "5", "message_id": "6"}
		m["message_snapshots"] = []object{{"message": object{"type": 0, "content": m["content"], "mentions": m["mentions"]}}}
		m["content"], m["mentions"] = "", []object{}
	}
}

// FromBot makes the sender a bot.
func FromBot() Option {
	return func(_ *Chat, m object) { m["author"].(object)["bot"] = true }
}

// ReplyTo makes the message a reply to one of the bot's or a user's, and pings its author.
func ReplyTo(messageID int) Option {
	return func(c *Chat, m object) {
		SilentReplyTo(messageID)(c, m)
		if parent := c.find(messageID); parent != nil {
			m["mentions"] = append(m["mentions"].([]object), parent["author"].(object))
		}
	}
}

// SilentReplyTo is ReplyTo with the ping turned off.
func SilentReplyTo(messageID int) Option {
	return func(c *Chat, m object) {
		parent := c.find(messageID)
		if parent == nil {
			c.server.t.Errorf("%s has no message %d to reply to", c.name, messageID)
			return
		}
		parent = c.shown(parent)
		delete(parent, "referenced_message")
		m["type"], m["referenced_message"] = 19, parent
		m["message_reference"] = object{"type": 0, "channel_id": c.id, "message_id": fmt.Sprint(messageID)}
	}
}

// Send writes a message as a user.
func (c *Chat) Send(from int64, text string, options ...Option) Update {
	s := c.server
	s.t.Helper()
	s.lockConnected()
	defer s.mu.UnlockChanged()
	id := s.newID()
	m := c.add(id, user(from))
	setText(m, text)
	for _, option := range options {
		option(c, m)
	}
	return c.publish("MESSAGE_CREATE", id, c.shown(m))
}

// Edit changes the text of what Send sent.
func (c *Chat) Edit(sent Update, text string) Update {
	c.server.t.Helper()
	return c.update(sent, func(m object) {
		m["edited_timestamp"] = c.server.now()
		setText(m, text)
	})
}

// Unfurl adds a link's preview to what Send sent, which Discord reports as an update too.
func (c *Chat) Unfurl(sent Update) Update {
	c.server.t.Helper()
	return c.update(sent, func(m object) { m["embeds"] = []object{{"type": "link", "title": "A page"}} })
}

func (c *Chat) update(sent Update, change func(object)) Update {
	s := c.server
	s.t.Helper()
	s.lockConnected()
	defer s.mu.UnlockChanged()
	m := c.find(sent.MessageID)
	if m == nil {
		s.t.Errorf("%s has no message %d to change", c.name, sent.MessageID)
		return Update{}
	}
	change(m)
	return c.publish("MESSAGE_UPDATE", sent.MessageID, c.shown(m))
}

// Unsend deletes what Send sent.
func (c *Chat) Unsend(sent Update) Update {
	c.server.t.Helper()
	c.server.lockConnected()
	defer c.server.mu.UnlockChanged()
	return c.remove(sent.MessageID)
}

// Delete removes one of the bot's messages.
func (c *Chat) Delete(m Message) {
	c.server.mu.Lock()
	defer c.server.mu.UnlockChanged()
	c.remove(m.ID)
}

func (c *Chat) remove(id int) Update {
	c.fromBot = slices.DeleteFunc(c.fromBot, func(m *Message) bool { return m.ID == id })
	c.history = slices.DeleteFunc(c.history, func(m object) bool { return m["id"] == fmt.Sprint(id) })
	return c.publish("MESSAGE_DELETE", id, object{"id": fmt.Sprint(id), "channel_id": c.id})
}

func (c *Chat) find(id int) object {
	if i := slices.IndexFunc(c.history, func(m object) bool { return m["id"] == fmt.Sprint(id) }); i >= 0 {
		return c.history[i]
	}
	return nil
}

func (c *Chat) add(id int, author object) object {
	m := object{
		"id": fmt.Sprint(id), "channel_id": c.id, "type": 0, "author": author,
		"timestamp": c.server.now(), "edited_timestamp": nil,
		"mentions": []object{}, "embeds": []object{}, "attachments": []object{}, "components": []object{}, "flags": 0,
	}
	c.history = append(c.history, m)
	return m
}

// shown is m as a bot without the privileged intent for content gets it.
func (c *Chat) shown(m object) object {
	isBot := func(u object) bool { return u["id"] == fmt.Sprint(BotID) }
	author, _ := m["author"].(object)
	mentions, _ := m["mentions"].([]object)
	m = maps.Clone(m)
	if c.kind != directChannel && !isBot(author) && !slices.ContainsFunc(mentions, isBot) {
		m["content"], m["embeds"], m["components"] = "", []object{}, []object{}
		m["attachments"] = []object{}
		if m["message_snapshots"] != nil {
			m["message_snapshots"] = []object{{"message": object{"type": 0, "content": ""}}}
		}
	}
	return m
}

// publish adds the guild's id, which only events have.
func (c *Chat) publish(kind string, messageID int, body object) Update {
	u := Update{MessageID: messageID, kind: kind, intent: intentDirectMessages, body: body}
	if c.kind != directChannel {
		body["guild_id"], u.intent = guildID, intentGuildMessages
	}
	return c.server.publish(u)
}

func (c *Chat) object() object {
	if c.kind == directChannel {
		return object{"id": c.id, "type": c.kind, "recipients": []object{user(c.user)}}
	}
	return object{
		"id": c.id, "type": c.kind, "guild_id": guildID, "name": "general",
		"permission_overwrites": []object{{"id": guildID, "type": 0, "allow": "0", "deny": fmt.Sprint(c.denied)}},
	}
}

var userMention = regexp.MustCompile(`<@!?(\d+)>`)

func setText(m object, text string) {
	mentions := []object{}
	for _, found := range userMention.FindAllStringSubmatch(text, -1) {
		if id, _ := strconv.ParseInt(found[1], 10, 64); id == BotID { // What is too long names nobody.
			mentions = append(mentions, botUser())
		} else {
			mentions = append(mentions, user(id))
		}
	}
	m["content"], m["mentions"] = text, mentions
}
