package gate_test

import (
	"context"
	"errors"
	"maps"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"nod/cards"
	"nod/internal/gate"
	"nod/internal/records"
	"nod/internal/team"
	"nod/surfaces"
)

func replicated(c *gate.Config) { c.Replicated = true }

// replica starts another process on the same store, platform and judge. It ends with the story.
func (w *world) replica(options ...func(*gate.Config)) *world {
	other := *w
	other.ids = w.ids + 1000
	other.cfg.Surfaces = maps.Clone(w.cfg.Surfaces)
	for _, option := range options {
		option(&other.cfg)
	}
	other.start()
	w.replicas = append(w.replicas, &other)
	return &other
}

// outOfStep starts a replica so that its sweep is mostly the one to find a session due.
const outOfStep = 400 * time.Millisecond

// tap is one process's connection to a surface.
type tap struct {
	*memSurface
	receiving atomic.Bool
	stall     atomic.Pointer[chan struct{}] // If set, the next send waits for it, whatever its context says.
	stallsIn  string                        // If set, sends to other chats never wait.
}

func (t *tap) use(name string) func(*gate.Config) {
	return func(c *gate.Config) {
		if t.memSurface == nil {
			t.memSurface = c.Surfaces[name].(*memSurface)
		}
		c.Replicated, c.Exclusive, c.Surfaces = true, []string{"telegram"}, map[string]surfaces.Surface{name: t}
	}
}

func (t *tap) Run(ctx context.Context, in surfaces.Inbox) error {
	t.receiving.Store(true)
	defer t.receiving.Store(false)
	return t.memSurface.Run(ctx, in)
}

func (t *tap) hang() (resume func()) {
	stall := make(chan struct{})
	t.stall.Store(&stall)
	return func() { close(stall) }
}

func (t *tap) wait(chat string) {
	if t.stallsIn != "" && t.stallsIn != chat {
		return
	}
	if stall := t.stall.Swap(nil); stall != nil {
		<-*stall
	}
}

func (t *tap) Post(ctx context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	t.wait(chat)
	return t.memSurface.Post(ctx, chat, c)
}

func (t *tap) Edit(ctx context.Context, chat, id string, c cards.Card) error {
	t.wait(chat)
	return t.memSurface.Edit(ctx, chat, id, c)
}

func (t *tap) Active(_ context.Context, account string) (bool, error) {
	return account == surfaces.Console, nil
}

func TestOneReplicaReceivesAndAnotherTakesOver(t *testing.T) {
	var first, second, third tap
	story(t, func(w *world) {
		b := w.replica(func(c *gate.Config) { second.memSurface = w.chat; second.use("telegram")(c) })
		w.pass(time.Minute)
		w.check(first.receiving.Load() && !second.receiving.Load(), "the lease did not stay with its holder")

		w.conn.dead.Store(true) // It runs on, cut off from the store.
		for range 70 {
			w.pass(100 * time.Millisecond)
			w.check(!first.receiving.Load() || !second.receiving.Load(), "two replicas receive at once")
		}
		w.check(second.receiving.Load(), "nobody took over")
		w.kill()

		w.replica(func(c *gate.Config) { third.memSurface = w.chat; third.use("telegram")(c) })
		b.gate.Drain(context.Background())
		synctest.Wait()
		w.check(!second.receiving.Load(), "a replica that stops still receives")
		w.pass(records.LeaseTTL) // This store gives no hints.
		w.check(third.receiving.Load() && !second.receiving.Load(), "a clean stop did not hand over")
	}, first.use("telegram"))
}

func TestReceivingGoesOnAfterTheStoreWasGone(t *testing.T) {
	var only tap
	story(t, func(w *world) {
		w.store.set(func() { w.store.down = true })
		w.pass(time.Minute)
		w.check(!only.receiving.Load(), "it receives with no lease")
		w.store.set(func() { w.store.down = false })
		w.pass(time.Second)
		w.check(only.receiving.Load(), "it did not come back")
	}, only.use("telegram"))
}

func TestALoneProcessNeedsNoLease(t *testing.T) {
	var only tap
	story(t, func(w *world) {
		w.restart()
		w.check(only.receiving.Load(), "the restart waits")
	}, only.use("telegram"), func(c *gate.Config) { c.Replicated = false })
}

func TestAStalledEditDoesNotOutlastALaterOne(t *testing.T) {
	var slow tap
	story(t, func(w *world) {
		w.pass(outOfStep)
		w.replica(func(c *gate.Config) { c.Surfaces["telegram"] = w.chat; c.Exclusive = []string{"telegram"} })
		card := w.asks("deploy", "v1")
		resume := slow.hang()
		w.click(owner, card, "Allow once")
		w.pass(2 * time.Minute) // Nobody claims it, and the other replica says so.
		final := w.sees("v1").Text()
		w.check(len(w.sees("v1").Buttons) == 0, "the other replica did not take over")
		resume()
		w.pass(time.Second)
		w.check(w.sees("v1").Text() == final, "the card went back to:\n%s", w.sees("v1").Text())
	}, slow.use("telegram"))
}

