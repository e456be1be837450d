package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nod/auto"
	"nod/internal/records"
	"nod/internal/team"
	"nod/session"
)

var errUnchecked = refusal{ErrBusy, "nod could not ask the platform whether the owner is a member: try again"}

// ownerFor is pickOwner, with members. It reports whether the owner is one.
func (g *Gate) ownerFor(ctx context.Context, c Caller, who string, roster team.Roster) (team.Owner, bool, error) {
	account := cmp.Or(who, c.Owner)
	_, listed := roster.Find(account)
	if !listed && account != "" && (c.Owner == "" || c.Owner == account) {
		switch g.team.Belongs(ctx, session.Seat{Who: account}) {
		case session.Inside:
			return roster.Person(account), true, nil
		case session.Unsure:
			return team.Owner{}, false, errUnchecked
		}
	}
	owner, err := c.pickOwner(who, roster)
	return owner, false, err
}

// setCardChat sends a session's later cards to a chat. An empty one sends them home again.
func (g *Gate) setCardChat(s records.Session, chat *string, roster team.Roster) error {
	switch {
	case chat == nil:
		return nil
	case s.Chat != "":
		return refusal{ErrConflict, "a chat's own session keeps its cards in that chat"}
	case *chat != "" && !g.team.MayPostIn(*chat, roster.Person(s.People.Owner)):
		return badRequest("chat must be the owner's home or direct chat, the chat of a group in nod's settings, " +
			"or a thread in one of these, on a platform that is on")
	}
	s.CardChat = *chat
	return nil
}

// barred reports whether a member's call is outside what they may use, or they are a member no longer.
func barred(s records.Session, call auto.Call) bool {
	return s.Served() == session.Outside || (!call.OwnState && !s.People.MayUse(call.Tool))
}

// claim releases an approved call if today's rules and groups still let it run.
func (g *Gate) claim(s records.Session, c *session.Call, a *attempt) bool {
	if c.BesideDesk() {
		if denied := g.deniedToday(s, c, a); denied || len(g.approvalsToday(s, c, a)) > 0 {
			s.EndBesideDesk(c, denied)
		}
	}
	if c.Status != session.Approved && c.Status != session.Claimed {
		return false
	}
	denied := barred(s, a.Call) || g.deniedToday(s, c, a)
	if c.Status == session.Approved && !denied {
		if s.Served() == session.Unsure || !s.StillApproved(c, g.approvalsToday(s, c, a)) {
			return false
		}
	}
	return s.Claim(c, a.claim, denied)
}

func (g *Gate) approvalsToday(s records.Session, c *session.Call, a *attempt) []auto.Approval {
	today := g.policy.Load()
	if a.submitted(c) && a.read.Policy == today {
		return nil // It has just been routed.
	}
	first := a.Call
	first.Links = s.Links(c)
	approvals := today.Approvals(first, s.Places(), s.ExemptGroups())
	if c.HasLinks {
		approvals = slices.Concat(approvals, today.Approvals(a.Call, s.Places(), s.ExemptGroups()))
	}
	return approvals
}

// forApprovers words the outcome of a call that its owner does not decide.
func forApprovers(o Outcome, s records.Session, c *session.Call) string {
	switch {
	case c.Status == session.Pending:
		var groups []string
		for _, q := range s.Tally(c).Quorums {
			groups = append(groups, strings.Join(q.Groups, " or "))
		}
		return "A card is waiting for approvers: " + strings.Join(groups, ", and ") + "."
	case o.Status == Allowed:
		return "Its approvers allowed it."
	case o.Reason == "denied":
		return "An approver denied this call. Do not try another way to do the same."
	case o.Reason == "undeliverable":
		return "This call needs approvers, but its card did not reach them: " + c.Fault + "."
	}
	return o.Message
}

// Offers returns a test of whether a tool is worth offering to a session's model: whether some call of
// it could run.
func (g *Gate) Offers(ctx context.Context, sessionID string) (offers func(tool string) bool, err error) {
	var people session.People
	var groups []string
	if g.team.Settings().On() {
		err = g.update(ctx, Caller{}, records.SessionKey(sessionID), func(s records.Session) error {
			people, groups = s.People, s.ExemptGroups()
			return nil
		})
	}
	policy := g.policy.Load()
	return func(tool string) bool { return people.MayUse(tool) && !policy.RefusesTool(tool, groups) }, err
}

// shareWords keeps what the chat agent has said for the other sessions of its thread.
func (g *Gate) shareWords(ctx context.Context, key, chat string, r session.Report) error {
	if r.Type != "agent" || chat == "" {
		return nil
	}
	said := records.Said{ID: session.HashID(r.Name), Text: r.Text, Session: key}
	return g.db.AddSaid(ctx, g.db.Local(chat), said)
}
