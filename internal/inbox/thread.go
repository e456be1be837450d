package inbox

import (
	"context"
	"encoding/json"
	"slices"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// threadWriters is who has written in a thread since one of its posts.
type threadWriters struct {
	After   string `json:"after"`             // The post's message.
	Account string `json:"account"`           // Empty for several.
	Unclear bool   `json:"unclear,omitempty"` // One of them wrote what was no yes, no or question.
}

func writersEntry(root string) string { return "writers/" + session.HashID(root) }

// aimInThread finds the post that a message is about, where the platform names only the root of
// several. If that cannot be told, the message decides nothing, and m.unsure says so.
func (m *incoming) aimInThread(ctx context.Context) error {
	if m.thread == nil {
		if m.UnderRoot && m.repliesTo != nil && m.mayAnswerAnother(ctx, *m.repliesTo) {
			m.unsure = askWhich(*m.repliesTo)
		}
		return nil
	}
	latest := m.thread.Latest
	var waiting []string
	var notice string
	err := m.in.Sessions.Visit(ctx, latest.Session, func(s records.Session) {
		waiting, notice = m.waitingInThread(s), ""
		if s.Notice != nil && s.Notice.DueAt.IsZero() {
			notice = s.Notice.Ref
		}
	})
	m.repliesTo = &latest
	forNod := slices.Contains([]surfaces.Kind{surfaces.Yes, surfaces.No, surfaces.Resume, surfaces.Command}, m.typed.Kind)
	switch {
	case len(waiting) > 1, len(waiting) == 1 && waiting[0] != latest.Post:
		m.unsure = cards.WhichInThread
	case len(waiting) == 1 && m.mayAllow(latest) && m.At.Sub(latest.At) < minReadingTime:
		m.unsure = cards.JustCameInThread
	case (len(waiting) == 1 || latest.Kind.TakesInstruction()) && m.mayAnswerAnother(ctx, latest):
		m.unsure = askWhich(latest)
	case len(waiting) == 1:
	case latest.Kind.TakesInstruction() && m.At.Sub(latest.At) < minReadingTime:
		m.unsure = cards.CrossedWithNotice
	case !latest.Kind.TakesInstruction() && notice != "" && !forNod:
		// It names no notice, so it agrees to nothing that one said.
		m.repliesTo = &records.PostRef{Session: latest.Session, Kind: session.TurnPost}
	}
	return err
}

func askWhich(post records.PostRef) string {
	if post.Kind.TakesInstruction() {
		return cards.MeantForThread
	}
	return cards.WhichInThread
}

// decideNothing answers a message whose post cannot be told.
func (m *incoming) decideNothing(ctx context.Context) (session.Answer, error) {
	return m.apply(ctx, m.repliesTo.Session, func(t *session.Tx, message session.Message) []cards.Line {
		t.Overhear(message)
		return cards.Reply(m.unsure)
	})
}

// mayAllow reports whether the message, taken as a reply to this post, could be consent.
func (m *incoming) mayAllow(post records.PostRef) bool {
	return m.typed.Kind == surfaces.Yes || post.Kind == session.QuestionPost
}

// waitingInThread lists the session's open cards and questions, but for those known to be in another thread.
func (m *incoming) waitingInThread(s records.Session) (posts []string) {
	for _, p := range s.Posts {
		elsewhere := slices.ContainsFunc(m.chat.Open, func(ref records.PostRef) bool {
			return ref.Session == s.Key && ref.Post == p.ID && ref.Root() != m.ReplyTo
		})
		if p.Kind.Asks() && s.Open(p) && p.Copies[m.Chat] != nil && !elsewhere {
			posts = append(posts, p.ID)
		}
	}
	return posts
}

// latestInThread is the id of the latest post under the message's root.
func (m *incoming) latestInThread() string {
	if m.thread == nil {
		return m.ReplyTo
	}
	return m.thread.Latest.Message
}

// mayAnswerAnother reports whether what would be consent to a post may answer what was written since:
// a colleague's words, or nod's doubt about the writer's own.
func (m *incoming) mayAnswerAnother(ctx context.Context, post records.PostRef) bool {
	if !m.mayAllow(post) {
		return false
	}
	invited := m.writers.Account != m.From || m.writers.Unclear && post.Kind == session.CardPost
	return m.writers.After == m.latestInThread() && invited || m.followsMissed(ctx, post)
}

// invitesAnswer reports whether a later yes could be meant for this message.
func (m *incoming) invitesAnswer() bool {
	return m.typed.Kind != surfaces.Yes && m.typed.Kind != surfaces.Command
}

// withWriter is the thread's writersEntry once this message counts.
func (m *incoming) withWriter() []byte {
	writers := m.writers
	if writers.After != m.latestInThread() {
		writers = threadWriters{After: m.latestInThread(), Account: m.From}
	}
	if writers.Account != m.From {
		writers.Account = ""
	}
	writers.Unclear = writers.Unclear || m.typed.Kind == surfaces.Other
	entry, _ := json.Marshal(writers) // It always encodes.
	return entry
}

// answerUnder is the message in whose thread nod's answer belongs, or "".
func (m *incoming) answerUnder() string {
	if m.UnderRoot && m.repliesTo != nil {
		return m.ReplyTo
	}
	return ""
}
