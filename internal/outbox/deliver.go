package outbox

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"nod/cards"
	"nod/internal/records"
	"nod/internal/work"
	"nod/session"
	"nod/surfaces"
)

// SendUnsent queues what the session owes to each chat.
func (o *Sender) SendUnsent(s records.Session) {
	for _, chat := range s.UnsentChats() {
		o.queueDelivery(s.Key, chat)
	}
}

func (o *Sender) queueDelivery(key, chat string) {
	o.enqueue(chat, job{name: key, send: func(ctx context.Context) error {
		if chat != o.DB.Local(chat) {
			return o.deliverElsewhere(ctx, key, chat)
		}
		return o.DB.InChat(ctx, chat, func() error { return o.deliver(ctx, key, chat) })
	}})
}

// delivery is one version of a post, on its way to a chat.
type delivery struct {
	chat    string
	ref     records.PostRef
	calls   []string // Of its post, which may have ended by the time that it arrives.
	version int
	open    bool
	card    cards.Card
	linked  bool // The audit log is to have its address.
	// threaded is true for a post that stays with its session's others. thread is where, once it is posted.
	threaded bool
	thread   *records.Thread

	failure   error // Why the chat will never take it.
	unindexed bool  // The chat has a new message that its record does not know yet.
}

// deliver posts or edits the oldest thing that a session owes to a chat. Its commit queues the next.
func (o *Sender) deliver(ctx context.Context, key, chat string) error {
	// A post that is cut off may still arrive, and nothing could edit it.
	finishing, abandon := work.Outlasting(ctx, sendGrace)
	defer abandon()
	// A process that stalls past its lease does not go on to send.
	leaseEnd := time.Now().Add(sendLease)
	leased, cancel := context.WithDeadline(finishing, leaseEnd)
	defer cancel()
	d, err := o.nextDelivery(leased, key, chat)
	if err != nil || d == nil {
		return err
	}
	isNew := d.ref.Message == ""
	if isNew {
		d.failure = o.postInThread(leased, d)
	} else {
		d.failure = o.edit(leased, chat, d.ref.Message, d.card)
	}
	if d.failure != nil && !errors.Is(d.failure, surfaces.ErrPermanent) {
		if isNew || time.Now().Before(leaseEnd) {
			return d.failure
		}
		// The edit may have arrived all the same, after another replica's. Nobody knows what the message shows.
		d.version, d.failure = 0, nil
	}
	err = work.Retry(ctx, sendTries, func() error {
		err := o.noteDelivery(ctx, d)
		if err != nil {
			o.awaitStore(ctx, d)
		}
		return err
	})
	if isNew && d.linked && d.failure == nil {
		o.noteLink(chat, d.ref)
	}
	return cmp.Or(err, d.failure)
}

// postInThread posts a session's message under its earlier ones. If the chat refuses that, the
// message begins a new thread.
func (o *Sender) postInThread(ctx context.Context, d *delivery) error {
	if d.threaded {
		thread, err := o.DB.NextThread(ctx, d.chat, d.ref.Session)
		if err != nil {
			return err
		}
		d.thread, d.card.ReplyTo = &thread, thread.Root()
	}
	posted, err := o.post(ctx, d.chat, d.card)
	if d.card.ReplyTo != "" && errors.Is(err, surfaces.ErrPermanent) {
		d.thread, d.card.ReplyTo = &records.Thread{}, ""
		posted, err = o.post(ctx, d.chat, d.card)
	}
	d.ref.Message, d.ref.Under, d.ref.At, d.unindexed = posted.ID, d.card.ReplyTo, posted.At, err == nil
	return err
}

// awaitStore returns when the store answers for a delivery's chat and its session, which a Cluster may keep apart.
func (o *Sender) awaitStore(ctx context.Context, d *delivery) {
	for {
		_, _, err := o.DB.LoadChat(ctx, d.chat)
		if err == nil {
			_, err = o.DB.Exists(ctx, d.ref.Session)
		}
		if err == nil || !work.Sleep(ctx, work.FirstRetry) {
			return
		}
	}
}

