package eval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"nod/cards"
	"nod/surfaces"
)

const (
	deskName    = "eval"
	deskAccount = deskName + ":owner"
	cardTimeout = time.Minute
)

// desk is the surface of a case's owner, who is always there.
type desk struct {
	inbox   surfaces.Inbox
	running chan struct{} // Closed once inbox is set.
	posted  chan posting  // A case has one card open at a time.
}

type posting struct {
	id   string
	card cards.Card
}

func newDesk() *desk {
	return &desk{running: make(chan struct{}), posted: make(chan posting, 1)}
}

func (d *desk) Run(ctx context.Context, in surfaces.Inbox) error {
	d.inbox = in
	close(d.running)
	<-ctx.Done()
	return nil
}

func (d *desk) Post(ctx context.Context, _ string, c cards.Card) (surfaces.Posted, error) {
	id := rand.Text()
	select {
	case d.posted <- posting{id, c}:
		return surfaces.Posted{ID: id, At: time.Now()}, nil
	case <-ctx.Done():
		return surfaces.Posted{}, ctx.Err()
	}
}

func (*desk) Edit(context.Context, string, string, cards.Card) error { return nil }
func (*desk) Fits(cards.Card) bool                                   { return true }
func (*desk) Active(context.Context, string) (bool, error)           { return true, nil }

// click waits for the next card, and presses the button at the index that choose returns.
func (d *desk) click(ctx context.Context, choose func([]cards.Button) int) error {
	select {
	case p := <-d.posted:
		buttons := slices.Concat(p.card.Buttons...)
		i := choose(buttons)
		if i < 0 || i >= len(buttons) {
			return errors.New("its card lacks the button to press")
		}
		<-d.running
		_, err := d.inbox.Click(ctx, surfaces.Click{
			ID: p.id, Chat: deskAccount, Message: p.id, From: deskAccount, Data: buttons[i].Data,
		})
		return err
	case <-time.After(cardTimeout):
		return fmt.Errorf("no card came within %s", cardTimeout)
	case <-ctx.Done():
		return ctx.Err()
	}
}
