package session

import (
	"slices"
	"strings"

	"nod/cards"
)

// The choices on an approvers' card.
const (
	Approve Choice = "y"
	Reject  Choice = "z"
	Inspect Choice = "i" // SeeAll, for an approver.
)

func (c Choice) forApprovers() bool {
	return c == Approve || c == Reject || c == Inspect
}

// counts reports whether a ballot goes towards a quorum.
func (t *Tx) counts(b Ballot, q *Quorum) bool {
	isIn := func(group string) bool { return slices.Contains(b.Groups, group) }
	return t.People.mayVote(b.Account, q.SelfApprove) && slices.ContainsFunc(q.groups(), isIn)
}

func (t *Tx) countsAtAll(b Ballot, r *Referral) bool {
	return slices.ContainsFunc(r.Quorums, func(q *Quorum) bool { return t.counts(b, q) })
}

// votes counts people. Accounts that no owner lists count on one platform only, since two on
// different platforms could be one person.
func (t *Tx) votes(r *Referral, q *Quorum) int {
	owners, unlisted, mostUnlisted := map[string]bool{}, map[string]int{}, 0
	for _, b := range r.Ballots {
		if !t.counts(b, q) {
			continue
		}
		if person, listed := t.People.personOf(b.Account); listed {
			owners[person] = true
			continue
		}
		unlisted[platformOf(b.Account)]++
		mostUnlisted = max(mostUnlisted, unlisted[platformOf(b.Account)])
	}
	return len(owners) + mostUnlisted
}

func (t *Tx) meets(r *Referral, q *Quorum) bool {
	return t.votes(r, q) >= q.Size
}

func (t *Tx) meetsAll(r *Referral) bool {
	return !slices.ContainsFunc(r.Quorums, func(q *Quorum) bool { return !t.meets(r, q) })
}

// groupsOf asks afresh which of a referral's groups an account is in, and of which nod cannot tell.
func (t *Tx) groupsOf(account string, r *Referral) (inside, unsure []string) {
	for _, q := range r.Quorums {
		if !t.People.mayVote(account, q.SelfApprove) {
			continue
		}
		for _, group := range q.groups() {
			switch t.belongs(Seat{Group: group, Who: account, Fresh: true}) {
			case Inside:
				inside = append(inside, group)
			case Unsure:
				unsure = append(unsure, group)
			}
		}
	}
	return inside, unsure
}

// recount drops the ballots that no longer count. It reports false if one stays that it could not check.
func (t *Tx) recount(c *Call) (sure bool) {
	r, sure := c.Referral, true
	ballots := r.Ballots
	r.Ballots = nil
	for _, b := range ballots {
		inside, unsure := t.groupsOf(b.Account, r)
		unchecked := slices.DeleteFunc(unsure, func(group string) bool { return !slices.Contains(b.Groups, group) })
		b.Groups = slices.Concat(inside, unchecked)
		if t.countsAtAll(b, r) && !t.hasVoted(b.Account, r) {
			r.Ballots, sure = append(r.Ballots, b), sure && len(unchecked) == 0
			continue
		}
		t.audit(Event{Type: "vote_lapsed", Call: c.ID, Tool: c.Profile.Tool, By: b.By})
		t.reviseCard(c)
	}
	return sure
}

func (t *Tx) hasVoted(account string, r *Referral) bool {
	person, _ := t.People.personOf(account)
	return slices.ContainsFunc(r.Ballots, func(b Ballot) bool {
		voter, _ := t.People.personOf(b.Account)
		return voter == person
	})
}

// ballotOf returns the ballot that someone could cast, or else what to tell them.
func (t *Tx) ballotOf(who Person, r *Referral) (b Ballot, refusal string) {
	inside, unsure := t.groupsOf(who.Account, r)
	b = Ballot{Account: who.Account, By: who.Shown, Groups: inside}
	switch {
	case t.countsAtAll(b, r):
		return b, ""
	case len(unsure) > 0:
		return b, cards.CannotCheckGroup
	case t.People.Obeys(who):
		return b, cards.NotYourOwnRequest
	}
	return b, cards.NotAnApprover
}