// noteDelivery records what the chat has now, even if nod is stopping: or it would be posted twice.
func (o *Sender) noteDelivery(ctx context.Context, d *delivery) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), records.CommitTimeout)
	defer cancel()
	if d.unindexed {
		if err := o.DB.EndSend(ctx, d.chat, &d.ref, d.thread); err != nil {
			return err
		}
		d.unindexed = false
	}
	if !d.open {
		if err := o.DB.ClosePost(ctx, d.chat, d.ref); err != nil {
			return err
		}
	}
	var stray *cards.Card
	err := o.Sessions.VisitBriefly(ctx, d.ref.Session, func(s records.Session) { stray = o.delivered(s, d) })
	if err == nil && stray != nil {
		o.enqueue(d.chat, job{send: func(ctx context.Context) error { return o.edit(ctx, d.chat, d.ref.Message, *stray) }})
	}
	return err
}

// delivered tells the session of a delivery. If the session will not edit that message, it returns
// what to show in it.
func (o *Sender) delivered(s records.Session, d *delivery) *cards.Card {
	switch p := s.Post(d.ref.Post); {
	case d.failure != nil:
		if p != nil && p.Copies[d.chat] != nil && p.Copies[d.chat].Sender == o.DB.Process {
			s.Undeliverable(d.ref.Post, d.chat, d.version, o.Mask(d.failure.Error()))
		}
	case s.Sent(d.ref.Post, d.chat, o.DB.Process, session.Copy{Message: d.ref.Message, Version: d.version}):
	case p != nil:
		return &cards.Card{Lines: cards.Reply(cards.PostedTwice)}
	case d.ref.Kind.Asks(),
		d.ref.Kind == session.TurnPost, d.ref.Kind == session.VotePost, d.ref.Kind == session.WaitingPost:
		final := render(s, &session.Post{ID: d.ref.Post, Kind: d.ref.Kind, Calls: d.calls}, o.Surfaces.Fits(d.chat))
		if len(final.Lines) > 0 && final.Text() != d.card.Text() {
			return &final
		}
	}
	return nil
}

// nextDelivery renders what to send next, if anything is ready. A card's list of calls is
// committed here, before any chat has it.
func (o *Sender) nextDelivery(ctx context.Context, key, chat string) (d *delivery, err error) {
	var wait time.Duration
	err = o.Sessions.VisitBriefly(ctx, key, func(s records.Session) {
		d, wait = nil, 0
		p := s.NextUnsent(chat, o.DB.Process)
		if p == nil {
			return
		}
		fitsAll := o.Surfaces.Fits(slices.Collect(maps.Keys(p.Copies))...)
		whole := func(calls []*session.Call) bool { return batch(s, calls).Whole(fitsAll) }
		var sealed bool
		if sealed, wait = s.Seal(p, whole); !sealed {
			return
		}
		s.Lease(p, chat, o.DB.Process, sendLease)
		d = &delivery{
			chat: chat, version: p.Version, open: s.Open(p), card: renderIn(s, p, chat, o.Surfaces.Fits(chat)),
			linked: wantsLink(s, p), calls: slices.Clone(p.Calls),
			ref: records.PostRef{Session: key, Post: p.ID, Kind: p.Kind, Message: p.Copies[chat].Message},
			// A chat's own session is the conversation there.
			threaded: p.Kind.Threads() && s.Chat == "" && !surfaces.IsTerminal(chat),
		}
	})
	if wait > 0 {
		o.Tasks.Go(func(ctx context.Context) {
			if work.Sleep(ctx, wait) {
				o.queueDelivery(key, chat)
			}
		})
	}
	return d, err
}

// LeaseEdit takes the edit that a transition has made due in a chat, so that it needs no commit of its own.
func (o *Sender) LeaseEdit(s records.Session, chat string) {
	if p := s.NextUnsent(chat, o.DB.Process); p != nil && p.Copies[chat].Message != "" {
		s.Lease(p, chat, o.DB.Process, sendLease)
	}
}

// Mend queues an edit that makes a message show its post as that stands when the edit is sent.
func (o *Sender) Mend(key string, post *session.Post, chat, message string) {
	o.enqueue(chat, job{send: func(ctx context.Context) error {
		var card cards.Card
		err := o.Sessions.Update(ctx, key, func(s records.Session) error {
			card = render(s, post, o.Surfaces.Fits(chat))
			return nil
		})
		if err != nil {
			return err
		}
		return o.edit(ctx, chat, message, card)
	}})
}
