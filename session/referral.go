package session

import (
	"slices"
	"strconv"
	"time"

	"nod/auto"
	"nod/cards"
)

// Referral is what a call keeps while approvers decide it, in place of its owner.
type Referral struct {
	Quorums []*Quorum `json:"quorums"` // Each must be met.
	Ballots []Ballot  `json:"ballots,omitempty"`
	Round   int       `json:"round"` // Counts its cards: an approval that lapses gets a new one.
	Line    string    `json:"line"`  // The id of the post in the requester's chat.
	// Discussed is true once people talk in the card's thread, where a yes may then answer a colleague.
	Discussed bool `json:"discussed,omitempty"`
}

// Quorum is what one rule asks for.
type Quorum struct {
	Group       string    `json:"group"`
	Size        int       `json:"size"`
	SelfApprove bool      `json:"self_approve,omitempty"`
	EscalateTo  string    `json:"escalate_to,omitempty"`
	EscalateAt  time.Time `json:"escalate_at,omitzero"`
	Escalated   bool      `json:"escalated,omitempty"`
}

// Ballot is one person's approval.
type Ballot struct {
	Account string   `json:"account"`
	By      string   `json:"by"`
	Message string   `json:"message,omitempty"` // If it was typed.
	Groups  []string `json:"groups"`            // Those of the referral's that they were last known to be in.
}

// groups lists those whose votes count now.
func (q *Quorum) groups() []string {
	if q.Escalated {
		return []string{q.Group, q.EscalateTo}
	}
	return []string{q.Group}
}

// require adds a rule's quorum, and reports whether that asks for more than the referral did.
func (r *Referral) require(a auto.Approval, now time.Time) bool {
	size := max(a.Quorum, 1)
	for _, q := range r.Quorums {
		if q.Group == a.Approvers && q.SelfApprove == a.SelfApprove && q.EscalateTo == a.EscalateTo {
			raised := size > q.Size
			q.Size = max(q.Size, size)
			return raised
		}
	}
	q := &Quorum{Group: a.Approvers, Size: size, SelfApprove: a.SelfApprove, EscalateTo: a.EscalateTo}
	if a.EscalateTo != "" {
		q.EscalateAt = now.Add(a.EscalateAfter)
	}
	r.Quorums = append(r.Quorums, q)
	return true
}

// Approvers names those whose approval stands. A call that its owner decides has none.
func (c *Call) Approvers() (names []string) {
	if c.Referral != nil {
		for _, b := range c.Referral.Ballots {
			names = append(names, b.By)
		}
	}
	return names
}

// refer gives a call to the approvers that rules name.
func (t *Tx) refer(c *Call, approvals []auto.Approval, why string) {
	c.Referral, c.Request = &Referral{Line: "w" + c.Ref}, t.Request
	for _, a := range approvals {
		c.Referral.require(a, t.now)
	}
	t.addPost(&Post{ID: c.Referral.Line, Kind: WaitingPost, Calls: []string{c.ID}})
	t.askApprovers(c, why)
}

// askAfresh is for a referred call whose approval may have been used: its votes are spent.
func (t *Tx) askAfresh(c *Call, why string) {
	c.Referral.Ballots = nil
	t.askApprovers(c, why)
}

// askApprovers posts a card. It lasts until the last group to be asked has had its time.
func (t *Tx) askApprovers(c *Call, why string) {
	r := c.Referral
	r.Round++
	t.reviseCard(c) // An earlier card now points to this one.
	c.Status, c.Reason, c.Why, c.Card = Pending, "", why, c.Ref+"-"+strconv.Itoa(r.Round)
	c.Allowed, c.Reach, c.By, c.Offer, c.Link, r.Discussed = false, Once, "", nil, "", false
	c.Desk, c.CardTTL, c.Uncounted = false, t.Settings.CardTTL, t.Uncounted
	for _, q := range t.escalating(c) {
		c.CardTTL = max(c.CardTTL, q.EscalateAt.Sub(t.now).Round(time.Second)+t.Settings.CardTTL)
	}
	c.Deadline = t.now.Add(c.CardTTL)
	t.auditStatus(c)
	t.put(entryName(refEntry, c.Ref), c.ID)
	t.put(entryName(cardEntry, c.Card), []string{c.ID})

	p := &Post{ID: c.Card, Kind: VotePost, Calls: []string{c.ID}, Version: 1, Copies: map[string]*Copy{}}
	t.Posts = append(t.Posts, p)
	for _, q := range r.Quorums {
		if reached := t.address(p, q); !reached && q.EscalateTo == "" {
			c.Fault = "nobody in the group " + q.Group + " may approve it in a chat that nod serves"
			t.refuse(c, reasonUndeliverable)
			return
		}
	}
}

