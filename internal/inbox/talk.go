package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"nod/cards"
	"nod/internal/records"
	"nod/internal/team"
	"nod/session"
	"nod/surfaces"
)

const maxEarlierMessages = 30

// stranger handles a message from someone who is no owner, delegate or member.
func (m *incoming) stranger(ctx context.Context) (answer session.Answer, err error) {
	if pairs, err := m.in.Team.AwaitsPairing(ctx); err != nil {
		return answer, err
	} else if pairs && m.Direct {
		return m.pair(ctx)
	}
	switch _, err := m.overhear(ctx, m.chat.Own, nil); {
	case err == nil && m.unchecked && m.Addressed:
		return say(cards.CannotCheckMember), nil
	case err != nil || m.told || !m.Addressed:
		return answer, err
	}
	answer = session.Answer{Lines: cards.Reply(cards.NotAnOwner, m.From), OnlyOnce: true}
	err = m.in.Sessions.Visit(ctx, m.addressed(), func(s records.Session) {
		if s.People.Owner != m.from.Name {
			answer = s.NotYours()
		}
	})
	return answer, err
}

// pair answers a direct message to a nod that has no owner.
func (m *incoming) pair(ctx context.Context) (session.Answer, error) {
	code := strings.TrimSpace(m.Text)
	if m.typed.Command == "start" {
		code = m.typed.Arg
	}
	if m.Relayed {
		code = ""
	}
	if paired, err := m.in.Team.Pair(ctx, m.From, code); !paired {
		return say(cards.NoOwnerYet), err
	}
	return say(cards.Paired, m.From), nil
}

// ordinary adds a message that nod did not consume to the chat's own session.
func (m *incoming) ordinary(ctx context.Context) (answer session.Answer, err error) {
	if m.shares && m.served {
		return m.talk(ctx)
	}
	chat, key := m.Chat, m.chat.Own
	if m.in.Agent != nil && m.Thread != "" {
		chat, key = m.Thread, ""
	}
	var earlier []Heard
	if key == "" && m.Addressed { // Otherwise nobody has called nod in here.
		if m.in.Agent != nil && chat == m.Chat && !m.Direct {
			earlier = m.earlier(ctx)
		}
		if key, err = m.openOwn(ctx, chat); err != nil {
			return answer, err
		}
	}
	return m.overhear(ctx, key, earlier)
}

// earlier reads what a thread held before this message, if the platform can. A failure costs only context.
func (m *incoming) earlier(ctx context.Context) (messages []Heard) {
	err := m.in.Outbox.Call(ctx, m.Chat, func(ctx context.Context, s surfaces.Surface) error {
		archive, ok := s.(surfaces.Archive)
		if !ok {
			return nil
		}
		found, err := archive.Earlier(ctx, m.Chat, m.ID, maxEarlierMessages)
		for _, message := range found {
			messages = append(messages, Heard{ID: message.ID, From: message.From, Text: message.Text})
		}
		return err
	})
	m.in.Tasks.Warn("read the thread's earlier messages", err)
	return messages
}

// openOwn starts a chat's own session and returns its key, or "" if it would have no owner. It
// belongs to the owner whose home the chat is, or else to the writer.
func (m *incoming) openOwn(ctx context.Context, chat string) (string, error) {
	if m.shares && m.served {
		return m.openMine(ctx, chat)
	}
	owner, isOwner := m.roster.Find(m.from.Name)
	livesHere := func(o team.Owner) bool { return o.Home == chat }
	if i := slices.IndexFunc(m.roster, livesHere); i >= 0 && !livesHere(owner) {
		owner, isOwner = m.roster[i], true
	}
	if !isOwner {
		return "", nil
	}
	id := ChatSessionPrefix + chat
	key := records.SessionKey(id)
	err := m.in.Sessions.Run(ctx, records.Transition{
		Key: key,
		Create: func() (*session.Session, error) {
			s := session.New(id, owner.Name, time.Now())
			s.Chat, s.Title = chat, cards.ChatTitle(surfaces.NameOf(chat))
			return s, nil
		},
		Apply: func(records.Session) error { return nil },
	})
	if err != nil {
		return "", err
	}
	if chat == m.Chat {
		m.chat.Own = key
	}
	err = m.in.DB.ChangeChat(ctx, chat, nil, func(c *records.Chat) { c.Own = key })
	return key, cmp.Or(err, m.in.Sessions.NoteRecent(ctx, owner.Name, key))
}

// overhear gives the message to a chat's own session, if there is one, and then to the agent.
func (m *incoming) overhear(ctx context.Context, key string, earlier []Heard) (answer session.Answer, err error) {
	if key == "" || m.Text == "" && (len(m.Files) == 0 || m.in.Agent == nil) {
		return answer, nil
	}
	var before []session.Evidence
	for _, message := range earlier {
		before = append(before, m.in.Evidence("other", cmp.Or(message.Text, "(no text)")))
	}
	for _, file := range m.Files {
		before = append(before, m.in.Evidence("other", "File "+file.Name+":\n"+file.Text))
	}
	message, kind := m.forSession(), "other"
	message.ForNod = message.ForNod && m.Text != "" // Files alone ask for nothing.
	if m.known && message.ForNod {
		kind = "owner" // If it is, which only the session knows, it must be whole.
	}
	said := m.in.Evidence(kind, cmp.Or(m.Text, "(no text)"))
	heard := Heard{ID: m.ID, From: m.From, Text: m.Text, Earlier: earlier, Files: m.Files}
	var sessionID string
	var consent bool
	err = m.in.Sessions.Visit(ctx, key, func(s records.Session) {
		sessionID, consent = s.ID, s.Hear(message, said, before)
		heard.Owner, heard.FromOwner = consent, consent || m.Addressed && s.People.Owner == m.from.Name
		if consent && m.in.Agent != nil && !surfaces.IsTerminal(m.Chat) {
			s.NameAfter(said.Text)
		}
		switch {
		case !s.People.Obeys(m.from):
			answer = s.NotYours()
		case m.in.Agent == nil && m.Addressed:
			answer = say(cards.Noted)
		case !consent && !m.Relayed && m.Text != "":
			answer = session.Answer{Lines: cards.Reply(cards.RequestsOnlyFrom, s.People.Owner), OnlyOnce: true}
		}
	})
	if err == nil && m.in.Agent != nil && sessionID != "" {
		err = cmp.Or(m.share(ctx, key), m.in.Agent.Hear(ctx, sessionID, heard))
	}
	return answer, err
}
