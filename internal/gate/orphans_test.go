package gate_test

import (
	"context"
	"testing"
	"time"

	"nod/cards"
	"nod/internal/gate"
	"nod/surfaces"
)

// distant is a platform that acts on every request, and whose answers are lost if their asker has gone.
type distant struct {
	tap
	posted func() // Runs between taking a post and answering.
}

func (d *distant) connect(c *gate.Config) {
	d.use("telegram")(c)
	c.Surfaces["telegram"] = d
}

func (d *distant) Post(ctx context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	posted, _ := d.tap.Post(ctx, chat, c)
	if d.posted != nil {
		d.posted()
	}
	return posted, ctx.Err()
}

func (d *distant) Edit(ctx context.Context, chat, id string, c cards.Card) error {
	_ = d.tap.Edit(ctx, chat, id, c)
	return ctx.Err()
}

func TestACardPostedAsTheStoreWentIsStillEnded(t *testing.T) {
	var platform distant
	story(t, func(w *world) {
		platform.posted = func() { platform.posted = nil; w.store.set(func() { w.store.down = true }) }
		w.submit("deploy", "v1")
		w.pass(time.Minute)
		w.store.set(func() { w.store.down = false })
		w.pass(w.cfg.CardTTL)
		w.count("v1", 1)
		w.check(len(w.sees("v1").Buttons) == 0, "the card did not end")
	}, platform.connect)
}

func TestAStalledEditThatTimedOutDoesNotOutlastALaterOne(t *testing.T) {
	var platform distant
	story(t, func(w *world) {
		w.pass(outOfStep)
		w.replica(func(c *gate.Config) { c.Surfaces["telegram"] = w.chat })
		card := w.asks("deploy", "v1")
		resume := platform.hang()
		w.click(owner, card, "Allow once")
		w.pass(2 * time.Minute) // Nobody claims it, and the other replica says so.
		w.sees("never run")
		resume()
		w.pass(time.Second)
		w.sees("never run")
	}, platform.connect)
}

func TestStoppingWaitsForTheAnswerToAPost(t *testing.T) {
	var platform distant
	story(t, func(w *world) {
		cfg := w.cfg
		cfg.Store = &connection{memStore: w.store}
		w.kill()
		ctx, stop := context.WithCancel(context.Background())
		g, err := gate.New(ctx, cfg)
		w.must(err)
		platform.posted = func() { platform.posted = nil; stop(); time.Sleep(300 * time.Millisecond) }
		w.gate = g
		w.submitNow("deploy", "v1")
		w.must(g.Run(ctx))

		w.start()
		w.pass(2 * w.cfg.CardTTL)
		w.count("v1", 1)
		w.check(len(w.sees("v1").Buttons) == 0, "the card did not end")
	}, platform.connect)
}
