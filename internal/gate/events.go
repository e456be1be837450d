package gate

import (
	"cmp"
	"context"
	"crypto/rand"

	"nod/auto"
	"nod/cards"
	"nod/surfaces"
)

// How much of each end of a text is kept as evidence.
const (
	eventEndRunes = 2000
	argsEndRunes  = 200
	noteEndRunes  = 1000
)

// Record adds an event to a session's evidence. Its text is never a command or a yes; from the
// owner it can resume a pause.
func (g *Gate) Record(ctx context.Context, c Caller, id string, e Event) error {
	if e.Type == "owner" && !c.Host {
		return refusal{ErrForbidden, "only a host token may post the owner's words"}
	}
	event, err := g.evidence(e)
	if err != nil {
		return err
	}
	resumes := e.Type == "owner" && surfaces.Read(e.Text).Kind == surfaces.Resume
	// With an id of its own, an event knows itself when its commit is tried again.
	once := "event/" + e.Type + "/" + cmp.Or(e.ID, rand.Text())
	var speaker string
	err = g.update(ctx, sessionKey(id), func(s scene) error {
		if err := s.admits(c); err != nil || !s.Once(once) {
			return err
		}
		if e.Type == "owner" {
			speaker = s.owner().Name
		}
		if resumes && s.WasPaused {
			s.Resume(speaker)
		} else {
			s.Hear(event)
			s.Uncounted = s.Uncounted || e.Uncounted
		}
		return nil
	})
	if err == nil && speaker != "" {
		g.noteActivity(ctx, speaker)
	}
	return err
}

// evidence checks an event, then clips and masks it.
func (g *Gate) evidence(e Event) (auto.Event, error) {
	err := cmp.Or(
		checkChoice("type", &e.Type, "owner", "agent", "other", "subagent_prompt", "result"),
		checkSize("id", e.ID, maxIDBytes),
	)
	switch {
	case err != nil:
		return auto.Event{}, err
	case e.Uncounted && e.Type != "other":
		return auto.Event{}, badRequest("only an event of type other can be uncounted")
	case e.Type == "result":
		return g.result(e)
	case e.Tool != "" || len(e.Args) > 0:
		return auto.Event{}, badRequest("only a result has tool and args")
	case e.Text == "":
		return auto.Event{}, badRequest("text is missing")
	}
	return g.said(e.Type, e.Text), nil
}

func (g *Gate) said(kind, text string) auto.Event {
	ends := g.maskedEnds(text, eventEndRunes)
	return auto.Event{Type: kind, Text: ends.String(), Clipped: ends.Omitted > 0}
}

func (g *Gate) result(e Event) (auto.Event, error) {
	const maxScannedBytes = 16 << 10
	if err := checkName("tool", e.Tool, maxToolBytes); err != nil {
		return auto.Event{}, err
	}
	args, err := auto.Canonical(e.Args)
	if err != nil {
		return auto.Event{}, badRequest("args: %v", err)
	}
	event := g.said(e.Type, e.Text)
	event.Tool = g.masker.Mask(e.Tool)
	if len(args) > maxScannedBytes {
		event.Args = g.maskedEnds(string(args), argsEndRunes).String()
	} else {
		masked, _ := g.masker.MaskJSON(args)
		event.Args = cards.Clip(string(masked), 2*argsEndRunes).String()
	}
	return event, nil
}

func (g *Gate) maskedEnds(text string, runes int) cards.Excerpt {
	head, tail, omitted := g.masker.Ends(text, runes)
	return cards.Excerpt{Head: head, Tail: tail, Omitted: omitted}
}