// address adds the chats of a quorum's groups to a card, and reports whether there are any.
func (t *Tx) address(p *Post, q *Quorum) bool {
	if t.People.Team == nil || t.People.Gone {
		return false
	}
	var chats []string
	for _, name := range q.groups() {
		group := t.People.Team.Groups[name]
		if group.Chat != "" {
			chats = append(chats, group.Chat)
		}
		for _, member := range group.Members {
			if t.People.mayVote(member.Account, q.SelfApprove) {
				chats = append(chats, member.Chat)
			}
		}
	}
	for _, chat := range chats {
		if p.Copies[chat] == nil {
			p.Copies[chat] = &Copy{}
		}
	}
	return len(chats) > 0
}

// reviseCard notes that what is shown of a call has changed.
func (t *Tx) reviseCard(c *Call) {
	t.Post(c.Card).revise()
	if c.Referral != nil {
		t.Post(c.Referral.Line).revise()
	}
}

// escalating lists the quorums of a waiting call that are short of votes, and have a group yet to ask.
func (t *Tx) escalating(c *Call) (quorums []*Quorum) {
	if c.Referral == nil || !c.pending() {
		return nil
	}
	for _, q := range c.Referral.Quorums {
		if q.EscalateTo != "" && !q.Escalated && !t.meets(c.Referral, q) {
			quorums = append(quorums, q)
		}
	}
	return quorums
}

func (t *Tx) escalate() {
	for _, c := range t.Calls {
		for _, q := range t.escalating(c) {
			if !t.passed(q.EscalateAt) {
				continue
			}
			q.Escalated = true
			t.address(t.Post(c.Card), q)
			t.reviseCard(c)
			e := c.event("escalate")
			e.Group = q.EscalateTo
			t.audit(e)
		}
	}
}

func (t *Tx) escalationDeadlines() (deadlines []time.Time) {
	for _, c := range t.Calls {
		for _, q := range t.escalating(c) {
			deadlines = append(deadlines, q.EscalateAt)
		}
	}
	return deadlines
}

// StillApproved checks an approved call against the approvers that the rules name today, and its votes against
// today's groups. It reports whether the call may be claimed. If not, the call has a card again, or waits
// for a platform to answer.
func (t *Tx) StillApproved(c *Call, today []auto.Approval) bool {
	if c.Referral == nil {
		if len(today) > 0 {
			t.refer(c, today, cards.WhyApproversSince)
		}
		return len(today) == 0
	}
	why := cards.WhyApprovalLapsed
	for _, a := range today {
		if c.Referral.require(a, t.now) {
			why = cards.WhyApproversSince
		}
	}
	sure := t.recount(c)
	if !t.meetsAll(c.Referral) {
		t.askApprovers(c, why)
		return false
	}
	return sure
}

// Referred returns the call that a post is about, if approvers decide it. The call may have a newer card.
func (t *Tx) Referred(p *Post) *Call {
	calls := t.Card(p.ID)
	if len(calls) == 0 && len(p.Calls) > 0 {
		calls = append(calls, t.Call(p.Calls[0]))
	}
	if len(calls) != 1 || calls[0] == nil || calls[0].Referral == nil {
		return nil
	}
	return calls[0]
}

// Tally says how the votes on a referred call stand.
func (t *Tx) Tally(c *Call) cards.Tally {
	tally := cards.Tally{Requester: t.People.Owner, Approvers: c.Approvers()}
	for _, q := range c.Referral.Quorums {
		shown := cards.Quorum{Groups: q.groups(), Votes: t.votes(c.Referral, q), Size: q.Size}
		if slices.Contains(t.escalating(c), q) {
			shown.EscalateTo, shown.EscalateAt = q.EscalateTo, q.EscalateAt
		}
		tally.Quorums = append(tally.Quorums, shown)
	}
	return tally
}
