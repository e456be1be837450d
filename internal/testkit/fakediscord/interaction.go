package fakediscord

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"
)

const (
	ackDeadline = 3 * time.Second
	tokenLife   = 15 * time.Minute
)

// press is an interaction. The server keeps it under its token.
type press struct {
	id           string
	at           time.Time
	acknowledged bool
	answers      []Message
}

func tokenOf(id int) string { return fmt.Sprint("interaction-", "token-", id) }

// Click presses the first button with this label, as m showed it, and waits for the bot's answer.
// An m from before an edit clicks like a phone that has not caught up.
func (s *Server) Click(from int64, m Message, label string) string {
	s.t.Helper()
	if data, ok := m.Button(label); ok {
		return s.Answer(s.Press(from, m, data))
	}
	s.t.Fatalf("%q has the buttons %v, and no %q", m.Text, m.Buttons, label)
	return ""
}

// Press sends any data as a click on m, and does not wait for an answer.
func (s *Server) Press(from int64, m Message, data string) Update {
	s.t.Helper()
	s.lockConnected()
	defer s.mu.UnlockChanged()
	id := s.newID()
	s.presses[tokenOf(id)] = &press{id: fmt.Sprint(id), at: s.now()}
	message := object{"id": fmt.Sprint(m.ID)}
	maps.Copy(message, m.chat.find(m.ID))
	body := object{
		"id": fmt.Sprint(id), "application_id": applicationID, "type": 3, "token": tokenOf(id), "version": 1,
		"channel_id": m.chat.id, "channel": m.chat.object(), "message": message,
		"data": object{"component_type": 2, "custom_id": data},
	}
	if m.chat.kind == directChannel {
		body["user"] = user(from)
	} else {
		body["guild_id"], body["member"] = guildID, object{"user": user(from), "roles": []string{}}
	}
	return s.publish(Update{ID: id, MessageID: m.ID, kind: "INTERACTION_CREATE", body: body})
}

// Press sends any data as a click on no message in particular, and does not wait for an answer.
func (c *Chat) Press(from int64, data string) Update {
	c.server.t.Helper()
	return c.server.Press(from, Message{ID: 1, chat: c}, data)
}

// WaitAcknowledged waits until the bot has acknowledged a Press, which it has 3 s to do.
func (s *Server) WaitAcknowledged(press Update) {
	s.t.Helper()
	s.mu.Wait("a click to be acknowledged in time", func() bool { return s.presses[tokenOf(press.ID)].acknowledged })
}

// Answer waits for the bot's answer to a Press, and returns its text as the clicker sees it.
func (s *Server) Answer(press Update) string {
	s.t.Helper()
	return s.Answers(press)[0].Text
}

// Answers waits for the bot's answer to a Press, and returns all so far.
func (s *Server) Answers(press Update) (answers []Message) {
	s.t.Helper()
	s.mu.Wait("the answer to a click", func() bool {
		answers = s.presses[tokenOf(press.ID)].answers
		return len(answers) > 0
	})
	return answers
}

func (s *Server) acknowledge(c call) (any, *Failure) {
	const deferredUpdate = 6
	var body struct{ Type int }
	switch p := s.presses[c.PathValue("token")]; {
	case p == nil || p.id != c.PathValue("id"):
		return nil, unknown(10062, "interaction")
	case p.acknowledged:
		return nil, &Failure{Code: 400, ErrorCode: 40060, Description: "Interaction has already been acknowledged."}
	case s.now().Sub(p.at) > ackDeadline:
		return nil, unknown(10062, "interaction")
	case json.Unmarshal(c.body, &body) != nil || body.Type != deferredUpdate:
		return nil, invalid("type") // Stricter than Discord: the fake plays no other kind of response.
	default:
		p.acknowledged = true
		return nil, nil
	}
}

func (s *Server) followUp(c call) (any, *Failure) {
	p := s.presses[c.PathValue("token")]
	switch {
	case p == nil || !p.acknowledged || c.PathValue("application") != applicationID:
		return nil, unknown(10015, "Webhook")
	case s.now().Sub(p.at) > tokenLife:
		return nil, &Failure{Code: 401, ErrorCode: 50027, Description: "Invalid Webhook Token"}
	}
	m, sent, f := apply(Message{ID: s.newID(), At: s.now(), Preview: true}, c.body, flagNoEmbeds|flagEphemeral|flagQuiet)
	if f != nil {
		return nil, f
	}
	if sent.Flags == nil || *sent.Flags&flagEphemeral == 0 {
		return nil, invalid("flags") // Stricter than Discord, which would show the answer to everybody.
	}
	p.answers = append(p.answers, m)
	return object{"id": fmt.Sprint(m.ID), "content": m.Content, "timestamp": m.At}, nil
}
