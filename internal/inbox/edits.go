package inbox

import (
	"context"
	"slices"

	"nod/internal/records"
)

// textHash tells an edit that changes the text from one that does not, as when a reaction is added.
func (m *incoming) textHash() []byte {
	return []byte(`"` + m.in.Masker.Hash(m.Text) + `"`)
}

// unsay withdraws the consent of a message that was edited or deleted. Its new text gives none, but
// may take some back.
func (m *incoming) unsay(ctx context.Context) error {
	reached := []string{m.answered}
	if m.Text != "" {
		reached = slices.Concat(reached, m.ownSessions(), m.overhearers())
	}
	keys := slices.Concat(reached, m.ownSessions(), m.recent, []string{m.addressed()})
	message := m.forSession()
	err := m.visitAll(ctx, keys, func(s records.Session) {
		if s.Unsay(m.ID); slices.Contains(reached, s.Key) {
			s.Rewritten(message)
		}
	})
	if err == nil && m.known && m.takesBack() != nil {
		err = m.obeyEdit(ctx)
	}
	if err != nil {
		return err
	}
	// The original may yet arrive, or arrive again.
	return m.noteInChat(ctx, map[string][]byte{seenEntry(m.ID): m.textHash()})
}

// obeyEdit applies what an edit takes back, if its new text is a command.
func (m *incoming) obeyEdit(ctx context.Context) error {
	keys, err := m.commanded(ctx)
	if err != nil {
		return err
	}
	edit := *m
	edit.ID += "/" + string(m.textHash())
	lines, err := m.revokeStanding(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		answer, err := edit.apply(ctx, key, m.takesBack())
		if err != nil {
			return err
		}
		if lines == nil && !answer.OnlyOnce {
			lines = answer.Lines
		}
	}
	if len(lines) > 0 {
		m.in.Outbox.ReplyUnder(m.Chat, m.answerUnder(), lines)
	}
	return nil
}