// cast applies an approver's yes or no to a waiting call.
func (t *Tx) cast(c *Call, b Ballot, approves bool, note string) {
	if !approves {
		t.deny(c, b.By, note)
		return
	}
	r := c.Referral
	t.recount(c)
	if !t.hasVoted(b.Account, r) {
		r.Ballots = append(r.Ballots, b)
		t.audit(Event{Type: "vote", Call: c.ID, Tool: c.Profile.Tool, By: b.By, Group: b.Groups[0]})
		t.reviseCard(c)
	}
	// The owner did not agree, so this teaches Auto nothing about their other calls.
	if t.meetsAll(r) {
		c.Allowed, c.By, c.Restored = true, strings.Join(c.Approvers(), ", "), false
		t.approve(c, reasonOwner)
	}
}

// voteAsApprover applies a click on an approvers' card.
func (t *Tx) voteAsApprover(v Vote) (voted Voted) {
	c := t.ByRef(v.Ref)
	if c == nil || c.Referral == nil {
		return Voted{Answer: cards.UnknownButton}
	}
	b, refusal := t.ballotOf(v.By, c.Referral)
	if refusal != "" {
		return Voted{Answer: refusal}
	}
	voted.Fresh = t.Once("click/" + v.ID)
	if v.Choice == Inspect && v.Chat != "" {
		voted.Answer, voted.Whole = cards.WholeCallFollows, new(t.Shown(c))
		return voted
	}
	waited := c.pending()
	if waited && voted.Fresh && v.Choice != Inspect {
		t.cast(c, b, v.Choice == Approve, v.Note)
	}
	if !c.pending() && t.showsStale(v, c.Card, waited) {
		voted.Stale = &Post{ID: c.Card, Kind: VotePost}
	}
	switch {
	case !waited:
		voted.Answer = cards.ThisCardEnded + endings([]*Call{c}).Text()
	case !c.pending():
		voted.Answer = endings([]*Call{c}).Text()
	case t.hasVoted(b.Account, c.Referral):
		voted.Answer = cards.VoteCounted
	default:
		voted.Answer = cards.StillWaiting
	}
	return voted
}

// ReplyAsApprover applies a typed reply to an approvers' card. inThread says that it names only the
// card's thread, and not the card. What is neither yes nor no is talk among colleagues.
func (t *Tx) ReplyAsApprover(m Message, inThread bool) Answer {
	calls := t.Card(m.Post)
	if len(calls) == 0 {
		return Answer{Lines: cards.Reply(cards.AskedAgain), OnlyOnce: true}
	}
	c, r := calls[0], calls[0].Referral
	if !m.ForNod || (m.Stance != Yes && m.Stance != No) {
		r.Discussed = r.Discussed || (inThread && c.pending())
		return Answer{}
	}
	b, refusal := t.ballotOf(m.From, r)
	switch {
	case refusal != "":
		return Answer{Lines: cards.Reply(refusal)}
	case !t.firstMeets(m):
		return Answer{Repeat: true}
	case c.Status == Approved && m.Stance == No:
		t.askAfresh(c, cards.WhyVoteRegretted)
		return Answer{} // The new card is the answer.
	case !c.pending():
		return Answer{Lines: []cards.Line{slices.Concat(cards.Say(cards.ThatCardEnded), endings(calls))}}
	case m.Stance == Yes && c.MaybeAnswered:
		return Answer{Lines: cards.Reply(cards.StoreRestarted)}
	case m.Stance == Yes && (c.Restored || (inThread && r.Discussed)):
		return Answer{Lines: cards.Reply(cards.VoteWithButtons)}
	}
	b.Message = m.ID
	t.cast(c, b, m.Stance == Yes, m.Note)
	return Answer{} // The card's edit is the answer.
}
