package gate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/cards"
	"nod/session"
	"nod/surfaces"
)

// A bare yes sent sooner than this after a card was probably meant for something else.
const minReadingTime = 2 * time.Second

// asking lists the kinds of post that a bare yes or no could be meant for.
var asking = []session.PostKind{session.CardPost, session.QuestionPost}

// replyToPost handles a message that is about one card, notice or digest, and about nothing else.
func (h *heard) replyToPost(ctx context.Context, ref postRef) ([]cards.Line, error) {
	note := ""
	if h.typed.Kind == surfaces.Other {
		note = h.maskedEnds(h.Text, noteEndRunes).String()
	}
	return h.act(ctx, ref.Session, func(s scene) []cards.Line {
		if ref.Kind == session.NoticePost && s.Paused() {
			return say(`%s is still paused. Reply "ok, continue" to go on.`, h.title(s))
		}
		if ref.Kind == session.QuestionPost {
			return h.replyToQuestion(s, s.QuestionByRef(ref.Post))
		}
		calls := s.Card(ref.Post)
		switch {
		case len(calls) == 0:
			return say("That message takes no reply. Use its buttons, if it has any.")
		case !slices.ContainsFunc(calls, isPending):
			return []cards.Line{slices.Concat(cards.Say("That card has ended. "), endings(calls))}
		case h.typed.Kind == surfaces.Question:
			return append(explainAll(calls), cards.Say("The card is still waiting."))
		}
		for _, c := range calls {
			if h.typed.Kind == surfaces.Yes {
				s.Allow(c, h.from.String(), session.Once)
			} else {
				s.Deny(c, h.from.String(), note)
			}
		}
		return nil // The card's edit is the answer.
	})
}

func isPending(c *session.Call) bool {
	return c.Status == session.Pending
}

// replyToQuestion takes an option's number, or its very words.
func (h *heard) replyToQuestion(s scene, q *session.Question) []cards.Line {
	if q == nil || q.Ended {
		return say("That question has ended.")
	}
	if !s.Answer(q, h.option(q), h.from.String()) {
		return say("Pick an option with its button, or reply to the question with its number.")
	}
	return nil
}

// option returns the number of the one option that the message names, or 0.
func (h *heard) option(q *session.Question) (number int) {
	text := strings.TrimSpace(h.Text)
	for i, option := range q.Options {
		if strings.EqualFold(text, strings.TrimSpace(option)) || text == strconv.Itoa(i+1) {
			if number != 0 {
				return 0
			}
			number = i + 1
		}
	}
	return number
}

func (h *heard) namesOption(ctx context.Context, ref postRef) (names bool, err error) {
	err = h.updateIfAny(ctx, ref.Session, func(s scene) error {
		q := s.QuestionByRef(ref.Post)
		names = q != nil && h.option(q) != 0
		return nil
	})
	return names, err
}

// bareAnswer handles a yes or no that replies to no card. With no card in play it consumes nothing.
func (h *heard) bareAnswer(ctx context.Context) (answer []cards.Line, consumed bool, err error) {
	pending, err := h.pendingCards(ctx)
	if err != nil {
		return nil, false, err
	}
	latest := h.chat.Latest
	if h.ReplyTo != "" || (latest != nil && !slices.Contains(asking, latest.Kind)) {
		latest = nil
	}
	switch {
	case len(pending) == 0 && latest == nil:
		return nil, false, nil
	case len(pending) == 0:
		// The chat's list is only a hint: say how the card ended, and decide nothing.
		h.typed.Kind, h.Text = surfaces.Question, ""
	case len(pending) > 1:
		return say(fmt.Sprintf("Which one? %d cards are waiting. Use a card's buttons, or reply to it.", len(pending))), true, nil
	case latest == nil || !latest.samePost(pending[0]):
		return say("Which card do you mean? Use the buttons of the one that is waiting, or reply to it."), true, nil
	case (h.typed.Kind == surfaces.Yes || latest.Kind == session.QuestionPost) && h.At.Sub(latest.At) < minReadingTime:
		return say("Which card do you mean? That one had only just arrived. Use its buttons, or reply to it."), true, nil
	}
	answer, err = h.replyToPost(ctx, *latest)
	return answer, true, err
}

// pendingCards asks the sessions which of the chat's cards still wait.
func (h *heard) pendingCards(ctx context.Context) ([]postRef, error) {
	var pending []postRef
	for _, key := range h.chat.sessionsWith(asking...) {
		var waiting []postRef
		err := h.updateIfAny(ctx, key, func(s scene) error {
			waiting = nil
			for _, p := range s.Posts {
				if slices.Contains(asking, p.Kind) && s.Open(p) && p.Copies[h.Chat] != nil {
					waiting = append(waiting, postRef{Session: key, Post: p.ID})
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		pending = append(pending, waiting...)
	}
	return pending, nil
}

// resume ends the pause of every session whose notice is in this chat. Only to an agent that has
// met no pause is "ok, continue" an ordinary message.
func (h *heard) resume(ctx context.Context) (answer []cards.Line, consumed bool, err error) {
	paused := h.chat.sessionsWith(session.NoticePost)
	consumed = h.cfg.Agent == nil || h.repliesTo != nil || len(paused) > 0
	for _, key := range append(paused, h.chat.Own) {
		if key == "" {
			continue
		}
		err := h.updateIfAny(ctx, key, func(s scene) error {
			if consumed = consumed || s.WasPaused; !s.obeys(h.from) || !s.Paused() || !s.Once(h.once()) {
				return nil
			}
			s.Resume(h.from.String())
			line := cards.Say("Resumed %s. Its calls get a card until the judge is back.", h.title(s))
			if !slices.ContainsFunc(answer, func(l cards.Line) bool { return slices.Equal(l, line) }) {
				answer = append(answer, line)
			}
			return nil
		})
		if err != nil {
			return nil, true, err
		}
	}
	if answer == nil && h.Addressed {
		answer = say("Nothing of yours is paused here.")
	}
	return answer, consumed, nil
}
