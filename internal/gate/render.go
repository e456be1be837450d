package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nod/cards"
	"nod/session"
)

// What a button does. A number may follow: an option, or a part of the arguments.
const (
	allowOnce    = "o"
	allowSession = "s"
	allowAlways  = "a"
	deny         = "d"
	allowAll     = "O"
	denyAll      = "D"
	seeAll       = "w"
	pick         = "p"
	resume       = "c"
	allowRetry   = "r"
)

// button is what a button's data says. Anyone can make one up: it only names things.
type button struct {
	session string // The session's key.
	ref     string
	action  string
	number  int
}

func (s scene) button(ref, action string) string {
	return strings.TrimPrefix(s.key, sessionPrefix) + "." + ref + "." + action
}

func readButton(data string) (button, bool) {
	parts := strings.Split(data, ".")
	if len(parts) != 3 || parts[2] == "" {
		return button{}, false
	}
	number, err := strconv.Atoi(cmp.Or(parts[2][1:], "0"))
	return button{sessionPrefix + parts[0], parts[1], parts[2][:1], number}, err == nil
}

// fits says whether every one of these chats takes a card.
func (g *Gate) fits(chats ...string) cards.Fits {
	return func(card cards.Card) bool {
		return card.Units() <= cards.MaxUnits && !slices.ContainsFunc(chats, func(chat string) bool {
			surface := g.surfaceOf(chat)
			return surface != nil && !surface.Fits(card)
		})
	}
}

func (g *Gate) title(s scene) string {
	if s.Title != "" {
		return s.Title
	}
	return g.masker.Mask(s.ID)
}

// render shows a post as the session stands now.
func (g *Gate) render(s scene, p *session.Post, fits cards.Fits) cards.Card {
	switch p.Kind {
	case session.NoticePost:
		return cards.Notice{
			Title: g.title(s), Cause: p.Cause, Continue: s.button(p.ID, resume),
			Paused: s.Paused(), Recovered: !s.Open(p),
		}.Card()
	case session.DigestPost:
		return g.renderDigest(s, p, fits)
	case session.QuestionPost:
		return g.renderQuestion(s, s.QuestionByRef(p.ID))
	default:
		return g.renderCalls(s, s.Card(p.ID), fits)
	}
}

func (g *Gate) heading(s scene, c *session.Call) cards.Heading {
	return cards.Heading{Title: g.title(s), Request: c.Request, Uncounted: c.Uncounted}
}

// renderCalls gets no calls from a transition that will run again with their entries loaded.
func (g *Gate) renderCalls(s scene, calls []*session.Call, fits cards.Fits) cards.Card {
	if len(calls) == 0 {
		return cards.Card{}
	} else if len(calls) > 1 {
		return g.batch(s, calls).Card(fits)
	}
	c := calls[0]
	a := cards.Approval{
		Heading: g.heading(s, c), Why: c.Why, GrantTTL: g.cfg.GrantTTL, CardTTL: c.CardTTL, Ending: endedAs(c),
		AllowOnce: s.button(c.Ref, allowOnce), AllowSession: s.button(c.Ref, allowSession),
		Deny: s.button(c.Ref, deny), SeeAll: s.button(c.Ref, seeAll),
	}
	s.Shown(c, &a.Call)
	if c.Offer != nil {
		a.Covers = c.Offer.Covers
	}
	if g.offersAlways(s) {
		a.AllowAlways = s.button(c.Ref, allowAlways)
	}
	return a.Card(fits)
}

func (g *Gate) batch(s scene, calls []*session.Call) cards.Batch {
	first := calls[0]
	b := cards.Batch{
		Heading: g.heading(s, first), CardTTL: first.CardTTL,
		AllowAll: s.button(first.Ref, allowAll), DenyAll: s.button(first.Ref, denyAll),
	}
	for _, c := range calls {
		item := cards.BatchItem{Why: c.Why, Allow: s.button(c.Ref, allowOnce), Deny: s.button(c.Ref, deny), Ending: endedAs(c)}
		s.Shown(c, &item.Call)
		b.Items = append(b.Items, item)
	}
	return b
}

func (g *Gate) renderQuestion(s scene, q *session.Question) cards.Card {
	if q == nil {
		return cards.Card{}
	}
	shown := cards.Question{
		Title: g.title(s), Text: q.Text, Options: q.Options, CardTTL: q.CardTTL, Ended: q.Ended, Selected: q.Selected, By: q.By,
	}
	for i := range q.Options {
		shown.Data = append(shown.Data, s.button(q.Ref, pick+strconv.Itoa(i+1)))
	}
	return shown.Card()
}

func endedAs(c *session.Call) *cards.Ending {
	if c.Status == session.Pending {
		return nil
	}
	return new(endingOf(c))
}

func endingOf(c *session.Call) cards.Ending {
	e := cards.Ending{Allowed: c.Allowed, Granted: c.Reach != session.Once, Always: c.Reach == session.Always, By: c.By, Note: c.Note}
	if c.Status == session.Refused {
		e.Refusal = c.Reason
	}
	return e
}

func (g *Gate) renderDigest(s scene, p *session.Post, fits cards.Fits) cards.Card {
	digest := cards.Digest{Title: g.title(s), Earlier: p.Digest.Earlier}
	for _, item := range p.Digest.Items {
		c := s.Call(item.Call)
		if c == nil {
			continue
		}
		shown := cards.DigestItem{Number: item.Number, Why: c.Why, Granted: item.Granted, SeeAll: s.button(item.Ref, seeAll)}
		s.Shown(c, &shown.Call)
		if c.Retryable && s.Open(p) {
			shown.Retry = s.button(item.Ref, allowRetry)
		}
		digest.Items = append(digest.Items, shown)
	}
	return digest.Card(fits)
}

func say(format string, quoted ...string) []cards.Line {
	return []cards.Line{cards.Say(format, quoted...)}
}
