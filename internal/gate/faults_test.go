package gate_test

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"nod/internal/gate"
	"nod/internal/records"
	"nod/store"
)

// snapshot returns a way to put the sessions back as they are now.
func (w *world) snapshot(ready func(store.Commit) (store.Commit, error)) (putBack func()) {
	saved := map[string]*memRecord{}
	w.store.set(func() {
		for key, r := range w.store.records {
			saved[key] = r.clone()
		}
	})
	return func() {
		for key, r := range saved {
			c, err := ready(store.Commit{Key: key, Data: r.Data, WakeAt: r.wakeAt})
			w.must(err)
			r.Data, r.wakeAt = c.Data, c.WakeAt
		}
		w.store.set(func() { w.store.records = saved })
	}
}

func asItIs(c store.Commit) (store.Commit, error) { return c, nil }

func TestAnApprovalAsksAgainOnceTheStoreHasRestarted(t *testing.T) {
	story(t, func(w *world) {
		w.store.set(func() { w.store.life = "first" })
		old, waiting := w.asks("deploy", "web"), w.asks("restart", "api")
		w.click(owner, old, "Allow once")
		putBack := w.snapshot(asItIs)
		w.want("web", "allowed owner")
		putBack()
		w.store.set(func() { w.store.life = "second" })

		w.is(w.post(gate.Submission{ID: "web", Claim: "another"}), "pending")
		w.pass(gathering)
		w.click(owner, old, "Allow once")
		w.reply(old, "yes")
		w.want("web", "pending")
		w.click(owner, w.sees("was approved, but"), "Allow once")
		w.want("web", "allowed owner")
		w.click(owner, waiting, "Allow once")
		w.want("api", "allowed owner")
	})
}

func TestARestoreNeverSaysThatACallDidNotRun(t *testing.T) {
	story(t, func(w *world) {
		waiting, approved, untouched := w.asks("deploy", "web"), w.asks("restart", "api"), w.asks("flush", "cache")
		w.click(owner, approved, "Allow once")
		putBack := w.snapshot(records.Restorable)
		w.click(owner, waiting, "Allow once")
		w.want("web", "allowed owner")
		w.want("api", "allowed owner")
		w.kill()
		putBack()
		w.start()

		w.reply(waiting, "yes")
		w.sees("cannot know what became of that card")
		w.want("web", "pending")
		w.want("api", "refused expired")
		w.click(owner, untouched, "Allow once")
		w.want("cache", "allowed owner")
		w.pass(w.cfg.CardTTL)
		w.count("Closed: nod was restored", 2)
		w.count("did not run", 0)
		w.count("never run", 0)
	})
}

func TestTimeInWhichNodDoesNotRunAbandonsNoCall(t *testing.T) {
	story(t, func(w *world) {
		w.calls["web"] = w.calls[w.submit("deploy", "api")]
		w.post(gate.Submission{ID: "web", AbandonAfter: 2 * time.Second})
		w.pass(time.Second)
		w.store.set(func() { w.store.stall = 6 * time.Second })
		w.pass(7 * time.Second)
		w.want("web", "pending")
		w.pass(4 * time.Second)
		w.want("web", "refused cancelled")
	})
}

func TestNotReadyWhileCommitsFail(t *testing.T) {
	story(t, func(w *world) {
		w.store.set(func() { w.store.roomBytes = 200 })
		err := w.gate.Record(context.Background(), host, "s", gate.Event{Type: "agent", Text: "hello"})
		w.check(err != nil, "the commit found room")
		w.must(w.gate.Heartbeat(context.Background(), host, "dev")) // A small commit proves nothing.
		err = w.gate.Ready(context.Background())
		w.check(errors.Is(err, records.ErrUnwritable), "ready: %v", err)
		w.store.set(func() { w.store.roomBytes = 0 })
		w.must(w.gate.Ready(context.Background()))
		w.check(len(w.stored("lease/")) == 0, "the probe was left behind")
	})
}

func TestWhatTheStoreHasLostMayHaveTakenConsentBack(t *testing.T) {
	for _, button := range []string{"Allow for session", "Always allow here"} {
		for takeBack, want := range map[string]string{"revoke": "pending", "status": "allowed grant"} {
			t.Run(button+" "+takeBack, func(t *testing.T) {
				story(t, func(w *world) {
					w.store.set(func() { w.store.life = "first" })
					w.click(owner, w.asks("deploy", "web"), button)
					w.want("web", "allowed owner")
					putBack := w.snapshot(asItIs)
					w.say(takeBack)
					putBack()
					w.store.set(func() { w.store.life = "second" })
					w.want(w.submit("deploy", "api"), want)
				})
			})
		}
	}
}

func TestADenialDoesNotHideThatARevokeWasLost(t *testing.T) {
	story(t, func(w *world) {
		w.store.set(func() { w.store.life = "first" })
		w.click(owner, w.asks("deploy", "web"), "Always allow here")
		w.want("web", "allowed owner")
		other := w.asks("restart", "db")
		putBack := w.snapshot(asItIs)
		w.say("revoke")
		putBack()
		w.store.set(func() { w.store.life = "second" })
		w.click(owner, other, "Deny")
		w.want(w.submit("deploy", "api"), "pending")
	})
}

func TestRevokeAllEndsAGrantThatIsOnNoList(t *testing.T) {
	for said, want := range map[string]string{"revoke all": "pending", "status": "allowed grant"} {
		t.Run(said, func(t *testing.T) {
			story(t, func(w *world) {
				w.click(owner, w.asks("deploy", "web"), "Always allow here")
				w.want("web", "allowed owner")
				w.pass(2 * retention)
				list, standing := w.stored("workspaces/")[0], w.stored("standing/")[0]
				w.store.set(func() { // As format 1 left it.
					delete(w.store.records, list)
					r := w.store.records[standing]
					r.Data = bytes.Replace(r.Data, []byte(`,"listed":true`), nil, 1)
				})
				w.say(said)
				w.open("s", gate.SessionOptions{})
				w.want(w.submit("deploy", "api"), want)
			}, retaining)
		})
	}
}
