package inbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"nod/cards"
	"nod/internal/records"
	"nod/internal/team"
	"nod/internal/work"
	"nod/session"
	"nod/surfaces"
)

var (
	mention                = regexp.MustCompile(`\B@\S`)
	leadsOrEndsWithMention = regexp.MustCompile(`^\W*@\S|\B@\S+\W*$`)
)

// The entries of a chat: a message that was handled, the session whose post it answered, and a writer
// who was told whose thread it is.
func answeredEntry(message string) string { return "answered/" + session.HashID(message) }
func seenEntry(message string) string     { return "seen/" + session.HashID(message) }
func toldEntry(account string) string     { return "told/" + session.HashID(account) }

// incoming is a message being handled, and what is known around it.
type incoming struct {
	surfaces.Message
	in        *Inbox
	typed     surfaces.Typed
	roster    team.Roster
	from      session.Person
	known     bool // The writer is an owner, a delegate or a member.
	told      bool // They have been told before what they cannot do here.
	chat      records.Chat
	repliesTo *records.PostRef
	answered  string   // The key of the session whose post or mode it, or for an edit its original, is about.
	recent    []string // The writer's sessions, in a direct chat that has no agent.
	harmless  bool     // It takes nothing back.
	teamView

	findsNoSession bool // It is a "mode" that finds no agent's session to address.

	// For a message under a root.
	thread  *records.Thread // Nil while the root is its only post.
	writers threadWriters
	unsure  string // What to answer, if it cannot be told which one is meant.
}

// Message handles what someone wrote, once.
func (in *Inbox) Message(ctx context.Context, message surfaces.Message) error {
	message.Chat = in.DB.Local(message.Chat)
	err := in.read(ctx, message)
	if errors.Is(err, work.ErrPanicked) { // It would again, and hold up its chat for good.
		message.Text, message.Files, message.Unreadable = "", nil, !message.Edited
		err = in.read(ctx, message)
	}
	if errors.Is(err, work.ErrPanicked) {
		return nil
	}
	return err
}

func (in *Inbox) read(ctx context.Context, message surfaces.Message) (err error) {
	defer work.Recover(in.Tasks.Log, &err)
	return in.inTurn(ctx, message.Chat, func() error {
		m, seen, err := in.load(ctx, message)
		switch {
		case err != nil:
			return err
		case m.Edited && !bytes.Equal(seen, m.textHash()):
			return m.unsay(ctx)
		case seen != nil:
			return nil
		case m.From == "":
			return m.finish(ctx, session.Answer{})
		}
		answer, err := m.handle(ctx)
		if err != nil {
			return err
		}
		return m.finish(ctx, answer)
	})
}

// load gathers what is known around a message, and returns its textHash if it was handled before.
func (in *Inbox) load(ctx context.Context, message surfaces.Message) (m *incoming, seen []byte, err error) {
	m = &incoming{Message: message, in: in, typed: surfaces.Read(message.Text, in.Commands()...)}
	decoded := map[string]any{records.PostEntry(m.ReplyTo): &m.repliesTo}
	m.harmless = m.Forwarded || !m.Relayed && (m.typed.Kind == surfaces.Yes || m.typed.Kind == surfaces.Pleasantry)
	if m.Edited {
		decoded[answeredEntry(m.ID)] = &m.answered
	}
	if m.UnderRoot {
		decoded[records.ThreadEntry(m.ReplyTo)], decoded[writersEntry(m.ReplyTo)] = &m.thread, &m.writers
	}
	names := append(slices.Collect(maps.Keys(decoded)), seenEntry(m.ID), toldEntry(m.From))
	chat, entries, err := in.DB.LoadChat(ctx, m.Chat, names...)
	if err != nil {
		return nil, nil, err
	}
	if lives, err := in.DB.Exists(ctx, chat.Own); err != nil {
		return nil, nil, err
	} else if !lives {
		chat.Own = "" // Retention may have taken it.
	}
	for name, into := range decoded {
		if entry := entries[name]; entry != nil {
			if err := json.Unmarshal(entry, into); err != nil {
				return nil, nil, fmt.Errorf("decode a chat's post: %w", err)
			}
		}
	}
	m.chat, m.told = chat, entries[toldEntry(m.From)] != nil
	if m.From == "" {
		return m, entries[seenEntry(m.ID)], nil
	}
	if m.roster, err = in.Team.Roster(ctx); err != nil {
		return nil, nil, err
	}
	m.from, m.known = m.roster.Identify(m.From)
	if m.known && m.Direct && in.Agent == nil {
		if m.recent, err = in.Sessions.Recent(ctx, m.from.Name); err != nil {
			return nil, nil, err
		}
	}
	return m, entries[seenEntry(m.ID)], m.recognize(ctx)
}

