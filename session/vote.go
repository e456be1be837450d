package session

import (
	"slices"

	"nod/cards"
)

// Choice is what a button does. Buttons that are already posted carry these letters.
type Choice string

// The choices.
const (
	AllowOnce       Choice = "o"
	AllowForSession Choice = "s"
	AllowAlways     Choice = "a"
	Deny            Choice = "d"
	AllowAll        Choice = "O"
	DenyAll         Choice = "D"
	DenyWithNote    Choice = "n" // Its number names the note.
	SeeAll          Choice = "w"
	Pick            Choice = "p"
	Continue        Choice = "c"
	AllowRetry      Choice = "r"
	SeeText         Choice = "t"
	Dismiss         Choice = "x"
)

// Vote is a press of a button.
type Vote struct {
	ID     string // Unique among all clicks.
	By     Person
	Choice Choice
	Ref    string // Of a call, a card or a question.
	Number int    // An option, a note, or a part of the arguments.
	Note   string // Masked.

	Chat    string // Empty when the platform does not say.
	Message string // The one that was clicked, if it can be edited.
}

// Voted is the answer to a vote, and what is left to do once it has committed.
type Voted struct {
	Answer string
	Fresh  bool // Someone who may decide made it, and it has not been handled before.

	Stale  *Post       // The ended post that the clicked message shows, if no edit is on its way.
	Always *Call       // A call whose grant is to be kept for the workspace.
	Whole  *cards.Call // Arguments to show in full.
	Text   string      // An agent's words to show in full.
}

// Vote applies a click. Who clicked, today's owners and the stored state decide.
func (t *Tx) Vote(v Vote) Voted {
	if v.Choice.forApprovers() {
		return t.voteAsApprover(v)
	}
	if !t.People.Obeys(v.By) {
		return Voted{Answer: cards.NotYoursToDecide}
	}
	fresh := t.Once("click/" + v.ID)
	voted := t.choose(v, fresh)
	voted.Fresh = fresh
	return voted
}

func (t *Tx) choose(v Vote, fresh bool) Voted {
	switch v.Choice {
	case AllowOnce, AllowForSession, AllowAlways, Deny:
		if c := t.ByRef(v.Ref); c != nil && c.Card != "" {
			return t.voteOnCalls(v, []*Call{c})
		}
	case AllowAll, DenyAll, DenyWithNote:
		if v.Choice == DenyWithNote {
			t.get(noteName(v.Ref, v.Number), &v.Note)
		}
		calls := t.Card(v.Ref)
		if v.Choice == AllowAll && anyRestored(calls) {
			return Voted{Answer: cards.RestoredCard}
		}
		if len(calls) > 0 {
			return t.voteOnCalls(v, calls)
		}
	case Pick:
		if q := t.QuestionByRef(v.Ref); q != nil {
			return t.voteOnQuestion(v, q)
		}
	case SeeAll:
		if c := t.ByRef(v.Ref); c != nil && v.Chat != "" {
			return Voted{Answer: cards.WholeCallFollows, Whole: new(t.Shown(c))}
		}
	case SeeText:
		return t.seeText(v)
	case Dismiss:
		return t.dismiss(v)
	case Continue:
		if fresh && t.resume(v.By.Shown) {
			return Voted{Answer: cards.Resumed}
		}
		return Voted{Answer: cards.NotPaused}
	case AllowRetry:
		if t.allowRetry(v.Ref, v.By.Shown) {
			return Voted{Answer: cards.RetryAllowed}
		}
		return Voted{Answer: cards.RetryGone}
	}
	return Voted{Answer: cards.UnknownButton}
}

func (t *Tx) voteOnCalls(v Vote, calls []*Call) (voted Voted) {
	var decided []*Call
	for _, c := range calls {
		if t.voteOnCall(v, c) {
			decided = append(decided, c)
		}
	}
	first := calls[0]
	if v.Choice == AllowAlways && first.Reach == Always && t.OffersAlways() {
		voted.Always = first // Also when the click is handled again, since saving it may have failed.
	}
	if t.showsStale(v, first.Card, len(decided) > 0) && !slices.ContainsFunc(t.Card(first.Card), (*Call).pending) {
		voted.Stale = &Post{ID: first.Card, Kind: CardPost}
	}
	switch {
	case len(decided) > 0:
		voted.Answer = endings(decided).Text()
	case first.pending() && first.Referral != nil:
		voted.Answer = cards.NotYourOwnRequest
	case first.pending():
		voted.Answer = cards.NoGrantOffered
	default:
		voted.Answer = cards.ThisCardEnded + endings(calls).Text()
	}
	return voted
}

// voteOnCall reports whether the vote decided the call. Only a card of one call offers a grant.
func (t *Tx) voteOnCall(v Vote, c *Call) bool {
	switch v.Choice {
	case Deny, DenyAll, DenyWithNote:
		return t.deny(c, v.By.Shown, v.Note)
	case AllowForSession:
		return len(t.Card(c.Card)) == 1 && t.allow(c, v.By.Shown, ForSession)
	case AllowAlways:
		return len(t.Card(c.Card)) == 1 && t.OffersAlways() && t.allow(c, v.By.Shown, Always)
	}
	return t.allow(c, v.By.Shown, Once)
}

func (t *Tx) voteOnQuestion(v Vote, q *Question) (voted Voted) {
	if q.Plan && !q.Ended && v.Number == planSentBack {
		q.Typed = v.Note
	}
	picked := t.answer(q, v.Number, v.By.Shown)
	if q.Ended && t.showsStale(v, q.Ref, picked) {
		voted.Stale = &Post{ID: q.Ref, Kind: QuestionPost}
	}
	switch {
	case picked:
		voted.Answer = cards.Picked(q.Selected, q.Plan)
	case !q.Ended:
		voted.Answer = cards.UnknownButton
	case q.Selected > 0:
		voted.Answer = cards.ThisQuestionDone + cards.Picked(q.Selected, q.Plan)
	case q.Typed != "" || q.Withdrawn:
		voted.Answer = cards.ThatQuestionEnded
	default:
		voted.Answer = cards.QuestionExpired
	}
	return voted
}

// showsStale reports whether the session may never edit the message that was clicked. A card that
// was posted twice, or whose edit was lost, still shows its buttons. Only a click that decided can
// count on an edit: an earlier one may be failing at this moment.
func (t *Tx) showsStale(v Vote, postID string, decided bool) bool {
	if v.Message == "" {
		return false
	}
	post := t.Post(postID)
	if post == nil || !decided {
		return true
	}
	c := post.Copies[v.Chat]
	return c == nil || c.Message != v.Message || c.Version == post.Version
}

// Ending is how a call that is no longer pending ended.
func (c *Call) Ending() cards.Ending {
	e := cards.Ending{Allowed: c.Allowed, Granted: c.Reach != Once, Always: c.Reach == Always, By: c.By, Note: c.Note}
	if c.Status == Refused {
		e.Refusal, e.Restored = c.Reason, c.Restored
		e.AtDesk = c.Desk && c.Referral == nil && c.Reason == reasonCancelled
	}
	return e
}

func endings(calls []*Call) cards.Line {
	var all []cards.Ending
	for _, c := range calls {
		all = append(all, c.Ending())
	}
	return cards.Endings(all)
}
