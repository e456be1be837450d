package gate

import (
	"strings"

	"nod/cards"
	"nod/session"
)

// What a button does.
const (
	allowOnce    = "o"
	allowSession = "s"
	deny         = "d"
	resume       = "c"
	allowRetry   = "r"
)

// button is what a button's data says. Anyone can make one up: it only names things.
type button struct {
	session string // The session's key.
	ref     string
	action  string
}

func (s scene) button(ref, action string) string {
	return strings.TrimPrefix(s.key, sessionPrefix) + "." + ref + "." + action
}

func readButton(data string) (button, bool) {
	parts := strings.Split(data, ".")
	if len(parts) != 3 {
		return button{}, false
	}
	return button{sessionPrefix + parts[0], parts[1], parts[2]}, true
}

func (g *Gate) title(s scene) string {
	if s.Title != "" {
		return s.Title
	}
	return g.masker.Mask(s.ID)
}

// render shows a post as the session stands now.
func (g *Gate) render(s scene, p *session.Post) cards.Card {
	switch p.Kind {
	case session.NoticePost:
		return cards.Notice{
			Title: g.title(s), Cause: p.Cause, Continue: s.button(p.ID, resume),
			Paused: s.Paused(), Recovered: !s.Open(p),
		}.Card()
	case session.DigestPost:
		return g.renderDigest(s, p)
	default:
		return g.renderCall(s, s.Call(p.Call))
	}
}

// renderCall takes a nil call from a transition that will run again with its entry loaded.
func (g *Gate) renderCall(s scene, c *session.Call) cards.Card {
	if c == nil {
		return cards.Card{}
	}
	a := cards.Approval{
		Title: g.title(s), Request: c.Request, Why: c.Why, GrantTTL: g.cfg.GrantTTL, CardTTL: c.CardTTL,
		AllowOnce: s.button(c.Ref, allowOnce), AllowSession: s.button(c.Ref, allowSession), Deny: s.button(c.Ref, deny),
	}
	s.Shown(c, &a.Call)
	if c.Offer != nil {
		a.Covers = c.Offer.Covers
	}
	if c.Status != session.Pending {
		a.Ending = new(endingOf(c))
	}
	return a.Card()
}

func endingOf(c *session.Call) cards.Ending {
	e := cards.Ending{Allowed: c.Allowed, Granted: c.Granted, By: c.By, Note: c.Note}
	if c.Status == session.Refused {
		e.Refusal = c.Reason
	}
	return e
}

func (g *Gate) renderDigest(s scene, p *session.Post) cards.Card {
	digest := cards.Digest{Title: g.title(s), Earlier: p.Digest.Earlier}
	for _, item := range p.Digest.Items {
		c := s.Call(item.Call)
		if c == nil {
			continue
		}
		shown := cards.DigestItem{Number: item.Number, Why: c.Why, Granted: item.Granted}
		s.Shown(c, &shown.Call)
		if c.Retryable && s.Open(p) {
			shown.Retry = s.button(item.Ref, allowRetry)
		}
		digest.Items = append(digest.Items, shown)
	}
	return digest.Card()
}

func say(format string, quoted ...string) []cards.Line {
	return []cards.Line{cards.Say(format, quoted...)}
}
