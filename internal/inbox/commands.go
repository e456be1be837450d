package inbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nod/cards"
	"nod/internal/records"
	"nod/presence"
	"nod/session"
	"nod/surfaces"
)

// command is one chat command. It has either inSession or run.
type command struct {
	name  string
	args  string // For help. With it, one word may follow the name.
	does  string // For help and menus.
	shows bool   // It changes nothing unless it has an argument, so it may be asked as a question.

	inSession session.Handler // Applies it to the session that it addresses.
	run       func(m *incoming, ctx context.Context) (session.Answer, error)

	endsTurn, forgets bool // What it does to the chat agent.
}

func commands() []command {
	return []command{
		{name: "status", does: "your sessions, and the judge", shows: true, run: (*incoming).status},
		{name: "pending", does: "what waits for you", shows: true, run: (*incoming).pending},
		{name: "mode", args: " auto|ask|shadow|off", does: "how a session's calls are checked", shows: true,
			inSession: session.OnMode},
		{name: "away", does: "say that you are not here", run: (*incoming).away},
		{name: "back", does: "say that you are here again", run: (*incoming).back},
		{name: "why", does: "why the last call ran or asked", shows: true, inSession: session.OnWhy},
		{name: "grants", does: "a session's grants and denials", shows: true, inSession: session.OnGrants},
		{name: "revoke", does: "end its grants", inSession: session.OnRevoke},
		{name: "stop", does: "cancel its waiting calls", inSession: session.OnStop, endsTurn: true},
		{name: "new", does: "stop, and forget its messages, grants and denials", inSession: session.OnNew,
			endsTurn: true, forgets: true},
		{name: "help", does: "this list", shows: true, run: (*incoming).help},
	}
}

// Commands lists the chat commands.
func (*Inbox) Commands() (all []surfaces.Verb) {
	for _, c := range commands() {
		all = append(all, surfaces.Verb{Name: c.name, Does: c.does, Shows: c.shows, TakesArg: c.args != ""})
	}
	return all
}

func (m *incoming) command(ctx context.Context) (session.Answer, error) {
	name := m.typed.Command
	if name == "start" { // Telegram sends it when a chat is opened.
		name = "help"
	}
	for _, c := range commands() {
		if c.name == name && c.run != nil {
			return c.run(m, ctx)
		} else if c.name == name {
			return m.commandSession(ctx, c)
		}
	}
	return say(cards.NoSuchCommand, m.in.Masker.Mask(name)), m.mayTakeBack(ctx, m.addressed())
}

// commandSession applies a command to the session that it addresses, and names that in the answer.
func (m *incoming) commandSession(ctx context.Context, c command) (answer session.Answer, err error) {
	if err := m.aimRevoke(ctx); err != nil {
		return answer, err
	}
	if err := m.aimMode(ctx); err != nil {
		return answer, err
	}
	needsOwn := m.in.Agent != nil && m.Thread == "" || m.findsNoSession && m.in.Agent == nil
	if needsOwn && m.chat.Own == "" && m.repliesTo == nil && m.Addressed {
		if _, err := m.openOwn(ctx, m.Chat); err != nil {
			return answer, err
		}
	}
	key := m.addressed()
	revoked, err := m.revokeStanding(ctx)
	if err == nil {
		answer.Lines, err = m.commandOthers(ctx, c, key)
	}
	if err != nil {
		return answer, err
	}
	answer.Lines = append(answer.Lines, revoked...)
	if lives, err := m.in.DB.Exists(ctx, key); err != nil || !lives && answer.Lines == nil {
		return say(cards.NoSessionHere), err
	}
	own, err := m.obey(ctx, c, key, c.naming)
	if own.OnlyOnce && answer.Lines != nil {
		return answer, err
	}
	own.Lines = append(own.Lines, answer.Lines...)
	return own, err
}

func (c command) naming(t *session.Tx, m session.Message) []cards.Line {
	return cards.About(t.Name(), c.inSession(t, m))
}

func (c command) namingIfActive(t *session.Tx, m session.Message) []cards.Line {
	if lines := c.naming(t, m); t.Active() {
		return lines
	}
	return nil
}

// obey ends the chat agent's turn before its calls are cancelled, so that it makes no new ones.
func (m *incoming) obey(ctx context.Context, c command, key string, handler session.Handler) (session.Answer, error) {
	if c.endsTurn && m.in.Agent != nil {
		if err := m.stopAgent(ctx, key, c.forgets); err != nil {
			return session.Answer{}, err
		}
	}
	return m.apply(ctx, key, handler)
}

// toAll reports whether the message is "stop all" or "revoke all".
func (m *incoming) toAll() bool {
	return m.typed.Arg == "all" && (m.typed.Command == "stop" || m.typed.Command == "revoke")
}

