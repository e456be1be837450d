package gate

import (
	"context"

	"nod/cards"
	"nod/session"
	"nod/surfaces"
)

const unknownButton = "nod does not know this button any more."

// Click handles a press of a button, once. Who clicked, today's owners and the stored state decide.
func (in inbox) Click(ctx context.Context, click surfaces.Click) (string, error) {
	b, ok := readButton(click.Data)
	if !ok {
		return unknownButton, nil
	}
	var (
		answer = unknownButton
		active string
		ended  *cards.Card
	)
	err := in.updateIfAny(ctx, b.session, func(s scene) error {
		ended = nil
		from, known := s.owners.identify(click.From)
		if !known || !s.obeys(from) {
			answer = "This is not yours to decide."
			return nil
		}
		first := s.Once("click/" + platformOf(click.From) + "/" + click.ID)
		if first {
			active = from.name
		}
		switch b.action {
		case resume:
			answer = clickResume(s, from, first)
		case allowRetry:
			answer = clickRetry(s, b, from)
		case allowOnce, allowSession, deny:
			c := s.Card(b.ref)
			answer = clickCard(s, c, b.action, from)
			if c != nil && c.Status != session.Pending && !willEdit(s.Post(b.ref), click) {
				ended = new(in.renderCall(s, c))
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if active != "" {
		in.noteActivity(ctx, active)
	}
	if ended != nil && click.Message != "" && click.Chat != surfaces.Console {
		// A card that was posted twice, or whose edit was lost, still shows its buttons.
		in.enqueue(click.Chat, job{send: func(ctx context.Context) error { return in.edit(ctx, click.Chat, click.Message, *ended) }})
	}
	return answer, nil
}

// willEdit reports whether the session is going to edit the message that was clicked.
func willEdit(p *session.Post, click surfaces.Click) bool {
	if p == nil {
		return false
	}
	c := p.Copies[click.Chat]
	return c != nil && c.Message == click.Message && c.Version < p.Version
}

func clickCard(s scene, c *session.Call, action string, from person) string {
	if c == nil {
		return unknownButton
	}
	var decided bool
	if action == deny {
		decided = s.Deny(c, from.String(), "")
	} else {
		decided = s.Allow(c, from.String(), action == allowSession)
	}
	switch {
	case decided:
		return endingOf(c).String()
	case c.Status == session.Pending:
		return "This card offers no grant."
	}
	return "This card has ended. " + endingOf(c).String()
}

func clickResume(s scene, from person, first bool) string {
	if first && s.Resume(from.String()) {
		return "Resumed. Calls get a card until the judge is back."
	}
	return "This session is not paused."
}

func clickRetry(s scene, b button, from person) string {
	if s.AllowRetry(b.ref, from.String()) {
		return "That exact call may run once, within an hour. Have the agent try again."
	}
	return "This retry was already allowed, or is no longer on offer."
}