// finish notes that the message has been handled, and then answers it.
func (m *incoming) finish(ctx context.Context, answer session.Answer) error {
	if answer.OnlyOnce && (m.told || !m.Addressed) {
		answer = session.Answer{}
	}
	entries := map[string][]byte{}
	if m.known || len(answer.Lines) > 0 {
		entries[seenEntry(m.ID)] = m.textHash()
	}
	if m.From != "" && (m.repliesTo != nil || m.typed.Command == "mode") {
		entries[answeredEntry(m.ID)], _ = json.Marshal(m.addressed()) // It always encodes.
	}
	if answer.OnlyOnce {
		entries[toldEntry(m.From)] = []byte("true")
	}
	if m.UnderRoot && m.repliesTo != nil && m.invitesAnswer() {
		entries[writersEntry(m.ReplyTo)] = m.withWriter()
	}
	if err := m.noteInChat(ctx, entries); err != nil {
		return err
	}
	if answer.Clarify != nil {
		m.in.Outbox.Clarify(m.repliesTo.Session, m.Chat, m.answerUnder(), answer)
	} else if len(answer.Lines) > 0 {
		m.in.Outbox.ReplyUnder(m.Chat, m.answerUnder(), answer.Lines)
	}
	return nil
}

// noteInChat writes entries, and notes that someone has written since the chat's latest post.
func (m *incoming) noteInChat(ctx context.Context, entries map[string][]byte) error {
	latest, remarks := m.chat.Latest, m.chat.Unremarked != nil && !m.harmless && m.typed.Kind != surfaces.Command
	if len(entries) == 0 && m.chat.LastWord() == nil && !remarks {
		return nil
	}
	return m.in.DB.ChangeChat(ctx, m.Chat, entries, func(c *records.Chat) {
		if latest != nil && c.Latest != nil && c.Latest.Message == latest.Message {
			c.WrittenAfter = latest.Message
		}
		if remarks && c.Unremarked != nil && c.Unremarked.Message == m.chat.Unremarked.Message {
			c.Unremarked = nil
		}
	})
}

func (m *incoming) handle(ctx context.Context) (session.Answer, error) {
	if answer, consumed, err := m.forTeam(ctx); consumed || err != nil {
		return answer, err
	}
	if !m.known {
		return m.stranger(ctx)
	}
	// Surfaces remove the bot's own mention, so in a group one that is left is a colleague's.
	aside := !m.Direct && leadsOrEndsWithMention.MatchString(m.Text)
	forNod := m.forNod() && !aside
	if !forNod || m.typed.Command != "away" {
		// Afterwards, so that a card which waited for them comes after their message has been read.
		defer m.in.Team.NoteActivity(ctx, m.from.Name)
	}
	if err := m.mayRegretGrant(ctx, m.chat.Unremarked); err != nil {
		return session.Answer{}, err
	}
	switch {
	case m.Unreadable && len(m.Files) > 0 && m.in.Agent != nil && m.repliesTo == nil:
		// The agent says what it could read.
	case m.Unreadable:
		return m.unreadable(ctx)
	case forNod:
		if answer, consumed, err := m.consume(ctx); consumed || err != nil {
			return answer, err
		}
	case m.Relayed && m.repliesTo != nil:
		return say(cards.RelayDecidesNothing), m.mayTakeBack(ctx)
	case aside && m.repliesTo != nil:
		return say(cards.MeantForAnother), m.mayTakeBack(ctx)
	}
	if err := m.mayTakeBack(ctx); err != nil {
		return session.Answer{}, err
	}
	return m.ordinary(ctx)
}