func TestAStalledEditDoesNotLeaveARequesterWaiting(t *testing.T) {
	slow := tap{stallsIn: home}
	story(t, func(w *world) {
		w.pass(outOfStep)
		w.replica(func(c *gate.Config) { c.Surfaces["telegram"] = w.chat; c.Exclusive = []string{"telegram"} })
		approvers := teamWorld{world: w}
		card := approvers.refund("r1")
		resume := slow.hang()
		approvers.counts(ana, card)
		w.pass(w.cfg.CardTTL + 2*time.Minute)
		w.count("waits for approval", 0)
		resume()
		w.pass(time.Second)
		w.count("waits for approval", 0)
	}, slow.use("telegram"), withRules(refunds()), func(c *gate.Config) {
		c.Team.Groups = map[string]team.Group{"finance": {Members: []string{ana, bo}, Chat: financeChat}}
	})
}

func TestAStalledPostIsMarkedAsARepeat(t *testing.T) {
	var slow tap
	story(t, func(w *world) {
		w.pass(outOfStep)
		w.replica(func(c *gate.Config) { c.Surfaces["telegram"] = w.chat })
		resume := slow.hang()
		id := w.submit("deploy", "v1")
		w.pass(90 * time.Second)
		card := w.sees("v1")
		resume()
		w.pass(time.Second)
		w.check(len(w.sees("posted twice").Buttons) == 0, "the repeat keeps its buttons")
		w.click(owner, card, "Allow once")
		w.want(id, "allowed owner")
		w.check(len(w.sees("v1").Buttons) == 0, "the card did not end")
	}, slow.use("telegram"))
}

func TestABareYesSettlesNothingWhileAnotherReplicaSends(t *testing.T) {
	var slow tap
	story(t, func(w *world) {
		b := w.replica(func(c *gate.Config) { c.Surfaces["telegram"] = w.chat })
		resume := slow.hang()
		w.open("other", gate.SessionOptions{})
		_, err := w.gate.Ask(context.Background(), host, "other", gate.Question{ID: "q", Text: "Tea?", Options: []string{"yes", "no"}})
		w.must(err)
		b.asks("deploy", "v1")
		w.pass(3 * time.Second)
		w.say("yes") // For all that nod knows, the question has arrived.
		b.want("v1", "pending")
		resume()
	}, slow.use("telegram"))
}

func TestABareYesReachesACardFromAnotherReplica(t *testing.T) {
	story(t, func(w *world) {
		w.say("help")
		w.replica().asks("deploy", "v1")
		w.pass(3 * time.Second)
		w.say("yes")
		w.want("v1", "allowed owner")
	}, replicated)
}

func TestEachTerminalKeepsItsCardsWhileItLives(t *testing.T) {
	first, second := tap{memSurface: &memSurface{}}, tap{memSurface: &memSurface{}}
	story(t, func(w *world) {
		w.chat = first.memSurface
		w.asks("deploy", "v1")
		w.asks("restart", "v2")
		b := w.replica(second.use("console"))
		b.chat = second.memSurface
		w.must(b.chat.inbox.Repost(context.Background(), surfaces.Console))
		_, err := b.gate.Withdraw(context.Background(), host, "s", "v1")
		w.must(err)
		w.pass(time.Second)
		w.check(len(w.sees("v1").Buttons) == 0, "the first terminal's card did not end")
		w.pass(30 * time.Second)
		w.check(len(b.chat.all()) == 0, "the second terminal took a card")

		w.kill()
		w.pass(9 * time.Second)
		b.count("v1", 0)
		b.click(surfaces.Console, b.sees("v2"), "Allow once")
		b.want("v2", "allowed owner")
	}, first.use("console"))
}

func TestTheOwnerReturnsThroughAnotherReplica(t *testing.T) {
	for name, dies := range map[string]bool{"its process lives": false, "its process died": true} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				b := w.replica()
				w.pass(time.Hour)
				w.submit("deploy", "v1")
				if dies {
					w.kill()
				}
				w.pass(2 * time.Second)
				w.count("v1", 0)
				w.must(b.gate.Heartbeat(context.Background(), host, "dev"))
				w.pass(time.Second)
				w.sees("v1")
			}, replicated)
		})
	}
}

func TestDrainingFinishesWhatIsUnderWay(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(notAsked, true)
		quick, stuck := w.submitNow("deploy", "v1"), w.submitNow("restart", "v2")
		began, drained := time.Now(), make(chan struct{})
		go func() { w.gate.Drain(context.Background()); close(drained) }()
		w.pass(time.Second)
		w.check(errors.Is(w.gate.Ready(context.Background()), gate.ErrStopping), "it is still ready")
		w.calls["late"] = w.calls[quick]
		_, err := w.try(gate.Submission{ID: "late"})
		w.check(errors.Is(err, gate.ErrStopping) && !strings.Contains(w.audit(), "late"), "a new call got %v", err)

		held, _ := w.judge.take(0)
		held.answer <- askedFor
		w.pass(0)
		w.want(quick, "allowed authorized")
		<-drained
		w.sees("interrupted")
		w.want(stuck, "pending")
		w.check(time.Since(began) < 6*time.Second, "it went on for %s with nothing to do", time.Since(began))
	})
}

func TestDrainingIsBounded(t *testing.T) {
	story(t, func(w *world) {
		w.chat.fail(surfaces.RateLimitError{RetryAfter: time.Hour})
		w.submit("deploy", "v1")
		began := time.Now()
		w.gate.Drain(context.Background())
		w.check(time.Since(began) < 8*time.Second, "it took %s", time.Since(began))
		w.chat.fail(nil)
		w.restart()
		w.pass(15 * time.Second)
		w.sees("v1")
	})
}
