package gate

import (
	"cmp"
	"context"
	"crypto/rand"

	"nod/auto/action"
	"nod/auto/origin"
	"nod/cards"
	"nod/internal/records"
	"nod/internal/secrets"
	"nod/session"
	"nod/surfaces"
)

// How much of each end of a text is scanned and kept as evidence.
const (
	textEndRunes = origin.MaxResultBytes / 2
	argsEndRunes = 1000
)

// Record adds an event to a session's evidence. Its text is never a command or a yes; from the
// owner it can resume a pause.
func (g *Gate) Record(ctx context.Context, c Caller, id string, e Event) error {
	if e.Type == "answer" {
		return g.recordAnswer(ctx, c, id, e)
	}
	if e.Type == "owner" && !c.Host {
		return refusal{ErrForbidden, "only a host token may post the owner's words"}
	}
	done, err := g.admitLarge(ctx, e.Args)
	if err != nil {
		return err
	}
	evidence, err := g.evidence(e)
	if done(); err != nil {
		return err
	}
	report := session.Report{
		Evidence: evidence, Uncounted: e.Uncounted, Lost: e.Lost,
		Name:    cmp.Or(e.ID, rand.Text()), // With a name, it knows itself when its commit is tried again.
		Resumes: e.Type == "owner" && surfaces.Read(e.Text).Kind == surfaces.Resume,
	}
	var speaker, sharedIn string
	key := records.SessionKey(id)
	err = g.run(ctx, c, records.Transition{Key: key, Brief: true, Apply: func(s records.Session) error {
		if speaker, sharedIn = "", ""; s.People.Team != nil {
			sharedIn = s.Chat
		}
		s.Returned(e.Call, e.Failed)
		if s.Record(report) && e.Type == "owner" {
			speaker = s.People.Owner
		}
		return nil
	}})
	if err != nil {
		return err
	}
	if speaker != "" {
		g.team.NoteActivity(ctx, speaker)
	}
	return g.shareWords(ctx, key, sharedIn, report)
}

// evidence checks an event, then clips and masks it.
func (g *Gate) evidence(e Event) (session.Evidence, error) {
	err := cmp.Or(
		checkChoice("type", &e.Type, "owner", "agent", "other", "subagent_prompt", "result"),
		checkSize("id", e.ID, maxIDBytes),
		checkSize("call", e.Call, maxIDBytes),
	)
	switch {
	case err != nil:
		return session.Evidence{}, err
	case e.Uncounted && e.Type != "other":
		return session.Evidence{}, badRequest("only an event of type other can be uncounted")
	case e.Lost && e.Type != "other":
		return session.Evidence{}, badRequest("only an event of type other can be lost")
	case e.Type == "result":
		return g.result(e)
	case e.Tool != "" || len(e.Args) > 0 || e.Call != "" || e.Failed:
		return session.Evidence{}, badRequest("only a result has tool and args, call and failed")
	case e.Text == "":
		return session.Evidence{}, badRequest("text is missing")
	}
	return g.said(e.Type, e.Text), nil
}

func (g *Gate) said(kind, text string) session.Evidence {
	if kind == "owner" {
		g.masker.Learn(text)
	}
	ends := maskedEnds(g.masker, text, textEndRunes)
	return session.Evidence{Type: origin.Type(kind), Text: ends.String(), Clipped: ends.Omitted > 0}
}

func (g *Gate) result(e Event) (session.Evidence, error) {
	const maxScannedBytes = 16 << 10
	if err := checkName("tool", e.Tool, maxToolBytes); err != nil {
		return session.Evidence{}, err
	}
	args, err := action.Canonical(e.Args)
	if err != nil {
		return session.Evidence{}, badRequest("args: %v", err)
	}
	event := g.said(e.Type, e.Text)
	event.Tool = g.masker.Mask(e.Tool)
	if len(args) > maxScannedBytes {
		event.Args = maskedEnds(g.masker, string(args), argsEndRunes).String()
	} else {
		masked, _ := g.masker.MaskCall(e.Tool, args, nil, nil)
		event.Args = cards.Clip(string(masked), 2*argsEndRunes).String()
	}
	return event, nil
}

func maskedEnds(masker *secrets.Masker, text string, runes int) cards.Excerpt {
	head, tail, omitted := masker.Ends(text, runes)
	return cards.Excerpt{Head: head, Tail: tail, Omitted: omitted}
}
