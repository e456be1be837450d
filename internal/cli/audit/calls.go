package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"nod/session"
)

// Call is all that the log says of one call.
type Call struct {
	Entry // Its latest status.

	AskedAt   time.Time
	Approvals []Approval // Those that stood at the end.
	Result    string     // "worked" or "failed", if its agent has said.
	Link      string

	picked bool
}

// Approval is one person's yes.
type Approval struct {
	By string
	At time.Time
}

// Calls gathers entries by call, in the order in which the calls began. It keeps each call of which the
// filter picks any entry.
func Calls(entries []Entry, filter Filter) (calls []*Call) {
	byID := map[[2]string]*Call{}
	for _, e := range entries {
		id := [2]string{e.Session, e.Call}
		if byID[id] == nil && e.Type == "call" {
			byID[id] = &Call{AskedAt: e.Time}
			calls = append(calls, byID[id])
		}
		// A question may have a call's id.
		if c := byID[id]; c != nil && e.Type != "question" {
			c.add(e)
			c.picked = c.picked || filter.picks(e.Event)
		}
	}
	return slices.DeleteFunc(calls, func(c *Call) bool { return !c.picked })
}

func (c *Call) add(e Entry) {
	c.Result = cmp.Or(e.Result, c.Result)
	switch e.Type {
	case "card":
		c.Link = cmp.Or(c.Link, e.Link)
	case "vote":
		c.Approvals = append(c.Approvals, Approval{e.By, e.Time})
	case "vote_lapsed":
		c.Approvals = slices.DeleteFunc(c.Approvals, func(a Approval) bool { return a.By == e.By })
	case "grant":
		c.Covers = e.Covers
	case "call":
		e.Covers = c.Covers
		c.Entry, c.Link = e, cmp.Or(e.Link, c.Link)
		switch {
		case e.Status == session.Pending: // A new card, which keeps only the votes that it names.
			c.Approvals = slices.DeleteFunc(c.Approvals, func(a Approval) bool { return !slices.Contains(e.Approvers, a.By) })
		case e.Status == session.Approved && e.By != "" && len(e.Approvers) == 0:
			c.Approvals = []Approval{{e.By, e.Time}}
		}
	}
}

var callColumns = []string{"requester", "asked_at", "approvers", "approved_at", "result", "link"}

func (c *Call) cells() []string {
	var names, times []string
	for _, a := range c.Approvals {
		names, times = append(names, a.By), append(times, timeCell(a.At))
	}
	return append(c.Entry.cells(),
		cmp.Or(c.Requester, c.Owner), timeCell(c.AskedAt), strings.Join(names, ", "), strings.Join(times, ", "),
		c.Result, c.Link)
}