// aimRevoke makes a mere "revoke" one for all, if the session that it is most likely meant for is gone or another's.
func (m *incoming) aimRevoke(ctx context.Context) error {
	meant := cmp.Or(m.chat.LastSession, m.chat.Own)
	if m.typed.Command != "revoke" || m.toAll() || m.repliesTo != nil || !m.Addressed && m.chat.LastSession == "" {
		return nil
	}
	isTheirs := false
	err := m.in.Sessions.Visit(ctx, meant, func(s records.Session) { isTheirs = s.People.Obeys(m.from) })
	if !isTheirs {
		m.typed.Arg = "all"
	}
	return err
}

// aimMode notes that a "mode" finds no agent's session. It is then for the chat's own, and "mode ask" for all.
func (m *incoming) aimMode(ctx context.Context) error {
	if m.typed.Command != "mode" || m.repliesTo != nil || !m.Addressed {
		return nil
	}
	lives, err := m.in.DB.Exists(ctx, m.addressed())
	m.findsNoSession = !lives || m.in.Agent == nil && m.chat.LastSession == ""
	return err
}

// revokeStanding is the part of "revoke all" that needs no session.
func (m *incoming) revokeStanding(ctx context.Context) ([]cards.Line, error) {
	if !m.toAll() || m.typed.Command != "revoke" {
		return nil, nil
	}
	if ended, err := m.in.Sessions.RevokeStanding(ctx, m.from.Name); err != nil || !ended {
		return nil, err
	}
	return cards.Reply(cards.RevokedEverywhere), nil
}

// commanded lists the keys of the sessions that the message's command is for.
func (m *incoming) commanded(ctx context.Context) ([]string, error) {
	if m.toAll() || m.findsNoSession && m.typed.Arg == "ask" {
		return m.in.sessionsAround(ctx, m.chat, m.addressed(), m.from.Name)
	}
	if m.typed.Command == "revoke" && m.repliesTo == nil { // The chat agent's session may not be the one that is meant.
		return []string{m.addressed(), m.chat.LastSession}, nil
	}
	return []string{m.addressed()}, nil
}

// commandOthers is for the sessions that a command does not address. "stop all" and "revoke all" reach
// them too, and a mere "stop" may have been meant for one of them.
func (m *incoming) commandOthers(ctx context.Context, c command, addressed string) (lines []cards.Line, err error) {
	isAddressed := func(key string) bool { return key == addressed }
	if c.name == "stop" && !m.toAll() {
		others, message := slices.DeleteFunc(m.overhearers(), isAddressed), m.forSession()
		return nil, m.visitAll(ctx, others, func(s records.Session) { s.OverhearStop(message) })
	}
	keys, err := m.commanded(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.DeleteFunc(keys, isAddressed) {
		answer, err := m.obey(ctx, c, key, c.namingIfActive)
		if err != nil {
			return nil, err
		}
		if !answer.OnlyOnce {
			lines = append(lines, answer.Lines...)
		}
	}
	return lines, nil
}

func (m *incoming) stopAgent(ctx context.Context, key string, forget bool) error {
	var sessionID string
	err := m.in.Sessions.Visit(ctx, key, func(s records.Session) {
		if s.Chat != "" && s.People.Obeys(m.from) {
			sessionID = s.ID
		}
	})
	if err != nil || sessionID == "" {
		return err
	}
	return m.in.Agent.Stop(ctx, sessionID, forget)
}

func (m *incoming) help(context.Context) (session.Answer, error) {
	var usages []cards.Usage
	for _, c := range commands() {
		usages = append(usages, cards.Usage{Typed: c.name + c.args, Does: c.does})
	}
	return session.Answer{Lines: cards.Help(usages, surfaces.IsTerminal(m.Chat))}, nil
}

func (m *incoming) away(ctx context.Context) (session.Answer, error) {
	err := m.in.Team.Note(ctx, m.from.Name, func(p *presence.Person, _ time.Time) { p.Away = true })
	if err == nil {
		err = m.handOver(ctx)
	}
	return say(cards.YouAreAway), err
}

// back has nothing to do: any message ends away.
func (m *incoming) back(context.Context) (session.Answer, error) {
	return say(cards.WelcomeBack), nil
}

// status reports on the judge and on the writer's active sessions.
func (m *incoming) status(ctx context.Context) (answer session.Answer, err error) {
	recent, err := m.in.Sessions.Recent(ctx, m.from.Name)
	if err != nil {
		return answer, err
	}
	keys := slices.Concat([]string{m.addressed()}, m.chat.Sessions(session.CardPost, session.NoticePost), recent)
	answer.Lines = []cards.Line{m.in.JudgeHealth().Line()}
	for i, key := range keys {
		if slices.Index(keys, key) < i {
			continue
		}
		var line cards.Line
		err = cmp.Or(err, m.in.Sessions.Visit(ctx, key, func(s records.Session) {
			if (i == 0 || s.Active()) && s.People.Obeys(m.from) {
				line = s.Status().Line()
			}
		}))
		if line != nil {
			answer.Lines = append(answer.Lines, line)
		}
	}
	if len(answer.Lines) == 1 {
		answer.Lines = append(answer.Lines, cards.Say(cards.NoActiveSession))
	}
	return answer, err
}
