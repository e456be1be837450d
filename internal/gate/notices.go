package gate

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"nod/internal/records"
	"nod/session"
)

// maxWordsBytes bounds the text of a notice or a plan.
const maxWordsBytes = 256 << 10

// Notice tells the owner that the agent has finished, or waits.
type Notice struct {
	ID, Text string
	Stuck    bool // It waits for something that only the keyboard can give.
	// IfAway holds the notice back until the owner has not typed for Config.NotifyAfter.
	IfAway bool
}

// NoticeStatus is what has become of a Notice.
type NoticeStatus struct {
	Status string `json:"status"` // "held", "posted", "ended" or "off"
}

// Reply is what the owner wrote in answer to a notice. It is masked.
type Reply struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Notify posts a notice, in place of the session's last one. An id that was seen before posts nothing.
func (g *Gate) Notify(ctx context.Context, c Caller, id string, n Notice) (status NoticeStatus, err error) {
	if err := cmp.Or(checkName("id", n.ID, maxIDBytes), checkSize("text", n.Text, maxWordsBytes)); err != nil {
		return status, err
	}
	var quiet time.Duration
	if n.IfAway {
		quiet = g.cfg.NotifyAfter
	}
	fresh, text := session.Notice{Ref: records.NewRef(), Stuck: n.Stuck}, g.masker.Mask(n.Text)
	err = g.update(ctx, c, records.SessionKey(id), func(s records.Session) error {
		if n.IfAway && quiet == 0 {
			status.Status = "off"
			return nil
		}
		s.Notify(n.ID, fresh, text, quiet)
		if s.Notice != nil && s.Notice.Ref == fresh.Ref {
			s.Notice.Seen = g.outbox.ShowsWholeNotice(s, s.Notice)
		}
		status = statusOf(s.NoticeByID(n.ID))
		return nil
	})
	return status, err
}

func statusOf(n *session.Notice) NoticeStatus {
	switch {
	case n == nil || n.Ended:
		return NoticeStatus{"ended"}
	case n.DueAt.IsZero():
		return NoticeStatus{"posted"}
	}
	return NoticeStatus{"held"}
}

// WithdrawNotice ends a notice. A host may first confirm the replies up to a cursor.
func (g *Gate) WithdrawNotice(ctx context.Context, c Caller, id, notice, after string) (NoticeStatus, error) {
	cursor, err := readCursor(after, c)
	if err != nil {
		return NoticeStatus{}, err
	}
	return statusOf(nil), g.update(ctx, c, records.SessionKey(id), func(s records.Session) error {
		n := s.NoticeByID(notice)
		if n == nil {
			return refusal{ErrNotFound, "the session has no such notice"}
		}
		s.Confirm(cursor)
		s.WithdrawNotice(n)
		return nil
	})
}

func readCursor(after string, c Caller) (int64, error) {
	cursor, err := strconv.ParseInt(cmp.Or(after, "0"), 10, 64)
	switch {
	case err != nil || cursor < 0:
		return 0, badRequest("after is not a cursor that nod gave")
	case cursor > 0 && !c.Host:
		return 0, refusal{ErrForbidden, "only a host token may confirm a reply"}
	}
	return cursor, nil
}

// Replies confirms the replies up to a cursor, and waits for later ones. The gate, never the caller,
// records them as the owner's words.
func (g *Gate) Replies(ctx context.Context, c Caller, id, after string, wait time.Duration) (Page[Reply], error) {
	page := Page[Reply]{Items: []Reply{}, Next: after}
	if !c.Host {
		return page, refusal{ErrForbidden, "only a host token may collect the owner's words"}
	}
	cursor, err := readCursor(after, c)
	if err != nil {
		return page, err
	}
	place := slot{of: g.waiters}
	defer g.dismissWaiter(&place)
	key := records.SessionKey(id)
	said := func(text string) session.Evidence { return g.said("owner", text) }
	err = g.db.Await(ctx, key, wait, func() (time.Duration, error) {
		var replies []*session.Reply
		err := g.update(ctx, c, key, func(s records.Session) error {
			s.Confirm(cursor)
			if replies = s.Collect(said); len(replies) > 0 {
				return nil
			}
			return g.admitWaiter(&place, wait)
		})
		if err != nil || len(replies) == 0 {
			return min(g.pollEvery(), session.ListenFor/4), err
		}
		for _, r := range replies {
			page.Items, page.Next = append(page.Items, Reply{ID: r.ID(), Text: r.Text}), r.ID()
		}
		return 0, nil
	})
	return page, err
}
