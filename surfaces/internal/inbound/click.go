package inbound

import (
	"context"
	"sync"
	"time"

	"nod/surfaces"
)

// clickLife is how long after its arrival a click may still take effect.
const clickLife = 20 * time.Second

// TryAgain is the answer to a click that the inbox did not take.
const TryAgain = "nod could not take that click. Please try again in a moment."

// Click is a press on its way to the inbox.
type Click struct {
	press surfaces.Click
	life  context.Context
	end   context.CancelFunc

	settle sync.Once // By the inbox or by turning it away, whichever starts first.
	done   chan struct{}
	answer string
	taken  bool
}

// Click queues a press. It does not block.
func (q *Queue) Click(lane string, press surfaces.Click) *Click {
	c := &Click{press: press, done: make(chan struct{}), answer: TryAgain}
	c.life, c.end = context.WithTimeout(q.work, clickLife)
	q.tasks.Go(func() {
		<-c.life.Done()
		c.turnAway()
	})
	if !q.push(lane, item{click: c}) {
		c.turnAway()
	}
	return c
}

// Done is closed once the click is handled or turned away.
func (c *Click) Done() <-chan struct{} { return c.done }

// Answer waits for Done. It returns the inbox's answer, or else TryAgain and false.
func (c *Click) Answer() (answer string, taken bool) {
	<-c.done
	return c.answer, c.taken
}

func (c *Click) turnAway() { c.settle.Do(c.finish) }

func (c *Click) finish() {
	c.end()
	close(c.done)
}

func (q *Queue) handClick(c *Click) {
	c.settle.Do(func() {
		defer c.finish()
		err := Try(c.life, q.options.Sleep, func() error {
			if err := c.life.Err(); err != nil {
				return err
			}
			answer, err := q.options.Inbox.Click(c.life, c.press)
			if err == nil {
				c.answer, c.taken = answer, true
			}
			return err
		})
		if err != nil {
			q.options.Log.Warn("Could not record a click; asked for another", "chat", c.press.Chat, "error", err)
		}
	})
}