// consume handles a message that is a command or the answer to a post, and reports whether it is.
func (m *incoming) consume(ctx context.Context) (answer session.Answer, consumed bool, err error) {
	if err := m.aimInThread(ctx); err != nil {
		return answer, true, err
	}
	picks, err := m.namesOption(ctx) // It picks even if the option is a command's word.
	switch {
	case err != nil:
	case !picks && m.typed.Kind == surfaces.Command:
		answer, err = m.command(ctx)
	case !picks && m.typed.Kind == surfaces.Resume && !m.answersTurn():
		return m.resume(ctx)
	case m.unsure != "":
		answer, err = m.decideNothing(ctx)
	case m.repliesTo != nil:
		answer, err = m.apply(ctx, m.repliesTo.Session, session.OnReply)
	case m.typed.Kind == surfaces.Objection && m.in.Agent == nil:
		if answer, consumed, err = m.bareObjection(ctx, m.chat.Unremarked); consumed || err != nil {
			return answer, consumed, err
		}
		return m.bareInstruction(ctx)
	case m.typed.Kind == surfaces.Yes || m.typed.Kind == surfaces.No:
		if answer, consumed, err = m.bareAnswer(ctx); consumed || err != nil {
			return answer, consumed, err
		}
		fallthrough
	default:
		return m.bareInstruction(ctx)
	}
	return answer, true, err
}

// forNod reports whether the message is the writer's own words, and for nobody else. What answers
// or mentions a colleague is not for nod, whatever it says.
func (m *incoming) forNod() bool {
	return !m.Relayed && (m.Addressed || (m.ReplyTo == "" && !mention.MatchString(m.Text)))
}

// addressed is the key of the session that the message is about, or "".
func (m *incoming) addressed() string {
	if m.repliesTo != nil {
		return m.repliesTo.Session
	}
	if m.in.Agent != nil {
		return cmp.Or(m.chat.Own, m.chat.LastSession)
	}
	return cmp.Or(m.chat.LastSession, m.chat.Own)
}

var stances = map[surfaces.Kind]session.Stance{
	surfaces.Yes: session.Yes, surfaces.No: session.No, surfaces.Objection: session.No,
	surfaces.Question: session.Asking,
}

// forSession is the message as a transition takes it.
func (m *incoming) forSession() session.Message {
	message := session.Message{
		ID: m.ID, Chat: m.Chat, From: m.from, At: m.At, Text: m.Text, Stance: stances[m.typed.Kind], Arg: m.typed.Arg,
		Unreadable: m.Unreadable, Relayed: m.Relayed, Forwarded: m.Forwarded, Harmless: m.harmless, ForNod: m.forNod(),
		HasFiles: len(m.Files) > 0, Resumes: m.typed.Kind == surfaces.Resume,
		Crossed: m.Thread == "" && m.At.Before(m.chat.AgentAt), Overtaken: m.overtaken,
	}
	if m.repliesTo != nil {
		message.Post, message.PostKind = m.repliesTo.Post, m.repliesTo.Kind
	}
	if m.repliesTo != nil && m.typed.Kind != surfaces.No || m.typed.Kind == surfaces.Objection {
		message.Note = m.in.note(m.Text)
	}
	return message
}

// apply hands the message to a session, once, if its writer may decide there.
func (m *incoming) apply(ctx context.Context, key string, handler session.Handler) (answer session.Answer, err error) {
	message := m.forSession()
	err = m.in.Sessions.Visit(ctx, key, func(s records.Session) {
		// A transition that meets its own commit keeps the answer that it gave then.
		if latest := s.Handle(message, handler); !latest.Repeat {
			answer = latest
		}
	})
	return answer, err
}

func say(format string, quoted ...string) session.Answer {
	return session.Answer{Lines: cards.Reply(format, quoted...)}
}
