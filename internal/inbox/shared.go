package inbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// theAgent is who said what the agent answered in someone else's session.
const theAgent = "you, answering someone else,"

// teamView is what a message's writer is to the team. It is zero where the settings have none.
//
// In a thread that a team shares, each person has a session of their own. It is given what the others
// and the agent have said in the thread, as content, and never what the others' tools returned.
type teamView struct {
	served    bool // They are an owner or a member.
	unchecked bool // The platform could not say whether they are a member.
	shares    bool // The chat's agent serves each person apart.

	first, mine string // The keys of the chat's first session, and of the writer's.
	read        uint64 // How far the writer's session is being given the thread.
	overtaken   bool   // The agent's latest words were for someone else.
}

// firstID is the id of a chat's first session, and laterID that of someone who joins it.
func firstID(chat string) string         { return ChatSessionPrefix + chat }
func laterID(chat, person string) string { return firstID(chat) + "#" + person }

// findMine makes the writer's session the chat's own, for this message. Until they have one, a delegate
// of the first session's owner goes on giving commands there.
func (m *incoming) findMine(ctx context.Context) error {
	var obeyed bool
	m.first = m.chat.Own
	err := m.in.Sessions.Visit(ctx, m.first, func(s records.Session) {
		if obeyed = s.People.Obeys(m.from); slices.Contains(s.People.Accounts, m.From) {
			m.mine = m.first
		}
	})
	for _, person := range slices.Compact([]string{m.from.Name, m.From}) { // They may have joined as a member.
		if err != nil || m.mine != "" {
			break
		}
		var lives bool
		key := records.SessionKey(laterID(m.Chat, person))
		if lives, err = m.in.DB.Exists(ctx, key); lives {
			m.mine = key
		}
	}
	if m.mine != "" || (m.served && !obeyed) {
		m.chat.Own = m.mine
	}
	return err
}

// openMine starts the writer's session in a chat, and returns its key.
func (m *incoming) openMine(ctx context.Context, chat string) (key string, err error) {
	first := records.SessionKey(firstID(chat))
	for _, id := range []string{firstID(chat), laterID(chat, m.from.Name)} {
		var isMine bool
		key = records.SessionKey(id)
		err := m.in.Sessions.Run(ctx, records.Transition{
			Key: key,
			Create: func() (*session.Session, error) {
				_, listed := m.roster.Find(m.From)
				s := session.New(id, m.from.Name, time.Now())
				s.Chat, s.Title, s.Member = chat, cards.ChatTitle(surfaces.NameOf(chat)), !listed
				return s, nil
			},
			Apply: func(s records.Session) error {
				isMine = s.People.Owner == m.from.Name
				return nil
			},
		})
		if err != nil {
			return "", err
		}
		if isMine {
			break
		}
	}
	if chat == m.Chat {
		m.chat.Own = key
	}
	err = m.in.DB.ChangeChat(ctx, chat, nil, func(c *records.Chat) { c.Own = first })
	return key, cmp.Or(err, m.in.Sessions.NoteRecent(ctx, m.from.Name, key))
}

// talk is ordinary, for someone who is served in a thread that others may share.
func (m *incoming) talk(ctx context.Context) (answer session.Answer, err error) {
	chat, key := m.Chat, m.mine
	if m.Thread != "" {
		chat, key, m.first = m.Thread, "", ""
	}
	var earlier []Heard
	switch {
	case key != "":
	case !m.Addressed:
		return m.overhear(ctx, m.first, nil)
	default:
		if chat == m.Chat && !m.Direct {
			earlier = m.earlier(ctx)
		}
		if key, err = m.openMine(ctx, chat); err != nil {
			return answer, err
		}
	}
	if !m.Direct {
		thread, err := m.in.DB.SaidIn(ctx, chat)
		if err != nil {
			return answer, err
		}
		earlier = m.catchUpWith(thread, key, earlier)
	}
	return m.overhear(ctx, key, earlier)
}

// catchUpWith adds to earlier what a session has not been given of its thread.
func (m *incoming) catchUpWith(thread []records.Said, key string, earlier []Heard) []Heard {
	var given uint64
	for _, said := range thread {
		if said.Session == key && said.ID != m.ID {
			given = max(given, said.Read)
		}
		if said.From == "" {
			m.overtaken = said.Session != key
		}
		m.read = said.Number
	}
	for _, said := range thread {
		if said.Number > given && said.Session != key {
			earlier = slices.DeleteFunc(earlier, func(h Heard) bool { return h.ID == said.ID })
			earlier = append(earlier, Heard{ID: said.ID, From: cmp.Or(said.From, theAgent), Text: said.Text})
		}
	}
	return earlier
}

// share keeps a message that one session has heard for the thread's others.
func (m *incoming) share(ctx context.Context, key string) error {
	if !m.shares || m.Direct {
		return nil
	}
	text := m.Text
	for _, file := range m.Files {
		text += "\nFile " + file.Name + ":\n" + file.Text
	}
	said := records.Said{ID: m.ID, From: m.From, Text: m.in.Evidence("other", text).Text, Session: key, Read: m.read}
	return m.in.DB.AddSaid(ctx, cmp.Or(m.Thread, m.Chat), said)
}

// withSharers adds to keys those of the sessions that have lately taken part in a shared thread.
func (in *Inbox) withSharers(ctx context.Context, chat string, keys []string) ([]string, error) {
	thread, err := in.DB.SaidIn(ctx, chat)
	for _, said := range thread {
		if !slices.Contains(keys, said.Session) {
			keys = append(keys, said.Session)
		}
	}
	return keys, err
}
