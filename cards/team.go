package cards

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// What nod answers about approvers and members. Each %s is for Say.
const (
	VoteCounted        = "Your approval is counted. The call waits for more."
	NotAnApprover      = "This is not yours to decide: it waits for the approvers that the card names."
	NotYourOwnRequest  = "This is not yours to decide: a request of your own needs other people. Send stop to cancel it."
	CannotCheckGroup   = "nod could not ask the platform which groups you are in, so this counts for nothing. Try again."
	CannotCheckMember  = "nod could not ask the platform whether you are a member, so it has done nothing. Try again."
	VoteWithButtons    = "That approves nothing. Use the buttons on the latest card."
	AskedAgain         = "This call has a newer card. Use that one."
	NothingPending     = "Nothing waits for you."
	MembersStayChecked = "Only an owner can turn checks off. Use mode auto or mode ask."

	WhyApproversSince = "The rules changed before this call could run, and it now needs these approvals."
	WhyApprovalLapsed = "An approval stopped counting before this call could run."
	WhyNotForMembers  = "Members may use only the tools in members.tools."
)

// Tally is how the votes on a call stand.
type Tally struct {
	Requester string
	Approvers []string // Those who have approved.
	Quorums   []Quorum
}

// Quorum is what one rule asks for, and has.
type Quorum struct {
	Groups      []string
	Votes, Size int
	EscalateTo  string // A group that is yet to be asked, at EscalateAt.
	EscalateAt  time.Time
}

func (t Tally) lines() (lines []Line) {
	for _, q := range t.Quorums {
		line := Say(fmt.Sprintf("Approvals from %%s: %d of %d.", q.Votes, q.Size), strings.Join(q.Groups, " or "))
		if q.EscalateTo != "" {
			line = append(line, Say(" From "+clock(q.EscalateAt)+", %s are asked too.", q.EscalateTo)...)
		}
		lines = append(lines, line)
	}
	if len(t.Approvers) > 0 {
		lines = append(lines, Say("Approved so far by %s.", strings.Join(t.Approvers, ", ")))
	}
	return lines
}

// Card is an approval as approvers see it: with who asked, and who has voted.
func (t Tally) Card(a Approval, fits Fits) Card {
	asked := Say("Asked by %s.", t.Requester)
	if a.Request != "" && a.Ending == nil {
		asked = Say("Asked by %s, who said %s", t.Requester, a.Request)
	}
	added := []Line{asked}
	if a.Ending == nil {
		added = append(added, t.lines()...)
	}
	withVotes := func(c Card) Card {
		c.Lines = slices.Concat(c.Lines[:1], added[:1], c.Lines[1:], added[1:])
		return c
	}
	a.Request = ""
	return withVotes(a.Card(func(c Card) bool { return fits(withVotes(c)) }))
}

// Line tells the requester whom a call waits for, and then how it ended.
func (t Tally) Line(title, tool string, ending *Ending) Card {
	if ending == nil {
		return Card{Lines: append(Reply("%s waits for approval, in %s.", tool, title), t.lines()...)}
	}
	lines := []Line{slices.Concat(Say("%s: ", tool), ending.Line())}
	if ending.Note != "" {
		lines = append(lines, Line{{"Note: ", Strong}, Quote(ending.Note, maxNoteUnits)})
	}
	return Card{Lines: lines, Summary: lines[0].Text()}
}

// ForDelegate is a card as it is sent to someone who stands in for its owner.
func ForDelegate(owner string, fits Fits, render func(Fits) Card) Card {
	marked := func(c Card) Card {
		if len(c.Lines) > 0 {
			c.Lines = slices.Concat(c.Lines[:1], Reply("For %s, who is away: you are their delegate.", owner), c.Lines[1:])
		}
		return c
	}
	return marked(render(func(c Card) bool { return fits(marked(c)) }))
}

// Waiting is one item in the answer to pending. That may be read in any chat, so it has no arguments.
type Waiting struct {
	Tool      string // Empty for a question.
	Requester string
	Platform  string
	Link      string
}

// Pending lists the first items of all that wait for someone.
func Pending(items []Waiting, all int) (lines []Line) {
	if len(items) == 0 {
		return Reply(NothingPending)
	}
	lines = []Line{{{"Waiting for you:", Strong}}}
	for _, w := range items {
		line := Say("A question for %s", w.Requester)
		if w.Tool != "" {
			line = Say("%s, asked by %s", w.Tool, w.Requester)
		}
		if w.Link != "" {
			line = append(line, Span{": ", Plain}, Span{w.Link, Link})
		} else if w.Platform != "" {
			line = append(line, Span{", on " + w.Platform, Plain})
		}
		lines = append(lines, line)
	}
	if all > len(items) {
		lines = append(lines, Say(fmt.Sprintf("And %d more.", all-len(items))))
	}
	return lines
}
