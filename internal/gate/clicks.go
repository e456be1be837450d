package gate

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"nod/cards"
	"nod/session"
	"nod/surfaces"
)

const unknownButton = "nod does not know this button any more."

// press is a click by someone who may decide, in one transition.
type press struct {
	*Gate
	surfaces.Click
	button
	s     scene
	by    string
	first bool // The click has not been handled before.

	ends uint64 // Of the standing grants, for "Always allow here".

	stale  *session.Post // The ended post that the clicked message shows, if no edit is on its way.
	always *session.Call // A call whose grant is to be kept for the workspace.
	whole  *cards.Call   // Arguments to show in full.
}

// Click handles a press of a button, once. Who clicked, today's owners and the stored state decide.
func (in inbox) Click(ctx context.Context, click surfaces.Click) (string, error) {
	click.Chat = in.local(click.Chat)
	b, ok := readButton(click.Data)
	if !ok {
		return unknownButton, nil
	}
	if click.Note != "" {
		click.Note = in.maskedEnds(click.Note, noteEndRunes).String()
	}
	var (
		answer = unknownButton
		active string
		p      press
	)
	err := in.updateIfAny(ctx, b.session, func(s scene) error {
		p = press{Gate: in.Gate, Click: click, button: b, s: s}
		from, known := s.owners.identify(click.From)
		if !known || !s.obeys(from) {
			answer = "This is not yours to decide."
			return nil
		}
		if p.by, p.first = from.String(), s.Once("click/"+platformOf(click.From)+"/"+click.ID); p.first {
			active = from.name
		}
		if b.action == allowAlways && in.offersAlways(s) {
			kept, _, err := load[standingGrants](ctx, in.cfg.Store, s.standingKey())
			if err != nil {
				return err
			}
			p.ends = kept.Ends
		}
		answer = p.apply()
		return nil
	})
	if err != nil {
		return "", err
	}
	if active != "" {
		in.noteActivity(ctx, active)
	}
	if p.always != nil {
		if stands, err := in.keepStanding(ctx, p.s.standingKey(), p.always); err != nil {
			return "", err
		} else if !stands {
			answer = "The call was allowed, but a denial or revoke since then has ended its grant."
		}
	}
	if p.whole != nil && active != "" {
		more := func(from int) string { return p.s.button(b.ref, seeAll+strconv.Itoa(from)) }
		in.send(click.Chat, cards.Whole(*p.whole, b.number, more, in.fits(click.Chat)))
	}
	if p.stale != nil {
		in.enqueue(click.Chat, job{send: func(ctx context.Context) error { return in.mend(ctx, b.session, p.stale, click) }})
	}
	return answer, nil
}

// mend edits a clicked message to show its post as it stands when the edit is sent.
func (g *Gate) mend(ctx context.Context, key string, post *session.Post, click surfaces.Click) error {
	var card cards.Card
	err := g.update(ctx, key, func(s scene) error {
		card = g.render(s, post, g.fits(click.Chat))
		return nil
	})
	if err != nil {
		return err
	}
	return g.edit(ctx, click.Chat, click.Message, card)
}

// apply returns the answer for whoever clicked.
func (p *press) apply() string {
	switch p.action {
	case allowOnce, allowSession, allowAlways, deny:
		if c := p.s.ByRef(p.ref); c != nil && c.Card != "" {
			return p.decide([]*session.Call{c})
		}
	case allowAll, denyAll:
		if calls := p.s.Card(p.ref); len(calls) > 0 {
			return p.decide(calls)
		}
	case pick:
		if q := p.s.QuestionByRef(p.ref); q != nil {
			return p.pick(q)
		}
	case seeAll:
		if c := p.s.ByRef(p.ref); c != nil && p.Chat != "" {
			p.whole = &cards.Call{}
			p.s.Shown(c, p.whole)
			return "The whole call follows."
		}
	case resume:
		if p.first && p.s.Resume(p.by) {
			return "Resumed. Calls get a card until the judge is back."
		}
		return "This session is not paused."
	case allowRetry:
		if p.s.AllowRetry(p.ref, p.by) {
			return "That exact call may run once, within an hour. Have the agent try again."
		}
		return "This retry was already allowed, or is no longer on offer."
	}
	return unknownButton
}

func (p *press) decide(calls []*session.Call) string {
	var decided []*session.Call
	for _, c := range calls {
		if p.settle(c) {
			decided = append(decided, c)
		}
	}
	if p.showsStale(calls[0].Card, len(decided) > 0) {
		if all := p.s.Card(calls[0].Card); !slices.ContainsFunc(all, isPending) {
			p.stale = &session.Post{ID: calls[0].Card, Kind: session.CardPost}
		}
	}
	switch {
	case len(decided) > 0:
		return cards.Card{Lines: []cards.Line{endings(decided)}}.Text()
	case isPending(calls[0]):
		return "This card offers no grant."
	}
	return "This card has ended. " + cards.Card{Lines: []cards.Line{endings(calls)}}.Text()
}

func (p *press) settle(c *session.Call) bool {
	switch p.action {
	case deny, denyAll:
		return p.s.Deny(c, p.by, p.Note)
	case allowSession:
		return len(p.s.Card(c.Card)) == 1 && p.s.Allow(c, p.by, session.ForSession)
	case allowAlways:
		allowed := len(p.s.Card(c.Card)) == 1 && p.offersAlways(p.s) && p.s.Allow(c, p.by, session.Always)
		if allowed {
			c.Ends = p.ends
		}
		if c.Reach == session.Always && p.offersAlways(p.s) {
			p.always = c // Also when the click is handled again, since saving it may have failed.
		}
		return allowed
	}
	return p.s.Allow(c, p.by, session.Once)
}

// endings says in one sentence how calls that are no longer pending ended.
func endings(calls []*session.Call) cards.Line {
	if slices.ContainsFunc(calls, func(c *session.Call) bool { return endingOf(c) != endingOf(calls[0]) }) {
		return cards.Say("It says what became of each call.")
	}
	return endingOf(calls[0]).Line()
}

func (p *press) pick(q *session.Question) string {
	picked := p.s.Answer(q, p.number, p.by)
	if q.Ended && p.showsStale(q.Ref, picked) {
		p.stale = &session.Post{ID: q.Ref, Kind: session.QuestionPost}
	}
	switch {
	case picked:
		return fmt.Sprintf("Option %d was picked.", q.Selected)
	case !q.Ended:
		return unknownButton
	case q.Selected > 0:
		return fmt.Sprintf("This question has ended. Option %d was picked.", q.Selected)
	}
	return "This question has expired."
}

// showsStale reports whether the session may never edit the message that was clicked. A card that
// was posted twice, or whose edit was lost, still shows its buttons. Only a click that decided can
// count on an edit: an earlier one may be failing at this moment.
func (p *press) showsStale(id string, decided bool) bool {
	if p.Message == "" || isTerminal(p.Chat) {
		return false
	}
	post := p.s.Post(id)
	if post == nil || !decided {
		return true
	}
	c := post.Copies[p.Chat]
	return c == nil || c.Message != p.Message || c.Version == post.Version
}
